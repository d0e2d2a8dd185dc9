package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Separates a node's own evictions and OOM errors from those during a MONITOR window. */
final class EvictionGuard {
  /** Opening our connections can evict keys from a full cache once, so one interval is no proof. */
  private static final int MIN_EVICTING_INTERVALS = 2;

  private static final long EVICTING_EXPIRY_NANOS = 2_000_000_000;

  /** During a window, a node may evict at this multiple of its own peak rate. */
  private static final double RATE_TOLERANCE = 2;

  private @Nullable InfoReply previous;
  private long previousNanos;
  private int evictingIntervalCount;
  private long lastEvictionNanos;
  private double peakEvictionsPerNano;
  private MonitorWindowPlan.@Nullable Attach openWindow;

  /** Whether the application's writes evict keys, and succeed, while MONITOR is not attached. */
  boolean isEvicting() {
    return evictingIntervalCount >= MIN_EVICTING_INTERVALS;
  }

  /** Attributes the interval that ends at the next {@link #check} to {@code window}. */
  void beginWindow(MonitorWindowPlan.Attach window) {
    openWindow = window;
  }

  /**
   * Compares {@code info}, read at {@code nanos}, with the previous reading.
   *
   * @return the reason to stop sampling, if a window caused evictions or OOM errors
   */
  Optional<String> check(InfoReply info, long nanos) {
    InfoReply before = previous;
    long elapsedNanos = Math.max(1, nanos - previousNanos);
    MonitorWindowPlan.Attach window = openWindow;
    previous = info;
    previousNanos = nanos;
    openWindow = null;
    if (before == null) {
      return Optional.empty();
    }
    long evictedCount = info.getLong("evicted_keys") - before.getLong("evicted_keys");
    long oomCount = getOomCount(info) - getOomCount(before);
    if (window != null) {
      return oomCount > 0 || evictedCount > getExpectedEvictions(before, window, elapsedNanos)
          ? Optional.of(formatStopReason(evictedCount, oomCount))
          : Optional.empty();
    }
    String writeCounter = "rdb_changes_since_last_save";
    if (oomCount > 0) {
      evictingIntervalCount = 0;
    } else if (evictedCount > 0 && info.getLong(writeCounter) != before.getLong(writeCounter)) {
      evictingIntervalCount++;
      lastEvictionNanos = nanos;
      peakEvictionsPerNano = Math.max(peakEvictionsPerNano, (double) evictedCount / elapsedNanos);
    } else if (nanos - lastEvictionNanos > EVICTING_EXPIRY_NANOS) {
      evictingIntervalCount = 0;
    }
    return Optional.empty();
  }

  /** The node's own evictions, plus the keys of average size that fill the window's budget. */
  private double getExpectedEvictions(
      InfoReply info, MonitorWindowPlan.Attach window, long elapsedNanos) {
    if (!isEvicting()) {
      return 0;
    }
    long keyCount =
        info.fields().keySet().stream()
            .filter(field -> field.matches("db\\d+"))
            .mapToLong(field -> info.getSubfields(field).getLong("keys"))
            .sum();
    double keysPerByte = (double) keyCount / Math.max(1, info.getLong("used_memory"));
    return RATE_TOLERANCE * peakEvictionsPerNano * elapsedNanos
        + window.budgetBytes() * keysPerByte;
  }

  private static long getOomCount(InfoReply info) {
    return info.getSubfields("errorstat_OOM").getLong("count");
  }

  private static String formatStopReason(long evictedCount, long oomCount) {
    return ("stopped to protect the node: evicted_keys rose by %d and OOM errors by %d while our"
            + " MONITOR was attached, whose output counts toward maxmemory; use --no-monitor here")
        .formatted(evictedCount, oomCount);
  }
}
