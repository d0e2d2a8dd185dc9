package dev.skewscope.model.stats;

/** Saturating addition for non-negative counters. */
public final class SaturatingMath {
  private SaturatingMath() {}

  /** Saturates at {@code Long.MAX_VALUE}, which a sum of squared sizes can reach. */
  public static long add(long sum, long amount) {
    long result = sum + amount;
    return result < 0 ? Long.MAX_VALUE : result;
  }
}
