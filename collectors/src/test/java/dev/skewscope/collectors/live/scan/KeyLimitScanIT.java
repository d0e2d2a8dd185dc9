package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.findLargestKeyDetail;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyLimitScanIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @Test
  void appliesThresholdsBelowInspectionSize() {
    TestServer node = env.startServer();
    node.load(createSetCommands("over:", 250, 1_000));
    node.load(createSetCommands("under:", 250, 999));
    node.load(IntStream.range(0, 59).mapToObj(index -> command("SADD", "set:" + index % 2, index)));
    var thresholds = new BigKeyThresholds(1_000, 1 << 20, 30, 1 << 30, 1 << 30, Severity.WARNING);
    scanner.keyLimits = List.of(KeyLimit.of(thresholds));

    KeyspaceStats scan = requireComplete(scanner.scan(node));

    KeyLimitCounts counts = scan.largestKeys().limitCounts().getFirst();
    assertThat(counts.lengthsKnown()).isTrue();
    assertThat(counts.unlisted())
        .containsExactly(new KeyLimitCounts.UnlistedKeys("over:*", Severity.WARNING, 150));
    assertThat(findLargestKeyDetail(scan, "set:0").length()).isEqualTo(30);
  }

  @Test
  void recordsThatLengthWasRefused() {
    TestServer node = env.startStandalone().createBigHash("cart", 50_000, 5);
    node.call("ACL", "SETUSER", "default", "-hlen");
    KeyspaceStats scan = requireComplete(scanner.scan(node));
    assertThat(scan.largestKeys().limitCounts().getFirst().lengthsKnown()).isFalse();
    assertThat(scan.largestKeys().limitCounts().getFirst().requiredLengthRefused()).isTrue();
  }

  /** Depending on the server's hash seed, the sample misses the field or overweights it. */
  @Test
  void hugeElementIsSizedOrExtrapolatedWithinNodeMemory() {
    TestDeployment server = env.startStandalone();
    TestServer node = server.createBigHash("cart", 15_000, 5);
    callAndDisconnect(node, "HSET", "cart", "blob", "x".repeat(20 << 20));

    KeyspaceStats scan = requireComplete(scanner.scan(node));

    KeyDetail cart = findLargestKeyDetail(scan, "cart");
    if (cart.hasExtrapolatedSize()) {
      assertThat(scan.largestKeys().datasetBytes()).isGreaterThan(20 << 20);
    } else {
      assertThat(cart.bytes()).isEqualTo(node.getMemoryUsage("cart"));
    }
    assertThat(cart.bytes()).isLessThanOrEqualTo(readUsedMemory(node));
  }

  @Test
  void overweightedSampleIsCappedAtNodeMemory() {
    TestServer node = env.startServer("--list-max-ziplist-size", "1");
    callAndDisconnect(node, "RPUSH", "queue", "x".repeat(8 << 20));
    node.load(IntStream.range(0, 40_000).mapToObj(index -> command("RPUSH", "queue", index)));

    assertThat(findLargestKeyDetail(requireComplete(scanner.scan(node)), "queue").bytes())
        .isBetween(8L << 20, readUsedMemory(node));
  }

  @Test
  void countsElementsOfArray() {
    TestServer node = env.startServer();
    assumeTrue(((List<?>) node.call("COMMAND", "INFO", "ARCOUNT")).getFirst() != null);
    node.load(IntStream.range(0, 50_000).mapToObj(index -> command("ARSET", "samples", index, 1)));
    assertThat(findLargestKeyDetail(requireComplete(scanner.scan(node)), "samples").length())
        .isEqualTo(50_000);
  }

  /** Frees the request's query buffer, which would otherwise leave used_memory during the test. */
  private void callAndDisconnect(TestServer node, Object... arguments) {
    try (var client = env.openClient(node)) {
      client.call(arguments);
    }
    TestEnvironment.waitUntil("the client to disconnect", () -> node.listClients().size() == 1);
  }

  private static long readUsedMemory(TestServer node) {
    String info = new String((byte[]) node.call("INFO", "memory"), StandardCharsets.UTF_8);
    return Long.parseLong(InfoReply.parse(info).getString("used_memory"));
  }
}
