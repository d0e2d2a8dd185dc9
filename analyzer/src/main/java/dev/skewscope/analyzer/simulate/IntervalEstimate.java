package dev.skewscope.analyzer.simulate;

import dev.skewscope.model.text.UnitFormat;
import java.util.Locale;

/** A value with its 95% confidence interval. All three components are equal if it is exact. */
public record IntervalEstimate(double value, double low, double high) {
  static IntervalEstimate ofExact(double value) {
    return new IntervalEstimate(value, value, value);
  }

  public boolean isExact() {
    return low == high;
  }

  /** {@code 1.04x}, or {@code 1.04x (1.01-1.09)}. */
  public String formatRatio() {
    return formatRatioValue() + (isExact() ? "" : " " + formatRatioInterval());
  }

  public String formatRatioValue() {
    return String.format(Locale.ROOT, "%.2fx", value);
  }

  public String formatRatioInterval() {
    return String.format(
        Locale.ROOT, "(%.2f-%.2f)", Math.floor(low * 100) / 100, Math.ceil(high * 100) / 100);
  }

  /** {@code 20%}, or {@code 20% (19-21)}. */
  public String formatPercent() {
    return UnitFormat.formatPercent(value) + (isExact() ? "" : " " + formatPercentInterval());
  }

  public String formatPercentInterval() {
    return "(%s-%s)"
        .formatted(
            UnitFormat.formatCount(Math.floor(low * 100)),
            UnitFormat.formatCount(Math.ceil(high * 100)));
  }
}
