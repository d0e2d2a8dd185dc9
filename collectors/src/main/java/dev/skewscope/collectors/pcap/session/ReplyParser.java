package dev.skewscope.collectors.pcap.session;

import dev.skewscope.model.redis.CommandReply.Kind;
import java.util.Arrays;
import java.util.List;

/**
 * A streaming parser for RESP2 and RESP3 replies. It measures each value, and retains only the
 * first bytes of the latest string, by which errors and pub/sub messages are classified.
 */
final class ReplyParser {
  /** Receives each complete value, an aggregate after its elements. */
  interface ValueListener {
    /** {@code depth} is 0 for a reply, and {@code index} is the position in the parent. */
    void onValue(int depth, long index, Kind kind, long bytes);
  }

  /** A script can put any text in an error, so only the servers' own codes are reported. */
  private static final List<String> ERROR_CODES =
      List.of(
          ("MOVED ASK REDIRECT ERR WRONGTYPE NOSCRIPT OOM READONLY NOAUTH NOPERM WRONGPASS"
                  + " CROSSSLOT TRYAGAIN CLUSTERDOWN LOADING BUSY BUSYKEY BUSYGROUP NOGROUP"
                  + " EXECABORT MISCONF MASTERDOWN NOREPLICAS NOPROTO NOTBUSY UNBLOCKED DENIED"
                  + " UNKILLABLE INVALIDOBJ IOERR")
              .split(" "));

  private static final int MAX_TEXT_BYTES = 13;
  private static final int MAX_DEPTH = 128;
  private static final long MAX_LENGTH = 1L << 40;

  // The fields of an open aggregate in the stack.
  private static final int TYPE = 0;
  private static final int START = 1;
  private static final int SIZE = 2;
  private static final int INDEX = 3;
  private static final int FRAME_WIDTH = 4;
  private static final long[] EMPTY_STACK = {};

  private enum State {
    TYPE,
    LINE,
    LENGTH,
    BULK,
    FAILED
  }

  private final ValueListener listener;
  private final byte[] text = new byte[MAX_TEXT_BYTES];
  private State state = State.TYPE;
  private long[] stack = EMPTY_STACK;
  private int depth;
  private int textLength;
  private byte type;
  private byte replyType;
  private boolean isNegative;

  /** The length being read, or the bytes left of a bulk string including its CRLF. */
  private long length;

  /** The stream position of index 0 of the array being parsed. */
  private long basePosition;

  private long valueStart;

  ReplyParser(ValueListener listener) {
    this.listener = listener;
  }

  /** Returns false if the input is invalid, or if the listener called {@link #stop}. */
  boolean parse(byte[] bytes, int from, int to) {
    basePosition -= from;
    int offset = from;
    while (offset < to && state != State.FAILED) {
      offset =
          switch (state) {
            case TYPE -> beginValue(bytes[offset], offset);
            case LINE -> parseLine(bytes, offset, to);
            case LENGTH -> parseLength(bytes, offset, to);
            case BULK -> parseBulk(bytes, offset, to);
            case FAILED -> offset;
          };
    }
    basePosition += to;
    return state != State.FAILED;
  }

  /** Skips missing bytes if they all lie within one bulk string. Otherwise returns false. */
  boolean skipBytes(long byteCount) {
    if (state != State.BULK || byteCount > length) {
      return false;
    }
    basePosition += byteCount;
    length -= byteCount;
    if (length == 0) {
      endValue(getStringKind(), 0);
    }
    return state != State.FAILED;
  }

  void stop() {
    state = State.FAILED;
  }

  boolean isAtBoundary() {
    return state == State.TYPE && depth == 0;
  }

  /** The type byte of the reply being parsed. */
  byte getReplyType() {
    return replyType;
  }

  /** Whether the latest scalar is {@code word}, or starts with it and a space. */
  boolean startsWithWord(String word) {
    int wordLength = word.length();
    boolean matches =
        textLength == wordLength
            || (textLength > wordLength && (text[wordLength] == ' ' || text[wordLength] == '\r'));
    for (int index = 0; matches && index < wordLength; index++) {
      matches = text[index] == word.charAt(index);
    }
    return matches;
  }

