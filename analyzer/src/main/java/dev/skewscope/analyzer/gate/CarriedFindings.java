package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.analyzer.gate.Baseline.BaselineFinding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The baseline findings that a report passes on to the run that uses it as a baseline: those that
 * it could not check, and unchanged ones with their metrics from when they were last reported.
 */
final class CarriedFindings {
  /** Bounds report.json when a rule stays unchecked for many runs. */
  private static final int MAX_FINDINGS = 10_000;

  private record FindingKey(
      String rule,
      SubjectKind kind,
      String subject,
      @Nullable Integer database,
      @Nullable String node) {
    static FindingKey of(BaselineFinding baselineFinding) {
      return new FindingKey(
          baselineFinding.rule(),
          baselineFinding.subjectKind(),
          baselineFinding.subject(),
          baselineFinding.database(),
          baselineFinding.node());
    }
  }

  private CarriedFindings() {}

  /** A copy of {@code baseline} in which its carried findings replace or add to its own. */
  static Baseline mergeCarried(Baseline baseline) {
    Map<FindingKey, BaselineFinding> carriedFindings = new LinkedHashMap<>();
    Objects.requireNonNullElse(baseline.carried(), List.<BaselineFinding>of())
        .forEach(baselineFinding ->
            carriedFindings.put(FindingKey.of(baselineFinding), baselineFinding));
    List<BaselineFinding> mergedFindings =
        Stream.concat(
                baseline.findings().stream()
                    .filter(baselineFinding ->
                        !carriedFindings.containsKey(FindingKey.of(baselineFinding))),
                carriedFindings.values().stream())
            .toList();
    return new Baseline(
        baseline.verdict(),
        baseline.deployment(),
        baseline.redactionId(),
        baseline.nodes(),
        mergedFindings,
        List.of());
  }

  /** {@code wasChecked} tells whether this run had all the evidence for a baseline finding. */
  static List<BaselineFinding> selectFindings(
      BaselineMatcher baselineMatcher,
      List<GatedFinding> findings,
      Predicate<BaselineFinding> wasChecked) {
    List<BaselineFinding> carriedFindings = new ArrayList<>();
    for (GatedFinding gatedFinding : findings) {
      Finding finding = gatedFinding.finding();
      BaselineFinding before = baselineMatcher.findPair(finding);
      if (before != null
          && gatedFinding.change() == Change.UNCHANGED
          && (!wasChecked.test(before) || remainsReference(before, finding))) {
        carriedFindings.add(
            copyFinding(before, finding.subject(), finding.node(), gatedFinding.suppression()));
      }
    }
    for (BaselineFinding baselineFinding :
        baselineMatcher.getAbsentFindings().stream().filter(wasChecked.negate()).toList()) {
      // The next run resolves addresses against this report's nodes.
      String node = baselineMatcher.findCurrentShard(baselineFinding);
      if (node != null || baselineFinding.subjectKind() != SubjectKind.NODE) {
        String subject =
            node != null && baselineFinding.subjectKind() == SubjectKind.NODE
                ? node
                : baselineFinding.subject();
        carriedFindings.add(
            copyFinding(baselineFinding, subject, node, baselineFinding.suppression()));
      }
    }
    return carriedFindings.stream()
        .sorted(Comparator.comparing(BaselineFinding::severity).reversed())
        .limit(MAX_FINDINGS)
        .toList();
  }

  /** After a real improvement, or any fall of a count, growth is measured from the new value. */
  private static boolean remainsReference(BaselineFinding before, Finding finding) {
    MetricKey metric = finding.mainMetric();
    if (metric == null || !before.hasMetric(metric)) {
      return false;
    }
    double previous = before.getMetric(metric);
    double current = finding.metrics().getOrDefault(metric, previous);
    boolean isCount = Set.of(MetricKey.NODES, MetricKey.FINDINGS, MetricKey.KEYS).contains(metric);
    return current != previous
        && before.severity() == finding.severity()
        && current >= (isCount ? previous : previous / BaselineMatcher.WORSENED_RATIO);
  }

  private static BaselineFinding copyFinding(
      BaselineFinding baselineFinding,
      String subject,
      @Nullable String node,
      @Nullable Suppression suppression) {
    return new BaselineFinding(
        baselineFinding.rule(),
        baselineFinding.severity(),
        baselineFinding.subjectKind(),
        subject,
        node,
        baselineFinding.database(),
        baselineFinding.metrics(),
        baselineFinding.mainMetric(),
        baselineFinding.reasons(),
        suppression);
  }
}
