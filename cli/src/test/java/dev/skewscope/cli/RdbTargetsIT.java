package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RdbTargetsIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Path output = env.getDirectory().resolve("out");

  @Test
  void auditsClusterFromItsDumpsAndIsIncompleteWithoutOne() throws IOException {
    TestDeployment cluster = env.startCluster();
    cluster.load(IntStream.range(0, 3000).mapToObj(index -> command("SET", "item:" + index, "v")));
    Path backups = Files.createDirectory(env.getDirectory().resolve("backups"));
    for (int index = 0; index < 3; index++) {
      Files.copy(saveDump(cluster.getPrimary(index)), backups.resolve(index + ".rdb"));
    }
    Path nodes =
        Files.writeString(
            env.getDirectory().resolve("nodes.txt"),
            cluster.getPrimary(0).callForString("CLUSTER", "NODES") + "vars currentEpoch 3\n");

    JsonNode report = runAudit(0, backups, "--cluster-nodes", nodes);
    assertThat(report.at("/keyspace/keys").asLong()).isEqualTo(3000);
    assertThat(CliResult.run("plan", output, "-o", output).exitCode()).isZero();
    assertThat(report.get("findings"))
        .noneMatch(finding -> finding.get("rule").asString().equals("stray-keys"));
    assertThat(report.get("checks"))
        .filteredOn(check ->
            List.of("hot-key", "traffic-skew", "cluster-health", "config-drift")
                .contains(check.get("rule").asString()))
        .hasSize(4)
        .allMatch(check -> check.get("outcome").asString().equals("no-evidence"));
    assertThat(CliResult.run("keys", backups, "--cluster-nodes", nodes, "--match", "item:7").out())
        .contains("," + cluster.findOwner("item:7").getAddress() + ",item:*");

    for (int part = 1; part <= 2; part++) {
      CliResult.run(
          "collect",
          backups,
          "--cluster-nodes",
          nodes,
          "--shard",
          part + "/2",
          "-o",
          output.resolve("p" + part));
    }
    assertThat(
            CliResult.run("analyze", output.resolve("p1"), output.resolve("p2"), "-o", output)
                .exitCode())
        .isZero();
    assertThat(CliResult.readJson(output.resolve("report.json")).at("/keyspace/keys").asLong())
        .isEqualTo(3000);

    JsonNode inferred = runAudit(0, backups);
    assertThat(inferred.get("layout").asString()).isEqualTo("cluster");
    assertThat(inferred.get("findings")).isEmpty();
    assertThat(CliResult.run("plan", output).exitCode()).isEqualTo(2);

    Files.delete(backups.resolve("1.rdb"));
    runAudit(3, backups, "--cluster-nodes", nodes);
    runAudit(3, backups);
  }

  @Test
  void reportsExactTtlsByPattern() {
    TestServer server = env.startServer("--maxmemory-policy", "allkeys-lru");
    server.call("SET", "source", "v");
    Object payload = server.call("DUMP", "source");
    server.load(
        IntStream.range(0, 1000)
            .mapToObj(index ->
                command(
                    "RESTORE",
                    "item:" + index,
                    index < 3 ? 9_000_000 : 0,
                    payload,
                    "IDLETIME",
                    5000)));
    Path dump = saveDump(server);
    JsonNode pattern = runAudit(0, dump).at("/keyspace/patterns/0");
    assertThat(pattern.get("noTtlShare").asDouble()).isEqualTo(0.997);
    assertThat(pattern.at("/usage/meanTtlSeconds").asDouble()).isBetween(8900.0, 9001.0);
    assertThat(pattern.at("/usage/meanIdleSeconds").asDouble()).isBetween(4999.0, 5100.0);
  }

  @Test
  void countsPrimaryAndItsReplicaOnce() {
    TestServer primary = env.startServer();
    primary.call("SET", "a", "v");
    TestServer replica = env.startReplica(primary);
    assertThat(runAudit(0, saveDump(primary), saveDump(replica)).at("/keyspace/keys").asLong())
        .isEqualTo(1);
  }

  @Test
  void listsSameKeysFromServerFileAndStandardInput() throws IOException {
    TestServer server = env.startServer();
    server.call("SET", "=a,\"b\"", "v".repeat(2000));
    server.call("SET", "expiring", "v".repeat(2000), "EX", 9000);
    server.call("SET", "small", "v");
    Path dump = saveDump(server);
    for (Object target : List.of(server.getUri(), dump, "-")) {
      try (InputStream in = Files.newInputStream(dump)) {
        CliResult result =
            CliResult.runWith(
                Map.of(),
                in,
                new CancellationToken(),
                "keys",
                target,
                "--min-size",
                "1KB",
                "--no-ttl");
        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(result.out().lines().skip(1))
            .singleElement()
            .asString()
            .startsWith("\"\\x3da,\"\"b\"\"\",0,string,");
      }
    }
    assertThat(CliResult.run("keys", dump, "--min-idle", "1s").exitCode()).isEqualTo(3);
    assertThat(CliResult.run("keys", dump, "--type", "hsh").err()).contains("hsh", "string");
    assertThat(CliResult.run("keys", dump, "--node", "other:1").exitCode()).isEqualTo(2);
    assertThat(CliResult.run("keys", dump, "--type", "sortedset2").exitCode()).isEqualTo(2);
  }

  @Test
  void omitsKeysThatHadExpiredWhenDumpWasMade() throws IOException {
    // ctime is 1 s; the first key expired at 1 ms and the second expires at 1,024 ms.
    String content =
        "REDIS0004\372\5ctime\0011"
            + "\374\1\0\0\0\0\0\0\0\0\1a\1v"
            + "\374\0\4\0\0\0\0\0\0\0\1b\1v\377";
    Path dump =
        Files.writeString(
            env.getDirectory().resolve("old.rdb"), content, StandardCharsets.ISO_8859_1);
    assertThat(CliResult.run("keys", dump).out().lines().skip(1))
        .singleElement()
        .asString()
        .matches("b,0,string,\\d+,1,24,.*");
    assertThat(runAudit(0, dump).at("/keyspace/keys").asLong()).isEqualTo(1);
  }

  @Test
  void isIncompleteIfAofBaseLacksMostData() {
    TestServer server = env.startServer("--appendonly", "yes", "--appendfsync", "always");
    server.call("SET", "a", "v");
    server.call("BGREWRITEAOF");
    TestEnvironment.waitUntil(
        "the rewrite to end",
        () ->
            server.readInfoField("aof_rewrite_in_progress")
                    + server.readInfoField("aof_rewrite_scheduled")
                == 0);
    Path directory = server.getDirectory().resolve("appendonlydir");
    Path aof = Files.exists(directory) ? directory : directory.resolveSibling("appendonly.aof");
    runAudit(0, aof);
    server.call("SET", "b", "v".repeat(10_000));
    runAudit(3, aof);
  }

  private JsonNode runAudit(int expectedExitCode, Object... targets) {
    CliResult result =
        CliResult.run(
            Stream.concat(Stream.of("audit", "-o", output), Stream.of(targets)).toArray());
    assertThat(result.exitCode()).as(result.out() + result.err()).isEqualTo(expectedExitCode);
    return CliResult.readJson(output.resolve("report.json"));
  }

  private static Path saveDump(TestServer server) {
    TestEnvironment.waitUntil(
        "the replication save to end", () -> server.readInfoField("rdb_bgsave_in_progress") == 0);
    server.call("SAVE");
    return server.getDirectory().resolve("dump.rdb");
  }
}
