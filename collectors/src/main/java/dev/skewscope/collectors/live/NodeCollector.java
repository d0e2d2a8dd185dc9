package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.poll.NodePoller;
import dev.skewscope.collectors.live.poll.SlowLogReader;
import dev.skewscope.collectors.live.poll.SubscriptionReader;
import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects data from one node, and holds the results so far. */
final class NodeCollector {
  static final String DEMOTED_REASON = "it became a replica during the audit, in a failover";

  private final Topology.DiscoveredNode discoveredNode;
  private final CollectionConfig config;
  private final CancellationToken cancellation;
  private final List<CollectionGap> gaps;
  private NodePoller.PollResult observation = NodePoller.PollResult.EMPTY;
  private @Nullable NodeTrafficObserver trafficObserver;
  private @Nullable ServerKeyStats serverKeys;
  private @Nullable ClusterView clusterView;
  private @Nullable KeyspaceStats keyspace;
  private boolean keyspaceFromReplica;
  private @Nullable TrafficStats traffic;
  private @Nullable List<ClientBufferStats.Subscription> subscriptions;

  NodeCollector(
      Topology.DiscoveredNode discoveredNode,
      CollectionConfig config,
      CancellationToken cancellation) {
    this.discoveredNode = discoveredNode;
    this.config = config;
    this.cancellation = cancellation;
    gaps = new ArrayList<>(discoveredNode.gaps());
  }

  Topology.DiscoveredNode getDiscoveredNode() {
    return discoveredNode;
  }

  NodeIdentity getIdentity() {
    return discoveredNode.identity();
  }

  /** INFO at the end of the observation; empty if it was not read. */
  InfoReply getInfo() {
    return observation.info();
  }

  @Nullable CounterDeltas getCounterDeltas() {
    return observation.activity();
  }

  /** The key count in INFO; 0 if it is unknown. */
  long getKeyCount() {
    ServerInfo server = observation.server();
    return server == null || server.getKeyCount() == null ? 0 : server.getKeyCount();
  }

  /** The slots that this primary is importing or migrating. */
  Set<Integer> getOpenSlots() {
    return Stream.ofNullable(clusterView)
        .flatMap(view -> view.openSlots().stream())
        .map(ClusterView.OpenSlot::slot)
        .collect(Collectors.toSet());
  }

  /**
   * Whether traffic was observed without MONITOR or HOTKEYS, so that only LFU counters can show hot
   * keys.
   */
  boolean needsLfuCounters() {
    CounterDeltas activity = observation.activity();
    return activity != null
        && hasGap(CollectionGap.Source.MONITOR)
        && (trafficObserver == null || !trafficObserver.tracksAllKeys(activity));
  }

  /** Reads {@code master_repl_offset}. Empty if INFO fails or omits it. */
  OptionalLong readReplicationOffset() {
    try {
      InfoReply info =
          getConnection().execute(connection -> InfoReply.read(connection, "replication"));
      return info.isInteger("master_repl_offset")
          ? OptionalLong.of(info.getLong("master_repl_offset"))
          : OptionalLong.empty();
    } catch (ServerException _) {
      return OptionalLong.empty();
    } finally {
      getConnection().release();
    }
  }

  boolean isReadable() {
    return discoveredNode.connection() != null && !hasGap(CollectionGap.Source.NODE);
  }

  ReconnectingConnection getConnection() {
    return Objects.requireNonNull(discoveredNode.connection());
  }

  NodeCollector observe(DeploymentLayout layout, int nodeCount) {
    NodePoller poller =
        new NodePoller(
            getConnection(), getIdentity(), config.isEnabled(CollectionGap.Source.CLIENT_LIST));
    var observer = new NodeTrafficObserver(getConnection(), config, cancellation, this::addGap);
    trafficObserver = observer;
    observer.observe(poller, layout, nodeCount);
    observation = poller.finish(!config.isEnabled(CollectionGap.Source.SCAN));
    observation.gaps().forEach(this::addGap);
    if (isReadable()) {
      observer.findMonitorGap().ifPresent(this::addGap);
      addSkippedSourceGaps();
      if (isDemoted(observation.info())) {
        addGap(
            new CollectionGap(
                CollectionGap.Source.INFO, CollectionGap.Kind.FAILED, DEMOTED_REASON));
      }
      if (layout.kind() == DeploymentLayout.Kind.CLUSTER
          && getIdentity().role() == NodeIdentity.Role.PRIMARY) {
        readClusterView();
      }
    }
    // The scan reuses this connection: the server may be at maxclients, or the login may expire.
    getConnection().release();
    return this;
  }

  /** A server listed in a sharding scheme represents its shard regardless of its role. */
  boolean isDemoted(InfoReply currentInfo) {
    return getIdentity().role() == NodeIdentity.Role.PRIMARY
        && currentInfo.isReplica()
        && config.connectionConfig().scheme() == null;
  }

