package dev.skewscope.cli.demo;

import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.cli.CliResult;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Builds a web shop's cluster with six problems, and records it with the real collectors. */
public final class DemoRecorder {
  private static final String TAG = "tenant42";
  private static final String HOT_KEY = "pricing:config";

  /** A loopback address for each node, so that the nodes do not appear to share a host. */
  private static final List<String> HOSTS =
      IntStream.rangeClosed(1, 6).mapToObj(index -> "127.0.1." + index).toList();

  private final Random random = new Random(42);
  private final List<List<Object>> requests = new ArrayList<>();
  private final TestDeployment cluster;

  private DemoRecorder(TestDeployment cluster) {
    this.cluster = cluster;
  }

  public static void main(String[] arguments) throws IOException {
    try (TestEnvironment env = new TestEnvironment()) {
      // The hash tag, the big key and the hot key are on the last primary, which has more slots.
      List<String> options =
          new ArrayList<>(List.of("--maxmemory", "512mb", "--bind", "127.0.0.1"));
      options.addAll(HOSTS);
      TestDeployment cluster =
          env.startCluster(List.of(2, 2, 3), 1, options.toArray(String[]::new));
      announceDistinctHosts(cluster);
      DemoRecorder recorder = new DemoRecorder(cluster);
      recorder.storeBaselineData();
      recorder.createSkew();
      Collections.shuffle(recorder.requests, recorder.random);
      env.startNamedTraffic("storefront", cluster, recorder.requests, 9000);
      cluster.call("SET", HOT_KEY, "x".repeat(600));
      env.startNamedTraffic("checkout-service", cluster, List.of(command("GET", HOT_KEY)), 2000);
      TestServer monitoredNode = cluster.getPrimary(0);
      env.openStalledMonitor(monitoredNode);
      TestEnvironment.waitUntil(
          "the monitor's buffer to grow",
          () -> Long.parseLong(monitoredNode.listMonitors().get(0).get("omem")) > 12 << 20);
      CliResult result =
          CliResult.run(
              "collect", HOSTS.get(0) + ":" + monitoredNode.getPort(), "-o", env.getDirectory());
      if (result.exitCode() != 0) {
        throw new IllegalStateException(result.out() + result.err());
      }
      Files.write(
          Path.of(arguments[0]),
          Files.readAllBytes(env.getDirectory().resolve(SnapshotFile.FILE_NAME)));
    }
  }

  private static void announceDistinctHosts(TestDeployment cluster) {
    List<TestServer> nodes = cluster.getNodes();
    for (int index = 0; index < nodes.size(); index++) {
      nodes.get(index).call("CONFIG", "SET", "cluster-announce-ip", HOSTS.get(index));
    }
    TestEnvironment.waitUntil(
        "the new addresses to spread",
        () ->
            nodes.stream()
                .noneMatch(node -> node.callForString("CLUSTER", "NODES").contains("127.0.0.1:")));
  }

  private void storeBaselineData() {
    storeKeys(
        60_000,
        _ ->
            command(
                "SET",
                "session:" + new UUID(random.nextLong(), random.nextLong()),
                createValue(380),
                "EX",
                86_400),
        0.25,
        "GET");
    storeKeys(
        35_000,
        index ->
            command("SET", "cache:product:" + (100_000 + index), createValue(1100), "EX", 3600),
        0.4,
        "GET");
    storeKeys(
        45_000,
        index ->
            command(
                "HSET",
                "user:" + index + ":profile",
                "name",
                createValue(12),
                "city",
                createValue(9),
                "bio",
                createValue(30)),
        0.15,
        "HGETALL");
    storeKeys(
        12_000,
        index ->
            command(
                "HSET",
                "cart:" + index + ":items",
                "sku" + random.nextInt(9999),
                1,
                "sku" + random.nextInt(9999),
                2),
        0.2,
        "HGETALL");
    storeKeys(
        9_000,
        index -> command("SET", "ratelimit:10.8." + index / 250 + "." + index % 250, 1, "EX", 3600),
        0.4,
        "INCR");
    storeKeys(
        400,
        index ->
            command("SET", "page:category:" + index + ":html", createValue(22_000), "EX", 3600),
        0.5,
        "GET");
    storeKeys(
        14_000,
        index ->
            command("SET", "order:{tenant" + (100 + index % 700) + "}:" + index, createValue(500)),
        0.1,
        "GET");
    for (int index = 0; index < 2500; index++) {
      requests.add(
          command(
              "SET",
              "cache:product:" + (100_000 + random.nextInt(35_000)),
              createValue(4000),
              "EX",
              3600));
    }
  }

  private void createSkew() {
    storeKeys(
        85_000,
        index -> command("SET", "order:{" + TAG + "}:" + (500_000 + index), createValue(700)),
        0.02,
        "GET");
    cluster.load(
        IntStream.range(0, 280_000)
            .mapToObj(index ->
                command(
                    "ZADD", "leaderboard:alltime", random.nextInt(1_000_000), "player:" + index)));
    storeKeys(40, index -> command("SET", "flag:" + index + ":state", "on"), 0, "GET");
    for (int index = 0; index < 28_000; index++) {
      requests.add(command("GET", "flag:" + index % 40 + ":state"));
    }
  }

  /**
   * Writes {@code count} keys, and adds {@code accessCommand} requests for {@code accessedFraction}
   * of them.
   */
  private void storeKeys(
      int count, IntFunction<List<Object>> write, double accessedFraction, String accessCommand) {
    List<List<Object>> writes = IntStream.range(0, count).mapToObj(write).toList();
    cluster.load(writes.stream());
    writes.stream()
        .filter(_ -> random.nextDouble() < accessedFraction)
        .forEach(writeCommand -> requests.add(command(accessCommand, writeCommand.get(1))));
  }

  /** A value with a log-normal length around {@code medianLength}. */
  private String createValue(int medianLength) {
    return "x".repeat((int) (medianLength * Math.exp(0.4 * random.nextGaussian())) + 1);
  }
}
