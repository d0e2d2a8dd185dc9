package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Detects keys that accumulate: they have no TTL, and are idle or only written. */
final class RetentionEvidence {
  private static final double MIN_NO_TTL_SHARE = 0.9;
  private static final long MIN_IDLE_SECONDS = 3600;
  private static final long MIN_SAMPLED_WRITES = 10;

  /** The writes that can add data and never remove any. */
  private static final Set<String> ADDING_COMMANDS =
      Set.of(
          "APPEND", "GEOADD", "HMSET", "HSET", "HSETNX", "LPUSH", "MSET", "RPUSH", "SADD", "SET",
          "SETNX", "ZADD");

  private RetentionEvidence() {}

  /** Empty unless nearly all inspected keys of {@code group} have no TTL. */
  static Optional<String> findGroupAdvice(KeyGroup group) {
    List<KeyspaceStats.Shape> shapes = group.shapes();
    int inspectedCount =
        shapes.stream()
            .flatMap(shape -> shape.inspectedTypes().values().stream())
            .mapToInt(Integer::intValue)
            .sum();
    int withoutTtl = shapes.stream().mapToInt(KeyspaceStats.Shape::inspectedWithoutTtl).sum();
    if (inspectedCount == 0 || withoutTtl < MIN_NO_TTL_SHARE * inspectedCount) {
      return Optional.empty();
    }
    String evidence =
        withoutTtl
            + " of "
            + UnitFormat.formatCount(inspectedCount, "inspected key")
            + " never expire";
    Long idleSeconds = shapes.getFirst().medianIdleSeconds();
    if (idleSeconds != null && idleSeconds >= MIN_IDLE_SECONDS) {
      return Optional.of(
          evidence
              + ", and half of those were not accessed on this node for "
              + UnitFormat.formatSeconds((double) idleSeconds)
              + " or longer. Set a TTL when they are written, and UNLINK those that are no longer needed.");
    }
    return Optional.of(
        hasOnlyAddingWrites(group)
            ? evidence
                + ", and the sampled traffic only writes them. Set a TTL when they are written, or delete them after use."
            : evidence + ": set a TTL unless they must be permanent.");
  }

  /** Empty unless the collection has no TTL, and the sampled traffic only adds to it. */
  static Optional<String> findKeyAdvice(KeyGroup key, KeyDetail detail) {
    return detail.ttlMillis() == null && !detail.type().equals("string") && hasOnlyAddingWrites(key)
        ? Optional.of(
            "It never expires, and the sampled traffic only adds to it: check that whatever reads or trims it still runs.")
        : Optional.empty();
  }

  private static boolean hasOnlyAddingWrites(KeyGroup group) {
    return group.operations().stream()
            .allMatch(operation -> ADDING_COMMANDS.contains(operation.command()))
        && group.operations().stream().mapToLong(CallStats.Operation::count).sum()
            >= MIN_SAMPLED_WRITES;
  }
}
