package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Creates one problem at a time in a real deployment, and checks the audit's findings. */
class AuditIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private CliResult result;

  @Test
  void healthyClusterHasExactCountsNoWarningsAndNoLeakedKeys() throws IOException {
    TestDeployment cluster = env.startCluster(List.of(1, 1, 1), 0);
    List<List<Object>> requests = new ArrayList<>(cluster.populate(1, 30_000));
    Collections.shuffle(requests, new Random(1));
    cluster.call("SET", "secret", TestEnvironment.PRIVATE_VALUE);
    requests.addAll(
        Collections.nCopies(50, command("SET", "secret", TestEnvironment.PRIVATE_VALUE)));
    Collections.shuffle(requests, new Random(2));
    env.startTraffic(cluster, requests, 3000);
    JsonNode report = runAudit(cluster.getUri(), "--observe", "2s");

    assertThat(result.exitCode()).isZero();
    assertThat(getWarnings(report).map(finding -> finding.get("rule").asString()))
        .isSubsetOf("replica-placement");
    for (TestServer node : cluster.primaries()) {
      JsonNode row = findRow(report.get("nodes"), "address", node.getAddress());
      assertThat(row.get("keys").asLong()).isEqualTo(node.callForLong("DBSIZE"));
      assertThat(row.get("keyBytes").asDouble())
          .isCloseTo(node.getTotalKeyBytes(), within(node.getTotalKeyBytes() * 0.01));
      assertThat(node.listMonitors()).isEmpty();
    }
    assertThat(
            findRow(report.at("/keyspace/patterns"), "pattern", "session:*").get("keys").asLong())
        .isEqualTo(12_000);
    assertThat(
            findRow(report.at("/keyspace/patterns"), "pattern", "user:*:profile")
                .get("keys")
                .asLong())
        .isEqualTo(9000);
    assertThat(readAllOutputs())
        .doesNotContain(TestEnvironment.PRIVATE_VALUE)
        .doesNotContainPattern("session:[0-9a-f]{8}");
  }

  @Test
  void reportsBurstBesideMean() {
    TestServer node = env.startServer();
    CompletableFuture<Instant> burstTime =
        ParallelTasks.startTask(() -> {
          TestEnvironment.waitUntil(
              "the first poll",
              () -> node.countCalls("client|list") + node.countCalls("client") > 2);
          node.load(IntStream.range(0, 6000).mapToObj(_ -> command("GET", "sale")));
          return Instant.now();
        });
    JsonNode report = runAudit(node.getUri(), "--observe", "5s", "--no-monitor", "--no-scan");
    JsonNode row = report.at("/nodes/0");
    assertThat(row.at("/peak/opsPerSecond").asDouble())
        .isGreaterThan(2 * row.get("opsPerSecond").asDouble());
    assertThat(Instant.parse(row.at("/peak/at").asString()))
        .isCloseTo(burstTime.join(), within(3, ChronoUnit.SECONDS));
    assertThat(report.get("notices").toString()).contains("burst");
  }

  @Test
  void attributesSkewToSlotImbalance() {
    TestDeployment cluster = env.startCluster(List.of(3, 1, 1), 0);
    cluster.populate(2, 60_000);
    JsonNode report = runAudit(cluster.getUri(), "--observe", "0s");
    requireFinding(report, "slot-imbalance", cluster.getPrimary(0).getAddress());
    assertFirstCause(report, "memory-skew", cluster.getPrimary(0), "slot-count");
  }

  @Test
  void splitsExcessBetweenHashTagAndItsBigKey() {
    TestDeployment cluster = env.startCluster();
    cluster.populate(3, 15_000);
    cluster.load(
        IntStream.range(0, 30_000)
            .mapToObj(index -> command("SET", "order:{acme}:" + index, "o".repeat(900))));
    TestServer overloaded = cluster.createBigHash("index:{acme}", 100_000, 60);
    JsonNode report = runAudit(cluster.getUri(), "--observe", "0s", "--fail-on", "warning");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(
            requireFinding(report, "hash-tag-concentration", "acme").at("/metrics/keys").asLong())
        .isEqualTo(30_001);
    assertThat(requireFinding(report, "big-key", "index:{acme}").at("/metrics/elements").asLong())
        .isEqualTo(100_000);
    JsonNode causes = requireFinding(report, "memory-skew", overloaded.getAddress()).get("causes");
    double tagBytes = 30_000.0 * overloaded.getMemoryUsage("order:{acme}:29999");
    double keyFraction =
        overloaded.getMemoryUsage("index:{acme}")
            / (overloaded.getMemoryUsage("index:{acme}") + tagBytes);
    assertThat(findRow(causes, "kind", "big-key").get("share").asDouble())
        .isCloseTo(keyFraction, within(0.05));
    assertThat(findRow(causes, "kind", "hash-tag").get("share").asDouble())
        .isCloseTo(1 - keyFraction, within(0.08));

    CliResult reanalysis =
        CliResult.run(
            "analyze",
            env.getDirectory().resolve("out/snapshot.json.gz"),
            "-o",
            env.getDirectory().resolve("again"));
    assertThat(reanalysis.exitCode()).isZero();
    assertThat(CliResult.readJson(env.getDirectory().resolve("again/report.json")).get("findings"))
        .isEqualTo(report.get("findings"));
  }

  @Test
  void findsHotKeyAndHotPrefix() {
    TestDeployment cluster = env.startCluster();
    List<List<Object>> requests = new ArrayList<>(cluster.populate(4, 15_000).subList(0, 3000));
    cluster.load(
        IntStream.range(0, 60).mapToObj(index -> command("SET", "flag:" + index + ":state", "on")));
    IntStream.range(0, 4200)
        .forEach(index -> requests.add(command("GET", "flag:" + index % 60 + ":state")));
    requests.addAll(Collections.nCopies(3000, command("GET", "cache:product:5")));
    Collections.shuffle(requests, new Random(4));
    env.startTraffic(cluster, requests, 4000);
    JsonNode report = runAudit(cluster.getUri(), "--observe", "3s");

    requireFinding(report, "hot-key", "cache:product:5");
    assertThat(
            getWarnings(report)
                .filter(finding -> finding.get("rule").asString().equals("hot-prefix"))
                .map(finding -> finding.get("subject").asString()))
        .containsExactly("flag:*:state");
    assertFirstCause(report, "traffic-skew", cluster.findOwner("cache:product:5"), "hot-key");
  }

  @Test
  void attributesSkewToStalledMonitor() {
    TestDeployment cluster = env.startCluster();
    cluster.populate(5, 6000);
    TestServer node = cluster.findOwner("blob");
    String client = env.openStalledMonitor(node);
    node.load(Stream.generate(() -> command("SET", "blob", "x".repeat(20_000))).limit(2500));
    JsonNode report = runAudit(cluster.getUri(), "--observe", "0s");
    assertThat(
            requireFinding(report, "monitor-memory-growth", client).at("/metrics/bytes").asLong())
        .isGreaterThan(40 << 20);
    assertFirstCause(report, "memory-skew", node, "client-buffer");
  }

  @Test
  void comparesStandaloneShardsInEveryDatabase() {
    List<TestDeployment> shards =
        List.of(env.startStandalone(), env.startStandalone(), env.startStandalone());
    shards.forEach(shard -> shard.populate(6, 3000));
    TestServer overloaded = shards.get(1).getPrimary(0);
    String key = "<b>\"report\"\033[2J";
    // SETRANGE leaves no 30 MiB in the connection's own buffer, which would be a second cause.
    env.openClient(overloaded)
        .sendPipeline(Stream.of(command("SELECT", 5), command("SETRANGE", key, 30 << 20, "r")));
    JsonNode report =
        runAudit(
            shards.get(0).getUri(),
            overloaded.getAddress(),
            shards.get(2).getUri(),
            "--observe",
            "0s");
    assertThat(requireFinding(report, "big-key", "<b>\"report\"\\x1b[2J").get("database").asInt())
        .isEqualTo(5);
    assertFirstCause(report, "memory-skew", overloaded, "big-key");
    assertThat(result.out()).doesNotContain("\033");
  }

  @Test
  void reportsAddressOfRefusedConnection() {
    String address = "127.0.0.1:" + env.reservePort();
    CliResult refusedResult = CliResult.run("audit", address, "-o", env.getDirectory());
    assertThat(refusedResult.exitCode()).isEqualTo(3);
    assertThat(refusedResult.err())
        .contains(address)
        .containsIgnoringCase("refused")
        .hasLineCount(1);
  }

  private JsonNode runAudit(Object... arguments) {
    Path out = env.getDirectory().resolve("out");
    result =
        CliResult.run(Stream.concat(Stream.of("audit", "-o", out), Stream.of(arguments)).toArray());
    assertThat(result.exitCode()).as(result.out() + result.err()).isLessThan(2);
    return CliResult.readJson(out.resolve("report.json"));
  }

  private String readAllOutputs() throws IOException {
    Path out = env.getDirectory().resolve("out");
    try (InputStream snapshot =
        new GZIPInputStream(Files.newInputStream(out.resolve(SnapshotFile.FILE_NAME)))) {
      return result.out()
          + result.err()
          + Files.readString(out.resolve("report.json"))
          + Files.readString(out.resolve("report.html"))
          + new String(snapshot.readAllBytes(), UTF_8);
    }
  }

  private void assertFirstCause(JsonNode report, String rule, TestServer node, String kind) {
    JsonNode first = requireFinding(report, rule, node.getAddress()).at("/causes/0");
    assertThat(first.get("kind").asString()).as(result.out()).isEqualTo(kind);
    assertThat(first.get("share").asDouble()).as(result.out()).isGreaterThan(0.6);
  }

  private JsonNode requireFinding(JsonNode report, String rule, String subject) {
    return getWarnings(report)
        .filter(finding ->
            finding.get("rule").asString().equals(rule)
                && finding.get("subject").asString().equals(subject))
        .findFirst()
        .orElseThrow(
            () -> new AssertionError("No " + rule + " on " + subject + " in\n" + result.out()));
  }

  private static Stream<JsonNode> getWarnings(JsonNode report) {
    return report
        .get("findings")
        .valueStream()
        .filter(finding -> !finding.get("severity").asString().equals("info"));
  }

  private static JsonNode findRow(JsonNode rows, String field, String value) {
    return rows.valueStream()
        .filter(row -> row.get(field).asString().equals(value))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No " + value + " in " + rows));
  }
}
