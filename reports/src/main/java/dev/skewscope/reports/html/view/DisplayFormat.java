package dev.skewscope.reports.html.view;

import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.time.Instant;
import java.util.function.DoubleFunction;

/** Formats values for a page. Untrusted text is truncated to a length that fits the layout. */
public final class DisplayFormat {
  private static final int MAX_LABEL_LENGTH = 48;
  private static final int MAX_NAME_LENGTH = 120;
  private static final int MAX_TEXT_LENGTH = 900;

  private DisplayFormat() {}

  /** For a legend, whose link leads to the longer name. */
  public static String formatLabel(String name) {
    return KeyEscaping.formatName(name, MAX_LABEL_LENGTH);
  }

  public static String formatName(String name) {
    return KeyEscaping.formatName(name, MAX_NAME_LENGTH);
  }

  public static String formatText(String text) {
    return KeyEscaping.toPrintable(KeyEscaping.abbreviate(text, MAX_TEXT_LENGTH));
  }

  /** {@code +1.5 MiB}, {@code −12%}; a value that rounds to zero has no sign. */
  public static String formatSigned(double change, DoubleFunction<String> formatter) {
    String magnitude = formatter.apply(Math.abs(change));
    return magnitude.equals(formatter.apply(0)) ? magnitude : (change > 0 ? "+" : "−") + magnitude;
  }

  /** {@code 2026-03-02 10:00 UTC}. */
  public static String formatTime(Instant instant) {
    return instant.toString().replaceFirst("T(\\d+:\\d+).*", " $1 UTC");
  }

  public static String formatMicros(double micros) {
    return micros < 999.5
        ? UnitFormat.formatCount(micros) + " µs"
        : UnitFormat.formatSeconds(micros / 1e6);
  }

  /** Formats a fraction of a chart's width or height. */
  public static String formatCssLength(double fraction) {
    return Math.round(Math.clamp(fraction, 0, 1) * 10_000) / 100.0 + "%";
  }
}
