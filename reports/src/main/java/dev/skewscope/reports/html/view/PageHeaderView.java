package dev.skewscope.reports.html.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The summary at the top of a page.
 *
 * @param style that of the most severe finding, even if the verdict is a pass
 * @param ruleArcs one arc for each rule, in a ring around the verdict
 * @param headline one sentence
 * @param alerts limitations of the result
 */
public record PageHeaderView(
    StatusStyle style,
    Badge verdict,
    List<Badge> ruleArcs,
    List<Badge> badges,
    String headline,
    List<String> alerts,
    @Nullable Diagnosis diagnosis,
    StatListView stats,
    List<String> notices) {

  /**
   * The location, causes and remediation of the most severe finding.
   *
   * @param evidence shown if there are no causes
   * @param otherFindings the other findings that belong in the header
   */
  public record Diagnosis(
      StatListView location,
      String href,
      @Nullable CauseBarView causes,
      List<String> evidence,
      RemediationView remediation,
      List<Badge> otherFindings) {}
}
