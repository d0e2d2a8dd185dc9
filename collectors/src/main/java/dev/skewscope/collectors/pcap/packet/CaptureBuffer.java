package dev.skewscope.collectors.pcap.packet;

import dev.skewscope.model.error.BadInputException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A sliding window over a capture stream. Offsets are relative to the current record. */
final class CaptureBuffer {
  /** The largest record, as in libpcap. */
  static final int MAX_RECORD_BYTES = 16 << 20;

  private final String inputName;
  private final InputStream in;
  private ByteBuffer window = ByteBuffer.allocate(512 << 10);
  private int start;
  private int end;
  private long streamPosition;
  private boolean isTruncated;

  CaptureBuffer(String inputName, InputStream in) {
    this.inputName = inputName;
    this.in = in;
  }

  /** Buffers {@code byteCount} bytes of the current record. Returns false at the end of input. */
  boolean fill(int byteCount) throws IOException {
    if (end - start >= byteCount) {
      return true;
    }
    ByteBuffer target =
        byteCount > window.capacity()
            ? ByteBuffer.allocate(2 * byteCount).order(window.order())
            : window;
    System.arraycopy(window.array(), start, target.array(), 0, end - start);
    window = target;
    end -= start;
    start = 0;
    try {
      while (end < byteCount) {
        int readCount = in.read(window.array(), end, window.capacity() - end);
        if (readCount < 0) {
          isTruncated |= end > 0;
          return false;
        }
        end += readCount;
      }
      return true;
    } catch (EOFException _) {
      // Ctrl-C leaves the output of "tcpdump -w - | gzip" without its trailer.
      isTruncated = true;
      return false;
    }
  }

  /** Moves to the next record. The skipped bytes stay readable until the next {@link #fill}. */
  void advance(int byteCount) {
    start += byteCount;
    streamPosition += byteCount;
  }

  void setByteOrder(ByteOrder order) {
    window.order(order);
  }

  int getByte(int offset) {
    return Byte.toUnsignedInt(window.get(start + offset));
  }

  int getShort(int offset) {
    return Short.toUnsignedInt(window.getShort(start + offset));
  }

  int getInt(int offset) {
    return window.getInt(start + offset);
  }

  long getUnsignedInt(int offset) {
    return Integer.toUnsignedLong(getInt(offset));
  }

  long getLong(int offset) {
    return window.getLong(start + offset);
  }

  int getBigEndianInt(int offset) {
    int value = getInt(offset);
    return window.order().equals(ByteOrder.BIG_ENDIAN) ? value : Integer.reverseBytes(value);
  }

  Packet createPacket(int linkType, long micros, int offset, int capturedLength, long length) {
    return new Packet(
        linkType,
        micros,
        window.array(),
        start + offset,
        capturedLength,
        Math.clamp(length, capturedLength, MAX_RECORD_BYTES));
  }

  /** Whether the input ended inside a record. */
  boolean isTruncated() {
    return isTruncated;
  }

  BadInputException createCorruptionError(String cause) {
    return new BadInputException(
        inputName + " is corrupt at byte " + streamPosition + ": " + cause + ".");
  }
}
