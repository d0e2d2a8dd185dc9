package dev.skewscope.model.snapshot;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One observation of a deployment. Its size depends on nodes and slots, never on keys or commands.
 *
 * @param nodes every known node, also those that could not be read
 * @param incident null unless {@code watch} collected it
 */
public record Snapshot(
    SnapshotMetadata provenance,
    DeploymentLayout layout,
    List<NodeSnapshot> nodes,
    @Nullable Incident incident) {

  public Snapshot(SnapshotMetadata provenance, DeploymentLayout layout, List<NodeSnapshot> nodes) {
    this(provenance, layout, nodes, null);
  }

  public Snapshot withIncident(@Nullable Incident newIncident) {
    return new Snapshot(provenance, layout, nodes, newIncident);
  }

  /** Creates the snapshot of a capture, whose {@code nodes} have only traffic. */
  public static Snapshot ofCapture(
      String toolVersion,
      Instant startedAt,
      Instant endedAt,
      List<String> userPatterns,
      List<NodeSnapshot> nodes) {
    boolean isSharded = nodes.stream().filter(NodeSnapshot::isPrimary).count() > 1;
    return new Snapshot(
        new SnapshotMetadata(
            toolVersion, startedAt, endedAt, List.of(1), 1, userPatterns, null, null),
        new DeploymentLayout(
            isSharded ? DeploymentLayout.Kind.SHARDS : DeploymentLayout.Kind.STANDALONE, null),
        nodes);
  }

  public List<NodeSnapshot> getPrimaries() {
    return nodes.stream().filter(NodeSnapshot::isPrimary).toList();
  }

  public List<NodeSnapshot> getReplicas(NodeSnapshot primary) {
    return ShardGrouping.groupByShard(this)
        .getOrDefault(primary.member().shard(), List.of())
        .stream()
        .filter(node -> !node.isPrimary())
        .toList();
  }

  /** The stored name, or else the primaries' addresses. */
  public String getDeploymentName() {
    String name = provenance.deployment();
    return name != null
        ? name
        : String.join(",", getPrimaries().stream().map(NodeSnapshot::getAddress).sorted().toList());
  }

  public Snapshot withDeploymentName(String name) {
    return new Snapshot(provenance.withDeployment(name), layout, nodes, incident);
  }

  /** Whether it holds only recorded traffic: no server was read, and no keyspace. */
  public boolean isCapture() {
    return nodes.stream().anyMatch(NodeSnapshot::hasCapturedTraffic)
        && nodes.stream().allMatch(node -> node.server() == null && node.keyspace() == null);
  }

  /** The number of shards whose keys were scanned on a replica. */
  public long countReplicaScans() {
    return nodes.stream()
        .map(NodeSnapshot::keyspaceSource)
        .filter(source -> source != null && source.kind() == SourceInfo.Kind.REPLICA_SCAN)
        .count();
  }

  public Snapshot withConnection(ConnectionInfo info) {
    return new Snapshot(provenance.withConnection(info), layout, nodes);
  }

  /** Whether it is a managed cluster that does not let clients migrate slots. */
  public boolean forbidsSlotMoves() {
    return nodes.stream()
        .map(NodeSnapshot::clusterView)
        .anyMatch(view -> view != null && Boolean.TRUE.equals(view.slotMovesForbidden()));
  }

  public boolean isCluster() {
    return layout.kind() == DeploymentLayout.Kind.CLUSTER;
  }

  public boolean isFromRdbFiles() {
    return nodes.stream().anyMatch(NodeSnapshot::isFromRdbFile);
  }

  /** Whether it is a cluster that is known only from the keys in its RDB files. */
  public boolean isInferredCluster() {
    return isCluster()
        && isFromRdbFiles()
        && nodes.stream().allMatch(node -> node.member().id() == null);
  }
}
