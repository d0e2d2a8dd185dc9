package dev.skewscope.model.snapshot;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One server and the data from each source. If a source is null or partial, {@code gaps} has the
 * reason.
 *
 * @param keyspaceSource the origin of {@code keyspace}; null if there is no keyspace
 * @param trafficSource the origin of {@code traffic}; null if there is no traffic
 * @param serverKeys null if the server tracked nothing by key
 */
public record NodeSnapshot(
    NodeIdentity member,
    @Nullable ServerInfo server,
    @Nullable CounterDeltas activity,
    @Nullable ClientBufferStats clients,
    @Nullable ClusterView clusterView,
    @Nullable KeyspaceStats keyspace,
    @Nullable TrafficStats traffic,
    List<CollectionGap> gaps,
    @Nullable SourceInfo keyspaceSource,
    @Nullable SourceInfo trafficSource,
    @Nullable ServerKeyStats serverKeys) {

  /**
   * A node whose {@code keyspace} is from a live scan, and whose {@code traffic} is from MONITOR.
   */
  public NodeSnapshot(
      NodeIdentity member,
      @Nullable ServerInfo server,
      @Nullable CounterDeltas activity,
      @Nullable ClientBufferStats clients,
      @Nullable ClusterView clusterView,
      @Nullable KeyspaceStats keyspace,
      @Nullable TrafficStats traffic,
      List<CollectionGap> gaps) {
    this(
        member,
        server,
        activity,
        clients,
        clusterView,
        keyspace,
        traffic,
        gaps,
        keyspace == null ? null : SourceInfo.ofScan(keyspace.coverage()),
        traffic == null ? null : SourceInfo.MONITOR,
        null);
  }

  /** Creates a node with an identity and no collected data. */
  public static NodeSnapshot createUncollected(NodeIdentity identity, List<CollectionGap> gaps) {
    return new NodeSnapshot(identity, null, null, null, null, null, null, gaps);
  }

  public NodeSnapshot withServer(ServerInfo newServer) {
    return new NodeSnapshot(
        member,
        newServer,
        activity,
        clients,
        clusterView,
        keyspace,
        traffic,
        gaps,
        keyspaceSource,
        trafficSource,
        serverKeys);
  }

  public NodeSnapshot withKeyspace(KeyspaceStats newKeyspace, SourceInfo source) {
    return new NodeSnapshot(
        member,
        server,
        activity,
        clients,
        clusterView,
        newKeyspace,
        traffic,
        gaps,
        source,
        trafficSource,
        serverKeys);
  }

  public NodeSnapshot withTraffic(TrafficStats newTraffic, SourceInfo source) {
    return new NodeSnapshot(
        member,
        server,
        activity,
        clients,
        clusterView,
        keyspace,
        newTraffic,
        gaps,
        keyspaceSource,
        source,
        serverKeys);
  }

  public NodeSnapshot withActivity(
      @Nullable CounterDeltas newActivity, List<CollectionGap> newGaps) {
    return new NodeSnapshot(
        member,
        server,
        newActivity,
        clients,
        clusterView,
        keyspace,
        traffic,
        newGaps,
        keyspaceSource,
        trafficSource,
        serverKeys);
  }

  public NodeSnapshot withServerKeys(@Nullable ServerKeyStats newServerKeys) {
    return new NodeSnapshot(
        member,
        server,
        activity,
        clients,
        clusterView,
        keyspace,
        traffic,
        gaps,
        keyspaceSource,
        trafficSource,
        newServerKeys);
  }

  /** {@code serverKeys}, or an empty value in place of null. */
  public ServerKeyStats getServerKeyStats() {
    return serverKeys == null ? ServerKeyStats.EMPTY : serverKeys;
  }

  /** Whether {@code traffic} is from a MONITOR log or a packet capture. */
  public boolean hasCapturedTraffic() {
    return trafficSource != null && trafficSource.kind().isCapture();
  }

  public NodeSnapshot withMember(NodeIdentity newMember) {
    return new NodeSnapshot(
        newMember,
        server,
        activity,
        clients,
        clusterView,
        keyspace,
        traffic,
        gaps,
        keyspaceSource,
        trafficSource,
        serverKeys);
  }

  public String getAddress() {
    return member.address();
  }

  public boolean isPrimary() {
    return member.role() == NodeIdentity.Role.PRIMARY;
  }

  /** Returns the reason why {@code source} is missing or partial on this node, if it is. */
  public Optional<CollectionGap> findGap(CollectionGap.Source source) {
    return gaps.stream()
        .filter(gap -> gap.source() == source || gap.source() == CollectionGap.Source.NODE)
        .findFirst();
  }

  /** The error replies with {@code prefix} per second; 0 if they were not observed. */
  public double getErrorRate(CounterDeltas.ErrorPrefix prefix) {
    return activity == null || activity.failures() == null
        ? 0
        : activity.failures().getErrorCount(prefix) / activity.seconds();
  }

  /** Whether {@code keyspace} is from an RDB file. */
  public boolean isFromRdbFile() {
    return keyspaceSource != null && keyspaceSource.kind() == SourceInfo.Kind.RDB_FILE;
  }
}
