package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Local search for the slots that {@link GreedySlotTransfer} cannot move: those larger than the
 * tolerance, and those with big keys. Once these put no shard above its limit, small slots balance
 * the remainder.
 */
final class HeavySlotSearch {
  /** Bounds the search, which is a bin-packing problem. */
  private static final long MAX_EVALUATIONS = 20_000_000;

  private static final double BIG_KEY_COST = 1e6;
  private static final double OVERFLOW_COST = 1e3;

  private record MoveCandidate(
      SlotLoad slotLoad, int to, @Nullable SlotLoad swappedSlot, double cost) {}

  private final SlotAssignment assignment;
  private final ShardMetric metric;
  private final double[] targets;
  private final List<List<SlotLoad>> slotsByShard;
  private final double[] loads;
  private long evaluationCount;

  HeavySlotSearch(SlotAssignment assignment, ShardMetric metric, double[] targets) {
    this.assignment = assignment;
    this.metric = metric;
    // Targets for the load of slots alone. They are positive, since loads are compared as multiples
    // of them.
    this.targets =
        assignment
            .streamShardIndexes()
            .mapToDouble(
                shard -> Math.max(targets[shard] - assignment.getFixedLoad(shard, metric), 1e-9))
            .toArray();
    double maxSmallSlotLoad =
        (TargetLoads.MAX_LOAD_RATIO - 1)
            * Arrays.stream(targets).filter(target -> target > 0).min().orElse(0);
    slotsByShard = assignment.groupSlotsByShard();
    loads = new double[targets.length];
    for (int shard = 0; shard < loads.length; shard++) {
      slotsByShard
          .get(shard)
          .removeIf(slotLoad ->
              slotLoad.getLoad(metric) == 0
                  || (slotLoad.getLoad(metric) <= maxSmallSlotLoad && !slotLoad.hasBigKey()));
      slotsByShard
          .get(shard)
          .sort(
              Comparator.comparingDouble((SlotLoad slotLoad) -> slotLoad.getLoad(metric))
                  .reversed());
      loads[shard] =
          slotsByShard.get(shard).stream().mapToDouble(slotLoad -> slotLoad.getLoad(metric)).sum();
    }
  }

  void rearrangeSlots() {
    boolean isImproved = true;
    while (isImproved) {
      isImproved = false;
      for (int shard = 0; shard < loads.length; shard++) {
        while (computeLoadRatio(shard, 0) > TargetLoads.MAX_LOAD_RATIO
            && evaluationCount < MAX_EVALUATIONS
            && applyBestMove(shard)) {
          isImproved = true;
        }
      }
    }
    double maxLoadRatio =
        assignment
            .streamShardIndexes()
            .mapToDouble(shard -> computeLoadRatio(shard, 0))
            .max()
            .orElse(0);
    if (maxLoadRatio > TargetLoads.MAX_LOAD_RATIO) {
      ExhaustiveSlotSearch.improveAssignment(
          assignment,
          metric,
          targets,
          slotsByShard.stream().flatMap(List::stream).toList(),
          maxLoadRatio);
    }
  }

  private boolean applyBestMove(int donor) {
    MoveCandidate candidate = findBestMove(donor, findLikelyReceivers(donor));
    if (candidate == null) {
      candidate = findBestMove(donor, assignment.streamShardIndexes().toArray());
    }
    if (candidate == null) {
      candidate = findBestSwap(donor);
    }
    if (candidate == null) {
      return false;
    }
    moveSlot(candidate.slotLoad(), candidate.to());
    SlotLoad swappedSlot = candidate.swappedSlot();
    if (swappedSlot != null) {
      moveSlot(swappedSlot, donor);
    }
    return true;
  }

  /**
   * Returns the shard with the largest deficit, and the one with the most capacity once its small
   * slots are moved away.
   */
  private int[] findLikelyReceivers(int donor) {
    int largestDeficitShard = donor;
    int largestCapacityShard = donor;
    for (int shard = 0; shard < loads.length; shard++) {
      largestDeficitShard =
          computeDeficit(shard) > computeDeficit(largestDeficitShard) ? shard : largestDeficitShard;
      largestCapacityShard =
          targets[shard] - loads[shard]
                  > targets[largestCapacityShard] - loads[largestCapacityShard]
              ? shard
              : largestCapacityShard;
    }
    return new int[] {largestDeficitShard, largestCapacityShard};
  }

