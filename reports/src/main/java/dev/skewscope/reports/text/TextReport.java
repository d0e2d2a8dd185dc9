package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The report for the terminal: the verdict, a bar for each node, and the findings, most severe
 * first.
 */
public final class TextReport {
  private static final int MAX_SENTENCES = 3;

  private TextReport() {}

  public static String render(AnalysisResult report, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    lines.add(formatVerdict(report, style) + "  " + formatFindingCounts(report));
    style
        .wrapText(formatScope(report.model()), 0)
        .forEach(line -> lines.add(style.formatDim(line)));
    lines.add("");
    lines.addAll(NodeBars.render(report.model(), getSeverityByNode(report), style));
    lines.add("");
    lines.addAll(renderFindings(report, style));
    return String.join("\n", lines) + "\n";
  }

  /** Renders the findings, with the coverage gaps and the rules that could not be evaluated. */
  public static List<String> renderFindings(AnalysisResult report, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    appendSentences(report.incomplete(), style, lines);
    if (!report.findings().isEmpty()) {
      lines.addAll(FindingLines.render(report, style));
      lines.add("");
    }
    appendSentences(report.notices(), style, lines);
    lines.addAll(style.wrapText(formatOutcomeCounts(report), 0));
    return lines;
  }

  private static String formatVerdict(AnalysisResult report, TerminalStyle style) {
    return switch (report.verdict()) {
      case PASS ->
          report.streamWarnings().findAny().isPresent()
              ? style.formatSeverity(Severity.WARNING, "WARN")
              : style.formatSuccess("PASS");
      case FAIL -> style.formatSeverity(Severity.CRITICAL, "FAIL");
      case INCOMPLETE -> style.formatSeverity(Severity.WARNING, "INCOMPLETE");
    };
  }

  private static String formatFindingCounts(AnalysisResult report) {
    List<String> parts = new ArrayList<>();
    for (Severity severity : List.of(Severity.CRITICAL, Severity.WARNING, Severity.INFO)) {
      long count =
          report.findings().stream()
              .filter(gatedFinding -> gatedFinding.finding().severity() == severity)
              .count();
      if (count > 0) {
        parts.add(
            severity == Severity.WARNING
                ? UnitFormat.formatCount(count, "warning")
                : count + " " + severity.getLabel());
      }
    }
    String counts = parts.isEmpty() ? "No findings" : String.join(", ", parts);
    List<AbsentFinding> absentFindings = report.absentFindings();
    if (absentFindings == null) {
      return counts;
    }
    return counts
        + "; against the baseline: "
        + countByChange(report, Change.NEW)
        + " new, "
        + countByChange(report, Change.WORSENED)
        + " worsened, "
        + absentFindings.stream().filter(AbsentFinding::resolved).count()
        + " resolved";
  }

  private static long countByChange(AnalysisResult report, Change change) {
    return report.findings().stream()
        .filter(gatedFinding -> gatedFinding.change() == change)
        .count();
  }

  private static String formatScope(DeploymentModel model) {
    int primaryCount = model.getPrimaries().size();
    int replicaCount = model.nodes().size() - primaryCount;
    List<String> parts = new ArrayList<>();
    parts.add(
        model.snapshot().isCapture()
            ? CaptureSummary.of(model.snapshot()).isPacketCapture()
                ? "A packet capture"
                : "A MONITOR capture"
            : switch (model.snapshot().layout().kind()) {
                  case CLUSTER ->
                      "A cluster of "
                          + primaryCount
                          + (primaryCount == 1 ? " primary" : " primaries");
                  case SHARDS -> UnitFormat.formatCount(primaryCount, "shard");
                  case STANDALONE -> "One server";
                }
                + (replicaCount == 0
                    ? ""
                    : " and " + UnitFormat.formatCount(replicaCount, "replica")));
    KeyspaceSummary keyspace = model.keyspace();
    if (keyspace != null) {
      long replicaScans = model.snapshot().countReplicaScans();
      parts.add(
          formatScanSummary(keyspace)
              + (replicaScans == 0
                  ? ""
                  : ", on " + UnitFormat.formatCount(replicaScans, "replica")));
    }
    TrafficSummary traffic = model.traffic();
    if (traffic != null) {
      parts.add(UnitFormat.formatCount(traffic.commands(), "command") + " sampled");
    }
    String name = KeyEscaping.toPrintable(model.snapshot().getDeploymentName());
    return KeyEscaping.abbreviate(name, 40) + ": " + String.join("; ", parts) + ".";
  }

  private static String formatScanSummary(KeyspaceSummary keyspace) {
    String keys = UnitFormat.formatCount(keyspace.keys(), "key");
    String bytes = UnitFormat.formatBytes(keyspace.bytes());
    if (keyspace.coverage() != KeyspaceStats.Coverage.SAMPLED) {
      return keys
          + (keyspace.sized() ? " of " + bytes : "")
          + " scanned"
          + (keyspace.coverage() == KeyspaceStats.Coverage.PARTIAL ? ", partial scan" : "");
    }
    Long unaccountedBytes = keyspace.unaccountedBytes();
    return keys
        + (keyspace.sized()
            ? " of " + bytes + " ± " + UnitFormat.formatBytes(keyspace.bytesError())
            : "")
        + ", estimated from "
        + UnitFormat.formatCount(keyspace.keysRead())
        + (unaccountedBytes == null
            ? ""
            : ", with "
                + UnitFormat.formatBytes(unaccountedBytes.doubleValue())
                + " unaccounted for");
  }

  private static Map<String, Severity> getSeverityByNode(AnalysisResult report) {
    Map<String, Severity> severityByNode = new HashMap<>();
    for (GatedFinding gatedFinding : report.findings()) {
      Finding finding = gatedFinding.finding();
      if (finding.node() != null && finding.severity().isAtLeast(Severity.WARNING)) {
        severityByNode.merge(
            finding.node(),
            finding.severity(),
            (first, second) -> first.isAtLeast(second) ? first : second);
      }
    }
    return severityByNode;
  }

  private static void appendSentences(
      List<String> sentences, TerminalStyle style, List<String> lines) {
    sentences.stream()
        .limit(MAX_SENTENCES)
        .forEach(sentence -> lines.addAll(style.wrapText(sentence, 0)));
    if (sentences.size() > MAX_SENTENCES) {
      lines.add(
          style.formatDim("and " + (sentences.size() - MAX_SENTENCES) + " more in the report"));
    }
    if (!sentences.isEmpty()) {
      lines.add("");
    }
  }

  private static String formatOutcomeCounts(AnalysisResult report) {
    List<String> unevaluatedRules = findRulesByOutcome(report, RuleOutcome.NO_EVIDENCE);
    return "Checks: "
        + findRulesByOutcome(report, RuleOutcome.PASSED).size()
        + " passed, "
        + findRulesByOutcome(report, RuleOutcome.FLAGGED).size()
        + " flagged, "
        + findRulesByOutcome(report, RuleOutcome.NOT_APPLICABLE).size()
        + " not applicable"
        + (unevaluatedRules.isEmpty()
            ? ""
            : ", "
                + unevaluatedRules.size()
                + " without evidence ("
                + String.join(", ", unevaluatedRules)
                + ")")
        + ".";
  }

  private static List<String> findRulesByOutcome(AnalysisResult report, RuleOutcome outcome) {
    return report.ruleResults().stream()
        .filter(result -> result.outcome() == outcome)
        .map(RuleResult::rule)
        .toList();
  }
}
