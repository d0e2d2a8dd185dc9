package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Allow-listed commands, encoded into one buffer for a single write. Reusable after {@link #clear}.
 */
public final class CommandBatch {
  private static final int COMMAND_COUNT = AllowedCommand.values().length;
  private static final int MAX_HEADER_BYTES = 16;

  private final int[] commandCounts = new int[COMMAND_COUNT];
  private byte[] bytes = new byte[256];
  private int length;
  private int size;

  /** A single-key command, with everything except the key encoded in advance. */
  public static final class KeyCommand {
    private final AllowedCommand command;
    private final byte[] encodedPrefix;
    private final byte[] encodedSuffix;

    public KeyCommand(AllowedCommand command, String... trailingArguments) {
      this.command = command;
      CommandBatch encoder = new CommandBatch();
      encoder.appendCommandName(command, 1 + trailingArguments.length);
      encodedPrefix = Arrays.copyOf(encoder.bytes, encoder.length);
      encoder.clear().appendWords(trailingArguments);
      encodedSuffix = Arrays.copyOf(encoder.bytes, encoder.length);
    }
  }

  public CommandBatch add(AllowedCommand command, String... arguments) {
    appendCommandName(command, arguments.length);
    appendWords(arguments);
    return countCommand(command);
  }

  public CommandBatch add(KeyCommand command, byte[] key) {
    return add(command, key, 0, key.length);
  }

  /** Allocates nothing once the buffer has grown. */
  public CommandBatch add(KeyCommand command, byte[] key, int offset, int keyLength) {
    append(command.encodedPrefix, 0, command.encodedPrefix.length);
    appendBulkString(key, offset, keyLength);
    append(command.encodedSuffix, 0, command.encodedSuffix.length);
    return countCommand(command.command);
  }

  /** For arguments that are not text, such as a SCAN's MATCH. */
  public CommandBatch addBinary(AllowedCommand command, byte[]... arguments) {
    appendCommandName(command, arguments.length);
    for (byte[] argument : arguments) {
      appendBulkString(argument, 0, argument.length);
    }
    return countCommand(command);
  }

  /** The number of commands, which is also the number of replies to expect. */
  public int size() {
    return size;
  }

  public int getByteCount() {
    return length;
  }

  public CommandBatch clear() {
    Arrays.fill(commandCounts, 0);
    length = 0;
    size = 0;
    return this;
  }

  byte[] getBytes() {
    return bytes;
  }

  int getCommandCount(int commandOrdinal) {
    return commandCounts[commandOrdinal];
  }

  private CommandBatch countCommand(AllowedCommand command) {
    commandCounts[command.ordinal()]++;
    size++;
    return this;
  }

  private void appendCommandName(AllowedCommand command, int argumentCount) {
    String[] name = command.getWords().toArray(String[]::new);
    appendHeader('*', name.length + argumentCount);
    appendWords(name);
  }

  private void appendWords(String... words) {
    for (String word : words) {
      byte[] encoded = word.getBytes(UTF_8);
      appendBulkString(encoded, 0, encoded.length);
    }
  }

  private void appendBulkString(byte[] source, int offset, int count) {
    appendHeader('$', count);
    append(source, offset, count);
    appendCrlf();
  }

  private void appendHeader(char typeByte, int number) {
    ensureCapacity(MAX_HEADER_BYTES);
    bytes[length++] = (byte) typeByte;
    int firstDigitIndex = length;
    for (int remaining = number; remaining > 0 || length == firstDigitIndex; remaining /= 10) {
      length++;
    }
    for (int index = length - 1, remaining = number;
        index >= firstDigitIndex;
        index--, remaining /= 10) {
      bytes[index] = (byte) ('0' + remaining % 10);
    }
    appendCrlf();
  }

  private void appendCrlf() {
    ensureCapacity(2);
    bytes[length++] = '\r';
    bytes[length++] = '\n';
  }

  private void append(byte[] source, int offset, int count) {
    ensureCapacity(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  private void ensureCapacity(int additionalBytes) {
    if (bytes.length - length < additionalBytes) {
      bytes = Arrays.copyOf(bytes, Math.max(length + additionalBytes, 2 * bytes.length));
    }
  }
}
