package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.sharding.KeyHash;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.SchemeOverrides;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.sharding.ShardingAlgorithm.Family;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.ShardingScheme.Shard;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts a {@link SimulationRequest} into the schemes to evaluate. */
final class ScenarioGenerator {
  private static final int MAX_SCENARIOS = 24;
  private static final int MIN_CLUSTER_NODES = 3;
  private static final SchemeOverrides NO_TAGS =
      new SchemeOverrides(null, SchemeOverrides.NO_TAGS, null, null, List.of());

  /** The same scheme before and after a change in the number of nodes. */
  record ResizeStep(ShardingScheme before, ShardingScheme after) {}

  record ScenarioDefinition(
      String name, ShardingScheme scheme, @Nullable ResizeStep resize, boolean removesHashTags) {}

  private final SimulationInput input;
  private final @Nullable ShardingScheme current;
  private final ShardingAlgorithm currentAlgorithm;
  private final Map<ShardingScheme, ScenarioDefinition> definitions = new LinkedHashMap<>();

  private ScenarioGenerator(SimulationInput input) {
    Placement placement = input.placement();
    this.input = input;
    this.current = placement == null ? null : placement.getScheme();
    this.currentAlgorithm =
        current == null ? ShardingAlgorithm.CLUSTER : ShardingAlgorithm.of(current);
  }

  static List<ScenarioDefinition> generateScenarios(
      SimulationInput input, SimulationRequest request) {
    ScenarioGenerator generator = new ScenarioGenerator(input);
    if (request.equals(SimulationRequest.DEFAULT)) {
      generator.createDefaultRequests().forEach(generator::addScenarios);
      // Skip a scenario that differs from the current slots only by rounding.
      generator.definitions.keySet().removeIf(generator::isEquivalentToCurrent);
    } else {
      generator.addScenarios(request);
    }
    return List.copyOf(generator.definitions.values());
  }

  private List<SimulationRequest> createDefaultRequests() {
    int nodeCount = input.sources().size();
    boolean mayDropTags = input.hasTags() && (current == null || current.hashTag() != null);
    List<SimulationRequest> requests = new ArrayList<>();
    if (input.isStandalone()) {
      requests.add(SimulationRequest.of(ShardingAlgorithm.CLUSTER, MIN_CLUSTER_NODES, 6, 12));
    } else {
      requests.add(SimulationRequest.of(ShardingAlgorithm.CLUSTER, nodeCount));
      ShardingAlgorithm resizeAlgorithm =
          input.isRedacted() || currentAlgorithm == ShardingAlgorithm.RANGES
              ? ShardingAlgorithm.CLUSTER
              : currentAlgorithm;
      requests.add(SimulationRequest.of(resizeAlgorithm, nodeCount + 1));
      if (nodeCount > MIN_CLUSTER_NODES) {
        requests.add(SimulationRequest.of(resizeAlgorithm, nodeCount - 1));
      }
    }
    if (input.isRedacted()) {
      return requests;
    }
    if (current != null && currentAlgorithm.getFamily() == Family.RING) {
      var moreVirtualNodes = new SchemeOverrides(null, null, 4 * current.points(), null, List.of());
      requests.add(SimulationRequest.of(currentAlgorithm).withOverrides(moreVirtualNodes));
    }
    if (mayDropTags) {
      requests.add(SimulationRequest.of(currentAlgorithm).withOverrides(NO_TAGS));
    }
    if (!input.isStandalone() && currentAlgorithm.getFamily() != Family.RING) {
      requests.add(SimulationRequest.of(ShardingAlgorithm.KETAMA, nodeCount + 1));
    }
    if (!input.isStandalone() && currentAlgorithm.getFamily() != Family.MODULO) {
      requests.add(SimulationRequest.of(ShardingAlgorithm.MODULO, nodeCount + 1));
    }
    return requests;
  }

