package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.sharding.KeyHash;
import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.config.TwemproxyFile;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Compares our placement with that of a real nutcracker. */
class TwemproxyIT {
  private static final boolean ON_ARM =
      System.getProperty("os.arch").equals("aarch64")
          && System.getProperty("os.name").equals("Linux");

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Map<String, Integer> ports = new LinkedHashMap<>();
  private final StringBuilder pools = new StringBuilder();

  @Test
  void matchesTwemproxyForEveryHashAndDistribution() throws IOException {
    List<TestServer> nodes = Stream.generate(env::startServer).limit(4).toList();
    String socket = nodes.get(3).getUnixSocket().toString();
    List<String> servers =
        List.of(
            nodes.get(0).getAddress() + ":3 s10",
            nodes.get(1).getAddress() + ":1",
            nodes.get(2).getAddress() + ":7 s9",
            nodes.get(2).getAddress() + ":1 节点",
            socket + ":2");
    List<String> tags = List.of("", "  hash_tag: '{}'\n", "  hash_tag: '::'\n");
    for (String hash : KeyHash.TWEMPROXY_HASH_NAMES) {
      for (String distribution : List.of("ketama", "modula")) {
        String tag = tags.get(ports.size() % tags.size());
        addPool(
            hash + distribution,
            "  hash: %s\n  distribution: %s\n%s".formatted(hash, distribution, tag),
            servers);
      }
    }
    // Rounding in single precision gives each of 25 equal servers 156 points.
    addPool(
        "many",
        "",
        IntStream.range(0, 25)
            .mapToObj(index -> nodes.get(index % 3).getAddress() + ":1 n" + index)
            .toList());
    Path file = startProxy();

    List<byte[]> keys = createEdgeCaseKeys();
    for (String pool : ports.keySet()) {
      nodes.forEach(node -> node.call("FLUSHALL"));
      populate(pool, keys.stream());
      Placement placement = Placement.of(TwemproxyFile.read(file, pool, ON_ARM).scheme());
      int foundCount = 0;
      for (TestServer node : nodes) {
        String address = node == nodes.get(3) ? socket : node.getAddress();
        for (byte[] key : node.scanKeys()) {
          assertThat(placement.getAddresses().get(placement.findNodeByKey(key)))
              .as("%s: %s", pool, KeyEscaping.escape(key))
              .isEqualTo(address);
          foundCount++;
        }
      }
      assertThat(foundCount).isEqualTo(keys.size());
    }
  }

  @Test
  void authenticatesWithPoolPasswordAndFindsMisplacedKeys() throws IOException {
    List<TestServer> nodes = Stream.generate(env::startServer).limit(2).toList();
    nodes.forEach(node -> node.call("CONFIG", "SET", "requirepass", TestEnvironment.PRIVATE_VALUE));
    addPool(
        "four",
        "  redis_auth: " + TestEnvironment.PRIVATE_VALUE + "\n  redis_db: 2\n",
        nodes.stream().map(node -> node.getAddress() + ":1").toList());
    Path file = startProxy();
    try (TestClient proxy = new TestClient(ports.get("four"))) {
      proxy.call("AUTH", TestEnvironment.PRIVATE_VALUE);
      proxy.sendPipeline(createUserKeys().map(key -> command("SET", key, "v")));
    }
    nodes.get(0).load(nodes.get(1).scanKeys().stream().map(key -> command("SET", key, "v")));

    CliResult result = runAudit(file);

    assertThat(readMisplacedKeysOutcome()).isEqualTo("flagged");
    assertThat(result.out() + result.err()).doesNotContain(TestEnvironment.PRIVATE_VALUE);
  }

  @Test
  void predictsPoolGrowthAndIgnoresOtherDatabases() throws IOException {
    List<TestServer> nodes = Stream.generate(env::startServer).limit(5).toList();
    List<String> servers =
        IntStream.range(0, 5)
            .mapToObj(index -> nodes.get(index).getAddress() + ":1 shard" + index)
            .toList();
    addPool("four", "  redis_db: 2\n", servers.subList(0, 4));
    addPool("five", "  redis_db: 3\n", servers);
    Path file = startProxy();
    populate("four", createUserKeys());
    assertThat(runAudit(file).exitCode()).isZero();
    populate("five", createUserKeys());

    CliResult result =
        CliResult.run("simulate", env.getDirectory(), "--nodes", 5, "-o", env.getDirectory());
    assertThat(result.exitCode()).as(result.err()).isZero();
    JsonNode grown =
        CliResult.readJson(env.getDirectory().resolve("simulation.json")).at("/scenarios/1");
    for (int index = 0; index < nodes.size(); index++) {
      nodes.get(index).call("SELECT", 3);
      assertThat(grown.at("/nodes/" + index + "/keys/value").asDouble())
          .isCloseTo(nodes.get(index).callForLong("DBSIZE"), within(60.0));
    }
    assertThat(grown.at("/movedKeys/value").asDouble())
        .isCloseTo(nodes.get(4).callForLong("DBSIZE") / 6000.0, within(0.01));

    nodes.get(0).call("SET", "user:3", "v");
    nodes.get(1).call("SET", "user:3", "v");
    runAudit(file);
    assertThat(readMisplacedKeysOutcome()).isEqualTo("passed");
  }

  private static Stream<byte[]> createUserKeys() {
    return IntStream.range(0, 6000).mapToObj(index -> ("user:" + index).getBytes(UTF_8));
  }

  private CliResult runAudit(Path file) {
    return CliResult.run(
        "audit",
        "--twemproxy",
        file,
        "--pool",
        "four",
        "--observe",
        "0s",
        "-o",
        env.getDirectory());
  }

  private String readMisplacedKeysOutcome() {
    for (JsonNode check :
        CliResult.readJson(env.getDirectory().resolve("report.json")).path("checks")) {
      if (check.path("rule").asString().equals("stray-keys")) {
        return check.path("outcome").asString();
      }
    }
    return "missing";
  }

  private void addPool(String name, String settings, List<String> servers) {
    ports.put(name, env.reservePort());
    pools.append(
        "%s:\n  listen: 127.0.0.1:%d\n  redis: true\n%s  servers:\n"
            .formatted(name, ports.get(name), settings));
    servers.forEach(server -> pools.append("   - ").append(server).append('\n'));
  }

  private Path startProxy() throws IOException {
    Path file = Files.writeString(env.getDirectory().resolve("nutcracker.yml"), pools);
    env.startTwemproxy(file);
    TestEnvironment.waitUntil(
        "nutcracker", () -> ports.values().stream().allMatch(TwemproxyIT::isListening));
    return file;
  }

  private static boolean isListening(int port) {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  private void populate(String pool, Stream<byte[]> keys) {
    try (TestClient proxy = new TestClient(ports.get(pool))) {
      proxy.sendPipeline(keys.map(key -> command("SET", key, "v")));
    }
  }

  private static List<byte[]> createEdgeCaseKeys() {
    List<byte[]> keys = new ArrayList<>(List.of(new byte[0], "x".repeat(3000).getBytes(UTF_8)));
    Random random = new Random(1);
    for (int index = 0; index < 150; index++) {
      for (String template :
          List.of("#", "user:#", "訂單:#é", "a:{#}:b", "{}#", "{}{#}", "}#{", "{{#}}", "x::#:")) {
        keys.add(template.replace("#", "" + index).getBytes(UTF_8));
      }
      byte[] binary = new byte[4 + index % 40];
      random.nextBytes(binary);
      keys.add(binary);
    }
    return keys;
  }
}
