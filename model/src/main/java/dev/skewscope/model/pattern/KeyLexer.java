package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Converts a key to its skeleton, using only the key's own bytes. It runs for every key, in one
 * pass and into a reused buffer. Not thread-safe.
 */
final class KeyLexer {
  /** A skeleton depends only on this many bytes of its key, and on whether the key is longer. */
  static final int MAX_KEY_BYTES = 1000;

  static final int MAX_SKELETON_LENGTH = 200;
  private static final int JAVA_LENGTH_BYTES = 2;
  private static final byte ID = (byte) SkeletonAlphabet.ID;

  /** Holds the skeleton until the next call. */
  final byte[] output = new byte[MAX_KEY_BYTES + 1];

  private int size;

  /** The position in the skeleton where the latest random token ends, or -1. */
  private int tokenEnd;

  /** Whether the rest of the key is known to hold no binary data. */
  private boolean remainderIsText;

  String toSkeleton(byte[] key) {
    return new String(output, 0, lex(key, 0, key.length), ISO_8859_1);
  }

  /** Writes the skeleton to {@code output} and returns its length. */
  int lex(byte[] key, int offset, int length) {
    int end = offset + Math.min(length, MAX_KEY_BYTES);
    for (int trimmedBytes = 0;
        length > MAX_KEY_BYTES && trimmedBytes < 3 && (key[end] & 0xC0) == 0x80;
        trimmedBytes++) {
      end--;
    }
    size = 0;
    tokenEnd = -1;
    remainderIsText = false;
    int index = lexVersionPrefix(key, offset, end);
    while (index < end) {
      int from = index;
      int runStartSize = size;
      int classes = 0;
      int next;
      while (index < end && (next = TokenClassifier.getCharClass(key[index])) != 0) {
        classes |= next;
        output[runStartSize++] = key[index++];
      }
      if ((classes & ~TokenClassifier.LOWER_HEX) == TokenClassifier.LOWER_OTHER
          && index - from < 16
          && tokenEnd < 0) {
        size = runStartSize;
      } else if (index > from) {
        index = lexRun(key, from, index, end, classes);
      }
      if (index < end && key[index] == ':' && tokenEnd < 0) {
        output[size++] = key[index++];
      } else if (index < end && TokenClassifier.getCharClass(key[index]) == 0) {
        index = lexSymbol(key, index, end);
      }
    }
    endSegment();
    if (size > MAX_SKELETON_LENGTH || length > MAX_KEY_BYTES) {
      truncateSkeleton();
    }
    return size;
  }

  /** Django starts every key with its cache's version, as in {@code :1:}. */
  private int lexVersionPrefix(byte[] key, int from, int end) {
    if (from == end || key[from] != ':') {
      return from;
    }
    int matchEnd = IdFormatMatchers.matchFormat(key, from, end, ":0:");
    size = matchEnd - from;
    System.arraycopy(key, from, output, 0, size);
    return matchEnd;
  }

  /**
   * Classifies an alphanumeric run that is already copied to the end of the skeleton. Returns the
   * next position.
   */
  private int lexRun(byte[] key, int from, int to, int end, int classes) {
    if ((classes & ~TokenClassifier.HEX) == 0 && to < end && (key[to] == '-' || key[to] == ':')) {
      int matchEnd = IdFormatMatchers.matchGroupedId(key, from, end, to - from);
      if (matchEnd > from) {
        appendId();
        return matchEnd;
      }
    }
    if (followsRandomToken() && !TokenClassifier.isPlainWord(key, from, to)) {
      size = tokenEnd;
      return to;
    }
    int hashStart =
        (classes & ~TokenClassifier.HEX) == 0
            ? to
            : IdFormatMatchers.findHashAfterWord(key, from, to, end);
    if (hashStart < to) {
      size += hashStart - from;
      output[size++] = ID;
      return Math.max(to, IdFormatMatchers.matchUuid(key, hashStart, end));
    }
    switch (TokenClassifier.classifyRun(key, from, to, classes)) {
      case WORD -> size += to - from;
      case NUMBERED -> appendNumberedWord(key, from, to);
      case ID -> appendId();
      case RANDOM_TOKEN -> appendRandomToken();
    }
    return to;
  }

