package dev.skewscope.reports.html;

import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The section on the incident that made {@code watch} write the report. */
record IncidentSection(Incident incident, PageLimits limits) {
  Section buildSection() {
    List<Panel> panels =
        new ArrayList<>(
            new TableBuilder<>(incident.triggers(), limits)
                .addColumn("Node", trigger -> Cell.ofWord(trigger.node()))
                .addColumn("Condition", trigger -> Cell.ofWord(trigger.rule()))
                .addColumn(
                    "Start",
                    trigger ->
                        Cell.ofWord(UnitFormat.formatTimeOfDay(trigger.startedAt()))
                            .withNote(trigger.before() == null ? "or earlier" : ""))
                .addColumn(
                    "Before",
                    trigger -> Cell.ofNumber(trigger.before(), trigger.metric()::formatWithUnit))
                .addColumn(
                    "Peak",
                    trigger -> Cell.ofNumber(trigger.peak(), trigger.metric()::formatWithUnit))
                .addColumn(
                    "Time of peak",
                    trigger -> Cell.ofWord(UnitFormat.formatTimeOfDay(trigger.peakAt())))
                .build("incident-triggers", "What triggered this report", formatEnd()));
    incident.triggers().stream()
        .map(Incident.Trigger::metric)
        .distinct()
        .forEach(metric -> panels.addAll(buildChart(metric)));
    return new Section("incident", "Incident", panels);
  }

  private String formatEnd() {
    Instant endedAt = incident.endedAt();
    return endedAt == null
        ? "It had not ended when this report was written."
        : "It ended at " + UnitFormat.formatTimeOfDay(endedAt) + ".";
  }

  private List<Panel> buildChart(NodeReading.Metric metric) {
    Instant origin =
        incident.timelines().stream()
            .flatMap(timeline -> timeline.readings().stream())
            .map(NodeReading::at)
            .min(Comparator.naturalOrder())
            .orElse(incident.startedAt());
    return Charts.createLineChart(
        switch (metric) {
          case MEMORY -> "Used memory";
          case COMMANDS -> "Commands per second";
          case CPU -> "Main thread, in percent of a core";
          case NETWORK -> "Network bytes per second";
          case EVICTIONS -> "Evictions per second";
          case OUTPUT_BUFFER -> "Largest output buffer";
        },
        "One poll per second, from " + UnitFormat.formatTimeOfDay(origin) + ".",
        "elapsed",
        switch (metric) {
          case MEMORY, NETWORK, OUTPUT_BUFFER -> "bytes";
          case COMMANDS, CPU, EVICTIONS -> "count";
        },
        incident.timelines().stream().map(timeline -> createLine(timeline, metric, origin)));
  }

  private static Charts.Line createLine(
      Incident.Timeline timeline, NodeReading.Metric metric, Instant origin) {
    List<List<Long>> points = new ArrayList<>();
    for (NodeReading reading : timeline.readings()) {
      Double value = metric.findValue(reading);
      if (value != null) {
        points.add(
            List.of(
                Duration.between(origin, reading.at()).toMillis(),
                Math.round(metric == NodeReading.Metric.CPU ? 100 * value : value)));
      }
    }
    return new Charts.Line(timeline.node(), points);
  }
}
