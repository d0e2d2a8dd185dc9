package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HotPrefixRuleTest {
  private final Rule rule = new HotPrefixRule();

  /**
   * The pattern {@code flag:*} has {@code keyCount} of 100,000 keys and {@code rate} of 10,000
   * commands per second.
   */
  private static SnapshotBuilder createSnapshotWithFlagPattern(long keyCount, double rate) {
    return newStandalone()
        .addKeys("k:*", 100_000 - keyCount, 100)
        .addKeys("flag:*", keyCount, 100)
        .addTraffic("k:*", 10_000 - rate, 0)
        .addTraffic("flag:*", rate, 0);
  }

  @Test
  void passesWorkingSetBesideManyIdleKeys() {
    var snapshot =
        SnapshotBuilder.newStandalone()
            .addKeys("archive:*", 500_000, 100)
            .addKeys("session:*", 5_000, 100)
            .addTraffic("session:*", 400, 0);
    assertThat(RuleFixtures.evaluateRule(new HotPrefixRule(), snapshot).findings()).isEmpty();
  }

  @Test
  void appliesShareAndConcentrationAtExactBoundaries() {
    assertThat(getOnlyFinding(rule, createSnapshotWithFlagPattern(2_500, 2_500)).metrics())
        .containsEntry(MetricKey.OPS_PER_SECOND, 2_500.0)
        .containsEntry(MetricKey.KEYS, 2_500.0);
    assertThat(evaluateRule(rule, createSnapshotWithFlagPattern(2_501, 2_500)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithFlagPattern(100, 2_490)).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void hasNoEvidenceWithoutTraffic() {
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.MONITOR))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
    assertThat(evaluateRule(rule, newStandalone().addDefaultData()).outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void flagsPatternSkewUnlessProportionalToSlots() {
    Finding finding =
        getOnlyFinding(
            rule,
            newHealthyCluster().configureNode(1, node -> node.addTraffic("session:*", 3_000, 0)));
    assertThat(tuple(finding.subject(), finding.node()))
        .isEqualTo(tuple("session:*", getPrimaryAddress(1)));
    assertThat(
            evaluateRule(rule, newCluster(3, 1, 1).addDefaultData().addDefaultTraffic()).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void doesNotRepeatHotKeyOrTag() {
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.addHotKey("session:7", 9_000, 0)))
                .outcome())
        .isEqualTo(PASSED);
    assertThat(
            evaluateRule(
                    rule,
                    newHealthyCluster()
                        .configureNode(0, node -> node.addHotTag("t", "order:{*}:*", 9_000, 0)))
                .outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void usesDistinctSampledKeysWithoutScan() {
    var snapshot = newStandalone().addDefaultTraffic().skipSource(CollectionGap.Source.SCAN);
    IntStream.range(0, 60)
        .forEach(
            index -> snapshot.configureNode(0, node -> node.addHotKey("flag:" + index, 100, 0)));
    assertThat(getOnlyFinding(rule, snapshot).evidence())
        .anyMatch(line -> line.contains("distinct keys seen"));
  }

  @Test
  void doesNotFlagMissesOnManyKeys() {
    assertThat(evaluateRule(rule, newHealthyCluster().addTraffic("absent:*", 10_000, 0)).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void reportsExactKeyCount() {
    assertThat(getOnlyFinding(rule, createSnapshotWithFlagPattern(20, 2_500)).evidence())
        .anyMatch(line -> line.contains(" 20 ") && line.contains("100,000"));
  }

  @Test
  void ignoresEvenlySpreadKeysOnlyIfTheyExpire() {
    Function<String, SnapshotBuilder> createSnapshot =
        pattern ->
            newStandalone()
                .addKeys("k:*", 100_000, 100)
                .addKeys(pattern, 1_000, 100)
                .addTraffic("k:*", 500, 0)
                .addTraffic(pattern, 0, 1_500);

    // The builder gives a TTL to the keys that start with "session".
    assertThat(evaluateRule(rule, createSnapshot.apply("session:limit:*")).outcome())
        .isEqualTo(PASSED);
    assertThat(getOnlyFinding(rule, createSnapshot.apply("counter:*")).subject())
        .isEqualTo("counter:*");
  }
}
