package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each server has a random hash seed, so these tests allow three times the 95% interval. */
class QuickScanIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @BeforeEach
  void enableQuickScan() {
    scanner.quick = true;
  }

  @Test
  void scansSmallKeyspaceFully() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 30_000, 1));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.FULL);
    assertThat(keyspace.bytes()).isEqualTo(node.getTotalKeyBytes());
  }

  @Test
  void estimatesEveryDatabase() {
    TestServer node = env.startServer();
    node.load(createSetCommands("old:", 100_000, 20));
    node.load(createSetCommands("new:", 100_000, 200));
    long db0Bytes = node.getTotalKeyBytes();
    node.call("SELECT", 1);
    node.load(createSetCommands("few:", 900, 3_000));
    long db1Bytes = node.getTotalKeyBytes();
    node.call("CONFIG", "RESETSTAT");

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertEstimates(keyspace, node, 200_900, db0Bytes + db1Bytes);
    assertThat(keyspace.databases().get(1)).isEqualTo(new KeyspaceStats.Database(1, 900, db1Bytes));
  }

  @Test
  void estimateIsUnbiasedBySlotOrderAndKeyAge() {
    TestDeployment cluster = env.startCluster(List.of(1), 0);
    TestServer node = cluster.getPrimary(0);
    node.load(createSetCommands("old:", 80_000, 20));
    node.load(createSetCommands("new:", 80_000, 200));
    // The slots of these tags are 15,495 and 3,300.
    node.load(createSetCommands("{a}:", 50_000, 100));
    node.load(createSetCommands("{b}:", 10_000, 300));
    long bytes = node.getTotalKeyBytes();
    node.call("CONFIG", "RESETSTAT");

    KeyspaceStats keyspace = requireComplete(scanner.scan(cluster, node));

    assertEstimates(keyspace, node, 220_000, bytes);
    KeyspaceStats.Tag tag =
        keyspace.tags().tags().stream()
            .filter(listedTag -> listedTag.tag().equals("a"))
            .findAny()
            .get();
    assertThat(tag.keys()).isCloseTo(50_000, withinPercentage(5));
  }

  @Test
  void reportsSampledOutlierWithoutScalingIt() {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", 150_000, 1));
    // Past the pilot, and within the sample.
    byte[] key = node.scanKeys().get(20_000);
    node.call("SET", key, "x".repeat(8 << 20));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.SAMPLED);
    assertThat(keyspace.keys()).isEqualTo(150_000);
    assertThat(keyspace.bytes()).isCloseTo(node.getTotalKeyBytes(), withinPercentage(1));
    assertThat(ScanFixture.findLargestKeyDetail(keyspace, new String(key)).length())
        .isEqualTo(8 << 20);
  }

  private static void assertEstimates(
      KeyspaceStats keyspace, TestServer node, long keyCount, long bytes) {
    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.SAMPLED);
    assertThat(keyspace.keys()).isEqualTo(keyCount);
    assertThat(node.countCalls("memory")).isLessThan(keyCount / 3);
    assertThat(keyspace.bytesError()).isBetween(bytes / 1_000, bytes / 100);
    assertThat(keyspace.bytes()).isCloseTo(bytes, within(3 * keyspace.bytesError()));
  }
}
