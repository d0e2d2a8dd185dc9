package dev.skewscope.collectors.live;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandAllowListIT {
  private static final Path DOCS = Path.of(System.getProperty("skewscope.root"), "docs");

  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void commandStatsContainOnlyAllowedCommands() {
    TestDeployment cluster = env.startCluster(List.of(1, 1), 1);
    populate(cluster);
    env.startTraffic(cluster, List.of(command("GET", "big:string")), 500);
    IntStream.range(0, 2)
        .forEach(index -> cluster.replicas().get(index).waitForSync(cluster.getPrimary(index)));
    cluster.getNodes().forEach(node -> node.call("CONFIG", "RESETSTAT"));
    assertThat(
            TestCollections.getUnexpectedGaps(
                TestCollections.collectWithObservation(1, cluster.getUri())))
        .isEmpty();

    // Redis 6.2 counts subcommands under their command's name.
    Set<String> allowed = new HashSet<>(Set.of("get", "replconf", "config|resetstat"));
    for (AllowedCommand command : AllowedCommand.values()) {
      String name = command.getText().toLowerCase(Locale.ROOT);
      allowed.addAll(List.of(name.replace(' ', '|'), name.split(" ")[0]));
    }
    Set<String> executed = new HashSet<>();
    for (TestServer node : cluster.getNodes()) {
      node.readInfo().keySet().stream()
          .filter(field -> field.startsWith("cmdstat_"))
          .forEach(field -> executed.add(field.substring("cmdstat_".length())));
    }
    assertThat(executed).contains("scan", "monitor", "hlen").isSubsetOf(allowed);
  }

  @Test
  void noAllowedCommandIsInWriteCategory() {
    TestServer node = env.startServer();
    Set<String> writes = new HashSet<>();
    ((List<?>) node.call("ACL", "CAT", "write"))
        .forEach(name -> writes.add(new String((byte[]) name, UTF_8)));
    assertThat(writes).contains("set");
    assertThat(AllowedCommand.values())
        .extracting(command -> command.getText().toLowerCase(Locale.ROOT).replace(' ', '|'))
        .doesNotContainAnyElementsOf(writes);
  }

  @Test
  void documentationMatchesAllowList() throws IOException {
    String section =
        Files.readString(DOCS.resolve("safety.md")).split("## The allow-list")[1].split("\n## ")[0];
    assertThat(
            section
                .lines()
                .filter(line -> line.startsWith("|"))
                .flatMap(line -> Pattern.compile("`([A-Z -]+)`").matcher(line).results())
                .map(match -> match.group(1)))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(AllowedCommand.values()).map(AllowedCommand::getText).toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void documentedAclPermitsFullAudit(boolean clustered) throws IOException {
    TestDeployment servers = clustered ? env.startCluster(List.of(1, 1), 1) : env.startStandalone();
    populate(servers);
    env.startTraffic(servers, List.of(command("GET", "big:string")), 500);
    List<String> rules =
        Pattern.compile("ACL SETUSER [^`]*")
            .matcher(Files.readString(DOCS.resolve("connecting.md")))
            .results()
            .map(match -> match.group().replace("PASSWORD", "pw").replace("\\|", "|"))
            .toList();
    for (TestServer node : servers.getNodes()) {
      node.call((Object[]) rules.get(0).split("\\s+"));
    }
    String uri = "skewscope:pw@" + servers.getPrimary(0).getAddress();
    Snapshot snapshot = TestCollections.collectWithObservation(1, uri);
    assertThat(TestCollections.getUnexpectedGaps(snapshot))
        .allMatch(gap -> gap.source() == CollectionGap.Source.SLOT_STATS);
    assertThat(TestCollections.countKeys(snapshot)).isEqualTo(1006);
    assertThat(
            TestCollections.findNode(snapshot, servers.findOwner("big:string"))
                .traffic()
                .commands())
        .isPositive();

    // With the grants that this version knows, nothing at all is denied.
    for (TestServer node : servers.getNodes()) {
      for (String rule : rules.subList(1, rules.size())) {
        catchThrowableOfType(
            TestClient.ServerError.class, () -> node.call((Object[]) rule.split("\\s+")));
      }
      node.call("ACL", "LOG", "RESET");
    }
    assertThat(TestCollections.getUnexpectedGaps(TestCollections.collectWithObservation(1, uri)))
        .isEmpty();
    for (TestServer node : servers.getNodes()) {
      assertThat((List<?>) node.call("ACL", "LOG"))
          .extracting(entry -> new String((byte[]) ((List<?>) entry).get(7), UTF_8))
          .isEmpty();
    }
  }

  /** Ordinary keys, and a large one of each type. */
  private static void populate(TestDeployment servers) {
    servers.populate(1, 1000);
    String value = "v".repeat(2 << 20);
    servers.load(
        Stream.of(
            command("SET", "big:string", value.substring(0, 20_000)),
            command("HSET", "big:hash", "f", value),
            command("RPUSH", "big:list", value),
            command("SADD", "big:set", value),
            command("ZADD", "big:zset", 1, value),
            command("XADD", "big:stream", "*", "f", value)));
  }
}
