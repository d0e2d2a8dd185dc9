package dev.skewscope.reports.html;

import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.BarChartView;
import dev.skewscope.reports.html.view.CauseBarView;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a bar chart of nodes against their even share, for one node or for hundreds. */
record NodeBarChartBuilder(ShardMetricFormat metricFormat, List<Entry> entries) {
  private static final int MAX_ROWS = 12;
  private static final int SUMMARY_ROWS = 6;
  private static final int MAX_COLUMNS = 250;
  private static final int MAX_CAUSE_BARS = 3;

  /**
   * One node.
   *
   * @param value null if it is not known
   * @param weight its intended share, relative to the others
   */
  record Entry(
      Badge label,
      @Nullable Double value,
      double weight,
      @Nullable CauseBarView excess,
      BarChartView.@Nullable Interval interval) {
    Entry(String node, double value, double weight) {
      this(new Badge(node, StatusStyle.PLAIN), value, weight, null, null);
    }

    double getValueOrZero() {
      return value == null ? 0 : value;
    }
  }

  BarChartView buildChart(String title, String source) {
    return buildChart(title, source, 0);
  }

  /** The scale extends at least to {@code minScale}, so that two charts can share it. */
  BarChartView buildChart(String title, String source, double minScale) {
    // A node that was not read must not lower the even share and make the others look overloaded.
    List<Entry> knownEntries = entries.stream().filter(entry -> entry.value() != null).toList();
    double totalWeight = knownEntries.stream().mapToDouble(Entry::weight).sum();
    double valuePerWeight =
        totalWeight > 0
            ? knownEntries.stream().mapToDouble(Entry::getValueOrZero).sum() / totalWeight
            : 0;
    double scaleMax =
        knownEntries.stream()
            .mapToDouble(entry -> Math.max(entry.getValueOrZero(), entry.weight() * valuePerWeight))
            .reduce(Math.max(minScale, Double.MIN_NORMAL), Math::max);
    boolean exceedsMaxRows = entries.size() > MAX_ROWS;
    List<Entry> rankedEntries =
        knownEntries.stream()
            .sorted(
                Comparator.comparingDouble(
                    entry -> entry.weight() * valuePerWeight - entry.getValueOrZero()))
            .toList();
    List<Entry> visibleEntries = exceedsMaxRows ? selectVisibleEntries(rankedEntries) : entries;
    boolean isWeighted = knownEntries.stream().mapToDouble(Entry::weight).distinct().count() > 1;
    String referenceCaption =
        isWeighted || knownEntries.isEmpty()
            ? "Lines: each node's share by weight."
            : "Line: the even share, "
                + metricFormat.formatWithUnit(knownEntries.getFirst().weight() * valuePerWeight)
                + ".";
    return new BarChartView(
        title,
        referenceCaption + " " + source,
        List.of(),
        exceedsMaxRows && valuePerWeight > 0
            ? buildColumnChart(knownEntries, valuePerWeight)
            : null,
        visibleEntries.stream()
            .map(entry -> buildRow(entry, entry.weight() * valuePerWeight, scaleMax))
            .toList(),
        rankedEntries.stream()
            .map(Entry::excess)
            .filter(Objects::nonNull)
            .limit(MAX_CAUSE_BARS)
            .toList());
  }

  /** Selects the most loaded nodes, preferring those with a finding, and the least loaded node. */
  private static List<Entry> selectVisibleEntries(List<Entry> rankedEntries) {
    if (rankedEntries.isEmpty()) {
      return rankedEntries;
    }
    Set<Entry> selectedEntries = new HashSet<>();
    selectedEntries.add(rankedEntries.getLast());
    Stream.concat(
            rankedEntries.stream().filter(entry -> entry.label().href() != null),
            rankedEntries.stream())
        .distinct()
        .limit(SUMMARY_ROWS - 1)
        .forEach(selectedEntries::add);
    return rankedEntries.stream().filter(selectedEntries::contains).toList();
  }

  private BarChartView.Row buildRow(Entry entry, double evenShare, double scaleMax) {
    if (entry.value() == null) {
      return new BarChartView.Row(
          new Badge(entry.label().text(), StatusStyle.UNKNOWN),
          0,
          null,
          null,
          null,
          null,
          "not read",
          "");
    }
    BarChartView.Interval interval = entry.interval();
    CauseBarView causes = entry.excess();
    return new BarChartView.Row(
        entry.label(),
        entry.getValueOrZero() / scaleMax,
        null,
        evenShare / scaleMax,
        causes == null
            ? null
            : new BarChartView.Excess(
                Math.max(0, entry.getValueOrZero() - causes.excess()) / scaleMax, causes),
        interval == null ? null : interval.normalizeTo(scaleMax),
        metricFormat.formatValue(entry.getValueOrZero()),
        evenShare > 0
            ? DisplayFormat.formatSigned(
                entry.getValueOrZero() / evenShare - 1, UnitFormat::formatPercent)
            : "");
  }

  private BarChartView.ColumnChart buildColumnChart(
      List<Entry> knownEntries, double valuePerWeight) {
    ToDoubleFunction<Entry> ratio =
        entry ->
            entry.weight() > 0 ? entry.getValueOrZero() / (entry.weight() * valuePerWeight) : 0;
    List<Entry> rankedEntries =
        knownEntries.stream().sorted(Comparator.comparingDouble(ratio).reversed()).toList();
    double scaleMax = Math.max(1.25, ratio.applyAsDouble(rankedEntries.getFirst()));
    int count = Math.min(rankedEntries.size(), MAX_COLUMNS);
    List<BarChartView.Column> columns =
        IntStream.range(0, count)
            .mapToObj(column ->
                rankedEntries.get(column * (rankedEntries.size() - 1) / Math.max(1, count - 1)))
            .map(entry ->
                new BarChartView.Column(
                    ratio.applyAsDouble(entry) / scaleMax, entry.label().style()))
            .toList();
    int unreadCount = entries.size() - knownEntries.size();
    return new BarChartView.ColumnChart(
        columns,
        1 / scaleMax,
        UnitFormat.formatCount(knownEntries.size(), "node")
            + ", highest first"
            + (unreadCount == 0
                ? ""
                : "; " + UnitFormat.formatCount(unreadCount) + " more not read")
            + ". Below, the highest and the lowest.");
  }
}
