package dev.skewscope.cli.option;

import java.util.regex.Pattern;

/** Detects arguments that may contain a password, and so must not be echoed. */
public final class ServerAddresses {
  /** A URI, {@code user:password@host} or {@code password@host:port}. */
  private static final Pattern SERVER_ADDRESS_PATTERN =
      Pattern.compile("(?s).*://.*|(?![./]).*(:.*@[^/]*|@[^/]+:\\d+)");

  private ServerAddresses() {}

  public static boolean isServerAddress(String token) {
    return SERVER_ADDRESS_PATTERN.matcher(token).matches();
  }
}
