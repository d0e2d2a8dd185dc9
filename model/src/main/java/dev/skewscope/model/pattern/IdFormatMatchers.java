package dev.skewscope.model.pattern;

/**
 * Matches ids that contain separators. Each match method returns the end of the id that starts at
 * {@code from}, or {@code from} if there is none. They run for most keys, so they use no regular
 * expressions.
 */
final class IdFormatMatchers {
  private static final int UUID_LENGTH = 36;

  private static final int[] HASH_LENGTHS = {64, 40, 32, 24, 16};
  private static final String[] TOP_LEVEL_DOMAINS = {".com", ".org", ".net", ".edu", ".io"};

  private IdFormatMatchers() {}

  /** Matches a UUID, a timestamp, or an IPv6 or MAC address. */
  static int matchGroupedId(byte[] key, int from, int end, int firstGroupLength) {
    if (key[from + firstGroupLength] == ':') {
      return firstGroupLength <= 4 ? matchAddress(key, from, end) : from;
    }
    return switch (firstGroupLength) {
      case 8 -> matchUuid(key, from, end);
      case 4 -> matchTimestamp(key, from, end);
      default -> from;
    };
  }

  /**
   * Returns the start of a UUID or hash that follows a word without a separator, or {@code to}. The
   * word may end in letters from a to f, so only the id's standard length marks the boundary.
   */
  static int findHashAfterWord(byte[] key, int from, int to, int end) {
    int hexStart = to;
    int classes = 0;
    while (hexStart > from
        && (TokenClassifier.getCharClass(key[hexStart - 1]) & TokenClassifier.HEX) != 0) {
      classes |= TokenClassifier.getCharClass(key[--hexStart]);
    }
    int start = to - hexStart >= 8 && matchUuid(key, to - 8, end) > to ? to - 8 : to;
    for (int length : HASH_LENGTHS) {
      boolean fits =
          to - length >= hexStart && to - length < hexStart + 5 && classes != TokenClassifier.DIGIT;
      start = fits && start == to ? to - length : start;
    }
    return start < to && TokenClassifier.isPlainWord(key, from, start) ? start : to;
  }

  /** The part of an e-mail address after its {@code @}. */
  static int matchDomain(byte[] key, int from, int end) {
    int matchEnd = from;
    int index = findLabelEnd(key, from, end, true);
    while (index > from
        && index + 1 < end
        && key[index] == '.'
        && SkeletonAlphabet.isAlphanumeric(key[index + 1])) {
      int next = findLabelEnd(key, index + 1, end, true);
      boolean last = next == end || key[next] != '.';
      matchEnd = last ? findLabelEnd(key, index + 1, end, false) : next;
      // Dots may also separate key segments; only a country code follows a domain such as .com.
      if (isTopLevelDomain(key, index, matchEnd)
          && (last || findLabelEnd(key, matchEnd + 1, end, false) != matchEnd + 3)) {
        break;
      }
      index = next;
    }
    return matchEnd;
  }

  /**
   * Returns the position after the last byte that is neither text nor a separator, or {@code from}.
   */
  static int matchBinary(byte[] key, int from, int end) {
    int matchEnd = from;
    int separator = -1;
    for (int index = from; index < end; ) {
      int character = key[index] & 0xFF;
      int width = character < 0x7F ? 1 : getUtf8Width(key, index, end);
      if (character < ' ' && separator < 0) {
        separator = character;
      }
      boolean isRepeated = index > from && key[index - 1] == key[index];
      if (width == 0
          || (character < ' ' && (matchEnd > from || character != separator || isRepeated))) {
        matchEnd = index + 1;
      }
      index += Math.max(1, width);
    }
    return matchEnd;
  }

  /** In {@code format}, {@code x} matches a hex digit and {@code 0} a decimal digit. */
  static int matchFormat(byte[] key, int from, int end, String format) {
    if (end - from < format.length()) {
      return from;
    }
    for (int index = 0; index < format.length(); index++) {
      char expected = format.charAt(index);
      byte value = key[from + index];
      int allowedClasses =
          expected == 'x' ? TokenClassifier.HEX : expected == '0' ? TokenClassifier.DIGIT : 0;
      if (allowedClasses == 0
          ? (value & 0xFF) != expected
          : (TokenClassifier.getCharClass(value) & allowedClasses) == 0) {
        return from;
      }
    }
    return from + format.length();
  }

