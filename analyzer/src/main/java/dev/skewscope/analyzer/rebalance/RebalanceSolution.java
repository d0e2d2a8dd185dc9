package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.List;
import java.util.Set;

/**
 * The moves for one cluster and metric.
 *
 * @param moves in execution order
 * @param memoryLimitedShards shards that maxmemory kept below their even shares
 * @param newlySkewed shards that end skewed in the other metric, since no plan without that was
 *     found
 */
record RebalanceSolution(
    List<SlotLoad> moves,
    SlotAssignment after,
    List<Integer> memoryLimitedShards,
    Set<Integer> newlySkewed) {
  static RebalanceSolution solve(RebalanceInput input, ShardMetric metric) {
    SlotBalancer balancer = new SlotBalancer(input, metric);
    balancer.balance(
        metric == ShardMetric.MEMORY
            ? SlotSelectionStrategy.forMemory(balancer.getAssignment())
            : SlotSelectionStrategy.byHighestDensity(metric));
    SecondaryMetricConstraint constraint = new SecondaryMetricConstraint(input, metric);
    if (!constraint.findNewlySkewedShards(balancer.getAssignment()).isEmpty()) {
      balancer =
          constraint
              .balanceBothMetrics(
                  Math.max(
                      TargetLoads.MAX_LOAD_RATIO,
                      balancer.getAssignment().computeMaxLoadRatio(metric)))
              .orElse(balancer);
    }
    SlotAssignment after = new SlotAssignment(input);
    List<SlotLoad> moves = MoveSequencer.applyMoves(balancer.getAssignment(), after);
    return new RebalanceSolution(
        moves, after, balancer.getMemoryLimitedShards(), constraint.findNewlySkewedShards(after));
  }
}
