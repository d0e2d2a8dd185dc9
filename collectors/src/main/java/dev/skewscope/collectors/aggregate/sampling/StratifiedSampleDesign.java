package dev.skewscope.collectors.aggregate.sampling;

import dev.skewscope.model.snapshot.UnaccountedMemoryEstimator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Decides how many keys to measure in each stratum of a node, and computes the sampling error. */
public final class StratifiedSampleDesign {
  /** The pilot sample estimates the variance of key sizes, and is then discarded. */
  public static final int PILOT_KEYS = 3_000;

  public static final int MIN_KEYS = 40_000;
  public static final int MAX_KEYS = 400_000;

  private static final double TARGET_RELATIVE_ERROR = 0.01;
  private static final double Z_95 = 1.96;

  /** Gives a small database a usable estimate even beside a large one. */
  private static final int MIN_PER_DATABASE = 2_000;

  /** A variance estimate needs two keys. */
  private static final int MIN_PER_STRATUM = 2;

  /** A key is an outlier if its extrapolated size exceeds this fraction of the node's memory. */
  private static final double OUTLIER_MEMORY_FRACTION = 0.05;

  /** More outliers than this in one sample indicate a pattern of large keys, not chance. */
  private static final int MAX_OUTLIER_DRAWS = 2;

  private final double fraction;
  private final long usedMemory;
  private final Random random;
  private final List<Stratum> strata = new ArrayList<>();
  private long carriedWeight;
  private int outlierCount;
  private double extrapolatedOutlierBytes;

  /** {@code usedMemory} is 0 if unknown. */
  public StratifiedSampleDesign(long keyCount, long sampleSize, long usedMemory, Random random) {
    this.fraction = (double) sampleSize / keyCount;
    this.usedMemory = usedMemory;
    this.random = random;
  }

  /** Returns the sample size for an error of 1%, clamped so that sampling takes seconds. */
  public static long computeSampleSize(SummaryStatistics pilot) {
    double coefficientOfVariation =
        pilot.getMean() > 0 ? pilot.getStandardDeviation() / pilot.getMean() : 0;
    double requiredKeys = Math.pow(Z_95 * coefficientOfVariation / TARGET_RELATIVE_ERROR, 2);
    return (long) Math.clamp(requiredKeys, MIN_KEYS, MAX_KEYS);
  }

  /** Sampling must save at least half of the work to justify its error. */
  public static boolean isSamplingCheaper(long keyCount, long sampleSize) {
    return keyCount > 2 * sampleSize;
  }

  /**
   * Adds a stratum of {@code keyCount} keys, at least one, in a database of {@code databaseKeys}.
   */
  public Stratum addStratum(long keyCount, long databaseKeys) {
    double stratumFraction = Math.max(fraction, (double) MIN_PER_DATABASE / databaseKeys);
    long quota =
        Math.min(keyCount, Math.max(MIN_PER_STRATUM, Math.round(stratumFraction * keyCount)));
    return addSampledStratum(keyCount, quota);
  }

  /** Adds a stratum of {@code keyCount} keys, of which {@code quota} are measured. */
  public Stratum addSampledStratum(long keyCount, long quota) {
    Stratum stratum = new Stratum(keyCount, quota, random.nextDouble());
    strata.add(stratum);
    return stratum;
  }

  /**
   * Returns the weight of the stratum's next key. Extrapolating a rare outlier would overestimate
   * memory, so it gets weight 1; {@link UnaccountedMemoryEstimator} reports any similar keys.
   */
  public long assignWeight(Stratum stratum, long bytes) {
    long weight = stratum.nextWeight() + carriedWeight;
    double extrapolatedBytes = (double) bytes * (weight - 1);
    if (usedMemory > 0 && extrapolatedBytes > OUTLIER_MEMORY_FRACTION * usedMemory) {
      if (++outlierCount <= MAX_OUTLIER_DRAWS
          || extrapolatedOutlierBytes + extrapolatedBytes > usedMemory) {
        // The next key takes the remaining weight, which keeps the key count exact.
        carriedWeight = weight - 1;
        return 1;
      }
      extrapolatedOutlierBytes += extrapolatedBytes;
    }
    carriedWeight = 0;
    stratum.recordSample(bytes, weight);
    return weight;
  }

  /** Returns the half-width of the 95% confidence interval of the estimated bytes. */
  public long computeBytesError() {
    return Math.round(
        Z_95 * Math.sqrt(strata.stream().mapToDouble(Stratum::computeVariance).sum()));
  }
}
