package dev.skewscope.reports.store;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.json.ReportJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each run's baseline is the report.json of the run before it. */
class RollingBaselineTest {
  @TempDir Path directory;

  @Test
  void findingStaysInBaselineAcrossIncompleteRuns() throws IOException {
    runAudit("big-key", createBigKey(8));
    for (int run = 0; run < 2; run++) {
      var failedSnapshot =
          newStandalone()
              .configureNode(
                  0, node -> node.addGap(CollectionGap.Source.SCAN, CollectionGap.Kind.FAILED));
      assertThat(runAudit("big-key", failedSnapshot)).isEmpty();
    }
    assertThat(runAudit("big-key", createBigKey(8))).containsExactly(Change.UNCHANGED);
  }

  @Test
  void recurringResolvedFindingIsNew() throws IOException {
    runAudit("big-key", createBigKey(8));
    runAudit("big-key", newStandalone());
    assertThat(runAudit("big-key", createBigKey(8))).containsExactly(Change.NEW);
  }

  @Test
  void slowGrowthAccumulatesUntilItIsReported() throws IOException {
    runAudit("big-key", createBigKey(20));
    assertThat(runAudit("big-key", createBigKey(23))).containsExactly(Change.UNCHANGED);
    assertThat(runAudit("big-key", createBigKey(26))).containsExactly(Change.WORSENED);
    assertThat(runAudit("big-key", createBigKey(29))).containsExactly(Change.UNCHANGED);
  }

  @Test
  void addedReasonWorsensFindingAndRemovedReasonDoesNot() throws IOException {
    String rule = "hash-tag-concentration";
    runAudit(rule, createLargeTag());
    var alsoBusy =
        createLargeTag().configureNode(0, node -> node.addHotTag("acme", "o:{*}:*", 2_000, 0));
    assertThat(runAudit(rule, alsoBusy)).containsExactly(Change.WORSENED);
    assertThat(runAudit(rule, createLargeTag())).containsExactly(Change.UNCHANGED);
  }

  private static SnapshotBuilder createLargeTag() {
    return newEvenCluster(3)
        .addDefaultData()
        .addDefaultTraffic()
        .configureNode(0, node -> node.addTaggedKeys("acme", "o:{*}:*", 50_000, 100));
  }

  private static SnapshotBuilder createBigKey(long mebibytes) {
    return newStandalone()
        .configureNode(
            0, node -> node.addBigKey("blob", "string", mebibytes * MIB, mebibytes * MIB));
  }

  private List<Change> runAudit(String rule, SnapshotBuilder snapshot) throws IOException {
    Path file = directory.resolve(ReportJson.FILE_NAME);
    Baseline baseline = Files.exists(file) ? BaselineFile.read(file) : null;
    AnalysisResult report =
        PolicyGate.evaluate(snapshot.build(), Policy.DEFAULT, baseline, LocalDate.EPOCH, null);
    Files.writeString(file, ReportJson.render(report));
    return report.findings().stream()
        .filter(gatedFinding -> gatedFinding.finding().rule().equals(rule))
        .map(AnalysisResult.GatedFinding::change)
        .toList();
  }
}
