package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/** Runs collections and queries their snapshots, for tests. */
final class TestCollections {
  private TestCollections() {}

  static Snapshot collect(String... targets) {
    return collect(CollectionConfig.of(ConnectionConfig.of(targets), Duration.ZERO));
  }

  static Snapshot collectWithObservation(int seconds, String... targets) {
    return collect(CollectionConfig.of(ConnectionConfig.of(targets), Duration.ofSeconds(seconds)));
  }

  static Snapshot collect(CollectionConfig config) {
    return new LiveSnapshotSource(config)
        .collect(new CollectionContext("dev", ProgressListener.NONE, new CancellationToken()));
  }

  /** Runs {@code action} when the phase whose name starts with {@code phasePrefix} begins. */
  static Snapshot collectWithHook(
      CollectionConfig config, String phasePrefix, Consumer<CancellationToken> action) {
    CancellationToken cancellation = new CancellationToken();
    ProgressListener hook =
        new ProgressListener() {
          @Override
          public void beginPhase(String name, long total) {
            if (name.startsWith(phasePrefix)) {
              action.accept(cancellation);
            }
          }
        };
    return new LiveSnapshotSource(config).collect(new CollectionContext("dev", hook, cancellation));
  }

  static CollectionConfig createConfig(
      String target,
      Duration observeDuration,
      Duration timeout,
      boolean preferReplicas,
      CollectionPartition partition,
      CollectionGap.Source... skippedSources) {
    return new CollectionConfig(
        ConnectionConfig.of(target),
        timeout,
        observeDuration,
        Set.of(skippedSources),
        ScanSettings.DEFAULT,
        preferReplicas ? ReplicaPreference.ALWAYS : ReplicaPreference.AUTOMATIC,
        partition,
        Map.of());
  }

  static CollectionConfig createConfigSkipping(
      String target, int seconds, CollectionGap.Source... skippedSources) {
    return createConfig(
        target,
        Duration.ofSeconds(seconds),
        ConnectionFactory.DEFAULT_TIMEOUT,
        false,
        CollectionPartition.ALL,
        skippedSources);
  }

  static NodeSnapshot findNode(Snapshot snapshot, TestServer node) {
    return snapshot.nodes().stream()
        .filter(candidate -> candidate.getAddress().equals(node.getAddress()))
        .findFirst()
        .orElseThrow();
  }

  /** All gaps except those that an option requested. */
  static List<CollectionGap> getUnexpectedGaps(NodeSnapshot node) {
    return node.gaps().stream().filter(gap -> gap.kind() != CollectionGap.Kind.SKIPPED).toList();
  }

  static List<CollectionGap> getUnexpectedGaps(Snapshot snapshot) {
    return snapshot.nodes().stream().flatMap(node -> getUnexpectedGaps(node).stream()).toList();
  }

  static long countKeys(Snapshot snapshot) {
    return snapshot.nodes().stream()
        .map(NodeSnapshot::keyspace)
        .filter(Objects::nonNull)
        .mapToLong(KeyspaceStats::keys)
        .sum();
  }
}
