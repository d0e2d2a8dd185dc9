package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Polls every node of a deployment in rounds, and discovers the topology again after a failover, a
 * resharding or a node failure. Not thread-safe, but its samplers may run on any thread.
 */
public final class DeploymentWatcher implements AutoCloseable {
  private static final Duration POLL_WAIT = Duration.ofMillis(700);
  private static final int MIN_SLOT_CHECK_ROUNDS = 5;
  private static final int MIN_DISCOVERY_ROUNDS = 2;
  private static final int MAX_DISCOVERY_ROUNDS = 30;

  /** Sampling hundreds of nodes at once would take longer than a short spike lasts. */
  private static final int MAX_SAMPLED_SHARDS = 12;

  private final CollectionConfig config;
  private final CollectionContext context;
  private final long minListedBufferBytes;
  private final Map<String, WatchedNode> nodes = new LinkedHashMap<>();
  private final List<TopologySession> sessions = new ArrayList<>();
  private final AtomicInteger activeSamplerCount = new AtomicInteger();
  private Topology topology;
  private volatile Map<String, NodeSnapshot> polledNodes = Map.of();
  private @Nullable CompletableFuture<Optional<TopologySession>> pendingDiscovery;
  private boolean topologyChanged;
  private long round;
  private long lastDiscoveryRound;
  private int retryRounds = MIN_DISCOVERY_ROUNDS;

  /**
   * The result of one round.
   *
   * @param snapshot INFO and counter deltas over the last few rounds
   * @param readings by address, of the nodes that answered in this round
   */
  public record PollRound(Snapshot snapshot, Map<String, NodeReading> readings) {}

  /**
   * Discovers the deployment, and throws as {@link LiveSnapshotSource} does if that fails.
   *
   * @param minListedBufferBytes the output buffer size from which a node's clients are listed
   */
  public DeploymentWatcher(
      CollectionConfig config, CollectionContext context, long minListedBufferBytes) {
    this.config = config;
    this.context = context;
    this.minListedBufferBytes =
        config.isEnabled(CollectionGap.Source.CLIENT_LIST) ? minListedBufferBytes : Long.MAX_VALUE;
    TopologySession session = TopologySession.discover(config, context.cancellation());
    topology = session.topology();
    adoptSession(session);
  }

  /** Polls each node once, and returns within a second even if a node does not answer. */
  public PollRound poll() {
    round++;
    updateTopology();
    // CLUSTER NODES grows with the cluster, so larger clusters read it less often, and in turn.
    int slotCheckRounds = Math.max(MIN_SLOT_CHECK_ROUNDS, nodes.size() / 5);
    List<CompletableFuture<Void>> polls = new ArrayList<>();
    for (WatchedNode node : nodes.values()) {
      polls.add(node.startPoll((round + polls.size()) % slotCheckRounds == 0));
    }
    ParallelTasks.await(
        CompletableFuture.allOf(polls.toArray(CompletableFuture<?>[]::new)), POLL_WAIT);
    Map<String, NodeReading> readings = new HashMap<>();
    nodes.forEach((address, node) ->
        node.consumeReading().ifPresent(reading -> readings.put(address, reading)));
    Instant now = DeploymentCollector.getCurrentTime();
    List<NodeSnapshot> nodeSnapshots =
        topology.nodes().stream().map(this::buildNodeSnapshot).toList();
    polledNodes =
        nodeSnapshots.stream()
            .collect(Collectors.toMap(NodeSnapshot::getAddress, node -> node, (first, _) -> first));
    return new PollRound(
        new Snapshot(
            SnapshotMetadata.forFullRun(context.toolVersion(), now, now),
            topology.layout(),
            nodeSnapshots),
        readings);
  }

