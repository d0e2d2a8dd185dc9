package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.live.scan.MonitorBackpressure.Decision;
import dev.skewscope.collectors.resp.InfoReply;
import org.jspecify.annotations.Nullable;

/**
 * Detects that the scan fills a stalled MONITOR's buffer on a full node, where CLIENT LIST is
 * refused. INFO's client memory lags, but its key count does not: a full cache keeps about the same
 * count, unless something other than keys takes its memory.
 */
final class ScanEvictionDetector {
  /** Key counts are compared over about this much MONITOR output. */
  private static final long WINDOW_BYTES = 256 << 10;

  private static final long MIN_SUSPECT_BYTES = 64 << 10;
  private static final long MAX_SUSPECT_BYTES = 1 << 20;

  private @Nullable InfoReply windowStart;
  private long monitorBytesAtStart;
  private long suspectBytes = MIN_SUSPECT_BYTES;
  private boolean isSuspected;
  private long suspectedNanos;

  /**
   * Waits for INFO to catch up after a loss of keys, and then for the buffer if it has grown.
   *
   * @param monitorBytes the MONITOR output that the scan has caused so far
   * @param queuedBytes the part of it that is still queued, according to INFO
   */
  Decision evaluate(ServerLoadSample sample, long monitorBytes, long queuedBytes) {
    if (!isSuspected
        && windowStart != null
        && computeLostBytes(windowStart, sample.info()) >= suspectBytes) {
      isSuspected = true;
      suspectedNanos = sample.nanos();
    }
    if (isSuspected && sample.nanos() - suspectedNanos < MonitorBackpressure.INFO_LAG_NANOS) {
      return Decision.WAIT_FOR_INFO;
    } else if (isSuspected && queuedBytes >= suspectBytes / 2) {
      return Decision.WAIT_FOR_DRAIN;
    } else if (isSuspected) {
      // The application caused the loss, and may do so again.
      suspectBytes = Math.min(MAX_SUSPECT_BYTES, 2 * suspectBytes);
    }
    if (isSuspected || windowStart == null || monitorBytes - monitorBytesAtStart >= WINDOW_BYTES) {
      isSuspected = false;
      windowStart = sample.info();
      monitorBytesAtStart = monitorBytes;
    }
    return Decision.PROCEED;
  }

  /** The memory of the keys that were evicted and not replaced. */
  private static long computeLostBytes(InfoReply before, InfoReply after) {
    long keyCount = countKeys(before);
    long lostKeys =
        Math.min(
            after.getLong("evicted_keys") - before.getLong("evicted_keys"),
            keyCount - countKeys(after));
    return lostKeys * (before.getLong("used_memory") / Math.max(1, keyCount));
  }

  private static long countKeys(InfoReply info) {
    return info.fields().keySet().stream()
        .filter(field -> field.startsWith("db"))
        .mapToLong(field -> info.getSubfields(field).getLong("keys"))
        .sum();
  }
}
