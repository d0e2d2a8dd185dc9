package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static dev.skewscope.collectors.testing.TestEnvironment.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.ShellQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Drives the live view of {@code watch} in a pseudo-terminal of a private tmux server. */
class LiveViewIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Path directory = env.getDirectory();

  @AfterEach
  void stopTmux() {
    runTmux("kill-server");
  }

  @Test
  void samplesSelectedNodeResizesAndQuits() throws IOException {
    TestServer first = env.startServer();
    TestServer second = env.startServer();
    env.startTraffic(TestDeployment.of(first), List.of(command("GET", "first:key")), 200);
    env.startTraffic(TestDeployment.of(second), List.of(command("GET", "second:key")), 200);
    startWatch(first.getAddress() + " " + second.getAddress());
    waitForScreen("(?s).*> " + first.getAddress() + " .*[▁-█].*");
    assertThat(readPaneVariable("alternate_on")).isEqualTo("1");

    runTmux("send-keys", "Down", "Enter");
    waitForScreen("(?s).*Hot keys on " + second.getAddress() + ".*second:key .*127.0.0.1.*");
    assertThat(first.countCalls("monitor")).isZero();

    runTmux("resize-window", "-x", "80", "-y", "12");
    waitForScreen("(?s).* net/s .*second:key.*q quit\\n");
    runTmux("send-keys", "q");
    assertTerminalIsRestored();
  }

  @Test
  void sigtermRestoresTerminal() throws IOException {
    startWatch(env.startServer().getAddress());
    waitForScreen("(?s).*q quit.*");
    ProcessHandle.of(Long.parseLong(readPaneVariable("pane_pid")))
        .orElseThrow()
        .children()
        .forEach(ProcessHandle::destroy);
    assertTerminalIsRestored();
  }

  private void startWatch(String targets) throws IOException {
    String java =
        Stream.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dskewscope.stdoutIsTty=true",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName())
            .map(ShellQuoting::quote)
            .collect(Collectors.joining(" "));
    Path script =
        Files.writeString(
            directory.resolve("watch.sh"),
            """
            stty -g >modes-before
            %s watch %s --observe 1s
            code=$?
            stty -g >modes-after
            echo "exit code $code"
            read -r line
            """
                .formatted(java, targets));
    runTmux(
        "new-session",
        "-d",
        "-x",
        "130",
        "-y",
        "30",
        "-c",
        directory.toString(),
        "sh",
        script.toString());
  }

  private void assertTerminalIsRestored() {
    waitForScreen("(?s).*exit code.*");
    assertThat(runTmux("capture-pane", "-p").strip()).isEqualTo("exit code 0");
    assertThat(readPaneVariable("alternate_on")).isEqualTo("0");
    assertThat(readPaneVariable("cursor_flag")).isEqualTo("1");
    assertThat(directory.resolve("modes-after"))
        .hasSameTextualContentAs(directory.resolve("modes-before"));
  }

  private void waitForScreen(String regex) {
    waitUntil("a screen that matches " + regex, () -> runTmux("capture-pane", "-p").matches(regex));
  }

  private String readPaneVariable(String name) {
    return runTmux("display-message", "-p", "#{" + name + "}").strip();
  }

  private String runTmux(String... arguments) {
    List<String> commandLine =
        new ArrayList<>(
            List.of(
                TestEnvironment.findExecutable("tmux").toString(),
                "-u",
                "-f",
                "/dev/null",
                "-S",
                directory.resolve("tmux").toString()));
    commandLine.addAll(List.of(arguments));
    var builder = new ProcessBuilder(commandLine).redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C.UTF-8");
    try (InputStream output = builder.start().getInputStream()) {
      return new String(output.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
