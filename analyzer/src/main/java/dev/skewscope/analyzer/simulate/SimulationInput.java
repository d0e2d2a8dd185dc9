package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.SampledKeyPlacer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The current deployment, with the keyspace of every primary.
 *
 * @param placement null on a standalone server, and on shards whose scheme is unknown
 */
record SimulationInput(Snapshot snapshot, List<SourceNode> sources, @Nullable Placement placement) {
  record SourceNode(NodeIdentity member, KeyspaceStats keyspace) {}

  /** Throws {@link BadInputException} if any primary's keys are unknown. */
  static SimulationInput of(Snapshot snapshot) {
    List<SourceNode> sources =
        snapshot.getPrimaries().stream().map(SimulationInput::toSourceNode).toList();
    List<NodeIdentity> members = sources.stream().map(SourceNode::member).toList();
    SimulationInput input =
        new SimulationInput(
            snapshot, sources, Placement.of(snapshot.layout(), members).orElse(null));
    if (input.sumOverNodes(KeyspaceStats::keys) == 0) {
      throw new BadInputException("There are no keys to place: every primary is empty.");
    }
    return input;
  }

  static boolean isScanned(NodeSnapshot node) {
    KeyspaceStats keyspace = node.keyspace();
    return keyspace != null && keyspace.coverage() != KeyspaceStats.Coverage.PARTIAL;
  }

  private static SourceNode toSourceNode(NodeSnapshot node) {
    KeyspaceStats keyspace = node.keyspace();
    if (keyspace == null || !isScanned(node)) {
      throw new BadInputException(
          "A simulation needs the keys of every primary, but %s was %s%s."
              .formatted(
                  node.getAddress(),
                  keyspace == null ? "not scanned" : "only partially scanned",
                  node.findGap(CollectionGap.Source.SCAN)
                      .map(gap -> ": " + gap.reason())
                      .orElse("")));
    }
    return new SourceNode(node.member(), keyspace);
  }

  long sumOverNodes(ToLongFunction<KeyspaceStats> metric) {
    return sources.stream().map(SourceNode::keyspace).mapToLong(metric).sum();
  }

  boolean hasKeySizes() {
    return sources.stream()
        .map(SourceNode::keyspace)
        .allMatch(keys -> keys.sized() || keys.keys() == 0);
  }

  boolean isFullyScanned() {
    return sources.stream()
        .allMatch(source -> source.keyspace.coverage() == KeyspaceStats.Coverage.FULL);
  }

  boolean isStandalone() {
    return !snapshot.isCluster() && sources.size() == 1;
  }

  boolean isRedacted() {
    return snapshot.provenance().redactionId() != null;
  }

  boolean hasKeyNames() {
    return sources.stream()
        .allMatch(source -> SampledKeyPlacer.hasKeyNames(source.keyspace.sample().hashNames()));
  }

  boolean hasTags() {
    return sumOverNodes(
            keys -> keys.shapes().stream().mapToLong(KeyspaceStats.Shape::taggedKeys).sum())
        > 0;
  }

  /** Whether the keys and bytes of every slot were counted. */
  boolean hasSlotTotals() {
    return snapshot.layout().kind() != DeploymentLayout.Kind.SHARDS && isFullyScanned();
  }
}
