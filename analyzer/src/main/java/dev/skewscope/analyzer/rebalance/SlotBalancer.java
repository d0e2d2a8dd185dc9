package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.GreedySlotTransfer.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Moves slots until one metric reaches its target loads, trying the cheapest moves first. */
final class SlotBalancer {
  /**
   * A shard below this ratio to its target, such as a new one, is filled even if none is
   * overloaded.
   */
  private static final double UNDERLOADED_RATIO = 0.9;

  private static final double NEW_SHARD_RATIO = 0.5;

  /** The last percent would take many small moves, and is within the normal drift of key sizes. */
  private static final Bounds TIGHT_BOUNDS = new Bounds(1.01, 1, 1.02);

  private static final Bounds TOLERANT_BOUNDS =
      new Bounds(TargetLoads.MAX_LOAD_RATIO, 1, TargetLoads.MAX_LOAD_RATIO);
  private static final Bounds OVERSHOOT_BOUNDS =
      new Bounds(TargetLoads.MAX_LOAD_RATIO, 0, TargetLoads.MAX_LOAD_RATIO);

  /**
   * Lets a donor fall to 95% of its target: one high-traffic slot moves fewer bytes than many
   * low-traffic slots.
   */
  private static final Bounds TRAFFIC_BOUNDS = new Bounds(1.01, 0.95, 1.02);

  private final SlotAssignment assignment;
  private final ShardMetric metric;
  private final TargetLoads targets;
  private final List<Integer> memoryLimitedShards = new ArrayList<>();

  SlotBalancer(RebalanceInput input, ShardMetric metric) {
    this.metric = metric;
    assignment = new SlotAssignment(input);
    targets = new TargetLoads(assignment, metric);
  }

  SlotAssignment getAssignment() {
    return assignment;
  }

  /** The shards that maxmemory kept below their even shares. */
  List<Integer> getMemoryLimitedShards() {
    return memoryLimitedShards;
  }

  void balance(SlotSelectionStrategy strategy) {
    List<Integer> newlyLimited;
    do {
      GreedySlotTransfer transfer = new GreedySlotTransfer(assignment, metric, targets.getLoads());
      Set<Integer> underloadedShards = new HashSet<>(transfer.findShardsBelow(NEW_SHARD_RATIO));
      reduceOverloadedShards(transfer, strategy);
      underloadedShards.addAll(transfer.findShardsBelow(UNDERLOADED_RATIO));
      fillUnderloadedShards(transfer, underloadedShards, strategy);
      newlyLimited =
          transfer.findShardsBelow(2 - TargetLoads.MAX_LOAD_RATIO).stream()
              .filter(shard -> transfer.wasMemoryLimited(shard) && !targets.isFixed(shard))
              .toList();
      newlyLimited.forEach(shard -> targets.fixTarget(shard, assignment.getLoad(shard, metric)));
      memoryLimitedShards.addAll(newlyLimited);
    } while (!newlyLimited.isEmpty());
    drainZeroWeightShards();
  }

  private void reduceOverloadedShards(GreedySlotTransfer transfer, SlotSelectionStrategy strategy) {
    List<Integer> overloaded = transfer.findShardsAbove(TargetLoads.MAX_LOAD_RATIO);
    if (overloaded.isEmpty()) {
      return;
    }
    new HeavySlotSearch(assignment, metric, targets.getLoads()).rearrangeSlots();
    List<Integer> donors =
        transfer.findShardsAbove(1).stream()
            .filter(shard ->
                overloaded.contains(shard) || transfer.isAbove(shard, TargetLoads.MAX_LOAD_RATIO))
            .toList();
    transfer.transferSlots(
        donors,
        transfer.findShardsBelow(1),
        metric == ShardMetric.MEMORY ? TIGHT_BOUNDS : TRAFFIC_BOUNDS,
        strategy);
    transfer.transferSlots(
        transfer.findShardsAbove(TargetLoads.MAX_LOAD_RATIO),
        transfer.findShardsBelow(1),
        TOLERANT_BOUNDS,
        strategy);
    transfer.transferSlots(
        transfer.findShardsAbove(TargetLoads.MAX_LOAD_RATIO),
        transfer.findShardsBelow(1),
        OVERSHOOT_BOUNDS,
        SlotSelectionStrategy.byLowestLoad(metric));
  }

  private void fillUnderloadedShards(
      GreedySlotTransfer transfer, Set<Integer> underloadedShards, SlotSelectionStrategy strategy) {
    // Among many shards, each one's excess can be less than a slot.
    for (double minRatio : new double[] {1, 0.99, 2 - TargetLoads.MAX_LOAD_RATIO}) {
      List<Integer> receivers =
          transfer.findShardsBelow(2 - TargetLoads.MAX_LOAD_RATIO).stream()
              .filter(underloadedShards::contains)
              .toList();
      transfer.transferSlots(
          transfer.findShardsAbove(minRatio),
          receivers,
          new Bounds(minRatio, minRatio, 1),
          strategy);
    }
  }

  /** Moves all remaining slots off the drained shards, even if that exceeds a receiver's target. */
  private void drainZeroWeightShards() {
    double[] loads = targets.getLoads();
    double slotsPerWeight =
        assignment.getInput().slots().size() / assignment.getInput().getTotalWeight();
    List<SlotLoad> remainingSlots =
        assignment.getInput().slots().stream()
            .filter(slotLoad -> assignment.getWeight(assignment.getOwner(slotLoad)) == 0)
            .sorted(
                Comparator.comparingDouble((SlotLoad slotLoad) -> slotLoad.getLoad(metric))
                    .reversed())
            .toList();
    for (SlotLoad slotLoad : remainingSlots) {
      // Slots without load go in contiguous ranges to the first shard that has too few slots.
      ToDoubleFunction<Integer> receiverRank =
          slotLoad.getLoad(metric) > 0
              ? shard -> assignment.getLoad(shard, metric) - loads[shard]
              : shard ->
                  assignment.getSlotCount(shard) < slotsPerWeight * assignment.getWeight(shard)
                      ? 0
                      : 1;
      assignment
          .streamShardIndexes()
          .filter(shard -> assignment.hasCapacity(shard, slotLoad))
          .boxed()
          .min(Comparator.comparingDouble(receiverRank))
          .ifPresent(shard -> assignment.moveSlot(slotLoad, shard));
    }
  }
}
