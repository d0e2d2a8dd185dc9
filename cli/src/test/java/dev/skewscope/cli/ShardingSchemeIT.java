package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Audits shards that the test fills as a client or Codis would. */
class ShardingSchemeIT {
  private static final int MISPLACED_KEY_COUNT = 300;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final List<TestServer> nodes = List.of(env.startServer(), env.startServer());
  private final String first = nodes.get(0).getAddress();
  private final String second = nodes.get(1).getAddress();

  @Test
  void detectsMisplacedKeysWithWeightedModulo() {
    populate(key -> crc32(key) % 4 == 0 ? 0 : 1);
    assertMisplacedKeysOnlyOnFirstNode(
        first, second, "--scheme", "modulo", "--weight", second + "=3");
  }

  @Test
  void detectsMisplacedKeysWithCodisSlotMap() throws IOException {
    populate(key -> crc32(key) % 1024 < 500 ? 0 : 1);
    Path map = env.getDirectory().resolve("slots.json");
    Files.writeString(
        map,
        IntStream.range(0, 1024)
            .mapToObj(id ->
                "{\"id\":%d,\"backend_addr\":\"%s\"}".formatted(id, id < 500 ? first : second))
            .collect(joining(",", "[", "]")));
    assertMisplacedKeysOnlyOnFirstNode("--codis", map);
  }

  @Test
  void detectsMisplacedKeysWithRangesAndRedaction() {
    populate(key -> key.compareTo("user:3") < 0 ? 0 : 1);
    assertMisplacedKeysOnlyOnFirstNode(
        first, second, "--scheme", "ranges", "--ranges", "user:3", "--redact");
  }

  private void assertMisplacedKeysOnlyOnFirstNode(Object... scheme) {
    CliResult audit =
        CliResult.runWith(
            Map.of("HOME", env.getDirectory().toString()),
            InputStream.nullInputStream(),
            new CancellationToken(),
            Stream.concat(
                    Stream.of("audit", "--observe", "0s", "-o", env.getDirectory()),
                    Stream.of(scheme))
                .toArray());
    assertThat(audit.exitCode()).as(audit.err()).isZero();
    Map<String, Integer> misplacedByNode = new HashMap<>();
    for (JsonNode finding :
        CliResult.readJson(env.getDirectory().resolve("report.json")).path("findings")) {
      if (finding.path("rule").asString().equals("stray-keys")) {
        misplacedByNode.put(finding.path("node").asString(), finding.at("/metrics/keys").asInt());
      }
    }
    assertThat(misplacedByNode).isEqualTo(Map.of(first, MISPLACED_KEY_COUNT));
    CliResult simulation = CliResult.run("simulate", env.getDirectory(), "-o", env.getDirectory());
    assertThat(simulation.out()).as(simulation.err()).contains("cluster, 2 nodes");
  }

  private void populate(ToIntFunction<String> nodeIndexOf) {
    for (TestServer node : nodes) {
      node.load(
          IntStream.range(0, 4000)
              .mapToObj(index -> "user:" + index)
              .filter(key -> nodes.get(nodeIndexOf.applyAsInt(key)) == node)
              .map(key -> command("SET", key, "v")));
    }
    nodes
        .get(0)
        .load(
            nodes.get(1).scanKeys().stream()
                .limit(MISPLACED_KEY_COUNT)
                .map(key -> command("SET", key, "v")));
  }

  private static long crc32(String key) {
    CRC32 crc = new CRC32();
    crc.update(key.getBytes(UTF_8));
    return crc.getValue();
  }
}
