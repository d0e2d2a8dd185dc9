package dev.skewscope.model.pattern;

import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A key pattern as users type it and reports print it: {@code *} matches any text, and {@code ?}
 * any one character. Other text is in {@link KeyEscaping} form, with {@code \*} and {@code \?} for
 * the literals.
 */
public final class Glob {
  /** How many of a shape's keys match. {@code SOME} also means undetermined. */
  public enum Relation {
    ALL,
    SOME,
    NONE
  }

  static final int ANY_TEXT = -1;
  private static final int ANY_CHARACTER = -2;

  private final String text;
  private final int[] symbols;

  private Glob(String text) {
    this.text = text;
    this.symbols = parse(text, true);
  }

  public static Glob of(String text) {
    return new Glob(text);
  }

  public String getText() {
    return text;
  }

  /**
   * The number of literal bytes. Of two globs that match a key, the one with more is more specific.
   */
  public int getSpecificity() {
    return (int) Arrays.stream(symbols).filter(symbol -> symbol >= 0).count();
  }

  /** Whether it matches a name in {@link KeyEscaping} form. */
  public boolean matches(String name) {
    byte[] bytes = KeyEscaping.unescape(name);
    return matches(bytes, 0, bytes.length);
  }

  public boolean matches(byte[] bytes, int offset, int length) {
    return matches(bytes, offset, offset + length, false);
  }

  /** Whether it matches every key of a shape or pattern. */
  public boolean covers(String shape) {
    if (shape.equals(text)) {
      return true;
    }
    int[] otherSymbols = parse(ShapeCodec.stripChecksum(shape), false);
    byte[] bytes = new byte[otherSymbols.length];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = (byte) otherSymbols[index];
    }
    return matches(bytes, 0, bytes.length, true);
  }

  public Relation computeRelation(String shape) {
    if (covers(shape)) {
      return Relation.ALL;
    }
    return overlaps(parse(ShapeCodec.stripChecksum(shape), true)) ? Relation.SOME : Relation.NONE;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Glob glob && text.equals(glob.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** Only the latest star is ever retried, so no glob takes more than quadratic time. */
  private boolean matches(byte[] bytes, int from, int end, boolean isShape) {
    int next = 0;
    int index = from;
    int afterStar = -1;
    int retryIndex = from;
    while (index < end) {
      int symbol = next < symbols.length ? symbols[next] : Integer.MIN_VALUE;
      boolean literal = !isShape || bytes[index] != (byte) ANY_TEXT;
      if (symbol == ANY_TEXT) {
        afterStar = ++next;
        retryIndex = index;
        if (next == symbols.length) {
          return true;
        }
      } else if (literal && (symbol == (bytes[index] & 0xFF) || symbol == ANY_CHARACTER)) {
        next++;
        boolean multiByte = bytes[index++] < 0 && symbol == ANY_CHARACTER;
        while (multiByte && index < end && isUtf8Continuation(bytes[index])) {
          index++;
        }
      } else if (afterStar < 0) {
        return false;
      } else {
        next = afterStar;
        index = ++retryIndex;
      }
    }
    while (next < symbols.length && symbols[next] == ANY_TEXT) {
      next++;
    }
    return next == symbols.length;
  }

  /**
   * Whether some key could match both. Treats {@code ?} as any text, so false positives are
   * possible.
   */
  private boolean overlaps(int[] otherSymbols) {
    boolean[] reached = new boolean[otherSymbols.length + 1];
    reached[0] = true;
    for (int symbolIndex = 0; symbolIndex <= symbols.length; symbolIndex++) {
      boolean wildcard = symbolIndex < symbols.length && symbols[symbolIndex] < 0;
      boolean[] next = new boolean[reached.length];
      for (int index = 0; index <= otherSymbols.length; index++) {
        boolean hasMore = index < otherSymbols.length;
        if (reached[index] && hasMore && (wildcard || otherSymbols[index] < 0)) {
          reached[index + 1] = true;
        }
        next[index] |= reached[index] && (wildcard || (hasMore && otherSymbols[index] < 0));
        if (reached[index]
            && hasMore
            && symbolIndex < symbols.length
            && symbols[symbolIndex] == otherSymbols[index]) {
          next[index + 1] = true;
        }
      }
      reached = symbolIndex < symbols.length ? next : reached;
    }
    return reached[otherSymbols.length];
  }

  private static boolean isUtf8Continuation(byte value) {
    return (value & 0xC0) == 0x80;
  }

  /** Bytes from 0 to 255, and wildcards below 0. */
  static int[] parse(String text, boolean anyCharacter) {
    IntStream.Builder symbols = IntStream.builder();
    StringBuilder literal = new StringBuilder();
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      char nextCharacter = index + 1 < text.length() ? text.charAt(index + 1) : 0;
      if (character == '\\'
          && (nextCharacter == '*' || nextCharacter == '?' || nextCharacter == '\\')) {
        literal.append(nextCharacter == '\\' ? "\\\\" : String.valueOf(nextCharacter));
        index++;
      } else if (character == '*' || (character == '?' && anyCharacter)) {
        flushLiteral(literal, symbols);
        symbols.add(character == '*' ? ANY_TEXT : ANY_CHARACTER);
      } else {
        literal.append(character);
      }
    }
    flushLiteral(literal, symbols);
    return symbols.build().toArray();
  }

  private static void flushLiteral(StringBuilder literal, IntStream.Builder symbols) {
    for (byte value : KeyEscaping.unescape(literal.toString())) {
      symbols.add(value & 0xFF);
    }
    literal.setLength(0);
  }
}
