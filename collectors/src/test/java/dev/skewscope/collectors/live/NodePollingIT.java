package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NodePollingIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void excludesOwnTrafficOnIdleServer() {
    TestServer node = env.startServer("--requirepass", "secret");
    NodeSnapshot collectedNode =
        TestCollections.collectWithObservation(1, "secret@" + node.getAddress()).nodes().get(0);
    CounterDeltas activity = collectedNode.activity();
    assertThat(TestCollections.getUnexpectedGaps(collectedNode)).isEmpty();
    assertThat(activity.commandStats()).isEmpty();
    assertThat(
            List.of(
                activity.commands(),
                activity.connections(),
                activity.netInBytes(),
                activity.netOutBytes()))
        .containsOnly(0L);
    assertThat(collectedNode.clients().connected()).isOne();
    assertThat(collectedNode.clients().buffers()).isEmpty();
    assertThat(collectedNode.server().settings())
        .containsEntry("maxmemory-policy", "noeviction")
        .containsKey("save");
    assertThat(collectedNode.toString()).doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+command", "-command"})
  void excludesReplicatedWritesOnReplica(String permission) {
    TestServer primary = env.startServer();
    TestServer replica = env.startReplica(primary);
    replica.call("ACL", "SETUSER", "default", permission);
    Snapshot snapshot =
        TestCollections.collectWithHook(
            TestCollections.createConfigSkipping(
                primary.getUri(), 3, CollectionGap.Source.MONITOR, CollectionGap.Source.SCAN),
            "Watching",
            _ -> {
              TestEnvironment.waitUntil(
                  "the first polls",
                  () -> countCompletedPolls(primary) > 0 && countCompletedPolls(replica) > 0);
              primary.load(
                  IntStream.range(0, 500)
                      .mapToObj(index -> command("SET", "k" + index, "v".repeat(1000))));
              replica.load(IntStream.range(0, 200).mapToObj(_ -> command("GET", "absent")));
            });
    CounterDeltas writes = TestCollections.findNode(snapshot, primary).activity();
    CounterDeltas reads = TestCollections.findNode(snapshot, replica).activity();
    assertThat(writes.commandStats())
        .extracting(CounterDeltas.CommandStat::command, CounterDeltas.CommandStat::calls)
        .contains(tuple("SET", 500L));
    assertThat(writes.netOutBytes()).isLessThan(300_000);
    assertThat(reads.commands()).isBetween(195L, 300L);
    assertThat(reads.netInBytes()).isLessThan(20_000);
  }

  @Test
  void tracksGrowingOutputBufferOnReplica() {
    TestDeployment server = env.startStandalone();
    TestServer replica = env.startReplica(server.getPrimary(0));
    String monitorAddress = env.openStalledMonitor(replica);
    env.startTraffic(server, List.of(command("SET", "k", "v".repeat(20_000))), 500);
    TestEnvironment.waitUntil(
        "a backlog", () -> !replica.listMonitors().get(0).get("omem").equals("0"));
    Snapshot snapshot =
        TestCollections.collect(
            TestCollections.createConfigSkipping(
                server.getUri(), 2, CollectionGap.Source.MONITOR, CollectionGap.Source.SCAN));
    ClientBufferStats.Buffer buffer =
        TestCollections.findNode(snapshot, replica).clients().buffers().get(0);
    assertThat(buffer.address()).isEqualTo(monitorAddress);
    assertThat(buffer.kind()).isEqualTo(ClientBufferStats.Kind.MONITOR);
    assertThat(buffer.bytesPerSecond()).isGreaterThan(100_000);
    assertThat(buffer.bytes()).isGreaterThan(buffer.timeline().get(0).bytes());
  }

  @Test
  void pagesLargeClientListAndFindsMonitor() {
    TestServer node = env.startServer();
    IntStream.range(0, 1200).forEach(_ -> env.openStalledClient(node, List.of()));
    String monitorAddress = env.openStalledMonitor(node);
    node.call("SLOWLOG", "RESET");
    node.call("CONFIG", "SET", "slowlog-log-slower-than", 0);
    ClientBufferStats clients =
        TestCollections.collect(
                TestCollections.createConfigSkipping(node.getUri(), 0, CollectionGap.Source.SCAN))
            .nodes()
            .get(0)
            .clients();
    assertThat(clients.connected()).isEqualTo(1202);
    assertThat(clients.buffers())
        .extracting(ClientBufferStats.Buffer::address)
        .containsExactly(monitorAddress);
    assertThat(
            ((List<?>) node.call("SLOWLOG", "GET", 128))
                .stream().map(NodePollingIT::formatSlowLogCommand))
        .anyMatch(commandText -> commandText.startsWith("CLIENT LIST ID"))
        .doesNotContain("CLIENT LIST");
  }

  @Test
  void stripsValuesSecretsAndUnreportedKeysFromSlowLog() {
    TestDeployment server = env.startStandalone("--rename-command", "TIME", "hushhush");
    TestServer node = server.createBigHash("cart:1", 60_000, 10);
    node.call("CONFIG", "SET", "slowlog-log-slower-than", 0);
    node.call("HSET", "session:abc", "token", TestEnvironment.PRIVATE_VALUE);
    node.call("HGETALL", "session:abc");
    node.call("HKEYS", "cart:1");
    node.call("hushhush");
    node.call("CONFIG", "SET", "slowlog-log-slower-than", -1);
    ServerInfo collectedServer = TestCollections.collect(node.getUri()).nodes().get(0).server();
    assertThat(collectedServer.slowCalls())
        .extracting(ServerInfo.SlowCall::command, ServerInfo.SlowCall::key)
        .contains(tuple("HSET", null), tuple("HGETALL", null), tuple("HKEYS", "cart:1"));
    assertThat(collectedServer.toString())
        .doesNotContainIgnoringCase(TestEnvironment.PRIVATE_VALUE, "session:abc", "hushhush");
  }

  @Test
  void readsSlotStatsWithoutScan() {
    boolean hasSlotStats =
        !((List<?>) env.startServer().call("CONFIG", "GET", "cluster-slot-stats-enabled"))
            .isEmpty();
    String[] options =
        hasSlotStats ? new String[] {"--cluster-slot-stats-enabled", "yes"} : new String[0];
    TestDeployment cluster = env.startCluster(List.of(1), 0, options);
    TestServer node = cluster.getPrimary(0);
    node.load(IntStream.range(0, 7).mapToObj(index -> command("SET", "{user:1}" + index, "v")));
    env.startTraffic(cluster, List.of(command("GET", "{user:1}0")), 200);
    CounterDeltas activity =
        TestCollections.collect(
                TestCollections.createConfigSkipping(
                    node.getUri(), 1, CollectionGap.Source.SCAN, CollectionGap.Source.MONITOR))
            .nodes()
            .get(0)
            .activity();
    assertThat(activity.slots())
        .extracting(
            CounterDeltas.SlotStat::slot,
            CounterDeltas.SlotStat::keys,
            slot -> slot.netInBytes() > 0)
        .containsExactly(tuple(10_778, 7L, hasSlotStats));
    assertThat(node.countCalls("scan") + node.countCalls("memory") + node.countCalls("monitor"))
        .isZero();
  }

  /** Our connections whose last command was CLIENT LIST, which ends a poll. */
  private static long countCompletedPolls(TestServer node) {
    return node.listClients().stream()
        .filter(client ->
            client.get("name").equals("skewscope") && client.get("cmd").startsWith("client"))
        .count();
  }

  private static void sendRejectedWrites(TestServer server, int count) {
    for (int index = 0; index < count; index++) {
      assertThatThrownBy(() -> server.call("SET", "k", "v")).hasMessageStartingWith("OOM");
    }
  }

  private static String formatSlowLogCommand(Object slowEntry) {
    return ((List<?>) ((List<?>) slowEntry).get(3))
        .stream()
            .map(argument -> new String((byte[]) argument, UTF_8))
            .collect(Collectors.joining(" "));
  }

  @Test
  void readsSlowLogOfFullNodeOnlyIfCommandWasSlow() {
    TestServer cache = env.startServer("--maxmemory", "1");
    var config = TestCollections.createConfigSkipping(cache.getUri(), 0, CollectionGap.Source.SCAN);
    cache.call("CONFIG", "RESETSTAT");
    TestCollections.collect(config);
    assertThat(cache.countCalls("slowlog")).isZero();

    cache.call(
        "EVAL",
        "local start = redis.call('TIME') repeat local now = redis.call('TIME') until (now[1] - start[1]) * 1e6 + now[2] - start[2] > 20000",
        0);
    TestCollections.collect(config);
    assertThat(cache.countCalls("slowlog")).isOne();
  }

  @Test
  void countsOnlyErrorsAndFullSyncsOfObservation() {
    TestServer primary = env.startServer();
    TestServer replica = env.startReplica(primary);
    primary.call("CONFIG", "SET", "maxmemory", 1);
    sendRejectedWrites(primary, 1);

    Snapshot snapshot =
        TestCollections.collectWithHook(
            TestCollections.createConfigSkipping(
                primary.getUri(), 2, CollectionGap.Source.MONITOR, CollectionGap.Source.SCAN),
            "Watching",
            _ -> {
              TestEnvironment.waitUntil("the first poll", () -> countCompletedPolls(primary) > 0);
              sendRejectedWrites(primary, 7);
            });

    NodeSnapshot collectedNode = TestCollections.findNode(snapshot, primary);
    assertThat(collectedNode.activity().failures().errors())
        .isEqualTo(Map.of(CounterDeltas.ErrorPrefix.OOM, 7L));
    assertThat(collectedNode.activity().replication().fullSyncs()).isZero();
    assertThat(collectedNode.server().replicaLinks())
        .extracting(ServerInfo.ReplicaLink::address, ServerInfo.ReplicaLink::online)
        .containsExactly(tuple(replica.getAddress(), true));
  }
}
