package dev.skewscope.collectors.monitorlog;

import dev.skewscope.model.redis.CommandEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Assigns the lines of concatenated logs to nodes. A log that covers the same time as an earlier
 * one is from another server; a log of a different time continues the same node.
 */
final class LogSplitter {
  /** A smaller backward step can come from interleaved lines. */
  private static final long MIN_BACKWARD_JUMP_MICROS = 1_000_000;

  /** Logs of several servers are not started at the same instant. */
  private static final long START_TOLERANCE_MICROS = 10_000_000;

  private final Supplier<LogNode> nodeFactory;
  private final List<LogNode> nodes = new ArrayList<>();
  private LogNode current;
  private boolean isFirstCommand = true;
  private long startMicros;
  private long latestMicros;

  LogSplitter(Supplier<LogNode> nodeFactory) {
    this.nodeFactory = nodeFactory;
    current = nodeFactory.get();
    nodes.add(current);
  }

  LogNode getCurrentNode() {
    return current;
  }

  /** {@code isAfterOk} is whether the {@code OK} that starts a log precedes the command. */
  void addCommand(CommandEvent event, boolean isAfterOk) {
    long micros = event.getTimestampMicros();
    // A clock adjustment does not undo most of the log.
    long backwardJump = latestMicros - micros;
    if (isFirstCommand
        || isAfterOk
        || (backwardJump > MIN_BACKWARD_JUMP_MICROS
            && backwardJump > (latestMicros - startMicros) / 2)) {
      selectNode(micros);
    }
    latestMicros = Math.max(latestMicros, micros);
    current.aggregator.accept(event);
  }

  private void selectNode(long micros) {
    current.aggregator.endWindow();
    isFirstCommand = false;
    startMicros = micros;
    latestMicros = micros;
    for (LogNode node : nodes) {
      if (!node.aggregator.getCoverage().overlaps(micros, micros + START_TOLERANCE_MICROS)) {
        current = node;
        return;
      }
    }
    current = nodeFactory.get();
    nodes.add(current);
  }
}
