package dev.skewscope.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.cli.CliResult;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageErrorHandlerTest {
  private static final String SECRET = "hunter2";
  private static final List<String> SERVERS =
      List.of(
          "redis://:hunter2@127.0.0.1:1",
          "redis://hunter2@127.0.0.1:1",
          "REDISS://app:hunter2, a/b=c@127.0.0.1:1/0",
          "redis://127.0.0.1:1?password=hunter2",
          "unix://:hunter2@/nowhere.sock",
          "app:hunter2,/@127.0.0.1:1",
          "hunter2@127.0.0.1:1");

  @TempDir Path tempDirectory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "URI",
        "analyze URI",
        "analyze URI --junit OUT",
        "plan URI",
        "simulate URI",
        "diff URI URI",
        "monitor URI",
        "rules URI",
        "policy URI",
        "demo URI",
        "demo --baseline URI",
        "demo --baseline=URI",
        "demo -o URI",
        "demo -uURI",
        "demo --url=URI",
        "demo --fail-on URI",
        "demo --quiet=URI",
        "demo -o --policy=URI",
        "audit --observe URI",
        "audit --user URI",
        "audit --map URI",
        "audit --cacert URI",
        "plan x --drain URI",
        "plan x --weight URI",
        "simulate x --nodes URI",
        "simulate x --scheme URI"
      })
  void rejectsMisplacedServerUriWithoutEchoingIt(String commandLine) {
    for (String server : SERVERS) {
      Object[] arguments =
          List.of(commandLine.split(" ")).stream()
              .map(argument ->
                  argument.replace("URI", server).replace("OUT", tempDirectory + "/out"))
              .toArray();
      CliResult result = CliResult.run(arguments);
      assertThat(result.exitCode()).as(result.toString()).isEqualTo(2);
      assertThat(result.toString()).doesNotContain(SECRET);
      assertThat(tempDirectory).isEmptyDirectory();
    }
  }

  @Test
  void doesNotEchoPasswordThatLooksLikeOption() {
    assertThat(CliResult.run("audit", "-a", "-p" + SECRET).err())
        .contains("--password")
        .doesNotContain(SECRET);
    assertThat(CliResult.run("analyze", "x", "-a" + SECRET).err())
        .contains("option -a.")
        .doesNotContain(SECRET);
  }

  @Test
  void acceptsAtSignInPathsAndPatterns() {
    Path out = tempDirectory.resolve("03:17@prod");
    assertThat(CliResult.run("demo", "-o", out, "--pattern", "user:*@*").exitCode()).isZero();
    assertThat(out.resolve("report.json")).exists();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "demo --fail-on info | --fail-on takes warning, critical or never, not 'info'.",
        "plan x --weight a | --weight takes NODE=N, not 'a'.",
        "simulate x --nodes 3,b | --nodes takes an integer",
        "simulate x --quick | --quick requires --live.",
        "diff x | A SNAPSHOT is missing.",
        "demo --junit | --junit needs its FILE.",
        "demo --keep 1 --keep 2 | --keep can be given only once.",
        "demo --history= | --history was given an empty path.",
        "demo --history h --keep soon | --keep: 'soon'"
      })
  void reportsUsageErrors(String commandLine, String message) {
    CliResult result = CliResult.run((Object[]) commandLine.split(" "));
    assertThat(result.err()).contains(message);
    assertThat(result.exitCode()).isEqualTo(2);
  }

  @Test
  void rejectsSameFileForTwoOutputs() {
    CliResult result =
        CliResult.run(
            "demo",
            "-o",
            tempDirectory,
            "--junit",
            tempDirectory + "/x",
            "--markdown",
            tempDirectory + "/./x");
    assertThat(result.err()).contains("two outputs");
    assertThat(result.exitCode()).isEqualTo(2);
  }

  @Test
  void acceptsHelpAliases() {
    CliResult help = CliResult.run("plan", "--help");
    assertThat(help.out()).contains("--drain");
    assertThat(List.of(CliResult.run("help", "plan"), CliResult.run("plan", "-h")))
        .containsOnly(help);
    assertThat(CliResult.run("help")).isEqualTo(CliResult.run());
  }

  @Test
  void errorNamesInvalidArgument() {
    assertThat(CliResult.run("analyze", SERVERS.get(0)).err())
        .contains("takes a SNAPSHOT, not a server");
    assertThat(CliResult.run("demo", "--baseline", SERVERS.get(0)).err())
        .contains("--baseline needs its FILE");
    assertThat(CliResult.run("demo", "--basline", "x").err()).contains("Did you mean --baseline");
  }
}
