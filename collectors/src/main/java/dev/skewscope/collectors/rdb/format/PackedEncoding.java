package dev.skewscope.collectors.rdb.format;

/** The encodings that store a collection in one string. */
enum PackedEncoding {
  ZIPMAP(0, 1, 254),
  ZIPLIST(8, 2, 65_535),
  LISTPACK(4, 2, 65_535),
  INTSET(4, 4, Integer.MAX_VALUE);

  /** The length of the longest header. */
  static final int HEADER_BYTES = 10;

  private final int countOffset;
  private final int countBytes;

  /** From this value, the header's count is only a lower bound. */
  private final int saturatedCount;

  PackedEncoding(int countOffset, int countBytes, int saturatedCount) {
    this.countOffset = countOffset;
    this.countBytes = countBytes;
    this.saturatedCount = saturatedCount;
  }

  /** The length from which the header's count can be saturated, or 0 if it cannot. */
  int getMinSaturatedBytes() {
    return this == INTSET ? 0 : 2 * saturatedCount;
  }

  /**
   * Returns the entry count, or -1 if the data is malformed. {@code bytes} has the header, and all
   * {@code length} bytes if that is from {@link #getMinSaturatedBytes} to the retention limit.
   * Above that limit, the result may be a lower bound.
   */
  long countEntries(byte[] bytes, long length) {
    if (length < countOffset + countBytes) {
      return -1;
    }
    long count = readUnsigned(bytes, countOffset, countBytes);
    if (count < saturatedCount || length > RdbStringReader.MAX_RETAINED_BYTES) {
      return count <= length ? count : -1;
    } else if (this == INTSET || length < getMinSaturatedBytes()) {
      // Deletions leave a saturated count, so a short value can have one too.
      return this == INTSET ? -1 : estimateEntries(length);
    }
    try {
      long offset = (long) countOffset + countBytes;
      for (count = 0; offset < length && bytes[(int) offset] != -1; count++) {
        offset += measureEntry(bytes, (int) offset);
      }
      return offset == length - 1 ? count : -1;
    } catch (IndexOutOfBoundsException _) {
      return -1;
    }
  }

  /** An upper bound, since an entry has at least two bytes. */
  private static long estimateEntries(long length) {
    return length / 2;
  }

  private long measureEntry(byte[] bytes, int offset) {
    return switch (this) {
      case ZIPMAP -> measureZipmapPair(bytes, offset);
      case ZIPLIST -> measureZiplistEntry(bytes, offset);
      case LISTPACK, INTSET -> measureListpackEntry(bytes, offset);
    };
  }

  private static long measureListpackEntry(byte[] bytes, int offset) {
    int first = bytes[offset] & 0xff;
    long size =
        switch (first >> 4) {
          case 8, 9, 10, 11 -> 1 + (first & 0x3f);
          case 12, 13 -> 2;
          case 14 -> 2 + ((first & 15) << 8 | (bytes[offset + 1] & 0xff));
          case 15 ->
              first == 0xf0
                  ? 5 + readUnsigned(bytes, offset + 1, 4)
                  : first == 0xf4 ? 9 : first - 0xee;
          default -> 1;
        };
    return size + (size <= 127 ? 1 : size < 16_383 ? 2 : size < 2_097_151 ? 3 : 4);
  }

  private static long measureZiplistEntry(byte[] bytes, int offset) {
    int previousLengthBytes = bytes[offset] == -2 ? 5 : 1;
    int start = offset + previousLengthBytes;
    int first = bytes[start] & 0xff;
    long size =
        switch (first >> 4) {
          case 0, 1, 2, 3 -> 1 + first;
          case 4, 5, 6, 7 -> 2 + ((first & 0x3f) << 8 | (bytes[start + 1] & 0xff));
          case 12 -> 3;
          case 13 -> 5;
          case 14 -> 9;
          case 15 -> first == 0xf0 ? 4 : first == 0xfe ? 2 : 1;
          default ->
              5
                  + Integer.toUnsignedLong(
                      Integer.reverseBytes((int) readUnsigned(bytes, start + 1, 4)));
        };
    return previousLengthBytes + size;
  }

  private static long measureZipmapPair(byte[] bytes, int offset) {
    long fieldBytes = measureZipmapString(bytes, offset);
    int valueOffset = (int) (offset + fieldBytes);
    int freeBytes = bytes[valueOffset + (bytes[valueOffset] == -2 ? 5 : 1)] & 0xff;
    return fieldBytes + measureZipmapString(bytes, valueOffset) + 1 + freeBytes;
  }

  private static long measureZipmapString(byte[] bytes, int offset) {
    return bytes[offset] == -2
        ? 5 + readUnsigned(bytes, offset + 1, 4)
        : 1 + (bytes[offset] & 0xff);
  }

  private static long readUnsigned(byte[] bytes, int offset, int byteCount) {
    long value = 0;
    for (int index = byteCount - 1; index >= 0; index--) {
      value = value << 8 | (bytes[offset + index] & 0xff);
    }
    return value;
  }
}
