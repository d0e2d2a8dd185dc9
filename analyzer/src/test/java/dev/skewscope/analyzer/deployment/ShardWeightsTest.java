package dev.skewscope.analyzer.deployment;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.analyzer.rebalance.RebalanceOptions;
import dev.skewscope.analyzer.rebalance.RebalancePlanner;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShardWeightsTest {
  private static Snapshot createCluster(List<Integer> limitsInMib, double... slotShares) {
    SnapshotBuilder builder =
        SnapshotBuilder.newCluster(slotShares).addDefaultData().addDefaultTraffic();
    for (int index = 0; index < slotShares.length; index++) {
      long limit = limitsInMib.get(index) * MIB;
      builder.configureNode(index, node -> node.setMaxMemory(limit));
    }
    return builder.build();
  }

  private static List<String> listSkewFindings(Snapshot snapshot) {
    return RuleFixtures.findWarnings(snapshot).stream()
        .filter(
            finding -> finding.rule().endsWith("-skew") || finding.rule().equals("slot-imbalance"))
        .map(finding -> finding.rule() + " " + finding.subject())
        .toList();
  }

  @Test
  void equallyFullNodesOfDifferentSizesAreBalanced() {
    Snapshot snapshot = createCluster(List.of(240, 120, 120), 2, 1, 1);
    assertThat(listSkewFindings(snapshot)).isEmpty();
    assertThat(RuleFixtures.findWarnings(snapshot))
        .noneMatch(finding -> finding.rule().equals("config-drift"));
    assertThat(
            RebalancePlanner.createPlan(
                    snapshot, RebalanceOptions.withDefaultWeights(ShardMetric.MEMORY))
                .moves())
        .hasSizeLessThan(50);
  }

  @Test
  void smallerNodeWithEqualDataIsSkewedOnlyInMemory() {
    assertThat(listSkewFindings(createCluster(List.of(150, 300, 300), 1, 1, 1)))
        .containsExactly("memory-skew " + getPrimaryAddress(0));
  }

  @Test
  void limitsFarAboveDataCauseNoSkew() {
    assertThat(listSkewFindings(createCluster(List.of(16_000, 1000, 2000), 1, 1, 1))).isEmpty();
  }

  @Test
  void nodeWithoutLimitDisablesInference() {
    assertThat(ShardWeights.inferFromMaxMemory(createCluster(List.of(0, 150, 300), 1, 1, 1)))
        .isEmpty();
  }

  @Test
  void explicitWeightOfOneOverridesMaxMemory() {
    Snapshot snapshot =
        ShardWeights.applyWeights(
            createCluster(List.of(240, 120, 120), 2, 1, 1), Map.of(getPrimaryAddress(0), 1.0));
    assertThat(listSkewFindings(snapshot)).contains("memory-skew " + getPrimaryAddress(0));
  }

  @Test
  void rejectsUnknownNodeAndInvalidWeight() {
    Snapshot snapshot = createCluster(List.of(0, 0), 1, 1);
    assertThatThrownBy(() -> ShardWeights.applyWeights(snapshot, Map.of("other:1", 2.0)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("other:1");
    assertThatThrownBy(
            () -> ShardWeights.applyWeights(snapshot, Map.of(getPrimaryAddress(0), Double.NaN)))
        .isInstanceOf(BadInputException.class);
  }
}
