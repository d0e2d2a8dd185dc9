package dev.skewscope.collectors.source;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandEvent.Operand;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.KeyAccessType;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Copies of command events and their sinks, in flat arrays that another thread reads in order. */
@SuppressWarnings("EnumOrdinal") // The ordinals are stored only in memory, and only briefly.
final class CommandEventBatch {
  private static final int MAX_EVENTS = 4096;
  private static final int MAX_BYTES = 512 << 10;
  private static final int MAX_FIELDS = 64 << 10;
  private static final int FIELDS_PER_EVENT = 4;
  private static final Operand[] OPERANDS = Operand.values();
  private static final KeyAccessType[] ACCESS_TYPES = KeyAccessType.values();

  private final CommandSink[] sinks = new CommandSink[MAX_EVENTS];
  private final CommandId[] commands = new CommandId[MAX_EVENTS];
  private final @Nullable CommandReply[] replies = new CommandReply[MAX_EVENTS];
  private long[] fields = new long[1024];

  /** Each event's origin, keys and operands. */
  private byte[] bytes = new byte[1024];

  private int eventCount;
  private int fieldCount;
  private int byteCount;

  boolean isFull() {
    return eventCount == MAX_EVENTS || byteCount > MAX_BYTES || fieldCount > MAX_FIELDS;
  }

  void addEvent(CommandEvent event, CommandSink sink) {
    int keyCount = event.getKeyCount();
    int requiredFields = fieldCount + FIELDS_PER_EVENT + 2 * keyCount + OPERANDS.length + 1;
    if (requiredFields > fields.length) {
      fields = Arrays.copyOf(fields, 2 * requiredFields);
    }
    sinks[eventCount] = sink;
    commands[eventCount] = event.getCommand();
    replies[eventCount++] = event.getReply();
    fields[fieldCount++] = event.getLineNumber();
    fields[fieldCount++] = event.getTimestampMicros();
    fields[fieldCount++] = event.getRequestBytes();
    // 16, 12, 12, 23 and 1 bits: the limits are those of the parsers.
    fields[fieldCount++] =
        (long) event.getDatabase() << 48
            | (long) event.getOriginLength() << 36
            | (long) event.getClientLength() << 24
            | (long) keyCount << 1
            | (event.hasOperands() ? 1 : 0);
    appendBytes(event.getOriginBytes(), 0, event.getOriginLength());
    for (int index = 0; index < keyCount; index++) {
      int length = event.getKeyLength(index);
      fields[fieldCount++] = (long) event.getAccessType(index).ordinal() << Integer.SIZE | length;
      fields[fieldCount++] = event.getKeyPosition(index);
      appendBytes(event.getKeyBuffer(), event.getKeyOffset(index), length);
    }
    if (event.hasOperands()) {
      for (Operand operand : OPERANDS) {
        int length = event.getOperandLength(operand);
        fields[fieldCount++] = length;
        if (length > 0) {
          appendBytes(event.getKeyBuffer(), event.getOperandOffset(operand), length);
        }
      }
    }
  }

  /** Passes each event to its sink as {@code event}, and empties the batch. */
  void replayEvents(CommandEvent event) {
    int count = eventCount;
    eventCount = 0;
    fieldCount = 0;
    byteCount = 0;
    for (int index = 0; index < count; index++) {
      restoreEvent(index, event);
      sinks[index].accept(event);
    }
    fieldCount = 0;
    byteCount = 0;
  }

  private void restoreEvent(int eventIndex, CommandEvent event) {
    int field = fieldCount;
    int offset = byteCount;
    long packed = fields[field + 3];
    int originLength = (int) (packed >>> 36) & 0xFFF;
    event.setTime(fields[field], fields[field + 1], (int) (packed >>> 48));
    event.setOrigin(bytes, offset, originLength, (int) (packed >>> 24) & 0xFFF);
    event.setCommand(commands[eventIndex], fields[field + 2], bytes);
    event.setReply(replies[eventIndex]);
    field += FIELDS_PER_EVENT;
    offset += originLength;
    for (int remaining = (int) (packed >>> 1) & 0x7F_FFFF; remaining > 0; remaining--) {
      int length = (int) fields[field];
      event.addKey(
          offset, length, fields[field + 1], ACCESS_TYPES[(int) (fields[field] >>> Integer.SIZE)]);
      field += 2;
      offset += length;
    }
    for (int index = 0; (packed & 1) != 0 && index < OPERANDS.length; index++) {
      int length = (int) fields[field++];
      if (length >= 0) {
        event.setOperand(OPERANDS[index], offset, length);
        offset += length;
      }
    }
    fieldCount = field;
    byteCount = offset;
  }

  private void appendBytes(byte[] source, int offset, int length) {
    if (byteCount + length > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (byteCount + length));
    }
    System.arraycopy(source, offset, bytes, byteCount, length);
    byteCount += length;
  }
}
