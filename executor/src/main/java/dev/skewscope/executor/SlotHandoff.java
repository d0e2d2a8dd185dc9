package dev.skewscope.executor;

import dev.skewscope.model.error.RunFailedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Assigns emptied slots to their target, one pair at a time. A target takes a config epoch above
 * those that it knows. If that is too low, the source's claim wins and the target deletes the keys.
 */
final class SlotHandoff {
  private @Nullable NodeClient previousTarget;

  synchronized void assignSlots(NodePair pair, List<Integer> slots) {
    NodeClient source = pair.getSource();
    NodeClient target = pair.getTarget();
    Polling.waitForGossip(
        target.getAddress() + " to learn the config epoch of " + source.getAddress(),
        () -> knowsEpochs(pair, slots));
    target.setSlots(slots, "NODE", target.getId());
    previousTarget = target;
    releaseSlots(pair, slots);
  }

  /** Tells the source that the target owns {@code slots}. */
  static void releaseSlots(NodePair pair, List<Integer> slots) {
    try {
      pair.getSource().setSlots(slots, "NODE", pair.getTarget().getId());
    } catch (RunFailedException e) {
      // A source that has lost its last slot can become a replica, which rejects SETSLOT.
      if (!pair.getSource().readSlotMap().getSelf().isReplica()) {
        throw e;
      }
    }
  }

  private boolean knowsEpochs(NodePair pair, List<Integer> slots) {
    NodeClient source = pair.getSource();
    SlotMap sourceMap = source.readSlotMap();
    // A demoted source can list no keys while its successor still has them.
    if (!sourceMap.ownsAll(source.getId(), slots) || !sourceMap.getOpenSlots().containsAll(slots)) {
      throw new RunFailedException(
          source.getAddress() + " is no longer migrating slot " + slots.getFirst() + ".");
    }
    SlotMap targetMap = pair.getTarget().readSlotMap();
    long sourceEpoch = sourceMap.getSelf().epoch();
    NodeClient previous = previousTarget;
    return targetMap.getEpoch(source.getId()) == sourceEpoch
        && targetMap.getSelf().epoch() != sourceEpoch
        && (previous == null
            || previous.equals(pair.getTarget())
            || targetMap.getEpoch(previous.getId()) >= previous.readSlotMap().getSelf().epoch());
  }
}
