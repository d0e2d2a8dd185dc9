package dev.skewscope.model.redis;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A server's product and its own version. An unknown version is neither before nor at least any
 * other.
 *
 * @param product {@code redis}, {@code valkey} or {@code kvrocks}
 * @param text such as {@code 8.8.0}; empty if unknown
 */
public record ServerVersion(String product, String text) {
  private static final Pattern MAJOR_MINOR_PATTERN = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

  public boolean isValkey() {
    return product.equals("valkey");
  }

  public boolean isAtLeast(int major, int minor) {
    return MAJOR_MINOR_PATTERN.matcher(text).lookingAt() && !isBefore(major, minor);
  }

  public boolean isRedisAtLeast(int major, int minor) {
    return product.equals("redis") && isAtLeast(major, minor);
  }

  /** Whether it has CLUSTER SLOT-STATS. */
  public boolean hasSlotStats() {
    return isValkey() ? isAtLeast(8, 0) : isRedisAtLeast(8, 2);
  }

  /** Whether it has HOTKEYS START. */
  public boolean hasHotkeysSessions() {
    return isRedisAtLeast(8, 6);
  }

  /** Whether it has {@code hotkeys-top-k}, and a HOTKEYS GET that lists those keys. */
  public boolean hasHotkeysTopList() {
    return isValkey() && isAtLeast(9, 2);
  }

  public boolean isBefore(int major, int minor) {
    Matcher version = MAJOR_MINOR_PATTERN.matcher(text);
    if (!version.lookingAt()) {
      return false;
    }
    int actualMajor = Integer.parseInt(version.group(1));
    return actualMajor < major
        || (actualMajor == major && Integer.parseInt(version.group(2)) < minor);
  }
}
