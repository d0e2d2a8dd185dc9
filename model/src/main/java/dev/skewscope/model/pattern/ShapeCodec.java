package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.model.text.KeyEscaping;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Converts between skeletons and a snapshot's shapes, which are {@link Glob}s that match their
 * keys. A shape with a masked word ends in {@code \~} and a short checksum of the unmasked shape,
 * which lets {@link PatternIndex} restore the word from a node that had enough keys to disclose it.
 */
public final class ShapeCodec {
  private static final String CHECKSUM_MARKER = "\\~";
  private static final int CHECKSUM_DIGITS = 3;
  private static final Map<String, String> MARKER_EXPANSIONS = buildMarkerExpansions();
  private static final Pattern ESCAPE_OR_WORD_PATTERN =
      Pattern.compile("\\\\[\\\\*?]|((?:\\\\x\\p{XDigit}{2}|\\p{Alnum}|\\P{ASCII})+)");

  private ShapeCodec() {}

  /** Rewrites all that could be part of a name, and keeps wildcards and separators. */
  public static String mapWords(String shapeOrPattern, UnaryOperator<String> rewrite) {
    return ESCAPE_OR_WORD_PATTERN
        .matcher(stripChecksum(shapeOrPattern))
        .replaceAll(match ->
            Matcher.quoteReplacement(
                match.group(1) == null ? match.group() : rewrite.apply(match.group())));
  }

  public static String stripChecksum(String shape) {
    int index = shape.length() - CHECKSUM_DIGITS - CHECKSUM_MARKER.length();
    int backslashCount = 0;
    while (index - backslashCount >= 0 && shape.charAt(index - backslashCount) == '\\') {
      backslashCount++;
    }
    return backslashCount % 2 == 1 && shape.startsWith(CHECKSUM_MARKER, index)
        ? shape.substring(0, index)
        : shape;
  }

  /** Returns the suffix for a masked shape whose unmasked form is {@code skeleton}. */
  static String computeChecksumSuffix(String skeleton) {
    int mixedHash =
        skeleton.replace(SkeletonAlphabet.REST, SkeletonAlphabet.ID).hashCode() * 0x9E3779B9;
    String digits = Integer.toHexString(mixedHash | Integer.MIN_VALUE);
    return CHECKSUM_MARKER + digits.substring(1, 1 + CHECKSUM_DIGITS);
  }

  static String encode(String skeleton) {
    String expandedSkeleton = skeleton;
    for (Map.Entry<String, String> marker : MARKER_EXPANSIONS.entrySet()) {
      expandedSkeleton = expandedSkeleton.replace(marker.getKey(), marker.getValue());
    }
    byte[] bytes = expandedSkeleton.getBytes(ISO_8859_1);
    StringBuilder text = new StringBuilder();
    int from = 0;
    for (int index = 0; index <= bytes.length; index++) {
      if (index == bytes.length || SkeletonAlphabet.isWildcard(bytes[index] & 0xFF)) {
        text.append(KeyEscaping.escape(bytes, from, index - from).replace("*", "\\*"));
        text.append(index < bytes.length && (index > from || index == 0) ? "*" : "");
        from = index + 1;
      }
    }
    return text.toString();
  }

  static String decode(String shape) {
    StringBuilder skeleton = new StringBuilder();
    for (int symbol : Glob.parse(stripChecksum(shape), false)) {
      skeleton.append(symbol == Glob.ANY_TEXT ? SkeletonAlphabet.ID : (char) symbol);
    }
    String markedSkeleton = skeleton.toString();
    for (Map.Entry<String, String> marker : MARKER_EXPANSIONS.entrySet()) {
      markedSkeleton = markedSkeleton.replace(marker.getValue(), marker.getKey());
    }
    return markedSkeleton;
  }

  private static Map<String, String> buildMarkerExpansions() {
    Map<String, String> expansions = new HashMap<>();
    expansions.put(
        String.valueOf(SkeletonAlphabet.JAVA_STRING),
        SkeletonAlphabet.JAVA_STRING_HEADER + SkeletonAlphabet.ID);
    expansions.put(
        String.valueOf(SkeletonAlphabet.JAVA_OBJECT),
        SkeletonAlphabet.JAVA_OBJECT_HEADER + SkeletonAlphabet.ID);
    for (int index = 0; index < SkeletonAlphabet.WIDE_SEPARATORS.size(); index++) {
      expansions.put(
          Character.toString(SkeletonAlphabet.FIRST_WIDE_SEPARATOR + index),
          SkeletonAlphabet.WIDE_SEPARATORS.get(index));
    }
    return expansions;
  }
}
