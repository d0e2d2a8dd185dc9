package dev.skewscope.analyzer.rules.remediation;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;

/** The scanned key counts of one pattern on one shard; zero without a representative scan. */
public record PatternKeyCounts(double keys, double taggedKeys) {
  public static PatternKeyCounts of(ShardModel shard, String pattern, PatternIndex patterns) {
    KeyspaceStats scan = shard.getRepresentativeScan();
    double keys = 0;
    double taggedKeyCount = 0;
    for (KeyspaceStats.Shape shape :
        scan == null ? List.<KeyspaceStats.Shape>of() : scan.shapes()) {
      if (patterns.getPattern(shape.shape()).equals(pattern)) {
        keys += shape.keys();
        taggedKeyCount += shape.taggedKeys();
      }
    }
    return new PatternKeyCounts(keys, taggedKeyCount);
  }
}
