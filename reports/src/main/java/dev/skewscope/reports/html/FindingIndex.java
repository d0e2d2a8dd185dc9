package dev.skewscope.reports.html;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.CauseBarView;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Selects the findings that get a card on the page, and provides the links to them. */
final class FindingIndex {
  static final String OVERFLOW_TABLE_ID = "other-findings";

  private final List<GatedFinding> cardFindings = new ArrayList<>();
  private final List<GatedFinding> overflowFindings = new ArrayList<>();
  private final IdentityHashMap<Finding, String> ids = new IdentityHashMap<>();
  private final Map<SubjectKind, Map<String, Finding>> mostSevereBySubject =
      new EnumMap<>(SubjectKind.class);
  private final List<Finding> allFindings;
  private final boolean cluster;
  private final FindingLinks links;

  FindingIndex(AnalysisResult report, PageLimits limits) {
    List<GatedFinding> findings = report.findings();
    cluster = report.model().snapshot().isCluster();
    links = new FindingLinks(report.model());
    allFindings = findings.stream().map(GatedFinding::finding).toList();
    Map<String, Integer> countByRule = new HashMap<>();
    for (GatedFinding gatedFinding : findings) {
      Finding finding = gatedFinding.finding();
      if (countByRule.merge(finding.rule(), 1, Integer::sum) <= limits.maxCardsPerRule()
          && cardFindings.size() < limits.getMaxCards()) {
        cardFindings.add(gatedFinding);
        ids.put(finding, "finding-" + cardFindings.size());
      } else {
        overflowFindings.add(gatedFinding);
      }
      if (gatedFinding.suppression() == null && finding.severity() != Severity.INFO) {
        mostSevereBySubject
            .computeIfAbsent(finding.subjectKind(), _ -> new HashMap<>())
            .merge(finding.subject(), finding, FindingIndex::selectMoreSevere);
        if (finding.node() != null) {
          mostSevereBySubject
              .computeIfAbsent(SubjectKind.NODE, _ -> new HashMap<>())
              .merge(finding.node(), finding, FindingIndex::selectMoreSevere);
        }
      }
    }
  }

  private static Finding selectMoreSevere(Finding earlierFinding, Finding laterFinding) {
    return earlierFinding.severity().isAtLeast(laterFinding.severity())
        ? earlierFinding
        : laterFinding;
  }

  List<GatedFinding> getCardFindings() {
    return cardFindings;
  }

  List<GatedFinding> getOverflowFindings() {
    return overflowFindings;
  }

  List<Finding> getAllFindings() {
    return allFindings;
  }

  FindingLinks getLinks() {
    return links;
  }

  String getAnchorId(Finding finding) {
    return ids.getOrDefault(finding, OVERFLOW_TABLE_ID);
  }

  String getHref(Finding finding) {
    return "#" + getAnchorId(finding);
  }

  Badge getBadge(Finding finding) {
    return new Badge(finding.subject(), StatusStyle.of(finding.severity()), getHref(finding));
  }

  /**
   * Links to the most severe warning for {@code subject}, or on that node; null if there is none.
   */
  @Nullable Badge getBadge(SubjectKind kind, String subject) {
    Finding finding = mostSevereBySubject.getOrDefault(kind, Map.of()).get(subject);
    return finding == null
        ? null
        : new Badge(subject, StatusStyle.of(finding.severity()), getHref(finding));
  }

  /** Returns the finding with details on {@code cause}, or {@code parent} if there is none. */
  Finding findRelatedFinding(Cause cause, Finding parent) {
    List<Finding> candidates =
        allFindings.stream()
            .filter(finding -> finding.rule().equals(cause.rule()))
            .filter(finding ->
                finding.subject().equals(cause.subject())
                    || finding.subject().equals(parent.node()))
            .toList();
    return candidates.stream()
        .filter(finding -> Objects.equals(finding.node(), parent.node()))
        .findFirst()
        .orElse(candidates.isEmpty() ? parent : candidates.getFirst());
  }

  @Nullable CauseBarView buildCauseBar(Finding finding) {
    return finding.causes().isEmpty() ? null : CauseSlices.buildCauseBar(finding, this, cluster);
  }
}
