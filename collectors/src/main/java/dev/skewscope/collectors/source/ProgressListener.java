package dev.skewscope.collectors.source;

import dev.skewscope.model.snapshot.Snapshot;

/** Receives the progress of a collection. May be called from any thread. */
public interface ProgressListener {
  ProgressListener NONE = new ProgressListener() {};

  /** Starts a phase, such as "Scanning keys". {@code total} is 0 if unknown. */
  default void beginPhase(String phase, long total) {}

  default void advance(long amount) {}

  /** Receives a snapshot with the INFO and client buffer data, before the scan starts. */
  default void showPreview(Snapshot partialSnapshot) {}

  /** Receives a snapshot whose large keyspaces are estimated from a sample, before a long scan. */
  default void showEstimate(Snapshot estimatedSnapshot) {}

  default void end() {}
}
