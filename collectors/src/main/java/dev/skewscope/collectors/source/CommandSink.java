package dev.skewscope.collectors.source;

import dev.skewscope.model.redis.CommandEvent;

/** Receives each command that a source observes. */
@FunctionalInterface
public interface CommandSink {
  /** The source reuses {@code event} and its buffers, so copy what must outlive the call. */
  void accept(CommandEvent event);
}
