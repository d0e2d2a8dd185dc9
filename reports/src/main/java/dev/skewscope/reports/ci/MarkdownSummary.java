package dev.skewscope.reports.ci;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.files.RunFailure;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A summary for a pull request or a job's page, short enough for a comment. */
public final class MarkdownSummary {
  private static final int MAX_ROWS = 20;
  private static final int MAX_NAME_LENGTH = 120;

  private final SecretMasker masker;

  private MarkdownSummary(SecretMasker masker) {
    this.masker = masker;
  }

  public static String render(AnalysisResult report) {
    return new MarkdownSummary(SecretMasker.of(report)).formatReport(report);
  }

  private String formatReport(AnalysisResult report) {
    CiFindingFormatter formatter =
        new CiFindingFormatter(report, this::formatName, this::formatSentence);
    List<GatedFinding> failingFindings =
        report.findings().stream().filter(GatedFinding::failsGate).toList();
    List<GatedFinding> nonFailing =
        report.findings().stream().filter(finding -> !finding.failsGate()).toList();
    List<AbsentFinding> absentFindings =
        Objects.requireNonNullElse(report.absentFindings(), List.of());
    List<String> blocks = new ArrayList<>();
    blocks.add("## skewscope: " + report.verdict().getLabel());
    blocks.add(
        "%s: %s, %d failing the gate. %d of %d checks passed."
            .formatted(
                formatCodeSpan(report.model().snapshot().getDeploymentName()),
                UnitFormat.formatCount(report.findings().size(), "finding"),
                failingFindings.size(),
                filterResults(report, RuleOutcome.PASSED).size(),
                report.ruleResults().size()
                    - filterResults(report, RuleOutcome.NOT_APPLICABLE).size()));
    Incident incident = report.model().snapshot().incident();
    if (incident != null) {
      appendList(
          "Incident",
          incident.triggers().stream()
              .map(trigger -> formatSentence(trigger.formatSummary()))
              .toList(),
          blocks);
    }
    appendList(
        "Why it is incomplete",
        report.incomplete().stream().map(this::formatSentence).toList(),
        blocks);
    appendTable("Failing the gate", failingFindings, formatter, blocks);
    appendTable(
        failingFindings.isEmpty() ? "Findings" : "Other findings", nonFailing, formatter, blocks);
    appendList(
        "What to do",
        formatRemediations(failingFindings.isEmpty() ? nonFailing : failingFindings, formatter),
        blocks);
    appendList("Resolved since the baseline", formatAbsentFindings(absentFindings, true), blocks);
    appendList(
        "In the baseline, and not checked this time",
        formatAbsentFindings(absentFindings, false),
        blocks);
    appendList(
        "No evidence",
        filterResults(report, RuleOutcome.NO_EVIDENCE).stream()
            .map(ruleResult ->
                formatCodeSpan(ruleResult.rule()) + ": " + formatSentence(ruleResult.reason()))
            .toList(),
        blocks);
    appendList("Notices", report.notices().stream().map(this::formatSentence).toList(), blocks);
    if (blocks.stream().anyMatch(block -> block.contains(SecretMasker.MASK))) {
      blocks.add(
          SecretMasker.MASK
              + " masks a possible secret. In report.json, search for the masked name to find the full one.");
    }
    return String.join("\n\n", blocks) + "\n";
  }

  /** For a run that failed before any rule was evaluated. */
  public static String renderFailure(RunFailure failure) {
    String deployment = failure.deployment();
    return "## skewscope: incomplete\n\n"
        + (deployment == null ? "" : formatCodeSpan(deployment) + ": ")
        + escapeMarkdown(SecretMasker.maskText(failure.message()))
        + "\n";
  }

  private String formatName(String name) {
    return formatCodeSpan(masker.mask(name));
  }

  private String formatSentence(String sentence) {
    return escapeMarkdown(masker.mask(sentence));
  }

  private static List<RuleResult> filterResults(AnalysisResult report, RuleOutcome outcome) {
    return report.ruleResults().stream()
        .filter(ruleResult -> ruleResult.outcome() == outcome)
        .toList();
  }

