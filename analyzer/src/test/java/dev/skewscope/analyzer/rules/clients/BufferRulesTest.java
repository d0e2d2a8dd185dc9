package dev.skewscope.analyzer.rules.clients;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.INFO;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The four rules on output buffers. */
class BufferRulesTest {
  private static final String CLIENT = "10.1.0.7:50312";
  private static final String LIMIT = "client-output-buffer-limit";

  private final Rule growthRule = new MonitorMemoryGrowthRule();
  private final Rule attachedRule = new MonitorAttachedRule();
  private final Rule backlogRule = new OutputBufferBacklogRule();
  private final Rule limitRule = new OutputBufferLimitRule();

  private static SnapshotBuilder createSnapshotWithBuffer(
      ClientBufferStats.Kind kind, long bytes, double perSecond) {
    return newStandalone()
        .configureNode(
            0,
            node ->
                node.setConfig(LIMIT, "normal 0 0 0")
                    .addOutputBuffer(CLIENT, kind, bytes, perSecond));
  }

  private static SnapshotBuilder createSnapshotWithClient(
      boolean connected, long bytes, long shared, long peak) {
    var buffer =
        new ClientBufferStats.Buffer(
            CLIENT,
            "",
            "app",
            ClientBufferStats.Kind.NORMAL,
            "get",
            9L,
            connected,
            bytes,
            shared,
            peak,
            0,
            List.of());
    return newStandalone().configureNode(0, node -> node.addOutputBuffer(buffer));
  }

  @Test
  void passWithoutBuffersAndHaveNoEvidenceWithoutTheirSource() {
    for (Rule rule : List.of(growthRule, attachedRule, backlogRule, limitRule)) {
      assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
      var incompleteSnapshot =
          newHealthyCluster()
              .skipSource(
                  rule == limitRule
                      ? CollectionGap.Source.CONFIG
                      : CollectionGap.Source.CLIENT_LIST);
      assertThat(evaluateRule(rule, incompleteSnapshot).outcome()).isEqualTo(NO_EVIDENCE);
    }
  }

  @Test
  void applySizeThresholdsAtExactBoundaries() {
    Map.of(
            growthRule,
            ClientBufferStats.Kind.MONITOR,
            backlogRule,
            ClientBufferStats.Kind.SUBSCRIBER)
        .forEach((rule, kind) -> {
          assertThat(evaluateRule(rule, createSnapshotWithBuffer(kind, 10 * MIB - 1, 0)).outcome())
              .isEqualTo(PASSED);
          assertThat(getOnlyFinding(rule, createSnapshotWithBuffer(kind, 10 * MIB, 0)).severity())
              .isEqualTo(WARNING);
          assertThat(
                  getOnlyFinding(rule, createSnapshotWithBuffer(kind, 100 * MIB - 1, 0)).severity())
              .isEqualTo(WARNING);
          assertThat(getOnlyFinding(rule, createSnapshotWithBuffer(kind, 100 * MIB, 0)).severity())
              .isEqualTo(CRITICAL);
        });
  }

  @Test
  void reportsTimeToMaxmemoryForGrowingMonitorBuffer() {
    var snapshot =
        createSnapshotWithBuffer(ClientBufferStats.Kind.MONITOR, 5 * MIB, MIB / 2.0)
            .configureNode(
                0, node -> node.setMaxMemory(400 * MIB).setInfoField("used_memory", 100 * MIB));
    Finding finding = getOnlyFinding(growthRule, snapshot);
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.metrics().get(MetricKey.SECONDS_TO_MAXMEMORY)).isCloseTo(600, within(30.0));
    assertThat(finding.remediation().commands())
        .containsExactly("redis-cli -h 10.0.0.1 -p 6379 CLIENT KILL ADDR " + CLIENT);
    assertThat(
            getOnlyFinding(
                    growthRule,
                    snapshot.configureNode(0, node -> node.setConfig(LIMIT, "normal 33554432 0 0")))
                .severity())
        .as("the server drops it first")
        .isEqualTo(WARNING);
  }

  @Test
  void warnsOncePerMonitorClient() {
    assertThat(
            getOnlyFinding(
                    attachedRule, createSnapshotWithBuffer(ClientBufferStats.Kind.MONITOR, 0, 0))
                .severity())
        .isEqualTo(WARNING);
    assertThat(
            RuleFixtures.findWarnings(
                createSnapshotWithBuffer(ClientBufferStats.Kind.MONITOR, 50 * MIB, 0).build()))
        .extracting(Finding::rule)
        .containsExactly("monitor-memory-growth");
  }

  @Test
  void checksClientsOfReplicasAndNeverSuggestsKillingReplica() {
    var onReplica =
        newHealthyCluster()
            .addReplicas(1)
            .configureNode(
                getReplicaAddress(0),
                node -> node.addOutputBuffer(CLIENT, ClientBufferStats.Kind.NORMAL, 20 * MIB, 0));
    assertThat(getOnlyFinding(backlogRule, onReplica).node()).isEqualTo(getReplicaAddress(0));
    assertThat(
            getOnlyFinding(
                    backlogRule,
                    createSnapshotWithBuffer(ClientBufferStats.Kind.REPLICA, 50 * MIB, 0))
                .remediation()
                .commands())
        .noneMatch(line -> line.contains("KILL"));
  }

  @Test
  void excludesSharedBytes() {
    assertThat(
            evaluateRule(backlogRule, createSnapshotWithClient(true, 40 * MIB, 39 * MIB, 40 * MIB))
                .outcome())
        .isEqualTo(PASSED);
  }

  @Test
  void reportsPastSpikes() {
    assertThat(
            getOnlyFinding(backlogRule, createSnapshotWithClient(true, 0, 0, 40 * MIB)).severity())
        .isEqualTo(INFO);
    assertThat(
            getOnlyFinding(backlogRule, createSnapshotWithClient(false, 0, 0, 40 * MIB)).severity())
        .isEqualTo(WARNING);
    for (String infoField : List.of("used_memory_peak", "used_memory_rss")) {
      Finding finding =
          getOnlyFinding(
              backlogRule,
              newHealthyCluster()
                  .configureNode(1, node -> node.setInfoField(infoField, 900 * MIB)));
      assertThat(tuple(finding.severity(), finding.subject()))
          .isEqualTo(tuple(INFO, getPrimaryAddress(1)));
    }
  }

  @Test
  void limitAdviceListsAffectedClients() {
    Finding finding =
        getOnlyFinding(
            limitRule, createSnapshotWithBuffer(ClientBufferStats.Kind.NORMAL, 20 * MIB, 0));
    assertThat(finding.severity()).isEqualTo(INFO);
    assertThat(finding.remediation().advice()).contains("would disconnect " + CLIENT);
    var boundedSnapshot =
        createSnapshotWithBuffer(ClientBufferStats.Kind.NORMAL, 0, 0)
            .configureNode(0, node -> node.setConfig("maxmemory-clients", "5%"));
    assertThat(evaluateRule(limitRule, boundedSnapshot).outcome()).isEqualTo(PASSED);
  }

  @Test
  void groupsManyNodesWithoutLimitsIntoOneFinding() {
    assertThat(
            getOnlyFinding(
                    limitRule,
                    newEvenCluster(50)
                        .configureAllNodes(node -> node.setConfig(LIMIT, "normal 0 0 0")))
                .metrics())
        .containsEntry(MetricKey.NODES, 50.0);
  }
}