  boolean hasGap(CollectionGap.Source source) {
    return gaps.stream().anyMatch(gap -> gap.source() == source);
  }

  void addGap(CollectionGap gap) {
    if (!hasGap(gap.source())) {
      gaps.add(gap);
    }
  }

  /**
   * Replaces a NODE gap with an INFO gap. The keys were scanned on a replica, and a NODE gap would
   * hide them.
   */
  void downgradeNodeGap() {
    gaps.replaceAll(gap ->
        gap.source() == CollectionGap.Source.NODE
            ? new CollectionGap(CollectionGap.Source.INFO, gap.kind(), gap.reason())
            : gap);
  }

  void setKeyspace(@Nullable KeyspaceStats scannedKeyspace, boolean fromReplica) {
    keyspaceFromReplica = fromReplica;
    keyspace = scannedKeyspace;
  }

  /**
   * Builds the traffic statistics. {@code scannedKeyspace} supplies the sizes of the largest keys.
   */
  void aggregateTraffic(@Nullable KeyspaceStats scannedKeyspace, boolean mayInspect) {
    if (trafficObserver != null && isReadable()) {
      traffic = trafficObserver.finishTraffic(scannedKeyspace, mayInspect);
      serverKeys = trafficObserver.buildServerKeyStats(observation, traffic, mayInspect);
    }
  }

  /** Adds a gap if the node's address is shared with servers that discovery cannot find. */
  void checkAddressIsExclusive() {
    if (isReadable() && getConnection().getEndpoint().hasReachedUnrelatedServer()) {
      addGap(
          new CollectionGap(
              CollectionGap.Source.CLUSTER,
              CollectionGap.Kind.FAILED,
              "its address also leads to other servers, as behind a load balancer, and those were"
                  + " not read; give each server's own address"));
    }
  }

  NodeCollector readSubscriptions(List<CallStats.Channel> channels) {
    if (isReadable() && observation.clients() != null && !cancellation.isCancelled()) {
      subscriptions = SubscriptionReader.read(getConnection(), getInfo(), channels).orElse(null);
    }
    return this;
  }

  NodeSnapshot buildSnapshot() {
    ServerInfo server = observation.server();
    ClientBufferStats clients = observation.clients();
    NodeSnapshot snapshot =
        new NodeSnapshot(
                getIdentity(),
                server == null
                    ? null
                    : SlowLogReader.removeUnreportedKeys(server, getReportedKeyNames()),
                observation.activity(),
                clients == null || subscriptions == null
                    ? clients
                    : clients.withSubscriptions(subscriptions),
                clusterView,
                keyspace,
                traffic,
                List.copyOf(gaps))
            .withServerKeys(serverKeys);
    return keyspace == null || !keyspaceFromReplica
        ? snapshot
        : snapshot.withKeyspace(
            keyspace,
            new SourceInfo(
                SourceInfo.Kind.REPLICA_SCAN, SourceInfo.ofScan(keyspace.coverage()).accuracy()));
  }

  private void addSkippedSourceGaps() {
    if (!config.isEnabled(CollectionGap.Source.CLIENT_LIST)) {
      addGap(CollectionGap.ofSkipped(CollectionGap.Source.CLIENT_LIST, "--no-clients"));
    }
    if (!config.isEnabled(CollectionGap.Source.SCAN)
        && getIdentity().role() == NodeIdentity.Role.PRIMARY) {
      addGap(CollectionGap.ofSkipped(CollectionGap.Source.SCAN, "--no-scan"));
    }
  }

  private void readClusterView() {
    try {
      clusterView =
          ClusterViewReader.readView(
              getConnection(), getInfo(), hasGap(CollectionGap.Source.CONFIG));
    } catch (ServerException e) {
      addGap(e.toGap(CollectionGap.Source.CLUSTER));
      return;
    }
    // Slot sizes let plan work where the scan is skipped, is a sample, or may stop early.
    boolean mayLackFullScan =
        !config.isEnabled(CollectionGap.Source.SCAN)
            || config.scanSettings().quick()
            || getKeyCount() >= ShardCollector.MIN_KEYS_TO_SAMPLE;
    if (mayLackFullScan && !hasGap(CollectionGap.Source.SLOT_STATS)) {
      try {
        clusterView = ClusterViewReader.addSlotSizes(clusterView, getConnection(), getInfo());
      } catch (ServerException e) {
        addGap(e.toGap(CollectionGap.Source.SLOT_STATS));
      }
    }
  }

  private Set<String> getReportedKeyNames() {
    Set<String> names = new HashSet<>();
    if (keyspace != null) {
      keyspace.largestKeys().keys().forEach(largeKey -> names.add(largeKey.key().name()));
    }
    if (traffic != null) {
      traffic.keys().keys().forEach(hotKey -> names.add(hotKey.key().name()));
    }
    if (serverKeys != null) {
      serverKeys.keys().forEach(load -> names.add(load.key().name()));
    }
    return names;
  }
}
