package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.poll.SubscriptionReader;
import dev.skewscope.collectors.live.scan.KeyExporter;
import dev.skewscope.collectors.live.scan.PreliminarySample;
import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ShardGrouping;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Collects the nodes of one discovered topology. Samples traffic on all nodes concurrently before
 * the scan, so that scan commands do not bias the sample.
 */
final class DeploymentCollector {
  private static final int MAX_SCANS_PER_HOST = 4;

  /** Each scan holds its aggregates in memory, so this limit bounds the heap size. */
  private static final int MAX_CONCURRENT_SCANS = 16;

  private final CollectionConfig config;
  private final ProgressListener progress;
  private final CancellationToken cancellation;
  private final String toolVersion;
  private final Instant startedAt;
  private final DeploymentLayout layout;
  private final List<NodeCollector> nodes;

  DeploymentCollector(
      CollectionConfig config, CollectionContext context, Instant startedAt, Topology topology) {
    this.config = config;
    progress = context.progress();
    cancellation = context.cancellation();
    toolVersion = context.toolVersion();
    this.startedAt = startedAt;
    layout = topology.layout();
    nodes =
        topology.nodes().stream()
            .map(discoveredNode -> new NodeCollector(discoveredNode, config, cancellation))
            .toList();
  }

  Snapshot collectSnapshot() {
    List<NodeCollector> readableNodes = nodes.stream().filter(NodeCollector::isReadable).toList();
    observeNodes(readableNodes);
    List<ShardCollector> shards = createShards();
    if (config.isEnabled(CollectionGap.Source.SCAN)) {
      progress.showPreview(buildSnapshot());
      scanShards(shards.stream().filter(ShardCollector::isScannable).toList());
    }
    ParallelTasks.map(shards, ShardCollector::finish);
    List<CallStats.Channel> channels =
        SubscriptionReader.selectChannels(
            nodes.stream().map(node -> node.buildSnapshot().traffic()));
    if (!channels.isEmpty()) {
      ParallelTasks.map(nodes, node -> node.readSubscriptions(channels));
    }
    nodes.forEach(NodeCollector::checkAddressIsExclusive);
    return buildSnapshot();
  }

  /** Returns the gaps of each primary that has a request and could not be exported completely. */
  Map<String, List<CollectionGap>> exportKeys(
      Function<NodeIdentity, Optional<KeyExporter.ExportRequest>> requestFactory) {
    observeNodes(nodes.stream().filter(NodeCollector::isReadable).toList());
    Map<ShardCollector, KeyExporter.ExportRequest> requests = new LinkedHashMap<>();
    createShards()
        .forEach(shard ->
            requestFactory
                .apply(shard.getPrimary().getIdentity())
                .ifPresent(request -> requests.put(shard, request)));
    List<ShardCollector> shards =
        requests.keySet().stream().filter(ShardCollector::isScannable).toList();
    progress.beginPhase(
        "Listing keys", shards.stream().mapToLong(ShardCollector::getKeyCount).sum());
    runScans(
        shards,
        shard ->
            shard.exportKeys(
                layout, getMembers(), Objects.requireNonNull(requests.get(shard)), progress));
    shards.forEach(ShardCollector::checkPrimaryUnchanged);
    Map<String, List<CollectionGap>> gapsByAddress = new LinkedHashMap<>();
    for (ShardCollector shard : requests.keySet()) {
      shard.getPrimary().checkAddressIsExclusive();
      NodeSnapshot primary = shard.getPrimary().buildSnapshot();
      List<CollectionGap> gaps =
          primary.gaps().stream()
              .filter(gap ->
                  switch (gap.source()) {
                    case SCAN -> true;
                    case NODE -> !shard.isScannable();
                    case CLUSTER -> gap.kind() == CollectionGap.Kind.FAILED;
                    default -> false;
                  })
              .toList();
      if (!gaps.isEmpty()) {
        gapsByAddress.put(primary.getAddress(), gaps);
      }
    }
    return gapsByAddress;
  }

  private List<ShardCollector> createShards() {
    return ShardGrouping.groupByShard(nodes, NodeCollector::getIdentity).values().stream()
        .filter(
            shardNodes -> shardNodes.getFirst().getIdentity().role() == NodeIdentity.Role.PRIMARY)
        .map(shardNodes -> new ShardCollector(shardNodes, config, cancellation))
        .toList();
  }

  private List<NodeIdentity> getMembers() {
    return nodes.stream().map(NodeCollector::getIdentity).toList();
  }

  private void observeNodes(List<NodeCollector> readableNodes) {
    CompletableFuture<List<NodeCollector>> observation =
        ParallelTasks.startTask(() ->
            ParallelTasks.map(readableNodes, node -> node.observe(layout, readableNodes.size())));
    progress.beginPhase("Watching traffic and buffers", config.observeDuration().toMillis());
    long startNanos = System.nanoTime();
    long reportedMillis = 0;
    while (!ParallelTasks.await(observation, Duration.ofMillis(100))) {
      long elapsedMillis = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
      progress.advance(elapsedMillis - reportedMillis);
      reportedMillis = elapsedMillis;
    }
  }

  private void scanShards(List<ShardCollector> shards) {
    List<NodeIdentity> members = getMembers();
    // Every shard is sampled before any is scanned, since a scan may wait for hours for its permit.
    List<ShardCollector> longScans =
        shards.stream().filter(ShardCollector::needsPreliminarySample).toList();
    if (!longScans.isEmpty()) {
      progress.beginPhase(
          "Sampling keys",
          longScans.stream()
              .mapToLong(shard -> PreliminarySample.computeSize(shard.getKeyCount(), members))
              .sum());
      runScans(longScans, shard -> shard.readPreliminarySample(layout, members, progress));
      progress.showEstimate(buildSnapshot());
    }
    progress.beginPhase(
        shards.stream().anyMatch(ShardCollector::scansReplica)
            ? "Scanning keys on replicas"
            : "Scanning keys",
        shards.stream().mapToLong(ShardCollector::getKeyCount).sum());
    runScans(shards, shard -> shard.scan(layout, members, progress));
  }

  private static void runScans(List<ShardCollector> shards, Consumer<ShardCollector> scan) {
    Semaphore globalPermits = new Semaphore(MAX_CONCURRENT_SCANS);
    Map<String, Semaphore> permitsByHost = new ConcurrentHashMap<>();
    ParallelTasks.map(
        shards,
        shard -> {
          Semaphore hostPermits =
              permitsByHost.computeIfAbsent(
                  shard.getHost(), _ -> new Semaphore(MAX_SCANS_PER_HOST));
          hostPermits.acquireUninterruptibly();
          globalPermits.acquireUninterruptibly();
          try {
            scan.accept(shard);
            return shard;
          } finally {
            globalPermits.release();
            hostPermits.release();
          }
        });
  }

  private Snapshot buildSnapshot() {
    SnapshotMetadata metadata =
        new SnapshotMetadata(
            toolVersion,
            startedAt,
            getCurrentTime(),
            List.of(config.partition().part()),
            config.partition().count(),
            config.scanSettings().customPatterns(),
            null,
            null);
    return new Snapshot(
        metadata, layout, nodes.stream().map(NodeCollector::buildSnapshot).toList());
  }

  static Instant getCurrentTime() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }
}
