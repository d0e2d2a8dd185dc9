package dev.skewscope.cli.watch;

import dev.skewscope.analyzer.watch.WatchEvent;
import dev.skewscope.analyzer.watch.WatchState;

/** Receives the output of a {@link WatchSession}, on the session's thread. */
@FunctionalInterface
public interface WatchListener {
  void onEvent(WatchEvent event);

  default void onState(WatchState state) {}
}
