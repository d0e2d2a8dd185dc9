package dev.skewscope.reports.html.view;

import java.util.List;

/** A row of headline statistics. */
public record StatListView(List<Stat> stats) implements Panel {
  public record Stat(String label, String value, String detail, StatusStyle style) {
    public Stat(String label, String value, String detail) {
      this(label, value, detail, StatusStyle.PLAIN);
    }
  }
}
