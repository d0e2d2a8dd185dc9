package dev.skewscope.cli;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.store.HistoryStore;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The gate's options, on saved snapshots. */
class ReportOptionsTest {
  private static final String KEY = "acme:queue";

  @TempDir Path tempDirectory;

  /** A list that grows by 10 MiB a day. */
  private static SnapshotBuilder createDeploymentOnDay(int day) {
    return newEvenCluster(3)
        .addReplicas(1)
        .addDefaultData()
        .addDefaultTraffic()
        .setStartTime(START.plus(Duration.ofDays(day)))
        .configureNode(0, node -> node.addBigKey(KEY, "list", day * 10 * MIB, day * 900L))
        .configureAllNodes(node -> node.setMaxMemory(900 * MIB));
  }

  private Path saveSnapshot(SnapshotBuilder builder) {
    var snapshot = builder.build();
    Path file = tempDirectory.resolve(snapshot.hashCode() + ".json.gz");
    SnapshotFile.write(snapshot, file);
    return file;
  }

  private CliResult runAnalyze(SnapshotBuilder builder, Object... options) {
    Stream<Object> line =
        Stream.of("analyze", saveSnapshot(builder), "-o", tempDirectory.resolve("out"));
    return CliResult.runWith(
        Map.of("HOME", tempDirectory.toString()),
        InputStream.nullInputStream(),
        new CancellationToken(),
        Stream.concat(line, Stream.of(options)).toArray());
  }

  private JsonNode readReport() {
    return CliResult.readJson(tempDirectory.resolve("out/report.json"));
  }

  private Path moveReportToBaseline() throws IOException {
    return Files.move(
        tempDirectory.resolve("out/report.json"), tempDirectory.resolve("baseline.json"));
  }

  @Test
  void remediationCommandUsesSnapshotPath() {
    Path file = tempDirectory.resolve("my audit.json.gz");
    SnapshotFile.write(SnapshotBuilder.newCluster(3, 1, 1).addDefaultData().build(), file);
    assertThat(CliResult.run("analyze", file, "-o", tempDirectory).out())
        .contains("skewscope plan '" + file + "' --by memory");
  }

