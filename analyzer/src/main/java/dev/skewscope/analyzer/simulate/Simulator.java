package dev.skewscope.analyzer.simulate;

import dev.skewscope.analyzer.simulate.ScenarioGenerator.ScenarioDefinition;
import dev.skewscope.analyzer.simulate.SimulationResult.Basis;
import dev.skewscope.analyzer.simulate.SimulationResult.ClusterCompatibility;
import dev.skewscope.analyzer.simulate.SimulationResult.DominantItem;
import dev.skewscope.analyzer.simulate.SimulationResult.Resize;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.analyzer.simulate.SimulationResult.SimulatedNodeLoad;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.KeyHash;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Simulates other sharding schemes and node counts on a snapshot. */
public final class Simulator {
  /** A key or tag is reported if it takes this fraction of a node's even share. */
  private static final double MIN_DOMINANT_FRACTION = 0.25;

  private final SimulationInput input;
  private final List<String> currentAddresses;
  private final boolean hasKeySizes;

  private Simulator(SimulationInput input) {
    this.input = input;
    this.currentAddresses =
        input.sources().stream().map(source -> source.member().address()).toList();
    this.hasKeySizes = input.hasKeySizes();
  }

  /** Throws {@link BadInputException} if {@code snapshot} lacks the data for {@code request}. */
  public static SimulationResult simulate(Snapshot snapshot, SimulationRequest request) {
    SimulationInput input = SimulationInput.of(snapshot);
    Simulator simulator = new Simulator(input);
    List<ScenarioDefinition> definitions = ScenarioGenerator.generateScenarios(input, request);
    List<Scenario> scenarios = new ArrayList<>(List.of(simulator.buildCurrentScenario()));
    definitions.forEach(definition -> scenarios.add(simulator.evaluateScenario(definition)));
    boolean hasClusterScenario =
        definitions.stream()
            .anyMatch(definition ->
                ShardingAlgorithm.of(definition.scheme()) == ShardingAlgorithm.CLUSTER);
    ClusterCompatibility compatibility =
        hasClusterScenario && !snapshot.isCluster()
            ? ClusterCompatibilityCheck.checkCompatibility(snapshot)
            : null;
    return new SimulationResult(
        snapshot.provenance().startedAt(),
        input.sumOverNodes(KeyspaceStats::keys),
        simulator.hasKeySizes ? input.sumOverNodes(KeyspaceStats::bytes) : null,
        (int) input.sumOverNodes(keys -> keys.sample().entries().size()),
        SimulationSummaryText.formatSummary(input, scenarios, compatibility),
        scenarios,
        compatibility,
        SimulationSummaryText.buildNotes(input, definitions, scenarios));
  }

  /** Whether the scan of every primary completed. */
  public static boolean areAllPrimariesScanned(Snapshot snapshot) {
    return snapshot.getPrimaries().stream().allMatch(SimulationInput::isScanned);
  }

  private Scenario buildCurrentScenario() {
    List<NodeLoadEstimate> keys = new ArrayList<>();
    List<NodeLoadEstimate> bytes = new ArrayList<>();
    for (SimulationInput.SourceNode source : input.sources()) {
      KeyspaceStats keyspace = source.keyspace();
      keys.add(new NodeLoadEstimate(keyspace.keys(), 0, 0));
      bytes.add(
          new NodeLoadEstimate(
              keyspace.bytes(), keyspace.bytesError() / RedistributionEstimator.Z_95, 0));
    }
    double[] evenShares =
        normalizeWeights(
            input.sources().stream().mapToDouble(source -> source.member().weight()).toArray());
    Placement placement = input.placement();
    String scheme = placement == null ? "" : placement.getScheme().distribution() + ", ";
    return new Scenario(
        "today: " + scheme + UnitFormat.formatCount(currentAddresses.size(), "node"),
        Basis.COUNTED,
        NodeLoadEstimate.estimateSkew(keys, evenShares),
        hasKeySizes ? NodeLoadEstimate.estimateSkew(bytes, evenShares) : null,
        IntervalEstimate.ofExact(0),
        hasKeySizes ? IntervalEstimate.ofExact(0) : null,
        null,
        null,
        buildNodeLoads(currentAddresses, evenShares, keys, bytes));
  }

