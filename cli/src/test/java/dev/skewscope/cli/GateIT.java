package dev.skewscope.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.reports.files.Gzip;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Unattended runs against real clusters. */
class GateIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @TempDir Path tempDirectory;

  private CliResult runAudit(String uri, Object... options) {
    Stream<Object> commandLine =
        Stream.of("audit", uri, "--observe", "0s", "-o", tempDirectory.resolve("out"));
    return CliResult.run(Stream.concat(commandLine, Stream.of(options)).toArray());
  }

  private JsonNode readReport() {
    JsonNode report = CliResult.readJson(tempDirectory.resolve("out/report.json"));
    assertThat(ReportSchema.validate(report)).isEmpty();
    return report;
  }

  private List<String> readFindings(String... fields) {
    return readReport()
        .get("findings")
        .valueStream()
        .map(row ->
            String.join(" ", Stream.of(fields).map(field -> row.get(field).asString()).toList()))
        .toList();
  }

  @Test
  void failsOnlyOnNewUnsuppressedFindings() throws IOException {
    TestDeployment cluster = env.startCluster();
    cluster.populate(1, 3_000);
    cluster.call("SET", "export:1", "x".repeat(2 << 20));
    assertThat(runAudit(cluster.getUri(), "--fail-on", "warning").exitCode()).isEqualTo(1);
    Path baseline =
        Files.move(
            tempDirectory.resolve("out/report.json"), tempDirectory.resolve("baseline.json"));
    Path policy = Files.writeString(tempDirectory.resolve("policy.yaml"), "fail-on: warning\n");
    Path junit = tempDirectory.resolve("junit.xml");
    Object[] gateOptions = {
      "--baseline", baseline, "--policy", policy, "--junit", junit, "--quiet"
    };

    assertThat(runAudit(cluster.getUri(), gateOptions)).isEqualTo(new CliResult(0, "", ""));

    cluster.createBigHash("cart:9:items", 60_000, 4);
    CliResult failedResult = runAudit(cluster.getUri(), gateOptions);
    assertThat(failedResult.exitCode()).isEqualTo(1);
    assertThat(failedResult.out()).contains("cart:9:items");
    assertThat(readFindings("subject", "change"))
        .contains("cart:9:items new", "export:1 unchanged");
    assertThat(readReport().get("failing").findValuesAsString("subject"))
        .containsExactly("cart:9:items");
    assertThat(junit).content().containsOnlyOnce("<failure");

    String suppressionPolicy =
        """
        fail-on: warning
        suppressions:
          - {rule: big-key, subject: "cart:9:items", reason: Being split., expires: %s}
        """;
    LocalDate today = LocalDate.now(ZoneOffset.UTC);
    Files.writeString(policy, suppressionPolicy.formatted(today.plusDays(7)));
    assertThat(runAudit(cluster.getUri(), gateOptions).exitCode()).isZero();
    assertThat(readReport().get("findings").findValuesAsString("reason"))
        .containsExactly("Being split.");

    Files.writeString(policy, suppressionPolicy.formatted(today.minusDays(1)));
    CliResult expiredResult = runAudit(cluster.getUri(), gateOptions);
    assertThat(expiredResult.exitCode()).isEqualTo(1);
    assertThat(expiredResult.out()).contains("expired");
  }

  @Test
  void customPatternMakesBudgetEvaluable() throws IOException {
    TestServer node = env.startServer();
    node.load(
        IntStream.range(100, 1000)
            .mapToObj(index -> TestClient.command("SET", "user:" + index, "v")));
    String budget = "budgets: {few: {keys: 'user:42*', max-keys: %d}}\n";
    String policyWithPattern = budget + "patterns: ['user:42*']";
    Path policy = Files.writeString(tempDirectory.resolve("policy.yaml"), budget.formatted(10));
    assertThat(runAudit(node.getUri(), "--policy", policy).exitCode()).isEqualTo(3);
    Files.writeString(policy, policyWithPattern.formatted(10));
    assertThat(runAudit(node.getUri(), "--policy", policy).exitCode()).isZero();
    Files.writeString(policy, policyWithPattern.formatted(9));
    assertThat(runAudit(node.getUri(), "--policy", policy).exitCode()).isEqualTo(1);
  }

  @Test
  void baselineMatchesAfterFailover() throws IOException {
    TestDeployment cluster = env.startCluster(List.of(3, 1, 1), 1);
    cluster.load(
        IntStream.range(0, 3_000)
            .mapToObj(index -> TestClient.command("SET", "page:" + index, "x".repeat(12_000))));
    assertThat(runAudit(cluster.getUri(), "--fail-on", "warning").exitCode()).isEqualTo(1);
    Path baseline =
        Files.move(
            tempDirectory.resolve("out/report.json"), tempDirectory.resolve("baseline.json"));
    TestServer promotedReplica = cluster.replicas().get(0);
    promotedReplica.waitForSync(cluster.getPrimary(0));
    promotedReplica.call("CLUSTER", "FAILOVER", "TAKEOVER");
    TestEnvironment.waitUntil(
        "every node to see the failover",
        () ->
            cluster.getNodes().stream()
                .map(node -> node.callForString("CLUSTER", "NODES"))
                .allMatch(view -> view.contains("slave " + promotedReplica.getNodeId())));
    cluster.getPrimary(0).waitForSync(promotedReplica);
    runAudit(cluster.getUri(), "--baseline", baseline);
    assertThat(readFindings("rule", "subject", "change"))
        .contains("slot-imbalance " + promotedReplica.getAddress() + " unchanged")
        .noneMatch(row -> row.endsWith(" new"));
  }

  @Test
  void partitionedCollectionEqualsSingleRun() {
    TestDeployment cluster = env.startCluster();
    cluster.populate(2, 6_000);
    cluster.createBigHash("cart:9:items", 60_000, 4);
    cluster.load(
        IntStream.range(0, 5_000)
            .mapToObj(index -> TestClient.command("SET", "order:{t7}:" + index, "o")));
    runAudit(cluster.getUri());
    JsonNode singleRunReport = readReport();
    List<String> expectedFindings = readFindings("rule", "severity", "subject", "node");
    Path first = collectPartition(cluster.getUri(), "1/2");
    Path second = collectPartition(cluster.getPrimary(2).getUri(), "2/2");
    Path out = tempDirectory.resolve("out");

    assertThat(CliResult.run("analyze", second, first, "-o", out).exitCode()).isZero();
    assertThat(readFindings("rule", "severity", "subject", "node"))
        .hasSizeGreaterThan(1)
        .isEqualTo(expectedFindings);
    for (String fieldName : List.of("keys", "bytes", "hashTags", "sizes", "largestKeys/0")) {
      assertThat(readReport().at("/keyspace/" + fieldName))
          .isEqualTo(singleRunReport.at("/keyspace/" + fieldName));
    }
    assertThat(readReport().at("/keyspace/patterns").findValues("bytes"))
        .isEqualTo(singleRunReport.at("/keyspace/patterns").findValues("bytes"));

    CliResult missingResult = CliResult.run("analyze", first, "-o", out);
    assertThat(missingResult.exitCode()).isEqualTo(3);
    assertThat(missingResult.out()).contains("Part 2/2 is missing");
    assertThat(CliResult.run("analyze", first, second, first, "-o", out).exitCode()).isEqualTo(2);
    CliResult mixedClusters =
        CliResult.run(
            "analyze", first, collectPartition(env.startCluster().getUri(), "2/2"), "-o", out);
    assertThat(mixedClusters.exitCode()).isEqualTo(2);
    assertThat(mixedClusters.err()).contains("different clusters");
  }

  private Path collectPartition(String uri, String partition) {
    Path part = tempDirectory.resolve("part" + (uri + partition).hashCode());
    CliResult result =
        CliResult.run("collect", uri, "--observe", "0s", "--shard", partition, "-o", part);
    assertThat(result.exitCode()).as(result.err()).isZero();
    return part;
  }

  @Test
  void redactedOutputsContainNoKeyNames() throws IOException {
    TestDeployment cluster = env.startCluster();
    cluster.createBigHash("zebra:cart", 60_000, 4);
    cluster.load(
        IntStream.range(0, 5_000)
            .mapToObj(index -> TestClient.command("SET", "zebra:{zebra}:" + index, "o")));
    env.startTraffic(cluster, List.of(TestClient.command("GET", "zebra:{zebra}:1")), 500);
    Path out = tempDirectory.resolve("out");
    CliResult result =
        CliResult.runWith(
            Map.of("SKEWSCOPE_REDACT_KEY", "sixteen or more characters"),
            InputStream.nullInputStream(),
            new CancellationToken(),
            "audit",
            cluster.getUri(),
            "--observe=1s",
            "--redact",
            "--pattern=zebra:{*}:*",
            "-o",
            out,
            "--history=" + out.resolve("history"),
            "--junit=" + out.resolve("junit.xml"),
            "--markdown=" + out.resolve("summary.md"));
    assertThat(readFindings("rule", "subject"))
        .anyMatch(row -> row.matches("big-key key-[0-9a-f]{16}"));
    assertThat(result.out() + result.err()).doesNotContain("zebra");
    try (Stream<Path> files = Files.walk(out)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        try (InputStream in = Gzip.decompressIfGzipped(Files.newInputStream(file))) {
          assertThat(new String(in.readAllBytes(), UTF_8).contains("zebra"))
              .as("%s", file)
              .isFalse();
        }
      }
    }
  }

  @Test
  void metricsPassPromtoolAndAreReplacedOnFailure() throws Exception {
    TestServer node = env.startServer("--maxmemory", "100mb");
    Path metrics = tempDirectory.resolve("skewscope.prom");
    Object[] options = {"--prometheus", metrics, "--history", tempDirectory.resolve("history")};
    runAudit(node.getUri(), options);
    node.call("SET", "export:1", "x".repeat(4 << 20));
    runAudit(node.getUri(), options);
    assertThat(metrics)
        .content()
        .contains(
            ",verdict=\"pass\"} 1\n",
            ",rule=\"big-key\",severity=\"warning\"} 1\n",
            "skewscope_node_time_to_max_memory_seconds{")
        .doesNotContain("export:1");
    assertThat(runPromtool(metrics)).isEmpty();

    node.kill();
    assertThat(runAudit(node.getUri(), options).exitCode()).isEqualTo(3);
    assertThat(metrics).content().contains(",verdict=\"incomplete\"} 1\n");
    assertThat(runPromtool(metrics)).isEmpty();
    assertThat(runPromtool(Files.writeString(metrics, "no metric\n"))).isNotEmpty();
  }

  private static String runPromtool(Path metrics) throws IOException, InterruptedException {
    Process check =
        new ProcessBuilder(
                TestEnvironment.findExecutable("promtool").toString(), "check", "metrics")
            .redirectInput(metrics.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(check.getInputStream().readAllBytes(), UTF_8);
    return check.waitFor() == 0 ? output : "failed: " + output;
  }
}
