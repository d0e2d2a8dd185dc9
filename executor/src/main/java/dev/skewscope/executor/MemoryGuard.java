package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.model.error.RunFailedException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Keeps a target under its maxmemory, with the keys' current sizes: slots grow after a snapshot.
 */
final class MemoryGuard {
  /** For the target's connection buffers, and the growth of its hash tables. */
  private static final long RESERVED_BYTES = 512 << 10;

  private static final long OVERHEAD_BYTES_PER_KEY = 64;
  private static final int MAX_SAMPLED_KEYS = 500;

  private final NodeClient source;
  private final NodeClient target;

  MemoryGuard(NodePair pair) {
    source = pair.getSource();
    target = pair.getTarget();
  }

  /** Whether the target could reach its maxmemory with the source's keys. */
  boolean isTargetLimited() {
    return readFreeBytes() / 2 < source.readInfo().getLong("used_memory");
  }

  /** The longest prefix of {@code moves} that fits on the target {@code safetyFactor} times. */
  List<Move> limitToFreeMemory(List<Move> moves, int safetyFactor) {
    if (!isTargetLimited()) {
      return moves;
    }
    List<Integer> databases = source.listDatabases();
    long freeBytes = readFreeBytes();
    for (int index = 0; index < moves.size(); index++) {
      Move move = moves.get(index);
      freeBytes -= safetyFactor * estimateSlotBytes(move, databases);
      // The target holds a key's payload while it rebuilds the key.
      if (freeBytes < move.largestKeyBytes()) {
        return moves.subList(0, index);
      }
    }
    return moves;
  }

  /** Throws unless {@code keys}, of the source's selected database, fit on the target. */
  void requireCapacity(int slot, List<Object> keys) {
    long[] sizes = readKeySizes(keys);
    if (Arrays.stream(sizes).sum() + Arrays.stream(sizes).max().orElse(0) > readFreeBytes()) {
      throw createLimitException(slot);
    }
  }

  RunFailedException createLimitException(int slot) {
    return new RunFailedException(
        "Slot %d would take %s past its maxmemory. Raise that limit, or take a new snapshot and plan again."
            .formatted(slot, target.getAddress()));
  }

  private long estimateSlotBytes(Move move, List<Integer> databases) {
    long bytes = 0;
    long keyCount = 0;
    for (int database : databases) {
      source.selectDatabase(database);
      var replies =
          source.callAll(
              List.of(
                  List.of("CLUSTER", "COUNTKEYSINSLOT", move.slot()),
                  List.of("CLUSTER", "GETKEYSINSLOT", move.slot(), MAX_SAMPLED_KEYS)));
      long count = (Long) replies.getFirst().getFirst();
      bytes += (long) (count * Arrays.stream(readKeySizes(replies.getLast())).average().orElse(0));
      keyCount += count;
    }
    // A sample can miss the large keys that the full scan found.
    return keyCount > MAX_SAMPLED_KEYS ? Math.max(bytes, move.bytes()) : bytes;
  }

  private long[] readKeySizes(List<Object> keys) {
    return source
        .sendPipeline(
            keys.stream().map(key -> List.of("MEMORY", "USAGE", key, "SAMPLES", 256)).toList(),
            Duration.ZERO)
        .stream()
        // In an open slot, the reply for a deleted key is ASK.
        .filter(reply -> !reply.hasError("ASK "))
        .mapToLong(reply ->
            reply.getOrThrow().getFirst() instanceof Long bytes
                ? bytes + OVERHEAD_BYTES_PER_KEY
                : 0)
        .toArray();
  }

  private long readFreeBytes() {
    return target.readInfo().getFreeMemory().getBytesBelowMaxmemory() - RESERVED_BYTES;
  }
}
