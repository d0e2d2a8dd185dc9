package dev.skewscope.collectors.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.live.topology.AddressMap;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.live.topology.TargetUri;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TopologyDiscoveryIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void discoversAndPartitionsClusterIdenticallyFromAnySeed() {
    TestDeployment cluster = env.startCluster(List.of(2, 1, 1), 1);
    cluster.populate(1, 3000);
    Snapshot first = TestCollections.collect(cluster.getUri());
    assertThat(TestCollections.getUnexpectedGaps(first)).isEmpty();
    assertThat(TestCollections.countKeys(first)).isEqualTo(3000);
    assertThat(first.getPrimaries())
        .extracting(node -> node.member().getSlotCount())
        .containsExactly(8192, 4096, 4096);
    assertThat(first.getPrimaries())
        .allMatch(node -> first.getReplicas(node).size() == 1 && node.clusterView().stateOk());

    String replica = cluster.replicas().get(1).getUri();
    Snapshot second =
        TestCollections.collect(
            replica, "localhost:" + cluster.getPrimary(0).getPort(), cluster.getUri());
    assertThat(getIdentities(second)).isEqualTo(getIdentities(first));
    assertThat(TestCollections.countKeys(second)).isEqualTo(3000);

    Snapshot firstPart = collectPartition(cluster.getUri(), 1);
    Snapshot secondPart = collectPartition(replica, 2);
    assertThat(firstPart.nodes())
        .extracting(node -> node.server() != null)
        .containsExactly(true, true, false, false, true, true);
    assertThat(TestCollections.getUnexpectedGaps(firstPart))
        .extracting(CollectionGap::kind)
        .containsOnly(CollectionGap.Kind.ELSEWHERE);
    assertThat(TestCollections.countKeys(firstPart) + TestCollections.countKeys(secondPart))
        .isEqualTo(3000);
  }

  @Test
  void preferReplicasSendsNoScanToPrimary() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 1);
    cluster.populate(2, 2000);
    IntStream.range(0, 2)
        .forEach(index -> cluster.replicas().get(index).waitForSync(cluster.getPrimary(index)));
    Snapshot snapshot =
        TestCollections.collect(
            TestCollections.createConfig(
                cluster.getUri(),
                Duration.ZERO,
                ConnectionFactory.DEFAULT_TIMEOUT,
                true,
                CollectionPartition.ALL));
    assertThat(TestCollections.getUnexpectedGaps(snapshot)).isEmpty();
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(2000);
    assertThat(cluster.primaries())
        .allMatch(node -> node.countCalls("scan") + node.countCalls("memory") == 0);
  }

  @Test
  void deduplicatesStandaloneShardsAcrossAddresses() {
    TestDeployment firstShard = env.startStandalone();
    TestDeployment secondShard = env.startStandalone();
    firstShard.populate(1, 100);
    secondShard.populate(2, 200);
    TestServer replica = env.startReplica(firstShard.getPrimary(0));
    TestServer chainedServer = env.startReplica(replica);
    Snapshot snapshot =
        TestCollections.collect(
            chainedServer.getUri(),
            firstShard.getUri(),
            firstShard.getPrimary(0).getUnixSocket().toString(),
            secondShard.getUri(),
            "localhost:" + secondShard.getPrimary(0).getPort());
    assertThat(snapshot.layout().kind()).isEqualTo(DeploymentLayout.Kind.SHARDS);
    assertThat(snapshot.getPrimaries())
        .extracting(NodeSnapshot::getAddress)
        .containsExactly(
            firstShard.getPrimary(0).getAddress(), secondShard.getPrimary(0).getAddress());
    assertThat(snapshot.getReplicas(snapshot.getPrimaries().get(0)))
        .extracting(NodeSnapshot::getAddress)
        .containsExactlyInAnyOrder(replica.getAddress(), chainedServer.getAddress());
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(300);
  }

  @Test
  void scansTargetReplicaEvenIfPrimaryIsDown() {
    TestDeployment server = env.startStandalone();
    server.populate(1, 100);
    TestServer replica = env.startReplica(server.getPrimary(0));
    Snapshot snapshot = TestCollections.collect(replica.getUri());
    assertThat(TestCollections.findNode(snapshot, server.getPrimary(0)).keyspace().keys())
        .isEqualTo(100);
    assertThat(server.getPrimary(0).countCalls("scan")).isZero();

    server.getPrimary(0).kill();
    NodeSnapshot primary =
        TestCollections.findNode(TestCollections.collect(replica.getUri()), server.getPrimary(0));
    assertThat(primary.keyspace().keys()).isEqualTo(100);
    assertThat(TestCollections.getUnexpectedGaps(primary))
        .extracting(CollectionGap::kind)
        .containsExactly(CollectionGap.Kind.FAILED);
  }

  @Test
  void rejectsTargetsFromDifferentDeployments() {
    String cluster = env.startCluster(List.of(1), 0).getUri();
    String otherCluster = env.startCluster(List.of(1), 0).getUri();
    assertThatThrownBy(() -> TestCollections.collect(cluster, otherCluster))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("different clusters");
    assertThatThrownBy(() -> TestCollections.collect(cluster, env.startServer().getUri()))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("is a standalone server");
  }

  @Test
  void discoversPrimariesThroughSentinel() throws IOException {
    TestDeployment cache = env.startStandalone("--requirepass", "secret");
    TestDeployment queue = env.startStandalone("--requirepass", "secret");
    cache.populate(1, 100);
    int port = env.reservePort();
    Path config = env.getDirectory().resolve("sentinel.conf");
    Files.writeString(
        config,
        "port %d\nbind 127.0.0.1\nsentinel monitor cache 127.0.0.1 %d 1\nsentinel monitor queue 127.0.0.1 %d 1\n"
            .formatted(port, cache.getPrimary(0).getPort(), queue.getPrimary(0).getPort()));
    env.startProcess(
        env.getDirectory().resolve("log"),
        List.of(
            TestEnvironment.findServerExecutable().toString(), config.toString(), "--sentinel"));
    TestEnvironment.waitUntil(
        "the Sentinel",
        () -> env.register(new TestClient(port)).callForString("PING").equals("PONG"));
    String uri =
        "redis-sentinel://default:secret@127.0.0.1:" + env.reservePort() + ",127.0.0.1:" + port;

    Snapshot snapshot = TestCollections.collect(uri + "#cache");
    assertThat(snapshot.nodes())
        .extracting(NodeSnapshot::getAddress, node -> node.member().shard())
        .containsExactly(tuple(cache.getPrimary(0).getAddress(), "cache"));
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(100);
    assertThat(TestCollections.collect(uri + "#cache,queue").getPrimaries()).hasSize(2);
    assertThatThrownBy(() -> TestCollections.collect(uri))
        .hasMessageContaining("monitors cache, queue");
    assertThatThrownBy(() -> TestCollections.collect(uri + "#cash"))
        .hasMessageContaining("does not monitor cash");
  }

  @Test
  void suggestsAddressMapAndVerifiesMappedNodeIdentity() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0);
    cluster.populate(3, 1000);
    TestServer unreachableNode = cluster.getPrimary(1);
    int announcedPort = env.reservePort();
    unreachableNode.call(
        "CONFIG", "SET", "cluster-announce-bus-port", unreachableNode.getPort() + 10_000);
    unreachableNode.call("CONFIG", "SET", "cluster-announce-port", announcedPort);
    TestEnvironment.waitUntil(
        "the new port to spread",
        () ->
            cluster
                .getPrimary(0)
                .callForString("CLUSTER", "NODES")
                .matches("(?s).*:" + announcedPort + "@[^\n]* connected.*"));

    assertThat(TestCollections.getUnexpectedGaps(TestCollections.collect(cluster.getUri())))
        .singleElement()
        .satisfies(gap -> assertThat(gap.reason()).contains("connection refused", "--map"));
    Snapshot mappedSnapshot =
        collectWithAddressMap(
            cluster.getUri(), "127.0.0.1:" + announcedPort + "=" + unreachableNode.getAddress());
    assertThat(TestCollections.countKeys(mappedSnapshot)).isEqualTo(1000);
    assertThat(mappedSnapshot.getPrimaries().get(1).getAddress())
        .isEqualTo("127.0.0.1:" + announcedPort);
    Snapshot mismappedSnapshot =
        collectWithAddressMap(cluster.getUri(), "*=" + cluster.getPrimary(0).getAddress());
    assertThat(TestCollections.getUnexpectedGaps(mismappedSnapshot).get(0).reason())
        .contains("a different server");
    assertThat(TestCollections.countKeys(mismappedSnapshot))
        .isEqualTo(cluster.getPrimary(0).callForLong("DBSIZE"));
  }

  @Test
  void connectsToAnnouncedHostname() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0);
    TestServer hostnameNode = cluster.getPrimary(1);
    boolean supportsHostnames =
        !((List<?>) hostnameNode.call("CONFIG", "GET", "cluster-announce-hostname")).isEmpty();
    if (supportsHostnames) {
      hostnameNode.call("CONFIG", "SET", "cluster-announce-hostname", "localhost");
      TestEnvironment.waitUntil(
          "the name to spread",
          () -> cluster.getPrimary(0).callForString("CLUSTER", "NODES").contains(",localhost"));
    }
    assertThat(TestCollections.getUnexpectedGaps(TestCollections.collect(cluster.getUri())))
        .isEmpty();
    TestProxy tunnel = env.startProxy(hostnameNode);
    Snapshot snapshot = collectWithAddressMap(cluster.getUri(), "localhost=" + tunnel.getAddress());
    assertThat(TestCollections.findNode(snapshot, hostnameNode).server()).isNotNull();
    assertThat(tunnel.getConnectionCount() > 0).isEqualTo(supportsHostnames);
  }

  @Test
  void fallsBackToClusterSlotsWhenClusterNodesIsDenied() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 0);
    cluster.populate(4, 1000);
    for (TestServer node : cluster.getNodes()) {
      node.call("ACL", "SETUSER", "few", "on", ">pw", "~*", "+@all", "-cluster", "+cluster|slots");
      node.call("ACL", "SETUSER", "none", "on", ">pw", "~*", "+@all", "-cluster");
    }
    Snapshot snapshot = TestCollections.collect("few:pw@" + cluster.getPrimary(0).getAddress());
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(1000);
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .extracting(CollectionGap::source, CollectionGap::kind)
        .containsOnly(tuple(CollectionGap.Source.CLUSTER, CollectionGap.Kind.REFUSED));
    assertThat(
            TestCollections.getUnexpectedGaps(
                TestCollections.collect("none:pw@" + cluster.getPrimary(0).getAddress())))
        .extracting(CollectionGap::source, CollectionGap::kind)
        .contains(tuple(CollectionGap.Source.CLUSTER, CollectionGap.Kind.FAILED));
  }

  private static Snapshot collectWithAddressMap(String uri, String entry) {
    ConnectionConfig connectionConfig =
        new ConnectionConfig(
            TargetUri.parse(uri),
            Credentials.NONE,
            null,
            AddressMap.parse(List.of(entry)),
            List.of(),
            Credentials.NONE,
            null);
    return TestCollections.collect(CollectionConfig.of(connectionConfig, Duration.ZERO));
  }

  private static Snapshot collectPartition(String uri, int part) {
    return TestCollections.collect(
        TestCollections.createConfig(
            uri,
            Duration.ZERO,
            ConnectionFactory.DEFAULT_TIMEOUT,
            false,
            new CollectionPartition(part, 2)));
  }

  private static List<NodeIdentity> getIdentities(Snapshot snapshot) {
    return snapshot.nodes().stream().map(NodeSnapshot::member).toList();
  }
}
