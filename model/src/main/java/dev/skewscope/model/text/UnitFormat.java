package dev.skewscope.model.text;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;

/** Quantities as the reports print them, the same in every locale. */
public final class UnitFormat {
  private static final List<String> BINARY_UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB");

  private UnitFormat() {}

  /** {@code 512 B}, {@code 1.5 KiB}, {@code 230 MiB}. */
  public static String formatBytes(double bytes) {
    if (Math.abs(bytes) < 1023.5) {
      return formatCount(bytes) + " B";
    }
    double scaledValue = bytes / 1024;
    int unitIndex = 0;
    while (Math.abs(scaledValue) >= 1023.5 && unitIndex < BINARY_UNITS.size() - 1) {
      scaledValue /= 1024;
      unitIndex++;
    }
    return formatDecimal(scaledValue, 100) + " " + BINARY_UNITS.get(unitIndex);
  }

  /** {@code 1,234,567}. */
  public static String formatCount(double count) {
    return String.format(Locale.ROOT, "%,d", Math.round(count));
  }

  /** {@code 1 key}, {@code 2,000 keys}. */
  public static String formatCount(double count, String noun) {
    return formatCount(count) + " " + noun + (Math.round(count) == 1 ? "" : "s");
  }

  /** From a fraction of 1: {@code 4.5%}, {@code 71%}. */
  public static String formatPercent(double fraction) {
    return formatDecimal(fraction * 100, 10) + "%";
  }

  /** {@code 1.8x}, {@code 25x}. */
  public static String formatRatio(double ratio) {
    return formatDecimal(ratio, 10) + "x";
  }

  /** {@code 250 ms}, {@code 4.2 s}, {@code 12 min}, {@code 5 h}, {@code 40 days}. */
  public static String formatSeconds(double seconds) {
    if (seconds < 1) {
      return formatDecimal(seconds * 1000, 10) + " ms";
    } else if (seconds < 120) {
      return formatDecimal(seconds, 10) + " s";
    } else if (seconds < 7200) {
      return formatCount(seconds / 60) + " min";
    }
    return seconds < 172_800
        ? formatCount(seconds / 3600) + " h"
        : formatCount(seconds / 86_400, "day");
  }

  /** {@code 03:17:05 UTC}. */
  public static String formatTimeOfDay(Instant time) {
    return String.format(Locale.ROOT, "%tT UTC", time.atOffset(ZoneOffset.UTC));
  }

  /** One decimal place below the limit, unless it is zero. */
  private static String formatDecimal(double value, int limit) {
    long tenths = Math.round(value * 10);
    return Math.abs(tenths) >= limit * 10L || tenths % 10 == 0
        ? formatCount(value)
        : Double.toString(tenths / 10.0);
  }

  /** A small positive fraction is never shown as 0. */
  public static String formatNonzeroPercent(double fraction) {
    return fraction > 0 && fraction < 0.0005 ? "<0.1%" : formatPercent(fraction);
  }

  /** A small positive rate is never shown as 0. */
  public static String formatRate(double perSecond) {
    if (perSecond <= 0 || perSecond >= 9.95) {
      return formatCount(perSecond);
    }
    return perSecond < 0.05 ? "<0.1" : Double.toString(Math.round(perSecond * 10) / 10.0);
  }
}
