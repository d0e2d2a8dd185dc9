package dev.skewscope.analyzer.gate;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BaselineTest {
  private static AnalysisResult evaluateAgainstBaseline(Snapshot before, Snapshot current) {
    Policy strictPolicy = Policy.DEFAULT.withFailOn(FailOn.WARNING);
    return PolicyGate.evaluate(
        current, strictPolicy, Baseline.of(PolicyGate.evaluate(before)), LocalDate.EPOCH, null);
  }

  private static Snapshot createSnapshotWithBigKey(long bytes) {
    return newStandalone()
        .configureNode(0, node -> node.addBigKey("blob", "string", bytes, bytes))
        .build();
  }

  private static List<GatedFinding> getFindingsOfRule(AnalysisResult result, String rule) {
    return result.findings().stream()
        .filter(gatedFinding -> gatedFinding.finding().rule().equals(rule))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "8, 8, UNCHANGED, PASS",
    "8, 4, UNCHANGED, PASS",
    "8, 10, UNCHANGED, PASS",
    "8, 11, WORSENED, FAIL",
    "99, 101, WORSENED, FAIL",
    "0, 8, NEW, FAIL"
  })
  void onlyNewAndWorsenedFindingsFail(long before, long current, Change change, Verdict verdict) {
    AnalysisResult result =
        evaluateAgainstBaseline(
            createSnapshotWithBigKey(before * MIB + 64),
            createSnapshotWithBigKey(current * MIB + 64));
    assertThat(getFindingsOfRule(result, "big-key"))
        .singleElement()
        .extracting(GatedFinding::change)
        .isEqualTo(change);
    assertThat(result.verdict()).isEqualTo(verdict);
  }

  @Test
  void newElementCountViolationWorsensLargeKey() {
    Snapshot before =
        newStandalone()
            .configureNode(0, node -> node.addBigKey("cart", "hash", 60 * MIB, 100))
            .build();
    Snapshot current =
        newStandalone()
            .configureNode(0, node -> node.addBigKey("cart", "hash", 60 * MIB, 60_000))
            .build();
    assertThat(getFindingsOfRule(evaluateAgainstBaseline(before, current), "big-key"))
        .extracting(GatedFinding::change)
        .containsExactly(Change.WORSENED);
    assertThat(evaluateAgainstBaseline(current, before).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void matchesKeyAcrossNodesButNotDatabases() {
    Snapshot before =
        newEvenCluster(3)
            .configureNode(0, node -> node.addBigKey("blob", "string", 2 * MIB, MIB))
            .build();
    Snapshot movedSnapshot =
        newEvenCluster(3)
            .configureNode(2, node -> node.addBigKey("blob", "string", 2 * MIB, MIB))
            .build();
    assertThat(evaluateAgainstBaseline(before, movedSnapshot).verdict()).isEqualTo(Verdict.PASS);
    Snapshot other =
        newStandalone()
            .configureNode(
                0, node -> node.selectDatabase(3).addBigKey("blob", "string", 2 * MIB, MIB))
            .build();
    assertThat(evaluateAgainstBaseline(createSnapshotWithBigKey(2 * MIB), other).verdict())
        .isEqualTo(Verdict.FAIL);
  }

  @Test
  void matchesNodeFindingsByShard() {
    Snapshot before = newCluster(3, 1, 1).addReplicas(1).addDefaultData().build();
    AnalysisResult result =
        evaluateAgainstBaseline(before, TopologyChanges.simulateFailover(before, 0));
    assertThat(getFindingsOfRule(result, "memory-skew"))
        .singleElement()
        .satisfies(gatedFinding ->
            assertThat(gatedFinding.finding().subject()).isEqualTo(getReplicaAddress(0)));
    assertThat(result.findings())
        .allMatch(gatedFinding -> gatedFinding.change() == Change.UNCHANGED);
    assertThat(result.absentFindings()).isEmpty();
    assertThat(evaluateAgainstBaseline(before, TopologyChanges.replaceAllNodes(before)).verdict())
        .isEqualTo(Verdict.PASS);
  }

  @Test
  void sameFindingOnAnotherShardIsNew() {
    AnalysisResult result =
        evaluateAgainstBaseline(
            newCluster(3, 1, 1).addDefaultData().build(),
            newCluster(1, 1, 3).addDefaultData().build());
    assertThat(getFindingsOfRule(result, "memory-skew"))
        .extracting(GatedFinding::change)
        .containsExactly(Change.NEW);
    assertThat(result.absentFindings())
        .anyMatch(absentFinding ->
            absentFinding.rule().equals("memory-skew")
                && absentFinding.subject().equals(getPrimaryAddress(0))
                && absentFinding.resolved());
  }

  private static Snapshot createSnapshotWithBigKeys(int count) {
    SnapshotBuilder builder = newStandalone();
    for (int index = 0; index < count; index++) {
      String name = "blob:" + index;
      long bytes = 2 * MIB - index;
      builder.configureNode(0, node -> node.addBigKey(name, "string", bytes, bytes));
    }
    return builder.build();
  }

  @Test
  void comparesTruncatedFindingsByCount() {
    Snapshot before = createSnapshotWithBigKeys(1100);
    assertThat(evaluateAgainstBaseline(before, before).verdict()).isEqualTo(Verdict.PASS);
    assertThat(evaluateAgainstBaseline(before, createSnapshotWithBigKeys(1099)).verdict())
        .isEqualTo(Verdict.PASS);
    assertThat(evaluateAgainstBaseline(before, createSnapshotWithBigKeys(1101)).verdict())
        .isEqualTo(Verdict.FAIL);
  }

  private static Snapshot createSnapshotWithBuffers(String... clients) {
    SnapshotBuilder builder = newStandalone();
    for (String client : clients) {
      builder.configureNode(
          0, node -> node.addOutputBuffer(client, ClientBufferStats.Kind.NORMAL, 20 * MIB, 0));
    }
    return builder.build();
  }

  @Test
  void matchesClientAcrossPortsAndReportsAdditionalClientAsNew() {
    Snapshot before = createSnapshotWithBuffers("10.9.0.1:50001");
    String rule = "output-buffer-backlog";
    assertThat(
            getFindingsOfRule(
                evaluateAgainstBaseline(before, createSnapshotWithBuffers("10.9.0.1:61234")), rule))
        .extracting(GatedFinding::change)
        .containsExactly(Change.UNCHANGED);
    assertThat(
            getFindingsOfRule(
                evaluateAgainstBaseline(
                    before, createSnapshotWithBuffers("10.9.0.1:1", "10.9.0.1:2")),
                rule))
        .extracting(GatedFinding::change)
        .containsExactly(Change.NEW, Change.UNCHANGED);
    assertThat(
            getFindingsOfRule(
                evaluateAgainstBaseline(before, createSnapshotWithBuffers("10.9.0.2:50001")), rule))
        .extracting(GatedFinding::change)
        .containsExactly(Change.NEW);
  }

  @Test
  void unevaluatedFindingIsNotResolved() {
    Snapshot before = createSnapshotWithBigKey(2 * MIB);
    assertThat(evaluateAgainstBaseline(before, newStandalone().build()).absentFindings())
        .containsExactly(new AbsentFinding("big-key", Severity.WARNING, "blob", true));
    for (SnapshotBuilder incompleteSnapshot :
        List.of(
            newStandalone().skipSource(CollectionGap.Source.SCAN),
            newStandalone()
                .addDefaultData()
                .configureNode(0, node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED)))) {
      assertThat(evaluateAgainstBaseline(before, incompleteSnapshot.build()).absentFindings())
          .containsExactly(new AbsentFinding("big-key", Severity.WARNING, "blob", false));
    }
  }

  @Test
  void flaggedRuleResolvesNothingOnUnevaluatedNode() {
    Snapshot before =
        newEvenCluster(3)
            .configureNode(0, node -> node.addBigKey("old", "string", 2 * MIB, MIB))
            .build();
    Snapshot current =
        newEvenCluster(3)
            .configureNode(
                0, node -> node.addGap(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED))
            .configureNode(1, node -> node.addBigKey("new", "string", 2 * MIB, MIB))
            .build();
    assertThat(evaluateAgainstBaseline(before, current).absentFindings())
        .contains(new AbsentFinding("big-key", Severity.WARNING, "old", false));
  }

  @Test
  void scanAloneResolvesSizeFindingButNotTrafficFinding() {
    Snapshot scannedSnapshot =
        newEvenCluster(3)
            .addDefaultData()
            .addDefaultTraffic()
            .skipSource(CollectionGap.Source.MONITOR)
            .build();
    Snapshot before =
        newEvenCluster(3)
            .addDefaultData()
            .addDefaultTraffic()
            .configureNode(
                0,
                node ->
                    node.addTaggedKeys("large", "o:{*}:*", 50_000, 100)
                        .addHotTag("busy", "o:{*}:*", 2_000, 0))
            .build();
    assertThat(evaluateAgainstBaseline(before, scannedSnapshot).absentFindings())
        .contains(
            new AbsentFinding("hash-tag-concentration", Severity.WARNING, "large", true),
            new AbsentFinding("hash-tag-concentration", Severity.WARNING, "busy", false));
  }

  /** Twenty primaries, of which the last {@code unreplicatedCount} have no replica. */
  private static Snapshot createClusterWithMissingReplicas(int unreplicatedCount) {
    SnapshotBuilder builder = newEvenCluster(20);
    for (int index = 0; index < 20 - unreplicatedCount; index++) {
      builder.addReplica(index, getReplicaAddress(index));
    }
    return builder.build();
  }

  @ParameterizedTest
  @CsvSource({
    "7, 6, PASS",
    "12, 11, PASS",
    "12, 12, PASS",
    "12, 13, FAIL",
    "6, 7, FAIL",
    "2, 3, FAIL"
  })
  void comparesGroupedFindingByNodeCount(int before, int current, Verdict verdict) {
    AnalysisResult result =
        evaluateAgainstBaseline(
            createClusterWithMissingReplicas(before), createClusterWithMissingReplicas(current));
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(result.absentFindings()).isEmpty();
  }

  private static Snapshot createSnapshotWithHotKey(double perSecond) {
    return newStandalone()
        .addDefaultTraffic()
        .configureNode(0, node -> node.addHotKey("blob", "blob", perSecond, 0, 900_000))
        .build();
  }

  @ParameterizedTest
  @CsvSource({"10, 14, UNCHANGED", "10, 60, WORSENED", "1000, 1300, WORSENED"})
  void sampledRateWorsensOnlyBeyondItsError(double before, double current, Change change) {
    assertThat(
            getFindingsOfRule(
                evaluateAgainstBaseline(
                    createSnapshotWithHotKey(before), createSnapshotWithHotKey(current)),
                "hot-key"))
        .extracting(GatedFinding::change)
        .containsExactly(change);
  }
}
