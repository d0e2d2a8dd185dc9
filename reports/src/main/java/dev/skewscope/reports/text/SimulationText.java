package dev.skewscope.reports.text;

import dev.skewscope.analyzer.simulate.IntervalEstimate;
import dev.skewscope.analyzer.simulate.SimulationResult;
import dev.skewscope.analyzer.simulate.SimulationResult.ClusterCompatibility;
import dev.skewscope.analyzer.simulate.SimulationResult.DatabaseUse;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.model.snapshot.TrafficStats.CrossSlot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A simulation for the terminal: the summary, then the scenarios side by side. */
public final class SimulationText {
  private static final int MAX_CROSS_SLOT_ROWS = 8;

  private final TerminalStyle style;
  private final List<String> lines = new ArrayList<>();

  private SimulationText(TerminalStyle style) {
    this.style = style;
  }

  public static String render(SimulationResult simulation, TerminalStyle style) {
    SimulationText text = new SimulationText(style);
    style.wrapText(simulation.answer(), 0).forEach(line -> text.lines.add(style.formatBold(line)));
    text.appendScenarioTable(simulation);
    text.appendResizeTable(simulation.scenarios());
    ClusterCompatibility compatibility = simulation.clusterFit();
    if (compatibility != null) {
      text.appendClusterCompatibility(compatibility);
    }
    text.lines.add("");
    text.appendNote(
        ("Skew is the most loaded node's ratio to its even share. Ranges are 95%% intervals. From %s,"
                + " of which %s are in the sample.")
            .formatted(
                UnitFormat.formatCount(simulation.keys(), "key"),
                UnitFormat.formatCount(simulation.sampledKeys())));
    simulation.notes().forEach(text::appendNote);
    return String.join("\n", text.lines) + "\n";
  }

  private void appendScenarioTable(SimulationResult simulation) {
    TextTable table = createTable("Scenario", "Byte skew", "Key skew", "Bytes moved", "Keys moved");
    for (Scenario scenario : simulation.scenarios()) {
      table.addRow(
          KeyEscaping.toPrintable(scenario.name()),
          formatCell(scenario.byteSkew(), IntervalEstimate::formatRatio),
          scenario.keySkew().formatRatio(),
          formatCell(scenario.movedBytes(), IntervalEstimate::formatPercent),
          scenario.movedKeys().formatPercent());
    }
    lines.add("");
    lines.addAll(table.render());
    List<String> dominantItems =
        simulation.scenarios().stream()
            .map(Scenario::limit)
            .filter(item -> item != null)
            .map(SimulationResult.DominantItem::formatDescription)
            .distinct()
            .toList();
    if (!dominantItems.isEmpty()) {
      lines.add("");
      lines.addAll(
          style.wrapText("Largest indivisible item: " + String.join("; ", dominantItems) + ".", 2));
    }
  }

  private void appendResizeTable(List<Scenario> scenarios) {
    TextTable table =
        createTable("Resize only, without the scheme change", "Bytes moved", "Keys moved");
    for (Scenario scenario : scenarios) {
      SimulationResult.Resize resize = scenario.resize();
      if (resize != null) {
        table.addRow(
            KeyEscaping.toPrintable(scenario.name()) + ", from " + resize.fromNodes(),
            formatCell(resize.movedBytes(), IntervalEstimate::formatPercent),
            resize.movedKeys().formatPercent());
      }
    }
    if (table.render().size() > 1) {
      lines.add("");
      lines.addAll(table.render());
    }
  }

  private void appendClusterCompatibility(ClusterCompatibility compatibility) {
    lines.add("");
    lines.add(style.formatBold("In a cluster"));
    String observedCountText = UnitFormat.formatCount(compatibility.commands(), "observed command");
    if (compatibility.commands() == 0) {
      appendWrapped("Traffic was not observed, so cross-slot commands were not checked.", 2);
    } else if (compatibility.crossSlot().isEmpty()) {
      appendWrapped("None of the " + observedCountText + " would cross slots.", 2);
    } else {
      appendWrapped(
          "Of " + observedCountText + ", these would fail unless their keys share a hash tag:", 2);
    }
    for (CrossSlot call : compatibility.crossSlot().stream().limit(MAX_CROSS_SLOT_ROWS).toList()) {
      String keys = KeyEscaping.abbreviate(String.join(", ", call.shapes()), 120);
      appendWrapped(
          "%s on %s (%s)"
              .formatted(call.command(), keys, UnitFormat.formatCount(call.count(), "call")),
          4);
    }
    if (compatibility.crossSlot().size() > MAX_CROSS_SLOT_ROWS) {
      appendWrapped(
          "and " + (compatibility.crossSlot().size() - MAX_CROSS_SLOT_ROWS) + " more on the page",
          4);
    }
    for (DatabaseUse databaseUse : compatibility.otherDatabases()) {
      appendWrapped(
          "Database %d has %s and received %s. Redis Cluster supports only database 0."
              .formatted(
                  databaseUse.index(),
                  UnitFormat.formatCount(databaseUse.keys(), "key"),
                  UnitFormat.formatCount(databaseUse.commands(), "observed command")),
          2);
    }
  }

  private TextTable createTable(String... titles) {
    return new TextTable().addRow(List.of(titles).stream().map(style::formatDim).toList());
  }

  private void appendWrapped(String text, int indent) {
    lines.addAll(style.wrapText(text, indent));
  }

  private void appendNote(String text) {
    style.wrapText(text, 0).forEach(line -> lines.add(style.formatDim(line)));
  }

  private static String formatCell(
      @Nullable IntervalEstimate estimate, Function<IntervalEstimate, String> format) {
    return estimate == null ? "-" : format.apply(estimate);
  }
}
