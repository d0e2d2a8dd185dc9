package dev.skewscope.model.pattern;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.stats.SaturatingMath;
import dev.skewscope.model.stats.TopK;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The counters of the keys that have one shape. What the columns mean is up to the caller. */
public final class ShapeCounters {
  /** A key whose type and TTL the scanner may fetch. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Example(int database, byte[] key, @Nullable KeyDetail detail) {}

  /** 1 KiB, for a standard error of 2.5%. */
  private static final int SKETCH_PRECISION = 10;

  private final long[] sums;
  private long max;
  private long observationCount;
  private long firstKeyHash;
  private @Nullable UltraLogLog distinctKeySketch;
  private @Nullable TopK<Example> examples;

  /** The observations that may have been counted under the wrong shape, in either direction. */
  private long misattributed;

  ShapeCounters(int columnCount) {
    sums = new long[columnCount];
  }

  /** Adds an amount that is not negative. */
  public void add(int column, long amount) {
    sums[column] = SaturatingMath.add(sums[column], amount);
  }

  public long get(int column) {
    return sums[column];
  }

  /** Returns the maximum error of {@code column} that is due to table overflow. */
  public long getError(int column) {
    return (long) Math.ceil((double) sums[column] * misattributed / Math.max(1, observationCount));
  }

  public void updateMax(long value) {
    max = Math.max(max, value);
  }

  public long getMax() {
    return max;
  }

  /** Exact if no key repeats; otherwise an estimate. */
  public long getDistinctKeys() {
    return distinctKeySketch == null
        ? (firstKeyHash == 0 ? observationCount : 1)
        : Math.min(observationCount, Math.round(distinctKeySketch.getDistinctCountEstimate()));
  }

  /** A uniform sample of the keys that were passed to {@link ShapeAggregator#addExample}. */
  public List<Example> getExamples() {
    return examples == null ? List.of() : examples.getItems();
  }

  long getObservations() {
    return observationCount;
  }

  void addObservation() {
    observationCount++;
  }

  void addMisattributed(long count) {
    misattributed += count;
  }

  /**
   * Records a key that may repeat. Most shapes in a full table have one key, and need no sketch.
   */
  void addKeyHash(long keyHash) {
    if (distinctKeySketch != null) {
      distinctKeySketch.add(keyHash);
    } else if (firstKeyHash == 0) {
      firstKeyHash = keyHash;
    } else if (firstKeyHash != keyHash) {
      distinctKeySketch = UltraLogLog.create(SKETCH_PRECISION).add(firstKeyHash).add(keyHash);
    }
  }

  TopK<Example> getExamples(int limit) {
    if (examples == null) {
      examples = new TopK<>(limit);
    }
    return examples;
  }

  /** Adds the counters of {@code other}, which must not be used afterwards. */
  ShapeCounters merge(ShapeCounters other) {
    for (int column = 0; column < sums.length; column++) {
      add(column, other.sums[column]);
    }
    updateMax(other.max);
    observationCount += other.observationCount;
    misattributed += other.misattributed;
    if (other.distinctKeySketch != null) {
      distinctKeySketch =
          distinctKeySketch == null
              ? other.distinctKeySketch
              : distinctKeySketch.add(other.distinctKeySketch);
      if (firstKeyHash != 0) {
        distinctKeySketch.add(firstKeyHash);
      }
    } else if (other.firstKeyHash != 0) {
      addKeyHash(other.firstKeyHash);
    }
    if (other.examples != null) {
      getExamples(ShapeAggregator.MAX_EXAMPLES).addAll(other.examples);
    }
    return this;
  }
}
