package dev.skewscope.reports.html;

import dev.skewscope.analyzer.findings.ClientText;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.analyzer.gate.Suppression;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.FindingListView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The sections for the findings, the changes since the baseline, and each rule's outcome. */
record FindingsSection(AnalysisResult report, FindingIndex index, PageLimits limits) {
  private static final int INITIALLY_EXPANDED_CARDS = 3;

  Section buildFindingsSection() {
    List<Panel> panels = new ArrayList<>();
    List<FindingListView.Card> cards = new ArrayList<>();
    index
        .getCardFindings()
        .forEach(gatedFinding ->
            cards.add(buildCard(gatedFinding, cards.size() < INITIALLY_EXPANDED_CARDS)));
    panels.add(
        cards.isEmpty()
            ? new EmptyStateView("No findings", "Every evaluated check passed.")
            : new FindingListView(cards));
    panels.addAll(
        new TableBuilder<>(index.getOverflowFindings(), limits)
            .addColumn(
                "Severity", gatedFinding -> createSeverityCell(gatedFinding.finding().severity()))
            .addColumn("Rule", gatedFinding -> Cell.ofWord(gatedFinding.finding().rule()))
            .addColumn("Summary", gatedFinding -> Cell.ofText(gatedFinding.finding().summary()))
            .addColumn(
                "Gate",
                gatedFinding -> Cell.ofWord(String.join(", ", getStatusLabels(gatedFinding))))
            .build(
                FindingIndex.OVERFLOW_TABLE_ID,
                "More findings",
                "The JSON report has each one's evidence and remedy."));
    panels.addAll(
        new TableBuilder<>(
                Objects.requireNonNullElse(report.absentFindings(), List.<AbsentFinding>of()),
                limits)
            .addColumn("Subject", absentFinding -> Cell.ofName(absentFinding.subject()))
            .addColumn("Rule", absentFinding -> Cell.ofWord(absentFinding.rule()))
            .addColumn("Was", absentFinding -> createSeverityCell(absentFinding.severity()))
            .addColumn(
                "Now",
                absentFinding ->
                    absentFinding.resolved()
                        ? createBadgeCell("resolved", StatusStyle.GOOD)
                        : createBadgeCell("not checked", StatusStyle.UNKNOWN))
            .build(
                "gone",
                "Absent since the baseline",
                "A finding counts as resolved only if this run evaluated its subject."));
    return new Section("findings", "Findings", panels);
  }

  Section buildChecksSection() {
    return new Section(
        "checks",
        "Checks",
        new TableBuilder<>(sortByOutcome(report.ruleResults()), PageLimits.DEFAULT)
            .addColumn("Rule", result -> Cell.ofWord(result.rule()))
            .addColumn("Outcome", this::createOutcomeCell)
            .addColumn("Reason", result -> Cell.ofText(result.reason()))
            .build("outcomes", "All checks", "A check without evidence does not count as passed."));
  }

  private Cell createOutcomeCell(RuleResult result) {
    String label = result.outcome().getLabel().replace('-', ' ');
    String href =
        index.getAllFindings().stream()
            .filter(finding -> finding.rule().equals(result.rule()))
            .findFirst()
            .map(index::getHref)
            .orElse(null);
    return Cell.ofWord(label).withBadge(new Badge(label, getStatusStyle(result), href));
  }

  /** Flagged, then without evidence, then passed, then not applicable. */
  static List<RuleResult> sortByOutcome(List<RuleResult> results) {
    List<StatusStyle> order =
        List.of(
            StatusStyle.CRITICAL,
            StatusStyle.WARNING,
            StatusStyle.INFO,
            StatusStyle.UNKNOWN,
            StatusStyle.GOOD,
            StatusStyle.PLAIN);
    return results.stream()
        .sorted(Comparator.comparingInt(result -> order.indexOf(getStatusStyle(result))))
        .toList();
  }

  static StatusStyle getStatusStyle(RuleResult result) {
    return switch (result.outcome()) {
      case PASSED -> StatusStyle.GOOD;
      case NO_EVIDENCE -> StatusStyle.UNKNOWN;
      case NOT_APPLICABLE -> StatusStyle.PLAIN;
      case FLAGGED ->
          StatusStyle.of(
              result.findings().stream()
                  .map(Finding::severity)
                  .max(Comparator.naturalOrder())
                  .orElse(Severity.INFO));
    };
  }

  private FindingListView.Card buildCard(GatedFinding gatedFinding, boolean isExpanded) {
    Finding finding = gatedFinding.finding();
    List<String> evidence = new ArrayList<>();
    Suppression suppression = gatedFinding.suppression();
    if (suppression != null) {
      evidence.add("Suppressed through " + suppression.expires() + ": " + suppression.reason());
    }
    if (!finding.clients().isEmpty()) {
      evidence.add("Clients: " + ClientText.formatClients(finding.clients()) + ".");
    }
    evidence.addAll(finding.evidence());
    return new FindingListView.Card(
        index.getAnchorId(finding),
        finding.severity(),
        finding.rule(),
        finding.subjectKind().getLabel(),
        KeyEscaping.formatName(finding.subject(), limits.maxCharacters() / 8),
        index.getLinks().describeSpread(finding).orElseGet(() -> formatLocation(finding)),
        index.getLinks().buildLinks(finding),
        getStatusLabels(gatedFinding),
        finding.summary(),
        limits.truncateSentences(evidence),
        index.buildCauseBar(finding),
        limits.truncateRemediation(finding.remediation()),
        isExpanded && suppression == null && finding.severity() != Severity.INFO);
  }

  private String formatLocation(Finding finding) {
    String node = finding.node();
    Integer database = finding.database();
    boolean capture = report.model().snapshot().isCapture();
    return (database == null || database == 0 ? "" : "in database " + database + " ")
        + (capture || node == null || node.equals(finding.subject()) ? "" : "on " + node);
  }

  private List<String> getStatusLabels(GatedFinding gatedFinding) {
    List<String> status = new ArrayList<>();
    if (report.absentFindings() != null) {
      status.add(gatedFinding.change().getLabel());
    }
    if (gatedFinding.suppression() != null) {
      status.add("suppressed");
    }
    if (gatedFinding.failsGate()) {
      status.add("fails the gate");
    }
    return status;
  }

  private static Cell createSeverityCell(Severity severity) {
    return createBadgeCell(severity.getLabel(), StatusStyle.of(severity));
  }

  private static Cell createBadgeCell(String label, StatusStyle style) {
    return Cell.ofWord(label).withBadge(new Badge(label, style));
  }
}
