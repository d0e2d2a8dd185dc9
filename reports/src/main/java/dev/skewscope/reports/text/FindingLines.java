package dev.skewscope.reports.text;

import dev.skewscope.analyzer.findings.ClientText;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Formats findings for a terminal, each with its summary, within a line budget. */
final class FindingLines {
  /** The most severe finding is always shown in full, even beyond this budget. */
  private static final int MAX_LINES = 20;

  private static final int MAX_FINDINGS_PER_GROUP = 3;

  /** {@code status} is empty without a baseline or suppression. */
  private record GroupKey(Severity severity, String rule, String status) {}

  /** Findings of one key, and the lines of the first {@code listed.size()} of them. */
  private record Group(GroupKey key, List<GatedFinding> findings, List<List<String>> listed) {}

  private FindingLines() {}

  static List<String> render(AnalysisResult report, TerminalStyle style) {
    List<Group> groups =
        report.findings().stream()
            .collect(
                Collectors.groupingBy(
                    gatedFinding -> getGroupKey(gatedFinding, report),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .entrySet()
            .stream()
            .map(entry -> new Group(entry.getKey(), entry.getValue(), new ArrayList<>()))
            .toList();
    selectFindings(groups, style);
    List<String> lines = new ArrayList<>();
    Map<String, Integer> omittedByRule = new LinkedHashMap<>();
    for (Group group : groups) {
      group.listed().forEach(lines::addAll);
      if (group.findings().size() > group.listed().size()) {
        omittedByRule.merge(
            group.key().rule(), group.findings().size() - group.listed().size(), Integer::sum);
      }
    }
    if (!omittedByRule.isEmpty()) {
      String omittedCounts =
          omittedByRule.entrySet().stream()
              .map(rule -> UnitFormat.formatCount(rule.getValue()) + " " + rule.getKey())
              .collect(Collectors.joining(", ", "More in the report: ", "."));
      style.wrapText(omittedCounts, 0).forEach(line -> lines.add(style.formatDim(line)));
    }
    return lines;
  }

  private static GroupKey getGroupKey(GatedFinding gatedFinding, AnalysisResult report) {
    String change = report.absentFindings() == null ? "" : gatedFinding.change().getLabel();
    Finding finding = gatedFinding.finding();
    return new GroupKey(
        finding.severity(),
        finding.rule(),
        gatedFinding.suppression() == null ? change : "suppressed");
  }

  /** Round-robin: every group's first finding is listed before any group's second. */
  private static void selectFindings(List<Group> groups, TerminalStyle style) {
    int usedLines = 0;
    for (int findingIndex = 0; findingIndex < MAX_FINDINGS_PER_GROUP; findingIndex++) {
      for (Group group : groups) {
        boolean isActionable =
            group.key().severity() != Severity.INFO
                && group.findings().getFirst().suppression() == null;
        if (findingIndex >= (isActionable ? group.findings().size() : 1)) {
          continue;
        }
        Finding finding = group.findings().get(findingIndex).finding();
        List<String> lines = formatSummary(group.key(), finding, style);
        boolean isExpanded = usedLines == 0 && isActionable;
        // The fix for a hot key is in its client, so that finding names it at any position.
        if ((isExpanded || finding.rule().equals("hot-key")) && !finding.clients().isEmpty()) {
          lines.addAll(style.wrapText("From: " + ClientText.formatClients(finding.clients()), 2));
        }
        if (isExpanded) {
          lines.addAll(formatRemediation(finding.remediation(), style));
        } else if (usedLines + lines.size() > MAX_LINES) {
          return;
        }
        group.listed().add(lines);
        usedLines += lines.size();
      }
    }
  }

  /** {@code WARNING big-key (new): The hash ...}, with a hanging indent. */
  private static List<String> formatSummary(GroupKey key, Finding finding, TerminalStyle style) {
    String severity = key.severity().name();
    String status = key.status().isEmpty() ? "" : " (" + key.status() + ")";
    List<String> lines =
        new ArrayList<>(
            style.wrapText(severity + " " + key.rule() + status + ": " + finding.summary(), 2));
    lines.set(
        0,
        style.formatSeverity(key.severity(), severity)
            + lines.getFirst().strip().substring(severity.length()));
    return lines;
  }

  private static List<String> formatRemediation(Remediation remediation, TerminalStyle style) {
    List<String> lines = new ArrayList<>(style.wrapText("Fix: " + remediation.advice(), 2));
    // A truncated command could do something else, so a long one appears only in the report.
    remediation.commands().stream()
        .limit(1)
        .filter(command -> command.length() <= 2 * style.width())
        .forEach(command -> lines.add("    " + style.formatBold(KeyEscaping.toPrintable(command))));
    return lines;
  }
}
