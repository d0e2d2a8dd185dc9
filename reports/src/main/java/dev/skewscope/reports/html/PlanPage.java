package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.RebalanceOptions;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.PageHeaderView;
import dev.skewscope.reports.html.view.PageView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.RemediationView;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The page of a rebalance plan: its cost, each metric before and after, and the moves. */
record PlanPage(RebalancePlan plan, PageLimits limits) {
  PageView buildPage() {
    List<Panel> balancePanels = new ArrayList<>(buildBeforeAfterCharts(plan.by()));
    balancePanels.addAll(buildBeforeAfterCharts(RebalanceOptions.getSecondaryMetric(plan.by())));
    balancePanels.addAll(buildNodeTable());
    return new PageView(
        "Plan to balance " + plan.by().getLabel(),
        "snapshot of " + DisplayFormat.formatTime(plan.snapshotAt()),
        buildHeader(),
        List.of(
            new Section("balance", "Balance", balancePanels),
            new Section("apply", "Apply", plan.moves().isEmpty() ? List.of() : buildApplySteps()),
            new Section("moves", "Moves", buildMoveTables())));
  }

  private PageHeaderView buildHeader() {
    boolean isEmpty = plan.moves().isEmpty();
    StatusStyle style =
        !plan.limits().isEmpty()
            ? StatusStyle.WARNING
            : isEmpty ? StatusStyle.GOOD : StatusStyle.INFO;
    String before = UnitFormat.formatCount(100 * plan.heaviestBefore()) + "%";
    String after = UnitFormat.formatCount(100 * plan.heaviestAfter()) + "%";
    String shareSuffix = " of its even share of " + plan.by().getLabel();
    List<Stat> stats = new ArrayList<>();
    stats.add(
        new Stat(
            "Most loaded node", isEmpty ? before : before + " → " + after, shareSuffix.strip()));
    if (!isEmpty) {
      long largestKeyBytes = plan.moves().stream().mapToLong(Move::largestKeyBytes).max().orElse(0);
      stats.add(
          new Stat(
              "Slots to move",
              UnitFormat.formatCount(plan.moves().size()),
              "with " + UnitFormat.formatCount(plan.movedKeys(), "key")));
      stats.add(
          new Stat(
              "Data to move",
              UnitFormat.formatBytes(plan.movedBytes()),
              "an exact balance needs at least " + UnitFormat.formatBytes(plan.lowerBoundBytes())));
      stats.add(
          new Stat(
              "Largest key moved",
              UnitFormat.formatBytes(largestKeyBytes),
              "both nodes block while a key moves"));
    }
    return new PageHeaderView(
        style,
        new Badge("Plan", style),
        List.of(),
        isEmpty ? List.of() : List.of(new Badge("How to apply it", StatusStyle.PLAIN, "#apply")),
        isEmpty
            ? "Nothing to move: the most loaded node has " + before + shareSuffix + "."
            : "Move %s (%s), and the most loaded node goes from %s to %s%s."
                .formatted(
                    UnitFormat.formatCount(plan.moves().size(), "slot"),
                    UnitFormat.formatBytes(plan.movedBytes()),
                    before,
                    after,
                    shareSuffix),
        limits.truncateSentences(plan.limits()),
        null,
        new StatListView(stats),
        List.of());
  }

  private List<Panel> buildBeforeAfterCharts(ShardMetric metric) {
    ToDoubleFunction<NodeLoad> valueOf =
        node -> Objects.requireNonNullElse(node.findLoad(metric), 0.0);
    double minScale =
        Stream.concat(plan.before().stream(), plan.predicted().stream())
            .mapToDouble(valueOf)
            .max()
            .orElse(0);
    if (minScale == 0) {
      return List.of();
    }
    var metricFormat = new ShardMetricFormat(metric);
    Function<List<NodeLoad>, NodeBarChartBuilder> createBuilder =
        nodes ->
            new NodeBarChartBuilder(
                metricFormat,
                nodes.stream()
                    .map(node ->
                        new NodeBarChartBuilder.Entry(
                            node.address(), valueOf.applyAsDouble(node), node.share()))
                    .toList());
    String source =
        metric == ShardMetric.MEMORY
            ? "Key bytes, from MEMORY USAGE."
            : "As observed, with the load that has no slot.";
    Panel currentChart =
        createBuilder
            .apply(plan.before())
            .buildChart(metricFormat.getTitle() + " now", source, minScale);
    return plan.moves().isEmpty()
        ? List.of(currentChart)
        : List.of(
            currentChart,
            createBuilder
                .apply(plan.predicted())
                .buildChart(metricFormat.getTitle() + " after the plan", "Predicted.", minScale));
  }

