package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.redis.ServerVersion;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ServerTrackingIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final TestDeployment deployment = env.startStandalone();
  private final TestServer server = deployment.getPrimary(0);
  private final ServerVersion version = new InfoReply(server.readInfo()).getVersion();

  private CollectionConfig createConfig(int seconds, boolean tracksHotkeys) {
    return TestCollections.createConfigSkipping(
            server.getUri(), seconds, CollectionGap.Source.MONITOR)
        .withHotkeysTracking(tracksHotkeys);
  }

  private NodeSnapshot collectNode(boolean tracksHotkeys) {
    return TestCollections.collect(createConfig(2, tracksHotkeys)).nodes().getFirst();
  }

  /** Reads 500 keys evenly, and {@code banner} in {@code hotPercentage} of the commands. */
  private void startReads(int hotPercentage) {
    server.call("SET", "banner", "b");
    env.startTraffic(
        deployment,
        IntStream.range(0, 500)
            .mapToObj(index ->
                command("GET", index * 37 % 100 < hotPercentage ? "banner" : "session:" + index))
            .toList(),
        2_000);
  }

  @Test
  void ownSessionFindsHotKeyAndIsRemovedBeforeScan() {
    assumeTrue(version.hasHotkeysSessions());
    startReads(50);
    NodeSnapshot node =
        TestCollections.collectWithHook(
                createConfig(2, true),
                "Scanning",
                _ -> assertThat(server.call("HOTKEYS", "GET")).isNull())
            .nodes()
            .getFirst();
    assertThat(node.getServerKeyStats().keys())
        .extracting(load -> load.key().name())
        .containsExactly("banner");
    assertThat(TestCollections.getUnexpectedGaps(node)).isEmpty();
  }

  @Test
  void anotherClientsSessionIsReadAndEvenLoadDisclosesNoKey() {
    assumeTrue(version.hasHotkeysSessions());
    startReads(0);
    server.call("HOTKEYS", "START", "METRICS", 2, "CPU", "NET", "SAMPLE", 2);
    NodeSnapshot node = collectNode(true);
    assertThat(node.getServerKeyStats().coversAllKeys()).isTrue();
    assertThat(node.toString()).doesNotContain("session:");
    assertThat(server.readInfoField("hotkeys-tracking-active")).isEqualTo(1);
    assertThat(server.countCalls("hotkeys|start")).isEqualTo(1);
  }

  @Test
  void cancellationRemovesOwnSession() {
    assumeTrue(version.hasHotkeysSessions());
    TestCollections.collectWithHook(
        createConfig(60, true),
        "Watching",
        cancellation ->
            ParallelTasks.join(
                ParallelTasks.startTask(() -> {
                  TestEnvironment.waitUntil(
                      "the session to start", () -> server.countCalls("hotkeys|get") >= 3);
                  cancellation.cancel("interrupted by Ctrl-C");
                  return true;
                })));
    assertThat(server.call("HOTKEYS", "GET")).isNull();
  }

  @Test
  void commandLogMeasuresLargeRepliesAndRequests() {
    assumeTrue(version.isValkey() && version.isAtLeast(8, 1));
    String value = TestEnvironment.PRIVATE_VALUE.repeat(60_000);
    server.call("SET", "report", value);
    env.startTraffic(
        deployment, List.of(command("GET", "report"), command("SET", "upload", value)), 30);
    NodeSnapshot node = collectNode(false);
    List<KeyLoad> loads = node.getServerKeyStats().keys();
    assertThat(loads)
        .extracting(load -> load.key().name())
        .containsExactlyInAnyOrder("report", "upload");
    for (KeyLoad load : loads) {
      assertThat(load.bytesPerSecond() / load.opsPerSecond())
          .isCloseTo(value.length(), withinPercentage(1));
      assertThat(load.clients()).extracting(client -> client.host()).containsExactly("127.0.0.1");
    }
    assertThat(node.toString()).doesNotContain(TestEnvironment.PRIVATE_VALUE);
  }
}
