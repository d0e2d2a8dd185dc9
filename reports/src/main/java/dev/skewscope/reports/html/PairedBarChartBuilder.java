package dev.skewscope.reports.html;

import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.BarChartView;
import dev.skewscope.reports.html.view.Panel;
import java.util.List;

/** Builds a bar chart with each subject's value below its reference value. */
final class PairedBarChartBuilder {
  record Pair(Badge label, double reference, double value, String text, String remark) {}

  private PairedBarChartBuilder() {}

  /**
   * Returns no panel if {@code pairs} is empty. {@code legend} names the reference, then the value.
   */
  static List<Panel> buildChart(
      String title, String caption, List<String> legend, List<Pair> pairs) {
    double scaleMax =
        pairs.stream()
            .mapToDouble(pair -> Math.max(pair.reference(), pair.value()))
            .reduce(Double.MIN_NORMAL, Math::max);
    List<BarChartView.Row> rows =
        pairs.stream()
            .map(pair ->
                new BarChartView.Row(
                    pair.label(),
                    pair.value() / scaleMax,
                    pair.reference() / scaleMax,
                    null,
                    null,
                    null,
                    pair.text(),
                    pair.remark()))
            .toList();
    return rows.isEmpty()
        ? List.of()
        : List.of(new BarChartView(title, caption, legend, null, rows, List.of()));
  }
}
