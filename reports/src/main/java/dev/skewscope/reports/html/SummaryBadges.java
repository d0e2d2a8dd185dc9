package dev.skewscope.reports.html;

import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The counts under a headline, each linked to its section. Zero counts are omitted. */
record SummaryBadges(AnalysisResult report) {
  List<Badge> buildSeverityBadges() {
    List<Badge> badges = new ArrayList<>();
    for (Severity severity : List.of(Severity.CRITICAL, Severity.WARNING, Severity.INFO)) {
      long count =
          countFindings(gatedFinding ->
              gatedFinding.suppression() == null && gatedFinding.finding().severity() == severity);
      String label = severity.getLabel() + (severity == Severity.WARNING && count > 1 ? "s" : "");
      addBadge(badges, count, label, StatusStyle.of(severity), "#findings");
    }
    addBadge(
        badges,
        countFindings(gatedFinding -> gatedFinding.suppression() != null),
        "suppressed",
        StatusStyle.PLAIN,
        "#findings");
    return badges;
  }

  List<Badge> buildOutcomeBadges() {
    List<Badge> badges = new ArrayList<>();
    long passedCount = countRuleResults(RuleOutcome.PASSED);
    addBadge(
        badges,
        passedCount,
        passedCount == 1 ? "check passed" : "checks passed",
        StatusStyle.GOOD,
        "#checks");
    addBadge(
        badges,
        countRuleResults(RuleOutcome.NO_EVIDENCE),
        "not checked",
        StatusStyle.UNKNOWN,
        "#checks");
    return badges;
  }

  /** Empty without a baseline. */
  List<Badge> buildChangeBadges() {
    List<Badge> badges = new ArrayList<>();
    List<AbsentFinding> absentFindings = report.absentFindings();
    if (absentFindings != null) {
      for (Change change : Change.values()) {
        addBadge(
            badges,
            countFindings(gatedFinding -> gatedFinding.change() == change),
            change.getLabel(),
            StatusStyle.PLAIN,
            "#findings");
      }
      addBadge(
          badges,
          absentFindings.stream().filter(AbsentFinding::resolved).count(),
          "resolved",
          StatusStyle.GOOD,
          "#gone");
    }
    return badges;
  }

  private static void addBadge(
      List<Badge> badges, long count, String label, StatusStyle style, String href) {
    if (count > 0) {
      badges.add(new Badge(UnitFormat.formatCount(count) + " " + label, style, href));
    }
  }

  private long countFindings(Predicate<GatedFinding> predicate) {
    return report.findings().stream().filter(predicate).count();
  }

  private long countRuleResults(RuleOutcome outcome) {
    return report.ruleResults().stream().filter(result -> result.outcome() == outcome).count();
  }
}
