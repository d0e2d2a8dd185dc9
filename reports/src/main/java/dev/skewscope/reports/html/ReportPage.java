package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.FilterView;
import dev.skewscope.reports.html.view.PageHeaderView;
import dev.skewscope.reports.html.view.PageView;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The page of an audit or a MONITOR log: the verdict and the most severe finding first, then the
 * details.
 */
record ReportPage(AnalysisResult report, FindingIndex index, PageLimits limits) {
  private static final int MAX_HEADER_FINDINGS = 5;

  static PageView buildPage(AnalysisResult report, PageLimits limits) {
    FindingIndex index = new FindingIndex(report, limits);
    DeploymentModel model = report.model();
    FindingsSection findings = new FindingsSection(report, index, limits);
    ShardRows shardRows = ShardRows.of(model);
    boolean capture = model.snapshot().isCapture();
    List<Section> sections = new ArrayList<>();
    Incident incident = model.snapshot().incident();
    if (incident != null) {
      sections.add(new IncidentSection(incident, limits).buildSection());
    }
    if (capture) {
      sections.add(findings.buildFindingsSection());
      sections.add(new TrafficSection(model, shardRows, index, limits).buildSection());
      sections.add(ReplySection.buildSection(model, limits));
      sections.addAll(CaptureSections.buildSections(model, limits));
      sections.add(new SlotsSection(model, limits).buildSection());
    } else {
      sections.add(new NodesSection(model, index, limits).buildSection());
      sections.add(findings.buildFindingsSection());
      sections.add(new SlotsSection(model, limits).buildSection());
      sections.add(new KeysSection(model, shardRows, index, limits).buildSection());
      sections.add(new TrafficSection(model, shardRows, index, limits).buildSection());
      sections.add(ReplySection.buildSection(model, limits));
      sections.add(new BuffersSection(model.snapshot(), index, limits).buildSection());
    }
    Trends trends = report.trends();
    if (trends != null) {
      sections.add(TrendsSection.buildSection("Trends", trends, limits));
    }
    sections.add(findings.buildChecksSection());
    SnapshotMetadata metadata = model.snapshot().provenance();
    return new PageView(
        !capture
            ? "Audit"
            : CaptureSummary.of(model.snapshot()).isPacketCapture()
                ? "Packet capture"
                : "MONITOR capture",
        KeyEscaping.abbreviate(model.snapshot().getDeploymentName(), 60)
            + (capture ? " · read " : " · ")
            + DisplayFormat.formatTime(metadata.startedAt()),
        new ReportPage(report, index, limits).buildHeader(),
        sections,
        new FilterView(shardRows.getAddresses()));
  }

  private PageHeaderView buildHeader() {
    Finding mostSevere = report.streamWarnings().findFirst().orElse(null);
    StatusStyle style =
        mostSevere == null ? StatusStyle.GOOD : StatusStyle.of(mostSevere.severity());
    boolean isIncomplete = report.verdict() == Verdict.INCOMPLETE;
    // A large "Pass" over a critical finding would mislead at a glance.
    Badge verdict =
        switch (report.verdict()) {
          case PASS ->
              new Badge(mostSevere == null ? "Pass" : mostSevere.severity().getLabel(), style);
          case FAIL -> new Badge("Fail", StatusStyle.CRITICAL);
          case INCOMPLETE -> new Badge("Incomplete", StatusStyle.WARNING);
        };
    CoverageFacts coverage = new CoverageFacts(report);
    SummaryBadges summaryBadges = new SummaryBadges(report);
    List<Badge> badges = new ArrayList<>(summaryBadges.buildSeverityBadges());
    badges.addAll(summaryBadges.buildOutcomeBadges());
    badges.addAll(summaryBadges.buildChangeBadges());
    if (mostSevere != null && report.verdict() == Verdict.PASS) {
      badges.add(new Badge("Verdict: pass (no finding fails the gate)", StatusStyle.PLAIN));
    }
    return new PageHeaderView(
        isIncomplete && style == StatusStyle.GOOD ? StatusStyle.WARNING : style,
        verdict,
        FindingsSection.sortByOutcome(report.ruleResults()).stream()
            .filter(result -> result.outcome() != RuleOutcome.NOT_APPLICABLE)
            .map(result ->
                new Badge(
                    result.rule() + ": " + result.outcome().getLabel(),
                    FindingsSection.getStatusStyle(result)))
            .toList(),
        badges,
        mostSevere == null ? formatNoWarningsHeadline() : mostSevere.summary(),
        limits.truncateSentences(report.incomplete()),
        mostSevere == null ? null : buildDiagnosis(mostSevere),
        coverage.buildStats(),
        limits.truncateSentences(coverage.buildNotices()));
  }

  private String formatNoWarningsHeadline() {
    if (report.verdict() == Verdict.INCOMPLETE) {
      return "The run is incomplete, so it may have missed a problem.";
    } else if (report.verdict() == Verdict.FAIL) {
      return report.notices().isEmpty() ? "The gate failed." : report.notices().getFirst();
    } else if (index.getAllFindings().stream()
        .anyMatch(finding -> finding.severity() != Severity.INFO)) {
      return "No problems found, apart from suppressed findings.";
    }
    return report.ruleResults().stream()
            .anyMatch(result -> result.outcome() == RuleOutcome.NO_EVIDENCE)
        ? "No problems found by the checks that had evidence."
        : "No problems found.";
  }

  private PageHeaderView.Diagnosis buildDiagnosis(Finding mostSevere) {
    Remediation remediation = mostSevere.remediation();
    return new PageHeaderView.Diagnosis(
        buildLocationStats(mostSevere),
        index.getHref(mostSevere),
        index.buildCauseBar(mostSevere),
        mostSevere.evidence().stream().limit(3).toList(),
        limits.truncateRemediation(remediation),
        buildOtherFindingBadges(mostSevere));
  }

  /** Links to the other critical findings, and to the most skewed node whatever its severity. */
  private List<Badge> buildOtherFindingBadges(Finding mostSevere) {
    return Stream.concat(
            report
                .streamWarnings()
                .filter(finding -> finding.severity() == Severity.CRITICAL)
                .limit(MAX_HEADER_FINDINGS),
            report
                .streamWarnings()
                .filter(finding -> ShardMetricFormat.findSkewedMetric(finding) != null)
                .limit(1))
        .distinct()
        .filter(finding -> !finding.equals(mostSevere))
        .map(finding ->
            new Badge(
                finding.summary(), StatusStyle.of(finding.severity()), index.getHref(finding)))
        .toList();
  }

  private StatListView buildLocationStats(Finding mostSevere) {
    List<Stat> stats = new ArrayList<>();
    Optional<String> spread = index.getLinks().describeSpread(mostSevere);
    for (NodeSummary node : report.model().nodes()) {
      if (spread.isEmpty()
          && node.address().equals(mostSevere.node())
          && node.usedMemoryBytes() != null) {
        stats.add(
            new Stat(node.role().getLabel(), node.address(), NodesSection.describeNode(node)));
      }
    }
    if (stats.isEmpty() || !mostSevere.subject().equals(mostSevere.node())) {
      stats.add(
          new Stat(mostSevere.subjectKind().getLabel(), mostSevere.subject(), spread.orElse("")));
    }
    return new StatListView(stats);
  }
}
