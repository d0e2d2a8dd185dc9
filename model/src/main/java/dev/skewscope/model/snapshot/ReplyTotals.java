package dev.skewscope.model.snapshot;

import dev.skewscope.model.stats.SaturatingMath;

/**
 * Sums over the replies that a packet capture paired with their requests.
 *
 * @param replies the commands or key accesses that the other sums cover
 * @param misses reads that returned null, or an empty collection
 * @param errors without {@code redirects}
 * @param redirects MOVED, ASK and REDIRECT
 */
public record ReplyTotals(long replies, long replyBytes, long misses, long errors, long redirects) {
  public static final ReplyTotals ZERO = new ReplyTotals(0, 0, 0, 0, 0);

  public ReplyTotals plus(ReplyTotals other) {
    return new ReplyTotals(
        SaturatingMath.add(replies, other.replies),
        SaturatingMath.add(replyBytes, other.replyBytes),
        SaturatingMath.add(misses, other.misses),
        SaturatingMath.add(errors, other.errors),
        SaturatingMath.add(redirects, other.redirects));
  }

  /** No sum falls below 0. */
  public ReplyTotals minus(ReplyTotals other) {
    return new ReplyTotals(
        Math.max(0, replies - other.replies),
        Math.max(0, replyBytes - other.replyBytes),
        Math.max(0, misses - other.misses),
        Math.max(0, errors - other.errors),
        Math.max(0, redirects - other.redirects));
  }

  /** The reply bytes of {@code callCount} calls, of which the unpaired ones have the mean size. */
  public double extrapolateBytes(long callCount) {
    return replies == 0 ? 0 : (double) replyBytes * callCount / replies;
  }
}
