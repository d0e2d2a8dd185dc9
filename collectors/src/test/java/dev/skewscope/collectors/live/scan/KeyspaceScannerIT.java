package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyspaceScannerIT {
  private static final Duration HIGH_LATENCY = Duration.ofMillis(20);

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @Test
  void sizesEveryKeyOfEveryDatabaseWithOneCommand() {
    TestDeployment server = env.startStandalone();
    TestServer node = server.getPrimary(0);
    server.populate(1, 20_000);
    node.call("SET", new byte[] {(byte) 0xAC, '\r', '\n', 0}, "binary");
    node.call("SET", "", "empty name");
    long db0Bytes = node.getTotalKeyBytes();
    node.call("SELECT", 9);
    node.load(createSetCommands("other:", 500, 10));
    long db9Bytes = node.getTotalKeyBytes();
    node.call("CONFIG", "RESETSTAT");

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.FULL);
    assertThat(keyspace.databases())
        .containsExactly(
            new KeyspaceStats.Database(0, 20_002, db0Bytes),
            new KeyspaceStats.Database(9, 500, db9Bytes));
    assertThat(node.countCalls("memory")).isEqualTo(20_502);
    assertThat(node.countCalls("type")).isBetween(4L, 1_000L);
    assertThat(node.readInfoField("total_error_replies")).isZero();
    assertThat(keyspace.shapes())
        .filteredOn(shape -> shape.keys() >= 6_000)
        .extracting(
            shape -> shape.inspectedTypes().keySet().toString(),
            shape -> shape.inspectedWithoutTtl() > 0)
        .containsExactlyInAnyOrder(
            tuple("[string]", false), tuple("[string]", true), tuple("[hash]", true));
  }

  @Test
  void completesScanOfEmptyServer() {
    KeyspaceStats keyspace = requireComplete(scanner.scan(env.startServer()));
    assertThat(keyspace.keys()).isZero();
    assertThat(keyspace.sized()).isTrue();
  }

  @Test
  void countsEachKeyOnceWithMultipleCursors() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 70_000, 1));
    long bytes = node.getTotalKeyBytes();

    KeyspaceStats keyspace =
        requireComplete(scanner.scan(node, env.startProxy(node).setDelay(HIGH_LATENCY).getPort()));

    assertThat(keyspace.keys()).isEqualTo(70_000);
    assertThat(keyspace.bytes()).isEqualTo(bytes);
  }

  @Test
  void completesWhenLatencyExceedsSampleInterval() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 10, 1));
    int port = env.startProxy(node).setDelay(Duration.ofMillis(130)).getPort();
    assertThat(requireComplete(scanner.scan(node, port)).keys()).isEqualTo(10);
  }

  @Test
  void countsSlotsExactlyWithMultipleCursors() {
    TestDeployment cluster = env.startCluster(List.of(1, 3), 0);
    cluster.load(createSetCommands("item:", 50_000, 1));
    cluster.load(createSetCommands("{a}:", 8_000, 1));
    TestServer node = cluster.findOwner("a");

    KeyspaceStats keyspace =
        requireComplete(
            scanner.scan(cluster, node, env.startProxy(node).setDelay(HIGH_LATENCY).getPort()));

    assertThat(keyspace.keys()).isEqualTo(node.callForLong("DBSIZE"));
    assertThat(keyspace.slots().stream().map(slot -> (Object) slot.keys()).toList())
        .isEqualTo(
            node.getClient()
                .sendPipeline(
                    keyspace.slots().stream()
                        .map(slot -> command("CLUSTER", "COUNTKEYSINSLOT", slot.slot()))));
    assertThat(keyspace.strays().keys()).isZero();
  }

  @Test
  void detectsCursorOrder() {
    TestServer standalone = env.startServer();
    TestDeployment cluster = env.startCluster(List.of(1), 0);
    for (TestServer node : List.of(standalone, cluster.getPrimary(0))) {
      node.load(createSetCommands("item:", 20_000, 1));
      try (RequestPipeline pipeline =
          RequestPipeline.open(scanner.createEndpoint(node.getPort()), scanner.cancellation)) {
        boolean bySlot = node != standalone && pipeline.getCapabilities().isVersionAtLeast(7, 4);
        assertThat(ScanPreflight.detectCursorOrder(pipeline, 20_000))
            .isEqualTo(bySlot ? CursorOrder.SLOT : CursorOrder.HASH);
      }
    }
    try (RequestPipeline pipeline =
        RequestPipeline.open(scanner.createEndpoint(standalone.getPort()), scanner.cancellation)) {
      assertThat(ScanPreflight.detectCursorOrder(pipeline, 2_000_000))
          .isEqualTo(CursorOrder.UNKNOWN);
    }
  }

  @Test
  void countsNoKeyTwiceWhileTableShrinks() {
    TestServer node = env.startServer();
    node.load(createSetCommands("kept:", 3_000, 1));
    node.load(createSetCommands("doomed:", 60_000, 1));
    scanner.runAfterKeys(
        15_000,
        () -> {
          node.load(
              IntStream.range(0, 60_000).mapToObj(index -> command("DEL", "doomed:" + index)));
          TestEnvironment.waitUntil(
              "the table to shrink",
              () ->
                  node.readInfoField("used_memory") - node.readInfoField("used_memory_dataset")
                      < 1_500_000);
        });

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.shapes())
        .filteredOn(shape -> shape.shape().startsWith("kept"))
        .extracting(KeyspaceStats.Shape::keys)
        .containsExactly(3_000L);
  }

  @Test
  void acceptsLongKeysAndRejectsKeysOverLimit() {
    TestServer node = env.startServer();
    node.load(createSetCommands("n".repeat(200_000), 120, 1));
    assertThat(requireComplete(scanner.scan(node)).keys()).isEqualTo(120);

    node.call("SET", "n".repeat(ScanRequest.MAX_KEY_BYTES + 1), "v");
    assertThat(scanner.scan(node).gaps())
        .singleElement()
        .extracting(CollectionGap::reason)
        .isEqualTo("a key name of 1 MiB exceeds the limit of 1 MiB");
  }

  @Test
  void countsKeysWithoutMemoryUsageOrInfo() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 9_000, 1));
    node.call("SELECT", 3);
    node.load(createSetCommands("item:", 1_000, 1));
    node.call("ACL", "SETUSER", "default", "-memory", "-info", "-config", "-client");

    KeyspaceScanner.ScanResult result = scanner.scan(node);

    assertThat(result.gaps())
        .containsExactly(
            new CollectionGap(
                CollectionGap.Source.MEMORY_USAGE,
                CollectionGap.Kind.REFUSED,
                "this user may not run MEMORY USAGE"));
    assertThat(result.keyspace().sized()).isFalse();
    assertThat(result.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.FULL);
    assertThat(result.keyspace().keys()).isEqualTo(10_000);
  }

  @Test
  void marksScanPartialWhenAclDeniesKeys() {
    TestServer node = env.startServer();
    node.load(createSetCommands("mine:", 300, 1));
    node.load(createSetCommands("theirs:", 200, 1));
    node.call("ACL", "SETUSER", "default", "resetkeys", "~mine:*");

    KeyspaceScanner.ScanResult result = scanner.scan(node);

    assertThat(result.keyspace().keys()).isEqualTo(500);
    assertThat(result.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.PARTIAL);
    assertThat(result.gaps().get(0).reason()).startsWith("200 keys").contains("~*");
  }

  @Test
  void reportsRefusedScanAsGap() {
    TestServer node = env.startServer("--rename-command", "SCAN", "hidden");
    node.call("SET", "k", "v");
    KeyspaceScanner.ScanResult result = scanner.scan(node);
    assertThat(result.keyspace()).isNull();
    assertThat(result.gaps())
        .extracting(CollectionGap::source, CollectionGap::kind)
        .containsExactly(tuple(CollectionGap.Source.SCAN, CollectionGap.Kind.REFUSED));
  }

  @Test
  void readsLfuCountersOnlyWhenEnabled() {
    TestServer node = env.startServer("--maxmemory-policy", "allkeys-lfu", "--lfu-decay-time", "0");
    node.load(createSetCommands("item:", 5_000, 1));
    node.load(IntStream.range(0, 30_000).mapToObj(_ -> command("GET", "item:7")));
    long frequency = node.callForLong("OBJECT", "FREQ", "item:7");
    assertThat(requireComplete(scanner.scan(node)).frequentKeys()).isEmpty();

    scanner.readFrequencies = true;
    assertThat(requireComplete(scanner.scan(node)).frequentKeys())
        .extracting(key -> key.key().name(), key -> (long) key.frequency())
        .containsExactly(tuple("item:7", frequency));
  }
}
