package dev.skewscope.cli.bench.accuracy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.cli.CliResult;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scores snapshots that {@link AccuracyBench} wrote to target/accuracy, without a server. */
class RecordedScenariosTest {
  @TempDir Path outputDirectory;

  @ParameterizedTest
  @CsvSource({"completed-jobs-oom, 1", "scan-invalidation, 0", "script-cache, 0"})
  void ranksTrueCauseFirst(String name, int expectedExitCode) {
    Scenario scenario =
        AccuracyBench.SCENARIOS.stream()
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow();
    Diagnosis diagnosis = analyzeSnapshot(name);
    assertThat(diagnosis.topCause()).containsPattern(scenario.causeRegex());
    assertThat(diagnosis.exitCode()).isEqualTo(expectedExitCode);
  }

  @Test
  void passesHealthyCeleryBroker() {
    Diagnosis diagnosis = analyzeSnapshot("celery-steady");
    assertThat(diagnosis.findings()).isEmpty();
    assertThat(diagnosis.exitCode()).isZero();
  }

  private Diagnosis analyzeSnapshot(String name) {
    Path snapshot =
        Path.of(
            System.getProperty("skewscope.root"),
            "cli/src/test/resources/accuracy",
            name + ".json.gz");
    return Diagnosis.read(
        CliResult.run("analyze", snapshot, "-o", outputDirectory), outputDirectory);
  }
}
