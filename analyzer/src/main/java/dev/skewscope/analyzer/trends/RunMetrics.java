package dev.skewscope.analyzer.trends;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of one run from which trends are computed. A list is null if the scan was partial or
 * had no sizes.
 *
 * @param nodes each primary's used memory
 */
public record RunMetrics(
    Instant at,
    @Nullable String deployment,
    @Nullable String redactionId,
    List<NodeFingerprint> seats,
    Map<String, SubjectSize> nodes,
    @Nullable TopList patterns,
    @Nullable TopList tags,
    @Nullable TopList keys) {
  private static final int MAX_ENTRIES = 200;

  /** For one key, {@code keys} counts its elements. */
  public record SubjectSize(long bytes, long keys) {
    SubjectSize plus(SubjectSize other) {
      return new SubjectSize(bytes + other.bytes, keys + other.keys);
    }
  }

  /** No unlisted subject is larger than {@code bytesFloor}. */
  public record TopList(Map<String, SubjectSize> amounts, long bytesFloor) {}

  public static RunMetrics of(DeploymentModel model) {
    Snapshot snapshot = model.snapshot();
    Map<String, SubjectSize> nodes = new HashMap<>();
    for (NodeSummary node : model.getPrimaries()) {
      if (node.usedMemoryBytes() != null) {
        long keyCount = Objects.requireNonNullElse(node.keys(), 0L);
        nodes.put(node.address(), new SubjectSize(node.usedMemoryBytes(), keyCount));
      }
    }
    TopList patterns = null;
    TopList tags = null;
    TopList keys = null;
    KeyspaceSummary keyspace = model.keyspace();
    if (keyspace != null
        && keyspace.sized()
        && keyspace.coverage() != KeyspaceStats.Coverage.PARTIAL) {
      patterns =
          createTopList(
              keyspace.patterns().stream().map(row -> of(row.pattern(), row.bytes(), row.keys())),
              0);
      tags =
          createTopList(
              keyspace.hashTags().stream().map(row -> of(row.tag(), row.bytes(), row.keys())),
              getMaxUnlistedBytes(snapshot, scan -> scan.tags().bytesFloor()));
      // A sample can miss a key of any size.
      keys =
          createTopList(
              keyspace.largestKeys().stream().map(RunMetrics::of),
              keyspace.coverage() == KeyspaceStats.Coverage.FULL
                  ? getMaxUnlistedBytes(snapshot, scan -> scan.largestKeys().bytesFloor())
                  : keyspace.bytes());
    }
    return new RunMetrics(
        snapshot.provenance().startedAt(),
        snapshot.getDeploymentName(),
        snapshot.provenance().redactionId(),
        snapshot.nodes().stream()
            .map(node -> NodeFingerprint.ofWithSlotsHash(node.member()))
            .toList(),
        nodes,
        patterns,
        tags,
        keys);
  }

  private static Map.Entry<String, SubjectSize> of(KeyspaceSummary.KeyRow row) {
    String name = row.database() == 0 ? row.key() : row.key() + " (db " + row.database() + ")";
    boolean isScalar = row.length() == null || row.type().equals("string");
    return of(name, row.bytes(), isScalar ? 1 : Objects.requireNonNull(row.length()));
  }

  private static Map.Entry<String, SubjectSize> of(String subject, long bytes, long keyCount) {
    return Map.entry(subject, new SubjectSize(bytes, keyCount));
  }

  private static long getMaxUnlistedBytes(
      Snapshot snapshot, ToLongFunction<KeyspaceStats> unlistedBound) {
    return snapshot.getPrimaries().stream()
        .map(NodeSnapshot::keyspace)
        .filter(Objects::nonNull)
        .mapToLong(unlistedBound)
        .max()
        .orElse(0);
  }

  private static TopList createTopList(
      Stream<Map.Entry<String, SubjectSize>> rows, long unlistedBound) {
    List<Map.Entry<String, SubjectSize>> sortedRows = new ArrayList<>(rows.toList());
    sortedRows.sort(Comparator.comparingLong(row -> -row.getValue().bytes()));
    Map<String, SubjectSize> amounts = new HashMap<>();
    sortedRows.stream()
        .limit(MAX_ENTRIES)
        .forEach(row -> amounts.merge(row.getKey(), row.getValue(), SubjectSize::plus));
    long largestOmittedBytes =
        sortedRows.size() > MAX_ENTRIES ? sortedRows.get(MAX_ENTRIES).getValue().bytes() : 0;
    return new TopList(amounts, Math.max(unlistedBound, largestOmittedBytes));
  }
}
