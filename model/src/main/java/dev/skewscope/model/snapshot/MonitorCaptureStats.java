package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Statistics of a saved capture in addition to its {@link TrafficStats}, equivalent to
 * redis-faina's. MONITOR has no durations, so every time here is a gap between two commands, and
 * includes any idle time.
 *
 * @param prefixes by descending count
 * @param gapPercentiles the median, 75th, 90th and 99th; empty with fewer than two commands
 * @param gapsByCommand largest total first
 * @param longestGaps longest first
 * @param unreadable the reasons for which lines were skipped
 */
public record MonitorCaptureStats(
    List<Prefix> prefixes,
    List<Percentile> gapPercentiles,
    List<CommandGaps> gapsByCommand,
    List<LongGap> longestGaps,
    List<ParseFailure> unreadable) {
  /** Up to this many distinct keys, all counts are exact. */
  public static final int MAX_EXACT_KEYS = 65_536;

  /**
   * Accesses by the text before a key's first delimiter; the true count is at most {@code error}
   * higher.
   */
  public record Prefix(String prefix, long count, long error) {}

  public record Percentile(int percent, long micros) {}

  public record CommandGaps(String command, long micros) {}

  /** One call, with its first key and no other argument. */
  public record LongGap(long micros, String command, @Nullable String key, long line) {}

  /** {@code reason} is a phrase that contains no content from the lines. */
  public record ParseFailure(String reason, long count, List<Long> firstLines) {}
}
