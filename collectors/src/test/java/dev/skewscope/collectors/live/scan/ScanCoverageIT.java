package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScanCoverageIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @Test
  void scanThatMissesShardIsPartial() throws IOException {
    List<TestServer> shards = List.of(createNode(400), createNode(400));
    ShardingProxy proxy = env.register(new ShardingProxy(shards, 1));

    KeyspaceScanner.ScanResult result = scanner.scan(shards.getFirst(), proxy.getPort());

    assertThat(result.gaps())
        .extracting(CollectionGap::source, CollectionGap::kind)
        .containsExactly(tuple(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED));
    assertThat(result.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.PARTIAL);
  }

  @Test
  void evictionDuringScanIsNoShortfall() {
    TestServer node = createNode(30_000);
    node.call("CONFIG", "SET", "maxmemory-policy", "allkeys-random");
    scanner.runAfterKeys(
        100,
        () -> {
          node.call("CONFIG", "SET", "maxmemory", node.readInfoField("used_memory") / 2);
          TestEnvironment.waitUntil("the eviction", () -> node.callForLong("DBSIZE") < 20_000);
          node.call("CONFIG", "SET", "maxmemory", 0);
        });

    assertThat(ScanFixture.requireComplete(scanner.scan(node)).keys()).isLessThan(27_000);
  }

  @Test
  void expiredKeysThatInfoStillCountsAreNoShortfall() {
    TestServer primary = createNode(500);
    TestServer replica = env.startReplica(primary);
    primary.call("EVAL", "for i=1,2000 do redis.call('SET','old:'..i,'v','PX',2000) end", 0);
    // A frozen primary neither deletes expired keys nor replicates their deletion.
    TestEnvironment.waitUntil("replication", () -> replica.callForLong("DBSIZE") == 2_500);
    primary.suspend();
    TestEnvironment.waitUntil("expiry", () -> replica.callForLong("EXISTS", "old:2000") == 0);

    assertThat(ScanFixture.requireComplete(scanner.scan(replica)).keys()).isEqualTo(500);
    primary.resume();
    assertThat(ScanFixture.requireComplete(scanner.scan(primary)).keys()).isEqualTo(500);
  }

  @Test
  void cursorOrderIsUnknownBehindShardingProxy() throws IOException {
    // The first shard holds most keys, so that its first page matches the summed key count.
    List<TestServer> shards = List.of(createNode(9_000), createNode(1_000));
    ShardingProxy proxy = env.register(new ShardingProxy(shards, 2));

    assertThat(detectOrder(proxy.getPort(), 10_000)).isEqualTo(CursorOrder.UNKNOWN);
    assertThat(detectOrder(shards.getFirst().getPort(), 9_000)).isEqualTo(CursorOrder.HASH);
  }

  private CursorOrder detectOrder(int port, long keyCount) {
    try (RequestPipeline pipeline =
        RequestPipeline.open(scanner.createEndpoint(port), scanner.cancellation)) {
      return ScanPreflight.detectCursorOrder(pipeline, keyCount);
    }
  }

  private TestServer createNode(int keyCount) {
    TestServer node = env.startServer();
    node.load(createSetCommands("item:", keyCount, 100));
    return node;
  }
}
