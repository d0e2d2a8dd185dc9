package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.scan.KeyExporter;
import dev.skewscope.collectors.live.scan.KeyspaceScanner;
import dev.skewscope.collectors.live.scan.PreliminarySample;
import dev.skewscope.collectors.live.scan.ScanTarget;
import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Scans one shard, on its primary or a replica, and validates the result. */
final class ShardCollector {
  /** A scan that is expected to take longer than this is preceded by a sample. */
  private static final double MIN_SECONDS_TO_SAMPLE = 5;

  static final long MIN_KEYS_TO_SAMPLE = 100_000;

  private final NodeCollector primary;
  private final List<NodeCollector> replicas;

  private final CollectionConfig config;
  private final CancellationToken cancellation;
  private NodeCollector scanNode;
  private PreliminarySample.SampleResult sampleResult =
      new PreliminarySample.SampleResult(null, null);
  private @Nullable KeyspaceStats keyspace;

  /** {@code shardNodes} has the primary first. */
  ShardCollector(
      List<NodeCollector> shardNodes, CollectionConfig config, CancellationToken cancellation) {
    primary = shardNodes.getFirst();
    this.config = config;
    this.cancellation = cancellation;
    replicas = shardNodes.subList(1, shardNodes.size());
    scanNode = ScanNodeSelector.selectNode(primary, replicas, config);
  }

  boolean isScannable() {
    return scanNode.isReadable();
  }

  String getHost() {
    return scanNode.getIdentity().getHost();
  }

  long getKeyCount() {
    return scanNode.getKeyCount();
  }

  NodeCollector getPrimary() {
    return primary;
  }

  boolean scansReplica() {
    return scanNode != primary;
  }

  boolean needsPreliminarySample() {
    return !config.scanSettings().quick()
        && getKeyCount() >= MIN_KEYS_TO_SAMPLE
        && ScanNodeSelector.estimateScanSeconds(scanNode, config) > MIN_SECONDS_TO_SAMPLE;
  }

  /** Sets the primary's keyspace to an estimate, which the scan then replaces. */
  void readPreliminarySample(
      DeploymentLayout layout, List<NodeIdentity> members, ProgressListener progress) {
    if (cancellation.isCancelled()) {
      return;
    }
    ScanTarget target = createTarget(layout, members, false);
    sampleResult = PreliminarySample.read(target, config.scanSettings(), cancellation, progress);
    if (sampleResult.sample() != null) {
      keyspace =
          KeyspaceScanner.estimateKeyspace(target, config.scanSettings(), sampleResult.sample());
      primary.setKeyspace(keyspace, scansReplica());
    }
  }

  /**
   * Passes the shard's keys to the sink of {@code request}. A failure becomes a gap of the primary.
   */
  void exportKeys(
      DeploymentLayout layout,
      List<NodeIdentity> members,
      KeyExporter.ExportRequest request,
      ProgressListener progress) {
    KeyExporter.export(
            createTarget(layout, members, false),
            config.scanSettings(),
            request,
            cancellation,
            progress)
        .forEach(primary::addGap);
  }

  void scan(DeploymentLayout layout, List<NodeIdentity> members, ProgressListener progress) {
    KeyspaceScanner.ScanResult result = scanSelectedNode(layout, members, progress);
    boolean isFailed = hasFailure(result.gaps());
    if (isFailed
        && scanNode != primary
        && !scanNode.getDiscoveredNode().scanInsteadOfPrimary()
        && primary.isReadable()) {
      scanNode = primary;
      result = scanSelectedNode(layout, members, progress);
    }
    // A scan that was cut short before its first key leaves the preliminary estimate.
    if (result.keyspace() != null || hasFailure(result.gaps())) {
      keyspace = result.keyspace();
    }
    sampleResult = new PreliminarySample.SampleResult(null, null);
    result.gaps().forEach(primary::addGap);
  }

  /** Call after all scans have ended, since a key that migrates is miscounted on two nodes. */
  ShardCollector finish() {
    if (keyspace != null) {
      checkPrimaryUnchanged();
    }
    if (keyspace != null
        && (hasFailure(primary.buildSnapshot().gaps())
            || keyspace.coverage() == KeyspaceStats.Coverage.PARTIAL)) {
      keyspace = markPartial(keyspace);
    }
    // If the scan was aborted to protect the node, key inspection is skipped: it sends the same
    // commands.
    boolean mayInspect =
        config.isEnabled(CollectionGap.Source.SCAN)
            && !cancellation.isCancelled()
            && !primary.hasGap(CollectionGap.Source.SCAN);
    primary.setKeyspace(keyspace, scansReplica());
    primary.aggregateTraffic(keyspace, mayInspect);
    replicas.forEach(replica -> replica.aggregateTraffic(keyspace, mayInspect));
    if (keyspace != null) {
      primary.downgradeNodeGap();
    }
    return this;
  }

