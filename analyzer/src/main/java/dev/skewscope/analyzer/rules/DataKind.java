package dev.skewscope.analyzer.rules;

/** Data that a rule can require. A node that lacks several is reported with the first. */
public enum DataKind {
  /** INFO of each node. */
  INFO,
  /** INFO's {@code used_memory} of each primary. */
  USED_MEMORY,
  /** The key count of each primary. */
  KEY_COUNT,
  /** CONFIG GET of each primary. */
  CONFIG,
  /** CLUSTER NODES of each primary. */
  CLUSTER_VIEW,
  /** CLIENT LIST of each node. */
  CLIENT_LIST,
  /** INFO counter deltas of each node. */
  NODE_COUNTERS,
  /** The deltas of INFO errorstats of each node. */
  ERROR_COUNTERS,
  /** INFO counter deltas of each primary, and of the replicas if any serves reads. */
  SHARD_COUNTERS,
  /** A full or sampled scan of each primary. */
  SCAN,
  /** A scan of every key of each primary. */
  FULL_SCAN,
  /** MEMORY USAGE of the scanned keys. */
  KEY_SIZES,
  /** A sample of the commands of each node that serves traffic. */
  TRAFFIC_SAMPLE,
  /** A {@link #TRAFFIC_SAMPLE}, or the HOTKEYS list of each node that serves traffic. */
  KEY_LOADS
}
