package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static dev.skewscope.collectors.testing.TestEnvironment.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.cli.command.RootCommand;
import dev.skewscope.cli.process.ProcessContext;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.reports.config.RedactionSecret;
import dev.skewscope.reports.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Runs {@code watch --format json} in this JVM against real servers. */
class WatchIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Path output = env.getDirectory().resolve("incidents");
  private final StringWriter out = new StringWriter();
  private final CancellationToken cancellation = new CancellationToken();
  private CompletableFuture<Integer> exitCode = CompletableFuture.completedFuture(0);

  @AfterEach
  void stopWatch() {
    cancellation.cancel("the test ended");
    assertThat(exitCode.join()).as(out.toString()).isZero();
  }

  @Test
  void spikeGetsOneReportWithItsOwnRates() throws IOException {
    TestDeployment cluster = env.startCluster();
    TestServer node = cluster.findOwner("sale:stock");
    startWatch(cluster.getUri(), "--observe=1s");
    waitUntil("five idle polls", () -> node.countCalls("info") > 18);
    assertThat(node.countCalls("monitor") + node.countCalls("scan")).isZero();

    Instant spikeStart = Instant.now();
    env.startTraffic(cluster, List.of(command("GET", "sale:stock")), 3000);
    assertThat(waitForEvent("detected", node).get("rule").asString()).isEqualTo("traffic-skew");
    assertThat(Path.of(waitForEvent("report", node).get("report").asString()))
        .content()
        .contains("id=\"incident\"");
    stopWatch();

    try (Stream<Path> runs = Files.list(output)) {
      assertThat(runs.filter(run -> run.toFile().getName().startsWith("2"))).hasSize(1);
    }
    JsonNode report = CliResult.readJson(output.resolve("latest/report.json"));
    assertThat(ReportSchema.validate(report)).isEmpty();
    JsonNode key = report.at("/traffic/topKeys/0");
    assertThat(key.get("key").asString()).isEqualTo("sale:stock");
    // A slow host lowers the generator's rate, so the sample's start shows that it has no idle
    // time.
    assertThat(key.get("opsPerSecond").asDouble()).isBetween(500.0, 6000.0);
    assertThat(Instant.parse(report.get("startedAt").asString())).isAfter(spikeStart);
    assertThat(key.at("/clients/0/host").asString()).isEqualTo("127.0.0.1");
    assertThat(report.at("/incident/triggers/0/peak").asDouble()).isGreaterThan(500);
    assertThat(report.at("/incident/triggers/0/before").asDouble()).isLessThan(100);
    Path analysis = env.getDirectory().resolve("analysis");
    CliResult.runWith(
        Map.of(RedactionSecret.ENVIRONMENT_VARIABLE, "sixteen or more characters"),
        InputStream.nullInputStream(),
        new CancellationToken(),
        "analyze",
        output.resolve("latest"),
        "--redact",
        "-o",
        analysis);
    assertThat(CliResult.readJson(analysis.resolve("report.json")).get("incident"))
        .isEqualTo(report.get("incident"));
  }

  @Test
  void followsFailoverOfItsOnlyTargetAndRestart() {
    TestDeployment cluster = env.startCluster(List.of(1, 1, 1), 1);
    TestServer target = cluster.getPrimary(0);
    TestServer replica = cluster.replicas().getFirst();
    startWatch(target.getUri());
    waitUntil(
        "the first polls", () -> replica.countCalls("cluster") > 0 && !out.toString().isEmpty());
    target.kill();
    replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
    waitForEvent("unreachable", target);
    assertThat(waitForEvent("topology", replica).get("message").asString()).contains("primary");
    target.restart();
    waitForEvent("reachable", target);
  }

  @Test
  void stalledClientIsDetectedAndBadOutputFailsAtOnce() throws IOException {
    TestServer node = env.startServer();
    Path file = Files.createFile(env.getDirectory().resolve("file"));
    assertThat(CliResult.run("watch", node.getUri(), "-o", file).exitCode())
        .isGreaterThanOrEqualTo(2);

    node.call("SET", "blob", "b".repeat(10_000));
    String client = env.openStalledClient(node, Collections.nCopies(4000, command("GET", "blob")));
    startWatch(node.getUri());
    JsonNode event = waitForEvent("detected", node);
    assertThat(event.get("rule").asString()).isEqualTo("output-buffer-backlog");
    assertThat(event.get("message").asString()).contains(client);
  }

  @Test
  void largeDeploymentIsSampledInPartAndStillNamesCause() {
    List<TestServer> nodes = Stream.generate(env::startServer).limit(14).toList();
    List<List<Object>> reads =
        IntStream.range(0, 500).mapToObj(id -> command("GET", "user:" + id)).toList();
    nodes.forEach(peer -> env.startTraffic(TestDeployment.of(peer), reads, 200));
    TestServer node = nodes.getLast();
    env.startTraffic(TestDeployment.of(node), List.of(command("GET", "sale:stock")), 2000);
    startWatch(
        Stream.concat(nodes.stream().map(TestServer::getUri), Stream.of("--observe=1s"))
            .toArray(String[]::new));
    waitUntil("a report", () -> Files.exists(output.resolve("latest")));
    stopWatch();
    JsonNode report = CliResult.readJson(output.resolve("latest/report.json"));
    assertThat(report.get("incomplete")).isEmpty();
    assertThat(
            report
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("rule").asString().equals("traffic-skew")))
        .extracting(finding -> finding.at("/causes/0/subject").asString())
        .contains("sale:stock");
    assertThat(report.get("nodes").valueStream())
        .filteredOn(row -> row.get("keyBytes").isNull())
        .hasSize(2);
  }

  private void startWatch(String... arguments) {
    var writer = new PrintWriter(out);
    var context =
        new ProcessContext(
            InputStream.nullInputStream(),
            writer,
            writer,
            Map.of(),
            false,
            false,
            100,
            cancellation);
    String[] commandLine =
        Stream.concat(
                Stream.of("watch", "--format=json", "-o", output.toString()), Stream.of(arguments))
            .toArray(String[]::new);
    exitCode = ParallelTasks.startTask(() -> RootCommand.run(context, commandLine));
  }

  private JsonNode waitForEvent(String kind, TestServer node) {
    Supplier<Optional<JsonNode>> findEvent =
        () ->
            out.toString()
                .lines()
                .filter(line -> line.endsWith("}"))
                .map(Json.MAPPER::readTree)
                .filter(event ->
                    event.get("event").asString().equals(kind)
                        && node.getAddress().equals(event.get("node").asString()))
                .findFirst();
    waitUntil("the event " + kind, () -> findEvent.get().isPresent() || exitCode.isDone());
    return findEvent.get().orElseThrow(() -> new AssertionError(out.toString()));
  }
}
