package dev.skewscope.collectors.rdb.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Reads RDB strings, which are plain, integer-encoded or LZF-compressed, into a reused buffer. */
final class RdbStringReader {
  /** The largest string that is kept in memory, such as a key name. */
  static final int MAX_RETAINED_BYTES = 16 << 20;

  private static final int INTEGER_8 = 0xc0;
  private static final int LZF = 0xc3;

  private final RdbInput in;
  private byte[] buffer = new byte[256];

  RdbStringReader(RdbInput in) {
    this.in = in;
  }

  /** The content of the last string that was read. */
  byte[] getBuffer() {
    return buffer;
  }

  /** Skips a string, and returns its decoded length. */
  long skipString() {
    int firstByte = in.readByte();
    if (firstByte >= INTEGER_8) {
      return readContent(firstByte, 0, 0);
    }
    long length = in.decodeLength(firstByte);
    in.skipBytes(length);
    return length;
  }

  /** Reads a whole string, and returns its length. {@code description} is for the error message. */
  int readString(String description) {
    long length = readPrefix(0, 1);
    if (length > MAX_RETAINED_BYTES) {
      throw in.createError(
          "%s has %d bytes, over the limit of %d"
              .formatted(description, length, MAX_RETAINED_BYTES));
    }
    return (int) length;
  }

  /**
   * Consumes a string, and returns its decoded length. Keeps its first {@code prefixBytes}, or all
   * of it if {@code minWholeBytes} is not 0 and the length is from that to {@link
   * #MAX_RETAINED_BYTES}.
   */
  long readPrefix(int prefixBytes, int minWholeBytes) {
    return readContent(in.readByte(), prefixBytes, minWholeBytes);
  }

  /** Like {@link #readPrefix}, but keeps nothing of a compressed string, which is never short. */
  long readUncompressedPrefix(int prefixBytes) {
    int firstByte = in.readByte();
    return readContent(firstByte, firstByte == LZF ? 0 : prefixBytes, 0);
  }

  private long readContent(int firstByte, int prefixBytes, int minWholeBytes) {
    if (firstByte >= INTEGER_8 && firstByte < LZF) {
      byte[] digits =
          Long.toString(in.readLittleEndian(1 << (firstByte - INTEGER_8))).getBytes(US_ASCII);
      System.arraycopy(digits, 0, buffer, 0, digits.length);
      return digits.length;
    }
    long storedBytes = firstByte == LZF ? in.readLength() : in.decodeLength(firstByte);
    long length = firstByte == LZF ? in.readLength() : storedBytes;
    boolean isWhole = minWholeBytes > 0 && length >= minWholeBytes && length <= MAX_RETAINED_BYTES;
    int retained = (int) (isWhole ? length : Math.min(length, prefixBytes));
    if (retained > buffer.length) {
      buffer = new byte[retained];
    }
    long end = in.getOffset() + storedBytes;
    if (firstByte == LZF) {
      decompressLzf(retained, end);
    } else {
      in.readBytes(buffer, retained);
    }
    in.skipBytes(end - in.getOffset());
    return length;
  }

  /** Decodes the first {@code length} bytes of the LZF data that ends at offset {@code end}. */
  private void decompressLzf(int length, long end) {
    int index = 0;
    while (index < length) {
      int control = in.readByte();
      if (control < 32) {
        for (int stop = Math.min(length, index + control + 1); index < stop; index++) {
          buffer[index] = (byte) in.readByte();
        }
      } else {
        int count = ((control >> 5) == 7 ? 7 + in.readByte() : control >> 5) + 2;
        int distance = ((control & 31) << 8 | in.readByte()) + 1;
        if (distance > index) {
          throw in.createError("an LZF back reference is out of range");
        }
        for (int stop = Math.min(length, index + count); index < stop; index++) {
          buffer[index] = buffer[index - distance];
        }
      }
      if (in.getOffset() > end) {
        throw in.createError("LZF data is shorter than its declared length");
      }
    }
  }
}
