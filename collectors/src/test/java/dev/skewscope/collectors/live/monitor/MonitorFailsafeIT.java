package dev.skewscope.collectors.live.monitor;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/**
 * Suspends the sampler's process while its MONITOR is attached, as Ctrl-Z or a long pause would.
 */
class MonitorFailsafeIT {
  private static final long MIB = 1 << 20;

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void serverEndsWindowOnPrimary() {
    assertBufferBoundedWhileSuspended(env.startServer(), "+@all");
  }

  /** Redis 7 and later let every user RESET, so only 6.2 falls back to QUIT. */
  @Test
  void serverEndsWindowWithoutReset() {
    assertBufferBoundedWhileSuspended(env.startServer(), "-reset");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void kernelEndsWindowWithoutWait() {
    assertBufferBoundedWhileSuspended(env.startServer(), "-wait");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void kernelEndsWindowOnReplica() {
    assertBufferBoundedWhileSuspended(env.startReplica(env.startServer()), "+@all");
  }

  private void assertBufferBoundedWhileSuspended(TestServer node, String aclRule) {
    node.call("ACL", "SETUSER", "auditor", "on", ">secret", "~*", "+@all", aclRule);
    Process sampler =
        env.startProcess(
            env.getDirectory().resolve("sampler.log"),
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                SamplerProcess.class.getName(),
                Integer.toString(node.getPort()),
                "auditor",
                "secret"));
    TestEnvironment.waitUntil(
        "a freeze inside a window", () -> trySuspendDuringWindow(node, sampler));
    List<Object> read = command("GET", "k".repeat(10_000));
    TestEnvironment.waitUntil(
        "the buffer to stop growing",
        () -> {
          long before = getQueuedBytes(node);
          node.load(Collections.nCopies(100, read).stream());
          long after = getQueuedBytes(node);
          assertThat(after).isLessThan(200 * MIB);
          return node.listMonitors().isEmpty() || (after > 0 && after == before);
        });
  }

  private static long getQueuedBytes(TestServer node) {
    return node.listMonitors().stream()
        .mapToLong(client -> Long.parseLong(client.get("omem")))
        .sum();
  }

  private static boolean trySuspendDuringWindow(TestServer node, Process sampler) {
    node.call("GET", "k");
    if (node.listMonitors().isEmpty()) {
      return false;
    }
    sendSignal("STOP", sampler);
    boolean attached = !node.listMonitors().isEmpty();
    if (!attached) {
      sendSignal("CONT", sampler);
    }
    return attached;
  }

  private static void sendSignal(String name, Process process) {
    try {
      Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
      assertThat(kill.waitFor()).isZero();
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
