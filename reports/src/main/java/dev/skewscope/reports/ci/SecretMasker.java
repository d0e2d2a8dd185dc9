package dev.skewscope.reports.ci;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Masks tokens, API keys and e-mail addresses in text that is published. Words and numeric ids are
 * kept. A masked part keeps at most its first four characters, to identify it in the private
 * report.
 */
public final class SecretMasker {
  public static final String MASK = "•••";

  private static final int MAX_PREFIX_LENGTH = 4;
  private static final int CHARACTERS_PER_PREFIX_CHARACTER = 6;

  /** The digits of the largest unsigned 64-bit integer. */
  private static final int MAX_ID_DIGITS = 20;

  private static final int MAX_WORD_LENGTH = 17;
  private static final int MAX_IDENTIFIER_LENGTH = 40;
  private static final int MIN_TOKEN_LENGTH = 12;
  private static final int MIN_UNREADABLE_LENGTH = 8;
  private static final double MIN_VOWEL_FRACTION = 0.27;
  private static final double MIN_MEAN_WORD_LENGTH = 3.5;

  private static final Pattern EMAIL_PATTERN =
      Pattern.compile(
          "[\\p{L}\\p{M}\\p{N}._%+'-]{1,64}(?:@|%40)[\\p{L}\\p{M}\\p{N}.-]{1,253}\\.\\p{L}{2,63}");
  private static final Pattern UUID_PATTERN =
      Pattern.compile("\\p{XDigit}{8}(?:[-_]\\p{XDigit}{4}){3}[-_]\\p{XDigit}{12}");

  /** Three or more escaped bytes that are close together, as in a binary token. */
  private static final Pattern BINARY_PATTERN =
      Pattern.compile(
          "[^:\\s\\\\]{0,16}\\\\x\\p{XDigit}{2}(?:.{0,16}?\\\\x\\p{XDigit}{2}){2,64}[^:\\s]{0,16}");

  /** The alphabets of hex, base32, both forms of base64, JWT and percent-encoding. */
  private static final Pattern SPAN_PATTERN = Pattern.compile("[A-Za-z0-9_+/=.~%$-]+");

  private static final Pattern SEGMENT_PATTERN = Pattern.compile("[A-Za-z0-9]+");
  private static final Pattern PLAIN_SEGMENT_PATTERN = Pattern.compile("[a-z]*\\d*");

  /** Words in lower, upper or camel case, with at most two numbers: userId42, v2beta1, 2027Q1. */
  private static final Pattern IDENTIFIER_PATTERN =
      Pattern.compile(
          "\\d*(?:[a-z]*(?:[A-Z][a-z]+)*(?:[A-Z]{2,4})?|[A-Z]+)\\d*"
              + "|(?:[a-z]{1,2}\\d{1,2}[a-z]{1,8}\\d?)|\\d{4}[-QWT]\\d+Z?|\\d{8}T\\d{6}Z?");

