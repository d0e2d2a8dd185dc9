package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause.Kind;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Attributes all of one shard's {@code used_memory} to causes, without a comparison with peers. */
public final class MemoryComposition {
  /** A key with this fraction of its pattern's bytes is a cause of its own. */
  private static final double MIN_KEY_FRACTION = 0.5;

  private MemoryComposition() {}

  /** Returns empty without a full or sampled scan with sizes. */
  public static Optional<CauseShares> attributeMemory(ShardModel shard, PatternIndex patterns) {
    KeyspaceStats scan = shard.getRepresentativeScan();
    ServerInfo server = shard.getPrimary().server();
    Double usedMemory = shard.getUsedMemory();
    if (scan == null || !scan.sized() || server == null || usedMemory == null) {
      return Optional.empty();
    }
    var breakdown = new LoadBreakdown(shard, usedMemory);
    new MemoryOverheadBreakdown(breakdown, server).addAll();
    Map<CauseId, Double> bytesByCause = new LinkedHashMap<>(breakdown.overhead);
    breakdown.entries.forEach(entry -> bytesByCause.put(entry.causeId(), entry.load().value()));

    Map<String, Double> bytesByPattern = new HashMap<>();
    for (KeyspaceStats.Shape shape : scan.shapes()) {
      bytesByPattern.merge(patterns.getPattern(shape.shape()), (double) shape.bytes(), Double::sum);
    }
    bytesByPattern.forEach((pattern, bytes) -> bytesByCause.put(createPatternId(pattern), bytes));
    for (KeyspaceStats.LargeKey largeKey : scan.largestKeys().keys()) {
      String pattern = patterns.getPattern(largeKey.key().shape());
      double bytes = (double) largeKey.detail().bytes();
      if (bytes >= KeyspaceAttributor.MIN_BIG_KEY_BYTES
          && bytes >= MIN_KEY_FRACTION * bytesByPattern.getOrDefault(pattern, 0.0)) {
        bytesByCause.put(CauseId.ofKey(Kind.BIG_KEY, largeKey.key()), bytes);
        bytesByCause.computeIfPresent(
            createPatternId(pattern), (_, patternBytes) -> Math.max(0, patternBytes - bytes));
      }
    }
    return Optional.of(
        new CauseShares(
            ExcessAttribution.normalizeWeights(bytesByCause, usedMemory),
            "MEMORY USAGE, CLIENT LIST and INFO memory",
            Map.of()));
  }

  private static CauseId createPatternId(String pattern) {
    return CauseId.of(Kind.PATTERN, pattern, null);
  }
}
