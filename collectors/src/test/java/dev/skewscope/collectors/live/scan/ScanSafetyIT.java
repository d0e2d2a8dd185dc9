package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScanSafetyIT {
  private static final int KEY_COUNT = 200_000;
  private static final int FREE_BYTES = 6 << 20;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();
  private TestServer node;

  @BeforeEach
  void populateNearMaxmemory() {
    node = env.startServer("--maxmemory-policy", "allkeys-lru");
    node.load(createSetCommands("item:", KEY_COUNT, 1));
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + FREE_BYTES);
  }

  @Test
  void abortsBeforeStalledMonitorCausesEviction() {
    String monitor = env.openStalledMonitor(node);
    assertAbortedWithoutEviction(scanner.scan(node), formatKillCommand(monitor));
  }

  @Test
  void detectsMonitorAttachedDuringScan() {
    AtomicReference<String> monitor = new AtomicReference<>();
    scanner.runAfterKeys(20_000, () -> monitor.set(env.openStalledMonitor(node)));
    KeyspaceScanner.ScanResult result = scanner.scan(node);
    assertAbortedWithoutEviction(result, formatKillCommand(monitor.get()));
  }

  @Test
  void detectsStalledMonitorWithoutClientList() {
    env.openStalledMonitor(node);
    node.call("ACL", "SETUSER", "default", "-client");
    assertAbortedWithoutEviction(scanner.scan(node), "CLIENT LIST, which this user may not run");
  }

  @Test
  void stopsAtFirstEvictionsWithoutClientListOrMonitorCalls() {
    env.openStalledMonitor(node);
    node.call("CONFIG", "RESETSTAT");
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + (200 << 10));
    node.call("ACL", "SETUSER", "default", "-client");

    KeyspaceScanner.ScanResult result = scanner.scan(node);

    assertThat(result.gaps())
        .extracting(CollectionGap::kind)
        .containsExactly(CollectionGap.Kind.CUT_SHORT);
    // These keys take about 70 bytes each, so this is under 600 KiB.
    assertThat(node.readInfoField("evicted_keys")).isLessThan(8_000);
  }

  @Test
  void completesWithStalledMonitorAndEnoughMemory() {
    node.call("CONFIG", "SET", "maxmemory", 0);
    env.openStalledMonitor(node);
    assertThat(requireComplete(scanner.scan(node)).keys()).isEqualTo(KEY_COUNT);
  }

  @Test
  void completesWithDrainingMonitor() {
    String cli = TestEnvironment.findServerExecutable().resolveSibling("redis-cli").toString();
    env.startProcess(Path.of("/dev/null"), List.of(cli, "-p", "" + node.getPort(), "monitor"));
    TestEnvironment.waitUntil("the monitor", () -> !node.listMonitors().isEmpty());

    assertThat(requireComplete(scanner.scan(node)).keys()).isEqualTo(KEY_COUNT);
    assertThat(node.readInfoField("evicted_keys")).isZero();
  }

  @Test
  void listsManyClientsOnlyWhenMemoryIsShort() {
    IntStream.range(0, 300).forEach(_ -> env.openStalledClient(node, List.of()));
    node.call("CONFIG", "SET", "maxmemory", 0);
    TestEnvironment.waitUntil("the clients", () -> node.readInfoField("connected_clients") > 300);
    assertThat(requireComplete(scanner.scan(node)).keys()).isEqualTo(KEY_COUNT);
    assertThat(node.readInfo()).doesNotContainKey("cmdstat_client|list");

    String monitor = env.openStalledMonitor(node);
    node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") + FREE_BYTES);
    assertAbortedWithoutEviction(scanner.scan(node), formatKillCommand(monitor));
  }

  @Test
  void sendsPttlToFullNodeOnlyIfKeyHasTtl() {
    TestServer cache = env.startServer();
    cache.load(createSetCommands("item:", 100, 1));
    cache.call("CONFIG", "SET", "maxmemory", cache.readInfoField("used_memory"));
    assertThat(requireComplete(scanner.scan(cache)).keys()).isEqualTo(100);
    assertThat(cache.countCalls("pttl")).isZero();

    cache.call("EXPIRE", "item:1", 3600);
    scanner.scan(cache);
    assertThat(cache.countCalls("pttl")).isPositive();
  }

  @Test
  void sendsTypeAndNoTouchToFullCacheOnlyForLargeKeys() {
    TestServer cache = env.startServer("--maxmemory-policy", "allkeys-lru");
    cache.load(createSetCommands("item:", 10_000, 200));
    cache.call("CONFIG", "SET", "maxmemory", cache.readInfoField("used_memory") + 500_000);
    scanner.scan(cache);
    assertThat(cache.countCalls("type")).isZero();
    assertThat(cache.countCalls("client|no-touch")).isZero();

    cache.call("CONFIG", "SET", "maxmemory", "1gb");
    cache.call("SETRANGE", "large", 100_000, "x");
    cache.call("CONFIG", "SET", "maxmemory", cache.readInfoField("used_memory") + 500_000);
    scanner.scan(cache);
    assertThat(cache.countCalls("type")).isPositive();
    boolean hasNoTouch = new InfoReply(cache.readInfo()).getVersion().isAtLeast(7, 2);
    assertThat(cache.countCalls("client|no-touch") > 0).isEqualTo(hasNoTouch);
    // Below the big-key thresholds, a length is read only under CLIENT NO-TOUCH.
    assertThat(cache.countCalls("strlen") > 0).isEqualTo(hasNoTouch);
  }

  @Test
  void evictsLittleFromFullCacheWithLongKeyNames() {
    TestServer cache = env.startServer("--maxmemory-policy", "allkeys-lru");
    cache.load(createSetCommands("k".repeat(200), 30_000, 200));
    // The first scan makes the server allocate its per-command latency histograms.
    scanner.scan(cache);
    cache.call("CONFIG", "SET", "maxmemory", "1gb");
    cache.call("CONFIG", "SET", "maxmemory", cache.readInfoField("used_memory"));

    assertThat(scanner.scan(cache).keyspace().keys()).isGreaterThan(29_000);
    assertThat(cache.readInfoField("evicted_keys")).isLessThan(300);
  }

  @Test
  void separatesOwnCommandsFromOtherClients() {
    node.call("ACL", "SETUSER", "default", "resetkeys", "~item:1*");
    try (RequestPipeline pipeline =
        RequestPipeline.open(scanner.createEndpoint(node.getPort()), scanner.cancellation)) {
      ThrottledExecutor executor = new ThrottledExecutor(pipeline, 1, scanner.cancellation);
      ServerLoadSample first = executor.sampleLoad();
      ScanPreflight.readPilotSample(
          executor, new KeyInspectionPolicy(pipeline.getCapabilities()), new Random(1));
      ServerLoadSample idleSample = executor.sampleLoad();
      TestDeployment.of(node).load(createSetCommands("item:1", 77, 1));

      assertThat(idleSample.ownCommands() - first.ownCommands()).isGreaterThan(3_000);
      assertThat(idleSample.getScanMicros()).isGreaterThan(first.getScanMicros());
      assertThat(idleSample.getOtherClientCommands()).isEqualTo(first.getOtherClientCommands());
      assertThat(executor.sampleLoad().getOtherClientCommands())
          .isEqualTo(first.getOtherClientCommands() + 77);
    }
  }

  @Test
  void usesSmallerBatchesOnServingNode() {
    env.startTraffic(TestDeployment.of(node), List.of(command("GET", "item:1")), 1_000);
    scanner.runAfterKeys(30_000, () -> scanner.cancellation.cancel("enough"));

    long keyCount = scanner.scan(node).keyspace().keys();

    assertThat(keyCount / node.countCalls("scan"))
        .isLessThan(ScanRateController.MAX_BATCH_STEPS * 3 / 4);
  }

  private void assertAbortedWithoutEviction(
      KeyspaceScanner.ScanResult result, String expectedText) {
    assertThat(node.readInfoField("evicted_keys")).isZero();
    assertThat(result.gaps())
        .extracting(CollectionGap::kind)
        .containsExactly(CollectionGap.Kind.CUT_SHORT);
    assertThat(result.gaps().get(0).reason())
        .contains("stalled MONITOR", expectedText)
        .doesNotContain("127.0.0.1");
  }

  private String formatKillCommand(String address) {
    return node.callForString("CLIENT", "LIST")
        .lines()
        .filter(line -> line.contains(" addr=" + address + " "))
        .map(line -> line.replaceFirst("id=(\\d+) .*", "CLIENT KILL ID $1 "))
        .findFirst()
        .orElseThrow();
  }
}
