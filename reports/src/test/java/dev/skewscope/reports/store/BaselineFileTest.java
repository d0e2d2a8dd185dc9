package dev.skewscope.reports.store;

import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.reports.json.ReportJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BaselineFileTest {
  private static final AnalysisResult REPORT =
      PolicyGate.evaluate(newCluster(3, 1, 1).addReplicas(1).addDefaultData().build());
  private static final String JSON = ReportJson.render(REPORT);

  @TempDir Path directory;

  private Baseline readBaseline(String text) throws IOException {
    return BaselineFile.read(Files.writeString(directory.resolve("old.json"), text));
  }

  private void assertRejected(String text, String expectedMessage) {
    assertThatThrownBy(() -> readBaseline(text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("old.json")
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void roundTripsBaselineThroughReportJson() throws IOException {
    assertThat(readBaseline(JSON))
        .usingRecursiveComparison()
        .ignoringCollectionOrder()
        .withEqualsForType(
            (actual, expected) -> Math.abs(actual - expected) <= 1e-6 * Math.abs(actual),
            Double.class)
        .isEqualTo(Baseline.of(REPORT));
    assertThat(readBaseline(JSON).findings()).isNotEmpty();
  }

  @Test
  void readsUtf16WithBomAndCrlf() throws IOException {
    Path file = directory.resolve("saved.json");
    Files.writeString(file, "\uFEFF" + JSON.replace("\n", "\r\n"), UTF_16LE);
    assertThat(BaselineFile.read(file)).isEqualTo(readBaseline(JSON));
  }

  @Test
  void rejectsInvalidFilesWithSpecificErrors() {
    assertRejected("{\"schemaVersion\": 2, \"findings\": 7}", "format version 2");
    assertRejected("{\"snapshotVersion\": 1}", "not a skewscope report");
    assertRejected("", "not a skewscope report");
    assertRejected(JSON.substring(0, JSON.length() / 2), "truncated");
    assertRejected(JSON + JSON, "not valid JSON");
    assertRejected("<html>", "not valid JSON at line 1");
    assertRejected(JSON.replace("\"subject\"", "\"topic\""), ".findings[0].subject");
  }
}
