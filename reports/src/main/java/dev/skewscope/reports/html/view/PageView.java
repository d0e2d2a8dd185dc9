package dev.skewscope.reports.html.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One command's result.
 *
 * @param kind the type of page, such as {@code Audit}
 * @param timestamp when its data was collected
 */
public record PageView(
    String kind,
    String timestamp,
    PageHeaderView header,
    List<Section> sections,
    @Nullable FilterView filters) {
  public PageView(String kind, String timestamp, PageHeaderView header, List<Section> sections) {
    this(kind, timestamp, header, sections, null);
  }

  public PageView {
    sections = sections.stream().filter(section -> !section.panels().isEmpty()).toList();
  }
}
