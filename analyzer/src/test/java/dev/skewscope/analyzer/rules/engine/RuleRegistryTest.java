package dev.skewscope.analyzer.rules.engine;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Invariants of every rule. */
class RuleRegistryTest {
  @Test
  void healthyClusterPassesEveryRule() {
    DeploymentModel model =
        DeploymentModel.of(
            newEvenCluster(200)
                .addReplicas(2)
                .setSeed(1)
                .addDefaultData()
                .addDefaultTraffic()
                .build(),
            List.of());
    assertThat(RuleRegistry.ALL)
        .allSatisfy(rule ->
            assertThat(new RuleEngine(model).evaluate(rule, Thresholds.DEFAULTS).outcome())
                .as(rule.getId())
                .isEqualTo(PASSED));
  }

  @Test
  void onlyTopologyRulesHaveEvidenceWithoutNodeData() {
    DeploymentModel model =
        DeploymentModel.of(
            newHealthyCluster().addReplicas(2).skipSource(CollectionGap.Source.NODE).build(),
            List.of());
    assertThat(RuleRegistry.ALL)
        .filteredOn(rule ->
            new RuleEngine(model).evaluate(rule, Thresholds.DEFAULTS).outcome() != NO_EVIDENCE)
        .extracting(Rule::getId)
        .containsExactly("slot-imbalance", "replica-placement");
  }

  @Property(seed = "7", tries = 300)
  void findingsAreWellFormedUnderAnyGapsAndThresholds(
      @ForAll long seed, @ForAll boolean strictest) {
    DeploymentModel model =
        DeploymentModel.of(
            createSnapshotWithRandomFaults(new SplittableRandom(seed)).build(), List.of());
    for (Rule rule : RuleRegistry.ALL) {
      RuleResult result =
          new RuleEngine(model).evaluate(rule, strictest ? _ -> 0 : Thresholds.DEFAULTS);
      assertThat(result.outcome() == FLAGGED).isEqualTo(!result.findings().isEmpty());
      assertThat(result.outcome() == PASSED && !result.unevaluatedNodes().isEmpty()).isFalse();
      for (Finding finding : result.findings()) {
        assertThat(finding.toString()).doesNotContain("NaN", "Infinity", "9,223,372", " null");
        assertThat(finding.remediation().advice()).isNotBlank();
        if (!finding.causes().isEmpty()) {
          assertThat(finding.causes().stream().mapToDouble(Cause::share).sum())
              .isCloseTo(1, within(1e-6));
          assertThat(finding.causes())
              .allMatch(cause -> cause.share() > 0 && cause.amount() >= 0, finding.toString());
        }
      }
    }
  }

  private static SnapshotBuilder createSnapshotWithRandomFaults(SplittableRandom random) {
    int primaryCount = random.nextInt(1, 6);
    double[] shares = random.doubles(primaryCount, 1, 4).toArray();
    SnapshotBuilder snapshot = random.nextBoolean() ? newCluster(shares) : newShards(shares);
    snapshot.addReplicas(random.nextInt(2)).setSeed(random.nextLong());
    List<Consumer<NodeBuilder>> faults =
        List.of(
            node -> node.addKeys("k:*", random.nextInt(200_000), 500),
            node -> node.addTraffic("k:*", random.nextInt(5_000), 0),
            node -> node.addBigKey("big:{t}", "hash", 50 * MIB, 60_000),
            node -> node.addTaggedKeys("t", "order:{*}:*", 30_000, 700),
            node ->
                node.addHotKey("hot:{t}", 900, 300).addFrequentKey("hot:{t}", 99).enableSlotStats(),
            node -> node.addHotTag("u", "order:{*}:*", 0, 900),
            node ->
                node.addKeylessCommands("AUTH", 400, 2)
                    .addKeylessCommands("KEYS", 2, 90_000)
                    .setConnectionRate(400),
            node ->
                node.addOutputBuffer("10.1.0.7:1", ClientBufferStats.Kind.MONITOR, 40 * MIB, MIB),
            node ->
                node.setMaxMemory(MIB)
                    .setConfig("maxmemory-policy", "allkeys-lru")
                    .setEvictionRate(random.nextInt(900)),
            node -> node.setMonitoredFraction(random.nextInt(2) * 0.001),
            node ->
                node.setVersion("8.2.1")
                    .setCoverage(KeyspaceStats.Coverage.values()[random.nextInt(3)]),
            node ->
                node.addGap(
                    CollectionGap.Source.values()[random.nextInt(6)], CollectionGap.Kind.REFUSED));
    for (int remaining = random.nextInt(12); remaining > 0; remaining--) {
      Consumer<NodeBuilder> fault = faults.get(random.nextInt(faults.size()));
      if (random.nextInt(3) == 0) {
        snapshot.configureAllNodes(fault);
      } else {
        snapshot.configureNode(random.nextInt(primaryCount), fault);
      }
    }
    return snapshot;
  }
}
