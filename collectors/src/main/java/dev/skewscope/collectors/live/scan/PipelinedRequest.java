package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.RespReader;

/**
 * Commands that are sent in one write. After a reconnect the request is written and read again, so
 * {@link #read} must have no lasting effect before {@link #finish}.
 */
interface PipelinedRequest {
  void write(CommandBatch batch);

  /** Reads one reply for each command. */
  void read(RespReader reader);

  /** Called once, after all replies have been read. */
  default void finish() {}

  /**
   * The cost to the server, in steps. A step is one simple command, or one key that SCAN returns.
   */
  int getStepCount();
}
