package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpensiveCommandCheckTest {
  private final Rule rule = new DangerousCommandRule();

  private static SnapshotBuilder createServer(String command, double rate, long microsPerCall) {
    return newStandalone()
        .addDefaultData()
        .configureNode(0, node -> node.addKeylessCommands(command, rate, microsPerCall));
  }

  @ParameterizedTest
  @CsvSource({
    "SCAN, 500, 300, WARNING",
    "SINTERSTORE, 20, 10000, WARNING",
    "EVALSHA, 60, 10000, CRITICAL"
  })
  void flagsSingleServer(String command, double rate, long microsPerCall, Severity severity) {
    Finding finding = getOnlyFinding(rule, createServer(command, rate, microsPerCall));
    assertThat(finding.subject()).isEqualTo(command);
    assertThat(finding.severity()).isEqualTo(severity);
  }

  @ParameterizedTest
  @CsvSource({"SCAN, 20, 300", "SINTERSTORE, 5, 10000", "EVALSHA, 6000, 100"})
  void passesRareOrFastCalls(String command, double rate, long microsPerCall) {
    assertThat(evaluateRule(rule, createServer(command, rate, microsPerCall)).findings()).isEmpty();
  }

  @Test
  void reportsCommandOnceForAllShards() {
    var snapshot =
        newHealthyCluster().configureAllNodes(node -> node.addKeylessCommands("SORT", 20, 10_000));
    assertThat(getOnlyFinding(rule, snapshot).subject()).isEqualTo("SORT");
  }
}
