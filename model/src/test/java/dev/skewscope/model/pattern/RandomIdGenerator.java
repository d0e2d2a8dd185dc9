package dev.skewscope.model.pattern;

import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Fills the placeholders of a key template, such as {@code user:<name>:post:<int>}, with random
 * ids.
 */
final class RandomIdGenerator {
  private static final Pattern PLACEHOLDER_PATTERN = Pattern.compile("<([a-zA-Z]+)(\\d*)>");
  private static final String LOWER = "abcdefghijklmnopqrstuvwxyz";
  private static final String LETTERS = LOWER + LOWER.toUpperCase(Locale.ROOT);
  private static final String[] SYLLABLES =
      "an bel cor da el fin gor ha is jo ka lu mi nor ol pe ra si tan ul ve wil ya zed".split(" ");
  private static final String[] WORDS =
      """
      how to the best new top why what your a of for in with guide tips rice garden winter travel
      cheap review home music paint running shoes coffee bread ocean budget plan city night small
      family easy quick ways learn build market history future product photo game team world\
      """
          .split("\\s+");

  private final SplittableRandom random;

  RandomIdGenerator(long seed) {
    random = new SplittableRandom(seed);
  }

  /**
   * Returns a key in {@code KeyEscaping} form. A number in a placeholder is a length or a
   * cardinality.
   */
  String fillTemplate(String template) {
    return PLACEHOLDER_PATTERN
        .matcher(template)
        .replaceAll(placeholder ->
            Matcher.quoteReplacement(
                generateId(
                    placeholder.group(1),
                    placeholder.group(2).isEmpty() ? 0 : Integer.parseInt(placeholder.group(2)))));
  }

  private String generateId(String kind, int size) {
    return switch (kind) {
      case "int" -> Integer.toString(random.nextInt(size == 0 ? 10_000_000 : size));
      case "long" -> Long.toString(random.nextLong());
      case "hex" -> generateString("0123456789abcdef", size);
      case "HEX" -> generateString("0123456789ABCDEF", size);
      case "uuid" -> new UUID(random.nextLong(), random.nextLong()).toString();
      case "ulid" -> "01HV" + generateString("0123456789ABCDEFGHJKMNPQRSTVWXYZ", 22);
      case "alnum" -> generateString(LETTERS + "0123456789", size);
      case "loweralnum" -> generateString(LOWER + "0123456789", size);
      case "letters" -> generateString(LETTERS, size);
      case "lower" -> generateString(LOWER, size);
      case "UPPER" -> generateString(LOWER, size).toUpperCase(Locale.ROOT);
      case "base" -> Base64.getEncoder().encodeToString(generateBytes(size));
      case "baseurl" -> Base64.getUrlEncoder().withoutPadding().encodeToString(generateBytes(size));
      case "binary" -> HexFormat.of().withPrefix("\\x").formatHex(generateBytes(size));
      case "noise" ->
          joinRepeated(size, "", () -> "\\x" + Integer.toHexString(random.nextInt(33, 127)));
      case "date" ->
          LocalDate.ofEpochDay(19_000 + random.nextInt(size == 0 ? 900 : size)).toString();
      case "time" -> fillTemplate("<date>T1<int10>:3<int10>:0<int10>Z");
      case "ip" -> fillTemplate("<int256>.<int256>.<int256>.<int256>");
      case "ipv" ->
          fillTemplate(
              random.nextBoolean() ? "2001:db8::<hex4>:<hex2>" : "2a02" + ":<hex4>".repeat(7));
      case "mac" -> joinRepeated(6, ":", () -> fillTemplate("<hex2>"));
      case "geo" -> String.format(Locale.ROOT, "%.4f", random.nextDouble(-90, 90));
      case "name" -> generateName(random.nextInt(size == 0 ? 5_000_000 : size));
      case "zipfname" -> generateName((int) Math.pow(size, random.nextDouble()));
      case "handle" ->
          fillTemplate(
              pickRandom(
                  "<name>",
                  "<name><int100>",
                  "<name300>_<name>",
                  "<name300>.<name900>",
                  "<name><int9999>"));
      case "email" ->
          fillTemplate(
              "<handle>@"
                  + pickRandom(
                      "example.com", "mail.example.org", "ex-ample.co.uk", "<name>.example"));
      case "word" -> WORDS[(int) Math.pow(WORDS.length + 1, random.nextDouble()) - 1];
      case "slug" -> joinRepeated(random.nextInt(3, 7), "-", () -> fillTemplate("<word>"));
      case "query" ->
          joinRepeated(
              random.nextInt(1, 5), " ", () -> fillTemplate(pickRandom("<word>", "<name>")));
      case "path" ->
          joinRepeated(
              random.nextInt(1, 7),
              "/",
              () -> fillTemplate(pickRandom("<name>", "<slug>", "<int>")));
      case "han" -> joinRepeated(size, "", () -> Character.toString(0x4E00 + random.nextInt(3000)));
      case "code" -> generateCode(random.nextInt(size));
      default -> throw new IllegalArgumentException(kind);
    };
  }

  private static String generateName(int number) {
    StringBuilder name = new StringBuilder();
    for (long remainder = number * 7L + 600; remainder > 0; remainder /= SYLLABLES.length) {
      name.append(SYLLABLES[(int) (remainder % SYLLABLES.length)]);
    }
    return name.toString();
  }

  private static String generateCode(int number) {
    return "" + LOWER.charAt(number * 7 % 26) + LOWER.charAt((number * 3 + number / 26) % 26);
  }

  private String pickRandom(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String generateString(String alphabet, int length) {
    return joinRepeated(length, "", () -> "" + alphabet.charAt(random.nextInt(alphabet.length())));
  }

  private static String joinRepeated(int count, String separator, Supplier<String> part) {
    return IntStream.range(0, count).mapToObj(_ -> part.get()).collect(joining(separator));
  }

  private byte[] generateBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
