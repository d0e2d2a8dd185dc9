package dev.skewscope.reports.html;

import dev.skewscope.reports.html.view.Chart;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.json.Json;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Serializes chart data for the page's scripts. */
final class Charts {
  private static final int MAX_LINES = 6;
  private static final int MAX_POINTS = 200;

  /** One line; each point is an x and a y. */
  record Line(String name, List<List<Long>> points) {
    Line {
      name = DisplayFormat.formatName(name);
      List<List<Long>> allPoints = points;
      points =
          allPoints.size() <= MAX_POINTS
              ? allPoints
              : IntStream.range(0, MAX_POINTS)
                  .mapToObj(index ->
                      allPoints.get(
                          (int) ((long) index * (allPoints.size() - 1) / (MAX_POINTS - 1))))
                  .toList();
    }
  }

  private Charts() {}

  static Chart createChart(String script, String title, String caption, Object data) {
    return new Chart(script, title, caption, Json.MAPPER.writeValueAsString(data));
  }

  /**
   * Charts the first few of {@code lines}. Returns no panel if none has two points.
   *
   * @param x {@code elapsed} or {@code date}, both in milliseconds
   * @param y {@code bytes} or {@code count}
   */
  static List<Panel> createLineChart(
      String title, String caption, String x, String y, Stream<Line> lines) {
    List<Line> drawableLines = lines.filter(line -> line.points().size() > 1).toList();
    if (drawableLines.isEmpty()) {
      return List.of();
    }
    List<Line> visibleLines = drawableLines.subList(0, Math.min(drawableLines.size(), MAX_LINES));
    String truncationNote =
        drawableLines.size() > MAX_LINES
            ? " The top " + MAX_LINES + " of " + drawableLines.size() + "."
            : "";
    return List.of(
        createChart("lines", title, caption + truncationNote, List.of(x, y, visibleLines)));
  }
}
