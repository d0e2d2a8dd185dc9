package dev.skewscope.model.text;

/** The unit of a metric, threshold or budget. */
public enum Unit {
  BYTES,
  BYTES_PER_SECOND,
  /** A count, such as keys or elements. */
  NUMBER,
  /** Events per second, such as commands or evictions. */
  PER_SECOND,
  /** A fraction of 1, written as a percentage. */
  SHARE,
  /** A multiple of a reference value. */
  RATIO,
  SECONDS;

  /** Formats {@code value}, rounded for display. */
  public String format(double value) {
    return switch (this) {
      case BYTES -> UnitFormat.formatBytes(value);
      case BYTES_PER_SECOND -> UnitFormat.formatBytes(value) + "/s";
      case NUMBER -> UnitFormat.formatCount(value);
      case PER_SECOND -> UnitFormat.formatRate(value) + "/s";
      case SHARE -> UnitFormat.formatNonzeroPercent(value);
      case RATIO -> UnitFormat.formatRatio(value);
      case SECONDS -> UnitFormat.formatSeconds(value);
    };
  }
}
