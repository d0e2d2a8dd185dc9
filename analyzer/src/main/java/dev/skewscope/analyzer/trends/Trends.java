package dev.skewscope.analyzer.trends;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Growth over earlier runs and this one, or between two snapshots. Lists are fastest first. */
public record Trends(
    Instant from,
    Instant to,
    int runs,
    List<Series> nodes,
    List<Series> patterns,
    List<Series> tags,
    List<Series> keys) {
  /**
   * One subject over time.
   *
   * @param points the runs in which it was seen, oldest first
   * @param daysToMaxMemory for a growing node that has a limit
   * @param resharded whether the node's slots, or the number of standalone shards, changed between
   *     two points; {@code bytesPerDay} leaves out those changes
   */
  public record Series(
      String subject,
      List<Point> points,
      long bytesChange,
      double bytesPerDay,
      @Nullable Double daysToMaxMemory,
      boolean resharded) {}

  public record Point(Instant at, long bytes, long keys) {}
}
