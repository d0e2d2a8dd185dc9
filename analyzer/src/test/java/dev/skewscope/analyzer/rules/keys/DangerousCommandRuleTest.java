package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.Severity.INFO;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DangerousCommandRuleTest {
  private final Rule rule = new DangerousCommandRule();

  private static SnapshotBuilder createSnapshotWithCall(String command, String type, long length) {
    return newHealthyCluster()
        .configureNode(
            0,
            node ->
                node.addBigKey("k", type, 2 * MIB, length)
                    .addHotKey("k", 2, 0)
                    .addBlockingCall(command, "k", 2));
  }

  private static SnapshotBuilder createSnapshotWithSlowCall(
      String command, @Nullable String key, long millis, long minutesAgo) {
    Instant timestamp = SnapshotBuilder.START.minus(Duration.ofMinutes(minutesAgo));
    return newHealthyCluster()
        .configureNode(
            0,
            node ->
                node.setInfoField("used_memory_peak", 150 * MIB)
                    .addSlowCall(
                        new ServerInfo.SlowCall(
                            timestamp, millis * 1000, command, key, "10.1.0.7")));
  }

  @Test
  void passesOnlyOnSampledTraffic() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.MONITOR))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
    assertThat(evaluateRule(rule, newStandalone().addDefaultData()).outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void countsKeysOnAllNodesAsOneFindingWithoutMonitor() {
    Finding finding =
        getOnlyFinding(
            rule,
            newHealthyCluster()
                .skipSource(CollectionGap.Source.MONITOR)
                .configureAllNodes(node -> node.addKeylessCommands("KEYS", 1, 40_000)));
    assertThat(tuple(finding.subject(), finding.severity())).isEqualTo(tuple("KEYS", WARNING));
    assertThat(finding.metrics()).containsEntry(MetricKey.OPS_PER_SECOND, 3.0);
  }

  @Test
  void keysCommandBelowMinKeysIsInfo() {
    assertThat(
            getOnlyFinding(
                    rule,
                    newStandalone()
                        .addKeys("k:*", 999, 100)
                        .configureNode(0, node -> node.addKeylessCommands("KEYS", 1, 90)))
                .severity())
        .isEqualTo(INFO);
    assertThat(
            getOnlyFinding(
                    rule,
                    newStandalone()
                        .addKeys("k:*", 1_000, 100)
                        .configureNode(0, node -> node.addKeylessCommands("KEYS", 1, 90)))
                .severity())
        .isEqualTo(WARNING);
  }

  @Test
  void flagsLinearReadOnlyOnBigCollection() {
    assertThat(getOnlyFinding(rule, createSnapshotWithCall("HGETALL", "hash", 50_000)).causes())
        .extracting(Cause::subject)
        .containsExactly("k");
    assertThat(evaluateRule(rule, createSnapshotWithCall("HGETALL", "hash", 49_999)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithCall("DEL", "string", 2 * MIB)).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void ignoresDelWithLazyFree() {
    assertThat(
            getOnlyFinding(rule, createSnapshotWithCall("DEL", "set", 90_000))
                .remediation()
                .advice())
        .contains("UNLINK");
    var lazySnapshot =
        createSnapshotWithCall("DEL", "set", 90_000)
            .configureAllNodes(node -> node.setConfig("lazyfree-lazy-user-del", "yes"));
    assertThat(evaluateRule(rule, lazySnapshot).outcome()).isEqualTo(PASSED);
  }

  @Test
  void lowersSeverityOfOldSlowLogEntries() {
    assertThat(getOnlyFinding(rule, createSnapshotWithSlowCall("KEYS", null, 30, 60)).severity())
        .isEqualTo(WARNING);
    assertThat(getOnlyFinding(rule, createSnapshotWithSlowCall("KEYS", null, 30, 61)).severity())
        .isEqualTo(INFO);
    assertThat(
            evaluateRule(rule, createSnapshotWithSlowCall("KEYS", null, 30, 24 * 60 + 1)).outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void flagsSlowCallOnDeletedKeyWithoutKeyName() {
    assertThat(
            getOnlyFinding(rule, createSnapshotWithSlowCall("DEL", "session:secret", 400, 1))
                .toString())
        .doesNotContain("secret");
    assertThat(getOnlyFinding(rule, createSnapshotWithSlowCall("DEL", null, 400, 1)).subject())
        .isEqualTo("DEL");
    assertThat(evaluateRule(rule, createSnapshotWithSlowCall("DEL", null, 12, 1)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithSlowCall("SET", null, 400, 1)).outcome())
        .isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createSnapshotWithSlowCall("HGETALL", null, 400, 1)).outcome())
        .isEqualTo(PASSED);
    assertThat(
            getOnlyFinding(
                    rule,
                    createSnapshotWithSlowCall("HGETALL", null, 400, 1)
                        .skipSource(CollectionGap.Source.SCAN))
                .subject())
        .isEqualTo("HGETALL");
  }

  @Test
  void findsBigKeyWhoseNameIsInTwoDatabases() {
    for (int database = 0; database < 2; database++) {
      int accessed = database;
      var snapshot =
          newStandalone()
              .addDefaultTraffic()
              .configureNode(
                  0,
                  node ->
                      node.addBigKey("k", "hash", 20 * MIB, 90_000)
                          .selectDatabase(1)
                          .addBigKey("k", "hash", 30 * MIB, 90_000)
                          .selectDatabase(accessed)
                          .addHotKey("k", 2, 0)
                          .addBlockingCall("HGETALL", "k", 2));
      assertThat(getOnlyFinding(rule, snapshot).subject()).isEqualTo("HGETALL");
    }
  }

  @Test
  void adviceDependsOnCommand() {
    assertThat(
            getOnlyFinding(rule, createSnapshotWithCall("SMEMBERS", "set", 90_000))
                .remediation()
                .advice())
        .contains("SSCAN");
    for (String command : List.of("SORT", "SORT_RO", "SUNION", "ZUNION")) {
      assertThat(
              getOnlyFinding(rule, createSnapshotWithCall(command, "list", 90_000))
                  .remediation()
                  .advice())
          .doesNotContain("SMISMEMBER", "ZSCAN");
    }
  }

  @Test
  void ignoresSlowDelOnStalledHost() {
    var slowGet = new ServerInfo.SlowCall(SnapshotBuilder.START, 200_000, "GET", null, "10.1.0.7");
    var withSlowGet =
        createSnapshotWithSlowCall("DEL", null, 400, 1)
            .configureNode(0, node -> node.addSlowCall(slowGet));
    var withoutFreedMemory =
        createSnapshotWithSlowCall("DEL", null, 400, 1)
            .configureNode(0, node -> node.setInfoField("used_memory", 149 * MIB));

    assertThat(evaluateRule(rule, withSlowGet).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, withoutFreedMemory).outcome()).isEqualTo(PASSED);
  }
}
