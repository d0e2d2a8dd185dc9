package dev.skewscope.analyzer.rules.replication;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import org.junit.jupiter.api.Test;

class ReplicaReadSkewRuleTest {
  private final Rule rule = new ReplicaReadSkewRule();

  private static SnapshotBuilder createShard(double... replicaRates) {
    SnapshotBuilder snapshot = newStandalone();
    for (int index = 0; index < replicaRates.length; index++) {
      String address = "replica" + index + ":6379";
      double rate = replicaRates[index];
      snapshot
          .addReplica(0, address)
          .configureNode(address, node -> node.addTraffic("k:*", rate, 0));
    }
    return snapshot;
  }

  @Test
  void flagsReplicaAboveRatioAndMinimumRate() {
    assertThat(getOnlyFinding(rule, createShard(100, 2_400, 100)))
        .extracting(Finding::subject, Finding::severity)
        .containsExactly("replica1:6379", WARNING);
    assertThat(evaluateRule(rule, createShard(1_000, 1_000, 0)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createShard(99, 0)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createShard(2_400)).outcome()).isEqualTo(NOT_APPLICABLE);
  }

  @Test
  void isCriticalNearSaturation() {
    var snapshot =
        createShard(2_400, 100)
            .configureNode("replica0:6379", node -> node.addKeylessCommands("SCAN", 100, 6_000));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(CRITICAL);
  }

  @Test
  void ignoresSingleBurst() {
    var snapshot =
        createShard(500, 500)
            .configureNode(
                "replica0:6379", node -> node.setPollRateFactors(1, 1, 1, 50, 1, 1, 1, 1, 1, 1));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
  }
}
