package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.remediation.SkewRemediation;
import dev.skewscope.model.snapshot.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Formats an overloaded shard's excess as one finding, with its causes and remediation. */
final class SkewFindingFormatter {
  private static final int MAX_CLAUSES = 3;
  private static final double MIN_CLAUSE_SHARE = 0.01;

  private record Clause(double share, String text) {}

  private final DeploymentModel model;
  private final PeerComparison comparison;
  private final CauseShares causeShares;
  private final ShardMetric metric;
  private final CauseText causeText;

  SkewFindingFormatter(
      DeploymentModel model,
      PeerComparison comparison,
      CauseShares causeShares,
      ShardMetric metric) {
    this.model = model;
    this.comparison = comparison;
    this.causeShares = causeShares;
    this.metric = metric;
    causeText = new CauseText(model, comparison.shard(), metric, causeShares);
  }

  /**
   * @param loadText the predicate with the shard's value, its limit and its peers' value
   * @param sourceText the sentence that gives the source of those values
   * @param excessKey the metric of the excess
   */
  FindingBuilder createFinding(
      Severity severity, String loadText, String sourceText, MetricKey excessKey) {
    String address = comparison.shard().getAddress();

    var finding =
        new FindingBuilder(
                severity,
                address,
                address + " " + loadText + causeText.formatBusyReplica() + formatCauseClauses())
            .setNode(address)
            .setMainMetric(excessKey, comparison.getExcess())
            .setCauses(causeShares.toCauses(comparison.getExcess()))
            .addEvidence(sourceText)
            .addEvidence("The causes come from " + causeShares.sources() + ".");
    causeText.listEvidence().forEach(finding::addEvidence);
    if (comparison.reference() > 0) {
      finding.putMetric(MetricKey.RATIO, comparison.getRatioToPeers());
    }
    return finding.setRemediation(
        new SkewRemediation(model, comparison, metric)
            .build(causeShares, causeText::describeCause));
  }

  private String formatCauseClauses() {
    Map<Cause.Kind, List<CauseShares.CauseShare>> byKind = new LinkedHashMap<>();
    causeShares
        .parts()
        .forEach(part ->
            byKind.computeIfAbsent(part.causeId().kind(), _ -> new ArrayList<>()).add(part));
    List<CauseShares.CauseShare> unexplainedShares = byKind.remove(Cause.Kind.UNEXPLAINED);
    List<Clause> clauses = new ArrayList<>();
    byKind.values().forEach(parts -> clauses.addAll(createClauses(parts)));
    clauses.sort(Comparator.comparingDouble(Clause::share).reversed());
    if (clauses.isEmpty()) {
      return ". The collected data does not explain the excess.";
    }
    List<Clause> listedClauses =
        new ArrayList<>(clauses.subList(0, Math.min(MAX_CLAUSES, clauses.size())));
    listedClauses.add(
        new Clause(
            clauses.stream().skip(MAX_CLAUSES).mapToDouble(Clause::share).sum(), "smaller causes"));
    listedClauses.add(
        new Clause(
            unexplainedShares == null ? 0 : unexplainedShares.getFirst().share(), "unexplained"));
    return listedClauses.stream()
        .filter(clause -> clause.share >= MIN_CLAUSE_SHARE)
        .map(clause -> Math.round(clause.share * 100) + "% " + clause.text)
        .collect(Collectors.joining(", ", ". Causes of the excess: ", "."));
  }

  /**
   * Merges three or more {@code parts} into one clause, unless the first has at least 50% of their
   * total.
   */
  private List<Clause> createClauses(List<CauseShares.CauseShare> parts) {
    CauseShares.CauseShare largestShare = parts.getFirst();
    double sum = parts.stream().mapToDouble(CauseShares.CauseShare::share).sum();
    if (parts.size() <= 2 || largestShare.share() >= sum / 2) {
      List<Clause> clauses = new ArrayList<>();
      clauses.add(
          new Clause(largestShare.share(), causeText.describeCause(largestShare.causeId())));
      if (parts.size() > 1) {
        clauses.addAll(createClauses(parts.subList(1, parts.size())));
      }
      return List.copyOf(clauses);
    }
    String plural = CauseText.getPlural(largestShare.causeId().kind());
    return List.of(
        new Clause(
            sum,
            parts.size()
                + " "
                + plural
                + " led by "
                + causeText.describeCause(largestShare.causeId())));
  }
}
