package dev.skewscope.reports.html.view;

import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's excess over its even share, split by cause.
 *
 * @param excess in the unit of the node's bar
 */
public record CauseBarView(String title, double excess, List<Slice> slices) {
  /**
   * One cause.
   *
   * @param cssClass the style of its kind
   * @param from the sum of the fractions of the preceding causes
   * @param href the finding with details
   */
  public record Slice(
      String cssClass,
      String kindLabel,
      @Nullable String subject,
      double from,
      double share,
      String amount,
      String href) {

    public String formatDescription() {
      return UnitFormat.formatPercent(share)
          + " "
          + kindLabel
          + (subject == null ? "" : " " + DisplayFormat.formatName(subject));
    }
  }
}
