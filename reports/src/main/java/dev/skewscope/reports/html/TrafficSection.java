package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary.KeyRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.PatternRow;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatusStyle;
import dev.skewscope.reports.html.view.TableView.ColumnRole;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The section on traffic by key, pattern, tag, command and client, from MONITOR and the servers'
 * counters.
 */
record TrafficSection(
    DeploymentModel model, ShardRows shardRows, FindingIndex index, PageLimits limits) {
  private static final int MAX_PAIRS = 8;

  private record CommandTotals(String command, long calls, long micros, double opsPerSecond) {}

  Section buildSection() {
    TrafficSummary traffic = model.traffic();
    List<Panel> panels = new ArrayList<>();
    if (traffic == null) {
      panels.add(
          new EmptyStateView(
              "Traffic was not sampled",
              CoverageFacts.formatGapReason(model.snapshot(), CollectionGap.Source.MONITOR)));
      panels.addAll(buildTimelineChart());
      panels.addAll(buildCommandStatsTable());
    } else if (traffic.commands() == 0) {
      panels.add(new EmptyStateView("No traffic", "MONITOR saw no command."));
    } else {
      panels.addAll(buildShareChart(traffic.topPatterns()));
      panels.addAll(buildTimelineChart());
      panels.addAll(buildKeyTable(traffic));
      panels.addAll(buildPatternTable(traffic));
      panels.addAll(buildTagTable(traffic));
      panels.addAll(buildCommandTable(traffic));
      panels.addAll(buildClientTable(traffic));
    }
    return new Section("traffic", "Traffic", panels);
  }

  private List<Panel> buildShareChart(List<PatternRow> patterns) {
    KeyspaceSummary keyspace = model.keyspace();
    Map<String, Long> keys = new HashMap<>();
    if (keyspace == null) {
      patterns.forEach(row -> keys.put(row.pattern(), row.distinctKeys()));
    } else {
      keyspace.patterns().forEach(row -> keys.put(row.pattern(), row.keys()));
    }
    double totalKeys = Math.max(1, keys.values().stream().mapToLong(Long::longValue).sum());
    List<PairedBarChartBuilder.Pair> pairs = new ArrayList<>();
    for (PatternRow row : patterns.subList(0, Math.min(patterns.size(), MAX_PAIRS))) {
      double keyShare = keys.getOrDefault(row.pattern(), 0L) / totalKeys;
      Badge badge = index.getBadge(SubjectKind.PATTERN, row.pattern());
      pairs.add(
          new PairedBarChartBuilder.Pair(
              badge == null ? new Badge(row.pattern(), StatusStyle.PLAIN) : badge,
              keyShare,
              row.share(),
              UnitFormat.formatNonzeroPercent(row.share()),
              "on " + UnitFormat.formatNonzeroPercent(keyShare) + " of keys"));
    }
    return PairedBarChartBuilder.buildChart(
        "Traffic share against key share",
        "A pattern is hot when few keys receive much of the traffic.",
        List.of(keyspace == null ? "Share of the keys seen" : "Share of keys", "Share of traffic"),
        pairs);
  }

  private List<Panel> buildTimelineChart() {
    record NodeDeltas(String node, CounterDeltas deltas) {}
    List<NodeDeltas> nodeDeltas = new ArrayList<>();
    for (NodeSnapshot node : model.snapshot().getPrimaries()) {
      CounterDeltas deltas = node.activity();
      if (deltas != null && deltas.commands() > 0) {
        nodeDeltas.add(new NodeDeltas(node.getAddress(), deltas));
      }
    }
    nodeDeltas.sort(Comparator.comparingDouble(entry -> -entry.deltas().getOpsPerSecond()));
    return Charts.createLineChart(
        "Commands per second",
        hasExactCounts()
            ? formatSourceCaption()
            : "From INFO stats on each primary, through the observation.",
        "elapsed",
        "count",
        nodeDeltas.stream()
            .map(entry ->
                new Charts.Line(
                    entry.node(),
                    entry.deltas().timeline().stream()
                        .filter(poll -> poll.second() > 0)
                        .map(poll ->
                            List.of(
                                Math.round(poll.second() * 1000), Math.round(poll.opsPerSecond())))
                        .toList())));
  }

  private List<Panel> buildKeyTable(TrafficSummary traffic) {
    List<KeyRow> keys = traffic.topKeys();
    return new TableBuilder<>(keys, shardRows.selectTrafficRows(TrafficSummary::topKeys), limits)
        .addKeyColumns(index, KeyRow::key, KeyRow::database)
        .addColumn("Ops/s", row -> createRateCell(row.opsPerSecond(), row.opsPerSecondError()))
        .addColumn(getCountColumnTitle(), row -> Cell.ofCount(row.count()))
        .addColumn("Writes", row -> createFractionCell(row.writes(), row.count()))
        .addColumn(
            "Bytes/s",
            row -> row.bytesPerSecond() > 0 ? Cell.ofBytes(row.bytesPerSecond()) : Cell.MISSING)
        .addColumnIf(hasSlots(), "Slot", row -> Cell.ofIndex(row.slot()))
        .addColumnIf(hasMultiplePrimaries(), "Node", row -> Cell.ofWord(row.node()))
        .setRole(ColumnRole.SUM_COUNT, "Ops/s", getCountColumnTitle())
        .build("hot-keys", "Busiest keys", formatSourceCaption());
  }

  private List<Panel> buildPatternTable(TrafficSummary traffic) {
    return new TableBuilder<>(
            traffic.topPatterns(), shardRows.selectTrafficRows(TrafficSummary::topPatterns), limits)
        .addColumn(
            "Pattern",
            row ->
                Cell.ofName(row.pattern())
                    .withBadge(index.getBadge(SubjectKind.PATTERN, row.pattern())))
        .addColumn("Ops/s", row -> createRateCell(row.opsPerSecond(), row.opsPerSecondError()))
        .addColumn(getCountColumnTitle(), row -> Cell.ofCount(row.count()))
        .addColumn("Share", row -> Cell.ofPercent(row.share()))
        .addColumn("Writes", row -> createFractionCell(row.writes(), row.count()))
        .addColumn("Distinct keys (estimate)", row -> Cell.ofCount(row.distinctKeys()))
        .addColumnIf(hasMultiplePrimaries(), "Busiest node", TrafficSection::createTopNodeCell)
        .setRole(ColumnRole.SUM_COUNT, "Ops/s", getCountColumnTitle())
        .setRole(ColumnRole.ALL_NODES, "Busiest node")
        .enableNameFilter()
        .build("hot-patterns", "Traffic by pattern", formatSourceCaption());
  }

  private static Cell createTopNodeCell(PatternRow row) {
    return row.nodes().isEmpty() || row.opsPerSecond() <= 0
        ? Cell.MISSING
        : createFractionCell(row.nodes().getFirst().opsPerSecond(), row.opsPerSecond())
            .withNote("on " + row.nodes().getFirst().node());
  }

  private List<Panel> buildTagTable(TrafficSummary traffic) {
    return new TableBuilder<>(
            traffic.topTags(), shardRows.selectTrafficRows(TrafficSummary::topTags), limits)
        .addColumn(
            "Tag",
            row ->
                Cell.ofName("{" + row.tag() + "}")
                    .withBadge(index.getBadge(SubjectKind.TAG, row.tag())))
        .addColumn("Ops/s", row -> createRateCell(row.opsPerSecond(), row.opsPerSecondError()))
        .addColumn(getCountColumnTitle(), row -> Cell.ofCount(row.count()))
        .addColumnIf(hasSlots(), "Slot", row -> Cell.ofIndex(row.slot()))
        .addColumnIf(hasMultiplePrimaries(), "Node", row -> Cell.ofWord(row.node()))
        .setRole(ColumnRole.SUM_COUNT, "Ops/s", getCountColumnTitle())
        .enableNameFilter()
        .build("hot-tags", "Busiest hash tags", formatSourceCaption());
  }

  private List<Panel> buildCommandTable(TrafficSummary traffic) {
    return new TableBuilder<>(
            traffic.topCommands(), shardRows.selectTrafficRows(TrafficSummary::topCommands), limits)
        .addColumn(
            "Command",
            row ->
                Cell.ofName(row.command())
                    .withBadge(index.getBadge(SubjectKind.COMMAND, row.command())))
        .addColumn("Ops/s", row -> createRateCell(row.opsPerSecond(), row.opsPerSecondError()))
        .addColumn(getCountColumnTitle(), row -> Cell.ofCount(row.count()))
        .addColumn("Share", row -> createShareCell(row.opsPerSecond(), row.count(), traffic))
        .setRole(ColumnRole.SUM_COUNT, "Ops/s", getCountColumnTitle())
        .setRole(ColumnRole.ALL_NODES, "Share")
        .build("commands", "Commands", formatSourceCaption());
  }

  private List<Panel> buildClientTable(TrafficSummary traffic) {
    return new TableBuilder<>(
            traffic.topClients(), shardRows.selectTrafficRows(TrafficSummary::topClients), limits)
        .addColumn("Client", row -> Cell.ofName(row.client()))
        .addColumn("Ops/s", row -> createRateCell(row.opsPerSecond(), row.opsPerSecondError()))
        .addColumn(getCountColumnTitle(), row -> Cell.ofCount(row.count()))
        .addColumn("Share", row -> createShareCell(row.opsPerSecond(), row.count(), traffic))
        .setRole(ColumnRole.SUM_COUNT, "Ops/s", getCountColumnTitle())
        .setRole(ColumnRole.ALL_NODES, "Share")
        .build("clients", "Clients by host", formatSourceCaption());
  }

  private List<Panel> buildCommandStatsTable() {
    Map<String, CommandTotals> byCommand = new TreeMap<>();
    for (NodeSnapshot node : model.snapshot().getPrimaries()) {
      CounterDeltas deltas = node.activity();
      if (deltas != null) {
        for (CounterDeltas.CommandStat stat : deltas.commandStats()) {
          byCommand.merge(
              stat.command(),
              new CommandTotals(
                  stat.command(), stat.calls(), stat.micros(), stat.calls() / deltas.seconds()),
              (sum, other) ->
                  new CommandTotals(
                      sum.command(),
                      sum.calls() + other.calls(),
                      sum.micros() + other.micros(),
                      sum.opsPerSecond() + other.opsPerSecond()));
        }
      }
    }
    List<CommandTotals> sortedByCalls =
        byCommand.values().stream()
            .sorted(Comparator.comparingLong(CommandTotals::calls).reversed())
            .toList();
    return new TableBuilder<>(sortedByCalls, limits)
        .addColumn("Command", row -> Cell.ofName(row.command()))
        .addColumn("Ops/s", row -> Cell.ofNumber(row.opsPerSecond(), UnitFormat::formatRate))
        .addColumn("Calls", row -> Cell.ofCount(row.calls()))
        .addColumn("Total time", row -> Cell.ofNumber(row.micros(), DisplayFormat::formatMicros))
        .build(
            "commands",
            "Commands",
            "From INFO commandstats on the primaries, over the observation.");
  }

  // A capture of a single instant has counts and no rates.
  private static Cell createRateCell(double opsPerSecond, double error) {
    return opsPerSecond > 0
        ? Cell.ofEstimate(opsPerSecond, error, UnitFormat::formatRate)
        : Cell.MISSING;
  }

  private static Cell createShareCell(double opsPerSecond, long count, TrafficSummary traffic) {
    return traffic.opsPerSecond() > 0
        ? createFractionCell(opsPerSecond, traffic.opsPerSecond())
        : createFractionCell(count, traffic.commands());
  }

  private static Cell createFractionCell(double numerator, double denominator) {
    return denominator > 0 ? Cell.ofPercent(numerator / denominator) : Cell.MISSING;
  }

  private String getCountColumnTitle() {
    return hasExactCounts() ? "Count" : "In the sample";
  }

  private String formatSourceCaption() {
    return hasExactCounts()
        ? "Counted in the capture."
        : "From MONITOR, scaled to the servers' own counters; ± is a 95% interval.";
  }

  private boolean hasExactCounts() {
    return model.snapshot().nodes().stream().anyMatch(NodeSnapshot::hasCapturedTraffic);
  }

  private boolean hasSlots() {
    return model.snapshot().isCapture() || model.snapshot().isCluster();
  }

  private boolean hasMultiplePrimaries() {
    return model.getPrimaries().size() > 1;
  }
}
