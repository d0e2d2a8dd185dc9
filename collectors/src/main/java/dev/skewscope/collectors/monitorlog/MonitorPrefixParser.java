package dev.skewscope.collectors.monitorlog;

import dev.skewscope.model.redis.CommandEvent;

/**
 * Parses the prefix before a line's first argument: {@code 1700000000.123456 [0 client] }, or in
 * Redis 2.4 the time and {@code (db 1) }, which is omitted for database 0.
 */
final class MonitorPrefixParser {
  private static final int MAX_DATABASE = 65_535;
  private static final int MICRO_DIGITS = 6;
  private static final int MAX_DIGITS = 12;

  private byte[] bytes = new byte[0];
  private int position;
  private int end;

  /**
   * Sets the time, database and client of {@code event}, and returns the index of the timestamp, or
   * -1 if {@code prefix} is invalid. Text from another tool may follow {@code from}.
   */
  int parse(byte[] prefix, int from, int to, long lineNumber, CommandEvent event) {
    if (parseAt(prefix, from, to, lineNumber, event)) {
      return from;
    }
    // After such text, only the exact form counts: seconds, a dot, six digits and " [".
    for (int bracket = from + MICRO_DIGITS + 3; bracket < to; bracket++) {
      if (prefix[bracket] == '[' && prefix[bracket - MICRO_DIGITS - 2] == '.') {
        int start = bracket - MICRO_DIGITS - 2;
        while (start > from && isDigit(prefix[start - 1])) {
          start--;
        }
        if (parseAt(prefix, start, to, lineNumber, event)) {
          return start;
        }
      }
    }
    return -1;
  }

  private boolean parseAt(byte[] prefix, int from, int to, long lineNumber, CommandEvent event) {
    bytes = prefix;
    position = from;
    end = to;
    long seconds = parseNumber();
    if (seconds < 0) {
      return false;
    }
    long micros = seconds * 1_000_000 + (consume('.') ? parseFractionMicros() : 0);
    if (!skipSpaces()) {
      return false;
    }
    while (end > position && isSpace(prefix[end - 1])) {
      end--;
    }
    long database =
        position == end
            ? clearClient(0, event)
            : consume('[') ? parseDatabaseAndClient(event) : parseLegacyDatabase(event);
    event.setTime(lineNumber, micros, (int) database);
    return database >= 0 && database <= MAX_DATABASE;
  }

  /**
   * Skips indentation, a byte order mark, and the {@code +} of a capture made without redis-cli.
   */
  static int skipLeadingBytes(byte[] prefix, int from, int to) {
    int position = from;
    while (position < to
        && (prefix[position] == '+' || prefix[position] < 0 || isSpace(prefix[position]))) {
      position++;
    }
    return position;
  }

  static boolean isSpace(byte value) {
    return value == ' ' || value == '\t';
  }

  private long parseDatabaseAndClient(CommandEvent event) {
    long database = position < end && isDigit(bytes[position]) ? parseNumber() : skipNamespace();
    if (!skipSpaces() || position >= end || bytes[--end] != ']') {
      return -1;
    }
    int portStart = end;
    while (portStart > position && isDigit(bytes[portStart - 1])) {
      portStart--;
    }
    boolean hasPort = portStart < end && portStart > position && bytes[portStart - 1] == ':';
    event.setOrigin(bytes, position, end - position, (hasPort ? portStart - 1 : end) - position);
    return database;
  }

  /** Kvrocks prints a namespace instead of a database. Returns 0, or -1 if there is none. */
  private long skipNamespace() {
    int start = position;
    while (position < end && !isSpace(bytes[position])) {
      position++;
    }
    return position > start && bytes[start] != '-' ? 0 : -1;
  }

  private long parseLegacyDatabase(CommandEvent event) {
    long database =
        consume('(') && consume('d') && consume('b') && skipSpaces() ? parseNumber() : -1;
    return consume(')') && position == end ? clearClient(database, event) : -1;
  }

  private long clearClient(long database, CommandEvent event) {
    event.setOrigin(bytes, 0, 0, 0);
    return database;
  }

  /** Negative if there are no digits, or too many for a timestamp. */
  private long parseNumber() {
    int start = position;
    int digitsEnd = start;
    long value = 0;
    while (digitsEnd < end && isDigit(bytes[digitsEnd])) {
      value = value * 10 + (bytes[digitsEnd++] - '0');
    }
    position = digitsEnd;
    return digitsEnd == start || digitsEnd - start > MAX_DIGITS ? -1 : value;
  }

  private long parseFractionMicros() {
    int start = position;
    long value = Math.max(0, parseNumber());
    for (int digits = position - start; digits < MICRO_DIGITS; digits++) {
      value *= 10;
    }
    for (int digits = position - start; digits > MICRO_DIGITS; digits--) {
      value /= 10;
    }
    return value;
  }

  private boolean consume(char expected) {
    boolean found = position < end && bytes[position] == expected;
    position += found ? 1 : 0;
    return found;
  }

  private boolean skipSpaces() {
    int start = position;
    while (position < end && isSpace(bytes[position])) {
      position++;
    }
    return position > start;
  }

  private static boolean isDigit(byte value) {
    return value >= '0' && value <= '9';
  }
}
