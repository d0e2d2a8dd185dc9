package dev.skewscope.analyzer.rules.memory;

import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The memory of one key pattern on one node.
 *
 * @param noTtlBytes the estimated part without a TTL, from the keys whose TTL was read
 */
record PatternMemory(String pattern, double keys, double bytes, double noTtlBytes) {
  /** The node's patterns, largest first; empty without a full or sampled scan with sizes. */
  static List<PatternMemory> listPatterns(NodeSnapshot node, PatternIndex patterns) {
    KeyspaceStats scan = node.keyspace();
    if (scan == null || !scan.sized() || scan.coverage() == KeyspaceStats.Coverage.PARTIAL) {
      return List.of();
    }
    boolean hasNoTtls = hasNoExpiringKeys(node);
    Map<String, PatternMemory> byPattern = new LinkedHashMap<>();
    for (KeyspaceStats.Shape shape : scan.shapes()) {
      int inspectedCount =
          shape.inspectedTypes().values().stream().mapToInt(Integer::intValue).sum();
      double noTtlFraction =
          hasNoTtls ? 1 : (double) shape.inspectedWithoutTtl() / Math.max(1, inspectedCount);
      String pattern = patterns.getPattern(shape.shape());
      byPattern.merge(
          pattern,
          new PatternMemory(
              pattern,
              (double) shape.keys(),
              (double) shape.bytes(),
              shape.bytes() * noTtlFraction),
          PatternMemory::plus);
    }
    return byPattern.values().stream()
        .sorted(Comparator.comparingDouble(PatternMemory::bytes).reversed())
        .toList();
  }

  /** Whether INFO keyspace counts no key with a TTL. */
  static boolean hasNoExpiringKeys(NodeSnapshot node) {
    List<ServerInfo.Database> databases = node.server() == null ? null : node.server().databases();
    return databases != null
        && databases.stream().allMatch(database -> database.expiringKeys() == 0);
  }

  /** {@code session:* (1.2 GiB, 80% without a TTL)}. */
  String formatDescription() {
    return "%s (%s, %s without a TTL)"
        .formatted(
            FindingText.formatName(pattern),
            UnitFormat.formatBytes(bytes),
            UnitFormat.formatPercent(noTtlBytes / Math.max(1, bytes)));
  }

  private PatternMemory plus(PatternMemory other) {
    return new PatternMemory(
        pattern, keys + other.keys, bytes + other.bytes, noTtlBytes + other.noTtlBytes);
  }
}
