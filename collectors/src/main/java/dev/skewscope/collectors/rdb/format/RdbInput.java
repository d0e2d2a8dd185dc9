package dev.skewscope.collectors.rdb.format;

import java.io.EOFException;
import java.io.IOException;

/** Reads the bytes, integers and lengths of an RDB file, and tracks the offset and the checksum. */
final class RdbInput {
  private final ChunkReader reader;
  private ChunkReader.Chunk chunk;
  private byte[] buffer;
  private int position;
  private int limit;
  private long chunkOffset;

  RdbInput(ChunkReader reader) {
    this.reader = reader;
    chunk = reader.takeChunk();
    buffer = chunk.buffer();
    limit = chunk.length();
  }

  long getOffset() {
    return chunkOffset + position;
  }

  /** Returns the CRC of all bytes before the current offset. */
  long computeChecksum() {
    return Crc64.update(chunk.startChecksum(), buffer, position);
  }

  RdbFormatException createError(String cause) {
    return new RdbFormatException(getOffset(), cause);
  }

  int readByte() {
    if (position == limit) {
      requireNextChunk();
    }
    return buffer[position++] & 0xff;
  }

  /** Reads a signed little-endian integer. */
  long readLittleEndian(int byteCount) {
    long value = 0;
    for (int index = 0; index < byteCount; index++) {
      value = value >>> 8 | (long) readByte() << 56;
    }
    return value >> (64 - 8 * byteCount);
  }

  /** Reads an unsigned big-endian integer. */
  long readBigEndian(int byteCount) {
    long value = 0;
    for (int index = 0; index < byteCount; index++) {
      value = value << 8 | readByte();
    }
    return value;
  }

  /** Reads a length-encoded number that may use all 64 bits, such as an id. */
  long readNumber() {
    return decodeNumber(readByte());
  }

  void skipNumbers(int count) {
    for (int index = 0; index < count; index++) {
      readNumber();
    }
  }

  long readLength() {
    return decodeLength(readByte());
  }

  /** Decodes a byte or element count. The limit of 2^48 keeps sums of lengths from overflowing. */
  long decodeLength(int firstByte) {
    long length = decodeNumber(firstByte);
    if ((length >>> 48) != 0) {
      throw createError("invalid length " + Long.toUnsignedString(length));
    }
    return length;
  }

  void readBytes(byte[] destination, int length) {
    int copied = 0;
    while (length - copied > limit - position) {
      System.arraycopy(buffer, position, destination, copied, limit - position);
      copied += limit - position;
      position = limit;
      requireNextChunk();
    }
    System.arraycopy(buffer, position, destination, copied, length - copied);
    position += length - copied;
  }

  void skipBytes(long count) {
    long remaining = count;
    while (remaining > limit - position) {
      remaining -= limit - position;
      position = limit;
      requireNextChunk();
    }
    position += (int) remaining;
  }

  /** Reads to the end, which also verifies a compressed frame. */
  void skipToEnd() {
    while (!isAtEnd()) {
      position = limit;
    }
  }

  boolean isAtEnd() {
    while (position == limit && !chunk.isLast()) {
      chunkOffset += limit;
      chunk = reader.takeChunk();
      buffer = chunk.buffer();
      limit = chunk.length();
      position = 0;
    }
    IOException failure = chunk.failure();
    if (position == limit && failure != null) {
      throw createError(
          failure instanceof EOFException
              ? "the file is truncated"
              : String.valueOf(failure.getMessage()));
    }
    return position == limit;
  }

  private void requireNextChunk() {
    if (isAtEnd()) {
      throw createError("the file is truncated, or a length in it is corrupt");
    }
  }

  private long decodeNumber(int firstByte) {
    if (firstByte < 0x40) {
      return firstByte;
    } else if (firstByte < 0x80) {
      return (firstByte & 0x3fL) << 8 | readByte();
    } else if (firstByte > 0x81) {
      throw createError("invalid length encoding " + firstByte);
    }
    return readBigEndian(firstByte == 0x80 ? 4 : 8);
  }
}
