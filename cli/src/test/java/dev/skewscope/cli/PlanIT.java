package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.json.Json;
import dev.skewscope.reports.plan.PlanScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies plans to real clusters. */
class PlanIT {
  private static final List<byte[]> SPECIAL_KEY_NAMES =
      Stream.of(
              "a b",
              "\"'$(x)`",
              "line\nbreak\r",
              "\0",
              "\\x41",
              ") \"",
              "AUTH failed",
              "用户",
              "\",\"")
          .map(name -> name.getBytes(UTF_8))
          .toList();

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final List<String> tags = new ArrayList<>();

  @Test
  void losesNoKeysUnderWritesAndRepeatedKills() throws Exception {
    TestDeployment cluster = env.startCluster(List.of(3, 3, 1, 1), 0);
    cluster.populate(1, 20_000);
    populateSkewed(cluster);
    Set<String> before = scanAllKeys(cluster);
    runPlan(cluster);
    AtomicBoolean isDone = new AtomicBoolean();
    CompletableFuture<Integer> writer =
        CompletableFuture.supplyAsync(() -> writeUntil(cluster, isDone));

    for (int run = 0; run < 2; run++) {
      long callCount = countMigrationCalls(cluster);
      Process script = startScript("--yes");
      TestEnvironment.waitUntil(
          "a migration to start",
          () -> countMigrationCalls(cluster) > callCount + 1 || !script.isAlive());
      script.destroyForcibly().waitFor();
    }
    assertThat(startScript("--yes").waitFor())
        .as(Files.readString(env.getDirectory().resolve("script.log")))
        .isZero();
    isDone.set(true);
    int writtenCount = writer.join();

    Set<String> after = scanAllKeys(cluster);
    assertThat(before.stream().filter(key -> !after.contains(key))).isEmpty();
    assertThat(after).hasSize(before.size() + writtenCount);
    assertThat(listOpenSlots(cluster)).isEmpty();
    long callCount = countMigrationCalls(cluster);
    runApply(0, "--yes");
    assertThat(countMigrationCalls(cluster)).isEqualTo(callCount);
  }

  @Test
  void changesNothingUntilEveryCheckPassesAndThenMatchesPrediction() throws Exception {
    TestDeployment cluster = populateSkewed(env.startCluster());
    JsonNode plan = runPlan(cluster);
    Set<String> before = scanAllKeys(cluster);
    TestServer source = findPrimary(cluster, plan.at("/moves/0/from").asString());
    TestServer target = findPrimary(cluster, plan.at("/moves/0/to").asString());
    long sourceKeyCount = source.callForLong("DBSIZE");

    assertThat(runApply(0)).contains("Would move slot", "Nothing was changed");
    cluster
        .getPrimary(2)
        .call("CLUSTER", "SETSLOT", 16_000, "MIGRATING", cluster.getPrimary(1).getNodeId());
    assertThat(runApply(3, "--yes")).contains("slot 16000 is open");
    cluster.getPrimary(2).call("CLUSTER", "SETSLOT", 16_000, "STABLE");

    target.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    target.call("CONFIG", "SET", "maxmemory", target.readInfoField("used_memory") + (600 << 10));
    assertThat(runApply(3, "--yes")).contains("past its maxmemory");
    assertThat(target.readInfoField("evicted_keys")).isZero();
    // With this limit the keys are sized, and atomic migration is still possible.
    target.call(
        "CONFIG",
        "SET",
        "maxmemory",
        target.readInfoField("used_memory") + 2 * source.readInfoField("used_memory"));

    if (!hasAtomicMigration(source)) {
      for (var denial :
          List.of(Map.entry(source, "migrate"), Map.entry(target, "restore-asking"))) {
        denial.getKey().call("ACL", "SETUSER", "default", "-" + denial.getValue());
        assertThat(runApply(3, "--yes")).contains("NOPERM");
        denial.getKey().call("ACL", "SETUSER", "default", "+@all");
      }
      source.call(
          "ACL",
          "SETUSER",
          "default",
          "-cluster",
          "+cluster|nodes",
          "+cluster|info",
          "+cluster|getkeysinslot",
          "+cluster|countkeysinslot");
      assertThat(runApply(3, "--yes")).contains("NOPERM", "No slot is left open");
      source.call("ACL", "SETUSER", "default", "+@all");
    }
    assertThat(listOpenSlots(cluster)).isEmpty();
    assertThat(source.callForLong("DBSIZE")).isEqualTo(sourceKeyCount);

    // A plan of version 0.1 has no node ids.
    Json.MAPPER.writeValue(
        env.getDirectory().resolve("plan.json"), ((ObjectNode) plan).without("primaries"));
    long earlierMigrateCount = source.countCalls("migrate");
    runApply(0, "--yes");
    assertThat(scanAllKeys(cluster)).isEqualTo(before);
    assertThat(source.countCalls("migrate") == earlierMigrateCount)
        .isEqualTo(hasAtomicMigration(source));
    for (JsonNode row : plan.get("predicted")) {
      assertThat((double) findPrimary(cluster, row.get("address").asString()).getTotalKeyBytes())
          .isCloseTo(row.get("keyBytes").asDouble(), within(row.get("keyBytes").asDouble() * 0.01));
    }
  }

