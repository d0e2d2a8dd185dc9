package dev.skewscope.analyzer.rules.cluster;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.analyzer.rules.RuleFixtures.overrideThreshold;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import org.junit.jupiter.api.Test;

class MisplacedKeysRuleTest {
  private final Rule rule = new MisplacedKeysRule();

  @Test
  void passesOnlyIfOwnershipOfEveryKeyWasChecked() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(evaluateRule(rule, newShards(1, 1)).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.SCAN)).outcome())
        .isEqualTo(NO_EVIDENCE);
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED)))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void warnsOnOneMisplacedKeyUnlessThresholdIsHigher() {
    var snapshot =
        newHealthyCluster().configureNode(2, node -> node.addMisplacedKeys(1, 0, "session:*"));
    assertThat(getOnlyFinding(rule, snapshot))
        .extracting(Finding::subject, finding -> finding.metrics().get(MetricKey.KEYS))
        .containsExactly("10.0.0.3:6379", 1.0);
    assertThat(evaluateRule(rule, snapshot, overrideThreshold(MisplacedKeysRule.KEYS, 2)).outcome())
        .isEqualTo(PASSED);
  }
}
