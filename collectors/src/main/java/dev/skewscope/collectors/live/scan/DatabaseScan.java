package dev.skewscope.collectors.live.scan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Scans cursor ranges of the selected database, and emits each key exactly once. The next SCAN is
 * sent before the previous page is sized, so that the server is never idle.
 */
final class DatabaseScan implements ThrottledExecutor.RequestSource {
  /** The approximate key count of a range when several cursors scan one database. */
  static final int KEYS_PER_RANGE = 3 * ScanRateController.MAX_BATCH_STEPS;

  /** Keeps SCAN replies and key buffers small, regardless of key length. */
  private static final int TARGET_BUFFER_BYTES = 128 << 10;

  private static final int INITIAL_SCAN_COUNT = 16;

  private final Iterator<CursorRange> ranges;
  private final int maxCursors;
  private final Function<KeyBuffer, MemoryUsageRequest> usageRequestFactory;
  private final Consumer<MemoryUsageRequest> onSized;
  private final Random random;

  // SCAN repeats keys when the hash table shrinks, and where two ranges meet. Boundary keys have
  // their own set, since the interior keys of a range that has grown would evict them.
  private final ScanDeduplicator boundaryKeys;
  private final ScanDeduplicator interiorKeys;

  private final Deque<CursorRange> readyRanges = new ArrayDeque<>();
  private final Deque<KeyBuffer> unsizedBuffers = new ArrayDeque<>();
  private final Deque<KeyBuffer> bufferPool = new ArrayDeque<>();
  private int scansInFlight;
  private int maxScanCount = INITIAL_SCAN_COUNT;

  /** {@code onSized} must not retain the key buffer. */
  DatabaseScan(
      Iterator<CursorRange> ranges,
      int maxCursors,
      Random random,
      Function<KeyBuffer, MemoryUsageRequest> usageRequestFactory,
      Consumer<MemoryUsageRequest> onSized) {
    this.ranges = ranges;
    this.maxCursors = maxCursors;
    this.random = random;
    this.usageRequestFactory = usageRequestFactory;
    this.onSized = onSized;
    boundaryKeys = new ScanDeduplicator((2 * maxCursors + 1) * KEYS_PER_RANGE);
    interiorKeys = new ScanDeduplicator(maxCursors * KEYS_PER_RANGE);
  }

  @Override
  public @Nullable PipelinedRequest nextRequest(int maxSteps) {
    // SCAN and MEMORY USAGE requests alternate, since consecutive SCANs would block the server for
    // too long.
    if (unsizedBuffers.size() < 2
        && scansInFlight < maxCursors
        && (!readyRanges.isEmpty() || ranges.hasNext())) {
      return createScanRequest(Math.min(maxSteps, maxScanCount));
    }
    KeyBuffer keyBuffer = unsizedBuffers.poll();
    return keyBuffer == null
        ? null
        : usageRequestFactory.apply(keyBuffer).withCallback(this::handleResult);
  }

  private ScanRequest createScanRequest(int maxSteps) {
    ScanRequest scanRequest =
        new ScanRequest(
            bufferPool.isEmpty() ? new KeyBuffer() : bufferPool.pop(), this::handleResult);
    do {
      CursorRange range = readyRanges.isEmpty() ? ranges.next() : readyRanges.removeFirst();
      scanRequest.add(range, range.getScanCount(maxSteps - scanRequest.getStepCount()));
    } while (scanRequest.getStepCount() < maxSteps * 3 / 4
        && (!readyRanges.isEmpty() || ranges.hasNext()));
    scansInFlight++;
    return scanRequest;
  }

  private void handleResult(MemoryUsageRequest usageRequest) {
    onSized.accept(usageRequest);
    bufferPool.push(usageRequest.keyBuffer);
  }

  private void handleResult(ScanRequest scanRequest) {
    scansInFlight--;
    KeyBuffer keyBuffer = scanRequest.keyBuffer;
    if (keyBuffer.size() > 0) {
      long keysPerBuffer =
          (long) TARGET_BUFFER_BYTES * keyBuffer.size() / Math.max(1, keyBuffer.getNameBytes());
      maxScanCount =
          (int)
              Math.max(
                  1, Math.min(keysPerBuffer, Math.min(8L * maxScanCount, TARGET_BUFFER_BYTES)));
    } else {
      maxScanCount =
          Math.min(2 * maxScanCount, Math.max(maxScanCount, ScanRateController.MAX_BATCH_STEPS));
    }
    // Hashing first keeps the loop of lookups short, so that their cache misses overlap.
    long[] hashes = keyBuffer.computeHashes();
    int keptCount = 0;
    for (ScanRequest.RangeScan rangeScan : scanRequest.scans) {
      if (!rangeScan.dropped) {
        rangeScan.range.advance(rangeScan.nextCursor);
        keptCount = filterKeys(keyBuffer, hashes, rangeScan, keptCount);
      }
      if (!rangeScan.range.isDone()) {
        readyRanges.add(rangeScan.range);
      }
    }
    keyBuffer.truncate(keptCount);
    (keptCount > 0 ? unsizedBuffers : bufferPool).add(keyBuffer);
  }

  /**
   * Moves the keys to keep from {@code rangeScan} down to index {@code start}, and returns their
   * end index.
   */
  private int filterKeys(
      KeyBuffer keyBuffer, long[] hashes, ScanRequest.RangeScan rangeScan, int start) {
    CursorRange range = rangeScan.range;
    ScanDeduplicator targetSet = range.isNearBoundary() ? boundaryKeys : interiorKeys;
    ScanDeduplicator otherSet = range.isNearBoundary() ? interiorKeys : boundaryKeys;
    int end = start;
    for (int index = rangeScan.fromIndex; index < rangeScan.toIndex; index++) {
      if (!range.isPastEnd(keyBuffer, index)
          && !otherSet.contains(hashes[index])
          && targetSet.addIfAbsent(hashes[index])) {
        keyBuffer.moveKey(index, end++, range.getStratum());
      }
    }
    if (end - start > range.getRemainingQuota()) {
      // Keys in one bucket are ordered by age, so the quota is filled by random selection.
      int selectedEnd = start;
      int limit = start + (int) range.getRemainingQuota();
      for (int index = start; index < end; index++) {
        if (random.nextInt(end - index) < limit - selectedEnd) {
          keyBuffer.moveKey(index, selectedEnd++, range.getStratum());
        }
      }
      end = limit;
    }
    range.addScannedKeys(end - start);
    return end;
  }
}
