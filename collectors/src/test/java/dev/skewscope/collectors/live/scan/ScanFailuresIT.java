package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScanFailuresIT {
  private static final int KEY_COUNT = 40_000;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();
  private TestServer node;

  @BeforeEach
  void populate() {
    node = env.startServer("--lua-time-limit", "10");
    node.call("SELECT", 5);
    node.load(createSetCommands("item:", KEY_COUNT, 1));
  }

  @Test
  void countsEachKeyOnceInGrowingDatabase() {
    node.call("SELECT", 6);
    node.load(createSetCommands("early:", 15_000, 1));
    scanner.runAfterKeys(5_000, () -> node.load(createSetCommands("import:", 300_000, 1)));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.databases().get(1))
        .isEqualTo(new KeyspaceStats.Database(6, 315_000, node.getTotalKeyBytes()));
  }

  @Test
  void resumesAfterDisconnectsWithoutDuplicates() {
    long bytes = node.getTotalKeyBytes();
    TestProxy proxy = env.startProxy(node).setDelay(Duration.ofMillis(4));
    List.of(100_000, 333_333, 700_000)
        .forEach(byteOffset -> proxy.runAfterReplyBytes(byteOffset, proxy::disconnectAll));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node, proxy.getPort()));

    assertThat(proxy.getConnectionCount()).isGreaterThan(2);
    assertThat(keyspace.databases())
        .containsExactly(new KeyspaceStats.Database(5, KEY_COUNT, bytes));
  }

  @Test
  void retriesWhileScriptIsRunning() {
    String busyScript =
        "local function now() local t = redis.call('TIME') return t[1] * 1e6 + t[2] end "
            + "local start = now() while now() - start < 400000 do end";
    scanner.runAfterKeys(
        5_000, () -> env.openStalledClient(node, List.of(command("EVAL", busyScript, 0))));

    assertThat(requireComplete(scanner.scan(node)).keys()).isEqualTo(KEY_COUNT);
    assertThat(node.readInfo()).containsKey("errorstat_BUSY");
  }

  @Test
  void doesNotResumeOnRestartedServer() {
    node.call("SAVE");
    scanner.runAfterKeys(5_000, node::restart);
    assertPartial(scanner.scan(node), CollectionGap.Kind.FAILED, "it restarted during the scan");
  }

  @Test
  void timesOutOnSuspendedNode() {
    try (ScanFixture shortTimeoutScanner = new ScanFixture(Duration.ofSeconds(2))) {
      shortTimeoutScanner.runAfterKeys(5_000, node::suspend);
      assertPartial(
          shortTimeoutScanner.scan(node), CollectionGap.Kind.FAILED, "it did not reply within 2 s");
    }
  }

  @Test
  void cancellationKeepsPartialResult() {
    scanner.runAfterKeys(5_000, () -> scanner.cancellation.cancel("interrupted by Ctrl-C"));
    assertPartial(scanner.scan(node), CollectionGap.Kind.CUT_SHORT, "interrupted by Ctrl-C");
  }

  @Test
  void skipsKeysDeletedAfterScanReply() {
    scanner.runAfterKeys(
        5_000,
        () ->
            node.load(
                IntStream.range(0, KEY_COUNT).mapToObj(index -> command("DEL", "item:" + index))));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.keys()).isBetween(5_000L, KEY_COUNT - 1L);
    assertThat(keyspace.sizes().get(0).from()).isPositive();
  }

  private static void assertPartial(
      KeyspaceScanner.ScanResult result, CollectionGap.Kind kind, String reason) {
    assertThat(result.gaps())
        .containsExactly(new CollectionGap(CollectionGap.Source.SCAN, kind, reason));
    assertThat(result.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.PARTIAL);
    assertThat(result.keyspace().keys()).isBetween(5_000L, KEY_COUNT - 1L);
  }
}
