package dev.skewscope.reports.html.view;

import dev.skewscope.model.snapshot.Severity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Findings, most severe first. */
public record FindingListView(List<Card> cards) implements Panel {
  /**
   * One finding.
   *
   * @param subject in full, since the summary may have shortened it
   * @param location its node and database
   * @param links to its subject in the other sections
   * @param status its baseline, suppression and gate status
   */
  public record Card(
      String id,
      Severity severity,
      String rule,
      String subjectKind,
      String subject,
      String location,
      List<Badge> links,
      List<String> status,
      String summary,
      List<String> evidence,
      @Nullable CauseBarView causes,
      RemediationView remediation,
      boolean expanded) {}
}
