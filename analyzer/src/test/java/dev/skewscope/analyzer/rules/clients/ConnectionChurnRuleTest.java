package dev.skewscope.analyzer.rules.clients;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCapture;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import org.junit.jupiter.api.Test;

class ConnectionChurnRuleTest {
  private final Rule rule = new ConnectionChurnRule();

  private static SnapshotBuilder createSnapshotWithConnectionRate(
      double connections, double commands) {
    return newStandalone()
        .configureNode(
            0, node -> node.setConnectionRate(connections).addTraffic("k:*", commands, 0));
  }

  @Test
  void appliesShareAndRateAtExactBoundaries() {
    assertThat(getOnlyFinding(rule, createSnapshotWithConnectionRate(100, 900)).subject())
        .isEqualTo(getPrimaryAddress(0));
    assertThat(evaluateRule(rule, createSnapshotWithConnectionRate(100, 901)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithConnectionRate(25, 25)).outcome())
        .isEqualTo(FLAGGED);
    assertThat(evaluateRule(rule, createSnapshotWithConnectionRate(24, 24)).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void givesSpecificAdviceForRepeatedAuth() {
    Finding finding =
        getOnlyFinding(
            rule,
            createSnapshotWithConnectionRate(0, 500)
                .configureNode(0, node -> node.addKeylessCommands("AUTH", 500, 3)));
    assertThat(finding.remediation().advice()).contains("log in once");
  }

  @Test
  void hasNoEvidenceWhenIdleOrUnobserved() {
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(evaluateRule(rule, newCapture().addDefaultTraffic()).outcome())
        .isEqualTo(NO_EVIDENCE);
  }
}
