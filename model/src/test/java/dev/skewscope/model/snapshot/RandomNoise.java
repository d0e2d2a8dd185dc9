package dev.skewscope.model.snapshot;

import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Random variation for a built snapshot; disabled until a seed is set. */
final class RandomNoise {
  private @Nullable SplittableRandom random;

  void setSeed(long seed) {
    random = new SplittableRandom(seed);
  }

  long nextId(int fallback) {
    return random == null ? fallback : random.nextLong(1_000_000_000L);
  }

  long nextPoissonCount(double mean) {
    if (random == null || mean == 0) {
      return Math.round(mean);
    } else if (mean > 20) {
      return Math.max(0, Math.round(mean + Math.sqrt(mean) * random.nextGaussian()));
    }
    long count = 0;
    for (double arrivalTime = random.nextExponential();
        arrivalTime < mean;
        arrivalTime += random.nextExponential()) {
      count++;
    }
    return count;
  }

  /** Part {@code index} of a total that is distributed evenly over {@code partCount} parts. */
  long nextPartition(double total, int index, int partCount) {
    return random == null
        ? Math.round(total * (index + 1) / partCount) - Math.round(total * index / partCount)
        : nextPoissonCount(total / partCount);
  }

  /** The sum of {@code keyCount} sizes, each with a standard deviation of half its mean. */
  long nextTotalBytes(long keyCount, long bytesPerKey) {
    double deviation =
        random == null ? 0 : Math.sqrt((double) keyCount) / 2 * random.nextGaussian();
    return Math.max(keyCount, Math.round((keyCount + deviation) * bytesPerKey));
  }
}
