package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.Comparator;
import java.util.List;

/** Tries every assignment of a few large slots, when no single move or swap helps. */
final class ExhaustiveSlotSearch {
  private static final int MAX_SLOTS = 40;
  private static final int MAX_STEPS = 1_000_000;

  private final SlotAssignment assignment;
  private final ShardMetric metric;
  private final double[] targets;
  private final List<SlotLoad> slots;
  private final double[] loads;
  private final int[] candidateOwners;
  private int[] bestOwners;
  private double bestLoadRatio;
  private int stepCount;

  private ExhaustiveSlotSearch(
      SlotAssignment assignment,
      ShardMetric metric,
      double[] targets,
      List<SlotLoad> slots,
      double loadRatio) {
    this.assignment = assignment;
    this.metric = metric;
    this.targets = targets;
    this.slots =
        slots.stream()
            .sorted(
                Comparator.comparingDouble((SlotLoad slotLoad) -> slotLoad.getLoad(metric))
                    .reversed())
            .toList();
    loads = new double[targets.length];
    candidateOwners = new int[slots.size()];
    bestOwners = this.slots.stream().mapToInt(assignment::getOwner).toArray();
    bestLoadRatio = loadRatio;
  }

  /**
   * Reassigns {@code slots} if that lowers {@code loadRatio}, the highest ratio of a shard's load
   * to its target.
   */
  static void improveAssignment(
      SlotAssignment assignment,
      ShardMetric metric,
      double[] targets,
      List<SlotLoad> slots,
      double loadRatio) {
    if (slots.size() <= MAX_SLOTS) {
      ExhaustiveSlotSearch search =
          new ExhaustiveSlotSearch(assignment, metric, targets, slots, loadRatio);
      search.searchFrom(0, 0);
      for (int index = 0; index < search.bestOwners.length; index++) {
        assignment.moveSlot(search.slots.get(index), search.bestOwners[index]);
      }
    }
  }

  private void searchFrom(int index, double maxRatioSoFar) {
    if (index == slots.size()) {
      bestOwners = candidateOwners.clone();
      bestLoadRatio = maxRatioSoFar;
      return;
    }
    SlotLoad slotLoad = slots.get(index);
    // Starting from the original owner finds assignments with few moves first.
    for (int offset = 0;
        offset < loads.length
            && bestLoadRatio > TargetLoads.MAX_LOAD_RATIO
            && stepCount++ < MAX_STEPS;
        offset++) {
      int shard = (slotLoad.originalOwner() + offset) % loads.length;
      double loadRatio =
          Math.max(maxRatioSoFar, (loads[shard] + slotLoad.getLoad(metric)) / targets[shard]);
      boolean canImprove =
          loadRatio <= TargetLoads.MAX_LOAD_RATIO || loadRatio < bestLoadRatio * 0.995;
      if (canImprove
          && (shard == assignment.getOwner(slotLoad) || assignment.hasCapacity(shard, slotLoad))) {
        candidateOwners[index] = shard;
        loads[shard] += slotLoad.getLoad(metric);
        searchFrom(index + 1, loadRatio);
        loads[shard] -= slotLoad.getLoad(metric);
      }
    }
  }
}
