package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.ArrayList;
import java.util.List;

/**
 * Exact totals by slot. Pages are allocated lazily, since a node in a large cluster has few slots.
 */
final class SlotAggregator {
  private static final int KEYS_COLUMN = 0;
  private static final int BYTES_COLUMN = 1;
  private static final int LARGEST_COLUMN = 2;
  private static final int COLUMN_COUNT = 3;
  private static final int PAGE_SIZE = 64;
  private static final int BATCH_SIZE = 256;

  private final long[][] pages = new long[HashSlots.COUNT / PAGE_SIZE][];

  // Most slot updates miss the CPU cache. Batching them in one short loop overlaps the misses.
  private final int[] pendingSlots = new int[BATCH_SIZE];
  private final long[] pendingBytes = new long[BATCH_SIZE];
  private final long[] pendingWeights = new long[BATCH_SIZE];
  private int pendingCount;

  void add(int slot, long bytes, long weight) {
    pendingSlots[pendingCount] = slot;
    pendingBytes[pendingCount] = bytes;
    pendingWeights[pendingCount++] = weight;
    if (pendingCount == BATCH_SIZE) {
      flushPending();
    }
  }

  long getKeyCount(int slot) {
    return get(slot, KEYS_COLUMN);
  }

  List<KeyspaceStats.Slot> buildRows() {
    List<KeyspaceStats.Slot> rows = new ArrayList<>();
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      if (getKeyCount(slot) > 0) {
        rows.add(
            new KeyspaceStats.Slot(
                slot, getKeyCount(slot), get(slot, BYTES_COLUMN), get(slot, LARGEST_COLUMN)));
      }
    }
    return rows;
  }

  private void flushPending() {
    for (int index = 0; index < pendingCount; index++) {
      int slot = pendingSlots[index];
      if (pages[slot / PAGE_SIZE] == null) {
        pages[slot / PAGE_SIZE] = new long[PAGE_SIZE * COLUMN_COUNT];
      }
      long[] page = pages[slot / PAGE_SIZE];
      int offset = slot % PAGE_SIZE * COLUMN_COUNT;
      page[offset + KEYS_COLUMN] += pendingWeights[index];
      page[offset + BYTES_COLUMN] += pendingWeights[index] * pendingBytes[index];
      page[offset + LARGEST_COLUMN] = Math.max(page[offset + LARGEST_COLUMN], pendingBytes[index]);
    }
    pendingCount = 0;
  }

  private long get(int slot, int column) {
    flushPending();
    long[] page = pages[slot / PAGE_SIZE];
    return page == null ? 0 : page[slot % PAGE_SIZE * COLUMN_COUNT + column];
  }
}
