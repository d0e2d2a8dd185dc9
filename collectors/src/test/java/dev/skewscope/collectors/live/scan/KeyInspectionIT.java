package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.live.scan.ScanFixture.createSetCommands;
import static dev.skewscope.collectors.live.scan.ScanFixture.findLargestKeyDetail;
import static dev.skewscope.collectors.live.scan.ScanFixture.requireComplete;
import static dev.skewscope.collectors.testing.TestClient.command;
import static dev.skewscope.collectors.testing.TestClient.toBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KeyInspectionIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  @AutoClose private final ScanFixture scanner = new ScanFixture();

  @Test
  void describesBigKeysOfEveryType() {
    TestDeployment server = env.startStandalone();
    TestServer node = server.getPrimary(0);
    server.populate(1, 2_000);
    node.call("SET", "blob", "x".repeat(2 << 20), "EX", 5_000);
    server.createBigHash("hash", 50_000, 20);
    loadCommands(node, 50_000, index -> command("SADD", "set", index));
    loadCommands(node, 50_000, index -> command("ZADD", "zset", index, index));
    loadCommands(node, 50_000, _ -> command("RPUSH", "list", 1));
    loadCommands(node, 50_000, _ -> command("XADD", "stream", "*", "f", 1));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    for (String type : List.of("hash", "set", "zset", "list", "stream")) {
      KeyDetail detail = findLargestKeyDetail(keyspace, type);
      assertThat(detail)
          .isEqualTo(new KeyDetail(type, detail.bytes(), 50_000L, null, detail.extrapolated()));
      assertThat(detail.bytes()).isCloseTo(node.getMemoryUsage(type), withinPercentage(5));
    }
    assertThat(findLargestKeyDetail(keyspace, "blob").length()).isEqualTo(2 << 20);
    assertThat(findLargestKeyDetail(keyspace, "blob").ttlMillis())
        .isBetween(4_000_000L, 5_000_000L);
    assertThat(keyspace.largestKeys().elementsFloor()).isLessThan(50_000);
  }

  @Test
  void readsLengthOfPackedAndCompressedCollections() {
    TestServer node =
        env.startServer("--list-compress-depth", "1", "--set-max-intset-entries", "100000");
    loadCommands(node, 50_000, _ -> command("RPUSH", "list", 1));
    loadCommands(node, 50_000, index -> command("SADD", "set", index - 25_000));

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));

    assertThat(findLargestKeyDetail(keyspace, "list").length()).isEqualTo(50_000);
    assertThat(findLargestKeyDetail(keyspace, "set").length()).isEqualTo(50_000);
  }

  @Test
  void sizesKeysWithOneHugeElementExactly() {
    TestDeployment server = env.startStandalone();
    List<Integer> sizes = List.of(10, 200, 2_000, 9_000);
    for (int fields : sizes) {
      server.createBigHash("export:" + fields, fields, 5);
      server.call("HSET", "export:" + fields, "payload", "z".repeat(3 << 20));
    }

    KeyspaceStats keyspace = requireComplete(scanner.scan(server.getPrimary(0)));

    for (int fields : sizes) {
      assertThat(findLargestKeyDetail(keyspace, "export:" + fields).bytes())
          .isCloseTo(server.getPrimary(0).getMemoryUsage("export:" + fields), withinPercentage(1));
    }
  }

  @Test
  void boundsMemoryUsageSamples() {
    TestDeployment server = env.startStandalone("--slowlog-log-slower-than", "0");
    TestServer node = server.createBigHash("hash", 30_000, 5);
    node.call("SLOWLOG", "RESET");

    requireComplete(scanner.scan(node));

    List<String> sent = new ArrayList<>();
    for (Object entry : (List<?>) node.call("SLOWLOG", "GET", 128)) {
      List<?> arguments = (List<?>) ((List<?>) entry).get(3);
      sent.add(
          String.join(
              " ", arguments.stream().map(argument -> new String((byte[]) argument)).toList()));
    }
    assertThat(sent)
        .filteredOn(line -> line.startsWith("MEMORY"))
        .isNotEmpty()
        .allMatch(line -> line.matches("MEMORY USAGE hash( SAMPLES (256|10000))?"));
  }

  @Test
  void doesNotUpdateLfuCountersOfOrdinaryKeys() {
    TestDeployment server =
        env.startStandalone(
            "--maxmemory-policy", "allkeys-lfu", "--lfu-log-factor", "0", "--lfu-decay-time", "0");
    TestServer node = server.getPrimary(0);
    server.populate(1, 1_000);
    node.call("SET", "page", "x".repeat(600_000));
    for (int key = 0; key < 3; key++) {
      String name = "medium:" + key;
      node.call(createBulkCommand("HSET", name + ":hash", 10_000));
      node.call(createBulkCommand("SADD", name + ":set", 8_000));
      node.call(createBulkCommand("ZADD", name + ":zset", 8_000));
      node.call(createBulkCommand("RPUSH", name + ":list", 8_000));
    }
    List<byte[]> keys = node.scanKeys();
    List<Object> before = readLfuCounters(node, keys);

    KeyspaceStats keyspace = requireComplete(scanner.scan(node));
    inspectKeys(node, keys.stream().map(key -> new KeyInspector.DatabaseKey(0, key)).toList());

    assertThat(readLfuCounters(node, keys)).isEqualTo(before);
    assertThat(findLargestKeyDetail(keyspace, "page").type()).isEqualTo("string");
  }

  @Test
  void handlesTypeChangeAndDeletionDuringInspection() {
    TestDeployment server = env.startStandalone();
    TestServer node = server.createBigHash("fickle", 50_000, 5);
    node.call("SET", "fleeting", "x".repeat(1 << 20));
    List<KeyInspection> completedInspections = new ArrayList<>();

    try (RequestPipeline pipeline =
        RequestPipeline.open(scanner.createEndpoint(node.getPort()), scanner.cancellation)) {
      KeyInspectionPolicy policy = new KeyInspectionPolicy(pipeline.getCapabilities());
      KeyInspectionQueue queue = new KeyInspectionQueue(policy);
      for (String key : List.of("fickle", "fleeting")) {
        queue.add(
            new KeyInspection(
                toBytes(key),
                node.getMemoryUsage(key),
                KeyInspection.InspectionPurpose.COUNT,
                policy,
                completedInspections::add));
      }
      pipeline.send(queue.nextRequest(2));
      pipeline.drain();
      node.call("DEL", "fleeting");
      node.call("SET", "fickle", "x".repeat(4 << 20));
      new ThrottledExecutor(pipeline, 1, scanner.cancellation).execute(queue);
    }

    assertThat(completedInspections)
        .extracting(KeyInspection::getDetail)
        .containsExactlyInAnyOrder(
            null, new KeyDetail("string", node.getMemoryUsage("fickle"), 4L << 20, null));
  }

  @Test
  void inspectsKeysInMultipleDatabases() {
    TestServer node = env.startServer();
    node.call("SELECT", 2);
    node.call("SET", "hot", "x".repeat(1 << 20));

    assertThat(
            inspectKeys(
                node,
                List.of(
                    new KeyInspector.DatabaseKey(2, toBytes("hot")),
                    new KeyInspector.DatabaseKey(0, toBytes("hot")))))
        .containsExactly(
            Optional.of(new KeyDetail("string", node.getMemoryUsage("hot"), 1L << 20, null)),
            Optional.of(KeyDetail.MISSING));
  }

  @Test
  void largeStringsCostAtMostOneMoreCommandEach() {
    TestServer node = env.startServer();
    node.load(createSetCommands("page:", 1_000, 20_000));

    assertThat(requireComplete(scanner.scan(node)).bytes()).isGreaterThan(20_000_000);

    assertThat(node.countCalls("memory")).isEqualTo(1_000);
    assertThat(node.countCalls("type") + node.countCalls("pttl") + node.countCalls("strlen"))
        .isLessThan(1_500);
  }

  private List<Optional<KeyDetail>> inspectKeys(
      TestServer node, List<KeyInspector.DatabaseKey> keys) {
    return KeyInspector.inspectKeys(
        scanner.createEndpoint(node.getPort()), ScanSettings.DEFAULT, scanner.cancellation, keys);
  }

  private static void loadCommands(TestServer node, int count, IntFunction<List<Object>> command) {
    node.load(IntStream.range(0, count).mapToObj(command));
  }

  private static Object[] createBulkCommand(String command, String key, int count) {
    List<Object> arguments = new ArrayList<>(List.of(command, key));
    IntStream.range(0, count).forEach(arguments::add);
    return arguments.toArray();
  }

  private static List<Object> readLfuCounters(TestServer node, List<byte[]> keys) {
    return node.getClient().sendPipeline(keys.stream().map(key -> command("OBJECT", "FREQ", key)));
  }
}