  private void appendNumberedWord(byte[] key, int from, int to) {
    for (int index = from; index < to; index++) {
      if (!SkeletonAlphabet.isDigit(key[index])) {
        output[size++] = key[index];
      } else if (index == from || !SkeletonAlphabet.isDigit(key[index - 1])) {
        output[size++] = ID;
      }
    }
  }

  /** Dates, IPv4 addresses, decimals and signed numbers are one id each. */
  private void appendId() {
    byte before = size == 0 ? 0 : output[size - 1];
    if ((before == '-' || before == '+') && (size == 1 || startsValue(output[size - 2] & 0xFF))) {
      size--;
    }
    if (size > 1
        && output[size - 2] == ID
        && (output[size - 1] == '-' || output[size - 1] == '.')) {
      size--;
    }
    if (size == 0 || output[size - 1] != ID) {
      output[size++] = ID;
    }
  }

  private static boolean startsValue(int before) {
    return !SkeletonAlphabet.isText(before) && before != SkeletonAlphabet.ID && before != '-';
  }

  /** Also removes the token's earlier fragments, which precede a dash or a slash in it. */
  private void appendRandomToken() {
    while (true) {
      int joinersStart = size;
      while (joinersStart > 0 && isTokenJoiner(output[joinersStart - 1])) {
        joinersStart--;
      }
      int fragmentStart = joinersStart;
      boolean upper = false;
      while (fragmentStart > 0
          && (output[fragmentStart - 1] == ID
              || SkeletonAlphabet.isAlphanumeric(output[fragmentStart - 1]))) {
        upper |= SkeletonAlphabet.isUpper(output[--fragmentStart]);
      }
      boolean word = !upper || TokenClassifier.isPlainWord(output, fragmentStart, joinersStart);
      if (joinersStart == size
          || (fragmentStart < joinersStart && word && output[fragmentStart] != ID)) {
        size = Math.min(size, joinersStart + 1);
        break;
      }
      size = fragmentStart;
    }
    appendId();
    tokenEnd = size;
  }

  private boolean followsRandomToken() {
    int index = size;
    while (tokenEnd >= 0 && index > tokenEnd && isTokenJoiner(output[index - 1])) {
      index--;
    }
    return index == tokenEnd;
  }

  private static boolean isTokenJoiner(byte value) {
    return value == '-' || value == '_' || value == '/' || value == '+' || value == '.';
  }

  private void endSegment() {
    size = followsRandomToken() ? tokenEnd : size;
    tokenEnd = -1;
  }

  /** Handles a byte that is not an ASCII letter or digit. Returns the next position. */
  private int lexSymbol(byte[] key, int index, int end) {
    int character = key[index] & 0xFF;
    int matchEnd = index;
    if (character == '@' && size > 0) {
      matchEnd = lexEmail(key, index, end);
    } else if (character == '=' && followsRandomToken()) {
      matchEnd = index + 1;
    } else if ((character < ' ' || character >= 0x7F) && !remainderIsText) {
      matchEnd = lexJavaSerializationHeader(key, index, end);
      matchEnd = matchEnd > index ? matchEnd : lexBinaryId(key, index, end);
    }
    if (matchEnd > index) {
      return matchEnd;
    }
    if (character == 0xC2 || character == 0xE2 || character == 0xE3 || character == 0xEF) {
      matchEnd = lexWideSeparator(key, index, end);
      if (matchEnd > index) {
        return matchEnd;
      }
    }
    if (SkeletonAlphabet.isSegmentSeparator(character)) {
      endSegment();
    }
    output[size++] = key[index];
    return index + 1;
  }

  private int lexWideSeparator(byte[] key, int index, int end) {
    for (int separatorIndex = 0;
        separatorIndex < SkeletonAlphabet.WIDE_SEPARATORS.size();
        separatorIndex++) {
      int matchEnd =
          IdFormatMatchers.matchFormat(
              key, index, end, SkeletonAlphabet.WIDE_SEPARATORS.get(separatorIndex));
      if (matchEnd > index) {
        endSegment();
        output[size++] = (byte) (SkeletonAlphabet.FIRST_WIDE_SEPARATOR + separatorIndex);
        return matchEnd;
      }
    }
    return index;
  }

