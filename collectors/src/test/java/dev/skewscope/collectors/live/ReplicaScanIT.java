package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReplicaScanIT {
  /** At a maximum load of 1%, the primary's scan of this many keys takes over a minute. */
  private static final int KEY_COUNT = 160_000;

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void scansReplicaOnlyIfPrimaryScanIsLong() {
    TestServer primary = env.startServer();
    primary.load(
        IntStream.range(0, KEY_COUNT).mapToObj(index -> command("SET", "item:" + index, "v")));
    TestServer replica = env.startReplica(primary);
    env.startTraffic(TestDeployment.of(primary), List.of(command("SET", "item:1", "w")), 500);

    NodeSnapshot longScan =
        TestCollections.collect(createConfig(primary, 0.01, ReplicaPreference.AUTOMATIC))
            .getPrimaries()
            .getFirst();

    assertThat(longScan.keyspaceSource())
        .isEqualTo(new SourceInfo(SourceInfo.Kind.REPLICA_SCAN, SourceInfo.Accuracy.EXACT));
    assertThat(longScan.keyspace().keys()).isEqualTo(KEY_COUNT);
    assertThat(primary.countCalls("scan")).isZero();

    long replicaScanCalls = replica.countCalls("scan");
    Snapshot shortScan = collectUntilScan(createConfig(primary, 1, ReplicaPreference.AUTOMATIC));
    assertThat(shortScan.countReplicaScans()).isZero();
    assertThat(replica.countCalls("scan")).isEqualTo(replicaScanCalls);

    // A scan that never starts leaves the preliminary estimate, here from the primary.
    NodeSnapshot estimatedNode =
        collectUntilScan(createConfig(primary, 0.1, ReplicaPreference.NEVER))
            .getPrimaries()
            .getFirst();
    assertThat(estimatedNode.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.SAMPLED);
    assertThat(estimatedNode.keyspace().keys()).isEqualTo(KEY_COUNT);
    assertThat(estimatedNode.findGap(CollectionGap.Source.SCAN).orElseThrow().kind())
        .isEqualTo(CollectionGap.Kind.CUT_SHORT);
    assertThat(replica.countCalls("scan")).isEqualTo(replicaScanCalls);
  }

  private static Snapshot collectUntilScan(CollectionConfig config) {
    return TestCollections.collectWithHook(config, "Scanning", token -> token.cancel("stopped"));
  }

  private static CollectionConfig createConfig(
      TestServer primary, double maxLoad, ReplicaPreference preference) {
    return new CollectionConfig(
        ConnectionConfig.of(primary.getUri()),
        ConnectionFactory.DEFAULT_TIMEOUT,
        Duration.ofSeconds(1),
        Set.of(CollectionGap.Source.MONITOR),
        new ScanSettings(false, maxLoad, List.of(), false),
        preference,
        CollectionPartition.ALL,
        Map.of());
  }
}
