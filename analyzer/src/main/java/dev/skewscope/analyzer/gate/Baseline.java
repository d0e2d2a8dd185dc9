package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.trends.NodeFingerprint;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.Severity;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The part of an earlier report that the gate compares with. Component names match report.json. */
public record Baseline(
    Verdict verdict,
    @Nullable String deployment,
    @Nullable String redactionId,
    List<NodeFingerprint> nodes,
    List<BaselineFinding> findings,
    @Nullable List<BaselineFinding> carried) {
  /** A finding of that report. {@code reasons} is null in a report of 0.1.0. */
  public record BaselineFinding(
      String rule,
      Severity severity,
      SubjectKind subjectKind,
      String subject,
      @Nullable String node,
      @Nullable Integer database,
      Map<String, Double> metrics,
      @Nullable String mainMetric,
      @Nullable List<String> reasons,
      @Nullable Suppression suppression) {
    boolean hasMetric(MetricKey key) {
      return metrics.containsKey(key.getJsonName());
    }

    /** Returns 0 if the finding lacks the metric. */
    double getMetric(MetricKey key) {
      return Objects.requireNonNullElse(metrics.get(key.getJsonName()), 0.0);
    }
  }

  public static Baseline of(AnalysisResult analysis) {
    var snapshot = analysis.model().snapshot();
    return new Baseline(
        analysis.verdict(),
        snapshot.getDeploymentName(),
        snapshot.provenance().redactionId(),
        snapshot.nodes().stream().map(node -> NodeFingerprint.of(node.member())).toList(),
        analysis.findings().stream()
            .map(gatedFinding -> BaselineMatcher.toBaselineFinding(gatedFinding.finding()))
            .toList(),
        analysis.carried());
  }

  /** Names hashed with different secrets never match, so every finding would appear new. */
  public void requireSameRedaction(@Nullable String otherRedactionId) {
    if (!Objects.equals(redactionId, otherRedactionId)) {
      throw new BadInputException(
          redactionId == null
              ? "The baseline has plain names and this run's are redacted."
                  + " Make the baseline with --redact too."
              : "The baseline is redacted, and this run is not redacted with the same secret."
                  + " Give --redact and the secret that the baseline was made with.");
    }
  }
}
