package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.TrafficBurst;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The section with a chart of the primaries for each metric, and a table of all nodes. */
final class NodesSection {
  /**
   * Up to this many nodes are listed by shard; more are sorted by used memory, with unread nodes
   * first.
   */
  private static final int MAX_NODES_IN_SHARD_ORDER = 20;

  private final DeploymentModel model;
  private final FindingIndex index;
  private final PageLimits limits;
  private final Map<String, NodeSnapshot> nodes = new HashMap<>();
  private final Map<String, ShardModel> shards = new HashMap<>();
  private final Map<String, String> primaryByReplica = new HashMap<>();

  NodesSection(DeploymentModel model, FindingIndex index, PageLimits limits) {
    this.model = model;
    this.index = index;
    this.limits = limits;
    model.snapshot().nodes().forEach(node -> nodes.put(node.getAddress(), node));
    for (ShardModel shard : model.getShards()) {
      shards.put(shard.getAddress(), shard);
      shard
          .getReplicas()
          .forEach(replica -> primaryByReplica.put(replica.getAddress(), shard.getAddress()));
    }
  }

  /** Formats a node's metrics, one on each line. */
  static String describeNode(NodeSummary node) {
    StringJoiner lines = new StringJoiner("\n");
    Long usedBytes = node.usedMemoryBytes();
    Long maxMemory = node.maxMemoryBytes();
    if (usedBytes != null) {
      lines.add(
          UnitFormat.formatBytes(usedBytes)
              + (maxMemory == null ? " used" : " of " + UnitFormat.formatBytes(maxMemory)));
    }
    Long keyCount = node.keys();
    if (keyCount != null) {
      lines.add(new ShardMetricFormat(ShardMetric.KEYS).formatWithUnit(keyCount));
    }
    Double ops = node.opsPerSecond();
    if (ops != null) {
      lines.add(new ShardMetricFormat(ShardMetric.COMMANDS).formatWithUnit(ops));
    }
    return lines.toString();
  }

  Section buildSection() {
    List<Panel> panels = new ArrayList<>();
    if (model.getPrimaries().size() > 1) {
      for (ShardMetric metric : ShardMetric.values()) {
        panels.addAll(buildComparisonChart(metric));
      }
    }
    panels.addAll(buildTable());
    return new Section("nodes", "Nodes", panels);
  }

  private List<Panel> buildComparisonChart(ShardMetric metric) {
    Map<String, Finding> findingsByNode = new HashMap<>();
    index.getAllFindings().stream()
        .filter(finding -> ShardMetricFormat.findSkewedMetric(finding) == metric)
        .forEach(finding -> findingsByNode.putIfAbsent(finding.subject(), finding));
    boolean showChart =
        switch (metric) {
          case MEMORY, KEYS, COMMANDS -> true;
          case SLOTS -> model.snapshot().isCluster();
          case NETWORK, CPU, EVICTIONS, EVICTED_KEYS -> !findingsByNode.isEmpty();
        };
    if (!showChart) {
      return List.of();
    }
    var format = new ShardMetricFormat(metric);
    List<NodeBarChartBuilder.Entry> entries = new ArrayList<>();
    for (NodeSummary node : model.getPrimaries()) {
      Finding finding = findingsByNode.get(node.address());
      Number value = getMetricValue(metric, node);
      entries.add(
          new NodeBarChartBuilder.Entry(
              finding == null
                  ? new Badge(node.address(), StatusStyle.PLAIN)
                  : index.getBadge(finding),
              value == null ? null : value.doubleValue(),
              node.evenShare(),
              finding == null ? null : index.buildCauseBar(finding),
              null));
    }
    return entries.stream().anyMatch(entry -> entry.getValueOrZero() > 0)
        ? List.of(
            new NodeBarChartBuilder(format, entries)
                .buildChart(format.getTitle(), formatSourceCaption(metric)))
        : List.of();
  }

  private @Nullable Number getMetricValue(ShardMetric metric, NodeSummary node) {
    // The summary also has the values that come from a scan or a MONITOR log.
    return switch (metric) {
      case KEYS -> node.keys();
      case COMMANDS -> node.shardOpsPerSecond();
      default -> metric.findValue(Objects.requireNonNull(shards.get(node.address())));
    };
  }

