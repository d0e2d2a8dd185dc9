package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.snapshot.CounterDeltas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * A capture's commands and bytes over time, in bounded memory. Buckets are aligned to the epoch, so
 * those of different nodes cover the same periods.
 */
final class CommandTimeline {
  private static final int MAX_BUCKETS = 256;
  private static final int MAX_POLLS = 64;

  private static final class Bucket {
    private long commandCount;
    private long bytes;
  }

  /** By start time in microseconds. */
  private NavigableMap<Long, Bucket> buckets = new TreeMap<>();

  private long widthMicros = 1_000_000;
  private Bucket current = new Bucket();
  private long currentStart = Long.MAX_VALUE;

  void addCommand(long timestampMicros, long byteCount) {
    if (timestampMicros < currentStart || timestampMicros - currentStart >= widthMicros) {
      while (buckets.size() >= MAX_BUCKETS) {
        doubleWidth();
      }
      currentStart = timestampMicros - timestampMicros % widthMicros;
      current = buckets.computeIfAbsent(currentStart, _ -> new Bucket());
    }
    current.commandCount++;
    current.bytes += byteCount;
  }

  /** Returns one poll for each whole bucket in the longest interval of {@code coverage}. */
  List<CounterDeltas.Poll> buildPolls(TimeCoverage coverage, boolean hasBytes) {
    Map.Entry<Long, Long> interval = coverage.getLongestInterval();
    while ((interval.getValue() - interval.getKey()) / widthMicros > MAX_POLLS) {
      doubleWidth();
    }
    List<CounterDeltas.Poll> polls = new ArrayList<>();
    double widthSeconds = widthMicros / 1e6;
    for (long start = Math.ceilDiv(interval.getKey(), widthMicros) * widthMicros;
        start + widthMicros <= interval.getValue();
        start += widthMicros) {
      Bucket bucket = buckets.getOrDefault(start, new Bucket());
      polls.add(
          new CounterDeltas.Poll(
              (start + widthMicros - interval.getKey()) / 1e6,
              bucket.commandCount / widthSeconds,
              null,
              hasBytes ? bucket.bytes / widthSeconds : null,
              null));
    }
    return polls;
  }

  private void doubleWidth() {
    widthMicros *= 2;
    NavigableMap<Long, Bucket> mergedBuckets = new TreeMap<>();
    buckets.forEach((start, bucket) -> {
      Bucket target = mergedBuckets.computeIfAbsent(start - start % widthMicros, _ -> new Bucket());
      target.commandCount += bucket.commandCount;
      target.bytes += bucket.bytes;
    });
    buckets = mergedBuckets;
    currentStart = Long.MAX_VALUE;
  }
}
