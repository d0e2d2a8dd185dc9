package dev.skewscope.model.stats;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * The most frequent names of a stream, each with a row of counters. This is Space-Saving with
 * batched evictions, which makes a miss about as cheap as a hit.
 *
 * <p>The first columns are ranked: an entry is retained if it ranks high in any of them. Counters
 * cover the time since the entry was added, so they are exact until the table first fills. After
 * that, a ranked column's true total is at most {@link #getError} higher, and no absent name
 * exceeds {@link #getMaxUntracked}. While the names fit their budget, that bound is at most the
 * column's total over the whole stream, times twice the number of ranked columns, divided by the
 * capacity.
 *
 * <p>An entry index is valid until the next {@link #findOrAddEntry}.
 */
public final class HeavyHitters {
  private static final int NAME_BYTES_PER_ENTRY = 128;

  private final int capacity;
  private final int nameBudget;
  private final int rankedColumnCount;
  private final int columnCount;

  /**
   * A row has the columns, an error for each ranked column, the name's offset and length, and its
   * group.
   */
  private final int rowWidth;

  private final long[] maxUntracked;
  private final LongHashIndex index = new LongHashIndex();
  private long[] rows = {};
  private byte[] names = {};
  private int namesEnd;
  private long[] scratch = {};

  /** Memory grows as needed, up to {@code capacity} rows and 128 bytes of name for each. */
  public HeavyHitters(int capacity, int rankedColumnCount, int columnCount) {
    this.capacity = capacity;
    this.nameBudget = Math.max(capacity * NAME_BYTES_PER_ENTRY, 16 * KeyBytes.MAX_BYTES);
    this.rankedColumnCount = rankedColumnCount;
    this.columnCount = columnCount;
    this.rowWidth = columnCount + rankedColumnCount + 2;
    this.maxUntracked = new long[rankedColumnCount];
  }

  /** Returns the name's entry index. An absent name is added with zero counters. */
  public int findOrAddEntry(byte[] bytes, int offset, int length, int group) {
    return findOrAddEntry(
        KeyBytes.hash(bytes, offset, length, group), bytes, offset, length, group);
  }

  /** Overload for a caller that has already computed the {@link KeyBytes#hash}. */
  public int findOrAddEntry(long hash, byte[] bytes, int offset, int length, int group) {
    int entry = index.find(hash);
    return entry >= 0 ? entry : addEntry(hash, bytes, offset, length, group);
  }

  /** Returns the index of the entry with that {@link KeyBytes#hash}, or -1. */
  public int find(long hash) {
    return index.find(hash);
  }

  /** Adds an amount that is not negative. */
  public void add(int entry, int column, long amount) {
    int position = entry * rowWidth + column;
    rows[position] = SaturatingMath.add(rows[position], amount);
  }

  /** Overwrites a column that is not ranked. */
  public void set(int entry, int column, long value) {
    rows[entry * rowWidth + column] = value;
  }

  public long get(int entry, int column) {
    return rows[entry * rowWidth + column];
  }

  public long getError(int entry, int rankedColumn) {
    return rows[entry * rowWidth + columnCount + rankedColumn];
  }

  public long getMaxUntracked(int rankedColumn) {
    return maxUntracked[rankedColumn];
  }

  /** Entry indexes range from 0 to this value, exclusive. */
  public int size() {
    return index.size();
  }

  public long getHash(int entry) {
    return index.getHash(entry);
  }

  public byte[] getName(int entry) {
    return Arrays.copyOfRange(
        names, getNameOffset(entry), getNameOffset(entry) + getNameLength(entry));
  }

  public int getGroup(int entry) {
    return (int) rows[entry * rowWidth + rowWidth - 1];
  }

  /**
   * Returns at most {@code limit} entries, descending by {@code column}, with ties ordered by name.
   */
  public int[] findTopEntries(int column, int limit) {
    if (limit == 0) {
      return new int[0];
    }
    long minValue = Math.max(1, findValueAtRank(column, limit - 1, false));
    Comparator<Integer> ascending = Comparator.comparingLong(entry -> get(entry, column));
    return IntStream.range(0, size())
        .filter(entry -> get(entry, column) >= minValue)
        .boxed()
        .sorted(
            ascending.reversed().thenComparing(this::compareNames).thenComparingInt(this::getGroup))
        .limit(limit)
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /**
   * Returns an upper bound on {@code rankedColumn} for every name that is not in {@code
   * listedEntries}.
   */
  public long computeMaxUnlisted(int[] listedEntries, int rankedColumn) {
    boolean[] isListed = new boolean[size()];
    for (int entry : listedEntries) {
      isListed[entry] = true;
    }
    long maxUnlisted = maxUntracked[rankedColumn];
    for (int entry = 0; entry < size(); entry++) {
      maxUnlisted =
          isListed[entry] ? maxUnlisted : Math.max(maxUnlisted, getUpperBound(entry, rankedColumn));
    }
    return maxUnlisted;
  }

  private int addEntry(long hash, byte[] bytes, int offset, int length, int group) {
    if (length > KeyBytes.MAX_BYTES) {
      return addEntry(hash, KeyBytes.copy(bytes, offset, length), 0, KeyBytes.MAX_BYTES, group);
    }
    if (size() == capacity || namesEnd + length > nameBudget) {
      do {
        evictLowerHalf();
      } while (namesEnd > nameBudget / 4 * 3);
    }
    if (namesEnd + length > names.length) {
      names = Arrays.copyOf(names, Math.min(nameBudget, 2 * (namesEnd + length)));
    }
    int entry = index.add(hash);
    int row = entry * rowWidth;
    if (row == rows.length) {
      rows = Arrays.copyOf(rows, Math.min(capacity, Math.max(16, 2 * entry)) * rowWidth);
    }
    for (int column = 0; column < columnCount; column++) {
      rows[row + column] = 0;
    }
    for (int column = 0; column < rankedColumnCount; column++) {
      rows[row + columnCount + column] = maxUntracked[column];
    }
    rows[row + rowWidth - 1] = group;
    storeName(entry, bytes, offset, length);
    return entry;
  }

  private void storeName(int entry, byte[] bytes, int offset, int length) {
    System.arraycopy(bytes, offset, names, namesEnd, length);
    rows[entry * rowWidth + rowWidth - 2] = (long) namesEnd << 32 | length;
    namesEnd += length;
  }

  private void evictLowerHalf() {
    int oldSize = size();
    for (int column = 0; column < rankedColumnCount; column++) {
      maxUntracked[column] =
          Math.max(
              maxUntracked[column],
              findValueAtRank(column, oldSize / (2 * rankedColumnCount), true));
    }
    index.reset();
    namesEnd = 0;
    for (int oldEntry = 0; oldEntry < oldSize; oldEntry++) {
      if (exceedsEvictionThreshold(oldEntry)) {
        int entry = index.add(index.getHash(oldEntry));
        System.arraycopy(rows, oldEntry * rowWidth, rows, entry * rowWidth, rowWidth);
        storeName(entry, names, getNameOffset(entry), getNameLength(entry));
      }
    }
  }

  private boolean exceedsEvictionThreshold(int entry) {
    for (int column = 0; column < rankedColumnCount; column++) {
      if (getUpperBound(entry, column) > maxUntracked[column]) {
        return true;
      }
    }
    return false;
  }

  /** The column's value at that rank, where the largest has rank 0; or 0 past the last entry. */
  private long findValueAtRank(int column, int rank, boolean withError) {
    if (rank >= size()) {
      return 0;
    }
    if (scratch.length < size()) {
      scratch = new long[size()];
    }
    for (int entry = 0; entry < size(); entry++) {
      scratch[entry] = withError ? getUpperBound(entry, column) : get(entry, column);
    }
    return RadixSelect.findValueAtRank(scratch, size(), rank);
  }

  private long getUpperBound(int entry, int column) {
    return SaturatingMath.add(get(entry, column), getError(entry, column));
  }

  private int compareNames(int entry, int otherEntry) {
    int from = getNameOffset(entry);
    int otherFrom = getNameOffset(otherEntry);
    return Arrays.compareUnsigned(
        names,
        from,
        from + getNameLength(entry),
        names,
        otherFrom,
        otherFrom + getNameLength(otherEntry));
  }

  private int getNameOffset(int entry) {
    return (int) (rows[entry * rowWidth + rowWidth - 2] >>> 32);
  }

  private int getNameLength(int entry) {
    return (int) rows[entry * rowWidth + rowWidth - 2];
  }
}