  private Scenario evaluateScenario(ScenarioDefinition definition) {
    Placement target = Placement.of(definition.scheme());
    boolean usesKeyRanges = ShardingAlgorithm.of(definition.scheme()) == ShardingAlgorithm.RANGES;
    if (usesKeyRanges && !input.hasKeyNames()) {
      throw new BadInputException(
          "Key ranges need key names, which a snapshot does not store. Sample the servers with "
              + "simulate --live TARGET.");
    } else if (input.isRedacted() && !target.followsClusterSlots()) {
      throw new BadInputException(
          "A redacted snapshot keeps only its keys' cluster slots, so it cannot simulate '%s'."
                  .formatted(definition.name())
              + " Pass --scheme cluster, or use a snapshot without --redact.");
    }
    ScenarioEvaluator evaluator = ScenarioEvaluator.fromCurrentPlacement(input, target);
    if (evaluator.getBasis() == Basis.EVEN_HASH
        && !KeyHash.isWellDistributed(definition.scheme().hash())) {
      throw new BadInputException(
          "The snapshot lacks the %s hashes for '%s', and that hash is not uniform enough to approximate."
                  .formatted(definition.scheme().hash(), definition.name())
              + " Scan the servers with simulate --live TARGET, or try --hash md5.");
    }
    double[] hashShares = usesKeyRanges ? new double[0] : target.computeHashShares();
    double[] evenShares = computeEvenShares(definition.scheme());
    List<NodeLoadEstimate> keys = evaluator.getKeyEstimator().estimateNodeLoads(hashShares);
    List<NodeLoadEstimate> bytes = evaluator.getByteEstimator().estimateNodeLoads(hashShares);
    return new Scenario(
        definition.name(),
        evaluator.getBasis(),
        NodeLoadEstimate.estimateSkew(keys, evenShares),
        hasKeySizes ? NodeLoadEstimate.estimateSkew(bytes, evenShares) : null,
        evaluator.getKeyEstimator().estimateMovedFraction(),
        hasKeySizes ? evaluator.getByteEstimator().estimateMovedFraction() : null,
        evaluateResize(definition, target),
        hasKeySizes ? findDominantItem(evaluator.getIndivisibleItems(), bytes, evenShares) : null,
        buildNodeLoads(target.getAddresses(), evenShares, keys, bytes));
  }

  private @Nullable Resize evaluateResize(ScenarioDefinition definition, Placement target) {
    ScenarioGenerator.ResizeStep step = definition.resize();
    if (step == null) {
      return null;
    }
    Placement before = Placement.of(step.before());
    Placement after = step.after().equals(target.getScheme()) ? target : Placement.of(step.after());
    ScenarioEvaluator evaluator = ScenarioEvaluator.fromPreviousPlacement(input, before, after);
    return new Resize(
        before.getAddresses().size(),
        evaluator.getKeyEstimator().estimateMovedFraction(),
        hasKeySizes ? evaluator.getByteEstimator().estimateMovedFraction() : null);
  }

  private @Nullable DominantItem findDominantItem(
      List<ScenarioEvaluator.IndivisibleItem> items,
      List<NodeLoadEstimate> bytes,
      double[] evenShares) {
    int mostLoadedNode =
        IntStream.range(0, evenShares.length)
            .boxed()
            .max(Comparator.comparingDouble(node -> bytes.get(node).mean() / evenShares[node]))
            .orElseThrow();
    double evenShareBytes = input.sumOverNodes(KeyspaceStats::bytes) * evenShares[mostLoadedNode];
    // One tag can be on several of the current nodes.
    Map<ScenarioEvaluator.IndivisibleItem, Long> bytesByItem = new HashMap<>();
    for (ScenarioEvaluator.IndivisibleItem item : items) {
      if (item.node() == mostLoadedNode) {
        bytesByItem.merge(
            new ScenarioEvaluator.IndivisibleItem(item.tag(), item.name(), 0, mostLoadedNode),
            item.bytes(),
            Long::sum);
      }
    }
    return bytesByItem.entrySet().stream()
        .map(entry ->
            new DominantItem(
                entry.getKey().tag(),
                entry.getKey().name(),
                entry.getValue(),
                entry.getValue() / evenShareBytes))
        .max(Comparator.comparingLong(DominantItem::bytes).thenComparing(DominantItem::name))
        .filter(dominantItem ->
            dominantItem.shareOfNode() >= MIN_DOMINANT_FRACTION
                && bytes.get(mostLoadedNode).mean()
                    > SimulationSummaryText.MAX_EVEN_RATIO * evenShareBytes)
        .orElse(null);
  }

  private List<SimulatedNodeLoad> buildNodeLoads(
      List<String> nodes,
      double[] evenShares,
      List<NodeLoadEstimate> keys,
      List<NodeLoadEstimate> bytes) {
    return IntStream.range(0, nodes.size())
        .mapToObj(node ->
            new SimulatedNodeLoad(
                nodes.get(node),
                !currentAddresses.contains(nodes.get(node)),
                evenShares[node],
                keys.get(node).toInterval(),
                hasKeySizes ? bytes.get(node).toInterval() : null))
        .toList();
  }

  private static double[] computeEvenShares(ShardingScheme scheme) {
    Map<String, Double> weights = new HashMap<>();
    scheme
        .shards()
        .forEach(shard -> weights.merge(shard.address(), (double) shard.weight(), Double::sum));
    return normalizeWeights(
        scheme.getAddresses().stream()
            .mapToDouble(address -> Objects.requireNonNull(weights.get(address)))
            .toArray());
  }

  private static double[] normalizeWeights(double[] weights) {
    double sum = Arrays.stream(weights).sum();
    return Arrays.stream(weights).map(weight -> weight / sum).toArray();
  }
}
