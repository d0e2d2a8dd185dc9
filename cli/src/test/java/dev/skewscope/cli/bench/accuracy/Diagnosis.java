package dev.skewscope.cli.bench.accuracy;

import dev.skewscope.cli.CliResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The scored part of one audit.
 *
 * @param findings the warnings and critical findings, in the order of report.json
 * @param errorOutput the command's stderr, which is the diagnosis if it exits without a finding
 */
record Diagnosis(int exitCode, List<JsonNode> findings, String errorOutput) {
  static Diagnosis read(CliResult result, Path outputDirectory) {
    Path report = outputDirectory.resolve("report.json");
    List<JsonNode> findings =
        Files.exists(report)
            ? CliResult.readJson(report)
                .path("findings")
                .valueStream()
                .filter(finding -> !finding.path("severity").asString().equals("info"))
                // This warning is true of every cluster whose nodes share one host.
                .filter(finding -> !finding.path("rule").asString().equals("replica-placement"))
                .toList()
            : List.of();
    return new Diagnosis(result.exitCode(), findings, result.err());
  }

  /** The first finding's rule and subject, then its first cause or, without one, its summary. */
  String topCause() {
    if (findings.isEmpty()) {
      return exitCode == 0 ? "no finding" : errorOutput.strip().replace('\n', ' ');
    }
    JsonNode finding = findings.getFirst();
    JsonNode cause = finding.path("causes").path(0);
    return "%s %s: %s"
        .formatted(
            finding.path("rule").asString(),
            finding.path("subject").asString(),
            cause.isMissingNode()
                ? finding.path("summary").asString()
                : cause.path("kind").asString() + " " + cause.path("subject").asString(""));
  }

  /** Whether the first finding has the scenario's cause, on {@code expectedAddress} if not null. */
  boolean ranksCauseFirst(Scenario scenario, @Nullable String expectedAddress) {
    return Pattern.compile(Objects.requireNonNull(scenario.causeRegex())).matcher(topCause()).find()
        && (expectedAddress == null
            || (!findings.isEmpty()
                && findings.getFirst().path("node").asString("").equals(expectedAddress)));
  }

  boolean passesGate() {
    return exitCode == 0;
  }
}
