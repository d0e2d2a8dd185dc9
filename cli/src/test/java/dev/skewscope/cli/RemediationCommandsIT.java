package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the remediation commands through a real shell against real servers. */
class RemediationCommandsIT {
  private static final int MIB = 1 << 20;

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void keyCommandQuotesAnyKeyName(@TempDir Path tempDirectory) throws Exception {
    TestServer node = env.startServer();
    List<byte[]> names =
        Stream.concat(
                Stream.of(
                        "",
                        "-x",
                        "--pipe",
                        "a b",
                        "it's \"so\"",
                        "$(touch hit) `touch hit`; !1",
                        "*?[a]",
                        "back\\slash\\x41",
                        "two\nlines\r",
                        "用户:1")
                    .map(name -> name.getBytes(UTF_8)),
                Stream.of("nul\0'\"", "\u00ac\u00ed\0\5t").map(name -> name.getBytes(ISO_8859_1)))
            .toList();
    Map<String, Integer> lengths = new HashMap<>();
    for (byte[] name : names) {
      int length = MIB + lengths.size();
      lengths.put(KeyEscaping.escape(name), length);
      node.load(
          Stream.of(command("SELECT", length % 3), command("SETRANGE", name, length - 1, "x")));
    }

    for (String target : List.of(node.getUri(), "unix://" + node.getUnixSocket())) {
      List<Finding> findings = getFindings(collectSnapshot(target, tempDirectory), "big-key");
      assertThat(findings).hasSameSizeAs(names);
      for (Finding finding : findings) {
        assertThat(runShell(finding.remediation().commands().get(0), tempDirectory))
            .as(finding.remediation().commands().get(0))
            .isEqualTo(lengths.get(finding.subject()) + "\n");
      }
    }
    assertThat(tempDirectory.resolve("hit")).doesNotExist();
  }

  @Test
  void commandsUseUserAndSnapshotOfAudit(@TempDir Path tempDirectory) throws Exception {
    TestDeployment cluster = env.startCluster();
    TestServer node = cluster.findOwner("t");
    node.call("SETRANGE", "dump:{t}", 12 * MIB, "x");
    cluster.load(
        IntStream.range(0, 3_000).mapToObj(index -> command("SET", "order:{t}:" + index, "v")));
    for (TestServer server : cluster.getNodes()) {
      server.call("ACL", "SETUSER", "ops", "on", ">hunter2", "~*", "+@all");
      server.call("ACL", "SETUSER", "default", "resetkeys");
    }
    CliResult.run(
        "collect",
        "redis://ops:hunter2@127.0.0.1:" + node.getPort(),
        "--observe",
        "0s",
        "-o",
        tempDirectory);
    Path snapshot =
        Files.move(
            tempDirectory.resolve(SnapshotFile.FILE_NAME), tempDirectory.resolve("prod.json.gz"));
    String markdown =
        CliResult.run(
                "analyze",
                snapshot,
                "--format",
                "markdown",
                "--fail-on",
                "never",
                "-o",
                tempDirectory)
            .out();
    assertThat(markdown)
        .contains("skewscope plan " + snapshot + " --by memory")
        .doesNotContain("hunter2");
    String lengthCommand =
        markdown.lines().filter(line -> line.contains("STRLEN")).findFirst().orElseThrow();
    assertThat(runShell("echo hunter2 | " + lengthCommand, tempDirectory))
        .endsWith(12 * MIB + 1 + "\n");
  }