  static int matchUuid(byte[] key, int from, int end) {
    if (end - from < UUID_LENGTH
        || key[from + 8] != '-'
        || key[from + 13] != '-'
        || key[from + 18] != '-'
        || key[from + 23] != '-') {
      return from;
    }
    int nonHexCount = 0;
    for (int index = from; index < from + UUID_LENGTH; index++) {
      nonHexCount += ((TokenClassifier.getCharClass(key[index]) & TokenClassifier.HEX) - 1) >>> 31;
    }
    return nonHexCount == 4 ? from + UUID_LENGTH : from;
  }

  private static int matchTimestamp(byte[] key, int from, int end) {
    int dateEnd = from + "0000-00-00".length();
    if (dateEnd >= end || (key[dateEnd] != 'T' && key[dateEnd] != ' ')) {
      return from;
    }
    int index =
        matchFormat(key, from, end, key[dateEnd] == 'T' ? "0000-00-00T00:00" : "0000-00-00 00:00");
    if (index == from) {
      return from;
    }
    index = matchFormat(key, index, end, ":00");
    if (matchFormat(key, index, end, ".0") > index) {
      index = findLabelEnd(key, index + 1, end, false);
    }
    for (String zone : new String[] {"Z", "+00:00", "-00:00", "+0000"}) {
      index = matchFormat(key, index, end, zone);
    }
    return index;
  }

  private static int matchAddress(byte[] key, int from, int end) {
    int groupCount = 0;
    int pairCount = 0;
    int allClasses = 0;
    boolean isShortened = false;
    int matchEnd = from;
    for (int index = from;
        index < end && groupCount < 8 && !(groupCount == 6 && pairCount == 6); ) {
      int start = index;
      int classes = 0;
      while (index < end && index - start <= 4 && TokenClassifier.getCharClass(key[index]) != 0) {
        classes |= TokenClassifier.getCharClass(key[index++]);
      }
      if (index == start || index - start > 4 || (classes & ~TokenClassifier.HEX) != 0) {
        break;
      }
      groupCount++;
      pairCount += index - start == 2 ? 1 : 0;
      allClasses |= classes;
      matchEnd = index;
      if (index + 1 >= end || key[index] != ':') {
        break;
      }
      isShortened |= key[index + 1] == ':';
      index += key[index + 1] == ':' ? 2 : 1;
    }
    boolean ipv6 =
        allClasses != TokenClassifier.DIGIT
            && (groupCount == 8 || (isShortened && isUnicast(key, from, end)));
    return ipv6 || (groupCount == 6 && pairCount == 6) ? matchEnd : from;
  }

  /** Distinguishes an address from a Spring cache key such as {@code feed::17}. */
  private static boolean isUnicast(byte[] key, int from, int end) {
    return matchFormat(key, from, end, "2xxx:x") > from
        || matchFormat(key, from, end, "fdxx:") > from
        || matchFormat(key, from, end, "fe8x:") > from;
  }

  private static boolean isTopLevelDomain(byte[] key, int from, int to) {
    for (String domain : TOP_LEVEL_DOMAINS) {
      if (matchFormat(key, from, to, domain) == to) {
        return true;
      }
    }
    return false;
  }

  private static int findLabelEnd(byte[] key, int from, int end, boolean allowDashes) {
    int index = from;
    while (index < end
        && (SkeletonAlphabet.isAlphanumeric(key[index]) || (allowDashes && key[index] == '-'))) {
      index++;
    }
    return index;
  }

  /** Returns the byte length of the UTF-8 character at {@code index}, or 0 if it is invalid. */
  private static int getUtf8Width(byte[] key, int index, int end) {
    int leadByte = key[index] & 0xFF;
    int width =
        leadByte < 0xC2 || leadByte > 0xF4 ? 0 : leadByte < 0xE0 ? 2 : leadByte < 0xF0 ? 3 : 4;
    for (int next = index + 1; next < index + width; next++) {
      if (next == end || (key[next] & 0xC0) != 0x80) {
        return 0;
      }
    }
    return width;
  }
}
