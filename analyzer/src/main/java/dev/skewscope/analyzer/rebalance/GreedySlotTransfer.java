package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/** Greedily moves slots from shards above their target loads to shards below theirs. */
final class GreedySlotTransfer {
  /**
   * The limits of one pass, as ratios to a shard's target load.
   *
   * @param donorStopRatio a donor transfers slots until it is down to this
   * @param minDonorRatio no move takes a donor below this
   * @param maxReceiverRatio no move takes a receiver above this
   */
  record Bounds(double donorStopRatio, double minDonorRatio, double maxReceiverRatio) {}

  private final SlotAssignment assignment;
  private final ShardMetric metric;
  private final double[] targets;
  private final BitSet memoryLimited = new BitSet();
  private final double slotsPerWeight;

  GreedySlotTransfer(SlotAssignment assignment, ShardMetric metric, double[] targets) {
    this.assignment = assignment;
    this.metric = metric;
    this.targets = targets.clone();
    slotsPerWeight = assignment.getInput().slots().size() / assignment.getInput().getTotalWeight();
  }

  boolean isAbove(int shard, double ratio) {
    return computeDeficit(shard, ratio) < 0;
  }

  /** Returns the shards above {@code ratio} times their targets, largest excess first. */
  List<Integer> findShardsAbove(double ratio) {
    return assignment
        .streamShardIndexes()
        .filter(shard -> isAbove(shard, ratio))
        .boxed()
        .sorted(Comparator.comparingDouble(shard -> computeDeficit(shard, 1)))
        .toList();
  }

  List<Integer> findShardsBelow(double ratio) {
    return assignment
        .streamShardIndexes()
        .filter(shard -> computeDeficit(shard, ratio) > 0)
        .boxed()
        .toList();
  }

  /** Whether maxmemory prevented a move to {@code shard}. */
  boolean wasMemoryLimited(int shard) {
    return memoryLimited.get(shard);
  }

  /** Each donor offers its slots in the order of {@code strategy}. */
  void transferSlots(
      List<Integer> donors,
      List<Integer> receivers,
      Bounds bounds,
      SlotSelectionStrategy strategy) {
    if (donors.isEmpty() || receivers.isEmpty()) {
      return;
    }
    List<List<SlotLoad>> slotsByShard = assignment.groupSlotsByShard();
    for (int donor : donors) {
      int surplusSlotCount =
          assignment.getSlotCount(donor)
              - (int) Math.round(slotsPerWeight * assignment.getWeight(donor));
      int receiver = -1;
      for (SlotLoad slotLoad :
          strategy.orderCandidates(slotsByShard.get(donor), surplusSlotCount, targets[donor])) {
        if (computeDeficit(donor, bounds.donorStopRatio()) >= 0) {
          break;
        }
        if (targets[donor] > 0
            && slotLoad.getLoad(metric) > -computeDeficit(donor, bounds.minDonorRatio())) {
          continue;
        }
        // Reusing the receiver keeps slot ranges contiguous.
        int nextReceiver =
            receiver >= 0 && canAccept(receiver, slotLoad, bounds)
                ? receiver
                : findBestReceiver(receivers, slotLoad, bounds);
        if (nextReceiver >= 0) {
          assignment.moveSlot(slotLoad, nextReceiver);
          receiver = nextReceiver;
        }
      }
    }
  }

  private int findBestReceiver(List<Integer> receivers, SlotLoad slotLoad, Bounds bounds) {
    int bestShard = -1;
    for (int shard : receivers) {
      if ((bestShard < 0 || computeDeficit(shard, 1) > computeDeficit(bestShard, 1))
          && canAccept(shard, slotLoad, bounds)) {
        bestShard = shard;
      }
    }
    return bestShard;
  }

  private boolean canAccept(int shard, SlotLoad slotLoad, Bounds bounds) {
    if (computeDeficit(shard, 1) <= 0
        || slotLoad.getLoad(metric) > computeDeficit(shard, bounds.maxReceiverRatio())) {
      return false;
    }
    if (!assignment.hasCapacity(shard, slotLoad)) {
      memoryLimited.set(shard);
      return false;
    }
    return slotLoad.getLoad(metric) > 0
        || assignment.getSlotCount(shard) < slotsPerWeight * assignment.getWeight(shard);
  }

  /**
   * The load that {@code shard} can gain before it reaches {@code ratio} times its target; negative
   * above it.
   */
  private double computeDeficit(int shard, double ratio) {
    return targets[shard] * ratio - assignment.getLoad(shard, metric);
  }
}
