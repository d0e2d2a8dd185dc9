package dev.skewscope.cli.option;

import dev.skewscope.analyzer.simulate.SimulationRequest;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.KeyHash;
import dev.skewscope.model.sharding.SchemeOverrides;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The scenarios for {@code simulate}: every combination of the listed schemes and node counts. */
public final class ScenarioOptions {
  @Option(
      names = "--scheme",
      paramLabel = "NAME",
      split = ",",
      description =
          "Schemes to try: cluster, ketama, modulo, modula, codis, slots, ranges, jedis, redis-rb,"
              + " redis-rb5, redis-rb4, jedis-md5, predis, predis-ketama or go-redis."
              + " Default: the current scheme, or cluster.")
  private List<String> algorithmNames = new ArrayList<>();

  @Option(names = "--nodes", paramLabel = "N", split = ",", description = "Node counts to try.")
  private List<Integer> nodeCounts = new ArrayList<>();

  @Option(names = "--add", paramLabel = "NAME", description = "Add a node of this name.")
  private List<String> addedNodes = new ArrayList<>();

  @Option(names = "--remove", paramLabel = "NODE", description = "Remove this node.")
  private List<String> removedNodes = new ArrayList<>();

  @Option(
      names = "--vnodes",
      paramLabel = "N",
      split = ",",
      description = "Virtual nodes for each node of a ring.")
  private List<Integer> virtualNodes = new ArrayList<>();

  @Option(names = "--no-tags", description = "Hash whole keys, as if they had no hash tags.")
  private boolean noTags;

  @Option(
      names = "--hash-tag",
      paramLabel = "XY",
      description = "Other hash tag delimiters, such as {}.")
  private @Nullable String hashTag;

  @Option(
      names = "--hash",
      paramLabel = "NAME",
      description = "Another hash function, by twemproxy's name.")
  private @Nullable String hash;

  @Option(names = "--slots", paramLabel = "N", description = "The slot count for --scheme slots.")
  private @Nullable Integer slotCount;

  @Option(
      names = "--ranges",
      paramLabel = "KEY",
      split = ",",
      description = "The first key of each range after the first. Needs --live.")
  private List<String> boundaries = new ArrayList<>();

  public SimulationRequest createRequest() {
    if (noTags && hashTag != null) {
      throw new BadInputException("Give only one of --no-tags and --hash-tag.");
    } else if (!boundaries.isEmpty() && !nodeCounts.isEmpty() && algorithmNames.size() < 2) {
      throw new BadInputException("--ranges sets the number of nodes, so omit --nodes.");
    }
    // Validates the hash name before a live scan starts.
    String hashName = hash == null ? null : KeyHash.fromName(hash).name();
    String tagDelimiters = noTags ? SchemeOverrides.NO_TAGS : hashTag;
    List<SchemeOverrides> overridesList = new ArrayList<>();
    virtualNodes.forEach(virtualNodeCount ->
        overridesList.add(
            new SchemeOverrides(hashName, tagDelimiters, virtualNodeCount, slotCount, boundaries)));
    if (overridesList.isEmpty()) {
      overridesList.add(new SchemeOverrides(hashName, tagDelimiters, null, slotCount, boundaries));
    }
    List<ShardingAlgorithm> algorithms =
        algorithmNames.stream().map(ShardingAlgorithm::fromName).toList();
    if (!algorithms.isEmpty()) {
      overridesList.forEach(overrides -> overrides.validateFor(algorithms));
    }
    return new SimulationRequest(algorithms, overridesList, nodeCounts, addedNodes, removedNodes);
  }
}
