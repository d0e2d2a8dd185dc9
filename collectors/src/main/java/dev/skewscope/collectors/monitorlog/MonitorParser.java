package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.collectors.monitorlog.MonitorListener.LineError;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.ArgumentBuffer;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandSpec;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.text.UnitFormat;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.function.IntConsumer;

/**
 * A streaming parser for MONITOR output, in chunks that may end anywhere. It does not allocate per
 * line, and skips values without buffering them.
 */
public final class MonitorParser {
  /**
   * Twice the line length of the largest value that a server accepts by default, with every byte
   * escaped.
   */
  static final long MAX_LINE_BYTES = 4L << 30;

  private static final VarHandle LONG_VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_BIT_OF_EACH_BYTE = 0x0101010101010101L;

  private enum State {
    PREFIX,
    ARGUMENT,
    ESCAPE,
    FIRST_HEX_DIGIT,
    SECOND_HEX_DIGIT,
    AFTER_ARGUMENT,
    BEFORE_ARGUMENT,
    DISCARD
  }

  private final CommandTable commands;
  private final MonitorListener listener;
  private final MonitorPrefixParser prefixParser = new MonitorPrefixParser();
  private final LogSourceLabel sourceLabel = new LogSourceLabel();
  private final ArgumentBuffer arguments = new ArgumentBuffer();
  private final CommandEvent event = new CommandEvent();
  private final IntConsumer keyIndexConsumer = this::addKey;
  private final byte[] prefix = new byte[CommandEvent.MAX_ORIGIN_BYTES];
  private int prefixLength;
  private State state = State.PREFIX;
  private CommandSpec spec;
  private int highNibble;
  private long lineNumber = 1;
  private boolean afterCarriageReturn;
  private long bytesSinceLineBreak;

  public MonitorParser(CommandTable commands, MonitorListener listener) {
    this.commands = commands;
    this.listener = listener;
    spec = commands.find(prefix, 0);
  }

  public void feed(byte[] bytes, int from, int to) {
    long previousLineNumber = lineNumber;
    int offset = from;
    while (offset < to) {
      offset = parseNext(bytes, offset, to);
    }
    bytesSinceLineBreak = lineNumber == previousLineNumber ? bytesSinceLineBreak + to - from : 0;
    if (bytesSinceLineBreak > MAX_LINE_BYTES) {
      throw new BadInputException(
          "Line "
              + lineNumber
              + " is longer than the limit of "
              + UnitFormat.formatBytes(MAX_LINE_BYTES)
              + ".");
    }
  }

  /**
   * Ends a last line that has no line break. {@code isTruncated} is true if the input is known to
   * be incomplete.
   */
  void finish(boolean isTruncated) {
    boolean inTimestamp =
        state == State.PREFIX && prefixLength > 0 && prefix[0] >= '0' && prefix[0] <= '9';
    if ((isTruncated && state != State.DISCARD) || inTimestamp) {
      rejectLine(LineError.TRUNCATED, 0);
    }
    feed(new byte[] {'\n'}, 0, 1);
  }

  private int parseNext(byte[] bytes, int offset, int to) {
    return switch (state) {
      case PREFIX -> parsePrefix(bytes, offset, to);
      case ARGUMENT -> parseArgument(bytes, offset, to);
      case ESCAPE, FIRST_HEX_DIGIT, SECOND_HEX_DIGIT -> parseEscapes(bytes, offset, to);
      case AFTER_ARGUMENT, BEFORE_ARGUMENT -> parseSeparator(bytes, offset, to);
      case DISCARD -> discardLine(bytes, offset, to);
    };
  }

  private int parsePrefix(byte[] bytes, int from, int to) {
    if (afterCarriageReturn) {
      afterCarriageReturn = false;
      if (bytes[from] == '\n') {
        return from + 1;
      }
    }
    int specialIndex = findSpecialByte(bytes, from, to);
    while (specialIndex < to && bytes[specialIndex] != '"' && !isLineEnd(bytes[specialIndex])) {
      specialIndex = findSpecialByte(bytes, specialIndex + 1, to);
    }
    if (specialIndex - from > prefix.length - prefixLength) {
      return rejectLine(LineError.NOT_MONITOR, specialIndex);
    }
    if (prefixLength == 0 && specialIndex < to) {
      return endPrefix(bytes, from, specialIndex, bytes[specialIndex], specialIndex);
    }
    System.arraycopy(bytes, from, prefix, prefixLength, specialIndex - from);
    prefixLength += specialIndex - from;
    return specialIndex == to
        ? to
        : endPrefix(prefix, 0, prefixLength, bytes[specialIndex], specialIndex);
  }

  /** {@code next} is the byte after the prefix, at {@code position} of the input. */
  private int endPrefix(byte[] text, int from, int to, byte next, int position) {
    prefixLength = 0;
    int start = MonitorPrefixParser.skipLeadingBytes(text, from, to);
    if (next != '"') {
      if (start < to) {
        listener.onPlainLine(lineNumber, new String(text, start, to - start, ISO_8859_1).strip());
      }
      return endLine(next, position);
    }
    int timestampIndex = prefixParser.parse(text, start, to, lineNumber, event);
    if (timestampIndex < 0) {
      return rejectLine(LineError.NOT_MONITOR, position);
    }
    updateSourceLabel(text, start, timestampIndex);
    arguments.clear();
    arguments.beginArgument(true);
    state = State.ARGUMENT;
    return position + 1;
  }

  private void updateSourceLabel(byte[] text, int from, int to) {
    if (sourceLabel.update(text, from, to)) {
      listener.onSourceChange(sourceLabel.getText());
    }
  }

