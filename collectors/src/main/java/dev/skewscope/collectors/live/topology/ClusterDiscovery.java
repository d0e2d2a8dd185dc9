package dev.skewscope.collectors.live.topology;

import dev.skewscope.collectors.live.topology.ClusterNodes.Entry;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Discovers a cluster's nodes from one or more seed nodes. */
final class ClusterDiscovery {
  private ClusterDiscovery() {}

  static Topology discover(List<NodeProbe> seeds, CollectionPartition partition) {
    NodeProbe seed = seeds.getFirst();
    ClusterNodes view = getClusterNodes(seed);
    Map<String, NodeProbe> probes = new HashMap<>();
    for (NodeProbe other : seeds) {
      String id =
          getClusterNodes(other)
              .findMyself()
              .orElse(getClusterNodes(other).entries().getFirst())
              .id();
      if (!view.containsNode(id)) {
        throw new BadInputException(
            "%s and %s are in different clusters. Audit one at a time."
                .formatted(seed.address(), other.address()));
      } else if (!getClusterNodes(other).complete() || probes.putIfAbsent(id, other) != null) {
        other.serverConnection().close();
      } else {
        other.serverConnection().getEndpoint().setDirectRoute(() -> findDirectRoute(other));
      }
    }
    List<Entry> entries = removeStaleEntries(view.entries());
    List<NodeIdentity> announcedNodes = createIdentities(entries, Map.of());
    Set<String> shards = partition.selectShards(announcedNodes);
    Set<String> assignedIds = new HashSet<>();
    announcedNodes.stream()
        .filter(identity -> shards.contains(identity.shard()))
        .forEach(identity -> assignedIds.add(identity.id()));
    List<Entry> entriesToProbe =
        entries.stream()
            .filter(entry -> assignedIds.contains(entry.id()) && !probes.containsKey(entry.id()))
            .toList();
    List<NodeProbe> newProbes = ParallelTasks.map(entriesToProbe, entry -> probeNode(seed, entry));
    boolean noneReached = newProbes.stream().noneMatch(NodeProbe::isSuccessful);
    for (int index = 0; index < entriesToProbe.size(); index++) {
      NodeProbe probe = newProbes.get(index);
      // If the cluster reaches a node and we do not, its announced address is the likely cause.
      boolean isMisaddressed =
          entriesToProbe.get(index).connected()
              && (noneReached || probe.hasFailedWith(ErrorKind.UNREACHABLE));
      probes.put(
          entriesToProbe.get(index).id(), isMisaddressed ? probe.withAddressMapHint() : probe);
    }
    List<Topology.DiscoveredNode> nodes = new ArrayList<>();
    for (NodeIdentity identity : createIdentities(entries, probes)) {
      NodeProbe probe = probes.get(identity.id());
      nodes.add(
          probe != null && assignedIds.contains(identity.id())
              ? probe.toDiscoveredNode(identity, List.of(), false)
              : partition.createUnassignedNode(identity));
    }
    return new Topology(new DeploymentLayout(DeploymentLayout.Kind.CLUSTER, null), nodes);
  }

  /** The endpoint at the address that {@code seed} announces, which bypasses a load balancer. */
  private static Optional<Endpoint> findDirectRoute(NodeProbe seed) {
    Optional<NodeProbe> directProbe =
        getClusterNodes(seed)
            .findMyself()
            .map(entry -> probeNode(seed, entry))
            .filter(NodeProbe::isSuccessful);
    directProbe.ifPresent(probe -> probe.serverConnection().close());
    return directProbe.map(probe -> probe.serverConnection().getEndpoint());
  }

  /** Removes entries without slots whose address is missing or now belongs to another node. */
  private static List<Entry> removeStaleEntries(List<Entry> entries) {
    Set<String> addresses = new HashSet<>();
    return entries.stream()
        .sorted(
            Comparator.comparing((Entry entry) -> entry.slots().isEmpty())
                .thenComparing(entry -> !entry.connected()))
        .filter(entry ->
            (addresses.add(entry.getName()) && entry.hasAddress()) || !entry.slots().isEmpty())
        .toList();
  }

  private static NodeProbe probeNode(NodeProbe seed, Entry entry) {
    if (!entry.hasAddress()) {
      return seed.createUnaddressableProbe(entry.address(), "CLUSTER NODES flags it as noaddr");
    }
    List<Address> names =
        entry.hostname().isEmpty()
            ? List.of(entry.address())
            : List.of(new Address(entry.hostname(), entry.address().port()), entry.address());
    NodeProbe probe = seed.probeAnnounced(entry.address(), names);
    if (!probe.isSuccessful()) {
      return probe;
    }
    ClusterNodes view = probe.clusterNodes();
    boolean identityMatches =
        view == null
            ? probe.isInCluster()
            : view.findMyself()
                .map(self -> self.id().equals(entry.id()))
                .orElse(view.containsNode(entry.id()));
    return identityMatches ? probe : probe.withIdentityMismatch();
  }

  /** Gossip lags, so a node's entry for itself overrides the seed's entry for it. */
  private static List<NodeIdentity> createIdentities(
      List<Entry> seedEntries, Map<String, NodeProbe> probes) {
    Map<String, Entry> selfEntries = new HashMap<>();
    probes.forEach((id, probe) ->
        Optional.ofNullable(probe.clusterNodes())
            .flatMap(ClusterNodes::findMyself)
            .ifPresent(entry -> selfEntries.put(id, entry)));
    String[] owners = new String[HashSlots.COUNT];
    Stream.concat(seedEntries.stream(), selfEntries.values().stream())
        .sorted(Comparator.comparingLong(Entry::epoch))
        .forEach(entry ->
            entry
                .slots()
                .forEach(
                    range -> Arrays.fill(owners, range.first(), range.last() + 1, entry.id())));
    Map<String, BitSet> slots = new HashMap<>();
    for (int slot = 0; slot < owners.length; slot++) {
      slots.computeIfAbsent(Objects.toString(owners[slot], ""), _ -> new BitSet()).set(slot);
    }
    List<NodeIdentity> members = new ArrayList<>();
    for (Entry entry : seedEntries) {
      Entry latestEntry = selfEntries.getOrDefault(entry.id(), entry);
      BitSet ownedSlots = slots.getOrDefault(entry.id(), new BitSet());
      members.add(
          latestEntry.isReplica()
              ? new NodeIdentity(
                  entry.getName(),
                  entry.id(),
                  NodeIdentity.Role.REPLICA,
                  latestEntry.primaryId(),
                  List.of(),
                  1)
              : new NodeIdentity(
                  entry.getName(),
                  entry.id(),
                  NodeIdentity.Role.PRIMARY,
                  entry.id(),
                  EvenSlotAllocator.toSlotRanges(ownedSlots),
                  1));
    }
    return sortByShard(members);
  }

  static List<NodeIdentity> sortByShard(List<NodeIdentity> members) {
    Map<String, Integer> firstSlots = new HashMap<>();
    members.forEach(identity ->
        firstSlots.merge(identity.shard(), CollectionPartition.getFirstSlot(identity), Math::min));
    return members.stream()
        .sorted(
            Comparator.comparingInt(
                    (NodeIdentity identity) -> firstSlots.getOrDefault(identity.shard(), 0))
                .thenComparing(NodeIdentity::shard)
                .thenComparing(NodeIdentity::role)
                .thenComparing(NodeIdentity::address))
        .toList();
  }

  private static ClusterNodes getClusterNodes(NodeProbe seed) {
    return Objects.requireNonNull(seed.clusterNodes());
  }
}
