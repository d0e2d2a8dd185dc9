package dev.skewscope.analyzer.rules.cluster;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaPlacementRuleTest {
  private final Rule rule = new ReplicaPlacementRule();

  @Test
  void passesWithReplicasOnOtherHosts() {
    assertThat(evaluateRule(rule, newEvenCluster(3).addReplicas(1)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newShards(1, 1).addReplicas(1)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
  }

  @Test
  void flagsPrimaryWithoutReplicaOnAnotherHost() {
    var snapshot = newEvenCluster(3).addReplica(0, "10.0.0.2:6380").addReplica(1, "10.0.0.2:6381");
    assertThat(evaluateRule(rule, snapshot).findings())
        .extracting(Finding::subject)
        .containsExactly("10.0.0.2:6379", "10.0.0.3:6379");
  }

  @Test
  void flagsTooFewPrimariesToVote() {
    assertThat(getOnlyFinding(rule, newEvenCluster(2).addReplicas(1)).reasons())
        .containsExactly("quorum");
  }

  @Test
  void flagsHostWhoseFailureLosesQuorum() {
    var snapshot =
        newEvenCluster(4)
            .addReplicas(1)
            .configureNode(
                1,
                builder ->
                    builder.addTransform(node -> {
                      NodeIdentity original = node.member();
                      return NodeSnapshot.createUncollected(
                          new NodeIdentity(
                              "10.0.0.1:7000",
                              original.id(),
                              original.role(),
                              original.shard(),
                              original.slots(),
                              1),
                          List.of());
                    }));
    assertThat(getOnlyFinding(rule, snapshot).reasons()).containsExactly("quorum");
  }

  @Test
  void hasNoEvidenceForUnlistedReplicas() {
    assertThat(
            evaluateRule(
                    rule,
                    newShards(1, 1)
                        .configureAllNodes(node -> node.setInfoField("connected_slaves", 1)))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void groupsManyShardsWithoutReplicasIntoOneFinding() {
    assertThat(getOnlyFinding(rule, newEvenCluster(200)).metrics())
        .containsEntry(MetricKey.NODES, 200.0);
  }
}
