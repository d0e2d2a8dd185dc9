package dev.skewscope.analyzer.rules.cluster;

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
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterHealthRuleTest {
  private final Rule rule = new ClusterHealthRule();

  private static ClusterView createViewWithFailedNode(String address) {
    return new ClusterView(true, "a", List.of(), List.of(), List.of(address), List.of());
  }

  @Test
  void passesOnlyOnFullyObservedCluster() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newShards(1, 1)).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(
                            2,
                            node ->
                                node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED)))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void failedPrimaryIsCriticalAndFailedReplicaIsWarning() {
    Finding primary =
        getOnlyFinding(
            rule,
            newHealthyCluster()
                .configureNode(
                    0, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED))
                .configureNode(
                    1,
                    node -> node.setClusterView(createViewWithFailedNode(getPrimaryAddress(0)))));
    assertThat(tuple(primary.subject(), primary.severity()))
        .isEqualTo(tuple(getPrimaryAddress(0), CRITICAL));
    assertThat(primary.remediation().commands())
        .containsExactly("redis-cli --cluster check " + getPrimaryAddress(1));
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster()
                        .addReplicas(1)
                        .configureNode(
                            1,
                            node ->
                                node.setClusterView(
                                    createViewWithFailedNode(getReplicaAddress(0)))))
                .severity())
        .isEqualTo(WARNING);
  }

  @Test
  void unassignedSlotsAreOneCriticalFinding() {
    var view =
        new ClusterView(false, "a", List.of(new SlotRange(5, 14)), List.of(), List.of(), List.of());
    Finding finding =
        getOnlyFinding(
            rule, newHealthyCluster().configureAllNodes(node -> node.setClusterView(view)));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.reasons()).containsExactly("unassigned-slots");
  }

  @Test
  void namesNodeThatDisagreesOrHasOpenSlots() {
    var openSlots = List.of(new ClusterView.OpenSlot(42, true, getPrimaryAddress(0)));
    var view = new ClusterView(true, "b", List.of(), openSlots, List.of(), List.of());
    assertThat(
            getOnlyFinding(
                rule, newHealthyCluster().configureNode(2, node -> node.setClusterView(view))))
        .extracting(Finding::subject, Finding::reasons)
        .containsExactly("10.0.0.3:6379", List.of("open-slots", "slot-map"));
  }

  @Test
  void reportsAtomicMigration() {
    var view =
        new ClusterView(true, "a", List.of(), List.of(), List.of(), List.of())
            .withAtomicMigration();
    assertThat(
            getOnlyFinding(
                    rule, newHealthyCluster().configureNode(2, node -> node.setClusterView(view)))
                .reasons())
        .containsExactly("atomic-migration");
  }

  @Test
  void nodePartitionedFromMajorityIsCritical() {
    var view =
        new ClusterView(
            false,
            "a",
            List.of(),
            List.of(),
            List.of(),
            List.of(getPrimaryAddress(1), getPrimaryAddress(2)));
    assertThat(
            evaluateRule(
                    rule, newHealthyCluster().configureNode(0, node -> node.setClusterView(view)))
                .findings())
        .extracting(Finding::subject, Finding::severity)
        .containsExactly(
            tuple(getPrimaryAddress(0), CRITICAL),
            tuple(getPrimaryAddress(1), WARNING),
            tuple(getPrimaryAddress(2), WARNING));
  }
}
