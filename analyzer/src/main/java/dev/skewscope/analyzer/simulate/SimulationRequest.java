package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.sharding.SchemeOverrides;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import java.util.List;

/**
 * The scenarios to evaluate: every combination of an algorithm, overrides and a node count. An
 * empty list keeps the current value.
 *
 * @param addedNodes names for new nodes
 * @param removedNodes addresses or names of nodes to remove
 */
public record SimulationRequest(
    List<ShardingAlgorithm> algorithms,
    List<SchemeOverrides> overrideOptions,
    List<Integer> nodeCounts,
    List<String> addedNodes,
    List<String> removedNodes) {
  /** Selects a default set of scenarios that suits the deployment. */
  public static final SimulationRequest DEFAULT =
      new SimulationRequest(
          List.of(), List.of(SchemeOverrides.DEFAULTS), List.of(), List.of(), List.of());

  /** One algorithm, with its defaults or its current configuration. */
  public static SimulationRequest of(ShardingAlgorithm algorithm, Integer... nodeCounts) {
    return new SimulationRequest(
        List.of(algorithm), DEFAULT.overrideOptions, List.of(nodeCounts), List.of(), List.of());
  }

  public SimulationRequest withOverrides(SchemeOverrides overrides) {
    return new SimulationRequest(
        algorithms, List.of(overrides), nodeCounts, addedNodes, removedNodes);
  }
}
