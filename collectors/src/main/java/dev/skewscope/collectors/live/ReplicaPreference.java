package dev.skewscope.collectors.live;

/** When a shard's keys are scanned on a replica that is in sync. */
public enum ReplicaPreference {
  /** If the primary serves clients, and its scan is expected to take over a minute. */
  AUTOMATIC,
  ALWAYS,
  NEVER
}
