package dev.skewscope.model.redis;

import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One command without its values. A source reuses one instance for every command, so a consumer
 * must copy anything that it retains.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box each operand's offset and length.
public final class CommandEvent {
  /** An argument that is neither a key nor a value. It is a slice of the key buffer. */
  public enum Operand {
    /** A subcommand, a channel, a script's source or SHA-1, or a function's name. */
    TARGET,
    CLIENT_NAME,
    CLIENT_LIBRARY
  }

  public static final int MAX_ORIGIN_BYTES = 512;

  private static final CommandId NO_COMMAND = CommandId.of(0, "");

  private final byte[] origin = new byte[MAX_ORIGIN_BYTES];
  private int originLength;
  private int clientLength;
  private boolean sameOrigin;
  private long lineNumber;
  private long timestampMicros;
  private int database;
  private CommandId command = NO_COMMAND;
  private long requestBytes;
  private @Nullable CommandReply reply;

  private byte[] keyBuffer = new byte[0];
  private int keyCount;
  private int operandMask;
  private final int[] operandOffsets = new int[Operand.values().length];
  private final int[] operandLengths = new int[operandOffsets.length];
  private int[] offsets = new int[4];
  private int[] lengths = new int[4];
  private long[] positions = new long[4];
  private KeyAccessType[] accessTypes = new KeyAccessType[4];

  public void setTime(long lineNumber, long timestampMicros, int database) {
    this.lineNumber = lineNumber;
    this.timestampMicros = timestampMicros;
    this.database = database;
  }

  /** The client is the origin's first {@code clientLength} bytes: all but its port. */
  public void setOrigin(byte[] bytes, int offset, int length, int clientLength) {
    sameOrigin = Arrays.equals(origin, 0, originLength, bytes, offset, offset + length);
    if (!sameOrigin) {
      System.arraycopy(bytes, offset, origin, 0, length);
      originLength = length;
      this.clientLength = clientLength;
    }
  }

  /** Starts a new list of keys, whose names are slices of {@code keyBuffer}. */
  public void setCommand(CommandId command, long requestBytes, byte[] keyBuffer) {
    this.command = command;
    this.requestBytes = requestBytes;
    this.keyBuffer = keyBuffer;
    keyCount = 0;
    operandMask = 0;
  }

  /** Call after {@link #setCommand}. */
  public void setOperand(Operand operand, int offset, int length) {
    operandMask |= getMask(operand);
    operandOffsets[operand.ordinal()] = offset;
    operandLengths[operand.ordinal()] = length;
  }

  public int getOperandOffset(Operand operand) {
    return operandOffsets[operand.ordinal()];
  }

  /** Negative if the command does not have {@code operand}. */
  public int getOperandLength(Operand operand) {
    return (operandMask & getMask(operand)) == 0 ? -1 : operandLengths[operand.ordinal()];
  }

  public boolean hasOperands() {
    return operandMask != 0;
  }

  /** Whether the command sets its connection's name or library. */
  public boolean hasClientAttributes() {
    return (operandMask & ~getMask(Operand.TARGET)) != 0;
  }

  private static int getMask(Operand operand) {
    return 1 << operand.ordinal();
  }

  /** Keys must be added in order. {@code position} is the key's byte offset in the request. */
  public void addKey(int offset, int length, long position, KeyAccessType access) {
    if (keyCount == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * keyCount);
      lengths = Arrays.copyOf(lengths, 2 * keyCount);
      positions = Arrays.copyOf(positions, 2 * keyCount);
      accessTypes = Arrays.copyOf(accessTypes, 2 * keyCount);
    }
    offsets[keyCount] = offset;
    lengths[keyCount] = length;
    positions[keyCount] = position;
    accessTypes[keyCount++] = access;
  }

  public void setReply(@Nullable CommandReply reply) {
    this.reply = reply;
  }

  /** Null unless a packet capture paired the command with its reply. */
  public @Nullable CommandReply getReply() {
    return reply;
  }

  public long getLineNumber() {
    return lineNumber;
  }

  /** By the server's clock. */
  public long getTimestampMicros() {
    return timestampMicros;
  }

  public int getDatabase() {
    return database;
  }

  public CommandId getCommand() {
    return command;
  }

  /** The length of all its arguments, as the client sent them. */
  public long getRequestBytes() {
    return requestBytes;
  }

  /** An address, {@code unix:PATH} or {@code lua}; empty in the format of Redis 2.4. */
  public String getOrigin() {
    return KeyEscaping.escape(origin, 0, originLength);
  }

  /** Whether the previous line had the same origin. */
  public boolean hasSameOriginAsPrevious() {
    return sameOrigin;
  }

  public boolean isFrom(byte[] other) {
    return Arrays.equals(origin, 0, originLength, other, 0, other.length);
  }

  public boolean isFromScript() {
    return originLength == 3 && origin[0] == 'l' && origin[1] == 'u' && origin[2] == 'a';
  }

  public byte[] getOriginBytes() {
    return origin;
  }

  public int getOriginLength() {
    return originLength;
  }

  public int getClientLength() {
    return clientLength;
  }

  public int getKeyCount() {
    return keyCount;
  }

  public KeyAccessType getAccessType(int keyIndex) {
    return accessTypes[keyIndex];
  }

  public String getKeyText(int keyIndex) {
    return KeyEscaping.escape(keyBuffer, offsets[keyIndex], lengths[keyIndex]);
  }

  public byte[] getKeyBuffer() {
    return keyBuffer;
  }

  public int getKeyOffset(int keyIndex) {
    return offsets[keyIndex];
  }

  public int getKeyLength(int keyIndex) {
    return lengths[keyIndex];
  }

  /** The key's byte offset in the request. */
  public long getKeyPosition(int keyIndex) {
    return positions[keyIndex];
  }

  /** The bytes from this key up to the next, which in MSET are its own value. */
  public long getRequestBytes(int keyIndex) {
    return (keyIndex + 1 < keyCount ? positions[keyIndex + 1] : requestBytes) - positions[keyIndex];
  }
}
