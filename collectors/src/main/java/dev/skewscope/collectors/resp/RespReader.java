package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A pull parser for RESP2 replies. {@link #next} does not allocate, and {@link #read} builds
 * complete replies on top of it. Not thread-safe.
 */
public final class RespReader {
  /** Larger than a CLIENT LIST reply for 100,000 clients. */
  public static final int MAX_REPLY_BYTES = 64 << 20;

  private static final int INITIAL_BUFFER_BYTES = 32 << 10;
  private static final int MAX_LINE_BYTES = 64 << 10;
  private static final int MAX_DEPTH = 32;
  private static final int BYTES_PER_ELEMENT = 48;
  private static final byte[] EMPTY = {};

  public enum RespType {
    /** Simple or bulk. */
    STRING,
    ERROR,
    INTEGER,
    NIL,
    /** Followed by {@link RespReader#getNumber} elements. */
    ARRAY
  }

  public interface ByteSource {
    /** Blocks for at least one byte and returns the number read, or throws ServerException. */
    int read(byte[] destination, int offset, int length);
  }

  private final ByteSource source;
  private byte[] buffer = new byte[INITIAL_BUFFER_BYTES];
  private int position;
  private int limit;
  private long bytesToSkip;
  private long number;
  private int offset;
  private int length;
  private long remainingReplyBytes;

  public RespReader(ByteSource source) {
    this.source = source;
  }

  /** Advances to the next element. The getters' values are valid until the next call. */
  public RespType next() {
    return next(MAX_REPLY_BYTES);
  }

  /**
   * Truncates a string to {@code maxStringBytes}; {@link #getNumber} then exceeds {@link
   * #getLength}.
   */
  public RespType next(int maxStringBytes) {
    return next(maxStringBytes, false);
  }

  private RespType next(int maxStringBytes, boolean rejectLonger) {
    if (bytesToSkip > 0) {
      skipPendingBytes();
    }
    int end = findLineEnd();
    int start = position + 1;
    byte typeByte = buffer[position];
    position = end + 2;
    if (typeByte == '+' || typeByte == '-') {
      offset = start;
      length = end - start;
      number = length;
      return typeByte == '+' ? RespType.STRING : RespType.ERROR;
    }
    number = parseNumber(start, end);
    if (typeByte == ':') {
      return RespType.INTEGER;
    } else if (number == -1) {
      return RespType.NIL;
    } else if (number < 0 || number > Integer.MAX_VALUE) {
      throw createInvalidRespException();
    } else if (typeByte == '*') {
      return RespType.ARRAY;
    } else if (rejectLonger && number > maxStringBytes) {
      throw createSizeLimitException();
    }
    length = (int) Math.min(number, maxStringBytes);
    while (limit - position < length) {
      fillBuffer();
    }
    offset = position;
    position += length;
    bytesToSkip = number - length + 2;
    return RespType.STRING;
  }

  /** An integer's value, an array's size, or a string's untruncated length. */
  public long getNumber() {
    return number;
  }

  /** Holds the current string or error, from {@link #getOffset} for {@link #getLength} bytes. */
  public byte[] getBuffer() {
    return buffer;
  }

  public int getOffset() {
    return offset;
  }

  public int getLength() {
    return length;
  }

  /**
   * The current string or error. An error may contain a key: display it only through
   * ServerException.
   */
  public String getText() {
    return new String(buffer, offset, length, UTF_8);
  }

  /** Reads the next complete reply. An error reply is returned, not thrown. */
  public RespValue read() {
    remainingReplyBytes = MAX_REPLY_BYTES;
    return read(0);
  }

  /** Copies buffered, undecoded bytes to {@code destination}, and returns their count. */
  int drain(byte[] destination, int destinationOffset, int maxBytes) {
    if (bytesToSkip > 0) {
      skipPendingBytes();
    }
    int count = Math.min(maxBytes, limit - position);
    System.arraycopy(buffer, position, destination, destinationOffset, count);
    position += count;
    return count;
  }

  private RespValue read(int depth) {
    RespType type = next(MAX_REPLY_BYTES, true);
    boolean hasText = type == RespType.STRING || type == RespType.ERROR;
    remainingReplyBytes -= BYTES_PER_ELEMENT + (hasText ? number : 0);
    if (remainingReplyBytes < 0 || depth > MAX_DEPTH) {
      throw createSizeLimitException();
    } else if (type != RespType.ARRAY) {
      byte[] text = hasText ? Arrays.copyOfRange(buffer, offset, offset + length) : EMPTY;
      return new RespValue(type, number, text, List.of());
    }
    List<RespValue> items = new ArrayList<>();
    for (long remaining = number; remaining > 0; remaining--) {
      items.add(read(depth + 1));
    }
    return new RespValue(type, items.size(), EMPTY, items);
  }

  private int findLineEnd() {
    if (position == limit) {
      fillBuffer();
    }
    byte typeByte = buffer[position];
    if (typeByte != ':'
        && typeByte != '$'
        && typeByte != '*'
        && typeByte != '+'
        && typeByte != '-') {
      throw createInvalidRespException();
    }
    for (int scannedBytes = 1; scannedBytes <= MAX_LINE_BYTES; scannedBytes++) {
      while (position + scannedBytes + 1 >= limit) {
        fillBuffer();
      }
      if (buffer[position + scannedBytes] == '\r' && buffer[position + scannedBytes + 1] == '\n') {
        return position + scannedBytes;
      }
    }
    throw createInvalidRespException();
  }

  private long parseNumber(int start, int end) {
    boolean isNegative = buffer[start] == '-';
    int firstDigitIndex = isNegative ? start + 1 : start;
    if (firstDigitIndex == end || end - firstDigitIndex > 19) {
      throw createInvalidRespException();
    }
    long value = 0;
    for (int index = firstDigitIndex; index < end; index++) {
      int digit = buffer[index] - '0';
      if (digit < 0 || digit > 9) {
        throw createInvalidRespException();
      }
      value = value * 10 + digit;
    }
    return isNegative ? -value : value;
  }

  private void skipPendingBytes() {
    while (bytesToSkip > limit - position) {
      bytesToSkip -= limit - position;
      position = limit;
      fillBuffer();
    }
    position += (int) bytesToSkip;
    bytesToSkip = 0;
  }

  // The buffer grows with the bytes received, never with the length that a header declares.
  private void fillBuffer() {
    int bufferedBytes = limit - position;
    if (bufferedBytes == 0 && buffer.length > INITIAL_BUFFER_BYTES) {
      buffer = new byte[INITIAL_BUFFER_BYTES];
    } else if (bufferedBytes == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * bufferedBytes);
    } else if (position > 0) {
      System.arraycopy(buffer, position, buffer, 0, bufferedBytes);
    }
    position = 0;
    limit = bufferedBytes;
    limit += source.read(buffer, bufferedBytes, buffer.length - bufferedBytes);
  }

  private static ServerException createSizeLimitException() {
    return new ServerException(ErrorKind.PROTOCOL, "a reply exceeds the limit of 64 MiB");
  }

  private static ServerException createInvalidRespException() {
    return new ServerException(ErrorKind.PROTOCOL, "invalid RESP reply; it is not a Redis server");
  }
}
