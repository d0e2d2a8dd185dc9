package dev.skewscope.reports.html;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.PageHeaderView;
import dev.skewscope.reports.html.view.PageView;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The page of changes between two snapshots. It has no verdict. */
final class DiffPage {
  private DiffPage() {}

  static PageView buildPage(AnalysisResult report, PageLimits limits) {
    Trends trends = Objects.requireNonNull(report.trends());
    FindingIndex index = new FindingIndex(report, limits);
    SummaryBadges badges = new SummaryBadges(report);
    PageHeaderView header =
        new PageHeaderView(
            StatusStyle.INFO,
            new Badge("Diff", StatusStyle.INFO),
            List.of(),
            Stream.concat(
                    badges.buildSeverityBadges().stream(), badges.buildChangeBadges().stream())
                .toList(),
            formatHeadline(trends),
            limits.truncateSentences(report.incomplete()),
            null,
            buildStats(trends),
            limits.truncateSentences(report.notices()));
    return new PageView(
        "Two snapshots",
        DisplayFormat.formatTime(trends.from()) + " to " + DisplayFormat.formatTime(trends.to()),
        header,
        List.of(
            TrendsSection.buildSection("Changes", trends, limits),
            new FindingsSection(report, index, limits).buildFindingsSection(),
            new NodesSection(report.model(), index, limits).buildSection()));
  }

  private static String formatHeadline(Trends trends) {
    String timeSpan = TrendsSection.formatTimeSpan(trends);
    return findLargestGrowth(trends.nodes())
        .map(node ->
            DisplayFormat.formatName(node.subject())
                + (trends.nodes().size() > 1 ? " grew most: by " : " grew by ")
                + UnitFormat.formatBytes(node.bytesChange())
                + " in "
                + timeSpan
                + ".")
        .orElse("No node that is in both snapshots grew in " + timeSpan + ".");
  }

  private static StatListView buildStats(Trends trends) {
    List<Stat> stats = new ArrayList<>();
    stats.add(
        new Stat(
            "Time between",
            TrendsSection.formatTimeSpan(trends),
            "Findings are from the later snapshot"));
    stats.addAll(buildGrowthStat("Pattern that grew most", trends.patterns()));
    stats.addAll(buildGrowthStat("Hash tag that grew most", trends.tags()));
    stats.addAll(buildGrowthStat("Key that grew most", trends.keys()));
    ToDoubleFunction<Series> days = node -> Objects.requireNonNull(node.daysToMaxMemory());
    trends.nodes().stream()
        .filter(node -> node.daysToMaxMemory() != null)
        .min(Comparator.comparingDouble(days))
        .map(node ->
            new Stat(
                "First to reach maxmemory",
                node.subject(),
                "In " + TrendsSection.formatDays(days.applyAsDouble(node)) + " at this rate"))
        .ifPresent(stats::add);
    return new StatListView(stats);
  }

  private static List<Stat> buildGrowthStat(String label, List<Series> series) {
    return findLargestGrowth(series).stream()
        .map(item ->
            new Stat(
                label,
                item.subject(),
                DisplayFormat.formatSigned(item.bytesChange(), UnitFormat::formatBytes)))
        .toList();
  }

  private static Optional<Series> findLargestGrowth(List<Series> series) {
    return series.stream()
        .filter(item -> item.bytesChange() > 0)
        .max(Comparator.comparingLong(Series::bytesChange));
  }
}
