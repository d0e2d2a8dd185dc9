package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table of the primaries by descending memory, with a bar for memory and one for traffic. */
public final class NodeBars {
  private static final int MAX_ROWS = 8;
  private static final Comparator<NodeSummary> BY_MEMORY =
      Comparator.comparingDouble(node -> toDoubleOrZero(node.usedMemoryBytes()));

  /** A column that is shown only if some primary reaches {@code minValue}. */
  private record OptionalColumn(
      String title,
      Function<ShardModel, @Nullable Double> valueFunction,
      double minValue,
      DoubleFunction<String> formatter) {
    boolean isRelevant(DeploymentModel model) {
      return model.getShards().stream()
          .map(valueFunction)
          .anyMatch(value -> value != null && value >= minValue);
    }

    String formatCell(DeploymentModel model, String address) {
      return model.getShards().stream()
          .filter(shard -> shard.getAddress().equals(address))
          .findFirst()
          .map(valueFunction)
          .map(formatter::apply)
          .orElse("-");
    }
  }

  private static final List<OptionalColumn> OPTIONAL_COLUMNS =
      List.of(
          new OptionalColumn(
              "maxmemory", ShardModel::getMemoryUtilization, 0.25, UnitFormat::formatPercent),
          new OptionalColumn("CPU", ShardMetric.CPU::findValue, 0.1, UnitFormat::formatPercent),
          new OptionalColumn(
              "evicted/s",
              ShardMetric.EVICTIONS::findValue,
              Double.MIN_VALUE,
              UnitFormat::formatRate));

  private NodeBars() {}

  public static List<String> render(
      DeploymentModel model, Map<String, Severity> severityByNode, TerminalStyle style) {
    List<NodeSummary> nodes = new ArrayList<>(model.getPrimaries());
    // Nodes with findings are the last to be omitted.
    nodes.sort(
        Comparator.comparingInt(
                (NodeSummary node) -> getSeverityRank(severityByNode.get(node.address())))
            .thenComparing(BY_MEMORY)
            .reversed());
    double maxUsedMemory = findMax(nodes, NodeSummary::usedMemoryBytes);
    double maxOps = findMax(nodes, NodeSummary::shardOpsPerSecond);
    boolean cluster = model.snapshot().isCluster();
    int maxAddressLength = nodes.stream().mapToInt(node -> node.address().length()).max().orElse(0);
    List<OptionalColumn> columns =
        OPTIONAL_COLUMNS.stream().filter(column -> column.isRelevant(model)).toList();
    int textWidth =
        maxAddressLength
            + 48
            + columns.stream().mapToInt(column -> column.title().length() + 3).sum();
    int barWidth = Math.clamp((style.width() - textWidth) / (maxOps > 0 ? 2 : 1), 4, 20);

    List<String> header = new ArrayList<>(List.of("node", "memory", "", "keys"));
    if (cluster) {
      header.add("slots");
    }
    if (maxOps > 0) {
      header.addAll(List.of("ops/s", ""));
    }
    columns.forEach(column -> header.add(column.title()));
    TextTable table = new TextTable().addRow(header.stream().map(style::formatDim).toList());
    List<NodeSummary> visibleNodes =
        nodes.stream().limit(MAX_ROWS).sorted(BY_MEMORY.reversed()).toList();
    for (NodeSummary node : visibleNodes) {
      Severity severity = severityByNode.get(node.address());
      String address = KeyEscaping.toPrintable(node.address());
      Long memory = node.usedMemoryBytes();
      List<String> cells =
          new ArrayList<>(
              List.of(
                  severity == null ? address : style.formatSeverity(severity, address),
                  memory == null ? "not read" : UnitFormat.formatBytes(memory.doubleValue()),
                  TerminalStyle.renderBar(
                      toDoubleOrZero(memory) / Math.max(1, maxUsedMemory), barWidth),
                  formatCount(node.keys())));
      if (cluster) {
        cells.add(UnitFormat.formatCount(node.slots()));
      }
      if (maxOps > 0) {
        cells.addAll(
            List.of(
                formatCount(node.shardOpsPerSecond()),
                TerminalStyle.renderBar(
                    toDoubleOrZero(node.shardOpsPerSecond()) / maxOps, barWidth)));
      }
      columns.forEach(column -> cells.add(column.formatCell(model, node.address())));
      table.addRow(cells);
    }
    List<String> lines = new ArrayList<>(table.render());
    if (nodes.size() > MAX_ROWS) {
      List<NodeSummary> omittedNodes = nodes.subList(MAX_ROWS, nodes.size());
      lines.add(
          style.formatDim(
              "  and "
                  + UnitFormat.formatCount(omittedNodes.size())
                  + (omittedNodes.stream().anyMatch(node -> node.usedMemoryBytes() == null)
                      ? " more"
                      : " more, with up to "
                          + UnitFormat.formatBytes(
                              findMax(omittedNodes, NodeSummary::usedMemoryBytes))
                          + " each")));
    }
    return lines;
  }

  private static int getSeverityRank(@Nullable Severity severity) {
    return severity == null ? -1 : severity.ordinal();
  }

  private static double findMax(
      List<NodeSummary> nodes, Function<NodeSummary, @Nullable Number> accessor) {
    return nodes.stream().mapToDouble(node -> toDoubleOrZero(accessor.apply(node))).max().orElse(0);
  }

  private static double toDoubleOrZero(@Nullable Number value) {
    return value == null ? 0 : value.doubleValue();
  }

  private static String formatCount(@Nullable Number value) {
    return value == null ? "-" : UnitFormat.formatCount(value.doubleValue());
  }
}
