package dev.skewscope.reports.html.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Labelled bars on one scale, drawn without a script. Lengths are fractions of the full width.
 *
 * @param legend empty, or the labels of the reference bars and the main bars
 * @param columnChart all the subjects, if only a few have a row
 */
public record BarChartView(
    String title,
    String caption,
    List<String> legend,
    @Nullable ColumnChart columnChart,
    List<Row> rows,
    List<CauseBarView> causes)
    implements Panel {

  /**
   * One subject.
   *
   * @param reference a second bar to compare with
   * @param evenShare the position of the even-share line
   * @param interval the confidence interval of an estimate
   * @param remark the difference from the line or the reference
   */
  public record Row(
      Badge label,
      double length,
      @Nullable Double reference,
      @Nullable Double evenShare,
      @Nullable Excess excess,
      @Nullable Interval interval,
      String value,
      String remark) {}

  /**
   * The excess part of a bar. It starts before the even-share line if a much larger node has raised
   * that line.
   */
  public record Excess(double from, CauseBarView causes) {}

  public record Interval(double low, double high) {
    public Interval normalizeTo(double scaleMax) {
      return new Interval(low / scaleMax, high / scaleMax);
    }
  }

  /** Heights are fractions of the full height, tallest first. */
  public record ColumnChart(List<Column> columns, double evenShare, String caption) {}

  public record Column(double height, StatusStyle style) {}
}
