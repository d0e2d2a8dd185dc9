package dev.skewscope.analyzer.rebalance;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Orders moves so that each receiver has enough free memory when its move runs. */
final class MoveSequencer {
  private MoveSequencer() {}

  /**
   * Applies to {@code current} the moves that lead to {@code target}, and returns their slots in
   * order. A move that never fits is skipped. Moves between one pair of shards stay adjacent.
   */
  static List<SlotLoad> applyMoves(SlotAssignment target, SlotAssignment current) {
    List<SlotLoad> pendingLoads =
        target.getInput().slots().stream()
            .filter(target::isMoved)
            .sorted(
                Comparator.comparingInt(SlotLoad::originalOwner).thenComparingInt(target::getOwner))
            .toList();
    List<SlotLoad> appliedLoads = new ArrayList<>();
    for (int previousCount = -1; appliedLoads.size() > previousCount; ) {
      previousCount = appliedLoads.size();
      List<SlotLoad> blockedLoads = new ArrayList<>();
      for (SlotLoad slotLoad : pendingLoads) {
        // A primary that loses its last slot becomes a replica, and can then take no others.
        boolean emptiesDonorEarly =
            current.getSlotCount(slotLoad.originalOwner()) == 1
                && target.getSlotCount(slotLoad.originalOwner()) > 0;
        if (!emptiesDonorEarly && current.hasCapacity(target.getOwner(slotLoad), slotLoad)) {
          current.moveSlot(slotLoad, target.getOwner(slotLoad));
          appliedLoads.add(slotLoad);
        } else {
          blockedLoads.add(slotLoad);
        }
      }
      pendingLoads = blockedLoads;
    }
    return appliedLoads;
  }
}
