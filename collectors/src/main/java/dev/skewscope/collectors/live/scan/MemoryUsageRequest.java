package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.RespReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** MEMORY USAGE, and optionally OBJECT FREQ, for every key of a buffer. */
final class MemoryUsageRequest implements PipelinedRequest {
  static final long KEY_MISSING = -1;

  /** The server returned an error, or the command was not sent. */
  static final long UNSIZED = -2;

  private static final CommandBatch.KeyCommand FREQUENCY_COMMAND =
      new CommandBatch.KeyCommand(AllowedCommand.OBJECT_FREQ);

  final KeyBuffer keyBuffer;
  final long[] bytes;

  /** Empty unless OBJECT FREQ is requested. */
  final int[] frequencies;

  private final CommandBatch.@Nullable KeyCommand usageCommand;
  private Consumer<MemoryUsageRequest> onComplete = _ -> {};

  /** {@code usageCommand} is null if the server refuses MEMORY USAGE. */
  MemoryUsageRequest(
      KeyBuffer keyBuffer, CommandBatch.@Nullable KeyCommand usageCommand, boolean withFrequency) {
    this.keyBuffer = keyBuffer;
    this.usageCommand = usageCommand;
    bytes = new long[keyBuffer.size()];
    frequencies = new int[withFrequency ? keyBuffer.size() : 0];
  }

  MemoryUsageRequest withCallback(Consumer<MemoryUsageRequest> callback) {
    onComplete = callback;
    return this;
  }

  @Override
  public void write(CommandBatch batch) {
    for (int index = 0; usageCommand != null && index < bytes.length; index++) {
      batch.add(usageCommand, keyBuffer.names, keyBuffer.offsets[index], keyBuffer.lengths[index]);
    }
    for (int index = 0; index < frequencies.length; index++) {
      batch.add(
          FREQUENCY_COMMAND, keyBuffer.names, keyBuffer.offsets[index], keyBuffer.lengths[index]);
    }
  }

  @Override
  public void read(RespReader reader) {
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] =
          usageCommand == null ? UNSIZED : readNumber(reader, AllowedCommand.MEMORY_USAGE);
    }
    for (int index = 0; index < frequencies.length; index++) {
      frequencies[index] = (int) readNumber(reader, AllowedCommand.OBJECT_FREQ);
    }
  }

  @Override
  public void finish() {
    onComplete.accept(this);
  }

  @Override
  public int getStepCount() {
    return bytes.length + frequencies.length;
  }

  private static long readNumber(RespReader reader, AllowedCommand command) {
    RespReader.RespType type = reader.next();
    if (type == RespReader.RespType.INTEGER) {
      return Math.max(0, reader.getNumber());
    } else if (type == RespReader.RespType.NIL) {
      return KEY_MISSING;
    }
    RequestPipeline.throwIfRetryable(command, reader.getText());
    return UNSIZED;
  }
}
