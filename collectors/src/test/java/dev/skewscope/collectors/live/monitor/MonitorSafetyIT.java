package dev.skewscope.collectors.live.monitor;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.skewscope.collectors.aggregate.traffic.TrafficAggregator;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.snapshot.CollectionGap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorSafetyIT {
  private static final long MIB = 1 << 20;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final CancellationToken cancellation = new CancellationToken();

  @AutoClose
  private final ConnectionFactory connector =
      new ConnectionFactory(Duration.ofSeconds(30), cancellation);

  private final TrafficAggregator aggregator = TrafficAggregator.ofNode(1, true, List.of());

  @ParameterizedTest
  @CsvSource({"30, false", "200, true"})
  void doesNotAttachBelowMargin(long freeMib, boolean hasScript) {
    TestServer node = env.startServer();
    if (hasScript) {
      node.call("SCRIPT", "LOAD", "return 1");
    }
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + freeMib * MIB);
    MonitorSampler sampler = new MonitorSampler(createEndpoint(node), aggregator);

    sampler.sampleTraffic(Duration.ofMillis(300), cancellation);

    assertThat(sampler.getGap().orElseThrow().kind()).isEqualTo(CollectionGap.Kind.DECLINED);
    assertThat(node.countCalls("monitor")).isZero();
  }

  /** The script queues about 100 MB of output, which no earlier reading predicts. */
  @ParameterizedTest
  @ValueSource(strings = {"allkeys-lru", "noeviction"})
  void stopsAfterWindowThatExceedsMaxmemory(String policy) {
    TestServer node = env.startServer("--maxmemory-policy", policy);
    node.load(IntStream.range(0, 1000).mapToObj(index -> command("SET", "k:" + index, "v")));
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + 70 * MIB);
    MonitorSampler sampler = new MonitorSampler(createEndpoint(node), aggregator);
    CompletableFuture<?> sampling = startSampling(sampler);
    String script =
        "local k = string.rep('\\1', 10000) for i = 1, 2500 do redis.call('EXISTS', k) end";
    // SCRIPT FLUSH hides the script from INFO, so that an attempt between windows can be repeated.
    List<List<Object>> burst =
        List.of(command("EVAL", script, 0), command("SCRIPT", "FLUSH"), command("SET", "k", "v"));

    TestEnvironment.waitUntil(
        "sampling to stop",
        () -> {
          if (!node.listMonitors().isEmpty()) {
            catchThrowableOfType(TestClient.ServerError.class, () -> node.load(burst.stream()));
          }
          return sampling.isDone();
        });

    assertThat(sampler.getGap().orElseThrow().kind()).isEqualTo(CollectionGap.Kind.CUT_SHORT);
    assertThat(sampler.getGap().orElseThrow().reason())
        .contains("evicted_keys rose by " + node.readInfoField("evicted_keys") + " ");
  }

  @Test
  void samplesCacheThatIsAlreadyEvicting() {
    TestDeployment server =
        env.startStandalone("--maxmemory", "24mb", "--maxmemory-policy", "allkeys-lru");
    List<List<Object>> writes =
        IntStream.range(0, 40_000)
            .mapToObj(index -> command("SET", "k:" + index, "v".repeat(1000)))
            .toList();
    server.load(writes.stream());
    env.startTraffic(server, writes, 500);
    CompletableFuture<?> sampling =
        startSampling(new MonitorSampler(createEndpoint(server.getPrimary(0)), aggregator));

    TestEnvironment.waitUntil(
        "a sample", () -> aggregator.getCommandCount() > 0 || sampling.isDone());
    cancellation.cancel("interrupted");
    sampling.join();

    assertThat(aggregator.getCommandCount()).isPositive();
  }

  /** Like Dragonfly, the server accepts the probe's WAIT and rejects the one inside MONITOR. */
  @Test
  void doesNotCountWindowWhoseWaitWasRejected() {
    TestServer node = env.startServer();
    try (MonitorConnection connection =
        MonitorConnection.open(
            createEndpoint(node), CommandTable.createWithBuiltIns(), _ -> {}, true)) {
      node.call("ACL", "SETUSER", "auditor", "-wait");

      MonitorConnection.WindowResult window =
          connection.runWindow(new MonitorWindowPlan.Attach(600, 1, MIB), _ -> 0);

      assertThat(connection.hasWaitFailed()).isTrue();
      assertThat(window.seconds()).isLessThan(60);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void keepsSamplingWithoutWaitAfterItWasRejected() {
    TestDeployment server = env.startStandalone();
    TestServer node = server.getPrimary(0);
    MonitorSampler sampler = new MonitorSampler(createEndpoint(node), aggregator);
    CompletableFuture<?> sampling = startSampling(sampler);
    TestEnvironment.waitUntil("a window", () -> node.countCalls("monitor") > 0);
    node.call("ACL", "SETUSER", "auditor", "-wait");
    long windowCount = node.countCalls("monitor");
    TestEnvironment.waitUntil("more windows", () -> node.countCalls("monitor") > windowCount + 1);
    env.startTraffic(server, List.of(command("GET", "k")), 1000);

    TestEnvironment.waitUntil("a sample", () -> aggregator.getCommandCount() > 300);
    cancellation.cancel("interrupted");
    sampling.join();

    assertThat(sampler.buildTrafficStats(null, _ -> Map.of()).commands()).isGreaterThan(300);
    assertThat(node.readInfo().get("cmdstat_wait")).contains("rejected_calls=1,");
  }

  @Test
  void doesNotAttachWithoutFailsafe() {
    TestServer node = env.startServer();
    node.call("ACL", "SETUSER", "default", "-wait");
    Endpoint socket = connector.createEndpoint(Address.ofSocket(node.getUnixSocket().toString()));
    MonitorSampler sampler = new MonitorSampler(socket, aggregator);

    sampler.sampleTraffic(Duration.ofMillis(300), cancellation);

    assertThat(sampler.getGap().orElseThrow().kind()).isEqualTo(CollectionGap.Kind.DECLINED);
    assertThat(node.countCalls("monitor")).isZero();
  }

  private Endpoint createEndpoint(TestServer node) {
    node.call("ACL", "SETUSER", "auditor", "on", ">secret", "~*", "+@all");
    return connector.createEndpoint(
        new Address("127.0.0.1", node.getPort()), new Credentials("auditor", "secret"), null);
  }

  private CompletableFuture<?> startSampling(MonitorSampler sampler) {
    return CompletableFuture.runAsync(
        () -> sampler.sampleTraffic(Duration.ofSeconds(30), cancellation),
        task -> new Thread(task).start());
  }
}