  private static final Pattern WORD_PATTERN = Pattern.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])");
  private static final Pattern HEX_PATTERN =
      Pattern.compile("(?i)(?=.*\\d)(?=.*[a-f])[0-9a-f]{8,}");
  private static final Pattern CONSONANT_RUN_PATTERN = Pattern.compile("(?i)[a-z&&[^aeiouy]]{5}");

  /** After one of these words, even a short value is a credential. */
  private static final Pattern CREDENTIAL_PATTERN =
      Pattern.compile(
          "(?i)(?<![a-z])((?:sess(?:ion)?|sid|token|secret|passw(?:or)?d|api[_-]?key|auth|bearer|otp"
              + "|nonce|csrf|reset)s?[:=]\\{?)(?-i)([A-Za-z0-9_+/=.~%$-]{6,})");

  private static final Pattern PLAIN_VALUE_PATTERN = Pattern.compile("[a-z_./-]+\\d*\\.?|[\\d.-]+");

  private final boolean isRedacted;
  private final Pattern nodeAddressPattern;

  private SecretMasker(boolean isRedacted, Collection<String> addresses) {
    this.isRedacted = isRedacted;
    this.nodeAddressPattern =
        Pattern.compile(
            addresses.stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(address -> Pattern.quote(address) + "|")
                .collect(Collectors.joining("", "(?<![\\w@.])(?:", "(?!))(?![\\w@])")));
  }

  /** Keeps the node addresses of {@code report}, and the hashes of {@code --redact}. */
  public static SecretMasker of(AnalysisResult report) {
    Snapshot snapshot = report.model().snapshot();
    return new SecretMasker(
        snapshot.provenance().redactionId() != null,
        snapshot.nodes().stream().map(NodeSnapshot::getAddress).toList());
  }

  /** Masks a name, or a sentence that may contain names. */
  public String mask(String text) {
    if (isRedacted) {
      return text;
    }
    StringBuilder maskedText = new StringBuilder();
    Matcher addressMatcher = nodeAddressPattern.matcher(text);
    int start = 0;
    while (addressMatcher.find()) {
      maskedText
          .append(maskText(text.substring(start, addressMatcher.start())))
          .append(addressMatcher.group());
      start = addressMatcher.end();
    }
    return maskedText.append(maskText(text.substring(start))).toString();
  }

  /** Masks text that has no report, such as an error message. */
  public static String maskText(String text) {
    String maskedText = replaceAll(BINARY_PATTERN, text, _ -> MASK);
    maskedText =
        replaceAll(
            EMAIL_PATTERN,
            maskedText,
            email -> email.substring(0, email.offsetByCodePoints(0, 1)) + MASK + "@" + MASK);
    maskedText = replaceAll(UUID_PATTERN, maskedText, SecretMasker::maskToken);
    maskedText =
        CREDENTIAL_PATTERN
            .matcher(maskedText)
            .replaceAll(match ->
                Matcher.quoteReplacement(
                    PLAIN_VALUE_PATTERN.matcher(match.group(2)).matches()
                        ? match.group()
                        : match.group(1) + maskToken(match.group(2))));
    return replaceAll(SPAN_PATTERN, maskedText, SecretMasker::maskSpan);
  }

  /** Masks from the first non-plain segment to the last, since a token may contain separators. */
  private static String maskSpan(String span) {
    List<MatchResult> segments =
        SEGMENT_PATTERN
            .matcher(span)
            .results()
            .filter(segment -> !isPlain(segment.group()))
            .toList();
    if (segments.isEmpty()) {
      return span;
    }
    int start = segments.getFirst().start();
    int end = segments.getLast().end();
    String candidate = span.substring(start, end);
    int unreadableLength =
        segments.stream()
            .map(MatchResult::group)
            .filter(segment -> !isReadable(segment))
            .mapToInt(String::length)
            .sum();
    return unreadableLength >= MIN_UNREADABLE_LENGTH || hasRandomCase(candidate)
        ? span.substring(0, start) + maskToken(candidate) + span.substring(end)
        : span;
  }

  private static boolean isPlain(String segment) {
    return PLAIN_SEGMENT_PATTERN.matcher(segment).matches() && isReadable(segment);
  }

  /** In random text of both cases, the character class changes every two or three characters. */
  private static boolean hasRandomCase(String text) {
    List<String> words = WORD_PATTERN.matcher(text).results().map(MatchResult::group).toList();
    int letterCount = words.stream().mapToInt(String::length).sum();
    return text.length() >= MIN_TOKEN_LENGTH
        && text.chars().anyMatch(Character::isLowerCase)
        && words.stream().filter(word -> Character.isUpperCase(word.charAt(0))).count() >= 3
        && (letterCount < MIN_MEAN_WORD_LENGTH * words.size()
            || words.stream().filter(word -> countVowels(word) == 0).count() >= 2);
  }

  private static long countVowels(String word) {
    return word.chars().filter(letter -> "aeiouyAEIOUY".indexOf(letter) >= 0).count();
  }

  private static boolean isReadable(String segment) {
    if (segment.chars().allMatch(Character::isDigit)) {
      return segment.length() <= MAX_ID_DIGITS;
    } else if (segment.length() > MAX_IDENTIFIER_LENGTH
        || HEX_PATTERN.matcher(segment).matches()
        || !IDENTIFIER_PATTERN.matcher(segment).matches()) {
      return false;
    }
    List<String> words = WORD_PATTERN.matcher(segment).results().map(MatchResult::group).toList();
    int letterCount = words.stream().mapToInt(String::length).sum();
    return letterCount < MIN_TOKEN_LENGTH
        || (Character.isLetter(segment.charAt(0))
            && countVowels(segment) >= MIN_VOWEL_FRACTION * letterCount
            && words.stream().allMatch(SecretMasker::isPronounceable));
  }

  private static boolean isPronounceable(String word) {
    return word.length() <= MAX_WORD_LENGTH
        && (word.length() <= 4 || countVowels(word) * 5 >= word.length())
        && !CONSONANT_RUN_PATTERN.matcher(word).find();
  }

  private static String maskToken(String token) {
    int prefixLength =
        Math.min(MAX_PREFIX_LENGTH, token.length() / CHARACTERS_PER_PREFIX_CHARACTER);
    return token.substring(0, prefixLength) + MASK;
  }

  private static String replaceAll(
      Pattern pattern, String text, UnaryOperator<String> replacement) {
    return pattern
        .matcher(text)
        .replaceAll(match -> Matcher.quoteReplacement(replacement.apply(match.group())));
  }
}
