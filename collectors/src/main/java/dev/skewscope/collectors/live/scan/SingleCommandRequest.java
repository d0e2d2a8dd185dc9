package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.RespValue;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request that consists of one command. */
final class SingleCommandRequest implements PipelinedRequest {
  private final AllowedCommand command;
  private final String[] arguments;
  private @Nullable RespValue reply;

  SingleCommandRequest(AllowedCommand command, String... arguments) {
    this.command = command;
    this.arguments = arguments;
  }

  @Override
  public void write(CommandBatch batch) {
    batch.add(command, arguments);
  }

  @Override
  public void read(RespReader reader) {
    reply = reader.read();
    if (reply.isError()) {
      RequestPipeline.throwIfRetryable(command, reply.asString());
    }
  }

  @Override
  public int getStepCount() {
    return 1;
  }

  /** Available after {@link #read}. May be an error reply. */
  RespValue getReply() {
    return Objects.requireNonNull(reply);
  }
}