  private String formatSourceCaption(ShardMetric metric) {
    boolean hasReplicas = model.nodes().size() > model.getPrimaries().size();
    return switch (metric) {
      case MEMORY -> "From " + joinDataSources("usedMemoryBytes") + ".";
      case KEYS -> "From " + joinDataSources("keys") + ".";
      case COMMANDS ->
          "From "
              + joinDataSources("opsPerSecond")
              + (hasReplicas ? ", with replicas' reads." : ".");
      case SLOTS -> "From CLUSTER NODES.";
      case NETWORK, EVICTIONS, EVICTED_KEYS -> "From INFO stats.";
      case CPU -> "From INFO cpu, main thread.";
    };
  }

  private String joinDataSources(String metricName) {
    return model.getPrimaries().stream()
        .map(node -> node.sources().get(metricName))
        .filter(Objects::nonNull)
        .distinct()
        .collect(Collectors.joining(" or "));
  }

  private List<Panel> buildTable() {
    String keyBytesSource = joinDataSources("keyBytes");
    List<NodeSummary> rows =
        model.nodes().size() <= Math.min(limits.maxRows(), MAX_NODES_IN_SHARD_ORDER)
            ? model.nodes()
            : model.nodes().stream()
                .sorted(
                    Comparator.comparing(
                        NodeSummary::usedMemoryBytes,
                        Comparator.nullsFirst(Comparator.reverseOrder())))
                .toList();
    return new TableBuilder<>(rows, limits)
        .addColumn("Node", node -> Cell.ofWord(node.address()).withBadge(getBadge(node)))
        .addColumn("Role", this::createRoleCell)
        .addColumn("Slots", node -> node.slots() == 0 ? Cell.MISSING : Cell.ofCount(node.slots()))
        .addColumn(
            "Keys", node -> Cell.ofCount(node.keys()).withBadge(createFilterLink(node, "keys")))
        .addColumn(
            "Key bytes",
            node -> Cell.ofEstimate(node.keyBytes(), node.keyBytesError(), UnitFormat::formatBytes))
        .addColumn("Memory", node -> Cell.ofBytes(node.usedMemoryBytes()))
        .addColumn("Of maxmemory", NodesSection::createMemoryUsageCell)
        .addColumn(
            "Ops/s",
            node ->
                Cell.ofNumber(node.opsPerSecond(), UnitFormat::formatRate)
                    .withBadge(createFilterLink(node, "traffic")))
        .addColumn("Burst", this::createBurstCell)
        .addColumn("Version", node -> Cell.ofWord(formatVersion(node)))
        .build(
            "all-nodes",
            model.nodes().size() == 1 ? "The server" : "All nodes",
            (model.getPrimaries().size() == 1
                    ? "With one primary, there are no peers to compare. "
                    : "")
                + "Memory is used_memory from INFO"
                + (keyBytesSource.isEmpty()
                    ? "."
                    : "; key bytes are from " + keyBytesSource + "."));
  }

  private Cell createRoleCell(NodeSummary node) {
    Cell cell = Cell.ofWord(node.role().getLabel());
    String primary = primaryByReplica.get(node.address());
    return primary == null ? cell : cell.withNote("of " + primary);
  }

  /** Links a primary to its own rows in the section {@code sectionId}. */
  private @Nullable Badge createFilterLink(NodeSummary node, String sectionId) {
    return shards.size() > 1 && shards.containsKey(node.address())
        ? new Badge(
            node.address(),
            StatusStyle.PLAIN,
            FindingLinks.createHref(sectionId, "node", node.address()))
        : null;
  }

  private @Nullable Badge getBadge(NodeSummary node) {
    Badge badge = index.getBadge(SubjectKind.NODE, node.address());
    return badge == null && node.usedMemoryBytes() == null && node.keys() == null
        ? new Badge(node.address(), StatusStyle.UNKNOWN)
        : badge;
  }

  private Cell createBurstCell(NodeSummary node) {
    return TrafficBurst.find(Objects.requireNonNull(nodes.get(node.address())))
        .map(burst ->
            Cell.ofCount(burst.peak().opsPerSecond())
                .withNote("at " + UnitFormat.formatTimeOfDay(burst.peak().at())))
        .orElse(Cell.MISSING);
  }

  private @Nullable String formatVersion(NodeSummary node) {
    ServerInfo server = Objects.requireNonNull(nodes.get(node.address())).server();
    return server == null ? null : server.product() + " " + server.version();
  }

  private static Cell createMemoryUsageCell(NodeSummary node) {
    Long usedBytes = node.usedMemoryBytes();
    Long maxMemory = node.maxMemoryBytes();
    return usedBytes == null || maxMemory == null
        ? Cell.MISSING
        : Cell.ofPercent((double) usedBytes / maxMemory)
            .withNote("of " + UnitFormat.formatBytes(maxMemory));
  }
}
