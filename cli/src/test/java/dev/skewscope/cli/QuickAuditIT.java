package dev.skewscope.cli;

import static dev.skewscope.collectors.testing.TestClient.command;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class QuickAuditIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @Test
  void reportsUnaccountedMemory() {
    TestServer node = env.startServer();
    String value = "v".repeat(100);
    node.load(
        IntStream.range(0, 120_000).mapToObj(index -> command("SET", "item:" + index, value)));
    JsonNode uniformReport = runQuickAudit(node);
    assertThat(uniformReport.at("/keyspace/unaccountedBytes").asLong(-1))
        .isBetween(0L, node.readInfoField("used_memory") / 20);

    List<byte[]> keys = node.scanKeys();
    byte[] lastInScanOrder = keys.getLast();
    // Unlike SET, this leaves nothing in the connection's buffer that would count as data.
    node.call("SETRANGE", lastInScanOrder, 30 << 20, "x");
    JsonNode reportWithUnsampledKey = runQuickAudit(node);

    assertThat(reportWithUnsampledKey.at("/keyspace/unaccountedBytes").asLong())
        .isCloseTo(node.getMemoryUsage(lastInScanOrder), withinPercentage(10));
    assertThat(reportWithUnsampledKey.get("checks"))
        .filteredOn(check -> check.get("rule").asString().equals("big-key"))
        .extracting(check -> check.get("outcome").asString())
        .singleElement()
        .isNotEqualTo("passed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0%", "150%", "25", "fast"})
  void rejectsInvalidMaxLoad(String load) {
    CliResult result = CliResult.run("audit", "127.0.0.1:" + env.reservePort(), "--max-load", load);
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--max-load", "%").doesNotContain("Exception");
  }

  private JsonNode runQuickAudit(TestServer node) {
    CliResult result =
        CliResult.run(
            "audit",
            node.getUri(),
            "--quick",
            "--observe",
            "0s",
            "--fail-on",
            "never",
            "-o",
            env.getDirectory());
    assertThat(result.exitCode()).as(result.err()).isZero();
    return CliResult.readJson(env.getDirectory().resolve("report.json"));
  }
}
