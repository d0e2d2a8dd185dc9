package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;

/**
 * The load of one slot.
 *
 * @param originalOwner the index of the shard that owns it in the snapshot
 * @param traffic in the plan's traffic metric
 * @param hasBigKey whether moving it would block both nodes noticeably
 */
record SlotLoad(
    int slot,
    int originalOwner,
    long keys,
    long bytes,
    double traffic,
    long largestKeyBytes,
    boolean hasBigKey) {
  /** Hash-table buckets and the expiry entry, which MEMORY USAGE leaves out. */
  private static final int OVERHEAD_PER_KEY = 64;

  double getLoad(ShardMetric metric) {
    return metric == ShardMetric.MEMORY ? bytes : traffic;
  }

  /** An upper bound on what it adds to a node's {@code used_memory}. */
  long getFootprintBytes() {
    return bytes + keys * OVERHEAD_PER_KEY;
  }

  /**
   * Includes the largest key again, since the receiver holds MIGRATE's payload while it restores
   * the key.
   */
  long getRequiredFreeBytes() {
    return getFootprintBytes() + largestKeyBytes;
  }
}
