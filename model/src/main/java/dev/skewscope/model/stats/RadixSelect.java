package dev.skewscope.model.stats;

/** Selection in linear time, also if most values are equal, where Commons Math's is slow. */
final class RadixSelect {
  private static final int RADIX = 256;

  private RadixSelect() {}

  /**
   * Returns the value at {@code rank}, where the largest has rank 0, among the first {@code length}
   * of {@code values}. They must not be negative, and are overwritten.
   */
  static long findValueAtRank(long[] values, int length, int rank) {
    int candidateCount = length;
    int candidateRank = rank;
    long differingBits;
    while ((differingBits = findDifferingBits(values, candidateCount)) != 0) {
      int shift = Math.max(0, Long.SIZE - Byte.SIZE - Long.numberOfLeadingZeros(differingBits));
      int[] counts = countDigits(values, candidateCount, shift);
      int digit = RADIX - 1;
      while (candidateRank >= counts[digit]) {
        candidateRank -= counts[digit--];
      }
      candidateCount = retainDigit(values, candidateCount, shift, digit);
    }
    return values[0];
  }

  private static long findDifferingBits(long[] values, int length) {
    long bits = 0;
    for (int index = 0; index < length; index++) {
      bits |= values[index] ^ values[0];
    }
    return bits;
  }

  private static int[] countDigits(long[] values, int length, int shift) {
    int[] counts = new int[RADIX];
    for (int index = 0; index < length; index++) {
      counts[getDigit(values[index], shift)]++;
    }
    return counts;
  }

  /** Moves the values with {@code digit} to the start of the array, and returns their count. */
  private static int retainDigit(long[] values, int length, int shift, int digit) {
    int count = 0;
    for (int index = 0; index < length; index++) {
      values[count] = values[index];
      count += getDigit(values[index], shift) == digit ? 1 : 0;
    }
    return count;
  }

  private static int getDigit(long value, int shift) {
    return (int) (value >>> shift) & (RADIX - 1);
  }
}