  @Test
  void recoversHalfMovedSlotAfterFailoverOfItsSource() {
    TestDeployment cluster = populateSkewed(env.startCluster(List.of(1, 1), 1));
    Set<String> before = scanAllKeys(cluster);
    JsonNode move = runPlan(cluster).at("/moves/0");
    int slot = move.get("slot").asInt();
    TestServer source = findPrimary(cluster, move.get("from").asString());
    TestServer target = findPrimary(cluster, move.get("to").asString());
    TestServer successor = cluster.replicas().get(cluster.primaries().indexOf(source));
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.getNodeId());
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.getNodeId());
    Object key = ((List<?>) source.call("CLUSTER", "GETKEYSINSLOT", slot, 1)).getFirst();
    source.call("MIGRATE", "127.0.0.1", target.getPort(), key, 0, 5_000);
    successor.waitForSync(source);
    successor.call("CLUSTER", "FAILOVER", "TAKEOVER");
    TestEnvironment.waitUntil(
        "the source's demotion", () -> source.readInfo().get("role").equals("slave"));

    runApply(0, "--yes");

    TestDeployment current = new TestDeployment(List.of(successor, target), List.of(), List.of());
    assertThat(scanAllKeys(current)).isEqualTo(before);
    assertThat(target.callForLong("EXISTS", key)).isOne();
    assertThat(listOpenSlots(current)).isEmpty();
  }

  @Test
  void drainsNodeWithoutPrintingPassword() {
    TestDeployment cluster = env.startCluster(List.of(1, 100), 0);
    cluster.populate(3, 5_000);
    Set<String> before = scanAllKeys(cluster);
    runPlan(cluster, "--drain", cluster.getPrimary(0).getAddress());
    String password = "p ä\"s's\\" + TestEnvironment.PRIVATE_VALUE;
    for (TestServer node : cluster.getNodes()) {
      node.call(
          "ACL",
          "SETUSER",
          "mover",
          "on",
          ">" + password,
          "~*",
          "+cluster",
          "+info",
          "+memory|usage",
          "+migrate",
          "+select",
          "+restore-asking");
      node.call("ACL", "SETUSER", "default", "off");
    }

    assertThat(runApply(3, "--yes", "--user", "mover", "--pass", "x" + password))
        .doesNotContain(TestEnvironment.PRIVATE_VALUE);
    assertThat(runApply(0, "--yes", "--user", "mover", "--pass", password, "--map", "*=localhost"))
        .doesNotContain(TestEnvironment.PRIVATE_VALUE);
    assertThat(cluster.getPrimary(1).scanKeys()).hasSameSizeAs(before);
  }

  @Test
  void movesKeysOverMutualTls() {
    TlsFixture tls = new TlsFixture(env, "DNS:cache", "ec");
    List<Integer> ports = List.of(env.reservePort(), env.reservePort());
    TestDeployment cluster = populateSkewed(tls.startCluster(ports, "yes"));
    Set<String> before = scanAllKeys(cluster);
    String pem = tls.getCertificateFile().toString();
    String key = tls.getKeyFile().toString();
    String seed = "127.0.0.1:" + ports.getFirst();
    JsonNode plan =
        runPlan(List.of(seed, "--cacert", pem, "--cert", pem, "--key", key, "--sni", "cache"));

    runApply(3, "--yes");
    runApply(
        0,
        seed,
        "--yes",
        "--cacertdir",
        env.getDirectory(),
        "--cert",
        pem,
        "--key",
        key,
        "--sni",
        "cache",
        "--tls-ciphers",
        "ECDHE-ECDSA-AES128-GCM-SHA256",
        "--tls-ciphersuites",
        "TLS_AES_128_GCM_SHA256");
    assertThat(scanAllKeys(cluster)).isEqualTo(before);
    assertThat(cluster.getPrimary(1).callForLong("DBSIZE"))
        .isEqualTo(plan.at("/predicted/1/keys").asLong());
  }

  /** Adds twenty large hash tags to the first node, each with special characters in some keys. */
  private TestDeployment populateSkewed(TestDeployment cluster) {
    // Few slots hold these, so that a plan has tens of moves and not thousands.
    cluster.load(
        IntStream.range(0, 4_000)
            .mapToObj(index -> command("SET", "{" + index % 200 + "}:" + index, "v".repeat(500))));
    IntStream.range(0, 500)
        .mapToObj(index -> "shop" + index)
        .filter(tag -> cluster.findOwner(tag) == cluster.getPrimary(0))
        .limit(20)
        .forEach(tags::add);
    for (String tag : tags) {
      cluster.load(
          IntStream.range(0, 600)
              .mapToObj(index -> command("SET", "stock:{" + tag + "}:" + index, "k".repeat(300))));
      cluster.load(
          SPECIAL_KEY_NAMES.stream()
              .map(name ->
                  command(
                      "SET",
                      KeyEscaping.unescape("{" + tag + "}\\xff" + KeyEscaping.escape(name)),
                      "v")));
    }
    return cluster;
  }

  /** Adds keys to the moving slots as a cluster client would, and returns how many. */
  private int writeUntil(TestDeployment cluster, AtomicBoolean isDone) {
    Map<String, TestClient> clients =
        cluster.primaries().stream()
            .collect(Collectors.toMap(TestServer::getAddress, env::openClient));
    int written = 0;
    for (; !isDone.get() && written < 200_000; written++) {
      String key =
          "new:{"
              + (written % 2 == 0 ? tags.get(written / 2 % tags.size()) : written)
              + "}:"
              + written;
      LockSupport.parkNanos(200_000);
      String[] redirect = {"MOVED", "", cluster.getPrimary(0).getAddress()};
      while (redirect != null) {
        try {
          TestClient client = clients.get(redirect[2]);
          if (redirect[0].equals("ASK")) {
            client.call("ASKING");
          }
          client.call("SET", key, "w");
          redirect = null;
        } catch (TestClient.ServerError e) {
          redirect = e.getMessage().split(" ");
          assertThat(redirect[0]).as(e.getMessage()).isIn("MOVED", "ASK");
        }
      }
    }
    return written;
  }

  private JsonNode runPlan(TestDeployment cluster, String... options) {
    return runPlan(List.of(cluster.getUri()), options);
  }

  private JsonNode runPlan(List<String> connection, String... options) {
    CliResult collectedResult =
        CliResult.run(
            Stream.concat(
                    Stream.of("collect", "--observe", "0s", "-o", env.getDirectory()),
                    connection.stream())
                .toArray());
    assertThat(collectedResult.exitCode()).as(collectedResult.err()).isZero();
    CliResult plannedResult =
        CliResult.run(
            Stream.concat(
                    Stream.of("plan", env.getDirectory(), "-o", env.getDirectory()),
                    Stream.of(options))
                .toArray());
    assertThat(plannedResult.exitCode()).as(plannedResult.err()).isZero();
    return CliResult.readJson(env.getDirectory().resolve("plan.json"));
  }

  /** Returns stdout and stderr. */
  private String runApply(int expectedExitCode, Object... options) {
    CliResult result =
        CliResult.run(
            Stream.concat(Stream.of("apply", env.getDirectory()), Stream.of(options)).toArray());
    assertThat(result.exitCode()).as(result.err()).isEqualTo(expectedExitCode);
    return result.out() + result.err();
  }

  /** Runs plan.sh with a launcher for this JVM's class path. */
  private Process startScript(String option) throws IOException {
    Path launcher = TestLauncher.writeScript(env.getDirectory());
    Path script = env.getDirectory().resolve("plan.sh");
    Files.writeString(script, PlanScript.render(launcher.toString()));
    return env.startProcess(
        env.getDirectory().resolve("script.log"),
        List.of("env", "-u", "SKEWSCOPE", "bash", script.toString(), option));
  }

  private static boolean hasAtomicMigration(TestServer node) {
    return node.readInfo().keySet().stream().anyMatch(name -> name.startsWith("mem_cluster_slot_"));
  }

  /** Counts MIGRATE, and twice each command of an atomic migration. */
  private static long countMigrationCalls(TestDeployment cluster) {
    return cluster.primaries().stream()
        .mapToLong(node ->
            node.countCalls("migrate")
                + 2
                    * (node.countCalls("cluster|migrateslots")
                        + node.countCalls("cluster|syncslots")))
        .sum();
  }

  private static List<String> listOpenSlots(TestDeployment cluster) {
    return cluster.primaries().stream()
        .flatMap(node -> Stream.of(node.callForString("CLUSTER", "NODES").split("\\s")))
        .filter(field -> field.startsWith("["))
        .toList();
  }

  private static TestServer findPrimary(TestDeployment cluster, String address) {
    return cluster.primaries().stream()
        .filter(candidate -> candidate.getAddress().equals(address))
        .findFirst()
        .orElseThrow();
  }

  private static Set<String> scanAllKeys(TestDeployment cluster) {
    return cluster.primaries().stream()
        .flatMap(node -> node.scanKeys().stream())
        .map(KeyEscaping::escape)
        .collect(Collectors.toSet());
  }
}
