package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectionFailuresIT {
  private static final String[] PARTIAL_COVERAGE = {"--cluster-require-full-coverage", "no"};

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void collectsHealthyNodesWhenOthersAreDownFullOrBusy() {
    TestDeployment cluster =
        env.startCluster(
            List.of(1, 1, 1, 1), 0, "--cluster-node-timeout", "600000", "--lua-time-limit", "1");
    cluster.populate(1, 2000);
    cluster.getPrimary(1).kill();
    cluster.getPrimary(2).call("CONFIG", "SET", "maxclients", 1);
    startEndlessScript(cluster.getPrimary(3));
    Snapshot snapshot = TestCollections.collect(cluster.getUri());
    assertThat(TestCollections.countKeys(snapshot))
        .isEqualTo(cluster.getPrimary(0).callForLong("DBSIZE"));
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .allMatch(gap ->
            gap.source() == CollectionGap.Source.NODE && gap.kind() == CollectionGap.Kind.FAILED)
        .extracting(CollectionGap::reason)
        .containsExactly(
            "connection refused", "it has reached maxclients", "it is busy running a script");
  }

  @Test
  void reportsLoadingServerAsGap() {
    // A loading server answers once for every 2 MiB that it reads.
    TestDeployment loading =
        env.startStandalone("--key-load-delay", "500000", "--rdbcompression", "no");
    loading.load(
        IntStream.range(0, 40).mapToObj(index -> command("SETRANGE", "k" + index, 2 << 20, "v")));
    loading.getPrimary(0).call("SAVE");
    loading.getPrimary(0).restart();
    NodeSnapshot node =
        TestCollections.findNode(
            TestCollections.collect(loading.getUri(), env.startServer().getUri()),
            loading.getPrimary(0));
    assertThat(node.server()).isNull();
    assertThat(TestCollections.getUnexpectedGaps(node))
        .extracting(CollectionGap::reason)
        .containsExactly("it is still loading its data");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Connecting", "Watching", "Scanning"})
  void timesOutOnNodeSuspendedInAnyPhase(String phase) {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0, PARTIAL_COVERAGE);
    cluster.populate(1, 1000);
    CollectionConfig config =
        TestCollections.createConfig(
            cluster.getUri(),
            Duration.ofSeconds(1),
            Duration.ofSeconds(2),
            false,
            CollectionPartition.ALL);
    Snapshot snapshot =
        TestCollections.collectWithHook(config, phase, _ -> cluster.getPrimary(1).suspend());
    assertThat(TestCollections.countKeys(snapshot))
        .isEqualTo(cluster.getPrimary(0).callForLong("DBSIZE"));
    assertThat(
            TestCollections.getUnexpectedGaps(
                TestCollections.findNode(snapshot, cluster.getPrimary(1))))
        .anyMatch(gap ->
            gap.kind() == CollectionGap.Kind.FAILED && gap.reason().contains("did not reply"));
  }

  @Test
  void reconnectsAfterDisconnectDuringObservation() {
    TestDeployment server = env.startStandalone();
    server.populate(1, 500);
    TestProxy proxy = env.startProxy(server.getPrimary(0));
    proxy.runAfterReplyBytes(30_000, proxy::disconnectAll);
    Snapshot snapshot =
        TestCollections.collect(
            TestCollections.createConfigSkipping(proxy.getUri(), 1, CollectionGap.Source.MONITOR));
    assertThat(TestCollections.getUnexpectedGaps(snapshot)).isEmpty();
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(500);
  }

  @Test
  void marksShardIncompleteAfterFailover() {
    TestDeployment cluster = env.startCluster(List.of(1), 1);
    cluster.populate(1, 500);
    Snapshot snapshot =
        TestCollections.collectWithHook(
            CollectionConfig.of(ConnectionConfig.of(cluster.getUri()), Duration.ZERO),
            "Scanning",
            _ -> {
              cluster.replicas().get(0).call("CLUSTER", "FAILOVER", "TAKEOVER");
              TestEnvironment.waitUntil(
                  "the demotion",
                  () -> "up".equals(cluster.getPrimary(0).readInfo().get("master_link_status")));
            });
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .anyMatch(gap ->
            gap.source() == CollectionGap.Source.SCAN && gap.kind() == CollectionGap.Kind.FAILED);
    assertPartialKeyspace(TestCollections.findNode(snapshot, cluster.getPrimary(0)));
  }

  @Test
  void marksBothNodesIncompleteAfterSlotMigration() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0);
    cluster.populate(1, 500);
    cluster.call("SET", "user:1", "v");
    TestServer source = cluster.getPrimary(1);
    TestServer target = cluster.getPrimary(0);
    Snapshot snapshot =
        TestCollections.collectWithHook(
            CollectionConfig.of(ConnectionConfig.of(cluster.getUri()), Duration.ZERO),
            "Scanning",
            _ -> {
              target.call("CLUSTER", "SETSLOT", 10_778, "IMPORTING", source.getNodeId());
              source.call("CLUSTER", "SETSLOT", 10_778, "MIGRATING", target.getNodeId());
              for (Object key : (List<?>) source.call("CLUSTER", "GETKEYSINSLOT", 10_778, 99)) {
                source.call("MIGRATE", "127.0.0.1", target.getPort(), key, 0, 60_000);
              }
              cluster
                  .getNodes()
                  .forEach(
                      node -> node.call("CLUSTER", "SETSLOT", 10_778, "NODE", target.getNodeId()));
            });
    for (NodeSnapshot node : snapshot.nodes()) {
      assertThat(TestCollections.getUnexpectedGaps(node))
          .extracting(CollectionGap::source, CollectionGap::kind)
          .containsExactly(tuple(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED));
      assertPartialKeyspace(node);
    }
  }

  @Test
  void cancellationKeepsPartialDataAndClosesConnections() {
    TestServer node = env.startServer();
    Snapshot snapshot =
        TestCollections.collectWithHook(
            CollectionConfig.of(ConnectionConfig.of(node.getUri()), Duration.ofHours(1)),
            "Watching",
            cancellation -> cancellation.cancel("told to"));
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .isNotEmpty()
        .extracting(CollectionGap::kind, CollectionGap::reason)
        .containsOnly(tuple(CollectionGap.Kind.CUT_SHORT, "told to"));
    TestEnvironment.waitUntil("our connections to close", () -> node.listClients().size() == 1);
  }

  @Test
  void collectsRemainingSourcesWhenCommandsAreDisabled() {
    List<String> options = new ArrayList<>();
    for (String command :
        List.of("CONFIG", "MEMORY", "MONITOR", "CLIENT", "SLOWLOG", "COMMAND", "OBJECT")) {
      options.addAll(List.of("--rename-command", command, ""));
    }
    TestDeployment server = env.startStandalone(options.toArray(String[]::new));
    env.startTraffic(server, server.populate(1, 500), 200);
    NodeSnapshot node = TestCollections.collectWithObservation(1, server.getUri()).nodes().get(0);
    assertThat(node.keyspace().keys()).isEqualTo(500);
    assertThat(node.activity().commands()).isPositive();
    assertThat(node.server().settings()).containsKey("maxmemory-policy");
    assertThat(TestCollections.getUnexpectedGaps(node))
        .allMatch(gap -> gap.kind() == CollectionGap.Kind.REFUSED)
        .extracting(CollectionGap::source)
        .contains(
            CollectionGap.Source.CONFIG,
            CollectionGap.Source.MEMORY_USAGE,
            CollectionGap.Source.MONITOR,
            CollectionGap.Source.CLIENT_LIST,
            CollectionGap.Source.SLOWLOG);
  }

  @Test
  void scansWhenInfoIsDenied() {
    TestDeployment server = env.startStandalone();
    server.populate(1, 500);
    server.getPrimary(0).call("ACL", "SETUSER", "blind", "on", ">pw", "~*", "+@all", "-info");
    Snapshot snapshot = TestCollections.collect("blind:pw@" + server.getPrimary(0).getAddress());
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(500);
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .extracting(CollectionGap::reason)
        .contains("this user may not run INFO");
  }

  private void startEndlessScript(TestServer node) {
    env.openStalledClient(node, List.of(command("EVAL", "while true do end", 0)));
    TestEnvironment.waitUntil(
        "the script to run long",
        () -> catchThrowableOfType(TestClient.ServerError.class, () -> node.call("PING")) != null);
  }

  private static void assertPartialKeyspace(NodeSnapshot node) {
    if (node.keyspace() != null) {
      assertThat(node.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.PARTIAL);
      assertThat(node.keyspace().strays()).isNull();
    }
  }
}