  private int parseArgument(byte[] bytes, int from, int to) {
    int specialIndex = findSpecialByte(bytes, from, to);
    arguments.append(bytes, from, specialIndex - from);
    if (specialIndex == to) {
      return to;
    }
    byte specialByte = bytes[specialIndex];
    if (specialByte == '"') {
      arguments.endArgument();
      if (arguments.getCount() == 1) {
        spec = commands.find(arguments.getBuffer(), arguments.getLength(0));
      }
      state = State.AFTER_ARGUMENT;
      return parseSeparator(bytes, specialIndex + 1, to);
    } else if (specialByte == '\\') {
      state = State.ESCAPE;
    } else if (isLineEnd(specialByte)) {
      return rejectLine(LineError.TRUNCATED, specialIndex);
    } else {
      arguments.append(specialByte);
    }
    return specialIndex + 1;
  }

  /** Consumes consecutive escapes in one call, since binary values consist mostly of them. */
  private int parseEscapes(byte[] bytes, int from, int to) {
    int offset = from;
    while (offset < to && state != State.ARGUMENT) {
      byte next = bytes[offset];
      if (state == State.ESCAPE && next == 'x') {
        state = State.FIRST_HEX_DIGIT;
        offset++;
        continue;
      }
      int value = state == State.ESCAPE ? unescape(next) : parseHexDigit(next);
      if (value < 0) {
        return rejectLine(isLineEnd(next) ? LineError.TRUNCATED : LineError.BAD_QUOTING, offset);
      }
      offset++;
      if (state == State.FIRST_HEX_DIGIT) {
        highNibble = value << 4;
        state = State.SECOND_HEX_DIGIT;
      } else {
        arguments.append((byte) (state == State.ESCAPE ? value : highNibble | value));
        boolean anotherEscape = offset < to && bytes[offset] == '\\';
        state = anotherEscape ? State.ESCAPE : State.ARGUMENT;
        offset += anotherEscape ? 1 : 0;
      }
    }
    return offset;
  }

  private int parseSeparator(byte[] bytes, int from, int to) {
    int offset = from;
    while (offset < to && MonitorPrefixParser.isSpace(bytes[offset])) {
      offset++;
    }
    boolean afterSpace = offset > from || state == State.BEFORE_ARGUMENT;
    if (offset == to) {
      state = afterSpace ? State.BEFORE_ARGUMENT : state;
      return to;
    } else if (afterSpace && bytes[offset] == '"') {
      arguments.beginArgument(spec.needsNextArgument(arguments));
      state = State.ARGUMENT;
      return offset + 1;
    } else if (!isLineEnd(bytes[offset])) {
      return rejectLine(LineError.BAD_QUOTING, offset);
    }
    emitEvent();
    return endLine(bytes[offset], offset);
  }

  private void emitEvent() {
    event.setCommand(spec.command(), arguments.getTotalBytes(), arguments.getBuffer());
    if (!arguments.isOverLimit()) {
      spec.keySpec().findKeys(arguments, keyIndexConsumer);
      spec.setOperands(arguments, event);
    }
    if (arguments.isOverLimit()) {
      listener.onUnreadableLine(lineNumber, LineError.OVER_LIMIT);
    } else {
      listener.onCommand(event);
    }
  }

  private void addKey(int index) {
    arguments.addKey(index, spec.getAccessType(event.getKeyCount(), arguments), event);
  }

  private int rejectLine(LineError error, int position) {
    listener.onUnreadableLine(lineNumber, error);
    prefixLength = 0;
    state = State.DISCARD;
    return position;
  }

  private int discardLine(byte[] bytes, int from, int to) {
    int offset = from;
    while (offset < to && !isLineEnd(bytes[offset])) {
      offset++;
    }
    return offset == to ? to : endLine(bytes[offset], offset);
  }

  private int endLine(byte lineEnd, int position) {
    lineNumber++;
    afterCarriageReturn = lineEnd == '\r';
    state = State.PREFIX;
    return position + 1;
  }

  /** The next quote, backslash or byte up to CR, or else {@code to}; eight bytes at a time. */
  private static int findSpecialByte(byte[] bytes, int from, int to) {
    int offset = from;
    for (; offset <= to - Long.BYTES; offset += Long.BYTES) {
      long word = (long) LONG_VIEW.get(bytes, offset);
      // Each subtraction sets the top bit of the first byte that it takes below zero.
      long borrows =
          ((word ^ (LOW_BIT_OF_EACH_BYTE * '"')) - LOW_BIT_OF_EACH_BYTE)
              | ((word ^ (LOW_BIT_OF_EACH_BYTE * '\\')) - LOW_BIT_OF_EACH_BYTE)
              | (word - LOW_BIT_OF_EACH_BYTE * ('\r' + 1));
      long matches = borrows & ~word & (LOW_BIT_OF_EACH_BYTE << 7);
      if (matches != 0) {
        return offset + (Long.numberOfTrailingZeros(matches) >>> 3);
      }
    }
    while (offset < to
        && bytes[offset] != '"'
        && bytes[offset] != '\\'
        && (bytes[offset] & 0xFF) > '\r') {
      offset++;
    }
    return offset;
  }

  private static boolean isLineEnd(byte value) {
    return value == '\n' || value == '\r';
  }

  private static int parseHexDigit(byte value) {
    return HexFormat.isHexDigit(value) ? HexFormat.fromHexDigit(value) : -1;
  }

  private static int unescape(byte value) {
    return switch (value) {
      case '\\', '"' -> value;
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'a' -> 7;
      case 'b' -> '\b';
      default -> -1;
    };
  }
}
