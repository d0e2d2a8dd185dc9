package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.ServerKeyStats;

/** Reads one of a server's statistics by key during an observation. */
interface KeyLoadReader {
  /** Called at each poll, the first and the last included, with the latest INFO. */
  void poll(Connection connection, InfoReply info);

  /** Called once, directly after the last poll, also if a poll failed. */
  default void finish(Connection connection) {}

  /** The keys that may be disclosed, as {@link TrackedKeys#createUnresolvedKey} names them. */
  ServerKeyStats buildStats(CounterDeltas activity);
}
