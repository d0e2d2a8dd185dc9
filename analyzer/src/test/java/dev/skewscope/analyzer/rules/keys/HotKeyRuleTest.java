package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCapture;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.analyzer.rules.Saturation;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class HotKeyRuleTest {
  private final Rule rule = new HotKeyRule();

  private static SnapshotBuilder createSnapshotWithHotKey(double keyRate, double totalRate) {
    return newStandalone()
        .configureNode(
            0, node -> node.addTraffic("k:*", totalRate - keyRate, 0).addHotKey("hot", keyRate, 0));
  }

  private List<Severity> evaluateSeverities(double keyRate, double totalRate) {
    return evaluateRule(
            rule,
            createSnapshotWithHotKey(keyRate, totalRate),
            RuleFixtures.overrideThreshold(Saturation.CPU, 0))
        .findings()
        .stream()
        .map(Finding::severity)
        .toList();
  }

  @Test
  void appliesThresholdsAtExactBoundaries() {
    assertThat(evaluateSeverities(100, 1_000)).containsExactly(WARNING);
    assertThat(evaluateSeverities(100, 1_001)).isEmpty();
    assertThat(evaluateSeverities(99, 200)).isEmpty();
    assertThat(evaluateSeverities(1_200, 4_000)).containsExactly(CRITICAL);
    assertThat(evaluateSeverities(1_200, 4_001)).containsExactly(WARNING);
    assertThat(evaluateSeverities(999, 1_000)).containsExactly(WARNING);
  }

  @Test
  void passesOnlyWithSufficientTrafficSample() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    for (SnapshotBuilder incompleteSnapshot :
        List.of(
            newStandalone().addDefaultData(),
            newHealthyCluster()
                .configureNode(
                    1,
                    node -> node.addGap(CollectionGap.Source.MONITOR, CollectionGap.Kind.DECLINED)),
            newHealthyCluster().configureNode(1, node -> node.setMonitoredFraction(0.0002)),
            newHealthyCluster()
                .addReplicas(1)
                .configureNode(
                    getReplicaAddress(0),
                    node ->
                        node.addTraffic("k:*", 900, 0)
                            .addGap(CollectionGap.Source.MONITOR, CollectionGap.Kind.REFUSED)))) {
      assertThat(evaluateRule(rule, incompleteSnapshot).outcome()).isEqualTo(NO_EVIDENCE);
    }
  }

  @Test
  void reportsRateWithConfidenceInterval() {
    assertThat(
            getOnlyFinding(rule, createSnapshotWithHotKey(400, 2_000))
                .metrics()
                .get(MetricKey.OPS_PER_SECOND_ERROR))
        .isCloseTo(41, within(0.5));
  }

  @Test
  void readsAndWritesHaveDifferentRemedies() {
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster().configureNode(0, node -> node.addHotKey("k", 2_000, 10)))
                .remediation()
                .advice())
        .startsWith("Cache it");
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster().configureNode(0, node -> node.addHotKey("k", 10, 2_000)))
                .remediation()
                .advice())
        .startsWith("Split it");
  }

  @Test
  void flagsKeyByBandwidth() {
    Finding finding =
        getOnlyFinding(
            rule,
            newHealthyCluster()
                .configureNode(0, node -> node.addHotKey("catalog", "catalog", 50, 0, 5_000_000)));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.metrics().get(MetricKey.BYTES_PER_SECOND))
        .isCloseTo(250e6, withinPercentage(1));
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.addHotKey("k", "k", 50, 0, 99_999)))
                .outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void correctsSlotCpuShareForFastCommands() {
    var snapshot =
        newHealthyCluster()
            .skipSource(CollectionGap.Source.MONITOR)
            .configureAllNodes(NodeBuilder::enableSlotStats)
            .configureNode(
                0,
                node ->
                    node.addHotKey("k", 2_000, 0)
                        .addFrequentKey("k", 200)
                        .addKeylessCommands("GET", 2_000, 0));
    assertThat(getOnlyFinding(rule, snapshot).metrics().get(MetricKey.OPS_PER_SECOND))
        .isCloseTo(4_000, withinPercentage(2));
  }

  @Test
  void captureFindingHasNoRemediationCommands() {
    Finding finding =
        getOnlyFinding(
            rule,
            newCapture()
                .addDefaultTraffic()
                .configureNode(0, node -> node.addHotKey("k", 2_000, 0)));
    assertThat(finding.summary()).contains("in the capture");
    assertThat(finding.remediation().commands()).isEmpty();
  }

  @Test
  void doesNotExtrapolateSubsecondCapture() {
    var shortCapture =
        newCapture()
            .configureNode(
                0,
                node ->
                    node.addTraffic("k:*", 5_000, 0)
                        .addHotKey("k", 4_000, 0)
                        .setMonitoredFraction(0.001));
    assertThat(evaluateRule(rule, shortCapture).findings()).isEmpty();
  }

  @Test
  void lfuCounterWarnsOnlyWithCorroboratingMetric() {
    var evenSnapshot =
        newHealthyCluster()
            .skipSource(CollectionGap.Source.MONITOR)
            .configureNode(0, node -> node.addFrequentKey("k", 255));
    assertThat(evaluateRule(rule, evenSnapshot).outcome()).isEqualTo(NO_EVIDENCE);
    var busySnapshot = evenSnapshot.configureNode(0, node -> node.addHotKey("k", 3_000, 0));
    assertThat(getOnlyFinding(rule, busySnapshot).severity()).isEqualTo(WARNING);
    assertThat(
            getOnlyFinding(rule, busySnapshot.configureAllNodes(NodeBuilder::enableSlotStats))
                .metrics()
                .get(MetricKey.OPS_PER_SECOND))
        .isCloseTo(3_000, withinPercentage(2));
  }

  @Test
  void isCriticalOnlyNearSaturation() {
    assertThat(getOnlyFinding(rule, createSnapshotWithHotKey(2_000, 2_500)).severity())
        .isEqualTo(WARNING);
    assertThat(getOnlyFinding(rule, createSnapshotWithHotKey(200_000, 250_000)).severity())
        .isEqualTo(CRITICAL);
  }
}
