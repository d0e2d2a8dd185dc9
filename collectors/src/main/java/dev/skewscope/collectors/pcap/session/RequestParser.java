package dev.skewscope.collectors.pcap.session;

import dev.skewscope.model.redis.ArgumentBuffer;
import java.io.ByteArrayOutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A streaming parser for the requests of one connection. It buffers only the arguments that the
 * command's spec needs.
 */
final class RequestParser {
  /** The server's PROTO_INLINE_MAX_SIZE. */
  private static final int MAX_INLINE_BYTES = 64 << 10;

  private static final long MAX_LENGTH = 1L << 40;

  private enum State {
    BOUNDARY,
    LENGTH,
    LENGTH_LINE_FEED,
    BULK_TYPE,
    BULK_DATA,
    INLINE,
    FAILED
  }

  private final SessionContext context;
  private State state = State.BOUNDARY;
  private @Nullable Exchange current;
  private @Nullable Exchange completedExchange;
  private @Nullable ByteArrayOutputStream inlineLine;

  /** The length being read, or the bytes left of a bulk string including its CRLF. */
  private long length;

  private long remainingArguments;
  private boolean isBuffering;

  RequestParser(SessionContext context) {
    this.context = context;
  }

  /**
   * Consumes bytes until a request is complete, the input is invalid or {@code to} is reached, and
   * returns the index after them. With {@code isStrict}, inline commands and blank lines are
   * invalid.
   */
  int parse(byte[] bytes, int from, int to, boolean isStrict) {
    int offset = from;
    while (offset < to && completedExchange == null && state != State.FAILED) {
      offset =
          switch (state) {
            case BOUNDARY -> beginRequest(bytes[offset], offset, isStrict);
            case LENGTH -> parseLength(bytes, offset, to);
            case LENGTH_LINE_FEED -> bytes[offset] == '\n' ? endLength(offset) : fail(offset);
            case BULK_TYPE -> bytes[offset] == '$' ? beginLength(offset) : fail(offset);
            case BULK_DATA -> parseBulk(bytes, offset, to);
            case INLINE -> parseInline(bytes, offset, to);
            case FAILED -> offset;
          };
    }
    if (current != null) {
      context.reserve(current);
    }
    return offset;
  }

  /** Skips missing bytes if they all lie within one value. Otherwise returns false. */
  boolean skipBytes(long byteCount) {
    if (state != State.BULK_DATA || byteCount > length || (isBuffering && length > 2)) {
      return false;
    }
    getArguments().skip(Math.clamp(length - 2, 0, byteCount));
    length -= byteCount;
    if (length == 0) {
      endBulk();
    }
    return true;
  }

  /** Returns the request that was just completed, once; otherwise null. */
  @Nullable Exchange takeRequest() {
    Exchange request = completedExchange;
    completedExchange = null;
    return request;
  }

  boolean isAtBoundary() {
    return state == State.BOUNDARY;
  }

  boolean hasFailed() {
    return state == State.FAILED;
  }

  /** Discards a partial request. */
  void reset() {
    if (current != null) {
      context.release(current);
    }
    current = null;
    inlineLine = null;
    state = State.BOUNDARY;
  }

  private int beginRequest(byte first, int offset, boolean isStrict) {
    if (isStrict && first != '*') {
      return fail(offset);
    } else if (first == '\r' || first == '\n') {
      return offset + 1;
    }
    current = new Exchange(context.otherCommand);
    remainingArguments = 0;
    if (first == '*') {
      return beginLength(offset);
    }
    state = State.INLINE;
    return offset;
  }

  private int beginLength(int typeOffset) {
    length = 0;
    state = State.LENGTH;
    return typeOffset + 1;
  }

  private int parseLength(byte[] bytes, int from, int to) {
    for (int offset = from; offset < to; offset++) {
      int digit = bytes[offset] - '0';
      if (bytes[offset] == '\r') {
        state = State.LENGTH_LINE_FEED;
        return offset + 1;
      } else if (digit < 0 || digit > 9 || length > MAX_LENGTH) {
        return fail(offset);
      }
      length = length * 10 + digit;
    }
    return to;
  }

  private int endLength(int lineFeedOffset) {
    if (remainingArguments > 0) {
      beginArgument();
      length += 2;
      state = State.BULK_DATA;
    } else if (length == 0) {
      // The server ignores an empty array.
      reset();
    } else {
      remainingArguments = length;
      state = State.BULK_TYPE;
    }
    return lineFeedOffset + 1;
  }

  private int parseBulk(byte[] bytes, int from, int to) {
    int dataLength = (int) Math.max(0, Math.min(length - 2, to - from));
    getArguments().append(bytes, from, dataLength);
    length -= dataLength;
    int offset = from + dataLength;
    for (; offset < to && length > 0; offset++, length--) {
      if (bytes[offset] != (length == 2 ? '\r' : '\n')) {
        return fail(offset);
      }
    }
    if (length == 0) {
      endBulk();
    }
    return offset;
  }

  private void endBulk() {
    endArgument();
    state = State.BULK_TYPE;
    if (--remainingArguments == 0) {
      endRequest();
    }
  }

  private int parseInline(byte[] bytes, int from, int to) {
    int end = from;
    while (end < to && bytes[end] != '\n') {
      end++;
    }
    var line = inlineLine == null ? new ByteArrayOutputStream() : inlineLine;
    inlineLine = line;
    if (line.size() + end - from > MAX_INLINE_BYTES) {
      return fail(end);
    }
    line.write(bytes, from, end - from);
    Exchange request = Objects.requireNonNull(current);
    request.partialLineBytes = 2 * line.size();
    if (end == to) {
      return to;
    }
    var words = InlineTokenizer.splitLine(line.toByteArray());
    if (words == null) {
      return fail(end);
    } else if (words.isEmpty()) {
      reset();
      return end + 1;
    }
    for (byte[] word : words) {
      beginArgument();
      request.arguments.append(word, 0, word.length);
      endArgument();
    }
    request.isInline = true;
    request.partialLineBytes = 0;
    endRequest();
    return end + 1;
  }

  private void beginArgument() {
    Exchange request = Objects.requireNonNull(current);
    int index = request.arguments.getCount();
    isBuffering =
        index == 0
            || request.spec.needsNextArgument(request.arguments)
            || (index <= 2 && changesConnectionState(request.getName()));
    request.arguments.beginArgument(isBuffering);
  }

  private static boolean changesConnectionState(String command) {
    return switch (command) {
      case "SELECT", "REPLCONF" -> true;
      default -> false;
    };
  }

  private void endArgument() {
    Exchange request = Objects.requireNonNull(current);
    ArgumentBuffer arguments = request.arguments;
    arguments.endArgument();
    if (arguments.getCount() == 1) {
      request.spec = context.commands.find(arguments.getBuffer(), arguments.getLength(0));
    }
  }

  private void endRequest() {
    context.reserve(Objects.requireNonNull(current));
    completedExchange = current;
    current = null;
    reset();
  }

  private ArgumentBuffer getArguments() {
    return Objects.requireNonNull(current).arguments;
  }

  private int fail(int offset) {
    state = State.FAILED;
    return offset;
  }
}
