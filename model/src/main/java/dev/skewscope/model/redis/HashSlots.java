package dev.skewscope.model.redis;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Redis Cluster's mapping of keys to slots. */
public final class HashSlots {
  public static final int COUNT = 16_384;

  private static final long LOW_BITS = 0x0101_0101_0101_0101L;
  private static final long HIGH_BITS = LOW_BITS << 7;
  private static final VarHandle LONG_VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final char[] CRC16_XMODEM = buildCrcTable();

  private HashSlots() {}

  public static int of(byte[] key) {
    return of(key, 0, key.length);
  }

  public static int of(byte[] bytes, int offset, int length) {
    return of(bytes, offset, length, findTag(bytes, offset, length));
  }

  /** The slot of a key whose {@link #findTag} is already known. */
  public static int of(byte[] bytes, int offset, int length, long tag) {
    return (tag < 0
            ? crc16(bytes, offset, length)
            : crc16(bytes, getTagOffset(tag), getTagLength(tag)))
        % COUNT;
  }

  /**
   * Returns the range of the key's hash tag, or a negative number if it has none. The range is
   * packed for {@link #getTagOffset} and {@link #getTagLength} to avoid an allocation for every
   * key.
   */
  public static long findTag(byte[] bytes, int offset, int length) {
    return findTag(bytes, offset, length, (byte) '{', (byte) '}');
  }

  /** Overload for other delimiters, which proxies allow. An empty tag counts as no tag. */
  public static long findTag(byte[] bytes, int offset, int length, byte openDelimiter, byte close) {
    int end = offset + length;
    int start = indexOf(bytes, offset, end, openDelimiter) + 1;
    int tagEnd = indexOf(bytes, start, end, close);
    return tagEnd < end && tagEnd > start ? packTagRange(start, tagEnd) : -1;
  }

  public static long packTagRange(int start, int tagEnd) {
    return (long) start << 32 | (tagEnd - start);
  }

  public static int getTagOffset(long tag) {
    return (int) (tag >>> 32);
  }

  public static int getTagLength(long tag) {
    return (int) tag;
  }

  /** Processes eight bytes per step (slicing-by-8), since dependent table lookups are slow. */
  public static int crc16(byte[] bytes, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    // Leading zero bytes do not change this CRC, so the first word is padded with them.
    int padding = -length & (Long.BYTES - 1);
    int crc = computeWordCrc(readWord(bytes, offset) << (Byte.SIZE * padding));
    for (int index = Long.BYTES - padding; index < length; index += Long.BYTES) {
      crc = computeWordCrc(readWord(bytes, offset + index) ^ Character.reverseBytes((char) crc));
    }
    return crc;
  }

  /** The CRC with the two bytes that were last shifted out of it, which twemproxy keeps. */
  public static int computeCrc16Register(byte[] bytes, int offset, int length) {
    int prefixLength = Math.max(0, length - 2);
    int crc = crc16(bytes, offset, prefixLength);
    for (int index = prefixLength; index < length; index++) {
      crc = (crc << 8) ^ computeCrc((crc >>> 8) ^ bytes[offset + index], 0);
    }
    return crc;
  }

  private static int computeWordCrc(long word) {
    int low = (int) word;
    int high = (int) (word >>> 32);
    return computeCrc(low, 7)
        ^ computeCrc(low >>> 8, 6)
        ^ computeCrc(low >>> 16, 5)
        ^ computeCrc(low >>> 24, 4)
        ^ computeCrc(high, 3)
        ^ computeCrc(high >>> 8, 2)
        ^ computeCrc(high >>> 16, 1)
        ^ computeCrc(high >>> 24, 0);
  }

  /** The CRC of the low byte of {@code value}, followed by {@code zeros} zero bytes. */
  private static int computeCrc(int value, int zeros) {
    return CRC16_XMODEM[(zeros << 8) + (value & 0xFF)];
  }

  /** Returns the first index of {@code target}, or {@code end}. */
  public static int indexOf(byte[] bytes, int from, int end, byte target) {
    long pattern = (target & 0xFFL) * LOW_BITS;
    for (int index = from; index < end; index += Long.BYTES) {
      long difference = readWord(bytes, index) ^ pattern;
      // The lowest set bit is in the first zero byte of difference.
      long matches = (difference - LOW_BITS) & ~difference & HIGH_BITS;
      if (matches != 0) {
        return Math.min(end, index + (Long.numberOfTrailingZeros(matches) >>> 3));
      }
    }
    return end;
  }

  /** Reads eight bytes as a little-endian word, with zeros for those past the array's end. */
  private static long readWord(byte[] bytes, int index) {
    return index <= bytes.length - Long.BYTES
        ? (long) LONG_VIEW.get(bytes, index)
        : readPartialWord(bytes, index);
  }

  private static long readPartialWord(byte[] bytes, int from) {
    long word = 0;
    for (int index = bytes.length - 1; index >= from; index--) {
      word = word << Byte.SIZE | (bytes[index] & 0xFF);
    }
    return word;
  }

  private static char[] buildCrcTable() {
    char[] table = new char[Long.BYTES * 256];
    for (int value = 0; value < table.length; value++) {
      int crc = value < 256 ? value << 8 : table[value - 256];
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ 0x1021;
      }
      table[value] = (char) crc;
    }
    return table;
  }
}
