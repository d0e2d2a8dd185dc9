package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.Stratum;
import org.jspecify.annotations.Nullable;

/** A range of a database that one SCAN cursor iterates. */
final class CursorRange {
  static final long NO_END = Long.MAX_VALUE;

  /** Added to the expected key count, so that random variation rarely costs another round trip. */
  private static final int COUNT_MARGIN = 100;

  private final CursorOrder order;
  private final long end;
  private final long expectedKeyCount;
  private final @Nullable Stratum stratum;
  private long cursor;
  private long scannedKeyCount;
  private boolean isExhausted;

  private CursorRange(
      CursorOrder order, long start, long end, long expectedKeyCount, @Nullable Stratum stratum) {
    this.order = order;
    this.end = end;
    this.expectedKeyCount = expectedKeyCount;
    this.stratum = stratum;
    cursor = order.positionToCursor(start);
  }

  static CursorRange ofEntireDatabase() {
    return new CursorRange(CursorOrder.UNKNOWN, 0, NO_END, Integer.MAX_VALUE, null);
  }

  /** All keys from position {@code start} to {@code end}, exclusive. */
  static CursorRange of(CursorOrder order, long start, long end, long expectedKeys) {
    return new CursorRange(order, start, end, expectedKeys, null);
  }

  /**
   * The first keys of the range, up to the quota of {@code stratum}. Hash order is independent of
   * the keys, so they are a random sample.
   */
  static CursorRange ofSample(CursorOrder order, long start, long end, Stratum stratum) {
    return new CursorRange(order, start, end, stratum.getQuota(), stratum);
  }

  long getCursor() {
    return cursor;
  }

  @Nullable Stratum getStratum() {
    return stratum;
  }

  /** The COUNT argument of the next SCAN. */
  int getScanCount(int maxCount) {
    return (int)
        Math.min(
            maxCount,
            stratum == null
                ? Math.abs(expectedKeyCount - scannedKeyCount) + COUNT_MARGIN
                : getRemainingQuota());
  }

  /** The number of keys that the range still accepts. */
  long getRemainingQuota() {
    return stratum == null ? Long.MAX_VALUE : expectedKeyCount - scannedKeyCount;
  }

  void advance(long nextCursor) {
    cursor = nextCursor;
    isExhausted = nextCursor == 0 || order.cursorToPosition(nextCursor) >= end;
  }

  /** The last page overruns the range's end. In hash order, that cannot be detected from a key. */
  boolean isPastEnd(KeyBuffer keyBuffer, int index) {
    return isExhausted && order == CursorOrder.SLOT && keyBuffer.getSlot(index) >= end;
  }

  /** Whether the latest page may overlap a page of an adjacent range. */
  boolean isNearBoundary() {
    return isExhausted || scannedKeyCount < DatabaseScan.KEYS_PER_RANGE;
  }

  void addScannedKeys(long keyCount) {
    scannedKeyCount += keyCount;
  }

  boolean isDone() {
    return isExhausted || getRemainingQuota() == 0;
  }
}
