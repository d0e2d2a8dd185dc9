package dev.skewscope.collectors.testing;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Replays commands at a constant rate on a background thread. */
public final class TrafficGenerator implements AutoCloseable {
  private static final int TICKS_PER_SECOND = 100;

  private final Map<TestServer, TestClient> clients = new HashMap<>();
  private final Thread thread;
  private volatile boolean closed;
  private volatile long sentCount;
  private volatile RuntimeException failure;

  TrafficGenerator(
      TestDeployment deployment,
      List<List<Object>> commands,
      int commandsPerSecond,
      @Nullable String clientName) {
    deployment.primaries().forEach(node -> clients.put(node, new TestClient(node.getPort())));
    if (clientName != null) {
      clients.values().forEach(client -> client.call("CLIENT", "SETNAME", clientName));
    }
    thread = new Thread(() -> replay(deployment, commands, commandsPerSecond), "lab-traffic");
    thread.setDaemon(true);
    thread.start();
    TestEnvironment.waitUntil("the traffic to flow", () -> getSentCount() > 0);
  }

  /** The number of completed commands. Throws if the traffic failed, such as on an OOM reply. */
  public long getSentCount() {
    if (failure != null) {
      throw new AssertionError("The traffic failed", failure);
    }
    return sentCount;
  }

  /** The address of the connection to {@code node}, as CLIENT LIST and MONITOR show it. */
  public String getClientAddress(TestServer node) {
    return clients.get(node).getAddress();
  }

  private void replay(
      TestDeployment deployment, List<List<Object>> commands, int commandsPerSecond) {
    long startNanos = System.nanoTime();
    try {
      for (long tick = 1; !closed; tick++) {
        long dueCount = tick * commandsPerSecond / TICKS_PER_SECOND;
        List<List<Object>> batch =
            LongStream.range(sentCount, dueCount)
                .mapToObj(index -> commands.get((int) (index % commands.size())))
                .toList();
        clients.forEach(
            (node, client) -> client.sendPipeline(deployment.filterCommandsFor(node, batch)));
        sentCount = dueCount;
        long nextTickNanos = startNanos + tick * 1_000_000_000L / TICKS_PER_SECOND;
        TestEnvironment.sleep(Duration.ofNanos(Math.max(0, nextTickNanos - System.nanoTime())));
      }
    } catch (RuntimeException e) {
      failure = closed ? null : e;
    }
  }

  @Override
  public void close() {
    closed = true;
    clients.values().forEach(TestClient::close);
    TestEnvironment.callUnchecked(() -> {
      thread.join();
      return thread;
    });
  }
}
