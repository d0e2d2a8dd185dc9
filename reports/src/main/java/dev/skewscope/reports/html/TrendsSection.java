package dev.skewscope.reports.html;

import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.analyzer.trends.Trends.Point;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatusStyle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Growth over a history of runs, or between two snapshots. */
final class TrendsSection {
  private static final int MAX_PAIRS = 8;

  private TrendsSection() {}

  static Section buildSection(String title, Trends trends, PageLimits limits) {
    List<Panel> panels = new ArrayList<>();
    panels.addAll(buildChart("Memory by node", trends.nodes(), trends));
    panels.addAll(buildChart("Bytes by pattern", trends.patterns(), trends));
    panels.addAll(buildTable("Node", trends.nodes(), trends, limits));
    panels.addAll(buildTable("Pattern", trends.patterns(), trends, limits));
    panels.addAll(buildTable("Tag", trends.tags(), trends, limits));
    panels.addAll(buildTable("Key", trends.keys(), trends, limits));
    return new Section("trends", title, panels);
  }

  private static List<Panel> buildChart(String title, List<Series> series, Trends trends) {
    if (trends.runs() > 2) {
      return Charts.createLineChart(
          title,
          "Over " + UnitFormat.formatCount(trends.runs(), "run") + ", fastest growth first.",
          "date",
          "bytes",
          series.stream()
              .map(item ->
                  new Charts.Line(
                      item.subject(),
                      item.points().stream()
                          .map(point -> List.of(point.at().toEpochMilli(), point.bytes()))
                          .toList())));
    }
    return PairedBarChartBuilder.buildChart(
        title,
        "The largest changes.",
        List.of(DisplayFormat.formatTime(trends.from()), DisplayFormat.formatTime(trends.to())),
        series.stream()
            .sorted(Comparator.comparingLong(item -> -Math.abs(item.bytesChange())))
            .limit(MAX_PAIRS)
            .map(item ->
                new PairedBarChartBuilder.Pair(
                    new Badge(item.subject(), StatusStyle.PLAIN),
                    getLastPoint(item).bytes() - item.bytesChange(),
                    getLastPoint(item).bytes(),
                    UnitFormat.formatBytes(getLastPoint(item).bytes()),
                    DisplayFormat.formatSigned(item.bytesChange(), UnitFormat::formatBytes)))
            .toList());
  }

  private static List<Panel> buildTable(
      String subject, List<Series> series, Trends trends, PageLimits limits) {
    String noun = subject.toLowerCase(Locale.ROOT);
    return new TableBuilder<>(series, limits)
        .addColumn(subject, item -> Cell.ofName(item.subject()))
        .addColumn("Now", item -> Cell.ofBytes(getLastPoint(item).bytes()))
        .addColumn(
            "Change",
            item ->
                Cell.ofNumber(
                    item.bytesChange(),
                    bytes -> DisplayFormat.formatSigned(bytes, UnitFormat::formatBytes)))
        .addColumn(
            "Per day",
            item ->
                Cell.ofNumber(
                    item.bytesPerDay(),
                    bytes -> DisplayFormat.formatSigned(bytes, UnitFormat::formatBytes)))
        .addColumn(
            noun.equals("key") ? "Length" : "Keys", item -> Cell.ofCount(getLastPoint(item).keys()))
        .addColumn(
            noun.equals("key") ? "Change in length" : "Change in keys",
            item ->
                Cell.ofNumber(
                    getLastPoint(item).keys() - item.points().getFirst().keys(),
                    keys -> DisplayFormat.formatSigned(keys, UnitFormat::formatCount)))
        .addColumn(
            "Reaches maxmemory in",
            item -> Cell.ofNumber(item.daysToMaxMemory(), TrendsSection::formatDays))
        .build(
            noun + "-growth",
            "Growth by " + noun,
            "From "
                + UnitFormat.formatCount(trends.runs(), "run")
                + " over "
                + formatTimeSpan(trends)
                + ".");
  }

  private static Point getLastPoint(Series series) {
    return series.points().getLast();
  }

  static String formatDays(double days) {
    return UnitFormat.formatSeconds(days * 86_400);
  }

  static String formatTimeSpan(Trends trends) {
    return UnitFormat.formatSeconds(
        Duration.between(trends.from(), trends.to()).toMillis() / 1000.0);
  }
}
