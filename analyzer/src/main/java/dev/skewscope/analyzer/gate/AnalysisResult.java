package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Labelled;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a run concluded: what every output is written from.
 *
 * @param findings those that fail the gate first, then worst first; the suppressed last
 * @param incomplete why the run is incomplete: each a sentence with the node, the cause and the
 *     flag that leaves the source out
 * @param notices what else the gate has to say, such as an expired suppression
 * @param absentFindings baseline findings that are not found now; null without a baseline
 * @param carried baseline findings for the run that uses this report as its baseline
 * @param trends null without a history
 */
public record AnalysisResult(
    DeploymentModel model,
    Verdict verdict,
    List<RuleResult> ruleResults,
    List<GatedFinding> findings,
    List<String> incomplete,
    List<String> notices,
    @Nullable List<AbsentFinding> absentFindings,
    List<Baseline.BaselineFinding> carried,
    @Nullable Trends trends) {
  /** Returns a copy whose findings' plan commands read the snapshot from {@code paths}. */
  public AnalysisResult withSnapshotPaths(List<String> paths) {
    List<GatedFinding> newFindings =
        findings.stream()
            .map(gatedFinding ->
                new GatedFinding(
                    gatedFinding
                        .finding()
                        .withRemediation(
                            gatedFinding.finding().remediation().withSnapshotPaths(paths)),
                    gatedFinding.change(),
                    gatedFinding.suppression(),
                    gatedFinding.failsGate()))
            .toList();
    return new AnalysisResult(
        model,
        verdict,
        ruleResults,
        newFindings,
        incomplete,
        notices,
        absentFindings,
        carried,
        trends);
  }

  public AnalysisResult withTrends(@Nullable Trends newTrends, List<String> extraNotices) {
    List<String> allNotices = Stream.concat(notices.stream(), extraNotices.stream()).toList();
    return new AnalysisResult(
        model,
        verdict,
        ruleResults,
        findings,
        incomplete,
        allNotices,
        absentFindings,
        carried,
        newTrends);
  }

  /** The unsuppressed warnings and critical findings, most severe first. */
  public Stream<Finding> streamWarnings() {
    return findings.stream()
        .filter(gatedFinding -> gatedFinding.suppression() == null)
        .map(GatedFinding::finding)
        .filter(finding -> finding.severity() != Severity.INFO);
  }

  /** Against a baseline; without one, every finding is new. */
  public enum Change implements Labelled {
    NEW,
    WORSENED,
    UNCHANGED
  }

  /** A finding with its baseline change, suppression and gate status. */
  public record GatedFinding(
      Finding finding, Change change, @Nullable Suppression suppression, boolean failsGate) {}

  /**
   * A baseline finding that is absent now. It is resolved only if this run evaluated its subject.
   */
  public record AbsentFinding(String rule, Severity severity, String subject, boolean resolved) {}
}
