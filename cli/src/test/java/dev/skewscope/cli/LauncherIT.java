package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Runs the extracted release archive through a symbolic link, as a separate process. */
class LauncherIT {
  @TempDir static Path home;
  private static Path launcher;

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @BeforeAll
  static void extractArchive() throws Exception {
    Path archive;
    try (Stream<Path> buildOutputs =
        Files.list(Path.of(System.getProperty("skewscope.root"), "cli/target"))) {
      archive =
          buildOutputs
              .filter(file -> file.toString().matches(".*\\d\\.\\d+\\.tar\\.gz"))
              .findFirst()
              .orElseThrow();
    }
    Path installDirectory = Files.createDirectory(home.resolve("with space"));
    assertThat(
            new ProcessBuilder(
                    "tar",
                    "xzf",
                    archive.toString(),
                    "--strip-components=1",
                    "-C",
                    installDirectory.toString())
                .start()
                .waitFor())
        .isZero();
    launcher =
        Files.createSymbolicLink(
            home.resolve("skewscope"), installDirectory.resolve("bin/skewscope"));
  }

  @Test
  void demoReportsPlantedFaultsWithoutProgressOutput() throws Exception {
    CliResult result = waitForResult(startLauncher("demo"));
    assertThat(result.exitCode()).isZero();
    assertThat(result.err()).isEmpty();
    assertThat(result.out()).contains("█").doesNotContain("\033");
    assertThat(
            CliResult.readJson(env.getDirectory().resolve("skewscope-demo/report.json"))
                .get("findings")
                .findValuesAsString("rule"))
        .contains(
            "slot-imbalance",
            "hot-key",
            "hot-prefix",
            "hash-tag-concentration",
            "big-key",
            "monitor-memory-growth");
  }

  @Test
  void archiveHasManPagesAndCompletion() throws IOException {
    Path shareDirectory = launcher.toRealPath().getParent().resolveSibling("share");
    assertThat(shareDirectory.resolve("man/man1/skewscope-audit.1")).content().contains("observe");
    assertThat(shareDirectory.resolve("bash-completion/completions/skewscope"))
        .content()
        .contains("--observe");
  }

  @Test
  void failsOnFullStdoutButNotOnClosedPipe() throws Exception {
    CliResult fullResult =
        waitForResult(createProcessBuilder("policy").redirectOutput(new File("/dev/full")).start());
    assertThat(fullResult.err()).contains("standard output").hasLineCount(1);
    assertThat(fullResult.exitCode()).isEqualTo(3);
    Process piped =
        createProcessBuilder("policy").redirectOutput(ProcessBuilder.Redirect.PIPE).start();
    piped.getInputStream().close();
    assertThat(waitForResult(piped)).isEqualTo(new CliResult(0, "", ""));
  }

  @Test
  void signalWritesPartialReportAndClosesConnections() throws Exception {
    TestDeployment server = env.startStandalone();
    env.startTraffic(server, server.populate(1, 1000), 500);
    Process audit = startLauncher("audit", server.getUri(), "--observe", "10m");
    TestEnvironment.waitUntil(
        "MONITOR to attach", () -> server.getPrimary(0).countCalls("monitor") > 0);
    audit.toHandle().destroy();
    assertThat(waitForResult(audit).exitCode()).isEqualTo(3);
    assertThat(readReport().get("verdict").asString()).isEqualTo("incomplete");
    TestEnvironment.waitUntil(
        "its connections to close",
        () ->
            server.getPrimary(0).listClients().stream()
                .noneMatch(client -> client.get("name").equals("skewscope")));
  }

  @Test
  void reportsFullDiskInOneLine() throws Exception {
    Path out = Files.createDirectory(env.getDirectory().resolve("skewscope-demo"));
    Files.createSymbolicLink(out.resolve("report.json"), Path.of("/dev/full"));
    CliResult result = waitForResult(startLauncher("demo"));
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.err()).contains("report.json", "No space left on device").hasLineCount(1);
  }

  @Test
  void suggestsOptionForTypoWithoutEchoingPassword() throws Exception {
    CliResult result =
        waitForResult(startLauncher("audit", "--obsrve", "redis://app:hunter2@localhost:1"));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--obsrve", "--observe").doesNotContain("hunter2");
  }

  @Test
  void reportsOldJavaWithExitCode3() throws Exception {
    Path java = Files.createDirectory(env.getDirectory().resolve("bin")).resolve("java");
    Files.writeString(
        java, "#!/bin/sh\necho 'openjdk version \"21.0.4\" 2024-07-16' >&2\nexit 1\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    ProcessBuilder demo = createProcessBuilder("demo");
    demo.environment().put("JAVA_HOME", env.getDirectory().toString());
    CliResult result = waitForResult(demo.start());
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.err()).contains("Java 25 or newer", java.toString()).hasLineCount(1);
  }

  @Test
  void jvmStartupFailureExitsIncomplete() throws Exception {
    ProcessBuilder demo = createProcessBuilder("demo");
    demo.environment().put("SKEWSCOPE_JAVA_OPTIONS", "-Xmx1k");
    CliResult result = waitForResult(demo.start());
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("SKEWSCOPE_JAVA_OPTIONS");
  }

  private JsonNode readReport() {
    return CliResult.readJson(env.getDirectory().resolve("skewscope-report/report.json"));
  }

  private Process startLauncher(String... arguments) throws IOException {
    return createProcessBuilder(arguments).start();
  }

  /** Uses a minimal environment, as cron does. */
  private ProcessBuilder createProcessBuilder(String... arguments) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(Stream.of(launcher.toString()), Stream.of(arguments)).toList());
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "PATH",
                "/usr/bin:/bin",
                "HOME",
                home.toString(),
                "JAVA_HOME",
                System.getProperty("java.home")));
    return builder
        .directory(env.getDirectory().toFile())
        .redirectOutput(Files.writeString(env.getDirectory().resolve("out"), "").toFile())
        .redirectError(env.getDirectory().resolve("err").toFile());
  }

  private CliResult waitForResult(Process process) throws Exception {
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    return new CliResult(
        process.exitValue(),
        Files.readString(env.getDirectory().resolve("out")),
        Files.readString(env.getDirectory().resolve("err")));
  }
}
