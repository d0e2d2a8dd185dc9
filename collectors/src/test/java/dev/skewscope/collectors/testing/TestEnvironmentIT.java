package dev.skewscope.collectors.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TestEnvironmentIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void startsClusterWithSlotWeightsAndReplicas() {
    TestDeployment cluster = env.startCluster(List.of(3, 1), 1);
    TrafficGenerator traffic = env.startTraffic(cluster, cluster.populate(1, 2_000), 500);
    cluster.replicas().get(0).waitForSync(cluster.getPrimary(0));

    assertThat(cluster.getPrimary(0).callForLong("DBSIZE"))
        .isBetween(1_400L, 1_600L)
        .isEqualTo(cluster.replicas().get(0).callForLong("DBSIZE"));
    assertThat(traffic.getSentCount()).isPositive();
  }

  @Test
  void killsSuspendedServerOnClose() {
    long pid;
    try (TestEnvironment inner = new TestEnvironment()) {
      TestServer node = inner.startServer("--requirepass", "secret");
      node.restart();
      inner.openStalledClient(node, List.of(TestClient.command("PING")));
      node.suspend();
      pid = node.getPid();
    }
    assertThat(ProcessHandle.of(pid)).isEmpty();
  }

  @Test
  void proxyDelaysAndDisconnects() {
    TestProxy proxy = env.startProxy(env.startServer()).setDelay(Duration.ofMillis(40));
    TestClient client = env.register(new TestClient(proxy.getPort()));
    long start = System.nanoTime();
    assertThat(client.callForString("PING")).isEqualTo("PONG");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(40));

    proxy.runAfterReplyBytes(1, proxy::disconnectAll);
    assertThatThrownBy(() -> client.call("PING")).isInstanceOf(UncheckedIOException.class);
  }
}
