package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.SkewStatistics;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.skew.MemorySkewRule;
import dev.skewscope.analyzer.rules.skew.TrafficSkewRule;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Prevents a plan for one metric from skewing the other metric. */
final class SecondaryMetricConstraint {
  /** With every shard within these ratios to its even share, none is 20% above another. */
  private static final double MIN_LOAD_RATIO = 0.94;

  private static final double MAX_LOAD_RATIO = 1.09;
  private static final int MAX_ROUNDS = 12;

  private final RebalanceInput input;
  private final ShardMetric primaryMetric;
  private final ShardMetric metric;
  private final double minRelativeExcess;
  private final double minAbsoluteExcess;
  private final SlotAssignment before;
  private final Set<Integer> skewedBefore;

  SecondaryMetricConstraint(RebalanceInput input, ShardMetric primaryMetric) {
    this.input = input;
    this.primaryMetric = primaryMetric;
    metric = RebalanceOptions.getSecondaryMetric(primaryMetric);
    minRelativeExcess = SkewDetector.EXCESS.defaultValue();
    minAbsoluteExcess =
        (metric == ShardMetric.MEMORY
                ? MemorySkewRule.MIN_DIFFERENCE
                : TrafficSkewRule.MIN_OPS_DIFFERENCE)
            .defaultValue();
    before = new SlotAssignment(input);
    skewedBefore = findSkewedShards(before);
  }

  /** The shards that this assignment skews, and that were not skewed before. */
  Set<Integer> findNewlySkewedShards(SlotAssignment assignment) {
    Set<Integer> skewedShards = findSkewedShards(assignment);
    skewedShards.removeAll(skewedBefore);
    return skewedShards;
  }

  /** The shards that were skewed before, and whose load {@code assignment} raises significantly. */
  Set<Integer> findWorsenedShards(SlotAssignment assignment) {
    Set<Integer> worsenedShards = findSkewedShards(assignment);
    worsenedShards.retainAll(skewedBefore);
    worsenedShards.removeIf(shard ->
        !exceedsThreshold(assignment.getLoad(shard, metric), before.getLoad(shard, metric)));
    return worsenedShards;
  }

  /**
   * Alternates between balancing the primary metric and correcting this one, each with the slots of
   * highest density in that metric. Empty if the result stays above {@code maxPrimaryRatio} or adds
   * skew.
   */
  Optional<SlotBalancer> balanceBothMetrics(double maxPrimaryRatio) {

    SlotBalancer balancer = new SlotBalancer(input, primaryMetric);
    SlotAssignment assignment = balancer.getAssignment();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      balancer.balance(SlotSelectionStrategy.byHighestDensity(primaryMetric));
      if (findNewlySkewedShards(assignment).isEmpty()
          && assignment.computeMaxLoadRatio(primaryMetric) <= maxPrimaryRatio) {
        return Optional.of(balancer);
      }
      GreedySlotTransfer transfer =
          new GreedySlotTransfer(assignment, metric, computeTargetLoads(assignment));
      transfer.transferSlots(
          transfer.findShardsAbove(1),
          transfer.findShardsBelow(1),
          new GreedySlotTransfer.Bounds(1, 0.99, 1.01),
          SlotSelectionStrategy.byHighestDensity(metric));
    }
    return Optional.empty();
  }

  /**
   * Returns the nearest loads within the allowed ratios. An already skewed shard may keep its
   * previous load.
   */
  private double[] computeTargetLoads(SlotAssignment assignment) {
    double total = input.getTotalLoad(metric);
    double[] low = new double[assignment.getShardCount()];
    double[] high = new double[low.length];
    double[] targets = new double[low.length];
    for (int shard = 0; shard < low.length; shard++) {
      double evenShare =
          SkewStatistics.computeEvenShare(
              total, assignment.getWeight(shard), input.getTotalWeight());
      low[shard] = MIN_LOAD_RATIO * evenShare;
      high[shard] =
          evenShare > 0 && skewedBefore.contains(shard)
              ? Math.max(MAX_LOAD_RATIO * evenShare, before.getLoad(shard, metric))
              : MAX_LOAD_RATIO * evenShare;
      targets[shard] =
          Math.max(low[shard], Math.min(high[shard], assignment.getLoad(shard, metric)));
    }
    double unassignedLoad = total - Arrays.stream(targets).sum();
    double[] bounds = unassignedLoad > 0 ? high : low;
    double slack =
        assignment.streamShardIndexes().mapToDouble(shard -> bounds[shard] - targets[shard]).sum();
    return assignment
        .streamShardIndexes()
        .mapToDouble(
            shard -> targets[shard] + unassignedLoad * (bounds[shard] - targets[shard]) / slack)
        .toArray();
  }

  private boolean exceedsThreshold(double value, double reference) {
    return SkewStatistics.isSkewed(value, reference, minRelativeExcess, minAbsoluteExcess);
  }

  /** The shards that this metric's skew rule would flag with its default thresholds. */
  private Set<Integer> findSkewedShards(SlotAssignment assignment) {
    int[] shards =
        assignment
            .streamShardIndexes()
            .filter(shard -> assignment.getWeight(shard) > 0 && assignment.getSlotCount(shard) > 0)
            .toArray();
    Set<Integer> skewedShards = new TreeSet<>();
    for (int shard : shards) {
      double[] peerLoads =
          Arrays.stream(shards)
              .filter(other -> other != shard)
              .mapToDouble(other -> assignment.getLoad(other, metric) / assignment.getWeight(other))
              .toArray();
      if (peerLoads.length == 0) {
        continue;
      }
      double peerLoad =
          SkewStatistics.computePeerReference(peerLoads) * assignment.getWeight(shard);
      if (exceedsThreshold(assignment.getLoad(shard, metric), peerLoad)) {
        skewedShards.add(shard);
      }
    }
    return skewedShards;
  }
}
