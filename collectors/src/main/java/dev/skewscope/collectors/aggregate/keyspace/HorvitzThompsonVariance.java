package dev.skewscope.collectors.aggregate.keyspace;

/**
 * The Horvitz-Thompson sampling error of a total over keys that were each sampled with probability
 * {@code 1 / weight}. Callers accumulate the variance terms in counters.
 */
final class HorvitzThompsonVariance {
  /** Squared sizes are kept in this unit, so that their sum fits a long. */
  private static final double SQUARE_UNIT = 256;

  private static final double Z_95 = 1.96;

  private HorvitzThompsonVariance() {}

  static long computeKeysTerm(long weight) {
    return weight * (weight - 1);
  }

  static long computeBytesTerm(long weight, long bytes) {
    return (long) Math.ceil(computeKeysTerm(weight) / SQUARE_UNIT * bytes * bytes);
  }

  /**
   * Returns the half-width of the 95% confidence interval. The weights sum to an exact key count
   * from the server, so a group that contains all of those keys has no error.
   *
   * @param fraction the group's fraction of that key count
   */
  static long computeKeysError(long keysTerms, double fraction) {
    return Math.round(Z_95 * Math.sqrt(keysTerms * Math.max(0, 1 - fraction)));
  }

  /**
   * As {@link #computeKeysError}, for bytes: combines the errors of the count and the mean size.
   */
  static long computeBytesError(
      long keysTerms, long bytesTerms, double meanBytes, double fraction) {
    double variance = bytesTerms * SQUARE_UNIT - keysTerms * meanBytes * meanBytes * fraction;
    return Math.round(Z_95 * Math.sqrt(Math.max(0, variance)));
  }
}
