package dev.skewscope.collectors.live.scan;

import dev.skewscope.model.redis.HashSlots;
import java.util.List;

/**
 * How a server's SCAN walks its keys. No server promises this, so we rely on an order only after a
 * first and a last page have confirmed it.
 */
enum CursorOrder {
  /** The bit-reversed cursor is the fraction of the hash table that has been scanned. */
  HASH,
  /** Slot by slot: the cursor's low 14 bits are the slot. Redis 7.4 and Valkey 8, in a cluster. */
  SLOT,
  /** A proxy or another server: cursors are opaque, and the order is unknown. */
  UNKNOWN;

  /** Positions in {@link #HASH} order range from 0 to this value. */
  static final long HASH_POSITION_COUNT = 1L << 32;

  /**
   * Detects the order from the {@code slots} and {@code cursor} of a first page that was not the
   * last.
   */
  static CursorOrder of(
      ServerCapabilities capabilities, long databaseKeys, List<Integer> slots, long cursor) {
    if (capabilities.isCluster() && capabilities.isVersionAtLeast(7, 4)) {
      boolean ascending = slots.equals(slots.stream().sorted().toList());
      return ascending && slots.stream().allMatch(slot -> slot <= SLOT.cursorToPosition(cursor))
          ? SLOT
          : UNKNOWN;
    }
    return isPlausibleKeyCount(slots.size(), databaseKeys, HASH.cursorToPosition(cursor))
        ? HASH
        : UNKNOWN;
  }

  /** The position of the last slot, or the one that about {@code keyCount} keys follow. */
  long getTailPosition(long databaseKeys, int keyCount) {
    return this == SLOT
        ? HashSlots.COUNT - 1
        : Math.max(
            0, HASH_POSITION_COUNT - HASH_POSITION_COUNT * keyCount / Math.max(1, databaseKeys));
  }

  /**
   * Whether the page from {@code position} is the database's last. A sharding proxy's first page is
   * that of its first shard and looks genuine, but this one continues with its next shard.
   */
  boolean isTailPage(long databaseKeys, long position, List<Integer> slots, long nextCursor) {
    if (this == SLOT) {
      return slots.stream().allMatch(slot -> slot == position)
          && (nextCursor == 0 || cursorToPosition(nextCursor) == position);
    }
    return nextCursor == 0
        && isPlausibleKeyCount(slots.size(), databaseKeys, HASH_POSITION_COUNT - position);
  }

  private static boolean isPlausibleKeyCount(int keyCount, long databaseKeys, long rangeWidth) {
    double expected = (double) databaseKeys * rangeWidth / HASH_POSITION_COUNT;
    return Math.abs(keyCount - expected) <= expected / 3 + 4 * Math.sqrt(expected + 1);
  }

  long cursorToPosition(long cursor) {
    return this == SLOT ? cursor & (HashSlots.COUNT - 1) : Long.reverse(cursor) >>> 32;
  }

  long positionToCursor(long position) {
    return this == SLOT ? position : Long.reverse(position << 32);
  }
}