  private List<Panel> buildNodeTable() {
    List<Integer> nodeIndexes = IntStream.range(0, plan.before().size()).boxed().toList();
    return new TableBuilder<>(nodeIndexes, limits)
        .addColumn("Node", node -> Cell.ofWord(plan.before().get(node).address()))
        .addColumn(
            "Slots", node -> createChangeCell(node, NodeLoad::slots, UnitFormat::formatCount))
        .addColumn("Keys", node -> createChangeCell(node, NodeLoad::keys, UnitFormat::formatCount))
        .addColumn(
            "Key bytes",
            node -> createChangeCell(node, NodeLoad::keyBytes, UnitFormat::formatBytes))
        .addColumn(
            "Ops/s", node -> createChangeCell(node, NodeLoad::opsPerSecond, UnitFormat::formatRate))
        .addColumn("maxmemory", node -> Cell.ofBytes(plan.before().get(node).maxMemoryBytes()))
        .build("all-nodes", "Nodes after the plan", "Each value with its change.");
  }

  private Cell createChangeCell(
      int node, Function<NodeLoad, @Nullable Number> accessor, DoubleFunction<String> formatter) {
    Number before = accessor.apply(plan.before().get(node));
    Number after = accessor.apply(plan.predicted().get(node));
    Cell cell = Cell.ofNumber(after, formatter);
    return before == null || after == null || before.equals(after)
        ? cell
        : cell.withNote(
            DisplayFormat.formatSigned(after.doubleValue() - before.doubleValue(), formatter));
  }

  private static List<Panel> buildApplySteps() {
    return List.of(
        new RemediationView(
            "First read the steps, in the directory of this page. This changes nothing.",
            "bash plan.sh"),
        new RemediationView(
            "Then make the moves. The script runs skewscope apply, which checks that the cluster still matches the snapshot, stops at the first error, and can be run again.",
            "bash plan.sh --yes"));
  }

  private List<Panel> buildMoveTables() {
    List<Panel> panels =
        new ArrayList<>(
            new TableBuilder<>(plan.summarizeTransfers(), limits)
                .addColumn("From", transfer -> Cell.ofWord(transfer.from()))
                .addColumn("To", transfer -> Cell.ofWord(transfer.to()))
                .addColumn("Slots", transfer -> Cell.ofCount(transfer.slots()))
                .addColumn("Keys", transfer -> Cell.ofCount(transfer.keys()))
                .addColumn("Bytes", transfer -> Cell.ofBytes(transfer.bytes()))
                .build("transfers", "Between nodes", "Largest first."));
    panels.addAll(
        new TableBuilder<>(
                plan.moves().stream()
                    .sorted(Comparator.comparingLong(Move::bytes).reversed())
                    .toList(),
                limits)
            .addColumn("From", move -> Cell.ofWord(move.from()))
            .addColumn("To", move -> Cell.ofWord(move.to()))
            .addColumn("Slot", move -> Cell.ofIndex(move.slot()))
            .addColumn("Keys", move -> Cell.ofCount(move.keys()))
            .addColumn("Bytes", move -> Cell.ofBytes(move.bytes()))
            .addColumn("Largest key", move -> Cell.ofBytes(move.largestKeyBytes()))
            .build(
                "slot-moves",
                "Slot by slot",
                "Largest first; plan.json has every move, in order."));
    return panels;
  }
}