  @Test
  void reportPageCommandsRunAgainstTlsClusterWithAclUser(@TempDir Path tempDirectory)
      throws Exception {
    TlsFixture tls = new TlsFixture(env, "IP:127.0.0.1", "ec");
    List<Integer> ports = List.of(env.reservePort(), env.reservePort());
    TestDeployment cluster = tls.startCluster(ports, "yes");
    TestServer node = cluster.findOwner("t");
    cluster.load(
        IntStream.range(0, 3_000).mapToObj(index -> command("SET", "order:{t}:" + index, "v")));
    node.call("SETRANGE", "dump:{t}", 12 * MIB, "x");
    env.openStalledMonitor(node);
    for (TestServer server : cluster.getNodes()) {
      server.call("ACL", "SETUSER", "ops", "on", ">hunter2", "~*", "+@all");
      server.call("ACL", "SETUSER", "default", "-@all");
    }
    Path certificate = tls.getCertificateFile();
    CliResult audit =
        CliResult.run(
            "audit",
            "rediss://ops:hunter2@127.0.0.1:" + ports.getFirst(),
            "--cacert",
            certificate,
            "--cert",
            certificate,
            "--key",
            tls.getKeyFile(),
            "--observe",
            "0s",
            "--fail-on",
            "never",
            "-o",
            tempDirectory);
    assertThat(audit.exitCode()).as(audit.out() + audit.err()).isZero();

    List<String> commandLines;
    try (Browser browser = new Browser()) {
      browser.open(tempDirectory.resolve("report.html"));
      browser.executeScript(
          "document.querySelectorAll('details').forEach(card => card.open = true)");
      commandLines = browser.getVisibleTexts(".finding .command code").stream().distinct().toList();
    }

    assertThat(String.join("\n", commandLines))
        .contains("STRLEN", "CLIENT KILL", "skewscope keys")
        .doesNotContain("hunter2");
    for (String commandLine : commandLines) {
      if (commandLine.startsWith("skewscope keys ")) {
        assertThat(runKeysCommand(commandLine, tempDirectory)).as(commandLine).hasSize(3_001);
      } else if (commandLine.startsWith("redis-cli ")) {
        assertThat(
                runShell(
                    "echo hunter2 | " + commandLine.replaceFirst("redis-cli", "redis-cli -e"),
                    tempDirectory))
            .as(commandLine)
            .doesNotContain("NOPERM", "WRONGPASS", "ERR", "MOVED");
      }
    }
  }

  @Test
  void offersNoPlanWhereMigrateIsRemoved(@TempDir Path tempDirectory) {
    TestDeployment cluster =
        env.startCluster(
            List.of(6, 1, 1),
            0,
            "--rename-command",
            "MIGRATE",
            "",
            "--rename-command",
            "CONFIG",
            "");
    cluster.load(
        IntStream.range(0, 3_000)
            .mapToObj(index -> command("SET", "order:" + index, "v".repeat(9_000))));
    assertThat(
            getFindings(
                collectSnapshot(cluster.findOwner("t").getUri(), tempDirectory), "memory-skew"))
        .isNotEmpty()
        .flatExtracting(finding -> finding.remediation().commands())
        .noneMatch(line -> line.startsWith("skewscope plan"));
  }

  @Test
  void samplesIdleTimesOfKeysWithoutTtl(@TempDir Path tempDirectory) {
    TestServer node = env.startServer();

    node.call("SET", "template", "v");
    node.call(
        "EVAL",
        "local d = redis.call('DUMP', 'template') for i=1,200 do redis.call('RESTORE', 'report:'..i, 0, d, 'IDLETIME', 90000) end",
        0);
    assertThat(
            collectSnapshot(node.getUri(), tempDirectory)
                .nodes()
                .getFirst()
                .keyspace()
                .shapes()
                .getFirst()
                .medianIdleSeconds())
        .isBetween(89_990L, 90_600L);
  }