  private void addScenarios(SimulationRequest request) {
    boolean hasRangeBoundaries =
        request.overrideOptions().stream().anyMatch(candidate -> !candidate.boundaries().isEmpty());
    List<ShardingAlgorithm> algorithms =
        request.algorithms().isEmpty()
            ? List.of(hasRangeBoundaries ? ShardingAlgorithm.RANGES : currentAlgorithm)
            : request.algorithms();
    for (SchemeOverrides overrides : request.overrideOptions()) {
      overrides.validateFor(algorithms);
    }
    for (ShardingAlgorithm algorithm : algorithms) {
      for (SchemeOverrides overrides : request.overrideOptions()) {
        addScenarios(algorithm, overrides, request);
      }
    }
  }

  private void addScenarios(
      ShardingAlgorithm algorithm, SchemeOverrides overrides, SimulationRequest request) {
    ShardingScheme base = createBaseScheme(algorithm);
    ShardingScheme editedScheme =
        SchemeNodeEditor.editNodes(base, request.addedNodes(), request.removedNodes());
    if (algorithm == ShardingAlgorithm.RANGES) {
      putScenario(
          overrides.applyTo(
              SchemeNodeEditor.resizeScheme(editedScheme, overrides.boundaries().size() + 1)),
          base,
          null);
      return;
    }
    List<Integer> counts = request.nodeCounts();
    if (counts.isEmpty()) {
      boolean singleNode = input.isStandalone() && request.addedNodes().isEmpty();
      counts = List.of(singleNode ? MIN_CLUSTER_NODES : editedScheme.getAddresses().size());
    }
    ShardingScheme previous = overrides.applyTo(base);
    boolean schemeChanges =
        current == null || algorithm != currentAlgorithm || !previous.equals(base);
    for (int count : counts) {
      ShardingScheme scheme = overrides.applyTo(SchemeNodeEditor.resizeScheme(editedScheme, count));
      ResizeStep step = null;
      int previousCount = previous.getAddresses().size();
      if (schemeChanges && previousCount > 1 && previousCount != count) {
        ShardingScheme from = allocateSlots(previous, base);
        step = new ResizeStep(from, allocateSlots(withSlotsOf(from, scheme), from));
      }
      putScenario(allocateSlots(scheme, base), base, step);
      previous = scheme;
    }
  }

  private void putScenario(
      ShardingScheme scheme, ShardingScheme base, @Nullable ResizeStep resize) {
    definitions.putIfAbsent(
        scheme,
        new ScenarioDefinition(
            formatScenarioName(scheme, base),
            scheme,
            resize,
            scheme.hashTag() == null && base.hashTag() != null));
    if (definitions.size() > MAX_SCENARIOS) {
      throw new BadInputException(
          "These options produce more than " + MAX_SCENARIOS + " scenarios. Pass fewer values.");
    }
  }

  /**
   * Creates {@code algorithm} on the current nodes, with the current hash and tags where it
   * supports them.
   */
  private ShardingScheme createBaseScheme(ShardingAlgorithm algorithm) {
    if (current != null && algorithm == currentAlgorithm && !input.snapshot().isCluster()) {
      return current;
    }
    List<Shard> shards =
        current != null && !input.snapshot().isCluster()
            ? current.shards().stream()
                .map(shard -> new Shard(shard.name(), shard.address(), shard.weight()))
                .toList()
            : input.sources().stream()
                .map(SimulationInput.SourceNode::member)
                .map(node ->
                    new Shard(
                        algorithm.deriveRingName(node.address(), false, 0),
                        node.address(),
                        (int) Math.max(1, Math.round(node.weight())),
                        algorithm == ShardingAlgorithm.CLUSTER ? node.slots() : List.of(),
                        ""))
                .toList();
    ShardingScheme defaults = algorithm.createScheme(shards);
    String currentHashTag =
        current == null || currentAlgorithm == ShardingAlgorithm.RANGES ? "{}" : current.hashTag();
    String tags = defaults.hashTag() == null ? currentHashTag : null;
    return new SchemeOverrides(selectHash(defaults), tags, null, null, List.of()).applyTo(defaults);
  }

