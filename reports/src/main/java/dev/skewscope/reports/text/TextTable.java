package dev.skewscope.reports.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of cells in columns: the first is left-aligned, the others right-aligned. */
public final class TextTable {
  private static final Pattern ANSI_ESCAPE_PATTERN = Pattern.compile("\033\\[[0-9;]*m");

  private final List<List<String>> rows = new ArrayList<>();

  public TextTable addRow(String... cells) {
    return addRow(List.of(cells));
  }

  public TextTable addRow(List<String> cells) {
    rows.add(cells);
    return this;
  }

  public List<String> render() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], getVisibleWidth(row.get(column)));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.size(); column++) {
        String cell = row.get(column);
        String padding = " ".repeat(widths[column] - getVisibleWidth(cell));
        line.append("  ").append(column == 0 ? cell + padding : padding + cell);
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }

  private static int getVisibleWidth(String cell) {
    return ANSI_ESCAPE_PATTERN.matcher(cell).replaceAll("").length();
  }
}
