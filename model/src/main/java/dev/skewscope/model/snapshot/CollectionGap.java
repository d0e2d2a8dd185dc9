package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;

/**
 * A data source that was not collected, or only in part.
 *
 * @param reason the cause as a phrase for the user, without the node's address or any key name
 */
public record CollectionGap(Source source, Kind kind, String reason) {
  /** The gap of a {@code source} that the user disabled with {@code option}. */
  public static CollectionGap ofSkipped(Source source, String option) {
    return new CollectionGap(source, Kind.SKIPPED, "skipped by " + option);
  }

  public enum Source implements Labelled {
    /** The node as a whole, and so every source on it. */
    NODE,
    SCAN,
    MEMORY_USAGE,
    MONITOR,
    CLIENT_LIST,
    INFO,
    CONFIG,
    COMMAND,
    SLOWLOG,
    CLUSTER,
    SLOT_STATS,
    /** Recorded only with {@code --track-hotkeys}. */
    HOTKEYS,
    /** The shards behind a proxy or a serverless endpoint. */
    SHARDS
  }

  public enum Kind implements Labelled {
    /** The user disabled it. */
    SKIPPED,
    /** A safety check skipped it, and a complete run does not require it. */
    DECLINED,
    /** Another part of a split collection has it. */
    ELSEWHERE,
    /** The server denied the command or does not support it. */
    REFUSED,
    /** The node was down, or stopped answering. */
    FAILED,
    /** Stopped early by Ctrl-C, by the time limit, or to protect the node. */
    CUT_SHORT
  }
}