  /**
   * Returns the current hash or the scheme's default, whichever the sample supports; otherwise MD5.
   */
  private String selectHash(ShardingScheme defaults) {
    Family family = ShardingAlgorithm.of(defaults).getFamily();
    if (current != null
        && currentAlgorithm.hasConfigurableHash()
        && (family == currentAlgorithm.getFamily() || KeyHash.isWellDistributed(current.hash()))) {
      return current.hash();
    }
    boolean hashAvailable =
        input.hasKeyNames()
            || (family == Family.RING
                && (currentAlgorithm == ShardingAlgorithm.CLUSTER
                    || currentAlgorithm == ShardingAlgorithm.RANGES));
    return hashAvailable || KeyHash.isWellDistributed(defaults.hash()) ? defaults.hash() : "md5";
  }

  /**
   * Slots keep their owners if only the hashing changes; otherwise they are allocated evenly by
   * count.
   */
  private static ShardingScheme allocateSlots(ShardingScheme scheme, ShardingScheme base) {
    if (ShardingAlgorithm.of(scheme).getFamily() != Family.SLOTS) {
      return scheme;
    } else if (scheme.points() != base.points()) {
      return EvenSlotAllocator.allocateSlots(withSlotsOf(base.withShards(List.of()), scheme));
    }
    boolean allSlotsAssigned =
        scheme.shards().stream().mapToInt(ScenarioGenerator::countSlots).sum() == scheme.points();
    return allSlotsAssigned && scheme.shards().equals(base.shards()) && !scheme.equals(base)
        ? scheme
        : EvenSlotAllocator.allocateSlots(scheme);
  }

  private static ShardingScheme withSlotsOf(ShardingScheme previous, ShardingScheme scheme) {
    Map<String, List<SlotRange>> slots = new LinkedHashMap<>();
    previous.shards().forEach(shard -> slots.put(shard.name(), shard.slots()));
    return scheme.withShards(
        scheme.shards().stream()
            .map(shard ->
                new Shard(
                    shard.name(),
                    shard.address(),
                    shard.weight(),
                    slots.getOrDefault(shard.name(), List.of()),
                    ""))
            .toList());
  }

  private boolean isEquivalentToCurrent(ShardingScheme scheme) {
    if (current == null
        || !scheme.withShards(List.of()).equals(current.withShards(List.of()))
        || !scheme.getAddresses().equals(current.getAddresses())) {
      return false;
    }
    for (int index = 0; index < scheme.shards().size(); index++) {
      if (Math.abs(countSlots(scheme.shards().get(index)) - countSlots(current.shards().get(index)))
          > 2) {
        return false;
      }
    }
    return true;
  }

  private static int countSlots(Shard shard) {
    return shard.slots().stream().mapToInt(SlotRange::size).sum();
  }

  private String formatScenarioName(ShardingScheme scheme, ShardingScheme base) {
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    List<String> parts = new ArrayList<>();
    parts.add(algorithm.getLabel());
    parts.add(UnitFormat.formatCount(scheme.getAddresses().size(), "node"));
    ShardingScheme referenceScheme =
        current != null && algorithm == currentAlgorithm
            ? current
            : algorithm.createScheme(List.of());
    if (!scheme.hash().equals(referenceScheme.hash())) {
      parts.add(scheme.hash());
    }
    if (scheme.points() != base.points()) {
      parts.add(
          UnitFormat.formatCount(
              scheme.points(), algorithm.getFamily() == Family.RING ? "vnode" : "slot"));
    }
    if (!Objects.equals(scheme.hashTag(), base.hashTag())) {
      parts.add(scheme.hashTag() == null ? "no tags" : "tags " + scheme.hashTag());
    }
    boolean sameNodes =
        current != null
            && algorithm == currentAlgorithm
            && scheme.getAddresses().equals(current.getAddresses());
    if (sameNodes && parts.size() == 2 && algorithm.getFamily() == Family.SLOTS) {
      parts.add("even slots");
    }
    return String.join(", ", parts);
  }
}
