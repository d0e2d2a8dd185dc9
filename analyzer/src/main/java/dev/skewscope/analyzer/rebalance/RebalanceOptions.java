package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import java.util.List;
import java.util.Map;

/**
 * The operator's options for a plan. Nodes are identified by address or by id.
 *
 * @param weights the relative weight of each named node; the others have 1. If empty, the
 *     deployment's own weights apply.
 * @param drainedNodes nodes that must end with no slots
 */
public record RebalanceOptions(
    ShardMetric metric, Map<String, Double> weights, List<String> drainedNodes) {
  /** The metrics that a plan can balance. */
  public static final List<ShardMetric> METRICS =
      List.of(ShardMetric.MEMORY, ShardMetric.COMMANDS, ShardMetric.CPU, ShardMetric.NETWORK);

  public RebalanceOptions {
    if (!METRICS.contains(metric)) {
      throw new IllegalArgumentException("metric must be one of " + METRICS + ", but is " + metric);
    }
  }

  /** The metric that a plan for {@code metric} must not skew. */
  public static ShardMetric getSecondaryMetric(ShardMetric metric) {
    return metric == ShardMetric.MEMORY ? ShardMetric.COMMANDS : ShardMetric.MEMORY;
  }

  /** The one traffic metric that a plan for {@code metric} tracks beside memory. */
  public static ShardMetric getTrafficMetric(ShardMetric metric) {
    return metric == ShardMetric.MEMORY ? ShardMetric.COMMANDS : metric;
  }

  public static RebalanceOptions withDefaultWeights(ShardMetric metric) {
    return new RebalanceOptions(metric, Map.of(), List.of());
  }
}
