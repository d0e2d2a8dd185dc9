package dev.skewscope.collectors.source;

import dev.skewscope.model.snapshot.Snapshot;

/** Collects a snapshot from live servers or from files. */
@FunctionalInterface
public interface SnapshotSource {
  /**
   * Collects the snapshot. A failed node or a cancellation is recorded in it as a collection gap.
   *
   * @throws BadInputException if the input is invalid
   * @throws RunFailedException if no data can be read
   */
  Snapshot collect(CollectionContext context);
}
