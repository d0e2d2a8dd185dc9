package dev.skewscope.analyzer.deployment;

import java.util.Arrays;

/**
 * The two statistics of skew. The ratio to peers decides whether a shard is skewed; the ratio to
 * the even share measures how far it is from balance.
 */
public final class SkewStatistics {
  private SkewStatistics() {}

  /** The value that a shard is compared with: the lower of its peers' median and mean. */
  public static double computePeerReference(double[] peerValues) {
    return Math.min(
        PeerGroup.computeMedian(peerValues), Arrays.stream(peerValues).average().orElseThrow());
  }

  /**
   * Whether {@code value} exceeds {@code reference} by more than {@code excessFraction} and by at
   * least {@code minDifference}.
   */
  public static boolean isSkewed(
      double value, double reference, double excessFraction, double minDifference) {
    return value > reference * (1 + excessFraction) && value - reference >= minDifference;
  }

  /** The part of {@code total} that a shard of {@code weight} has when all shards are balanced. */
  public static double computeEvenShare(double total, double weight, double totalWeight) {
    return total * weight / totalWeight;
  }

  /** Returns 1 if {@code total} is 0. */
  public static double computeRatioToEvenShare(
      double value, double total, double weight, double totalWeight) {
    return total == 0 ? 1 : value / computeEvenShare(total, weight, totalWeight);
  }
}
