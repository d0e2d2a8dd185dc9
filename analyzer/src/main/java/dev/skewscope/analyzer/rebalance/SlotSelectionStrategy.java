package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Selects and orders the slots that a donor may transfer. Slots with big keys are excluded. */
interface SlotSelectionStrategy {
  /** {@code surplusSlotCount} is how many slots the donor has beyond its even share of slots. */
  List<SlotLoad> orderCandidates(List<SlotLoad> donorSlots, int surplusSlotCount, double target);

  /**
   * For memory, where every byte costs the same to move. Surplus slots go first as a contiguous
   * range, so that the balance survives key turnover; then unusually large slots; then ordinary
   * ones.
   */
  static SlotSelectionStrategy forMemory(SlotAssignment assignment) {
    return (donorSlots, surplusSlotCount, target) -> {
      long[] sizes =
          donorSlots.stream()
              .mapToLong(SlotLoad::bytes)
              .filter(bytes -> bytes > 0)
              .sorted()
              .toArray();
      double outlierBytes =
          sizes.length == 0
              ? 0
              : Math.min(
                  8.0 * sizes[sizes.length / 2],
                  target > 0 ? target * (TargetLoads.MAX_LOAD_RATIO - 1) : Double.MAX_VALUE);
      List<SlotLoad> alreadyMoved = new ArrayList<>();
      List<SlotLoad> surplusRange = new ArrayList<>();
      List<SlotLoad> outliers = new ArrayList<>();
      List<SlotLoad> ordinarySlots = new ArrayList<>();
      for (int index = donorSlots.size() - 1; index >= 0; index--) {
        SlotLoad slotLoad = donorSlots.get(index);
        if (slotLoad.hasBigKey()) {
          continue;
        }
        if (assignment.isMoved(slotLoad) && slotLoad.bytes() > 0) {
          alreadyMoved.add(slotLoad);
        } else if (slotLoad.bytes() > outlierBytes) {
          outliers.add(slotLoad);
        } else if (surplusRange.size() < surplusSlotCount) {
          surplusRange.add(slotLoad);
        } else if (slotLoad.bytes() > 0) {
          ordinarySlots.add(slotLoad);
        }
      }
      outliers.sort(Comparator.comparingLong(SlotLoad::bytes).reversed());
      return Stream.of(alreadyMoved, surplusRange, outliers, ordinarySlots)
          .flatMap(List::stream)
          .toList();
    };
  }

  /**
   * Prefers the most {@code metric} per unit of the other metric, such as the most traffic per
   * byte.
   */
  static SlotSelectionStrategy byHighestDensity(ShardMetric metric) {
    return byRank(
        metric,
        slotLoad ->
            slotLoad.getLoad(RebalanceOptions.getSecondaryMetric(metric))
                / slotLoad.getLoad(metric));
  }

  /** For a final step that must overshoot the target, by as little as possible. */
  static SlotSelectionStrategy byLowestLoad(ShardMetric metric) {
    return byRank(metric, slotLoad -> slotLoad.getLoad(metric));
  }

  private static SlotSelectionStrategy byRank(ShardMetric metric, ToDoubleFunction<SlotLoad> rank) {
    return (donorSlots, _, _) ->
        donorSlots.stream()
            .filter(slotLoad -> slotLoad.getLoad(metric) > 0 && !slotLoad.hasBigKey())
            .sorted(
                Comparator.comparingDouble(rank)
                    .thenComparingDouble(slotLoad -> -slotLoad.getLoad(metric)))
            .toList();
  }
}
