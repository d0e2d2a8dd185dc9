package dev.skewscope.collectors.rdb.memory;

import dev.skewscope.collectors.rdb.format.RdbHeader;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The properties of a server version that affect MEMORY USAGE, from object.c of each release.
 *
 * @param release the major version times 100, plus the minor version
 */
public record ServerLayout(boolean isValkey, int release, Allocator allocator, boolean isCluster) {
  private static final Pattern VERSION_PATTERN = Pattern.compile("(\\d{1,2})\\.(\\d{1,2})\\..*");

  /** The Redis release that introduced each RDB version from 9. */
  private static final int[] RELEASES_FROM_FORMAT_9 = {602, 700, 702, 704, 806, 808, 810, 812, 812};

  /** The versions that Debian 11 to 13 and Ubuntu 20.04 to 24.04 package. */
  private static final Set<String> DISTRIBUTION_VERSIONS =
      Set.of("5.0.7", "6.0.16", "7.0.15", "8.0.2");

  /** An unstable build, which reports version 255.255.255, is identified by its RDB version. */
  public static ServerLayout of(RdbHeader header, Allocator allocator, boolean isCluster) {
    Matcher version = VERSION_PATTERN.matcher(header.getServerVersion());
    int release;
    if (version.matches()) {
      release = Integer.parseInt(version.group(1)) * 100 + Integer.parseInt(version.group(2));
    } else if (header.isValkey()) {
      release = header.formatVersion() > 11 ? 901 : 801;
    } else {
      release = RELEASES_FROM_FORMAT_9[Math.max(0, header.formatVersion() - 9)];
    }
    return new ServerLayout(
        header.isValkey(), release, allocator, isCluster || header.hasSlotInfo());
  }

  /** A dump does not name its allocator, so this is the most likely one for its version. */
  public static Allocator guessAllocator(RdbHeader header) {
    return !header.isValkey() && DISTRIBUTION_VERSIONS.contains(header.getServerVersion())
        ? Allocator.SYSTEM
        : Allocator.BUNDLED;
  }

  boolean isRedisAtLeast(int minRelease) {
    return !isValkey && release >= minRelease;
  }

  boolean isValkeyAtLeast(int minRelease) {
    return isValkey && release >= minRelease;
  }

  /** Whether the key and its expiry time are stored in the value's object. */
  boolean embedsKeyInObject() {
    return isRedisAtLeast(802) || isValkeyAtLeast(801);
  }

  /** Whether a hash field and a short value share one allocation. */
  boolean embedsHashValues() {
    return isRedisAtLeast(806) || isValkeyAtLeast(801);
  }

  boolean embedsMemberInSkiplistNode() {
    return isRedisAtLeast(806) || isValkeyAtLeast(901);
  }

  /** Whether collections use bucketed hash tables in place of {@code dict}. */
  boolean hasBucketedTables() {
    return isValkeyAtLeast(801);
  }

  /** Whether a radix tree is counted by its allocations, and not at a fixed cost for each node. */
  boolean measuresRadixTrees() {
    return isRedisAtLeast(804) || isValkeyAtLeast(801);
  }

  /** Returns the counted size of a listpack, ziplist or intset. Some versions omit the rounding. */
  long sizePacked(long length) {
    return release < 700 || isRedisAtLeast(804) ? length : allocator.roundUp(length);
  }

  /** Returns the counted size of an SDS string. Redis 8.4 omits the rounding of a short one. */
  long sizeString(long length) {
    return length > 0 && length < 32 && isRedisAtLeast(804)
        ? length + 2
        : allocator.sizeString(length);
  }
}