  /** Adds a gap if the primary restarted, failed over or changed slots since discovery. */
  void checkPrimaryUnchanged() {
    if (!cancellation.isCancelled()) {
      detectPrimaryChange()
          .ifPresent(reason ->
              primary.addGap(
                  new CollectionGap(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED, reason)));
    }
  }

  private static boolean hasFailure(List<CollectionGap> gaps) {
    return gaps.stream()
        .anyMatch(gap ->
            gap.source() == CollectionGap.Source.SCAN
                && gap.kind() != CollectionGap.Kind.CUT_SHORT);
  }

  private KeyspaceScanner.ScanResult scanSelectedNode(
      DeploymentLayout layout, List<NodeIdentity> members, ProgressListener progress) {
    CollectionGap abortGap =
        cancellation.isCancelled()
            ? new CollectionGap(
                CollectionGap.Source.SCAN, CollectionGap.Kind.CUT_SHORT, cancellation.getReason())
            : sampleResult.abortGap();
    if (abortGap != null) {
      return new KeyspaceScanner.ScanResult(null, List.of(abortGap));
    }
    ScanTarget target =
        createTarget(layout, members, !scansReplica() && primary.needsLfuCounters());
    return KeyspaceScanner.scan(
        target, config.scanSettings(), sampleResult.sample(), cancellation, progress);
  }

  private ScanTarget createTarget(
      DeploymentLayout layout, List<NodeIdentity> members, boolean readsFrequencies) {
    return new ScanTarget(
        scanNode.getConnection().getEndpoint(),
        primary.getIdentity(),
        layout,
        members,
        primary.getOpenSlots(),
        readsFrequencies,
        scansReplica() && primary.isReadable() ? primary::readReplicationOffset : null);
  }

  /**
   * Describes a restart, failover or slot migration since discovery, which invalidates the scan.
   */
  private Optional<String> detectPrimaryChange() {
    if (!primary.isReadable()
        || primary.hasGap(CollectionGap.Source.SCAN)
        || primary.getInfo().fields().isEmpty()) {
      return Optional.empty();
    }
    ReconnectingConnection connection = primary.getConnection();
    try {
      return connection.execute(this::detectPrimaryChange);
    } catch (ServerException e) {
      // Outside a cluster no keys can have moved, so a scan that had ended still stands.
      // A denied command or an expired login is no evidence of a change either.
      boolean isDenied = e.getKind() == ErrorKind.REFUSED || e.getKind() == ErrorKind.AUTH;
      return primary.getIdentity().id() == null || isDenied
          ? Optional.empty()
          : Optional.of("after it, " + e.getMessage());
    } finally {
      connection.release();
    }
  }

  private Optional<String> detectPrimaryChange(Connection connection) {
    InfoReply currentInfo = InfoReply.read(connection);
    if (!currentInfo.getString("run_id").equals(primary.getInfo().getString("run_id"))) {
      return Optional.of("the server restarted during the audit");
    } else if (primary.isDemoted(currentInfo)) {
      return Optional.of(NodeCollector.DEMOTED_REASON);
    } else if (primary.getIdentity().id() == null) {
      return Optional.empty();
    }
    return ClusterNodes.read(connection, primary.getConnection().getEndpoint().getAddress())
        .getOwnSlots()
        .filter(slots -> !slots.equals(primary.getIdentity().slots()))
        .map(_ -> "slots moved during the audit, so keys may be missed or counted twice");
  }

  /**
   * Returns a PARTIAL copy: the listed keys exist, but totals and misplaced keys must not be
   * evaluated.
   */
  private static KeyspaceStats markPartial(KeyspaceStats scannedKeyspace) {
    return new KeyspaceStats(
        KeyspaceStats.Coverage.PARTIAL,
        scannedKeyspace.sized(),
        scannedKeyspace.keysRead(),
        scannedKeyspace.keys(),
        scannedKeyspace.bytes(),
        scannedKeyspace.bytesError(),
        scannedKeyspace.databases(),
        scannedKeyspace.slots(),
        scannedKeyspace.largestKeys(),
        scannedKeyspace.tags(),
        scannedKeyspace.shapes(),
        scannedKeyspace.sizes(),
        scannedKeyspace.sample(),
        null,
        scannedKeyspace.frequentKeys());
  }
}
