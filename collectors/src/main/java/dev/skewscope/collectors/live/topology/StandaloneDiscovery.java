package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Groups standalone servers into shards, by following replication up to primaries and down to
 * replicas.
 */
final class StandaloneDiscovery {
  private static final int MAX_CHAIN_DEPTH = 8;

  private StandaloneDiscovery() {}

  /** A primary, and the targets that led to it. */
  private record ReplicationGroup(NodeProbe primary, List<NodeProbe> targets) {}

  /** {@code names} are the Sentinel master names, by address. */
  static Topology discover(
      List<NodeProbe> targets,
      Map<Address, String> names,
      @Nullable ShardingScheme scheme,
      CollectionPartition partition) {
    // Each server of a sharding scheme is a shard, even if it is a replica.
    List<NodeProbe> rootProbes =
        scheme == null ? ParallelTasks.map(targets, StandaloneDiscovery::findPrimary) : targets;
    List<ReplicationGroup> shards = groupByPrimary(targets, rootProbes);
    List<NodeIdentity> primaries =
        shards.stream().map(shard -> createPrimaryIdentity(shard, names, scheme)).toList();
    Set<String> assignedShards = partition.selectShards(primaries);
    List<List<Topology.DiscoveredNode>> nodes =
        ParallelTasks.map(
            IntStream.range(0, shards.size()).boxed().toList(),
            index ->
                assignedShards.contains(primaries.get(index).shard())
                    ? discoverShardNodes(shards.get(index), primaries.get(index))
                    : List.of(partition.createUnassignedNode(primaries.get(index))));
    boolean isSharded = shards.size() > 1 || scheme != null;
    return new Topology(
        new DeploymentLayout(
            isSharded ? DeploymentLayout.Kind.SHARDS : DeploymentLayout.Kind.STANDALONE, scheme),
        nodes.stream().flatMap(List::stream).toList());
  }

  private static NodeProbe findPrimary(NodeProbe target) {
    NodeProbe server = target;
    for (int hop = 0;
        hop < MAX_CHAIN_DEPTH && server.isSuccessful() && server.info().isReplica();
        hop++) {
      NodeProbe replica = server;
      server =
          Address.of(replica.info().getString("master_host"), replica.info().getLong("master_port"))
              .map(replica::probeAnnounced)
              .map(upstream ->
                  !upstream.isSuccessful() || isReplicaOf(replica, upstream)
                      ? upstream
                      : upstream.withIdentityMismatch())
              .map(upstream -> isMasterLinkUp(replica) ? upstream.withAddressMapHint() : upstream)
              .orElse(replica);
    }
    return server;
  }

  private static List<ReplicationGroup> groupByPrimary(
      List<NodeProbe> targets, List<NodeProbe> rootProbes) {
    Map<String, ReplicationGroup> shards = new LinkedHashMap<>();
    for (int index = 0; index < targets.size(); index++) {
      NodeProbe target = targets.get(index);
      NodeProbe rootProbe = rootProbes.get(index);
      // Prefers the address that the user gave for a primary to the one that its replica reports.
      NodeProbe primary =
          targets.stream()
              .filter(other -> isPrimaryOf(other, target, rootProbe))
              .findFirst()
              .orElse(rootProbe);
      shards
          .computeIfAbsent(
              getServerKey(primary), _ -> new ReplicationGroup(primary, new ArrayList<>()))
          .targets
          .add(target);
    }
    return List.copyOf(shards.values());
  }

  private static boolean isPrimaryOf(NodeProbe other, NodeProbe target, NodeProbe rootProbe) {
    boolean sharesReplicationId =
        other.isSuccessful()
            && !other.info().isReplica()
            && isMasterLinkUp(target)
            && hasSameReplicationId(target, other);
    return getServerKey(other).equals(getServerKey(rootProbe)) || sharesReplicationId;
  }

  private static String getServerKey(NodeProbe server) {
    return server.isSuccessful() ? server.getIdentity() : server.address().toString();
  }

  private static NodeIdentity createPrimaryIdentity(
      ReplicationGroup shard, Map<Address, String> names, @Nullable ShardingScheme scheme) {
    String address = KeyEscaping.toPrintable(shard.primary.address().toString());
    Optional<ShardingScheme.Shard> schemeShard =
        Stream.ofNullable(scheme)
            .flatMap(shardingScheme -> shardingScheme.shards().stream())
            .filter(candidate ->
                Address.parse(candidate.address(), Address.DEFAULT_PORT)
                    .equals(Optional.of(shard.primary.address())))
            .findFirst();
    return new NodeIdentity(
        schemeShard.map(ShardingScheme.Shard::address).orElse(address),
        null,
        NodeIdentity.Role.PRIMARY,
        schemeShard
            .map(ShardingScheme.Shard::name)
            .orElse(names.getOrDefault(shard.targets.getFirst().address(), address)),
        List.of(),
        1);
  }