  /**
   * Returns a source, to be collected exactly once, that reads the shards of {@code addresses} and
   * their peers as an audit does. Past {@code MAX_SAMPLED_SHARDS}, a shard keeps its polled data.
   */
  public SnapshotSource createIncidentSampler(Set<String> addresses) {
    List<NodeIdentity> members =
        topology.nodes().stream().map(Topology.DiscoveredNode::identity).toList();
    Set<String> shards =
        Stream.concat(
                members.stream().filter(identity -> addresses.contains(identity.address())),
                members.stream())
            .map(NodeIdentity::shard)
            .distinct()
            .limit(MAX_SAMPLED_SHARDS)
            .collect(Collectors.toSet());
    Set<String> sampledAddresses =
        members.stream()
            .filter(identity -> shards.contains(identity.shard()))
            .map(NodeIdentity::address)
            .collect(Collectors.toSet());
    SnapshotSource sampler = createSampler(config, sampledAddresses::contains);
    return collection -> {
      // The polls must cover the same seconds as the sample, which a scan then follows.
      CompletableFuture<Map<String, NodeSnapshot>> concurrentPolls =
          CompletableFuture.supplyAsync(
              () -> polledNodes,
              CompletableFuture.delayedExecutor(
                  config.observeDuration().plus(POLL_WAIT).toMillis(), TimeUnit.MILLISECONDS));
      Snapshot sample = sampler.collect(collection);
      Map<String, NodeSnapshot> polls = concurrentPolls.getNow(polledNodes);
      return new Snapshot(
          sample.provenance(),
          sample.layout(),
          sample.nodes().stream()
              .map(node ->
                  sampledAddresses.contains(node.getAddress())
                      ? node
                      : markUnsampled(
                          polls.getOrDefault(node.getAddress(), node).withMember(node.member())))
              .toList());
    };
  }

  private static NodeSnapshot markUnsampled(NodeSnapshot polledNode) {
    if (polledNode.server() == null) {
      return polledNode;
    }
    String reason = "watch samples at most " + MAX_SAMPLED_SHARDS + " shards in an incident";
    List<CollectionGap> gaps =
        Stream.of(
                CollectionGap.Source.MONITOR,
                CollectionGap.Source.SCAN,
                CollectionGap.Source.CONFIG,
                CollectionGap.Source.CLUSTER)
            .map(source -> new CollectionGap(source, CollectionGap.Kind.SKIPPED, reason))
            .toList();
    return new NodeSnapshot(
        polledNode.member(),
        polledNode.server(),
        polledNode.activity(),
        polledNode.clients(),
        null,
        null,
        null,
        gaps);
  }

  /** Returns a source, to be collected exactly once, that samples the traffic of one node. */
  public SnapshotSource createNodeSampler(String address) {
    return createSampler(config.withSkippedSource(CollectionGap.Source.SCAN), address::equals);
  }

  // A sampler shares the pollers' endpoints, so that the polled rates exclude its traffic.
  private SnapshotSource createSampler(
      CollectionConfig samplerConfig, Predicate<String> isSampled) {
    List<Topology.DiscoveredNode> sampledNodes = new ArrayList<>();
    for (Topology.DiscoveredNode discoveredNode : topology.nodes()) {
      NodeIdentity identity = discoveredNode.identity();
      WatchedNode node = nodes.get(identity.address());
      NodeSnapshot polledNode = buildNodeSnapshot(discoveredNode);
      sampledNodes.add(
          node != null && polledNode.server() != null && isSampled.test(identity.address())
              ? new Topology.DiscoveredNode(
                  identity,
                  new ReconnectingConnection(node.getEndpoint()),
                  discoveredNode.connection() == null ? List.of() : discoveredNode.gaps(),
                  discoveredNode.scanInsteadOfPrimary())
              : new Topology.DiscoveredNode(identity, null, polledNode.gaps(), false));
    }
    Topology sampledTopology = new Topology(topology.layout(), sampledNodes);
    activeSamplerCount.incrementAndGet();
    return collection -> {
      try {
        return new DeploymentCollector(
                samplerConfig, collection, DeploymentCollector.getCurrentTime(), sampledTopology)
            .collectSnapshot();
      } finally {
        activeSamplerCount.decrementAndGet();
      }
    };
  }

