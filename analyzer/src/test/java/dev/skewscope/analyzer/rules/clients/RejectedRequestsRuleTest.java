package dev.skewscope.analyzer.rules.clients;

import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import org.junit.jupiter.api.Test;

class RejectedRequestsRuleTest {
  private final Rule rule = new RejectedRequestsRule();

  @Test
  void warnsFromNinetyPercentOfMaxclients() {
    var snapshot =
        newStandalone()
            .configureNode(
                0,
                node ->
                    node.setInfoField("maxclients", 1_000).setInfoField("connected_clients", 899));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
    snapshot.configureNode(0, node -> node.setInfoField("cluster_connections", 4));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(WARNING);
  }

  @Test
  void isCriticalForEachKindOfRejection() {
    Finding finding =
        getOnlyFinding(
            rule,
            newStandalone()
                .configureNode(
                    0,
                    node ->
                        node.setErrorCount(ErrorPrefix.MISCONF, 100)
                            .setErrorCount(ErrorPrefix.NOREPLICAS, 10)
                            .setRejectedConnections(20)));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.reasons()).containsExactly("connections", "misconf", "noreplicas");
  }

  @Test
  void ignoresOccasionalAndPastRejections() {
    var snapshot =
        newStandalone()
            .configureNode(
                0,
                node ->
                    node.setErrorCount(ErrorPrefix.READONLY, 9)
                        .setInfoField("rejected_connections", 90_000));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
  }
}
