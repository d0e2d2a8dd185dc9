package dev.skewscope.analyzer.rules.skew;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.analyzer.rules.RuleFixtures.overrideThreshold;
import static dev.skewscope.model.snapshot.Severity.INFO;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyCountSkewRuleTest {
  private final Rule rule = new KeyCountSkewRule();

  private static SnapshotBuilder createSnapshotWithTag(long keysPerNode, long taggedKeys) {
    return newCluster(1, 1, 1)
        .configureAllNodes(node -> node.addKeys("k:*", keysPerNode, 10_000))
        .configureNode(0, node -> node.addTaggedKeys("t", "order:{*}:*", taggedKeys, 20_000));
  }

  @Test
  void hasAllFourOutcomes() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(
                            1,
                            node ->
                                node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED)))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
    assertThat(getOnlyFinding(rule, createSnapshotWithTag(10_000, 30_000)).metrics())
        .containsEntry(MetricKey.EXCESS_KEYS, 20_000.0);
  }

  @Test
  void warnsAboveExcessAndMinDifference() {
    assertThat(evaluateRule(rule, createSnapshotWithTag(10_000, 2_000)).outcome())
        .isEqualTo(PASSED);
    assertThat(getOnlyFinding(rule, createSnapshotWithTag(10_000, 2_001)).severity())
        .isEqualTo(WARNING);
    assertThat(evaluateRule(rule, createSnapshotWithTag(100, 999)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithTag(100, 1_000)).outcome()).isEqualTo(FLAGGED);
  }

  @Test
  void ignoresRandomVariationWithZeroMinDifference() {
    Thresholds zeroMinDifference = overrideThreshold(KeyCountSkewRule.MIN_DIFFERENCE, 0);
    assertThat(evaluateRule(rule, createSnapshotWithTag(30, 12), zeroMinDifference).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithTag(30, 40), zeroMinDifference).outcome())
        .isEqualTo(FLAGGED);
  }

  @Test
  void isOnlyInfoWhereMemoryIsEven() {
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.addKeys("lock:*", 50_000, 50)))
                .severity())
        .isEqualTo(INFO);
  }

  @Test
  void emptyShardYieldsOneWarningAcrossAllRules() {
    var snapshot = newShards(1, 1, 1, 1).addReplicas(1);
    IntStream.range(0, 3)
        .forEach(
            index -> snapshot.configureNode(index, node -> node.addKeys("k:*", 100_000, 1_000)));
    assertThat(RuleFixtures.findWarnings(snapshot.build()))
        .extracting(Finding::rule, Finding::subject)
        .containsExactly(tuple("key-count-skew", getPrimaryAddress(3)));
  }
}