  private int lexEmail(byte[] key, int index, int end) {
    int matchEnd = IdFormatMatchers.matchDomain(key, index + 1, end);
    int start = size;
    while (start > 0 && isEmailLocalPart(output[start - 1] & 0xFF)) {
      start--;
    }
    if (matchEnd == index + 1 || start == size) {
      return index;
    }
    // In reset_ann.lee@example.com, only the dictionary shows where the address starts.
    size =
        start > 0
            ? start
            : KeyTokenDictionary.findKnownPrefixLength(new String(output, 0, size, ISO_8859_1));
    tokenEnd = -1;
    output[size++] = ID;
    return matchEnd;
  }

  private static boolean isEmailLocalPart(int character) {
    return SkeletonAlphabet.isText(character)
        || character == SkeletonAlphabet.ID
        || "._-+'".indexOf(character) >= 0;
  }

  /** Spring's default serializer puts a header before the key, with a length that varies. */
  private int lexJavaSerializationHeader(byte[] key, int index, int end) {
    int stringStart =
        IdFormatMatchers.matchFormat(key, index, end, SkeletonAlphabet.JAVA_STRING_HEADER)
            + JAVA_LENGTH_BYTES;
    int classNameStart =
        IdFormatMatchers.matchFormat(key, index, end, SkeletonAlphabet.JAVA_OBJECT_HEADER)
            + JAVA_LENGTH_BYTES;
    if (Math.max(stringStart, classNameStart) == index + JAVA_LENGTH_BYTES
        || Math.max(stringStart, classNameStart) > end) {
      return index;
    }
    endSegment();
    if (stringStart > classNameStart) {
      output[size++] = (byte) SkeletonAlphabet.JAVA_STRING;
      return stringStart;
    }
    output[size++] = (byte) SkeletonAlphabet.JAVA_OBJECT;
    int nameEnd = Math.min(end, classNameStart + (key[classNameStart - 1] & 0xFF));
    for (int next = classNameStart; next < nameEnd && key[next] > ' '; next++) {
      output[size++] = key[next];
    }
    output[size++] = (byte) SkeletonAlphabet.REST;
    return end;
  }

  /**
   * A binary id may start and end with printable bytes, so it extends to the nearest word on each
   * side.
   */
  private int lexBinaryId(byte[] key, int index, int end) {
    int matchEnd = IdFormatMatchers.matchBinary(key, index, end);
    remainderIsText = true;
    if (matchEnd == index) {
      return index;
    }
    while (size > 0 && !endsInPrefix()) {
      size--;
    }
    tokenEnd = -1;
    output[size++] = ID;
    int suffixStart = end;
    for (int backwardIndex = end - 1;
        backwardIndex >= matchEnd && isInSuffix(key[backwardIndex]);
        backwardIndex--) {
      suffixStart =
          key[backwardIndex] == ':' && end - backwardIndex > 3 ? backwardIndex : suffixStart;
    }
    return suffixStart;
  }

  private boolean endsInPrefix() {
    int last = output[size - 1] & 0xFF;
    int start = size - 1;
    while (start > 0 && (SkeletonAlphabet.isLower(output[start - 1]) || output[start - 1] == ID)) {
      start--;
    }
    if (last == ':' || last == '}' || last == '|') {
      return start < size - 1 && (start == 0 || size - start > 2 || output[start] == ID);
    }
    return last == SkeletonAlphabet.JAVA_STRING || ("_-./".indexOf(last) >= 0 && size - start > 3);
  }

  private static boolean isInSuffix(byte value) {
    return SkeletonAlphabet.isLower(value)
        || SkeletonAlphabet.isDigit(value)
        || value == ':'
        || value == '_';
  }

  private void truncateSkeleton() {
    size = Math.min(size, MAX_SKELETON_LENGTH);
    while (size > 0
        && (SkeletonAlphabet.isText(output[size - 1] & 0xFF)
            || SkeletonAlphabet.isWildcard(output[size - 1] & 0xFF))) {
      size--;
    }
    output[size++] = (byte) SkeletonAlphabet.REST;
  }
}
