package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.SkewStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A mutable assignment of slots to shards, with each shard's resulting load. */
final class SlotAssignment {
  private final RebalanceInput input;
  private final int[] owners;
  private final double[] bytes;
  private final double[] traffic;
  private final int[] slotCounts;
  private final long[] freeBytes;

  /** Creates the cluster's current assignment. */
  SlotAssignment(RebalanceInput input) {
    this.input = input;
    owners = new int[input.slots().size()];
    bytes = new double[input.shards().size()];
    traffic = new double[input.shards().size()];
    slotCounts = new int[input.shards().size()];
    freeBytes = input.shards().stream().mapToLong(ShardCapacity::freeBytes).toArray();
    for (SlotLoad slotLoad : input.slots()) {
      owners[slotLoad.slot()] = slotLoad.originalOwner();
      updateTotals(slotLoad, slotLoad.originalOwner(), 1);
    }
  }

  RebalanceInput getInput() {
    return input;
  }

  int getShardCount() {
    return slotCounts.length;
  }

  IntStream streamShardIndexes() {
    return IntStream.range(0, getShardCount());
  }

  double getWeight(int shard) {
    return input.shards().get(shard).weight();
  }

  int getOwner(SlotLoad slotLoad) {
    return owners[slotLoad.slot()];
  }

  boolean isMoved(SlotLoad slotLoad) {
    return getOwner(slotLoad) != slotLoad.originalOwner();
  }

  double getLoad(int shard, ShardMetric metric) {
    // Adding and subtracting rates leaves a rounding error on an empty shard.
    double slotLoad =
        slotCounts[shard] == 0 ? 0 : (metric == ShardMetric.MEMORY ? bytes : traffic)[shard];
    return slotLoad + getFixedLoad(shard, metric);
  }

  double getFixedLoad(int shard, ShardMetric metric) {
    return input.shards().get(shard).getFixedLoad(metric);
  }

  int getSlotCount(int shard) {
    return slotCounts[shard];
  }

  /** Each shard's slots, in slot order. */
  List<List<SlotLoad>> groupSlotsByShard() {
    List<List<SlotLoad>> slotsByShard =
        streamShardIndexes()
            .<List<SlotLoad>>mapToObj(shard -> new ArrayList<>(slotCounts[shard]))
            .toList();
    input.slots().forEach(slotLoad -> slotsByShard.get(getOwner(slotLoad)).add(slotLoad));
    return slotsByShard;
  }

  boolean hasCapacity(int shard, SlotLoad slotLoad) {
    return getWeight(shard) > 0
        && (slotLoad.keys() == 0 || freeBytes[shard] >= slotLoad.getRequiredFreeBytes());
  }

  void moveSlot(SlotLoad slotLoad, int shard) {
    int from = getOwner(slotLoad);
    updateTotals(slotLoad, from, -1);
    updateTotals(slotLoad, shard, 1);
    // On the original owner, only the keys' own bytes are certain to be freed: hash tables shrink
    // late.
    freeBytes[from] +=
        from == slotLoad.originalOwner() ? slotLoad.bytes() : slotLoad.getFootprintBytes();
    freeBytes[shard] -=
        shard == slotLoad.originalOwner() ? slotLoad.bytes() : slotLoad.getFootprintBytes();
    owners[slotLoad.slot()] = shard;
  }

  /** Returns the highest ratio of a shard's load to its even share, excluding drained shards. */
  double computeMaxLoadRatio(ShardMetric metric) {
    double totalLoad = input.getTotalLoad(metric);
    return streamShardIndexes()
        .filter(shard -> getWeight(shard) > 0)
        .mapToDouble(shard ->
            SkewStatistics.computeRatioToEvenShare(
                getLoad(shard, metric), totalLoad, getWeight(shard), input.getTotalWeight()))
        .max()
        .orElseThrow();
  }

  private void updateTotals(SlotLoad slotLoad, int shard, int sign) {
    bytes[shard] += sign * slotLoad.bytes();
    traffic[shard] += sign * slotLoad.traffic();
    slotCounts[shard] += sign;
  }
}
