package dev.skewscope.cli;

import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Output files hold no stale verdict, overwrite no input, and keep deployments apart. */
class OutputFilesTest {
  @TempDir Path directory;

  @BeforeEach
  void writePassingOutputs() {
    SnapshotFile.write(
        newStandalone().build().withDeploymentName("prod"), resolve("out/snapshot.json.gz"));
    assertThat(CliResult.run(addOutputOptions("analyze", resolve("out"))).exitCode()).isZero();
    assertThat(resolve("m.prom")).content().contains("{deployment=\"prod\",verdict=\"pass\"} 1");
  }

  private Path resolve(String name) {
    return directory.resolve(name);
  }

  private Object[] addOutputOptions(Object... arguments) {
    Stream<Object> options =
        Stream.of(
            "-o",
            resolve("out"),
            "--junit",
            resolve("j.xml"),
            "--markdown",
            resolve("s.md"),
            "--prometheus",
            resolve("m.prom"));
    return Stream.concat(Stream.of(arguments), options).toArray();
  }

  private void assertOutputsAreIncomplete(String deployment) {
    assertThat(resolve("m.prom"))
        .content()
        .contains("{deployment=\"" + deployment + "\",verdict=\"incomplete\"} 1")
        .doesNotContain("\"pass\"} 1");
    assertThat(resolve("j.xml")).content().contains("<error");
    assertThat(resolve("s.md")).content().startsWith("## skewscope: incomplete");
    assertThat(resolve("out/report.html")).content().contains("<title>Incomplete");
    var report = CliResult.readJson(resolve("out/report.json"));
    assertThat(report.get("verdict").asString()).isEqualTo("incomplete");
    assertThat(ReportSchema.validate(report)).isEmpty();
    assertThat(SnapshotFile.read(resolve("out")).getDeploymentName()).isEqualTo("prod");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "analyze OUT --policy OUT/missing.yaml",
        "analyze OUT --baseline OUT/missing.json",
        "analyze OUT --no-such-option",
        "analyze OUT --fail-on sometimes",
        "analyze OUT --keep 1 --keep 2",
        "analyze OUT --policy",
        "analyze OUT --name=",
        "analyze",
        "audit",
        "audit --pasword hunter2"
      })
  void invalidInputReplacesVerdict(String line) {
    Object[] arguments =
        Stream.of(line.split(" "))
            .map(word -> word.replace("OUT", resolve("out").toString()))
            .toArray();
    assertThat(CliResult.run(addOutputOptions(arguments)).exitCode()).isEqualTo(2);
    assertOutputsAreIncomplete("prod");
  }

  @Test
  void refusedConnectionReplacesVerdict() throws IOException {
    // Bound without listening: the port is reserved, and refuses connections.
    try (Socket reservedSocket = new Socket()) {
      reservedSocket.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      String address = "127.0.0.1:" + reservedSocket.getLocalPort();
      assertThat(
              CliResult.run(addOutputOptions("audit", "redis://app:hunter2@" + address)).exitCode())
          .isEqualTo(3);
      assertOutputsAreIncomplete(address);
    }
    CliResult run =
        CliResult.run(
            "analyze", resolve("out"), "-o", resolve("next"), "--baseline", resolve("out"));
    assertThat(run.exitCode()).as("a failed run's report is no baseline").isEqualTo(2);
  }

  @Test
  void outOfMemoryErrorReplacesVerdict() {
    InputStream failingStream =
        new InputStream() {
          @Override
          public int read() {
            throw new OutOfMemoryError();
          }
        };
    CliResult run =
        CliResult.runWith(
            Map.of(),
            failingStream,
            new CancellationToken(),
            addOutputOptions("monitor", "--name", "prod"));
    assertThat(run.exitCode()).isEqualTo(3);
    assertOutputsAreIncomplete("prod");
  }

  @Test
  void usageErrorKeepsInputThatWasParsedAsOutput() {
    Path snapshot = resolve("out/snapshot.json.gz");
    assertThat(CliResult.run("analyze", "-o", resolve("out"), "--markdown", snapshot).exitCode())
        .isEqualTo(2);
    assertThat(SnapshotFile.read(snapshot).getDeploymentName()).isEqualTo("prod");
  }

  @Test
  void demoOverwritesOnlyItsOwnSnapshot() {
    assertThat(CliResult.run("demo", "-o", resolve("out")).exitCode()).isEqualTo(2);
    assertThat(SnapshotFile.read(resolve("out")).getDeploymentName()).isEqualTo("prod");
    assertThat(CliResult.readJson(resolve("out/report.json")).get("verdict").asString())
        .isEqualTo("pass");
    assertThat(CliResult.run("demo", "-o", resolve("demo")).exitCode()).isZero();
    assertThat(CliResult.run("demo", "-o", resolve("demo")).exitCode()).isZero();
  }

  private int analyzeOtherNodes(Object... options) {
    Snapshot original = newStandalone().build();
    NodeSnapshot node = original.nodes().getFirst();
    NodeIdentity identity =
        new NodeIdentity("other:1", null, NodeIdentity.Role.PRIMARY, "other:1", List.of(), 1);
    NodeSnapshot movedNode =
        new NodeSnapshot(
            identity,
            node.server(),
            node.activity(),
            node.clients(),
            node.clusterView(),
            node.keyspace(),
            node.traffic(),
            node.gaps());
    SnapshotFile.write(
        new Snapshot(original.provenance(), original.layout(), List.of(movedNode)),
        resolve("other.json.gz"));
    Stream<Object> line = Stream.of("analyze", resolve("other.json.gz"), "-o", resolve("next"));
    return CliResult.run(Stream.concat(line, Stream.of(options)).toArray()).exitCode();
  }

  @Test
  void baselineNeedsEqualNameOrCommonNode() throws IOException {
    Path namedPath = resolve("out/report.json");
    assertThat(analyzeOtherNodes("--baseline", namedPath)).isEqualTo(2);
    assertThat(analyzeOtherNodes("--baseline", namedPath, "--name", "staging")).isEqualTo(2);
    assertThat(analyzeOtherNodes("--baseline", namedPath, "--name", "prod")).isZero();
    assertThat(
            CliResult.run(
                    "analyze",
                    resolve("out"),
                    "-o",
                    resolve("next"),
                    "--baseline",
                    namedPath,
                    "--name",
                    "renamed")
                .exitCode())
        .isZero();
    assertThat(CliResult.readJson(resolve("next/report.json")).get("deployment").asString())
        .isEqualTo("renamed");
    Path unnamedPath =
        Files.writeString(
            resolve("old.json"),
            ((ObjectNode) CliResult.readJson(namedPath)).without("deployment").toString());
    assertThat(analyzeOtherNodes("--baseline", unnamedPath)).isEqualTo(2);
    assertThat(analyzeOtherNodes("--baseline", unnamedPath, "--name", "any")).isZero();
  }

  @Test
  void historyOfAnotherDeploymentIsRejectedAndNotPruned() throws IOException {
    Path history = resolve("history");
    assertThat(CliResult.run("analyze", resolve("out"), "--history", history).exitCode()).isZero();
    Path firstRun = history.resolve("latest").toRealPath();
    assertThat(analyzeOtherNodes("--history", history, "--keep", "1")).isEqualTo(2);
    assertThat(history.resolve("latest").toRealPath()).isEqualTo(firstRun);
    assertThat(analyzeOtherNodes("--history", history, "--name", "prod")).isZero();
  }
}
