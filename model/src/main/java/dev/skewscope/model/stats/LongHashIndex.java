package dev.skewscope.model.stats;

import java.util.Arrays;

/** Assigns sequential indexes from 0 to 64-bit hashes, without allocating an object for each. */
public final class LongHashIndex {
  private long[] hashes = new long[16];

  /**
   * Open addressing. A cell stores the entry index plus one in its low bits, and hash bits above
   * them, so that most misses need no second memory access.
   */
  private int[] cells = new int[64];

  private int size;

  public int size() {
    return size;
  }

  public long getHash(int entry) {
    return hashes[entry];
  }

  /** Returns the index of {@code hash}, or -1. */
  public int find(long hash) {
    int mask = cells.length - 1;
    int fingerprint = (int) (hash >>> 32) & ~mask;
    for (int index = (int) hash & mask; cells[index] != 0; index = (index + 1) & mask) {
      int cell = cells[index];
      if ((cell & ~mask) == fingerprint && hashes[(cell & mask) - 1] == hash) {
        return (cell & mask) - 1;
      }
    }
    return -1;
  }

  /** Adds {@code hash}, which must be absent, and returns its index. */
  public int add(long hash) {
    if (size == hashes.length) {
      hashes = Arrays.copyOf(hashes, size * 2);
      cells = new int[cells.length * 2];
      for (int entry = 0; entry < size; entry++) {
        insertCell(entry);
      }
    }
    hashes[size] = hash;
    insertCell(size);
    return size++;
  }

  /** Restarts indexes at 0. {@link #getHash} returns an old entry until its index is reused. */
  public void reset() {
    Arrays.fill(cells, 0);
    size = 0;
  }

  private void insertCell(int entry) {
    int mask = cells.length - 1;
    int index = (int) hashes[entry] & mask;
    while (cells[index] != 0) {
      index = (index + 1) & mask;
    }
    cells[index] = ((int) (hashes[entry] >>> 32) & ~mask) | (entry + 1);
  }
}
