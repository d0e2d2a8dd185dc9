package dev.skewscope.collectors.monitorlog;

import dev.skewscope.model.redis.CommandEvent;

/** Receives each non-blank line of MONITOR output. */
public interface MonitorListener {
  /** The reason why a line was skipped. */
  enum LineError {
    NOT_MONITOR("not a line of MONITOR"),
    SERVER_ERROR("an error from the server, such as a missing password"),
    TRUNCATED("cut off"),
    BAD_QUOTING("broken quoting"),
    OVER_LIMIT("a key over 1 MiB, or more than 32 MiB or a million of them");

    private final String description;

    LineError(String description) {
      this.description = description;
    }

    String getDescription() {
      return description;
    }
  }

  void onCommand(CommandEvent event);

  /** Precedes a command whose line has another {@link LogSourceLabel} than the previous one. */
  default void onSourceChange(String label) {}

  /**
   * Receives a short line with no quoted argument, without its {@code +}. It may be a reply such as
   * {@code OK} or arbitrary text from a capture, so it must not be displayed unchecked.
   */
  void onPlainLine(long lineNumber, String text);

  void onUnreadableLine(long lineNumber, LineError error);
}
