package dev.skewscope.analyzer.rules.skew;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.keys.HotPrefixRule;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class TrafficSkewRuleTest {
  private final Rule rule = new TrafficSkewRule();

  private static SnapshotBuilder createSnapshotWithHotKey(double ratePerNode, double hotKeyRate) {
    return newCluster(1, 1, 1)
        .configureAllNodes(node -> node.addTraffic("k:*", ratePerNode, 0))
        .configureNode(0, node -> node.addHotKey("hot", hotKeyRate, 0));
  }

  @Test
  void hasAllFourOutcomes() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone().addDefaultTraffic()).outcome())
        .isEqualTo(NOT_APPLICABLE);
    assertThat(evaluateRule(rule, newCluster(1, 1, 1).addDefaultData()).outcome())
        .as("idle")
        .isEqualTo(NO_EVIDENCE);
    assertThat(
            getOnlyFinding(rule, createSnapshotWithHotKey(1_000, 900))
                .metrics()
                .get(MetricKey.EXCESS_OPS_PER_SECOND))
        .isCloseTo(600, within(0.5));
  }

  @Test
  void warnsAboveExcessAndMinDifference() {
    assertThat(evaluateRule(rule, createSnapshotWithHotKey(1_000, 200)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithHotKey(1_000, 201)).outcome())
        .isEqualTo(FLAGGED);
    assertThat(evaluateRule(rule, createSnapshotWithHotKey(50, 99)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithHotKey(50, 100)).outcome()).isEqualTo(FLAGGED);
  }

  @Test
  void ignoresSingleBurst() {
    var burst =
        newHealthyCluster()
            .configureNode(0, node -> node.setPollRateFactors(1, 1, 1, 20, 1, 1, 1, 1, 1, 1));
    assertThat(evaluateRule(rule, burst).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(new HotPrefixRule(), burst).outcome()).isEqualTo(PASSED);
  }

  @Test
  void detectsSkewDespiteStallOnAllNodes() {
    var snapshot =
        createSnapshotWithHotKey(1_000, 2_000)
            .configureAllNodes(node -> node.setPollRateFactors(1, 0, 0, 4, 1, 0.1, 1, 0.2, 3, 1));
    assertThat(getOnlyFinding(rule, snapshot).subject()).isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void detectsSkewDespiteRiseOnAllNodes() {
    var snapshot =
        createSnapshotWithHotKey(1_000, 2_000)
            .configureAllNodes(node -> node.setPollRateFactors(1, 1, 1, 1, 1, 2, 2, 2, 3, 3));
    assertThat(getOnlyFinding(rule, snapshot).subject()).isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void readsOnReplicasCountTowardTheirShard() {
    var snapshot =
        newHealthyCluster()
            .addReplicas(1)
            .configureNode(getReplicaAddress(1), node -> node.addHotKey("hot", 4_000, 0));
    Finding finding = getOnlyFinding(rule, snapshot);
    assertThat(finding.subject()).isEqualTo(getPrimaryAddress(1));
    assertThat(finding.causes().get(0).subject()).isEqualTo("hot");
  }

  @Test
  void missingReplicaCausesNoFalsePositive() {
    var snapshot =
        newCluster(1, 1, 1)
            .addReplicas(1)
            .configureAllNodes(node -> node.addTraffic("k:*", 1_000, 0))
            .configureNode(
                getReplicaAddress(2),
                node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    RuleResult result = evaluateRule(rule, snapshot);
    assertThat(result.outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(result.unevaluatedNodes()).containsExactly(getPrimaryAddress(2));
  }

  @Test
  void isCriticalOnlyAtTwicePeersNearSaturation() {
    Consumer<NodeBuilder> saturate = node -> node.addKeylessCommands("SCAN", 1, 500_000);
    assertThat(getOnlyFinding(rule, createSnapshotWithHotKey(1_000, 5_000)).severity())
        .isEqualTo(WARNING);
    assertThat(
            getOnlyFinding(rule, createSnapshotWithHotKey(1_000, 5_000).configureAllNodes(saturate))
                .severity())
        .isEqualTo(CRITICAL);
    assertThat(
            getOnlyFinding(rule, createSnapshotWithHotKey(1_000, 900).configureAllNodes(saturate))
                .severity())
        .isEqualTo(WARNING);
    assertThat(getOnlyFinding(rule, newHealthyCluster().configureNode(0, saturate)).severity())
        .isEqualTo(CRITICAL);
  }

  @Test
  void diagnosticCommandsTargetBusiestNode() {
    var snapshot =
        newHealthyCluster()
            .addReplicas(1)
            .configureNode(
                getReplicaAddress(1), node -> node.addKeylessCommands("KEYS", 1, 500_000));
    var replica = Address.parse(getReplicaAddress(1), Address.DEFAULT_PORT).orElseThrow();
    assertThat(getOnlyFinding(rule, snapshot).remediation().commands())
        .singleElement()
        .asString()
        .contains("SLOWLOG", "-h " + replica.host() + " -p " + replica.port());
  }

  @Test
  void flagsBusyNodeOnHostThatPreemptsIt() {
    var snapshot = newHealthyCluster().configureAllNodes(node -> node.setCpuAvailability(0.1));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
    snapshot.configureNode(0, node -> node.addKeylessCommands("KEYS", 1, 600_000));
    Finding finding = getOnlyFinding(rule, snapshot);
    assertThat(finding.subject()).isEqualTo(getPrimaryAddress(0));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
  }

  @Test
  void leadsWithClearSkewRatherThanSlightOne() {
    var snapshot =
        createSnapshotWithHotKey(1_000, 400)
            .configureNode(0, node -> node.addKeylessCommands("KEYS", 1, 200_000));
    assertThat(getOnlyFinding(rule, snapshot).mainMetric()).isEqualTo(MetricKey.CPU_EXCESS);
  }

  @Test
  void leadsWithCpuWhereFewCommandsAreExpensive() {
    var snapshot =
        createSnapshotWithHotKey(50, 200)
            .configureNode(0, node -> node.addKeylessCommands("KEYS", 1, 400_000));
    assertThat(getOnlyFinding(rule, snapshot).mainMetric()).isEqualTo(MetricKey.CPU_EXCESS);
  }
}