  private static List<Topology.DiscoveredNode> discoverShardNodes(
      ReplicationGroup shard, NodeIdentity primary) {
    Map<String, NodeProbe> servers = new LinkedHashMap<>();
    servers.put(getServerKey(shard.primary), shard.primary);
    shard.targets.forEach(target -> addIfAbsent(servers, target));
    List<NodeProbe> level = List.copyOf(servers.values());
    for (int depth = 0; depth < MAX_CHAIN_DEPTH; depth++) {
      level =
          level.stream()
              .flatMap(server -> probeReplicas(server).stream())
              .filter(replica -> addIfAbsent(servers, replica))
              .toList();
    }
    Set<String> targetKeys =
        shard.targets.stream().map(StandaloneDiscovery::getServerKey).collect(Collectors.toSet());
    List<Topology.DiscoveredNode> nodes = new ArrayList<>();
    nodes.add(shard.primary.toDiscoveredNode(primary, createClusterGaps(shard.primary), false));
    for (NodeProbe replica : servers.values().stream().skip(1).toList()) {
      String address = KeyEscaping.toPrintable(replica.address().toString());
      NodeIdentity identity =
          new NodeIdentity(address, null, NodeIdentity.Role.REPLICA, primary.shard(), List.of(), 1);
      boolean scanInsteadOfPrimary =
          targetKeys.contains(getServerKey(replica))
              && !targetKeys.contains(getServerKey(shard.primary));
      nodes.add(replica.toDiscoveredNode(identity, List.of(), scanInsteadOfPrimary));
    }
    return nodes;
  }

  /** Returns whether {@code probe} was added. A second connection to a known server is closed. */
  private static boolean addIfAbsent(Map<String, NodeProbe> servers, NodeProbe probe) {
    boolean addressTaken =
        servers.values().stream().anyMatch(server -> server.address().equals(probe.address()));
    if (addressTaken || servers.putIfAbsent(getServerKey(probe), probe) != null) {
      if (!servers.containsValue(probe)) {
        probe.serverConnection().close();
      }
      return false;
    }
    return true;
  }

  private static List<NodeProbe> probeReplicas(NodeProbe server) {
    InfoReply info = server.isSuccessful() ? server.info() : InfoReply.EMPTY;
    // Backup tools attach as replicas too, and announce no port.
    List<Address> announcedAddress =
        info.getReplicaRows().stream()
            .flatMap(row -> Address.of(row.getString("ip"), row.getLong("port")).stream())
            .toList();
    return ParallelTasks.map(announcedAddress, server::probeAnnounced).stream()
        .map(downstream ->
            !downstream.isSuccessful() || isReplicaOf(downstream, server)
                ? downstream
                : downstream.withIdentityMismatch())
        .map(NodeProbe::withAddressMapHint)
        .toList();
  }

  /** Through a tunnel, an announced address may lead to an unrelated server. */
  private static boolean isReplicaOf(NodeProbe replica, NodeProbe primary) {
    return replica.info().isReplica()
        && !replica.getIdentity().equals(primary.getIdentity())
        && (!isMasterLinkUp(replica)
            || hasSameReplicationId(replica, primary)
            || !primary.info().hasField("master_replid"));
  }

  private static boolean hasSameReplicationId(NodeProbe first, NodeProbe second) {
    String replicationId = first.info().getString("master_replid");
    return !replicationId.matches("0*")
        && replicationId.equals(second.info().getString("master_replid"));
  }

  private static boolean isMasterLinkUp(NodeProbe replica) {
    return replica.info().getString("master_link_status").equals("up");
  }

  private static List<CollectionGap> createClusterGaps(NodeProbe primary) {
    String reason =
        "it is in a cluster but refuses CLUSTER NODES and CLUSTER SLOTS, so other nodes may be missing";
    return primary.isInCluster()
        ? List.of(
            new CollectionGap(CollectionGap.Source.CLUSTER, CollectionGap.Kind.FAILED, reason))
        : List.of();
  }
}
