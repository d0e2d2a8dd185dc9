package dev.skewscope.collectors.live.monitor;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.skewscope.collectors.aggregate.traffic.TrafficAggregator;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.collectors.testing.TrafficGenerator;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.TrafficStats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorSamplerIT {
  private static final long MIB = 1 << 20;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final CancellationToken cancellation = new CancellationToken();

  @AutoClose
  private final ConnectionFactory connectionFactory =
      new ConnectionFactory(Duration.ofSeconds(30), cancellation);

  private final TrafficAggregator aggregator = TrafficAggregator.ofNode(1, true, List.of());
  private MonitorSampler sampler;

  @ParameterizedTest
  @ValueSource(strings = {"+@all", "-wait", "-reset", "-client"})
  void findsHotKeyAndExcludesOwnCommands(String aclRule) {
    assumeTrue(OS.LINUX.isCurrentOs() || !aclRule.equals("-wait"));
    TestDeployment server = env.startStandalone();
    TestServer node = server.getPrimary(0);
    node.call("ACL", "SETUSER", "auditor", "on", ">secret", "~*", "+@all", aclRule);
    List<List<Object>> commands = new ArrayList<>();
    for (int index = 0; index < 1000; index++) {
      commands.add(
          index % 4 == 0
              ? command("GET", "hot")
              : command("SET", "k:" + index, TestEnvironment.PRIVATE_VALUE));
    }
    env.startTraffic(server, commands, 2000);
    TrafficStats traffic =
        sampleUntil(
            connectionFactory.createEndpoint(
                createLoopbackAddress(node.getPort()), new Credentials("auditor", "secret"), null),
            1500);
    assertThat(traffic.byCommand())
        .extracting(TrafficStats.Command::command)
        .containsExactly("SET", "GET");
    assertThat(traffic.keys().keys()).extracting(key -> key.key().name()).containsExactly("hot");
    assertThat((double) traffic.keys().keys().get(0).getAccessCount() / traffic.commands())
        .isCloseTo(0.25, within(0.02));
    assertThat(traffic.unparsedLines()).isZero();
    assertThat(traffic.toString()).doesNotContain(TestEnvironment.PRIVATE_VALUE);
    TestEnvironment.waitUntil("our connections to go", () -> node.listClients().size() == 2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void excludesOwnCommandsOnUnixSocketAndBehindProxy(boolean socket) {
    TestDeployment server = env.startStandalone();
    TestServer node = server.getPrimary(0);
    env.startTraffic(server, List.of(command("GET", "k")), 1000);
    Address address =
        socket
            ? Address.ofSocket(node.getUnixSocket().toString())
            : createLoopbackAddress(env.startProxy(node).getPort());
    assertThat(sampleUntil(connectionFactory.createEndpoint(address), 600).byCommand())
        .extracting(TrafficStats.Command::command)
        .containsExactly("GET");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void excludesReplicatedWritesOnReplica() {
    TestDeployment primary = env.startStandalone();
    TestServer replica = env.startReplica(primary.getPrimary(0));
    env.startTraffic(primary, List.of(command("SET", "written", "v")), 500);
    Endpoint endpoint = connectionFactory.createEndpoint(createLoopbackAddress(replica.getPort()));
    new MonitorSampler(endpoint, aggregator).sampleTraffic(Duration.ofMillis(600), cancellation);
    assertThat(replica.countCalls("monitor")).as("windows on a replica without readers").isZero();
    CompletableFuture<?> samplingTask = startSampling(endpoint);
    TestEnvironment.waitUntil(
        "reads to be seen",
        () -> {
          replica.load(Stream.generate(() -> command("GET", "read")).limit(20));
          return aggregator.getCommandCount() > 200;
        });
    assertThat(stopSampling(samplingTask).byCommand())
        .extracting(TrafficStats.Command::command)
        .containsExactly("GET");
  }

  @Test
  void declinesForLargeValuesNearMaxmemory() {
    TestDeployment server = env.startStandalone("--maxmemory-policy", "allkeys-lru");
    TestServer node = server.getPrimary(0);
    byte[] image = new byte[1_000_000];
    Arrays.fill(image, (byte) 0xFF);
    node.load(IntStream.range(0, 5000).mapToObj(index -> command("SET", "k:" + index, "v")));
    TrafficGenerator traffic =
        env.startTraffic(server, List.of(command("SET", "image", image)), 20);
    TestEnvironment.waitUntil(
        "the server to notice the values",
        () -> node.readInfoField("client_recent_max_input_buffer") > 900_000);
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + 6 * MIB);
    sampler =
        new MonitorSampler(
            connectionFactory.createEndpoint(createLoopbackAddress(node.getPort())), aggregator);
    sampler.sampleTraffic(Duration.ofSeconds(1), cancellation);
    assertThat(sampler.getGap().orElseThrow().kind()).isEqualTo(CollectionGap.Kind.DECLINED);
    assertThat(sampler.buildTrafficStats(null, _ -> Map.of())).isNull();
    assertThat(node.countCalls("monitor")).isZero();
    assertThat(node.readInfoField("evicted_keys")).isZero();
    assertThat(traffic.getSentCount()).isPositive();
  }

  @Test
  void samplesLightTrafficNearMaxmemoryWithoutEviction() {
    TestDeployment server = env.startStandalone("--maxmemory-policy", "allkeys-lru");
    TestServer node = server.getPrimary(0);
    node.load(IntStream.range(0, 5000).mapToObj(index -> command("SET", "k:" + index, "v")));
    env.startTraffic(server, List.of(command("SET", "k:1", "v".repeat(500))), 2000);
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + 72 * MIB);
    assertThat(
            sampleUntil(
                    connectionFactory.createEndpoint(createLoopbackAddress(node.getPort())), 500)
                .keys()
                .keys())
        .hasSize(1);
    assertThat(node.readInfoField("evicted_keys")).isZero();
  }

  @Test
  void closesConnectionWhenOutputBufferGrows() {
    TestServer node = env.startServer();
    TestProxy proxy = env.startProxy(node);
    List<Object> large = command("GET", "k".repeat(100_000));
    try (MonitorControlConnection controlConnection =
            new MonitorControlConnection(
                connectionFactory.createEndpoint(createLoopbackAddress(node.getPort())).connect());
        MonitorConnection monitorConnection =
            MonitorConnection.open(
                connectionFactory.createEndpoint(createLoopbackAddress(proxy.getPort())),
                CommandTable.createWithBuiltIns(),
                _ -> proxy.suspend(),
                true)) {
      CompletableFuture<MonitorConnection.WindowResult> window =
          CompletableFuture.supplyAsync(
              () ->
                  monitorConnection.runWindow(
                      new MonitorWindowPlan.Attach(600, 1, 64 * MIB),
                      controlConnection::getQueuedBytes),
              task -> new Thread(task).start());
      TestEnvironment.waitUntil(
          "the window to end",
          () -> {
            node.load(Stream.generate(() -> large).limit(20));
            return window.isDone();
          });
      assertThat(monitorConnection.isOpen()).isFalse();
      assertThat(window.join().outputBytes()).isBetween(32 * MIB, 128 * MIB);
    }
  }

  @Test
  void resumesAfterDisconnect() {
    TestDeployment server = env.startStandalone();
    TestProxy proxy = env.startProxy(server.getPrimary(0));
    env.startTraffic(server, List.of(command("GET", "k")), 1000);
    CompletableFuture<?> samplingTask =
        startSampling(connectionFactory.createEndpoint(createLoopbackAddress(proxy.getPort())));
    TestEnvironment.waitUntil("a first sample", () -> aggregator.getCommandCount() > 0);
    proxy.disconnectAll();
    TestEnvironment.waitUntil("more samples", () -> aggregator.getCommandCount() > 800);
    assertThat(stopSampling(samplingTask).unparsedLines()).isZero();
  }

  @Test
  void reportsRefusedMonitorAsGap() {
    TestServer node = env.startServer();
    node.call("ACL", "SETUSER", "default", "-monitor");
    sampler =
        new MonitorSampler(
            connectionFactory.createEndpoint(createLoopbackAddress(node.getPort())), aggregator);
    sampler.sampleTraffic(Duration.ofMinutes(1), cancellation);
    assertThat(sampler.getGap())
        .contains(
            new CollectionGap(
                CollectionGap.Source.MONITOR,
                CollectionGap.Kind.REFUSED,
                "this user may not run MONITOR"));
    assertThat(sampler.buildTrafficStats(null, _ -> Map.of())).isNull();
  }

  @Test
  void sendsCommandOnlyForUnknownCommands() {
    TestServer node = env.startServer("--rename-command", "HGET", "fetch");
    TestClient client = env.openClient(node);
    CompletableFuture<?> samplingTask =
        startSampling(connectionFactory.createEndpoint(createLoopbackAddress(node.getPort())));
    TestEnvironment.waitUntil("a first window", () -> node.countCalls("monitor") > 1);
    assertThat(node.countCalls("command")).isZero();
    TestEnvironment.waitUntil(
        "COMMAND",
        () -> client.call("fetch", "secret", "f") == null && node.countCalls("command") == 1);
    assertThat(stopSampling(samplingTask).byCommand())
        .extracting(TrafficStats.Command::command)
        .contains("FETCH");
  }

  /** Samples until {@code commandCount} commands were recorded, and then cancels as Ctrl-C does. */
  private TrafficStats sampleUntil(Endpoint endpoint, long commandCount) {
    CompletableFuture<?> samplingTask = startSampling(endpoint);
    TestEnvironment.waitUntil(
        "enough samples",
        () -> aggregator.getCommandCount() >= commandCount || samplingTask.isDone());
    return stopSampling(samplingTask);
  }

  private CompletableFuture<?> startSampling(Endpoint endpoint) {
    sampler = new MonitorSampler(endpoint, aggregator);
    return CompletableFuture.runAsync(
        () -> sampler.sampleTraffic(Duration.ofMinutes(2), cancellation),
        task -> new Thread(task).start());
  }

  private TrafficStats stopSampling(CompletableFuture<?> samplingTask) {
    cancellation.cancel("interrupted");
    samplingTask.join();
    assertThat(sampler.getGap())
        .contains(
            new CollectionGap(
                CollectionGap.Source.MONITOR, CollectionGap.Kind.CUT_SHORT, "interrupted"));
    return sampler.buildTrafficStats(null, _ -> Map.of());
  }

  private static Address createLoopbackAddress(int port) {
    return new Address("127.0.0.1", port);
  }
}
