package dev.skewscope.model.snapshot;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a snapshot came from.
 *
 * @param parts the partitions of the nodes that it contains, numbered from 1 to {@code partCount}
 * @param pinnedPatterns the custom patterns by which keys were counted
 * @param redactionId identifies the secret that names were hashed with; null if they are not
 *     redacted
 * @param deployment {@code --name}, or else the targets; null in a file of release 0.1
 * @param connection null for a capture, and in a file of release 0.1
 */
public record SnapshotMetadata(
    String toolVersion,
    Instant startedAt,
    Instant endedAt,
    List<Integer> parts,
    int partCount,
    List<String> pinnedPatterns,
    @Nullable String redactionId,
    @Nullable String deployment,
    @Nullable ConnectionInfo connection) {
  public SnapshotMetadata(
      String toolVersion,
      Instant startedAt,
      Instant endedAt,
      List<Integer> parts,
      int partCount,
      List<String> pinnedPatterns,
      @Nullable String redactionId,
      @Nullable String deployment) {
    this(
        toolVersion,
        startedAt,
        endedAt,
        parts,
        partCount,
        pinnedPatterns,
        redactionId,
        deployment,
        null);
  }

  /** An unredacted run over all nodes. */
  public static SnapshotMetadata forFullRun(
      String toolVersion, Instant startedAt, Instant endedAt) {
    return new SnapshotMetadata(
        toolVersion, startedAt, endedAt, List.of(1), 1, List.of(), null, null);
  }

  public SnapshotMetadata withDeployment(String name) {
    return new SnapshotMetadata(
        toolVersion,
        startedAt,
        endedAt,
        parts,
        partCount,
        pinnedPatterns,
        redactionId,
        name,
        connection);
  }

  public SnapshotMetadata withConnection(ConnectionInfo info) {
    return new SnapshotMetadata(
        toolVersion,
        startedAt,
        endedAt,
        parts,
        partCount,
        pinnedPatterns,
        redactionId,
        deployment,
        info);
  }
}
