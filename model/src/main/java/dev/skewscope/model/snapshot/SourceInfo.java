package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;

/** The origin of one part of a node's data, such as its keyspace or its traffic. */
public record SourceInfo(Kind kind, Accuracy accuracy) {
  public static final SourceInfo MONITOR = new SourceInfo(Kind.MONITOR, Accuracy.SAMPLED);
  public static final SourceInfo MONITOR_LOG = new SourceInfo(Kind.MONITOR_LOG, Accuracy.EXACT);
  public static final SourceInfo PACKET_CAPTURE =
      new SourceInfo(Kind.PACKET_CAPTURE, Accuracy.EXACT);

  public enum Kind implements Labelled {
    SCAN,
    /** A scan of a replica, in place of its primary. */
    REPLICA_SCAN,
    RDB_FILE,
    MONITOR,
    MONITOR_LOG,
    PACKET_CAPTURE,
    HOTKEYS,
    COMMANDLOG,
    SLOT_STATS;

    /** Whether the source is recorded traffic, whose counts are totals of the recording. */
    public boolean isCapture() {
      return this == MONITOR_LOG || this == PACKET_CAPTURE;
    }
  }

  public enum Accuracy implements Labelled {
    /** Every key or command was counted, and its size was measured. */
    EXACT,
    /** Values come from a sample of the keys or commands. */
    SAMPLED,
    /** Values come from a size model, or from the server's own approximation. */
    ESTIMATED,
    /** The source stopped early, and values cover only what it read. */
    PARTIAL
  }

  /** Returns the origin of a keyspace that a live scan read with {@code coverage}. */
  public static SourceInfo ofScan(KeyspaceStats.Coverage coverage) {
    return new SourceInfo(
        Kind.SCAN,
        switch (coverage) {
          case FULL -> Accuracy.EXACT;
          case SAMPLED -> Accuracy.SAMPLED;
          case PARTIAL -> Accuracy.PARTIAL;
        });
  }
}
