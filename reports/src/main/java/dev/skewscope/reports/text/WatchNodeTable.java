package dev.skewscope.reports.text;

import dev.skewscope.analyzer.watch.NodeCondition;
import dev.skewscope.analyzer.watch.WatchState;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeReading.Metric;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** The live view's table: one row for each node, with its latest reading and a sparkline. */
public final class WatchNodeTable {
  private static final String SPARKLINE_LEVELS = "▁▂▃▄▅▆▇█";
  private static final int MAX_HISTORY_COLUMNS = 60;
  private static final int MIN_HISTORY_COLUMNS = 6;

  /** Below this terminal width, units are abbreviated and the memory limit is only a percentage. */
  private static final int WIDE_COLUMNS = 110;

  private final WatchState state;
  private final Metric metric;
  private final Map<String, List<NodeCondition>> conditionsByNode;

  /** {@code metric} is what the sparklines show. */
  public WatchNodeTable(WatchState state, Metric metric) {
    this.state = state;
    this.metric = metric;
    conditionsByNode =
        state.conditions().stream()
            .collect(Collectors.groupingBy(condition -> condition.id().node()));
  }

  /** Nodes with a condition or no reading come first; the rest keep the order of their shards. */
  public List<NodeSnapshot> listNodes() {
    return state.snapshot().nodes().stream()
        .sorted(
            Comparator.comparing(
                    (NodeSnapshot node) -> findSeverity(node).map(Severity::ordinal).orElse(-1))
                .reversed())
        .toList();
  }

  /** Returns the header, then one line for each of {@code nodes}. */
  List<String> render(List<NodeSnapshot> nodes, String selectedAddress, TerminalStyle style) {
    boolean isWide = style.width() >= WIDE_COLUMNS;
    // Padding to the widest usual value keeps the columns in place from one second to the next.
    TextTable table =
        isWide
            ? new TextTable()
                .addRow(
                    "node",
                    "memory of limit",
                    "  ops/s",
                    " cpu",
                    "   network",
                    "evict/s",
                    "  buffer")
            : new TextTable()
                .addRow("node", "    memory", "  ops/s", " cpu", "net/s", "ev/s", "  buf");
    nodes.forEach(node -> table.addRow(formatCells(node, isWide, style)));
    List<String> rows = table.render();
    int historyColumns =
        Math.min(MAX_HISTORY_COLUMNS, style.width() - rows.getFirst().length() - 2);
    boolean showsHistory = historyColumns >= MIN_HISTORY_COLUMNS;
    double maxValue = findMaxValue(Math.max(0, historyColumns));
    List<String> lines = new ArrayList<>();
    lines.add(
        style.formatDim(
            rows.getFirst() + (showsHistory ? "  " + formatHistoryTitle(historyColumns) : "")));
    for (int index = 0; index < nodes.size(); index++) {
      NodeSnapshot node = nodes.get(index);
      String cursor = node.getAddress().equals(selectedAddress) ? style.formatBold(">") : " ";
      String marker =
          findSeverity(node).map(severity -> style.formatSeverity(severity, "!")).orElse(" ");
      lines.add(
          cursor
              + marker
              + rows.get(index + 1).substring(2)
              + (showsHistory ? "  " + formatSparkline(node, historyColumns, maxValue) : ""));
    }
    return lines;
  }

  private String formatHistoryTitle(int columns) {
    return metric.getLabel() + (columns >= 20 ? ", last " + columns + " s" : "");
  }

  private List<String> formatCells(NodeSnapshot node, boolean isWide, TerminalStyle style) {
    String name =
        KeyEscaping.abbreviate(KeyEscaping.toPrintable(node.getAddress()), isWide ? 48 : 21)
            + (node.isPrimary() ? "" : isWide ? " replica" : " r");
    ServerInfo server = node.server();
    List<String> cells = new ArrayList<>();
    cells.add(
        findSeverity(node)
            .map(severity -> style.formatSeverity(severity, name))
            .orElse(node.isPrimary() ? name : style.formatDim(name)));
    cells.add(
        markCell(
            node,
            Metric.MEMORY,
            server == null
                ? (node.gaps().isEmpty() ? "-" : "unreachable")
                : formatMemory(server, isWide),
            style));
    List<NodeReading> readings = getReadings(node, 1);
    for (Metric column :
        List.of(
            Metric.COMMANDS, Metric.CPU, Metric.NETWORK, Metric.EVICTIONS, Metric.OUTPUT_BUFFER)) {
      Double value =
          server == null || readings.isEmpty() ? null : column.findValue(readings.getLast());
      cells.add(
          markCell(
              node,
              column,
              value == null ? "-" : abbreviateUnits(column.formatValue(value), isWide),
              style));
    }
    return cells;
  }

  private static String formatMemory(ServerInfo server, boolean isWide) {
    Long usedBytes = server.getUsedMemory();
    if (usedBytes == null) {
      return "-";
    }
    long limit = server.getMaxMemory();
    String utilization = limit == 0 ? "-" : UnitFormat.formatPercent((double) usedBytes / limit);
    return abbreviateUnits(UnitFormat.formatBytes(usedBytes), isWide)
        + (isWide && limit > 0 ? " of " + UnitFormat.formatBytes(limit) : "")
        + " %4s".formatted(utilization);
  }

  /** {@code 1.5 MiB/s} becomes {@code 1.5M} unless the terminal is {@code isWide}. */
  private static String abbreviateUnits(String text, boolean isWide) {
    return isWide ? text : text.replaceAll(" |iB|/s", "");
  }

  private String markCell(NodeSnapshot node, Metric column, String text, TerminalStyle style) {
    return getConditions(node).stream()
        .filter(condition -> condition.metric() == column)
        .findFirst()
        .map(condition -> style.formatSeverity(condition.severity(), text))
        .orElse(text);
  }

  /** All rows share the scale from 0 to {@code maxValue}, so that a skew is visible. */
  private String formatSparkline(NodeSnapshot node, int columns, double maxValue) {
    StringBuilder sparkline = new StringBuilder();
    for (NodeReading reading : getReadings(node, columns)) {
      Double value = metric.findValue(reading);
      int level =
          value == null || maxValue == 0
              ? 0
              : (int) Math.round(value / maxValue * (SPARKLINE_LEVELS.length() - 1));
      sparkline.append(value == null ? ' ' : SPARKLINE_LEVELS.charAt(level));
    }
    return " ".repeat(columns - sparkline.length()) + sparkline;
  }

  private double findMaxValue(int readingCount) {
    return state.snapshot().nodes().stream()
        .flatMap(node -> getReadings(node, readingCount).stream())
        .map(metric::findValue)
        .filter(Objects::nonNull)
        .reduce(0.0, Math::max);
  }

  private List<NodeReading> getReadings(NodeSnapshot node, int maxCount) {
    List<NodeReading> readings = state.readings().getOrDefault(node.getAddress(), List.of());
    return readings.subList(Math.max(0, readings.size() - maxCount), readings.size());
  }

  private List<NodeCondition> getConditions(NodeSnapshot node) {
    return conditionsByNode.getOrDefault(node.getAddress(), List.of());
  }

  private Optional<Severity> findSeverity(NodeSnapshot node) {
    return node.findGap(CollectionGap.Source.NODE).isPresent()
        ? Optional.of(node.isPrimary() ? Severity.CRITICAL : Severity.WARNING)
        : getConditions(node).stream().map(NodeCondition::severity).max(Comparator.naturalOrder());
  }
}
