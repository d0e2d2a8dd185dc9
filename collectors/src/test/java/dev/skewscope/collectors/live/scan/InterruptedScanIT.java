package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each server has a random hash seed, so these tests allow three times the 95% interval. */
class InterruptedScanIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @BeforeEach
  void cancelAfterSomeKeys() {
    scanner.samplesFirst = true;
    scanner.runAfterKeys(15_000, () -> scanner.cancellation.cancel("interrupted by Ctrl-C"));
  }

  @Test
  void estimatesEveryDatabaseAndCountsScannedBigKeyOnce() {
    TestServer node = env.startServer();
    node.load(createSetCommands("small:", 30_000, 20));
    node.load(createSetCommands("large:", 30_000, 200));
    // This key is both in the sample and in the scanned part.
    byte[] bigKey = node.scanKeys().get(100);
    node.call("SET", bigKey, "x".repeat(8 << 20));
    long bytes = node.getTotalKeyBytes();
    node.call("SELECT", 1);
    node.load(createSetCommands("few:", 900, 3_000));
    long db1Bytes = node.getTotalKeyBytes();

    KeyspaceStats keyspace = assertEstimates(scanner.scan(node), 60_900, bytes + db1Bytes);

    assertThat(keyspace.databases().get(1)).isEqualTo(new KeyspaceStats.Database(1, 900, db1Bytes));
    assertThat(keyspace.largestKeys().keys())
        .extracting(key -> key.key().name())
        .containsExactly(new String(bigKey));
  }

  @Test
  void estimateIncludesTagInSlotThatWasNotReached() {
    TestDeployment cluster = env.startCluster(List.of(1), 0);
    TestServer node = cluster.getPrimary(0);
    node.load(createSetCommands("item:", 20_000, 20));
    node.load(createSetCommands("page:", 20_000, 60));
    // The slot of this tag is 15,495.
    node.load(createSetCommands("{a}:", 30_000, 300));
    long bytes = node.getTotalKeyBytes();

    KeyspaceStats keyspace = assertEstimates(scanner.scan(cluster, node), 70_000, bytes);

    assertThat(keyspace.tags().tags().getFirst().keys()).isCloseTo(30_000, withinPercentage(10));
  }

  private static KeyspaceStats assertEstimates(
      KeyspaceScanner.ScanResult result, long keyCount, long bytes) {
    KeyspaceStats keyspace = result.keyspace();
    assertThat(result.gaps())
        .extracting(CollectionGap::kind)
        .containsExactly(CollectionGap.Kind.CUT_SHORT);
    assertThat(keyspace.coverage()).isEqualTo(KeyspaceStats.Coverage.SAMPLED);
    assertThat(keyspace.keys()).isCloseTo(keyCount, withinPercentage(0.5));
    assertThat(keyspace.keysRead()).isLessThan(keyCount);
    assertThat(keyspace.bytesError()).isBetween(1L, bytes / 30);
    assertThat(keyspace.bytes()).isCloseTo(bytes, within(3 * keyspace.bytesError() + bytes / 500));
    return keyspace;
  }
}
