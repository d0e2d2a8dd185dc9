package dev.skewscope.reports.files;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A run that ended without a report.
 *
 * @param deployment null if the run ended before its name was known
 * @param message the cause, without credentials
 */
public record RunFailure(
    @Nullable String deployment, String message, Instant time, String toolVersion, Kind kind) {
  public enum Kind {
    /** The command line is invalid, so an output path may be a misparsed argument. */
    USAGE_ERROR,
    /** An input was rejected. */
    BAD_INPUT,
    /** The run started and could not finish. */
    RUN_FAILED
  }
}
