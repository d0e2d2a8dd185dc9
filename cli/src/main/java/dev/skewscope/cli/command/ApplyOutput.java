package dev.skewscope.cli.command;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.cli.process.ProgressBar;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.executor.ExecutionListener;
import dev.skewscope.executor.MeasuredLoad;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.text.TextTable;
import java.util.List;
import java.util.Objects;

/** Prints the progress and the result of {@code apply}. */
final class ApplyOutput implements ExecutionListener {
  private static final long LOG_INTERVAL_NANOS = 5_000_000_000L;

  /** The fixed costs of a slot and of a key, as the bytes that take as long to move. */
  private static final long SLOT_COST_BYTES = 20_000;

  private static final long KEY_COST_BYTES = 1_000;

  private final ProcessContext context;
  private final RebalancePlan plan;
  private final ProgressListener progressBar;
  private boolean isStarted;
  private int pendingSlotCount;
  private boolean hadPendingMoves;
  private long totalCost;
  private long completedCost;
  private long startNanos;
  private long lastLogNanos;

  ApplyOutput(ProcessContext context, RebalancePlan plan) {
    this.context = context;
    this.plan = plan;
    progressBar = ProgressBar.create(context);
  }

  @Override
  public synchronized void onStart(List<Move> pendingMoves) {
    isStarted = true;
    pendingSlotCount = pendingMoves.size();
    totalCost = computeCost(pendingMoves);
    completedCost = 0;
    startNanos = System.nanoTime();
    lastLogNanos = startNanos;
    if (!pendingMoves.isEmpty()) {
      hadPendingMoves = true;
      context
          .out()
          .println(
              "Moving %s of the plan's %s."
                  .formatted(
                      UnitFormat.formatCount(pendingSlotCount),
                      UnitFormat.formatCount(plan.moves().size(), "slot")));
      context.out().flush();
      progressBar.beginPhase("Moving slots", totalCost);
    }
  }

  @Override
  public synchronized void onMoved(List<Move> moves) {
    long cost = computeCost(moves);
    pendingSlotCount -= moves.size();
    completedCost += cost;
    progressBar.advance(cost);
    long nowNanos = System.nanoTime();
    if (!context.errIsTty()
        && cost > 0
        && pendingSlotCount > 0
        && nowNanos - lastLogNanos >= LOG_INTERVAL_NANOS) {
      lastLogNanos = nowNanos;
      double secondsLeft =
          (nowNanos - startNanos) / 1e9 * (totalCost - completedCost) / completedCost;
      context
          .err()
          .println(
              "%s to move, about %s left"
                  .formatted(
                      UnitFormat.formatCount(pendingSlotCount, "slot"),
                      UnitFormat.formatSeconds(Math.ceil(secondsLeft))));
    }
  }

  @Override
  public synchronized void onWarning(String message) {
    clearProgress();
    message
        .lines()
        .forEach(line -> context.err().println("skewscope: " + KeyEscaping.toPrintable(line)));
  }

  synchronized boolean hasStarted() {
    return isStarted;
  }

  void clearProgress() {
    progressBar.end();
  }

  void printResult(List<MeasuredLoad> loads) {
    ShardMetric metric = plan.by();
    double totalLoad = loads.stream().mapToDouble(MeasuredLoad::value).sum();
    double predictedTotal =
        loads.stream().mapToDouble(load -> getPredictedLoad(load, metric)).sum();
    TextTable table =
        new TextTable()
            .addRow("node", "slots", "keys", "predicted", metric.getLabel(), "share", "predicted");
    for (MeasuredLoad load : loads) {
      double measuredValue = load.value();
      table.addRow(
          KeyEscaping.toPrintable(load.predicted().address()),
          UnitFormat.formatCount(load.slots()),
          UnitFormat.formatCount(load.keys()),
          UnitFormat.formatCount(load.predicted().keys()),
          metric.getUnit().format(measuredValue),
          formatShare(measuredValue, totalLoad),
          formatShare(getPredictedLoad(load, metric), predictedTotal));
    }
    context
        .out()
        .println(
            context
                    .getStyle()
                    .formatBold(
                        !hadPendingMoves
                            ? "Nothing to move: the plan is already applied."
                            : "Done: "
                                + UnitFormat.formatCount(plan.moves().size(), "slot")
                                + " moved.")
                + "\n");
    table.render().forEach(context.out()::println);
  }

  private static double getPredictedLoad(MeasuredLoad load, ShardMetric metric) {
    return Objects.requireNonNullElse(load.predicted().findLoad(metric), 0.0);
  }

  private static String formatShare(double load, double totalLoad) {
    return totalLoad > 0 ? UnitFormat.formatPercent(load / totalLoad) : "-";
  }

  private static long computeCost(List<Move> moves) {
    return moves.stream()
        .mapToLong(move -> SLOT_COST_BYTES + KEY_COST_BYTES * move.keys() + move.bytes())
        .sum();
  }
}