  private @Nullable MoveCandidate findBestMove(int donor, int[] receivers) {
    MoveCandidate bestCandidate = null;
    for (SlotLoad slotLoad : slotsByShard.get(donor)) {
      for (int receiver : receivers) {
        bestCandidate = selectBetterCandidate(bestCandidate, donor, slotLoad, receiver, null);
      }
    }
    return bestCandidate;
  }

  private @Nullable MoveCandidate findBestSwap(int donor) {
    MoveCandidate bestCandidate = null;
    for (int receiver = 0; receiver < loads.length; receiver++) {
      for (SlotLoad swappedSlot : slotsByShard.get(receiver)) {
        for (SlotLoad slotLoad : slotsByShard.get(donor)) {
          bestCandidate =
              selectBetterCandidate(bestCandidate, donor, slotLoad, receiver, swappedSlot);
        }
      }
    }
    return bestCandidate;
  }

  /**
   * A move must leave both shards below the donor's previous load ratio, so the search terminates.
   */
  private @Nullable MoveCandidate selectBetterCandidate(
      @Nullable MoveCandidate bestCandidate,
      int donor,
      SlotLoad slotLoad,
      int receiver,
      @Nullable SlotLoad swappedSlot) {
    evaluationCount++;
    double netLoad =
        slotLoad.getLoad(metric) - (swappedSlot == null ? 0 : swappedSlot.getLoad(metric));
    double maxRatioAfter =
        Math.max(computeLoadRatio(donor, -netLoad), computeLoadRatio(receiver, netLoad));
    double loadReduction =
        (computeLoadRatio(donor, 0) - Math.max(maxRatioAfter, TargetLoads.MAX_LOAD_RATIO))
            * targets[donor];
    if (receiver == donor
        || loadReduction <= netLoad * 1e-6
        || netLoad <= 0
        || !assignment.hasCapacity(receiver, slotLoad)
        || (swappedSlot != null && !assignment.hasCapacity(donor, swappedSlot))) {
      return bestCandidate;
    }
    // Load beyond the donor's excess or the receiver's deficit must be corrected by further moves.
    double overshoot =
        Math.max(0, netLoad + Math.min(0, computeDeficit(donor)))
            + Math.max(0, netLoad - Math.max(0, computeDeficit(receiver)))
            + (swappedSlot == null ? 0 : 2 * swappedSlot.getLoad(metric));
    boolean bigKey = slotLoad.hasBigKey() || (swappedSlot != null && swappedSlot.hasBigKey());
    double cost =
        overshoot / loadReduction
            + (bigKey ? BIG_KEY_COST : 0)
            + (computeLoadRatio(receiver, netLoad) > TargetLoads.MAX_LOAD_RATIO
                ? OVERFLOW_COST
                : 0);
    return bestCandidate == null || cost < bestCandidate.cost()
        ? new MoveCandidate(slotLoad, receiver, swappedSlot, cost)
        : bestCandidate;
  }

  private double computeLoadRatio(int shard, double change) {
    return (loads[shard] + change) / targets[shard];
  }

  private double computeDeficit(int shard) {
    return targets[shard]
        + assignment.getFixedLoad(shard, metric)
        - assignment.getLoad(shard, metric);
  }

  private void moveSlot(SlotLoad slotLoad, int to) {
    int from = assignment.getOwner(slotLoad);
    slotsByShard.get(from).removeIf(other -> other.slot() == slotLoad.slot());
    slotsByShard.get(to).add(slotLoad);
    loads[from] = slotsByShard.get(from).isEmpty() ? 0 : loads[from] - slotLoad.getLoad(metric);
    loads[to] += slotLoad.getLoad(metric);
    assignment.moveSlot(slotLoad, to);
  }
}
