package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Each shard's target load: its weighted share of the load that is not fixed on other shards. */
final class TargetLoads {
  /**
   * A shard up to this ratio to its target is balanced: under 3%, with a margin for sizes to drift.
   */
  static final double MAX_LOAD_RATIO = 1.025;

  private final SlotAssignment assignment;
  private final double totalLoad;
  private final Map<Integer, Double> fixedTargets = new HashMap<>();
  private double loadPerWeight;

  /**
   * Gives each slot that exceeds every even share a dedicated shard, and distributes the remaining
   * load.
   */
  TargetLoads(SlotAssignment assignment, ShardMetric metric) {
    this.assignment = assignment;
    totalLoad = assignment.getInput().getTotalLoad(metric);
    updateLoadPerWeight();
    // A shard whose load without a slot exceeds its even share can receive nothing.
    assignment
        .streamShardIndexes()
        .boxed()
        .sorted(Comparator.comparingDouble(shard -> -assignment.getFixedLoad(shard, metric)))
        .forEach(shard -> {
          if (assignment.getFixedLoad(shard, metric)
              > loadPerWeight * assignment.getWeight(shard)) {
            fixTarget(shard, assignment.getFixedLoad(shard, metric));
          }
        });
    List<SlotLoad> largestSlots =
        assignment.getInput().slots().stream()
            .sorted(
                Comparator.comparingDouble((SlotLoad slotLoad) -> slotLoad.getLoad(metric))
                    .reversed())
            .limit(assignment.getShardCount())
            .toList();
    for (SlotLoad slotLoad : largestSlots) {
      double maxWeight = streamUnfixedShards().mapToDouble(assignment::getWeight).max().orElse(0);
      if (slotLoad.getLoad(metric) <= MAX_LOAD_RATIO * loadPerWeight * maxWeight) {
        break;
      }
      int owner = assignment.getOwner(slotLoad);
      int shard =
          !fixedTargets.containsKey(owner) && assignment.getWeight(owner) == maxWeight
              ? owner
              : streamUnfixedShards()
                  .filter(other ->
                      assignment.getWeight(other) == maxWeight
                          && assignment.hasCapacity(other, slotLoad))
                  .boxed()
                  .min(Comparator.comparingDouble(other -> assignment.getLoad(other, metric)))
                  .orElse(owner);
      assignment.moveSlot(slotLoad, shard);
      fixTarget(
          shard,
          fixedTargets.getOrDefault(shard, assignment.getFixedLoad(shard, metric))
              + slotLoad.getLoad(metric));
    }
  }

  double[] getLoads() {
    return assignment
        .streamShardIndexes()
        .mapToDouble(
            shard -> fixedTargets.getOrDefault(shard, loadPerWeight * assignment.getWeight(shard)))
        .toArray();
  }

  boolean isFixed(int shard) {
    return fixedTargets.containsKey(shard);
  }

  /**
   * Fixes the target of {@code shard} at {@code load}, and redistributes the difference to the
   * others.
   */
  void fixTarget(int shard, double load) {
    fixedTargets.put(shard, load);
    updateLoadPerWeight();
  }

  private IntStream streamUnfixedShards() {
    return assignment
        .streamShardIndexes()
        .filter(shard -> assignment.getWeight(shard) > 0 && !fixedTargets.containsKey(shard));
  }

  private void updateLoadPerWeight() {
    double weight = streamUnfixedShards().mapToDouble(assignment::getWeight).sum();
    double remainingLoad = totalLoad - fixedTargets.values().stream().reduce(0.0, Double::sum);
    loadPerWeight = weight == 0 ? 0 : Math.max(0, remainingLoad) / weight;
  }
}
