package dev.skewscope.collectors.aggregate.traffic;

import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The union of the time intervals that a capture covers. Overlapping intervals count once. */
public final class TimeCoverage {
  private static final int MAX_INTERVALS = 4096;

  /** The end of each interval by its start, in microseconds. */
  private final NavigableMap<Long, Long> intervals = new TreeMap<>();

  private long evictedMicros;
  private int evictedCount;

  /** Adds an interval, and joins it with those that are at most {@code maxGapMicros} away. */
  public void addInterval(long startMicros, long endMicros, long maxGapMicros) {
    long start = startMicros;
    long end = endMicros;
    Map.Entry<Long, Long> neighbor = intervals.floorEntry(end + maxGapMicros);
    while (neighbor != null && neighbor.getValue() >= start - maxGapMicros) {
      start = Math.min(start, neighbor.getKey());
      end = Math.max(end, neighbor.getValue());
      intervals.remove(neighbor.getKey());
      neighbor = intervals.floorEntry(end + maxGapMicros);
    }
    intervals.put(start, end);
    if (intervals.size() > MAX_INTERVALS) {
      Map.Entry<Long, Long> earliestInterval = intervals.pollFirstEntry();
      evictedMicros += earliestInterval.getValue() - earliestInterval.getKey();
      evictedCount++;
    }
  }

  public void addAll(TimeCoverage other, long maxGapMicros) {
    other.intervals.forEach((start, end) -> addInterval(start, end, maxGapMicros));
    evictedMicros += other.evictedMicros;
    evictedCount += other.evictedCount;
  }

  /** Whether an interval ends after {@code startMicros}, and starts by {@code endMicros}. */
  public boolean overlaps(long startMicros, long endMicros) {
    Map.Entry<Long, Long> latestInterval = intervals.floorEntry(endMicros);
    return latestInterval != null && latestInterval.getValue() > startMicros;
  }

  /** Whether this starts at the end of {@code other}, or at most {@code maxGapMicros} after it. */
  public boolean continues(TimeCoverage other, long maxGapMicros) {
    if (intervals.isEmpty() || other.intervals.isEmpty()) {
      return false;
    }
    long gapMicros = intervals.firstKey() - other.intervals.lastEntry().getValue();
    return gapMicros >= 0 && gapMicros <= maxGapMicros;
  }

  public SamplingPeriod toSamplingPeriod(long unparsedLines) {
    long micros = evictedMicros;
    for (Map.Entry<Long, Long> interval : intervals.entrySet()) {
      micros += interval.getValue() - interval.getKey();
    }
    return new SamplingPeriod(micros / 1e6, evictedCount + intervals.size(), unparsedLines);
  }

  /** The start and end of the longest interval; both 0 if there is none. */
  Map.Entry<Long, Long> getLongestInterval() {
    return intervals.entrySet().stream()
        .max(Comparator.comparingLong(interval -> interval.getValue() - interval.getKey()))
        .orElse(Map.entry(0L, 0L));
  }
}