  @Test
  void failOnOptionOverridesPolicyAndDefault() throws IOException {
    Path policy = Files.writeString(tempDirectory.resolve("policy.yaml"), "fail-on: warning");
    assertThat(runAnalyze(createDeploymentOnDay(1)).exitCode()).isZero();
    assertThat(runAnalyze(createDeploymentOnDay(1), "--policy", policy).exitCode()).isEqualTo(1);
    assertThat(
            runAnalyze(createDeploymentOnDay(1), "--policy", policy, "--fail-on", "never")
                .exitCode())
        .isZero();
    assertThat(runAnalyze(createDeploymentOnDay(1), "--fail-on", "info").exitCode()).isEqualTo(2);
    var withGap =
        createDeploymentOnDay(1)
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED));
    assertThat(runAnalyze(withGap, "--fail-on", "never").exitCode()).isEqualTo(3);
  }

  @Test
  void findingsDoNotDependOnFailOn() {
    runAnalyze(createDeploymentOnDay(1), "--fail-on", "never");
    JsonNode lenient = readReport();
    runAnalyze(createDeploymentOnDay(1), "--fail-on", "warning");
    assertThat(readReport().get("findings")).isEqualTo(lenient.get("findings"));
    assertThat(readReport().get("failing").findValuesAsString("subject")).containsExactly(KEY);
    assertThat(lenient.get("failing")).isEmpty();
  }

  @Test
  void quietPrintsOnlyOnFailureOrIncompleteRun() {
    assertThat(runAnalyze(createDeploymentOnDay(1), "--quiet")).isEqualTo(new CliResult(0, "", ""));
    assertThat(runAnalyze(createDeploymentOnDay(1), "--quiet", "--fail-on", "warning").out())
        .contains(KEY);
    var withGap =
        createDeploymentOnDay(1)
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    assertThat(runAnalyze(withGap, "--quiet").out()).contains(getPrimaryAddress(1));
  }

  @Test
  void jsonFormatPrintsOnlyReport() {
    CliResult result = runAnalyze(createDeploymentOnDay(1), "--format", "json");
    assertThat(tempDirectory.resolve("out/report.json")).hasContent(result.out());
    assertThat(result.out())
        .contains("\"bytes\": 10485760")
        .doesNotContainPattern("\\d(\\.0,|E\\d)");
  }

  @Test
  void schemaAcceptsReportsAndRejectsInvalidFields() throws IOException {
    Path history = tempDirectory.resolve("history");
    runAnalyze(
        createDeploymentOnDay(1)
            .configureNode(1, node -> node.addBigKey("old", "string", 2 * MIB, MIB)),
        "--history",
        history);
    runAnalyze(
        createDeploymentOnDay(20), "--history", history, "--baseline", moveReportToBaseline());
    assertThat(readReport().at("/gone/0/resolved").asBoolean()).isTrue();
    assertThat(ReportSchema.validate(readReport())).isEmpty();
    assertThat(ReportSchema.validate(((ObjectNode) readReport()).put("verdict", "fine")))
        .hasSize(1);
    assertThat(ReportSchema.validate(((ObjectNode) readReport()).put("surprise", 1))).hasSize(1);
    runAnalyze(
        createDeploymentOnDay(1)
            .configureAllNodes(
                node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED)));
    assertThat(ReportSchema.validate(readReport())).isEmpty();
  }

  @Test
  void captureReportMatchesSchema() throws IOException {
    String line = "1700000000.00000%d [0 127.0.0.1:5000] \"GET\" \"user:{7}:name\"\n";
    Path capture =
        Files.writeString(
            tempDirectory.resolve("m.txt"), line.formatted(1) + line.formatted(9) + "junk\n");
    CliResult.run("monitor", capture, "-o", tempDirectory.resolve("out"));
    assertThat(readReport().at("/traffic/capture/prefixes/0/prefix").asString()).isEqualTo("user");
    assertThat(ReportSchema.validate(readReport())).isEmpty();
  }

  @Test
  void refusesToOverwriteBaseline() throws IOException {
    runAnalyze(createDeploymentOnDay(1));
    String before = Files.readString(tempDirectory.resolve("out/report.json"));
    CliResult result =
        runAnalyze(createDeploymentOnDay(20), "--baseline", tempDirectory.resolve("out"));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("overwrite its own baseline");
    assertThat(tempDirectory.resolve("out/report.json")).hasContent(before);
  }

  @Test
  void historyProvidesTrendsAndRollingBaseline() {
    Path history = tempDirectory.resolve("history");
    Object[] options = {"--history", history, "--baseline", history.resolve("latest")};
    assertThat(runAnalyze(createDeploymentOnDay(20), options).exitCode()).isEqualTo(1);
    CliResult next = runAnalyze(createDeploymentOnDay(21), options);
    assertThat(next.exitCode()).isZero();
    assertThat(next.out())
        .contains(KEY + " +10 MiB", getPrimaryAddress(0) + " reaches maxmemory in");
    assertThat(CliResult.readJson(history.resolve("latest/report.json")).at("/trends/runs").asInt())
        .isEqualTo(2);
    assertThat(history.resolve("latest/snapshot.json.gz")).exists();
  }

  @Test
  void validatesInputsAndLockBeforeReadingSource() {
    Path missingPath = tempDirectory.resolve("no-snapshot");
    Path out = tempDirectory.resolve("out");
    assertThat(CliResult.run("analyze", missingPath, "-o", out, "--baseline", missingPath).err())
        .contains("baseline");
    assertThat(CliResult.run("analyze", missingPath, "-o", out, "--junit", tempDirectory).err())
        .contains("is a directory");
    HistoryStore lockedHistory = HistoryStore.open(tempDirectory);
    CliResult overlapping = CliResult.run("analyze", missingPath, "--history", tempDirectory);
    lockedHistory.close();
    assertThat(overlapping.exitCode()).isEqualTo(3);
    assertThat(overlapping.err()).contains("Another run holds the lock");
  }

  @Test
  void redactionPersistsSecretAndSupportsBaseline() throws IOException {
    runAnalyze(createDeploymentOnDay(20), "--redact");
    assertThat(readReport().toString()).doesNotContain("acme");
    assertThat(SnapshotFile.read(tempDirectory.resolve("out/snapshot.redacted.json.gz")).toString())
        .doesNotContain("acme");
    Path secret = tempDirectory.resolve(".config/skewscope/redact.key");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
        .isEqualTo("rw-------");
    Path baseline = moveReportToBaseline();
    assertThat(runAnalyze(createDeploymentOnDay(21), "--redact", "--baseline", baseline).exitCode())
        .isZero();
    assertThat(runAnalyze(createDeploymentOnDay(21), "--baseline", baseline).err())
        .contains("baseline is redacted");
    Files.writeString(secret, "short");
    assertThat(runAnalyze(createDeploymentOnDay(21), "--redact").err())
        .contains("at least 16")
        .doesNotContain("short");
  }

  @Test
  void redactionDoesNotChangePlanOrSimulation() throws IOException {
    runAnalyze(createDeploymentOnDay(20), "--redact");
    Path redactedPath = tempDirectory.resolve("out");
    Path plainPath = tempDirectory.resolve("plain");
    for (Path[] fromAndTo :
        new Path[][] {
          {saveSnapshot(createDeploymentOnDay(20)), plainPath}, {redactedPath, redactedPath}
        }) {
      assertThat(CliResult.run("plan", fromAndTo[0], "-o", fromAndTo[1]).exitCode()).isZero();
      assertThat(
              CliResult.run("simulate", fromAndTo[0], "--nodes", "4", "-o", fromAndTo[1])
                  .exitCode())
          .isZero();
    }
    assertThat(CliResult.readJson(plainPath.resolve("plan.json")).get("moves"))
        .isNotEmpty()
        .isEqualTo(CliResult.readJson(redactedPath.resolve("plan.json")).get("moves"));
    assertThat(CliResult.readJson(plainPath.resolve("simulation.json")).findValues("byteSkew"))
        .hasSize(2)
        .isEqualTo(
            CliResult.readJson(redactedPath.resolve("simulation.json")).findValues("byteSkew"));
    for (String file : List.of("plan.json", "plan.html", "simulation.json", "simulation.html")) {
      assertThat(plainPath.resolve(file)).content().contains(KEY);
      assertThat(redactedPath.resolve(file)).content().doesNotContain("acme");
    }
    CliResult ring =
        CliResult.run("simulate", redactedPath, "--scheme", "ketama", "-o", redactedPath);
    assertThat(ring.exitCode()).isEqualTo(2);
    assertThat(ring.err()).contains("redacted");
  }

  @Test
  void diffReportsGrowthInEitherArgumentOrder() throws IOException {
    Path out = tempDirectory.resolve("out");
    CliResult text =
        CliResult.run(
            "diff",
            saveSnapshot(createDeploymentOnDay(1)),
            saveSnapshot(createDeploymentOnDay(3)),
            "-o",
            out);
    assertThat(text.exitCode()).isZero();
    assertThat(text.out())
        .containsPattern(KEY + " +10 MiB +30 MiB +\\+20 MiB +\\+1,800")
        .containsPattern("worsened +warning big-key " + KEY);
    assertThat(out.resolve("diff.html")).content().contains(KEY);
    CliResult json =
        CliResult.run(
            "diff",
            saveSnapshot(createDeploymentOnDay(3)),
            saveSnapshot(createDeploymentOnDay(1)),
            "-o",
            out,
            "--format",
            "json");
    assertThat(Json.MAPPER.readTree(json.out()).at("/trends/keys/0/bytesPerDay").asLong())
        .isEqualTo(10 * MIB);
  }

  @Test
  void acceptsFormat1ReportAsBaseline() {
    Path fixture = getFixturePath("format-1/demo/report.json");
    assertThat(ReportSchema.validate(CliResult.readJson(fixture))).isEmpty();
    var sameSnapshot =
        newEvenCluster(3)
            .addReplicas(1)
            .configureNode(1, node -> node.addBigKey("export:1", "string", 2 * MIB, 2 * MIB));
    assertThat(
            runAnalyze(
                    sameSnapshot, "--baseline", fixture, "--name", "prod", "--fail-on", "warning")
                .out())
        .contains("WARN ");
    assertThat(readReport().at("/findings/0/change").asString()).isEqualTo("unchanged");
  }

  private static Path getFixturePath(String name) {
    return Path.of(System.getProperty("skewscope.root"), "cli/src/test/resources", name);
  }

  @Test
  void defaultPolicyPassesValidation() throws IOException {
    Path policy =
        Files.writeString(tempDirectory.resolve("policy.yaml"), CliResult.run("policy").out());
    assertThat(CliResult.run("policy", "--check", policy).out()).contains("is valid");
    Files.writeString(policy, "rules: {big-keyy: off}");
    assertThat(CliResult.run("policy", "--check", policy).exitCode()).isEqualTo(2);
  }
}
