package dev.skewscope.analyzer.gate;

import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CollectionGap.Kind;
import dev.skewscope.model.snapshot.CollectionGap.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletenessCheckTest {
  @ParameterizedTest
  @CsvSource({
    "NODE, FAILED, could not be read",
    "SCAN, REFUSED, --no-scan",
    "SCAN, CUT_SHORT, stopped early",
    "MONITOR, REFUSED, --no-monitor",
    "CLIENT_LIST, FAILED, --no-clients",
    "INFO, REFUSED, INFO was refused"
  })
  void missingRequiredSourceOnPrimaryMakesRunIncomplete(Source source, Kind kind, String hint) {
    AnalysisResult result =
        PolicyGate.evaluate(
            newEvenCluster(3).configureNode(1, node -> node.addGap(source, kind)).build());
    assertThat(result.verdict()).isEqualTo(Verdict.INCOMPLETE);
    assertThat(result.incomplete())
        .singleElement()
        .asString()
        .contains(getPrimaryAddress(1), source.getLabel() + " was " + kind.getLabel(), hint);
  }

  @ParameterizedTest
  @CsvSource({
    "SCAN, SKIPPED, 0",
    "MONITOR, SKIPPED, 0",
    "MONITOR, DECLINED, 1",
    "CONFIG, REFUSED, 0",
    "COMMAND, REFUSED, 0",
    "SLOWLOG, REFUSED, 0"
  })
  void otherGapsLeaveRunComplete(Source source, Kind kind, int noticeCount) {
    AnalysisResult result =
        PolicyGate.evaluate(
            newEvenCluster(3).configureAllNodes(node -> node.addGap(source, kind)).build());
    assertThat(result.verdict()).isEqualTo(Verdict.PASS);
    assertThat(result.notices()).hasSize(noticeCount);
  }

  @Test
  void hiddenShardsAddNoticeToCompleteRun() {
    AnalysisResult result =
        PolicyGate.evaluate(
            newEvenCluster(1)
                .configureNode(
                    0, node -> node.addGap(CollectionGap.Source.SHARDS, CollectionGap.Kind.REFUSED))
                .build());
    assertThat(result.incomplete()).isEmpty();
    assertThat(result.notices()).singleElement().asString().contains("shards", "hidden");
  }

  @Test
  void toleratesFailedNodeThatServesNoKeys() {
    CompletenessCheck completeness =
        CompletenessCheck.of(
            newCluster(1, 1, 1, 0)
                .addReplica(0, getReplicaAddress(0))
                .configureNode(getReplicaAddress(0), node -> node.addGap(Source.NODE, Kind.FAILED))
                .configureNode(3, node -> node.addGap(Source.NODE, Kind.FAILED))
                .build());
    assertThat(completeness.incomplete()).isEmpty();
    assertThat(completeness.notices())
        .singleElement()
        .asString()
        .contains(getPrimaryAddress(3), getReplicaAddress(0));
  }

  @Test
  void incompleteTakesPrecedenceOverFail() {
    AnalysisResult result =
        PolicyGate.evaluate(
            newEvenCluster(3)
                .configureNode(0, node -> node.addBigKey("blob", "string", 200 << 20, 200 << 20))
                .configureNode(1, node -> node.addGap(Source.SCAN, Kind.FAILED))
                .build());
    assertThat(result.findings()).anyMatch(AnalysisResult.GatedFinding::failsGate);
    assertThat(result.verdict()).isEqualTo(Verdict.INCOMPLETE);
  }

  @Test
  void groupsSameGapOnManyNodesIntoOneMessage() {
    var snapshot =
        newEvenCluster(20)
            .configureAllNodes(node -> node.addGap(Source.MONITOR, Kind.REFUSED))
            .build();
    assertThat(CompletenessCheck.of(snapshot).incomplete())
        .singleElement()
        .asString()
        .contains("15 more");
  }

  @Test
  void omitsSkipFlagHintForSourceCutShort() {
    var stoppedSnapshot =
        newEvenCluster(3)
            .configureAllNodes(node -> node.addGap(Source.SCAN, Kind.CUT_SHORT))
            .build();
    assertThat(CompletenessCheck.of(stoppedSnapshot).incomplete())
        .singleElement()
        .asString()
        .doesNotContain("--no-");
  }
}
