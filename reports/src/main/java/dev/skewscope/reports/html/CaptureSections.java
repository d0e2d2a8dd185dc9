package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/** The sections that only a saved MONITOR log has: the statistics of redis-faina. */
final class CaptureSections {
  private static final String GAPS_CAPTION =
      "MONITOR has no durations: these are gaps between commands, idle time included.";

  private CaptureSections() {}

  static List<Stat> buildStats(DeploymentModel model) {
    CaptureSummary traffic = CaptureSummary.of(model.snapshot());
    TrafficSummary summary = Objects.requireNonNull(model.traffic());
    PacketCaptureStats packets = traffic.getTraffic().getFirst().packets();
    long unparsedLines = summary.unparsedLines();
    return List.of(
        new Stat(
            "Commands",
            UnitFormat.formatCount(summary.commands()),
            traffic.getSeconds() > 0
                ? UnitFormat.formatRate(summary.opsPerSecond())
                    + " per second over "
                    + UnitFormat.formatSeconds(traffic.getSeconds())
                : "All with the same timestamp"),
        new Stat(
            "Keys",
            "About " + UnitFormat.formatCount(traffic.computeSum(TrafficStats::distinctKeys)),
            "Accessed "
                + UnitFormat.formatCount(traffic.computeSum(TrafficStats::accesses), "time")),
        packets != null
            ? new Stat(
                "Packets",
                UnitFormat.formatCount(packets.input().packets()),
                "Of " + UnitFormat.formatCount(traffic.nodes().size(), "server"))
            : unparsedLines == 0
                ? new Stat("Lines", "All read", "None skipped")
                : new Stat(
                    "Lines",
                    UnitFormat.formatCount(unparsedLines) + " unreadable",
                    "Excluded from all metrics",
                    StatusStyle.WARNING));
  }

  static List<Section> buildSections(DeploymentModel model, PageLimits limits) {
    CaptureSummary traffic = CaptureSummary.of(model.snapshot());
    long accessCount = traffic.computeSum(TrafficStats::accesses);
    MonitorCaptureStats capture = traffic.mergeLogStats();
    if (capture == null) {
      return List.of();
    }
    return List.of(
        new Section(
            "prefixes",
            "Prefixes",
            new TableBuilder<>(capture.prefixes(), limits)
                .addColumn("Prefix", row -> Cell.ofName(row.prefix()))
                .addColumn(
                    "Count",
                    row -> Cell.ofEstimate(row.count(), row.error(), UnitFormat::formatCount))
                .addColumn(
                    "Share", row -> Cell.ofPercent((double) row.count() / Math.max(1, accessCount)))
                .build(
                    "top-prefixes",
                    "Top prefixes",
                    "The part of a key before its first delimiter.")),
        new Section("timing", "Timing", buildTimingPanels(capture, limits)),
        new Section(
            "unreadable",
            "Unreadable",
            new TableBuilder<>(capture.unreadable(), limits)
                .addColumn("Reason", row -> Cell.ofText(row.reason()))
                .addColumn("Lines", row -> Cell.ofCount(row.count()))
                .addColumn(
                    "First at line",
                    row ->
                        Cell.ofWord(
                            row.firstLines().stream()
                                .map(String::valueOf)
                                .collect(Collectors.joining(", "))))
                .build(
                    "unreadable-lines",
                    "Lines that could not be read",
                    "They are excluded from all metrics on this page.")));
  }

  private static List<Panel> buildTimingPanels(MonitorCaptureStats capture, PageLimits limits) {
    List<Panel> panels = new ArrayList<>();
    if (!capture.gapPercentiles().isEmpty()) {
      panels.add(
          new StatListView(
              capture.gapPercentiles().stream()
                  .map(gap ->
                      new Stat(
                          gap.percent() == 50 ? "Median" : gap.percent() + "th percentile",
                          DisplayFormat.formatMicros(gap.micros()),
                          "between two commands"))
                  .toList()));
    }
    panels.addAll(
        new TableBuilder<>(capture.gapsByCommand(), limits)
            .addColumn("Command", row -> Cell.ofName(row.command()))
            .addColumn(
                "Total gap time", row -> Cell.ofNumber(row.micros(), DisplayFormat::formatMicros))
            .build("command-gaps", "Commands by total gap time", GAPS_CAPTION));
    panels.addAll(
        new TableBuilder<>(capture.longestGaps(), limits)
            .addColumn("Command", row -> Cell.ofWord(row.command()))
            .addColumn("Key", CaptureSections::createKeyCell)
            .addColumn("Gap", row -> Cell.ofNumber(row.micros(), DisplayFormat::formatMicros))
            .addColumn("Line", row -> Cell.ofIndex(row.line()))
            .build("slowest-calls", "Slowest calls", GAPS_CAPTION));
    return panels;
  }

  private static Cell createKeyCell(MonitorCaptureStats.LongGap gap) {
    String key = gap.key();
    return key == null ? Cell.MISSING : Cell.ofName(key);
  }
}
