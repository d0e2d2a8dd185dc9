package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.findLargestKeyDetail;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.ShardingScheme;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyOwnershipIT {
  private static final int SLOT = HashSlots.of(TestClient.toBytes("moving"));

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();
  private TestDeployment cluster;
  private TestServer source;
  private TestServer target;

  @Test
  void countsPartiallyMigratedSlotOnce() {
    startCluster(1);
    cluster.createBigHash("{moving}:0", 50_000, 5);
    long bigBytes = source.getMemoryUsage("{moving}:0");
    beginSlotMigration();
    migrateKeys(0, 150);
    scanner.openSlots = Set.of(SLOT);

    for (TestServer primary : cluster.primaries()) {
      TestServer replica = cluster.replicas().get(cluster.primaries().indexOf(primary));
      replica.waitForSync(primary);
      for (TestServer scannedServer : List.of(primary, replica)) {
        KeyspaceStats keyspace =
            requireComplete(scanner.scan(cluster, primary, scannedServer.getPort()));
        assertThat(keyspace.keys()).isEqualTo(scannedServer.callForLong("DBSIZE"));
        assertThat(keyspace.strays().keys()).isZero();
        assertThat(keyspace.bytes()).isPositive();
      }
    }
    KeyspaceStats importing = requireComplete(scanner.scan(cluster, target));
    assertThat(findLargestKeyDetail(importing, "{moving}:0").length()).isEqualTo(50_000);
    assertThat(findLargestKeyDetail(importing, "{moving}:0").bytes()).isGreaterThan(bigBytes / 2);
  }

  @Test
  void reportsKeysOfAbortedMigrationAsMisplaced() {
    startCluster(0);
    beginSlotMigration();
    migrateKeys(1, 151);
    cluster.primaries().forEach(node -> node.call("CLUSTER", "SETSLOT", SLOT, "STABLE"));

    KeyspaceStats keyspace = requireComplete(scanner.scan(cluster, target));

    assertThat(keyspace.strays().keys()).isEqualTo(150);
    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.FULL);
  }

  @Test
  void reportsMigrationDuringScan() {
    startCluster(0);
    scanner.runAfterKeys(
        1,
        () -> {
          beginSlotMigration();
          migrateKeys(1, 400);
        });

    KeyspaceScanner.ScanResult result = scanner.scan(cluster, source);

    assertThat(result.gaps())
        .extracting(CollectionGap::reason)
        .singleElement()
        .asString()
        .contains("migrated");
    assertThat(result.keyspace().strays().keys()).isZero();
  }

  @Test
  void continuesScanThroughFailover() {
    startCluster(1);
    TestServer replica = cluster.replicas().get(cluster.primaries().indexOf(source));
    replica.waitForSync(source);
    scanner.runAfterKeys(
        1,
        () -> {
          // A replica refuses this while it reconnects its cluster bus link.
          TestEnvironment.waitUntil(
              "the failover to start", () -> replica.call("CLUSTER", "FAILOVER") != null);
          TestEnvironment.waitUntil(
              "the failover", () -> source.readInfo().get("role").equals("slave"));
          source.waitForSync(replica);
        });

    assertThat(requireComplete(scanner.scan(cluster, source)).keys())
        .isEqualTo(replica.callForLong("DBSIZE"));
  }

  @Test
  void countsKeysWhenClusterIsDown() {
    startCluster(0);
    source.call("CLUSTER", "DELSLOTS", cluster.slotOwners().indexOf(source));
    TestEnvironment.waitUntil(
        "the cluster to go down", () -> source.callForString("CLUSTER", "INFO").contains(":fail"));

    KeyspaceScanner.ScanResult result = scanner.scan(cluster, source);

    assertThat(result.keyspace().sized()).isFalse();
    assertThat(result.keyspace().keys()).isBetween(2_000L, source.callForLong("DBSIZE"));
    assertThat(result.gaps().get(0).reason()).contains("CLUSTERDOWN");
  }

  @Test
  void detectsMisplacedKeysByShardingScheme() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 1_000, 1));
    ShardingScheme scheme =
        new ShardingScheme(
            "modula",
            "fnv1a_64",
            null,
            0,
            0,
            List.of(
                new ShardingScheme.Shard("a", node.getAddress(), 1),
                new ShardingScheme.Shard("b", "b:1", 1)));
    long expectedMisplaced =
        node.scanKeys().stream()
            .filter(key -> Placement.of(scheme).findNodeByKey(key) == 1)
            .count();
    NodeIdentity identity = ScanFixture.createIdentity(node, List.of());

    KeyspaceStats keyspace =
        requireComplete(
            scanner.scan(
                node.getPort(),
                identity,
                new DeploymentLayout(DeploymentLayout.Kind.SHARDS, scheme),
                List.of(identity)));

    assertThat(keyspace.strays().keys()).isEqualTo(expectedMisplaced).isBetween(400L, 600L);
  }

  private void startCluster(int replicasPerPrimary) {
    cluster = env.startCluster(List.of(1, 1), replicasPerPrimary);
    cluster.load(createSetCommands("item:", 6_000, 1));
    cluster.load(createSetCommands("{moving}:", 400, 1));
    cluster.call("DEL", "{moving}:0");
    source = cluster.findOwner("moving");
    target = cluster.getPrimary(1 - cluster.primaries().indexOf(source));
  }

  private void beginSlotMigration() {
    target.call("CLUSTER", "SETSLOT", SLOT, "IMPORTING", source.getNodeId());
    source.call("CLUSTER", "SETSLOT", SLOT, "MIGRATING", target.getNodeId());
  }

  private void migrateKeys(int from, int to) {
    List<Object> arguments =
        new ArrayList<>(List.of("MIGRATE", "127.0.0.1", target.getPort(), "", 0, 60_000, "KEYS"));
    IntStream.range(from, to).forEach(index -> arguments.add("{moving}:" + index));
    source.call(arguments.toArray());
  }
}
