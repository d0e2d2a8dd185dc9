package dev.skewscope.cli.option;

import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.model.error.BadInputException;
import java.time.Duration;
import java.util.function.Function;

/** Parses option values, with errors that name the option. */
final class OptionParsers {
  private OptionParsers() {}

  static <T> T parse(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (BadInputException e) {
      throw new BadInputException(option + ": " + e.getMessage(), e);
    }
  }

  static Duration parseDuration(String option, String text) {
    return parse(option, text, QuantityParser::parseDuration);
  }

  static Duration parsePositiveDuration(String option, String text) {
    Duration duration = parseDuration(option, text);
    if (duration.isZero()) {
      throw new BadInputException(option + " must be more than zero.");
    }
    return duration;
  }
}
