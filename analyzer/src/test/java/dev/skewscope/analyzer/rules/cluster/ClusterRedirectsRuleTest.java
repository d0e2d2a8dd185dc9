package dev.skewscope.analyzer.rules.cluster;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import org.junit.jupiter.api.Test;

class ClusterRedirectsRuleTest {
  private final Rule rule = new ClusterRedirectsRule();

  @Test
  void flagsNodeAboveShareAndRate() {
    Finding finding =
        getOnlyFinding(
            rule,
            newHealthyCluster()
                .configureNode(1, node -> node.setErrorCount(ErrorPrefix.MOVED, 50_000)));
    assertThat(finding.subject()).isEqualTo(getPrimaryAddress(1));
    assertThat(finding.metrics())
        .containsEntry(MetricKey.REDIRECTS_PER_SECOND, 5_000.0)
        .containsEntry(MetricKey.SHARE, 0.5);
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(1, node -> node.setErrorCount(ErrorPrefix.ASK, 1_000)))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
  }
}
