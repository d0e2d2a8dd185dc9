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
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import org.junit.jupiter.api.Test;

class MemorySkewRuleTest {
  private final Rule rule = new MemorySkewRule();

  private static SnapshotBuilder createSnapshotWithUsedMemory(long... bytes) {
    SnapshotBuilder snapshot = newEvenCluster(bytes.length);
    for (int index = 0; index < bytes.length; index++) {
      long used = bytes[index];
      snapshot.configureNode(index, node -> node.setInfoField("used_memory", used));
    }
    return snapshot;
  }

  private static SnapshotBuilder createFullCache() {
    return newHealthyCluster()
        .configureAllNodes(node ->
            node.setMaxMemory(200 * MIB)
                .setInfoField("used_memory", 199 * MIB)
                .setConfig("maxmemory-policy", "allkeys-lru")
                .setEvictionRate(100));
  }

  @Test
  void passesOnEvenMemoryAndDoesNotApplyToOneShard() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone().addDefaultData()).outcome())
        .isEqualTo(NOT_APPLICABLE);
    assertThat(evaluateRule(rule, newCluster(1, 0).addDefaultData()).outcome())
        .isEqualTo(NOT_APPLICABLE);
  }

  @Test
  void warnsAboveExcessAndMinDifference() {
    assertThat(
            evaluateRule(rule, createSnapshotWithUsedMemory(120 * MIB, 100 * MIB, 100 * MIB))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(
            getOnlyFinding(rule, createSnapshotWithUsedMemory(120 * MIB + 1, 100 * MIB, 100 * MIB))
                .severity())
        .isEqualTo(WARNING);
    assertThat(
            evaluateRule(rule, createSnapshotWithUsedMemory(10 * MIB - 1, 2 * MIB, 2 * MIB))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(
            evaluateRule(rule, createSnapshotWithUsedMemory(10 * MIB, 2 * MIB, 2 * MIB)).outcome())
        .isEqualTo(FLAGGED);
  }

  @Test
  void isCriticalAtTwicePeersAndTenTimesMinDifference() {
    assertThat(getOnlyFinding(rule, createSnapshotWithUsedMemory(160 * MIB, 80 * MIB)).severity())
        .isEqualTo(CRITICAL);
    assertThat(
            getOnlyFinding(rule, createSnapshotWithUsedMemory(200 * MIB - 1, 100 * MIB)).severity())
        .isEqualTo(WARNING);
    assertThat(getOnlyFinding(rule, createSnapshotWithUsedMemory(89 * MIB, 10 * MIB)).severity())
        .isEqualTo(WARNING);
  }

  @Test
  void isCriticalNearMaxmemory() {
    Finding finding =
        getOnlyFinding(
            rule,
            createSnapshotWithUsedMemory(135 * MIB, 100 * MIB)
                .configureAllNodes(node -> node.setMaxMemory(150 * MIB)));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.mainMetric()).isEqualTo(MetricKey.EXCESS_BYTES);
  }

  @Test
  void accountsForShardWeights() {
    assertThat(evaluateRule(rule, newShards(1, 2, 3).addDefaultData()).outcome()).isEqualTo(PASSED);
    var skewedSnapshot =
        newShards(1, 2, 3)
            .addDefaultData()
            .configureNode(0, node -> node.addKeys("blob:*", 10_000, 4_000));
    assertThat(getOnlyFinding(rule, skewedSnapshot).subject()).isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void missingNodeGivesNoEvidenceWithoutFalsePositive() {
    var completeSnapshot = createSnapshotWithUsedMemory(130 * MIB, 100 * MIB, 130 * MIB);
    assertThat(evaluateRule(rule, completeSnapshot).outcome()).isEqualTo(PASSED);
    RuleResult result =
        evaluateRule(
            rule,
            completeSnapshot.configureNode(
                2, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED)));
    assertThat(result.outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(result.unevaluatedNodes())
        .containsExactlyInAnyOrder(getPrimaryAddress(0), getPrimaryAddress(2));
  }

  @Test
  void missingNodeDoesNotMaskLargeSkew() {
    var snapshot =
        createSnapshotWithUsedMemory(400 * MIB, 100 * MIB, 0)
            .configureNode(
                2, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    assertThat(getOnlyFinding(rule, snapshot).subject()).isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void toleratesRandomVariationOfFewLargeValues() {
    var fewLargeValues =
        newCluster(1, 1, 1)
            .configureNode(0, node -> node.addKeys("pdf:*", 45, 900_000))
            .configureNode(1, node -> node.addKeys("pdf:*", 33, 900_000))
            .configureNode(2, node -> node.addKeys("pdf:*", 34, 900_000));
    assertThat(evaluateRule(rule, fewLargeValues).outcome()).isEqualTo(PASSED);
    assertThat(
            evaluateRule(
                    rule,
                    fewLargeValues.configureNode(0, node -> node.addKeys("pdf:*", 40, 900_000)))
                .outcome())
        .isEqualTo(FLAGGED);
  }

  @Test
  void comparesEvictionsInFullCache() {
    assertThat(evaluateRule(rule, createFullCache()).outcome()).isEqualTo(PASSED);
    Finding finding =
        getOnlyFinding(
            rule,
            createFullCache()
                .configureNode(
                    1, node -> node.setEvictionRate(160).addHotTag("t7", "log:{*}:*", 0, 2_000)));
    assertThat(finding.metrics().get(MetricKey.EVICTION_EXCESS)).isCloseTo(40, within(0.5));
    assertThat(finding.subject()).isEqualTo("10.0.0.2:6379");
    assertThat(finding.causes()).extracting(Cause::subject).startsWith("t7");
  }

  @Test
  void attributesEvictionsToBigKey() {
    var snapshot =
        createFullCache()
            .configureNode(
                1, node -> node.setEvictionRate(400).addBigKey("dump", "hash", 80 * MIB, 9));
    assertThat(getOnlyFinding(rule, snapshot).causes().get(0).subject()).isEqualTo("dump");
  }

  @Test
  void comparesEvictionTotalsOfIdleCacheOnlyWithSimilarUptimes() {
    var idleSnapshot =
        createFullCache()
            .configureAllNodes(node -> node.setEvictionRate(0).setInfoField("evicted_keys", 10_000))
            .configureNode(2, node -> node.setInfoField("evicted_keys", 70_000));
    assertThat(getOnlyFinding(rule, idleSnapshot).metrics().get(MetricKey.EVICTED_EXCESS))
        .isCloseTo(40_000, within(0.5));
    idleSnapshot.configureNode(0, node -> node.setInfoField("uptime_in_seconds", 600));
    assertThat(evaluateRule(rule, idleSnapshot).outcome()).isEqualTo(NO_EVIDENCE);
  }

  @Test
  void flagsFullCacheMemoryOnlyAboveMaxmemory() {
    var largerSnapshot =
        createFullCache()
            .configureNode(
                0, node -> node.setMaxMemory(400 * MIB).setInfoField("used_memory", 400 * MIB));
    assertThat(evaluateRule(rule, largerSnapshot).outcome()).isEqualTo(PASSED);
    var overflowingSnapshot =
        createFullCache().configureNode(0, node -> node.setInfoField("used_memory", 400 * MIB));
    assertThat(getOnlyFinding(rule, overflowingSnapshot).severity()).isEqualTo(CRITICAL);
  }

  @Test
  void attributesEvictionsToSlotCount() {
    var snapshot =
        newCluster(3, 1, 1)
            .skipSource(CollectionGap.Source.MONITOR)
            .configureAllNodes(node ->
                node.setMaxMemory(200 * MIB)
                    .setInfoField("used_memory", 199 * MIB)
                    .setConfig("maxmemory-policy", "allkeys-lru")
                    .setEvictionRate(100))
            .configureNode(0, node -> node.setEvictionRate(300));
    assertThat(getOnlyFinding(rule, snapshot).causes())
        .extracting(Cause::kind)
        .startsWith(Cause.Kind.SLOT_COUNT);
    assertThat(getOnlyFinding(new SlotImbalanceRule(), snapshot).severity()).isEqualTo(WARNING);
  }
}
