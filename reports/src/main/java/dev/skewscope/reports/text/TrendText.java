package dev.skewscope.reports.text;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.analyzer.trends.Trends.Point;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Formats growth trends for the terminal. */
public final class TrendText {
  private static final int MAX_ROWS = 8;
  private static final int MAX_NAME_LENGTH = 44;

  private TrendText() {}

  /**
   * A few lines under a run's summary: the largest growth, and the first node to reach maxmemory.
   */
  public static List<String> renderSummary(Trends trends, TerminalStyle style) {
    List<String> growthPhrases = new ArrayList<>();
    appendLargestGrowth("node", trends.nodes(), growthPhrases);
    appendLargestGrowth("pattern", trends.patterns(), growthPhrases);
    appendLargestGrowth("tag", trends.tags(), growthPhrases);
    appendLargestGrowth("key", trends.keys(), growthPhrases);
    List<String> lines = new ArrayList<>();
    if (!growthPhrases.isEmpty()) {
      String heading =
          "Most growth over %d runs in %s: ".formatted(trends.runs(), formatTimeSpan(trends));
      lines.addAll(style.wrapText(heading + String.join(", ", growthPhrases) + ".", 0));
    }
    lines.addAll(formatMaxMemoryForecast(trends, style));
    return lines;
  }

  /** Renders all differences between two snapshots. */
  public static String renderDiff(AnalysisResult report, Trends trends, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "From %s to %s (%s)"
            .formatted(
                trends.from().truncatedTo(ChronoUnit.SECONDS),
                trends.to().truncatedTo(ChronoUnit.SECONDS),
                formatTimeSpan(trends)));
    appendTable("Node", "Keys", trends.nodes(), style, lines);
    lines.addAll(formatMaxMemoryForecast(trends, style));
    appendTable("Pattern", "Keys", trends.patterns(), style, lines);
    appendTable("Hash tag", "Keys", trends.tags(), style, lines);
    appendTable("Key", "Elements", trends.keys(), style, lines);
    lines.add("");
    List<String> changes = formatFindingChanges(report, style);
    lines.addAll(
        changes.isEmpty()
            ? List.of("No finding is new, worsened or absent.")
            : truncateLines(changes));
    report.incomplete().forEach(gap -> lines.addAll(style.wrapText(gap, 0)));
    report.notices().forEach(notice -> lines.addAll(style.wrapText(notice, 0)));
    return String.join("\n", lines) + "\n";
  }

  private static List<String> formatFindingChanges(AnalysisResult report, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    for (AnalysisResult.GatedFinding gatedFinding : report.findings()) {
      var finding = gatedFinding.finding();
      if (gatedFinding.change() != Change.UNCHANGED) {
        String severity = style.formatSeverity(finding.severity(), finding.severity().getLabel());
        lines.add(
            formatChange(
                gatedFinding.change().getLabel(), severity, finding.rule(), finding.subject()));
      }
    }
    for (AnalysisResult.AbsentFinding absentFinding :
        Objects.requireNonNullElse(
            report.absentFindings(), List.<AnalysisResult.AbsentFinding>of())) {
      String status = absentFinding.resolved() ? "resolved" : "unchecked";
      lines.add(
          formatChange(
              status,
              absentFinding.severity().getLabel(),
              absentFinding.rule(),
              absentFinding.subject()));
    }
    return lines;
  }

  private static String formatChange(String status, String severity, String rule, String subject) {
    return "%-10s %s %s %s".formatted(status, severity, rule, formatName(subject));
  }

  private static List<String> truncateLines(List<String> lines) {
    List<String> visibleLines =
        new ArrayList<>(lines.subList(0, Math.min(lines.size(), 2 * MAX_ROWS)));
    if (visibleLines.size() < lines.size()) {
      visibleLines.add("and " + (lines.size() - visibleLines.size()) + " more in the report");
    }
    return visibleLines;
  }

  private static void appendTable(
      String kind,
      String countTitle,
      List<Series> allSeries,
      TerminalStyle style,
      List<String> lines) {
    if (allSeries.isEmpty()) {
      return;
    }
    TextTable table =
        new TextTable().addRow(style.formatBold(kind), "Before", "After", "Change", countTitle);
    allSeries.stream()
        .sorted(Comparator.comparingLong(series -> -Math.abs(series.bytesChange())))
        .limit(MAX_ROWS)
        .forEach(series -> {
          Point before = series.points().getFirst();
          Point after = series.points().getLast();
          long keyCount = after.keys() - before.keys();
          table.addRow(
              formatName(series.subject()),
              UnitFormat.formatBytes(before.bytes()),
              UnitFormat.formatBytes(after.bytes()),
              formatSignedBytes(series.bytesChange()),
              (keyCount > 0 ? "+" : "") + UnitFormat.formatCount(keyCount));
        });
    lines.add("");
    lines.addAll(table.render());
  }

  private static void appendLargestGrowth(
      String kind, List<Series> allSeries, List<String> phrases) {
    allSeries.stream()
        .max(Comparator.comparingLong(Series::bytesChange))
        .filter(series -> series.bytesChange() > 0)
        .ifPresent(largestSeries ->
            phrases.add(
                kind
                    + " "
                    + formatName(largestSeries.subject())
                    + " "
                    + formatSignedBytes(largestSeries.bytesChange())));
  }

  private static List<String> formatMaxMemoryForecast(Trends trends, TerminalStyle style) {
    return trends.nodes().stream()
        .filter(node -> node.daysToMaxMemory() != null)
        .min(Comparator.comparingDouble(node -> Objects.requireNonNull(node.daysToMaxMemory())))
        .map(node -> {
          double seconds = Objects.requireNonNull(node.daysToMaxMemory()) * 86_400;
          return style.wrapText(
              seconds < 1
                  ? node.subject() + " has reached maxmemory."
                  : "At this rate %s reaches maxmemory in %s."
                      .formatted(node.subject(), UnitFormat.formatSeconds(seconds)),
              0);
        })
        .orElseGet(() ->
            trends.nodes().stream().anyMatch(Series::resharded)
                ? style.wrapText(
                    "Keys moved between nodes in a resharding; that change is not counted as growth.",
                    0)
                : List.of());
  }

  private static String formatTimeSpan(Trends trends) {
    return UnitFormat.formatSeconds(
        Duration.between(trends.from(), trends.to()).toMillis() / 1000.0);
  }

  private static String formatSignedBytes(long bytes) {
    return (bytes > 0 ? "+" : "") + UnitFormat.formatBytes(bytes);
  }

  private static String formatName(String subject) {
    return KeyEscaping.abbreviate(KeyEscaping.toPrintable(subject), MAX_NAME_LENGTH);
  }
}
