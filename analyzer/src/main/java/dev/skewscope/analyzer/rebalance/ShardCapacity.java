package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import org.jspecify.annotations.Nullable;

/**
 * A primary's weight and memory budget.
 *
 * @param weight 0 if it is to be drained
 * @param freeBytes the bytes that it can receive before it reaches the margin below {@code
 *     maxMemory}
 * @param fixedTraffic its load without a slot, in the plan's traffic metric
 */
record ShardCapacity(
    String address, double weight, long freeBytes, @Nullable Long maxMemory, double fixedTraffic) {
  static final long UNLIMITED = Long.MAX_VALUE / 4;

  double getFixedLoad(ShardMetric metric) {
    return metric == ShardMetric.MEMORY ? 0 : fixedTraffic;
  }
}
