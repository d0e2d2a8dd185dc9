package dev.skewscope.model.pattern;

import java.util.HashMap;
import java.util.Map;

/**
 * Masks the words in a node's shapes that occur in so few keys that they may be personal names or
 * ids.
 */
final class RareTokenMasker {
  static final int MIN_KEYS = 8;

  /** Higher than {@code MIN_KEYS}, since one user can have a few dozen keys. */
  private static final int MIN_KEYS_AFTER_OWNER_WORD = 100;

  private static final int MAX_PREFIX_LENGTH = 16;

  /** The key count of each skeleton prefix that ends with a word. */
  private final Map<String, Long> keysByPrefix = new HashMap<>();

  RareTokenMasker(Map<String, Long> keys) {
    keys.forEach((skeleton, count) -> {
      for (int index = 0; index < skeleton.length(); index++) {
        index = SkeletonAlphabet.findWordEnd(skeleton, index);
        keysByPrefix.merge(skeleton.substring(0, index), count, Long::sum);
      }
    });
  }

  /** Replaces each rare word with a wildcard. The result is never a complete key name. */
  String maskRareTokens(String skeleton) {
    StringBuilder maskedText = new StringBuilder();
    for (int index = 0; index < skeleton.length(); ) {
      int end = Math.max(index + 1, SkeletonAlphabet.findWordEnd(skeleton, index));
      if (SkeletonAlphabet.hasText(skeleton, index, end)
          && !isSafeToDisclose(skeleton, index, end)) {
        maskedText.append(SkeletonAlphabet.ID);
        end = SkeletonAlphabet.findSegmentEnd(skeleton, index);
      } else {
        maskedText.append(skeleton, index, end);
      }
      index = end;
    }
    return SkeletonAlphabet.hasWildcard(maskedText.toString())
        ? maskedText.toString()
        : maskLastToken(skeleton);
  }

  /** Masks the last segment that has text, or the last word if that segment is the first. */
  private static String maskLastToken(String name) {
    int end = name.length();
    while (end > 0 && !SkeletonAlphabet.isText(name.charAt(end - 1))) {
      end--;
    }
    int segment = end;
    while (segment > 0 && !SkeletonAlphabet.isSegmentSeparator(name.charAt(segment - 1))) {
      segment--;
    }
    int word = end;
    while (word > 0 && SkeletonAlphabet.isText(name.charAt(word - 1))) {
      word--;
    }
    return name.substring(0, segment > 0 ? segment : word)
        + SkeletonAlphabet.ID
        + name.substring(end);
  }

  private boolean isSafeToDisclose(String skeleton, int from, int to) {
    String word = skeleton.substring(from, to);
    long keyCount = keysByPrefix.getOrDefault(skeleton.substring(0, to), 0L);
    if (KeyTokenDictionary.isKnownWord(word)
        || skeleton.lastIndexOf(SkeletonAlphabet.JAVA_OBJECT, from) >= 0) {
      return true;
    }
    if (KeyTokenDictionary.endsWithOwnerWord(skeleton.substring(0, from))) {
      return keyCount >= MIN_KEYS_AFTER_OWNER_WORD;
    }
    return keyCount >= MIN_KEYS || isPrefixOfIds(skeleton, from, to);
  }

  /**
   * A small pattern on a large cluster has one or two keys per node, and still needs its prefix.
   */
  private static boolean isPrefixOfIds(String skeleton, int from, int to) {
    return from == 0
        && to <= MAX_PREFIX_LENGTH
        && to < skeleton.length()
        && SkeletonAlphabet.findFirstWildcard(skeleton) > to
        && skeleton
            .chars()
            .limit(to)
            .allMatch(character -> SkeletonAlphabet.isLower(character) || character >= 0x80);
  }
}
