package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Opens the files that release 0.1.0 wrote. Never regenerate {@code format-1}. */
class StoredFilesTest {
  private static final Path FORMAT_1 =
      Path.of(System.getProperty("skewscope.root"), "cli/src/test/resources/format-1");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "history/latest",
        "monitor-history/latest",
        "redacted",
        "part-1",
        "shards"
      })
  void snapshotLosesNoField(String name) throws IOException {
    Path storedPath = FORMAT_1.resolve(name).resolve("snapshot.json.gz");
    Path rewrittenPath = directory.resolve("rewritten.json.gz");
    SnapshotFile.write(SnapshotFile.read(storedPath), rewrittenPath);
    JsonNode expected = readSnapshotJson(storedPath);
    if (expected.at("/layout/kind").asString().equals("capture")) {
      expected.withObject("/layout").put("kind", "standalone");
    }
    assertContainsFields(readSnapshotJson(rewrittenPath), expected, "snapshot");
    assertThat(SnapshotFile.read(rewrittenPath)).isEqualTo(SnapshotFile.read(storedPath));
  }

  @Test
  void migrationRecordsSources() {
    Snapshot audit = SnapshotFile.read(FORMAT_1.resolve("demo"));
    assertThat(audit.isCapture()).isFalse();
    assertThat(audit.getPrimaries())
        .allSatisfy(node -> {
          assertThat(node.keyspaceSource())
              .isEqualTo(new SourceInfo(SourceInfo.Kind.SCAN, SourceInfo.Accuracy.EXACT));
          assertThat(node.trafficSource()).isEqualTo(SourceInfo.MONITOR);
        });
    Snapshot log = SnapshotFile.read(FORMAT_1.resolve("monitor-history/latest"));
    assertThat(log.isCapture()).isTrue();
    assertThat(log.nodes().getFirst().trafficSource()).isEqualTo(SourceInfo.MONITOR_LOG);
    assertThat(log.nodes().getFirst().keyspaceSource()).isNull();
  }

  @Test
  void migrationDropsByteHistogramsOfCollections() throws IOException {
    JsonNode snapshot = readSnapshotJson(FORMAT_1.resolve("demo/snapshot.json.gz"));
    var elements = new ServerInfo.KeySizes(0, "hash", List.of(new HistogramBucket(2, 7)));
    var otherDatabase = new ServerInfo.KeySizes(1, "hash", List.of(new HistogramBucket(4, 1)));
    var bytes = new ServerInfo.KeySizes(0, "hash", List.of(new HistogramBucket(1 << 20, 7)));
    snapshot
        .withObject("/nodes/0/server")
        .set("keySizes", Json.MAPPER.valueToTree(List.of(elements, bytes, otherDatabase)));
    Path file = directory.resolve("snapshot.json");
    Files.writeString(file, "{\"snapshot\":" + snapshot + ",\"snapshotVersion\":1}");
    assertThat(
            Objects.requireNonNull(SnapshotFile.read(file).nodes().getFirst().server()).keySizes())
        .containsExactly(elements, otherDatabase);
  }

  @ParameterizedTest
  @ValueSource(strings = {"history/latest", "monitor-history/latest", "redacted"})
  void reportServesAsBaselineOfItsSnapshot(String name) {
    Path storedPath = FORMAT_1.resolve(name);
    assertThat(analyze(storedPath, "--fail-on=warning").exitCode()).isEqualTo(1);
    CliResult run =
        analyze(storedPath, "--fail-on=warning", "--baseline", storedPath.resolve("report.json"));
    assertThat(run.exitCode()).as(run.out() + run.err()).isZero();
  }

  @Test
  void partsMergeIntoOneDeployment() {
    analyze(FORMAT_1.resolve("part-1"), FORMAT_1.resolve("part-2"));
    assertThat(readReport().at("/keyspace/keys").asLong()).isEqualTo(3002);
  }

  @Test
  void policyPassesValidation() {
    assertThat(CliResult.run("policy", "--check", FORMAT_1.resolve("policy.yaml")).exitCode())
        .isZero();
  }

  @Test
  void historyKeepsItsRunsAndGivesTrends() throws IOException {
    Path storedPath = FORMAT_1.resolve("history");
    Path history = directory.resolve("history");
    try (Stream<Path> files = Files.walk(storedPath)) {
      for (Path file : files.toList()) {
        Files.copy(file, history.resolve(storedPath.relativize(file)), LinkOption.NOFOLLOW_LINKS);
      }
    }
    CliResult run = analyze(storedPath.resolve("latest"), "--history", history);
    assertThat(run.err()).isEmpty();
    assertThat(readReport().at("/trends/runs").asInt()).isEqualTo(2);
    assertThat(history.resolve("2027-01-08T12-23-10Z/measures.json")).exists();
  }

  private CliResult analyze(Object... arguments) {
    return CliResult.run(
        Stream.concat(Stream.of("analyze", "-o", directory.resolve("output")), Stream.of(arguments))
            .toArray());
  }

  private JsonNode readReport() {
    return CliResult.readJson(directory.resolve("output/report.json"));
  }

  /** Asserts that {@code actual} has every value of {@code stored}; it may have more fields. */
  private static void assertContainsFields(JsonNode actual, JsonNode stored, String path) {
    if (stored.isObject()) {
      for (var field : stored.properties()) {
        assertContainsFields(actual.path(field.getKey()), field.getValue(), field.getKey());
      }
    } else if (stored.isArray()) {
      assertThat(actual.size()).as(path).isEqualTo(stored.size());
      for (int index = 0; index < stored.size(); index++) {
        assertContainsFields(actual.get(index), stored.get(index), path);
      }
    } else {
      assertThat(actual).as(path).isEqualTo(stored);
    }
  }

  private static JsonNode readSnapshotJson(Path file) throws IOException {
    try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
      return Json.MAPPER.readTree(in).get("snapshot");
    }
  }

  @Test
  void applyPrintsEveryMoveOfPlan() {
    CliResult result = CliResult.run("apply", FORMAT_1.resolve("plan"));
    assertThat(result.exitCode()).as(result.err()).isZero();
    assertThat(result.out().lines().filter(line -> line.startsWith("Would move")))
        .hasSize(CliResult.readJson(FORMAT_1.resolve("plan/plan.json")).get("moves").size());
  }
}
