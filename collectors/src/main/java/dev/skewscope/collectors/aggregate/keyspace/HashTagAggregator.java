package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.stats.CapacityBudget;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Keys and bytes by hash tag. */
final class HashTagAggregator {
  private static final int KEYS_COLUMN = 0;
  private static final int BYTES_COLUMN = 1;
  private static final int KEYS_TERMS_COLUMN = 2;
  private static final int BYTES_TERMS_COLUMN = 3;
  private static final CapacityBudget CAPACITY = new CapacityBudget(131_072, 1024, 8192);
  private static final int MAX_LISTED = 100;

  // A smaller tag cannot skew a node, and is often a session's or a user's id.
  private static final int MIN_KEYS = 100;
  private static final int MIN_BYTES = 256 * 1024;

  private final HeavyHitters tags;

  HashTagAggregator(int primaryCount) {
    tags = new HeavyHitters(CAPACITY.computePerNode(primaryCount), 2, 4);
  }

  void add(byte[] key, long tag, long bytes, long weight) {
    int entry =
        tags.findOrAddEntry(key, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag), 0);
    tags.add(entry, KEYS_COLUMN, weight);
    tags.add(entry, BYTES_COLUMN, weight * bytes);
    if (weight > 1) {
      tags.add(entry, KEYS_TERMS_COLUMN, HorvitzThompsonVariance.computeKeysTerm(weight));
      tags.add(entry, BYTES_TERMS_COLUMN, HorvitzThompsonVariance.computeBytesTerm(weight, bytes));
    }
  }

  /**
   * {@code stratumKeyCount} returns, for a slot, the exact key count that its sample was scaled to.
   */
  KeyspaceStats.Tags finish(IntToLongFunction stratumKeyCount) {
    int[] listedEntries =
        IntStream.concat(
                selectTopEntries(BYTES_COLUMN, MIN_BYTES), selectTopEntries(KEYS_COLUMN, MIN_KEYS))
            .distinct()
            .toArray();
    return new KeyspaceStats.Tags(
        Arrays.stream(listedEntries).mapToObj(entry -> buildRow(entry, stratumKeyCount)).toList(),
        tags.computeMaxUnlisted(listedEntries, KEYS_COLUMN),
        tags.computeMaxUnlisted(listedEntries, BYTES_COLUMN));
  }

  private IntStream selectTopEntries(int column, long minimum) {
    return Arrays.stream(tags.findTopEntries(column, MAX_LISTED))
        .filter(entry -> tags.get(entry, column) >= minimum && isSignificant(entry));
  }

  /** A single sampled key gives any tag a count equal to its weight, which is within the error. */
  private boolean isSignificant(int entry) {
    return HorvitzThompsonVariance.computeKeysError(tags.get(entry, KEYS_TERMS_COLUMN), 0)
        < tags.get(entry, KEYS_COLUMN);
  }

  private KeyspaceStats.Tag buildRow(int entry, IntToLongFunction stratumKeyCount) {
    byte[] name = tags.getName(entry);
    int slot = HashSlots.of(name, 0, name.length, -1);
    long keyCount = tags.get(entry, KEYS_COLUMN);
    long bytes = tags.get(entry, BYTES_COLUMN);
    long terms = tags.get(entry, KEYS_TERMS_COLUMN);
    double fraction = (double) keyCount / Math.max(keyCount, stratumKeyCount.applyAsLong(slot));
    return new KeyspaceStats.Tag(
        KeyEscaping.escape(name),
        slot,
        keyCount,
        bytes,
        tags.getError(entry, KEYS_COLUMN)
            + HorvitzThompsonVariance.computeKeysError(terms, fraction),
        tags.getError(entry, BYTES_COLUMN)
            + HorvitzThompsonVariance.computeBytesError(
                terms, tags.get(entry, BYTES_TERMS_COLUMN), (double) bytes / keyCount, fraction));
  }
}
