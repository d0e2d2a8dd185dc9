package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.engine.RuleEngine;
import dev.skewscope.analyzer.rules.engine.RuleEvaluation;
import dev.skewscope.analyzer.rules.engine.RulePolicy;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class HashTagConcentrationRuleTest {
  private static final String ORDERS = "order:{*}:*";

  private final Rule rule = new HashTagConcentrationRule();

  /** Two nodes with 200,000 keys in total, of which the tag has {@code keyCount}. */
  private static SnapshotBuilder createSnapshotWithTag(long keyCount) {
    return newCluster(1, 1)
        .configureNode(
            0,
            node ->
                node.addKeys("k:*", 100_000 - keyCount, 100)
                    .addTaggedKeys("t", ORDERS, keyCount, 100))
        .configureNode(1, node -> node.addKeys("k:*", 100_000, 100));
  }

  @Test
  void warnsFromTenPercentOfEvenShare() {
    assertThat(evaluateRule(rule, createSnapshotWithTag(9_999)).outcome()).isEqualTo(PASSED);
    Finding finding = getOnlyFinding(rule, createSnapshotWithTag(10_000));
    assertThat(finding.subject()).isEqualTo("t");
    assertThat(finding.metrics()).containsEntry(MetricKey.KEYS, 10_000.0);
    assertThat(finding.remediation().commands().get(0)).contains("skewscope keys");
  }

  @Test
  void passesBelowMinimums() {
    assertThat(
            evaluateRule(
                    rule,
                    newCluster(1, 1)
                        .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 999, 8_000)))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(
            evaluateRule(
                    rule,
                    newCluster(1, 1)
                        .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 999, 8_400)))
                .outcome())
        .isEqualTo(FLAGGED);
  }

  @Test
  void flagsTagByItsTraffic() {
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.addHotTag("t", ORDERS, 900, 0)))
                .mainMetric())
        .isEqualTo(MetricKey.OPS_PER_SECOND);
  }

  @Test
  void excludesSingleBigOrHotKeyFromTag() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                node -> node.addBigKey("a:{t}", "hash", 90 * MIB, 9).addHotKey("b:{u}", 4_000, 0));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
  }

  @Test
  void appliesOnlyWhereTagsPlaceKeys() {
    assertThat(
            evaluateRule(
                    rule,
                    newStandalone()
                        .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 90_000, 900)))
                .outcome())
        .isEqualTo(NOT_APPLICABLE);
    assertThat(
            evaluateRule(
                    rule,
                    newShards(1, 1)
                        .configureAllNodes(node -> node.addTaggedKeys("t", ORDERS, 90_000, 900)))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(
            evaluateRule(
                    rule,
                    newShards(1, 1)
                        .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 90_000, 900)))
                .outcome())
        .isEqualTo(FLAGGED);
  }

  @Test
  void doesNotPassWithoutBothKeysAndTraffic() {
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.SCAN)).outcome())
        .isEqualTo(NO_EVIDENCE);
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.MONITOR))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void detectsTagFromSlotKeyCountWithoutScan() {
    Finding finding =
        getOnlyFinding(rule, createSnapshotWithTag(30_000).skipSource(CollectionGap.Source.SCAN));
    assertThat(finding.subjectKind()).isEqualTo(SubjectKind.NODE);
    assertThat(finding.metrics().get(MetricKey.KEYS)).isCloseTo(30_000, within(2.0));
  }

  @Test
  void passesOnScanAloneWithoutTraffic() {
    var model =
        DeploymentModel.of(
            newHealthyCluster().skipSource(CollectionGap.Source.MONITOR).build(), List.of());
    RuleEvaluation evaluation =
        new RuleEngine(model)
            .evaluateAll(_ -> RulePolicy.DEFAULT, List.of(), new RedactedNameResolver(false, null));

    assertThat(evaluation.results().get(rule.getId()))
        .extracting(RuleResult::outcome)
        .isEqualTo(RuleOutcome.NO_EVIDENCE);
    assertThat(evaluation.scanOnlyResults().get(rule.getId()))
        .extracting(RuleResult::outcome)
        .isEqualTo(RuleOutcome.PASSED);
  }
}
