package dev.skewscope.analyzer.rules.replication;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.ServerInfo.ReplicaLink;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicationHealthRuleTest {
  private final Rule rule = new ReplicationHealthRule();

  private static SnapshotBuilder createPair(boolean online, long lagBytes, long lagSeconds) {
    return newStandalone()
        .addReplicas(1)
        .configureNode(
            0,
            node ->
                node.addReplicaLink(
                    new ReplicaLink(getReplicaAddress(0), online, lagBytes, lagSeconds)));
  }

  @Test
  void appliesOnlyWithReplicas() {
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(evaluateRule(rule, createPair(true, 0, 1)).outcome()).isEqualTo(PASSED);
  }

  @Test
  void warnsOnLagBeyondAcknowledgementInterval() {
    assertThat(getOnlyFinding(rule, createPair(true, 0, 10)).subject())
        .isEqualTo(getReplicaAddress(0));
    assertThat(getOnlyFinding(rule, createPair(true, 64 * MIB, 0)).reasons())
        .containsExactly("lag");
    var highWriteSnapshot =
        createPair(true, 64 * MIB, 0)
            .configureNode(0, node -> node.addHotKey("blob", "blob", 0, 70, MIB));
    assertThat(evaluateRule(rule, highWriteSnapshot).outcome()).isEqualTo(PASSED);
  }

  @Test
  void reportsSyncingReplicaOnce() {
    var snapshot =
        createPair(false, 0, 0)
            .configureNode(
                getReplicaAddress(0),
                node -> node.setInfoField("master_link_down_since_seconds", 40));
    assertThat(getOnlyFinding(rule, snapshot))
        .extracting(Finding::subject, Finding::severity)
        .containsExactly(getReplicaAddress(0), WARNING);
  }

  @Test
  void isCriticalWhenFullSyncsRepeat() {
    var observedSnapshot = newStandalone().configureNode(0, node -> node.setFullSyncCount(2));
    var slowLoop =
        createPair(false, 0, 0)
            .configureNode(
                0,
                node ->
                    node.setInfoField("sync_full", 12).setInfoField("uptime_in_seconds", 7_200));
    for (SnapshotBuilder snapshot : List.of(observedSnapshot, slowLoop)) {
      assertThat(getOnlyFinding(rule, snapshot))
          .extracting(Finding::subject, Finding::severity)
          .containsExactly(getPrimaryAddress(0), CRITICAL);
    }
  }

  @Test
  void pastFullSyncsAreNoLoop() {
    var recoveredSnapshot =
        createPair(true, 0, 0)
            .configureNode(
                0,
                node ->
                    node.setInfoField("sync_full", 500).setInfoField("uptime_in_seconds", 7_200));
    assertThat(evaluateRule(rule, recoveredSnapshot).outcome()).isEqualTo(PASSED);
    var newReplica =
        createPair(false, 0, 0)
            .configureNode(0, node -> node.setInfoField("sync_full", 12).setFullSyncCount(1));
    assertThat(getOnlyFinding(rule, newReplica).severity()).isEqualTo(WARNING);
  }

  @Test
  void detectsSlowLoopOnOldPrimaryByItsWriteRate() {
    SnapshotBuilder snapshot =
        createPair(false, 0, 0)
            .configureNode(
                0,
                node ->
                    node.setInfoField("sync_full", 12)
                        .addHotKey("blob", "blob", 0, 2, MIB)
                        .setInfoField("rdb_last_bgsave_time_sec", 60));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(WARNING);

    snapshot.configureNode(0, node -> node.setInfoField("rdb_last_bgsave_time_sec", 128));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(CRITICAL);
  }

  @Test
  void missingUptimeIsNoLoop() {
    var snapshot =
        createPair(false, 0, 0)
            .configureNode(
                0,
                node -> node.setInfoField("sync_full", 12).removeInfoFields("uptime_in_seconds"));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(WARNING);
  }
}
