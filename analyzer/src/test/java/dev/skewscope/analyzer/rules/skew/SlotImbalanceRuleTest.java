package dev.skewscope.analyzer.rules.skew;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.getSubjects;
import static dev.skewscope.model.snapshot.Severity.INFO;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SlotImbalanceRuleTest {
  private final Rule rule = new SlotImbalanceRule();

  @Test
  void fewSlotsWithProportionalLoadAreInfo() {
    assertThat(
            evaluateNodeWithFewSlots(node -> node.addTaggedKeys("t", "order:{t}:*", 100_000, 2_000))
                .severity())
        .isEqualTo(INFO);
    assertThat(evaluateNodeWithFewSlots(node -> node.addHotKey("config", 9_000, 0)).severity())
        .isEqualTo(INFO);
    assertThat(
            evaluateNodeWithFewSlots(node -> node.addTaggedKeys("t", "order:{t}:*", 10_000, 2_000))
                .mainMetric())
        .isEqualTo(MetricKey.MISSING_SLOTS);
  }

  private static Finding evaluateNodeWithFewSlots(Consumer<NodeBuilder> configurer) {
    return getOnlyFinding(
        new SlotImbalanceRule(),
        newCluster(50, 50, 1).addDefaultData().addDefaultTraffic().configureNode(2, configurer));
  }

  @Test
  void passesOnEvenSlotsAndAppliesOnlyToClusterOfSeveral() {
    assertThat(evaluateRule(rule, newEvenCluster(200)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newCluster(1)).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(evaluateRule(rule, newShards(3, 1)).outcome()).isEqualTo(NOT_APPLICABLE);
  }

  @Test
  void warnsAboveExcessThreshold() {
    assertThat(evaluateRule(rule, newCluster(6144, 5120, 5120).addDefaultData()).outcome())
        .isEqualTo(PASSED);
    assertThat(getSubjects(evaluateRule(rule, newCluster(6146, 5119, 5119).addDefaultData())))
        .containsExactly(getPrimaryAddress(0));
    assertThat(getOnlyFinding(rule, newCluster(3, 1, 1).addDefaultData()).metrics())
        .containsEntry(MetricKey.SLOTS, 9_830.0);
  }

  @Test
  void isOnlyInfoWhereMemoryIsEven() {
    var snapshot =
        newCluster(3, 2, 2).configureAllNodes(node -> node.addKeys("k:*", 100_000, 1_000));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(INFO);
  }

  @Test
  void unfinishedScaleOutYieldsOneWarningAcrossAllRules() {
    for (double share : new double[] {0, 0.3}) {
      Snapshot snapshot =
          newCluster(1, 1, 1, share).addReplicas(1).addDefaultData().addDefaultTraffic().build();
      assertThat(RuleFixtures.findWarnings(snapshot))
          .extracting(Finding::rule, Finding::subject)
          .containsExactly(tuple("slot-imbalance", getPrimaryAddress(3)));
    }
  }

  @Test
  void flagsPrimaryWithNearlyAllSlots() {
    assertThat(getSubjects(evaluateRule(rule, newCluster(8, 1, 1).addDefaultData())))
        .contains(getPrimaryAddress(0));
    assertThat(getOnlyFinding(new MemorySkewRule(), newCluster(8, 1, 1).addDefaultData()).subject())
        .isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void ignoresFailedPrimaryWithoutSlots() {
    var view =
        new ClusterView(true, "a", List.of(), List.of(), List.of(getPrimaryAddress(3)), List.of());
    assertThat(
            evaluateRule(
                    rule,
                    newCluster(1, 1, 1, 0).configureNode(0, node -> node.setClusterView(view)))
                .outcome())
        .isEqualTo(PASSED);
  }
}
