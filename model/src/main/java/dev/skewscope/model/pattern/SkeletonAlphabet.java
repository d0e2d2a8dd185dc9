package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The alphabet of a skeleton, this package's internal form of a shape: a string with one char for
 * each literal byte of the key, and markers that never occur in valid UTF-8.
 */
final class SkeletonAlphabet {
  /** An id: any text within one segment. */
  static final char ID = 0xFF;

  /** Any text to the end of the key, whatever separators it holds. */
  static final char REST = 0xFE;

  /** The header of a Java-serialized string, with its length. */
  static final char JAVA_STRING = 0xFD;

  /** The header of any other Java-serialized object, up to its class's name. */
  static final char JAVA_OBJECT = 0xFC;

  static final String JAVA_STRING_HEADER = "\254\355\0\5t";
  static final String JAVA_OBJECT_HEADER = "\254\355\0\5sr";

  /** The first of the markers for {@link #WIDE_SEPARATORS}. */
  static final char FIRST_WIDE_SEPARATOR = 0xF5;

  /** Separators beyond ASCII, as their bytes. */
  static final List<String> WIDE_SEPARATORS =
      Stream.of("：", "｜", "／", "・", "·", "→", "§")
          .map(character -> new String(character.getBytes(UTF_8), ISO_8859_1))
          .toList();

  private SkeletonAlphabet() {}

  /** No id or name contains a segment separator, unlike the dashes and dots in a slug. */
  static boolean isSegmentSeparator(int character) {
    return character == ':'
        || character == '|'
        || character == '{'
        || character == '}'
        || character == '#'
        || character < ' '
        || (character >= FIRST_WIDE_SEPARATOR && character <= JAVA_STRING);
  }

  static boolean isWildcard(int character) {
    return character == ID || character == REST;
  }

  static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  static boolean isLower(int character) {
    return character >= 'a' && character <= 'z';
  }

  static boolean isUpper(int character) {
    return character >= 'A' && character <= 'Z';
  }

  static boolean isAlphanumeric(int character) {
    return isLower(character) || isDigit(character) || isUpper(character);
  }

  /** Whether it is a letter, a digit or a byte of a character beyond ASCII. */
  static boolean isText(int character) {
    return isAlphanumeric(character) || (character >= 0x80 && character < FIRST_WIDE_SEPARATOR);
  }

  static boolean hasText(String skeleton, int from, int to) {
    for (int index = from; index < to; index++) {
      if (isText(skeleton.charAt(index))) {
        return true;
      }
    }
    return false;
  }

  static boolean hasWildcard(String skeleton) {
    return findFirstWildcard(skeleton) >= 0;
  }

  static int findFirstWildcard(String skeleton) {
    int id = skeleton.indexOf(ID);
    return id >= 0 ? id : skeleton.indexOf(REST);
  }

  static List<String> splitWords(String skeleton) {
    List<String> words = new ArrayList<>();
    for (int index = 0; index < skeleton.length(); index++) {
      int start = index;
      index = findWordEnd(skeleton, index);
      if (hasText(skeleton, start, index)) {
        words.add(skeleton.substring(start, index));
      }
    }
    return words;
  }

  /**
   * Returns the end of the word that starts at {@code from}. Ids are parts of words, as in {@code
   * user*}.
   */
  static int findWordEnd(String skeleton, int from) {
    int index = from;
    while (index < skeleton.length()
        && (isText(skeleton.charAt(index)) || isWildcard(skeleton.charAt(index)))) {
      index++;
    }
    return index;
  }

  static int findSegmentEnd(String skeleton, int from) {
    int index = from;
    while (index < skeleton.length() && !isSegmentSeparator(skeleton.charAt(index))) {
      index++;
    }
    return index;
  }
}
