package dev.skewscope.collectors.live.scan;

import java.util.OptionalLong;
import java.util.function.Supplier;

/**
 * Tracks whether a replica keeps up with its primary. The replica's own INFO cannot tell: it omits
 * what waits in the primary's output buffer and in the sockets.
 */
final class ReplicationLag {
  /** The time within which the replica must reach an offset that its primary has reported. */
  static final long MAX_LAG_NANOS = 250_000_000;

  private final Supplier<OptionalLong> primaryOffset;
  private OptionalLong targetOffset = OptionalLong.empty();
  private boolean hasTarget;
  private long targetNanos;
  private boolean low;

  /** {@code primaryOffset} reads {@code master_repl_offset}, and is empty if that fails. */
  ReplicationLag(Supplier<OptionalLong> primaryOffset) {
    this.primaryOffset = primaryOffset;
  }

  /** Returns whether the lag is known to be low. Reads the primary once per interval at most. */
  boolean update(ServerLoadSample replicaSample) {
    if (hasTarget && replicaSample.nanos() - targetNanos < MAX_LAG_NANOS) {
      return low;
    }
    low =
        targetOffset.isPresent()
            && replicaSample.info().getString("master_link_status").equals("up")
            && replicaSample.info().getLong("slave_repl_offset") >= targetOffset.getAsLong();
    // After a failed read the primary is not asked again, since each attempt may block.
    if (!hasTarget || targetOffset.isPresent()) {
      targetOffset = primaryOffset.get();
    }
    hasTarget = true;
    targetNanos = replicaSample.nanos();
    return low;
  }
}
