package dev.skewscope.collectors.rdb.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The CRC-64/Jones checksum of RDB files, computed by slicing-by-16. */
final class Crc64 {
  private static final long REFLECTED_POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);
  private static final int SLICE_COUNT = 16;
  private static final long[] TABLE = createTable();
  private static final VarHandle LONG_VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Crc64() {}

  /** Returns {@code checksum} updated with the first {@code length} bytes of {@code bytes}. */
  static long update(long checksum, byte[] bytes, int length) {
    long crc = checksum;
    int index = 0;
    for (; index <= length - SLICE_COUNT; index += SLICE_COUNT) {
      long first = crc ^ (long) LONG_VIEW.get(bytes, index);
      long second = (long) LONG_VIEW.get(bytes, index + Long.BYTES);
      // The terms of the second word come first, since they do not depend on the previous step.
      crc =
          lookUpByte(second, 7)
              ^ lookUpByte(second >>> 8, 6)
              ^ lookUpByte(second >>> 16, 5)
              ^ lookUpByte(second >>> 24, 4)
              ^ lookUpByte(second >>> 32, 3)
              ^ lookUpByte(second >>> 40, 2)
              ^ lookUpByte(second >>> 48, 1)
              ^ lookUpByte(second >>> 56, 0)
              ^ lookUpByte(first, 15)
              ^ lookUpByte(first >>> 8, 14)
              ^ lookUpByte(first >>> 16, 13)
              ^ lookUpByte(first >>> 24, 12)
              ^ lookUpByte(first >>> 32, 11)
              ^ lookUpByte(first >>> 40, 10)
              ^ lookUpByte(first >>> 48, 9)
              ^ lookUpByte(first >>> 56, 8);
    }
    for (; index < length; index++) {
      crc = lookUpByte(crc ^ bytes[index], 0) ^ (crc >>> 8);
    }
    return crc;
  }

  /** Returns the CRC of the low byte of {@code value}, followed by {@code zeroCount} zero bytes. */
  private static long lookUpByte(long value, int zeroCount) {
    return TABLE[(zeroCount << 8) + ((int) value & 0xff)];
  }

  private static long[] createTable() {
    long[] table = new long[SLICE_COUNT << 8];
    for (int index = 0; index < table.length; index++) {
      long crc = index < 256 ? index : table[index - 256];
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc >>> 1) ^ (-(crc & 1) & REFLECTED_POLYNOMIAL);
      }
      table[index] = crc;
    }
    return table;
  }
}
