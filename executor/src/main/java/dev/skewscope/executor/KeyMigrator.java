package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.model.error.RunFailedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Moves batches of slots between one pair of nodes with SETSLOT and pipelined MIGRATE. */
final class KeyMigrator {
  private static final int MAX_OPEN_SLOTS = 64;
  private static final long MAX_OPEN_BYTES = 4 << 20;

  /** A pipeline blocks the source, so it is limited in bytes and in keys. */
  private static final long MAX_PIPELINE_BYTES = 1 << 20;

  private static final int MAX_PIPELINE_KEYS_SERVING = 500;
  private static final int MAX_PIPELINE_KEYS_IDLE = 4_000;

  private final NodePair pair;
  private final NodeClient source;
  private final NodeClient target;
  private final SlotHandoff handoff;
  private final MemoryGuard memoryGuard;
  private final MigrateRoute route;
  private boolean routeVerified;

  KeyMigrator(NodePair pair, SlotHandoff handoff) {
    this.pair = pair;
    this.handoff = handoff;
    source = pair.getSource();
    target = pair.getTarget();
    memoryGuard = new MemoryGuard(pair);
    route = new MigrateRoute(pair);
  }

  /** Moves a non-empty prefix of {@code moves}, whose slots are closed, and returns it. */
  List<Move> moveBatch(List<Move> moves) {
    if (!routeVerified) {
      route.verify(moves);
      routeVerified = true;
    }
    List<Move> batch =
        memoryGuard.limitToFreeMemory(
            NodePair.limitBatch(moves, MAX_OPEN_SLOTS, MAX_OPEN_BYTES), 1);
    if (batch.isEmpty()) {
      throw memoryGuard.createLimitException(moves.getFirst().slot());
    }
    moveSlots(batch);
    return batch;
  }

  /** Moves all of {@code moves}, whose slots may be open already. */
  void moveSlots(List<Move> moves) {
    List<Integer> slots = NodePair.getSlots(moves);
    try {
      openSlots(slots);
      boolean targetLimited = memoryGuard.isTargetLimited();
      // Listed after the slots are open, since only then can they gain no keys on the source.
      for (int database : source.listDatabases()) {
        source.selectDatabase(database);
        Deque<Move> remaining = new ArrayDeque<>(moves);
        while (!remaining.isEmpty()) {
          migrateNextKeys(remaining, database, targetLimited);
        }
      }
      handoff.assignSlots(pair, slots);
    } catch (RunFailedException e) {
      throw closeSlotsAfterFailure(slots, e);
    }
  }

  private void openSlots(List<Integer> slots) {
    target.setSlots(slots, "IMPORTING", source.getId());
    source.setSlots(slots, "MIGRATING", target.getId());
  }

  /**
   * Sends one pipeline of MIGRATE, and removes from {@code remaining} the slots that it empties.
   */
  private void migrateNextKeys(Deque<Move> remaining, int database, boolean targetLimited) {
    long startNanos = System.nanoTime();
    long keyBudget = pair.isServing() ? MAX_PIPELINE_KEYS_SERVING : MAX_PIPELINE_KEYS_IDLE;
    long byteBudget = MAX_PIPELINE_BYTES;
    List<Move> selectedMoves = new ArrayList<>();
    List<List<Object>> requests = new ArrayList<>();
    while (!remaining.isEmpty() && keyBudget > 0 && byteBudget > 0) {
      Move move = remaining.removeFirst();
      long meanKeyBytes = 1 + move.bytes() / Math.max(1, move.keys());
      long keyLimit =
          Math.clamp(
              Math.min(MAX_PIPELINE_BYTES / meanKeyBytes, 2 * move.keys() + 50),
              1,
              MAX_PIPELINE_KEYS_SERVING);
      selectedMoves.add(move);
      requests.add(List.of("CLUSTER", "GETKEYSINSLOT", move.slot(), keyLimit));
      keyBudget -= Math.min(keyLimit, move.keys() + 1);
      byteBudget -= Math.min(keyLimit, move.keys()) * meanKeyBytes;
    }
    List<List<Object>> keyLists = source.callAll(requests);
    if (targetLimited) {
      memoryGuard.requireCapacity(
          selectedMoves.getFirst().slot(), keyLists.stream().flatMap(List::stream).toList());
    }
    route.migrateKeys(keyLists.stream().filter(keys -> !keys.isEmpty()).toList(), database);
    // Only an empty listing proves a slot empty: a short one can omit expired keys.
    List<List<Object>> remainingKeys =
        source.callAll(
            selectedMoves.stream()
                .map(move -> List.of("CLUSTER", "GETKEYSINSLOT", move.slot(), 1))
                .toList());
    for (int index = selectedMoves.size() - 1; index >= 0; index--) {
      if (!remainingKeys.get(index).isEmpty()) {
        remaining.addFirst(selectedMoves.get(index));
      }
    }
    pair.pauseIfBusy(startNanos);
  }

  /**
   * Closes each slot whose keys are all on one node. Returns {@code failure} with the others named.
   */
  private RunFailedException closeSlotsAfterFailure(
      List<Integer> slots, RunFailedException failure) {
    List<Integer> openSlots = new ArrayList<>(slots);
    boolean nodesAvailable = source.isReachablePrimary() && target.isReachablePrimary();
    try {
      if (nodesAvailable) {
        openSlots.removeAll(revertUnstartedSlots(slots));
        Set<Integer> unfinishedSlots = source.findNonEmptySlots(openSlots);
        List<Integer> emptiedSlots =
            openSlots.stream().filter(slot -> !unfinishedSlots.contains(slot)).toList();
        if (!emptiedSlots.isEmpty()) {
          handoff.assignSlots(pair, emptiedSlots);
          openSlots.removeAll(emptiedSlots);
        }
      }
    } catch (RunFailedException cleanupFailure) {
      failure.addSuppressed(cleanupFailure);
    }
    if (openSlots.isEmpty()) {
      return new RunFailedException(failure.getMessage() + " No slot is left open.", failure);
    }
    return new RunFailedException(
        "%s Half moved from %s to %s: slot %s. %s"
            .formatted(
                failure.getMessage(),
                source.getAddress(),
                target.getAddress(),
                SlotMap.toRanges(openSlots).stream()
                    .map(range -> range.first() + (range.size() > 1 ? "-" + range.last() : ""))
                    .collect(Collectors.joining(", ")),
                nodesAvailable
                    ? "Clients are redirected to the moved keys, unless one of the two nodes fails over."
                    : "After a failover, the moved keys are unreachable until the move is finished."),
        failure);
  }

  /** Closes the slots of which the target has no key, and returns them. */
  private List<Integer> revertUnstartedSlots(List<Integer> slots) {
    Set<Integer> startedSlots = target.findNonEmptySlots(slots);
    BitSet targetSlots = target.readSlotMap().getSlots(target.getId());
    List<Integer> unstartedSlots =
        slots.stream()
            .filter(slot -> !startedSlots.contains(slot) && !targetSlots.get(slot))
            .toList();
    for (NodeClient node : List.of(source, target)) {
      node.setSlots(
          unstartedSlots.stream().filter(node.readSlotMap().getOpenSlots()::contains).toList(),
          "STABLE");
    }
    // A redirected client may have written to the target meanwhile.
    Set<Integer> writtenSlots = target.findNonEmptySlots(unstartedSlots);
    openSlots(List.copyOf(writtenSlots));
    return unstartedSlots.stream().filter(slot -> !writtenSlots.contains(slot)).toList();
  }
}
