package dev.skewscope.reports.store;

import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.model.error.BadInputException;
import java.time.Duration;

/** A history keeps at most {@code maxRuns} of the newest runs, none older than {@code maxAge}. */
public record RetentionPolicy(int maxRuns, Duration maxAge) {
  public static final RetentionPolicy DEFAULT = parse("90");

  /** {@code 90} or {@code 30d}. */
  public static RetentionPolicy parse(String text) {
    RetentionPolicy policy =
        text.strip().matches("\\d{1,9}")
            ? new RetentionPolicy(
                Integer.parseInt(text.strip()), Duration.ofSeconds(Long.MAX_VALUE))
            : new RetentionPolicy(Integer.MAX_VALUE, QuantityParser.parseDuration(text));
    // "6m" may well mean months, and would delete nearly everything.
    if (policy.maxRuns < 1 || policy.maxAge.toHours() < 1) {
      throw new BadInputException("Keep at least one run or one hour, such as 90, 48h or 30d.");
    }
    return policy;
  }

  /** The inverse of {@link #parse}. */
  String format() {
    return maxRuns == Integer.MAX_VALUE ? maxAge.toSeconds() + "s" : Integer.toString(maxRuns);
  }
}
