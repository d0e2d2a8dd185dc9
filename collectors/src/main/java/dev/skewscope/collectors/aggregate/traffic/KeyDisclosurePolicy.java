package dev.skewscope.collectors.aggregate.traffic;

/**
 * Decides which key and tag names may be recorded. A session key is a credential, so a few reads,
 * or an average access count, do not disclose it. Each threshold is well below the rules' default
 * thresholds, so that a policy can lower those.
 */
public record KeyDisclosurePolicy(long commands, double seconds) {
  private static final int MIN_COUNT = 10;
  private static final double MIN_RATE = 10;
  private static final double DOMINANT_FRACTION = 0.05;
  private static final double DOMINANT_FRACTION_AT_HIGH_RATE = 0.02;
  private static final double MIN_RATIO_TO_MEAN = 5;
  private static final double SIGNIFICANT_FRACTION = 0.005;
  private static final double HIGH_RATE = 100;
  private static final int MIN_COUNT_BY_BYTES = 3;
  private static final double MIN_BYTES_PER_SECOND = 250_000;
  private static final double MIN_BYTES_PER_CALL = 4096;

  /** {@code mean} is the mean access count of all keys, or of all tags. */
  public boolean qualifiesByCount(long count, double mean) {
    if (count < MIN_COUNT || count < MIN_RATE * seconds) {
      return false;
    }
    boolean highRate = count >= HIGH_RATE * seconds;
    boolean isSignificant = highRate || count >= SIGNIFICANT_FRACTION * commands;
    return count >= (highRate ? DOMINANT_FRACTION_AT_HIGH_RATE : DOMINANT_FRACTION) * commands
        || (isSignificant && count >= MIN_RATIO_TO_MEAN * mean);
  }

  /** {@code bytes} is the total of the requests and replies of those {@code count} calls. */
  boolean qualifiesByBytes(long count, double bytes) {
    return count >= MIN_COUNT_BY_BYTES
        && bytes >= MIN_BYTES_PER_SECOND * seconds
        && bytes >= MIN_BYTES_PER_CALL * count;
  }

  /**
   * For a source that measures {@code bytes}, of {@code totalBytes}, over at least {@code count}
   * calls.
   */
  public boolean qualifiesByByteShare(long count, double bytes, double totalBytes) {
    return qualifiesByBytes(count, bytes) && bytes >= DOMINANT_FRACTION * totalBytes;
  }

  /** {@code share} is the channel's part of all published messages, or of their bytes. */
  static boolean qualifiesAsChannel(long messageCount, double share) {
    return messageCount >= MIN_COUNT_BY_BYTES && share >= DOMINANT_FRACTION_AT_HIGH_RATE;
  }

  /** Whether a key with {@code fullReads} could qualify by bytes if its value is large. */
  static boolean needsSizeInspection(long fullReads) {
    return fullReads >= MIN_COUNT_BY_BYTES;
  }
}
