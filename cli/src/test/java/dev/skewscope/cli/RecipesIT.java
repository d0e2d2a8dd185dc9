package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the audit scripts of {@code docs/recipes} on a server with a secret in a key name. */
class RecipesIT {
  private static final String TOKEN = "9f86d081884c7d659a2feaa0c55ad015";

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Path directory = env.getDirectory();

  @Test
  void auditClustersContinuesAfterFailedGate() throws Exception {
    Files.writeString(
        directory.resolve("clusters"),
        "# comment\n\nsessions %s --observe 0s --fail-on warning\r\ncache %s --observe 0s"
            .formatted(startServerWithBigKey().getUri(), env.startServer().getUri()));

    CliResult result = runRecipe("audit-clusters.sh", "clusters", "history", ".");

    assertMaskedFailure(result);
    assertThat(directory.resolve("history/cache/latest/report.json")).exists();
    assertThat(directory.resolve("skewscope-cache.prom"))
        .content()
        .contains("deployment=\"cache\"");
  }

  @Test
  void auditBackupsReportsFindingsAndStaleDumps() throws Exception {
    TestServer server = startServerWithBigKey();
    server.call("SAVE");
    String[] arguments = {"sessions", server.getDirectory().toString(), "history"};

    assertMaskedFailure(runRecipe("audit-backups.sh", arguments));

    Files.setLastModifiedTime(
        server.getDirectory().resolve("dump.rdb"),
        FileTime.from(Instant.now().minus(Duration.ofDays(2))));
    assertThat(runRecipe("audit-backups.sh", arguments).exitCode()).isEqualTo(3);
  }

  private TestServer startServerWithBigKey() {
    TestServer server = env.startServer();
    server.call("SETRANGE", "session:" + TOKEN, 2 << 20, "x");
    return server;
  }

  private static void assertMaskedFailure(CliResult result) {
    assertThat(result.exitCode()).as(result.out()).isEqualTo(1);
    assertThat(result.out()).contains("big-key").doesNotContain(TOKEN);
  }

  /** The result's {@code out} has both streams. */
  private CliResult runRecipe(String name, String... arguments)
      throws IOException, InterruptedException {
    Path recipe = Path.of(System.getProperty("skewscope.root"), "docs/recipes", name);
    var builder =
        new ProcessBuilder(
            Stream.concat(Stream.of("bash", recipe.toString()), Stream.of(arguments)).toList());
    builder.environment().put("SKEWSCOPE", TestLauncher.writeScript(directory).toString());
    Process process = builder.directory(directory.toFile()).redirectErrorStream(true).start();
    String output = process.inputReader().readAllAsString();
    return new CliResult(process.waitFor(), output, "");
  }
}