  private void appendTable(
      String title,
      List<GatedFinding> findings,
      CiFindingFormatter formatter,
      List<String> blocks) {
    if (findings.isEmpty()) {
      return;
    }
    List<String> rows = new ArrayList<>();
    rows.add("| Severity | Rule | Subject | Measured |");
    rows.add("|---|---|---|---|");
    for (GatedFinding gatedFinding : findings.subList(0, Math.min(MAX_ROWS, findings.size()))) {
      Finding finding = gatedFinding.finding();
      String status = formatter.formatGateStatus(gatedFinding);
      String node = finding.node();
      rows.add(
          "| %s | %s | %s | %s |"
              .formatted(
                  finding.severity().getLabel() + (status.isEmpty() ? "" : ", " + status),
                  formatCodeSpan(finding.rule()),
                  formatName(finding.subject())
                      + (node == null || node.equals(finding.subject())
                          ? ""
                          : " on " + formatCodeSpan(node)),
                  formatter.formatMetrics(finding)));
    }
    appendSection(title, rows, findings.size(), blocks);
  }

  private static void appendList(String title, List<String> items, List<String> blocks) {
    if (!items.isEmpty()) {
      appendSection(
          title,
          items.stream().limit(MAX_ROWS).map(item -> "- " + item).toList(),
          items.size(),
          blocks);
    }
  }

  private static void appendSection(
      String title, List<String> lines, int total, List<String> blocks) {
    blocks.add("### " + title);
    blocks.add(String.join("\n", lines));
    if (total > MAX_ROWS) {
      blocks.add("And " + (total - MAX_ROWS) + " more in the report.");
    }
  }

  /** For each rule, its generic advice and the commands of its most severe finding. */
  private List<String> formatRemediations(
      List<GatedFinding> findings, CiFindingFormatter formatter) {
    Map<String, Finding> firstByRule = new LinkedHashMap<>();
    findings.stream()
        .filter(gatedFinding -> gatedFinding.suppression() == null)
        .map(GatedFinding::finding)
        .filter(finding -> finding.severity().isAtLeast(Severity.WARNING))
        .forEach(finding -> firstByRule.putIfAbsent(finding.rule(), finding));
    return firstByRule.values().stream()
        .flatMap(finding ->
            CiFindingFormatter.findGenericRemediation(finding.rule())
                .map(advice ->
                    formatCodeSpan(finding.rule())
                        + ": "
                        + escapeMarkdown(advice)
                        + formatCodeBlock(formatter.selectCommands(finding, masker)))
                .stream())
        .toList();
  }

  /** Each command is one line that starts with a program's name, so none can close the block. */
  private static String formatCodeBlock(List<String> commands) {
    return commands.isEmpty()
        ? ""
        : commands.stream()
            .map(command -> "  " + KeyEscaping.toPrintable(command) + "\n")
            .collect(Collectors.joining("", "\n  ```sh\n", "  ```"));
  }

  private List<String> formatAbsentFindings(
      List<AbsentFinding> absentFindings, boolean isResolved) {
    return absentFindings.stream()
        .filter(finding -> finding.resolved() == isResolved)
        .map(finding -> formatCodeSpan(finding.rule()) + " " + formatName(finding.subject()))
        .toList();
  }

  /**
   * A character that could end a code span or a cell is hex-escaped, which denotes the same name.
   */
  private static String formatCodeSpan(String name) {
    String text =
        KeyEscaping.abbreviate(KeyEscaping.toPrintable(name), MAX_NAME_LENGTH)
            .replace("`", "\\x60")
            .replace("|", "\\x7c")
            .replaceAll("^ | $", "\\\\x20");
    return text.isEmpty() ? "(empty)" : "`" + text + "`";
  }

  private static String escapeMarkdown(String text) {
    return KeyEscaping.toPrintable(text).replaceAll("[\\\\`*_\\[\\]<>|&~#$!]", "\\\\$0");
  }
}
