package dev.skewscope.analyzer.rules;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Unit;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses human-readable quantities. Each parser throws {@link BadInputException} with an example of
 * valid input. None accepts a negative number.
 */
public final class QuantityParser {
  // A comma only ever separates thousands, so "1,5" is refused rather than read as 15.
  private static final String NUMBER =
      "((?:[1-9]\\d{0,2}(?:[,_ ]\\d{3})+|\\d+)(?:\\.\\d+)?(?:e\\+?\\d{1,2})?|\\.\\d+) ?";
  private static final Pattern SIZE_PATTERN =
      Pattern.compile(NUMBER + "(?:([kmgtp])(i)?)?(?:b|bytes?)?");
  private static final Pattern COUNT_PATTERN = Pattern.compile(NUMBER + "(?:([km])|x)?");
  private static final Pattern SHARE_PATTERN = Pattern.compile(NUMBER + "(%|percent)?");
  private static final Pattern TIME_PATTERN = Pattern.compile(NUMBER + "([a-z]+|$) ?");
  private static final String PREFIXES = "kmgtp";
  private static final int MAX_LENGTH = 64;
  private static final double MAX_VALUE = 1e18;

  private QuantityParser() {}

  public static double parse(Unit unit, String text) {
    return switch (unit) {
      case BYTES -> (double) parseBytes(text);
      case BYTES_PER_SECOND -> (double) parseBytes(stripRateSuffix(text));
      case NUMBER, PER_SECOND, RATIO -> parseNumber(stripRateSuffix(text));
      case SHARE -> parseFraction(text);
      case SECONDS -> parseDuration(text).toMillis() / 1000.0;
    };
  }

  /** {@code 512}, {@code 10MB}, {@code 1.5 GiB}. A kB is 1,000 bytes and a KiB 1,024. */
  public static long parseBytes(String text) {
    String expected = "a size, such as 10MB or 1.5 GiB";
    Matcher size = requireMatch(SIZE_PATTERN, text, expected);
    int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
    double bytes = parseDouble(size) * Math.pow(size.group(3) == null ? 1000 : 1024, power);
    return Math.round(requireInRange(bytes, text, expected));
  }

  /** {@code 50000}, {@code 50,000}, {@code 50k}, {@code 1.5M}, {@code 10x}. */
  public static double parseNumber(String text) {
    String expected = "a number, such as 2.5, 50,000 or 50k";
    Matcher count = requireMatch(COUNT_PATTERN, text, expected);
    int power = count.group(2) == null ? 0 : PREFIXES.indexOf(count.group(2)) + 1;
    return requireInRange(
        parseDecimal(count).scaleByPowerOfTen(3 * power).doubleValue(), text, expected);
  }

  /**
   * {@code 15%} or {@code 0.15}, as a fraction of 1. A bare {@code 15} is ambiguous and rejected.
   */
  public static double parseFraction(String text) {
    String expected = "a percentage, such as 15%";
    Matcher share = requireMatch(SHARE_PATTERN, text, expected);
    if (share.group(2) == null && parseDouble(share) >= 1) {
      throw createParseError(text, expected);
    }
    return parseDecimal(share).movePointLeft(share.group(2) == null ? 0 : 2).doubleValue();
  }

  /** {@code 500ms}, {@code 10s}, {@code 1h30m}, {@code 7 days}. A bare number is seconds. */
  public static Duration parseDuration(String text) {
    String expected = "a duration, such as 10s, 5m or 1h30m";
    String normalizedText = normalize(text, expected);
    Matcher part = TIME_PATTERN.matcher(normalizedText);
    double millis = 0;
    for (int index = 0; index < normalizedText.length(); index = part.end()) {
      if (!part.region(index, normalizedText.length()).lookingAt()
          || (index > 0 && part.group(2).isEmpty())) {
        throw createParseError(text, expected);
      }
      millis += parseDouble(part) * getMillisPerUnit(part.group(2));
    }
    // Callers count in nanoseconds, which must fit a long.
    return Duration.ofMillis(Math.round(requireInRange(millis * 1e6, text, expected) / 1e6));
  }

  /** The shortest exact text that {@link #parse} reads back as this value. */
  public static String format(Unit unit, double value) {
    BigDecimal exactDecimal = BigDecimal.valueOf(value);
    return switch (unit) {
      case BYTES -> formatSize(Math.round(value));
      case BYTES_PER_SECOND -> formatSize(Math.round(value)) + "/s";
      case NUMBER, PER_SECOND, RATIO -> formatDecimal(exactDecimal);
      case SHARE -> formatDecimal(exactDecimal.movePointRight(2)) + "%";
      case SECONDS ->
          value > 0 && value % 60 == 0
              ? (long) value / 60 + "m"
              : formatDecimal(exactDecimal) + "s";
    };
  }

  private static String formatSize(long bytes) {
    List<String> prefixes = List.of("K", "M", "G", "T");
    for (int power = prefixes.size(); power > 0 && bytes > 0; power--) {
      for (int base : new int[] {1024, 1000}) {
        long unit = (long) Math.pow(base, power);
        if (bytes % unit == 0) {
          return bytes / unit + " " + prefixes.get(power - 1) + (base == 1024 ? "iB" : "B");
        }
      }
    }
    return bytes + " B";
  }

  private static String formatDecimal(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }

  private static double getMillisPerUnit(String unit) {
    return switch (unit) {
      case "ms", "msec", "millisecond", "milliseconds" -> 1;
      case "", "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      case "w", "week", "weeks" -> 604_800_000;
      default -> Double.NaN;
    };
  }

  private static String stripRateSuffix(String text) {
    return text.replaceFirst("(?i)(ops)? ?/ ?s(ec)?\\s*$", "");
  }

  private static Matcher requireMatch(Pattern pattern, String text, String expected) {
    Matcher matcher = pattern.matcher(normalize(text, expected));
    if (!matcher.matches()) {
      throw createParseError(text, expected);
    }
    return matcher;
  }

  private static String normalize(String text, String expected) {
    // Normalizing turns the no-break spaces of pasted text into plain ones.
    String normalizedText = Normalizer.normalize(text, Normalizer.Form.NFKC).strip();
    if (normalizedText.isEmpty() || normalizedText.length() > MAX_LENGTH) {
      throw createParseError(text, expected);
    }
    return normalizedText.replaceAll("\\s+", " ").toLowerCase(Locale.ROOT);
  }

  private static BigDecimal parseDecimal(Matcher matcher) {
    return new BigDecimal(matcher.group(1).replaceAll("[,_ ]", ""));
  }

  private static double parseDouble(Matcher matcher) {
    return parseDecimal(matcher).doubleValue();
  }

  private static double requireInRange(double value, String text, String expected) {
    if (Double.isNaN(value) || value > MAX_VALUE) {
      throw createParseError(text, expected);
    }
    return value;
  }

  private static BadInputException createParseError(String text, String expected) {
    String displayText = KeyEscaping.abbreviate(KeyEscaping.toPrintable(text), MAX_LENGTH);
    return new BadInputException("'" + displayText + "' is not " + expected + ".");
  }
}
