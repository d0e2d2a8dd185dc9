package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.pcap.TestCapture;
import dev.skewscope.collectors.pcap.TestConnection;
import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PcapIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final TestCapture capture = new TestCapture();

  @Test
  void countsOfRealClientsEqualCommandStats() throws IOException {
    TestServer server = env.startServer();
    TestProxy proxy = env.startProxy(server);
    proxy.recordConnections(
        () -> capture.addConnection(TestCapture.SERVER).sendHandshake()::sendData);
    runClient(
        proxy, "redis-benchmark -n 40 -c 4 -P 5 -d 9000 -r 20 -t ping,set,get,lpush,lpop,mset");
    runClient(proxy, "redis-cli -3 -r 3 HSET hash field " + TestEnvironment.PRIVATE_VALUE);
    runClient(proxy, "redis-cli -3 -r 2 HGETALL hash");
    runClient(proxy, "redis-cli INCR hash");

    JsonNode report = runCommand("pcap");

    assertThat(report.at("/traffic/topCommands"))
        .hasSizeGreaterThan(9)
        .filteredOn(row -> !row.get("command").asString().equals("CONFIG"))
        .allSatisfy(row -> {
          String command = row.get("command").asString().toLowerCase(Locale.ROOT);
          assertThat(row.get("count").asLong()).as(command).isEqualTo(server.countCalls(command));
          assertThat(row.get("replies")).isEqualTo(row.get("count"));
          assertThat(row.at("/latencyMicros/p50").asLong()).isPositive();
        });
    assertThat(report.at("/traffic/topClients/0/misses").asLong())
        .isEqualTo(server.readInfoField("keyspace_misses"));
    assertThat(report.at("/traffic/errors/0/code").asString()).isEqualTo("WRONGTYPE");
    for (String output : List.of("report.json", "report.html")) {
      assertThat(env.getDirectory().resolve(output))
          .content()
          .doesNotContain(TestEnvironment.PRIVATE_VALUE);
    }
  }

  @Test
  void explainsSkewByMeasuredReplyBytes() throws IOException {
    List<TestConnection> connections =
        Stream.of(1, 2, 3).map(host -> capture.addConnection(Endpoint.of(host, 6379))).toList();
    for (int round = 0; round < 400; round++) {
      for (int index = 0; index < connections.size(); index++) {
        boolean isLarge = index == 0 && round % 10 == 0;
        connections
            .get(index)
            .sendExchange(
                isLarge ? "HGET feed all" : "GET user:" + (3 * round + index),
                TestConnection.encodeBulk("v".repeat(isLarge ? 300_000 : 20)));
      }
    }

    JsonNode report = runCommand("pcap");

    assertThat(findFinding(report, "hot-key").get("reasons").get(0).asString()).isEqualTo("bytes");
    JsonNode skew = findFinding(report, "traffic-skew");
    assertThat(skew.get("subject").asString()).isEqualTo("10.0.0.1:6379");
    assertThat(skew.at("/causes/0/subject").asString()).isEqualTo("feed");
    assertThat(skew.at("/causes/0/share").asDouble()).isGreaterThan(0.95);
  }

  @Test
  void flagsRedirectedRequests() throws IOException {
    TestConnection connection = capture.addConnection(TestCapture.SERVER);
    for (int round = 0; round < 1000; round++) {
      connection.sendExchange("GET k:" + round, round % 4 == 0 ? "-MOVED 1 a:1\r\n" : "$-1\r\n");
    }
    assertThat(findFinding(runCommand("pcap"), "cluster-redirects").at("/metrics/share").asDouble())
        .isEqualTo(0.25);
  }

  @Test
  void auditJoinsCaptureWithScan() throws IOException {
    TestServer server = env.startServer();
    server.call("SETRANGE", "banner", 2 << 20, "x");
    TestConnection connection = capture.addConnection(Endpoint.of(1, server.getPort()));
    for (int round = 0; round < 1000; round++) {
      connection.sendExchange("STRLEN banner", ":2097153\r\n");
    }

    JsonNode report = runCommand("audit", server.getUri(), "--observe", "0s", "--pcap");

    JsonNode hotKey = findFinding(report, "hot-key");
    assertThat(hotKey.get("node").asString()).isEqualTo(server.getAddress());
    assertThat(hotKey.at("/metrics/opsPerSecond").asDouble()).isBetween(999.0, 1002.0);
    assertThat(hotKey.at("/metrics/bytes").asLong()).isEqualTo(server.getMemoryUsage("banner"));
    assertThat(server.countCalls("monitor")).isZero();
  }

  /** Runs the command line with the capture file as its next argument, and returns the report. */
  private JsonNode runCommand(Object... arguments) throws IOException {
    Path file = Files.write(env.getDirectory().resolve("traffic.pcap"), capture.encodeFile());
    CliResult result =
        CliResult.run(
            Stream.concat(Stream.of(arguments), Stream.of(file, "-o", env.getDirectory()))
                .toArray());
    assertThat(result.exitCode()).as(result.err()).isLessThan(2);
    JsonNode report = CliResult.readJson(env.getDirectory().resolve("report.json"));
    assertThat(ReportSchema.validate(report)).isEmpty();
    return report;
  }

  private void runClient(TestProxy proxy, String commandLine) {
    List<String> command = new ArrayList<>(List.of(commandLine.split(" ")));
    command.set(0, TestEnvironment.findExecutable(command.getFirst()).toString());
    command.addAll(1, List.of("-p", String.valueOf(proxy.getPort())));
    Process client = env.startProcess(env.getDirectory().resolve("client.log"), command);
    assertThat(client.onExit().join().exitValue()).isZero();
  }

  private static JsonNode findFinding(JsonNode report, String rule) {
    return report
        .get("findings")
        .valueStream()
        .filter(finding -> finding.get("rule").asString().equals(rule))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void infersMissingKeyOnlyIfMostRepliesArePaired() throws IOException {
    var capture = new TestCapture();
    TestConnection connection = capture.addConnection(TestCapture.SERVER).sendHandshake();
    for (int index = 0; index < 4000; index++) {
      connection.sendExchange("GET hot", "$-1\r\n");
      if (index > 0) {
        capture.getPackets().removeLast();
      }
    }
    Path file = Files.write(env.getDirectory().resolve("requests.pcap"), capture.encodeFile());
    assertThat(CliResult.run("pcap", file, "-o", env.getDirectory().resolve("out")).out())
        .contains("hot-key:")
        .doesNotContain("does not exist");
  }
}