  private NodeSnapshot buildNodeSnapshot(Topology.DiscoveredNode discoveredNode) {
    WatchedNode node = nodes.get(discoveredNode.identity().address());
    return node == null
        ? NodeSnapshot.createUncollected(discoveredNode.identity(), discoveredNode.gaps())
        : node.buildSnapshot(discoveredNode.identity());
  }

  private void updateTopology() {
    for (WatchedNode node : nodes.values()) {
      topologyChanged |= node.consumeTopologyChange();
    }
    if (pendingDiscovery != null && pendingDiscovery.isDone()) {
      ParallelTasks.join(pendingDiscovery);
      pendingDiscovery.join().ifPresent(this::adoptSession);
      pendingDiscovery = null;
      lastDiscoveryRound = round;
    } else if (pendingDiscovery == null && isDiscoveryDue()) {
      retryRounds =
          topologyChanged ? MIN_DISCOVERY_ROUNDS : Math.min(MAX_DISCOVERY_ROUNDS, 2 * retryRounds);
      topologyChanged = false;
      List<Address> reachableAddresses = listFallbackAddresses();
      pendingDiscovery =
          ParallelTasks.startTask(
              () -> TopologySession.rediscover(config, reachableAddresses, context.cancellation()));
    }
    if (activeSamplerCount.get() == 0) {
      closeUnusedSessions();
    }
  }

  private boolean isDiscoveryDue() {
    boolean hasUnreadNode =
        nodes.size() < topology.nodes().size()
            || nodes.values().stream().anyMatch(WatchedNode::hasFailed);
    if (!hasUnreadNode) {
      retryRounds = MIN_DISCOVERY_ROUNDS;
    }
    long elapsedRounds = round - lastDiscoveryRound;
    return elapsedRounds >= Math.max(MIN_DISCOVERY_ROUNDS, nodes.size() / 20)
        && (topologyChanged || (hasUnreadNode && elapsedRounds >= retryRounds));
  }

  /** Empty for standalone shards, which only the targets list in full. */
  private List<Address> listFallbackAddresses() {
    return topology.layout().kind() == DeploymentLayout.Kind.SHARDS
        ? List.of()
        : nodes.values().stream()
            .filter(node -> !node.hasFailed())
            .map(node -> node.getEndpoint().getAddress())
            .toList();
  }

  /** A node that still answers keeps its poller, and so its window of polls. */
  private void adoptSession(TopologySession session) {
    sessions.add(session);
    topology = session.topology();
    Map<String, WatchedNode> previousNodes = new HashMap<>(nodes);
    nodes.clear();
    for (Topology.DiscoveredNode discoveredNode : topology.nodes()) {
      String address = discoveredNode.identity().address();
      WatchedNode previous = previousNodes.get(address);
      ReconnectingConnection connection = discoveredNode.connection();
      if (previous != null && (connection == null || !previous.hasFailed())) {
        nodes.put(address, previous);
        previousNodes.remove(address);
        if (connection != null) {
          connection.close();
        }
      } else if (connection != null) {
        nodes.put(address, new WatchedNode(connection, minListedBufferBytes, session));
      }
    }
    previousNodes.values().forEach(WatchedNode::close);
  }

  private void closeUnusedSessions() {
    Set<ConnectionFactory> usedFactories =
        nodes.values().stream()
            .map(node -> node.getSession().connectionFactory())
            .collect(Collectors.toSet());
    sessions.removeIf(session -> {
      boolean isUnused = !usedFactories.contains(session.connectionFactory());
      if (isUnused) {
        session.close();
      }
      return isUnused;
    });
  }

  @Override
  public void close() {
    sessions.forEach(TopologySession::close);
  }
}
