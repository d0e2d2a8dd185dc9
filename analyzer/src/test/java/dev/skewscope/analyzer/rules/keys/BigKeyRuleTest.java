package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.getSubjects;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.analyzer.rules.RuleFixtures.overrideThreshold;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCapture;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BigKeyRuleTest {
  private final Rule rule = new BigKeyRule();

  private List<Severity> evaluateSeverities(String type, long bytes, long length) {
    return evaluateRule(
            rule,
            newStandalone().configureNode(0, node -> node.addBigKey("k", type, bytes, length)))
        .findings()
        .stream()
        .map(Finding::severity)
        .toList();
  }

  @Test
  void appliesThresholdsAtExactBoundaries() {
    assertThat(evaluateSeverities("string", MIB + 200_000, MIB - 1)).isEmpty();
    assertThat(evaluateSeverities("string", MIB + 200_000, MIB)).containsExactly(WARNING);
    assertThat(evaluateSeverities("hash", 10 * MIB - 1, 49_999)).isEmpty();
    assertThat(evaluateSeverities("hash", 10 * MIB, 2)).containsExactly(WARNING);
    assertThat(evaluateSeverities("set", MIB, 50_000)).containsExactly(WARNING);
    assertThat(evaluateSeverities("set", 100 * MIB - 1, 999_999)).containsExactly(WARNING);
    assertThat(evaluateSeverities("set", 100 * MIB, 2)).containsExactly(CRITICAL);
    assertThat(evaluateSeverities("list", MIB, 1_000_000)).containsExactly(CRITICAL);
  }

  @Test
  void passesOnlyAfterEveryKeyWasSized() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    for (SnapshotBuilder incompleteSnapshot :
        List.of(
            newHealthyCluster().skipSource(CollectionGap.Source.SCAN),
            newHealthyCluster().skipSource(CollectionGap.Source.MEMORY_USAGE),
            newHealthyCluster()
                .configureNode(0, node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED)),
            newHealthyCluster()
                .configureNode(0, node -> node.setCoverage(KeyspaceStats.Coverage.PARTIAL)),
            newCapture().addDefaultTraffic())) {
      assertThat(evaluateRule(rule, incompleteSnapshot).outcome()).isEqualTo(NO_EVIDENCE);
    }
  }

  @Test
  void hasNoEvidenceIfThresholdIsBelowUnlistedBound() {
    assertThat(
            evaluateRule(
                    rule, newHealthyCluster(), overrideThreshold(BigKeyRule.STRING_SIZE, 1_000))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void appliesPerKeyThresholdOverride() {
    Thresholds lenientThresholds =
        new Thresholds() {
          @Override
          public double getValue(ThresholdDefinition definition) {
            return definition.defaultValue();
          }

          @Override
          public double getValue(ThresholdDefinition definition, String subject) {
            return subject.equals("allowed") ? 1e12 : getValue(definition);
          }
        };
    var snapshot =
        newStandalone()
            .configureNode(
                0,
                node ->
                    node.addBigKey("allowed", "set", 20 * MIB, 9)
                        .addBigKey("k", "set", 20 * MIB, 9));
    assertThat(getSubjects(evaluateRule(rule, snapshot, lenientThresholds))).containsExactly("k");
  }

  @Test
  void detectsBigKeysFromHistogramsAndTrafficWithoutScan() {
    var snapshot =
        newStandalone()
            .skipSource(CollectionGap.Source.SCAN)
            .configureNode(
                0,
                node ->
                    node.setVersion("8.2.1")
                        .addBigKey("a", "hash", 20 * MIB, 70_000)
                        .addBigKey("b", "string", 3 * MIB, 3 * MIB));
    assertThat(getOnlyFinding(rule, snapshot).metrics()).containsEntry(MetricKey.KEYS, 2.0);
    RuleResult result =
        evaluateRule(rule, snapshot.configureNode(0, node -> node.addHotKey("b", 20, 0)));
    assertThat(getSubjects(result)).containsExactly("b", getPrimaryAddress(0));
    assertThat(result.findings().get(1).metrics()).containsEntry(MetricKey.KEYS, 1.0);
  }

  @Test
  void abbreviatesLongNameOnlyInSummary() {
    String name = "k".repeat(10_000);
    Finding finding =
        getOnlyFinding(
            rule,
            newStandalone()
                .configureNode(
                    0, node -> node.selectDatabase(3).addBigKey(name, "hash", 20 * MIB, 9)));
    assertThat(finding.subject()).isEqualTo(name);
    assertThat(finding.summary()).hasSizeLessThan(200).contains("in database 3");
    assertThat(finding.remediation().commands())
        .contains("redis-cli -h 10.0.0.1 -p 6379 -n 3 MEMORY USAGE " + name);
  }

  @Test
  void keysBeyondListedFindingsAreCountedByPattern() {
    var snapshot = newStandalone();
    IntStream.range(0, 1_005)
        .forEach(index ->
            snapshot.configureNode(
                0, node -> node.addBigKey("k:" + index, "set", 200 * MIB + index, 9)));
    RuleResult result = evaluateRule(rule, snapshot);
    assertThat(result.findings()).hasSize(801).allMatch(finding -> finding.severity() == CRITICAL);
    assertThat(result.findings())
        .filteredOn(KeyFindingGroups::isGroup)
        .singleElement()
        .satisfies(group -> assertThat(group.metrics()).containsEntry(MetricKey.KEYS, 1_005.0));
    assertThat(result.unevaluatedNodes()).isEmpty();
  }

  @Test
  void summarizesFindingsBeyondLimit() {
    var result = new RuleResultBuilder(rule.getDescriptor());
    IntStream.range(0, 1_005)
        .forEach(index ->
            result.addFinding(
                new FindingBuilder(CRITICAL, "k:" + index, "").setNode(getPrimaryAddress(0))));
    RuleResult ruleResult = result.build("");
    Finding overflowFinding = ruleResult.findings().get(1_000);
    assertThat(ruleResult.findings()).hasSize(1_001);
    assertThat(tuple(overflowFinding.severity(), overflowFinding.metrics()))
        .isEqualTo(tuple(CRITICAL, Map.of(MetricKey.FINDINGS, 5.0)));
    assertThat(ruleResult.unevaluatedNodes()).containsExactly(getPrimaryAddress(0));
  }

  @Test
  void doesNotRoundSmallFractionToZero() {
    var snapshot =
        newStandalone()
            .addKeys("k:*", 1_000_000, 9_000)
            .configureNode(0, node -> node.addBigKey("k", "string", MIB, MIB));
    assertThat(getOnlyFinding(rule, snapshot).evidence().get(0)).contains("<0.1%");
  }
}