  /** The code of the error that has just ended. */
  String getErrorCode() {
    return ERROR_CODES.stream().filter(this::startsWithWord).findFirst().orElse("(OTHER)");
  }

  private int beginValue(byte typeByte, int offset) {
    type = typeByte;
    replyType = depth == 0 ? typeByte : replyType;
    valueStart = basePosition + offset;
    textLength = 0;
    length = 0;
    isNegative = false;
    state =
        switch (typeByte) {
          case '+', '-', ':', ',', '#', '_', '(' -> State.LINE;
          case '$', '!', '=', '*', '~', '>', '%', '|' -> State.LENGTH;
          default -> State.FAILED;
        };
    return offset + 1;
  }

  private int parseLine(byte[] bytes, int from, int to) {
    int end = from;
    while (end < to && bytes[end] != '\n') {
      end++;
    }
    appendText(bytes, from, end - from);
    if (end == to) {
      return to;
    }
    endValue(type == '_' ? Kind.NULL : getStringKind(), end + 1);
    return end + 1;
  }

  private int parseLength(byte[] bytes, int from, int to) {
    for (int offset = from; offset < to; offset++) {
      byte next = bytes[offset];
      if (next == '\n') {
        endLength(offset + 1);
        return offset + 1;
      } else if (next >= '0' && next <= '9' && length <= MAX_LENGTH) {
        length = length * 10 + (next - '0');
      } else if (next == '-') {
        isNegative = true;
      } else if (next != '\r') {
        stop();
        return offset;
      }
    }
    return to;
  }

  private void endLength(int endOffset) {
    if (isNegative) {
      endValue(Kind.NULL, endOffset);
    } else if (type == '$' || type == '!' || type == '=') {
      length += 2;
      state = State.BULK;
    } else if (length == 0 && type != '|') {
      endValue(Kind.EMPTY, endOffset);
    } else if (depth == MAX_DEPTH) {
      stop();
    } else {
      state = State.TYPE;
      if (length > 0) {
        pushAggregate(type == '%' || type == '|' ? 2 * length : length);
      }
    }
  }

  private void pushAggregate(long size) {
    int frame = depth++ * FRAME_WIDTH;
    if (frame == stack.length) {
      stack = Arrays.copyOf(stack, frame + FRAME_WIDTH);
    }
    stack[frame + TYPE] = type;
    stack[frame + START] = valueStart;
    stack[frame + SIZE] = size;
    stack[frame + INDEX] = 0;
  }

  private int parseBulk(byte[] bytes, int from, int to) {
    int byteCount = (int) Math.min(length, to - from);
    appendText(bytes, from, byteCount);
    length -= byteCount;
    if (length == 0 && bytes[from + byteCount - 1] != '\n') {
      stop();
    } else if (length == 0) {
      endValue(getStringKind(), from + byteCount);
    }
    return from + byteCount;
  }

  private void appendText(byte[] bytes, int from, int byteCount) {
    int copiedCount = Math.min(byteCount, MAX_TEXT_BYTES - textLength);
    System.arraycopy(bytes, from, text, textLength, copiedCount);
    textLength += copiedCount;
  }

  private Kind getStringKind() {
    return type == '-' || type == '!' ? Kind.ERROR : Kind.VALUE;
  }

  /** Reports the value that ends at {@code endOffset}, and the aggregates that end with it. */
  private void endValue(Kind kind, int endOffset) {
    state = State.TYPE;
    long end = basePosition + endOffset;
    long start = valueStart;
    Kind valueKind = kind;
    while (depth > 0) {
      int frame = (depth - 1) * FRAME_WIDTH;
      // An attribute precedes the value that it describes, and is not an element itself.
      boolean isAttribute = stack[frame + TYPE] == '|';
      if (!isAttribute) {
        listener.onValue(depth, stack[frame + INDEX], valueKind, end - start);
      }
      if (++stack[frame + INDEX] < stack[frame + SIZE]) {
        return;
      }
      depth--;
      if (isAttribute) {
        return;
      }
      start = stack[frame + START];
      valueKind = Kind.VALUE;
    }
    listener.onValue(0, 0, valueKind, end - start);
  }
}