  @Test
  void everyCommandRunsAndNoneChangesData(@TempDir Path tempDirectory) throws Exception {
    TestDeployment cluster = env.startCluster();
    TestServer node = cluster.findOwner("t");
    cluster.load(
        IntStream.range(0, 3_000).mapToObj(index -> command("SET", "order:{t}:" + index, "v")));
    node.call("SETRANGE", "dump:{t}", 12 * MIB, "x");
    node.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    env.openStalledMonitor(node);

    AnalysisResult report = PolicyGate.evaluate(collectSnapshot(node.getUri(), tempDirectory));
    assertThat(report.findings())
        .extracting(gatedFinding -> gatedFinding.finding().rule())
        .contains(
            "memory-skew",
            "hash-tag-concentration",
            "monitor-attached",
            "config-drift",
            "output-buffer-limit");
    for (AnalysisResult.GatedFinding gatedFinding : report.findings()) {
      for (String commandLine : gatedFinding.finding().remediation().commands()) {
        if (commandLine.startsWith("skewscope plan snapshot.json.gz --by ")) {
          String balanceMetric = commandLine.substring(commandLine.lastIndexOf(' ') + 1);
          assertThat(
                  CliResult.run(
                          "plan",
                          tempDirectory.resolve("snapshot.json.gz"),
                          "--by",
                          balanceMetric,
                          "-o",
                          tempDirectory)
                      .exitCode())
              .isZero();
        } else if (commandLine.startsWith("skewscope keys ")) {
          assertThat(runKeysCommand(commandLine, tempDirectory)).as(commandLine).hasSize(3_001);
        } else {
          assertThat(runShell(commandLine, tempDirectory))
              .as(commandLine)
              .isNotBlank()
              .doesNotStartWith("ERR")
              .doesNotStartWith("MOVED");
        }
      }
    }
    assertThat(node.listMonitors()).isEmpty();
    assertThat(node.callForLong("DBSIZE")).isEqualTo(3_001);
  }

  @Test
  void patternCommandListsOnlyMatchingKeys(@TempDir Path tempDirectory) throws Exception {
    TestServer node = env.startServer();
    Map<String, String> prefixes =
        Map.of("a[1]\\*\\?:", "a[1]*?:", "-b\\\\'\\x00\":", "-b\\'\0\":", "@plain:", "@plain:");
    Stream.concat(prefixes.values().stream(), Stream.of("a1xy:", "a[1]xy:", "-b':"))
        .forEach(prefix -> node.call("SET", prefix + "7", "v"));
    Snapshot snapshot = collectSnapshot(node.getUri(), tempDirectory);
    for (String prefix : prefixes.keySet()) {
      String commandLine =
          new RemediationBuilder(snapshot, snapshot.nodes().getFirst().getAddress())
              .addPatternListing(prefix + "*")
              .build()
              .commands()
              .getFirst();
      assertThat(runKeysCommand(commandLine, tempDirectory))
          .as(commandLine)
          .singleElement()
          .asString()
          .contains(prefix.substring(1, 2))
          .doesNotContain("xy");
    }
  }

  /** Has the shell split {@code commandLine}, and returns the CSV rows without the header. */
  private static List<String> runKeysCommand(String commandLine, Path tempDirectory)
      throws IOException, InterruptedException {
    String arguments =
        runShell(commandLine.replaceFirst("skewscope", "printf '%s\\\\n'"), tempDirectory);
    CliResult result =
        CliResult.runWith(
            Map.of(),
            new ByteArrayInputStream("hunter2\n".getBytes(UTF_8)),
            new CancellationToken(),
            arguments.lines().toArray());
    assertThat(result.exitCode()).as(result.err()).isZero();
    return result.out().lines().skip(1).toList();
  }

  private static Snapshot collectSnapshot(String target, Path tempDirectory) {
    CliResult result = CliResult.run("collect", target, "--observe", "0s", "-o", tempDirectory);
    assertThat(result.exitCode()).as(result.err()).isZero();
    return SnapshotFile.read(tempDirectory.resolve(SnapshotFile.FILE_NAME));
  }

  private static List<Finding> getFindings(Snapshot snapshot, String rule) {
    return PolicyGate.evaluate(snapshot).findings().stream()
        .map(AnalysisResult.GatedFinding::finding)
        .filter(finding -> finding.rule().equals(rule))
        .toList();
  }

  private static String runShell(String commandLine, Path tempDirectory)
      throws IOException, InterruptedException {
    Path script = Files.writeString(tempDirectory.resolve("remedy.sh"), commandLine + "\n");
    var shell =
        new ProcessBuilder("sh", script.toString())
            .directory(tempDirectory.toFile())
            .redirectErrorStream(true);
    shell
        .environment()
        .merge(
            "PATH",
            TestEnvironment.findExecutable("redis-cli").getParent().toString(),
            (path, tools) -> tools + ":" + path);
    Process process = shell.start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(commandLine + "\n" + output).isZero();
    return output;
  }
}
