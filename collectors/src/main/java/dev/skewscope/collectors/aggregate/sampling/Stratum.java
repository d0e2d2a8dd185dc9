package dev.skewscope.collectors.aggregate.sampling;

/** A slot or a database with an exact key count, of which {@code quota} keys are measured. */
public final class Stratum {
  private final long keyCount;
  private final long quota;
  private long remainder;
  private long sampleCount;
  private double mean;
  private double squaredDeviations;
  private double varianceWeight;

  /**
   * {@code phase} is random in [0, 1), so that no position systematically gets the larger weights.
   */
  Stratum(long keyCount, long quota, double phase) {
    this.keyCount = keyCount;
    this.quota = quota;
    remainder = (long) (phase * quota);
  }

  public long getQuota() {
    return quota;
  }

  /**
   * Returns the next key's weight. The weights of the whole quota sum to the stratum's key count.
   */
  long nextWeight() {
    remainder += keyCount;
    long weight = remainder / quota;
    remainder %= quota;
    return weight;
  }

  void recordSample(long bytes, long weight) {
    double deviation = bytes - mean;
    mean += deviation / ++sampleCount;
    squaredDeviations += deviation * (bytes - mean);
    varianceWeight += (double) weight * (weight - 1);
  }

  /** The variance of the estimated bytes. With equal weights this is N²(1 − n/N)s²/n. */
  double computeVariance() {
    return sampleCount < 2 ? 0 : varianceWeight * squaredDeviations / (sampleCount - 1);
  }
}
