package dev.skewscope.model.pattern;

/**
 * Classifies runs of ASCII letters and digits as ids or words. Masking a word is irreversible,
 * while {@link PatternGeneralizer} can still find an id that was kept, so an ambiguous run is a
 * word.
 */
final class TokenClassifier {
  enum Kind {
    WORD,
    /** A word with a long number in it, such as {@code order10482}. */
    NUMBERED,
    ID,
    /**
     * An id in mixed case. Base64 also has dashes and slashes, so adjacent runs may be part of it.
     */
    RANDOM_TOKEN
  }

  static final int DIGIT = 1;
  static final int LOWER_HEX = 2;
  static final int LOWER_OTHER = 4;
  static final int UPPER_HEX = 8;
  static final int UPPER_OTHER = 16;
  static final int LOWER = LOWER_HEX | LOWER_OTHER;
  static final int UPPER = UPPER_HEX | UPPER_OTHER;
  static final int HEX = DIGIT | LOWER_HEX | UPPER_HEX;

  /** Shorter numbers also end fixed parts: {@code v2}, {@code base64}, {@code sha256}. */
  private static final int MIN_ID_DIGITS = 4;

  private static final int MIN_HEX_LENGTH = 8;
  private static final int MAX_WORD_LENGTH = 48;
  private static final int VOWELS = 1 << 1 | 1 << 5 | 1 << 9 | 1 << 15 | 1 << 21 | 1 << 25;
  private static final byte[] CHAR_CLASSES = buildCharClassTable();

  private TokenClassifier() {}

  /** Returns one of the character class bits, or 0 for a byte that ends a run. */
  static int getCharClass(byte value) {
    return CHAR_CLASSES[value & 0xFF];
  }

  /** {@code classes} is the union of {@link #getCharClass} over the run. */
  static Kind classifyRun(byte[] key, int from, int to, int classes) {
    int length = to - from;
    if (classes == DIGIT || (length >= MIN_HEX_LENGTH && (classes & ~HEX) == 0)) {
      return Kind.ID;
    }
    boolean mixedCase = (classes & LOWER) != 0 && (classes & UPPER) != 0;
    Kind randomKind = mixedCase ? Kind.RANDOM_TOKEN : Kind.ID;
    boolean digits = (classes & DIGIT) != 0;
    if (length >= (mixedCase || digits ? 12 : 16) && !isPronounceable(key, from, to)) {
      return randomKind;
    }
    return digits ? classifyRunWithDigits(key, from, to, randomKind) : Kind.WORD;
  }

  /** Whether a run beside a token is more likely a word than a piece of that token. */
  static boolean isPlainWord(byte[] key, int from, int to) {
    int uppers = 0;
    for (int index = from; index < to; index++) {
      if (!SkeletonAlphabet.isLower(key[index]) && !SkeletonAlphabet.isUpper(key[index])) {
        return false;
      }
      uppers += SkeletonAlphabet.isUpper(key[index]) ? 1 : 0;
    }
    int length = to - from;
    return uppers == 0 ? length >= 3 : length >= 4 && (uppers == length || uppers * 4 <= length);
  }

  private static Kind classifyRunWithDigits(byte[] key, int from, int to, Kind randomKind) {
    int numbers = 0;
    int longestNumber = 0;
    int fragmentCount = 0;
    for (int index = from; index < to; ) {
      int start = index;
      boolean number = SkeletonAlphabet.isDigit(key[index]);
      while (index < to && SkeletonAlphabet.isDigit(key[index]) == number) {
        index++;
      }
      if (number) {
        numbers++;
        longestNumber = Math.max(longestNumber, index - start);
      } else if (!isPlainWord(key, start, index)) {
        fragmentCount++;
      }
      if (numbers > 3) {
        return randomKind;
      }
    }
    int length = to - from;
    boolean versionLike = length < MIN_HEX_LENGTH && longestNumber == 1 && randomKind == Kind.ID;
    if (numbers > 1 && fragmentCount > 0 && !versionLike) {
      return randomKind;
    }
    return longestNumber >= MIN_ID_DIGITS ? Kind.NUMBERED : Kind.WORD;
  }

  /** Random letters have half the vowels of words, and change case twice as often as camel case. */
  private static boolean isPronounceable(byte[] key, int from, int to) {
    int letterCount = 0;
    int vowelCount = 0;
    int caseChanges = 0;
    int afterLower = 0;
    int uppers = 0;
    int consonantCount = 0;
    int maxConsonants = 0;
    // Branch-free arithmetic on ASCII bits, since a branch on a random letter is unpredictable.
    for (int index = from; index < to; index++) {
      int letter = key[index] >> 6;
      int vowel = letter & (VOWELS >>> (key[index] & 31));
      int upper = letter & ~(key[index] >> 5);
      letterCount += letter;
      vowelCount += vowel;
      uppers += upper;
      caseChanges += afterLower & upper;
      afterLower = letter - upper;
      consonantCount = (consonantCount + 1) * (letter - vowel);
      maxConsonants = Math.max(maxConsonants, consonantCount);
    }
    boolean fewVowels = vowelCount * 10 < letterCount * 3;
    boolean erraticCase =
        caseChanges >= 3 && (uppers * 5 >= letterCount * 2 || (fewVowels && caseChanges >= 4));
    return !erraticCase && !(fewVowels && maxConsonants >= 7) && letterCount <= MAX_WORD_LENGTH;
  }

  private static byte[] buildCharClassTable() {
    byte[] classes = new byte[256];
    for (int character = '0'; character <= '9'; character++) {
      classes[character] = DIGIT;
    }
    for (int letter = 0; letter < 26; letter++) {
      classes['a' + letter] = (byte) (letter < 6 ? LOWER_HEX : LOWER_OTHER);
      classes['A' + letter] = (byte) (letter < 6 ? UPPER_HEX : UPPER_OTHER);
    }
    return classes;
  }
}
