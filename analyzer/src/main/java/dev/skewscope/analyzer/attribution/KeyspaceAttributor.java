package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause.Kind;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Attributes a shard's excess memory or key count to causes. */
public final class KeyspaceAttributor extends LoadAttributor {
  /**
   * Upper bound on a key's memory beyond its MEMORY USAGE: buckets in three tables, and an expiry
   * entry.
   */
  private static final double MAX_TABLE_BYTES_PER_KEY = 96;

  /** A key or hash tag below this fraction of its shard is counted under its pattern. */
  private static final double MIN_SHARD_FRACTION = 0.01;

  static final long MIN_BIG_KEY_BYTES = BigKeyThresholds.DEFAULT.findMinBytes();

  private final PatternIndex patterns;
  private final boolean measuresBytes;

  private KeyspaceAttributor(PatternIndex patterns, boolean measuresBytes) {
    this.patterns = patterns;
    this.measuresBytes = measuresBytes;
  }

  public static LoadAttributor ofMemory(PatternIndex patterns) {
    return new KeyspaceAttributor(patterns, true);
  }

  public static LoadAttributor ofKeys(PatternIndex patterns) {
    return new KeyspaceAttributor(patterns, false);
  }

  @Override
  boolean hasKeyData(ShardModel shard) {
    return shard.getRepresentativeScan() != null;
  }

  @Override
  String describeSources(ShardModel shard, boolean hasKeyData) {
    KeyspaceStats scan = shard.getRepresentativeScan();
    if (!hasKeyData || scan == null) {
      return "the server's key counts and INFO alone, without a scan";
    }
    String scanScope =
        scan.coverage() == KeyspaceStats.Coverage.FULL ? "every key" : "a sample of the keys";
    if (!measuresBytes) {
      return "a SCAN of " + scanScope;
    }
    return scan.sized()
        ? "MEMORY USAGE of " + scanScope + ", CLIENT LIST and INFO memory"
        : "a SCAN of " + scanScope + " at the mean key size, since MEMORY USAGE was refused";
  }

  @Override
  ExcessAttribution createAttribution(List<ShardModel> shards, boolean hasKeyData) {
    List<LoadBreakdown> breakdowns = new ArrayList<>();
    // Where keys were only counted, assume the lowest mean key size of any shard.
    double loadPerKey = measuresBytes ? MIN_BIG_KEY_BYTES : 1;
    for (ShardModel shard : shards) {
      ServerInfo server = requireServerInfo(shard);
      var breakdown =
          new LoadBreakdown(
              shard,
              Objects.requireNonNull(measuresBytes ? shard.getUsedMemory() : shard.getKeyCount()));
      if (measuresBytes) {
        new MemoryOverheadBreakdown(breakdown, server).addAll();
        Double keyCount = shard.getKeyCount();
        loadPerKey =
            keyCount == null || keyCount == 0
                ? loadPerKey
                : Math.min(loadPerKey, breakdown.getRemainingLoad() / keyCount);
      } else {
        KeyspaceStats.ExpiredKeys expiredKeys = shard.getExpiredKeys();
        breakdown.addOverhead(CauseId.EXPIRED_KEYS, expiredKeys == null ? 0 : expiredKeys.keys());
      }
      breakdowns.add(breakdown);
    }
    for (LoadBreakdown breakdown : breakdowns) {
      KeyspaceStats scan = breakdown.shard.getRepresentativeScan();
      if (hasKeyData && scan != null) {
        addScanResults(breakdown, scan, loadPerKey);
      } else {
        addServerCounts(breakdown, loadPerKey);
      }
    }
    return new ExcessAttribution(breakdowns, measuresBytes ? MAX_TABLE_BYTES_PER_KEY : 0, null);
  }

  private void addScanResults(LoadBreakdown breakdown, KeyspaceStats scan, double loadPerKey) {
    boolean isSized = measuresBytes && scan.sized();
    double minLoad = MIN_SHARD_FRACTION * breakdown.total;
    breakdown.proportionalOverhead = isSized ? breakdown.getRemainingLoad() - scan.bytes() : 0;
    breakdown.observationsPerUnit =
        Math.min(1, (double) scan.keysRead() / Math.max(1, scan.keys()));
    for (KeyspaceStats.Shape shape : scan.shapes()) {
      breakdown.addPattern(
          patterns.getPattern(shape.shape()),
          new WeightedLoad(isSized ? shape.bytes() : shape.keys() * loadPerKey, shape.keys()),
          new WeightedLoad(
              isSized ? shape.taggedBytes() : shape.taggedKeys() * loadPerKey, shape.taggedKeys()));
    }
    for (KeyspaceStats.LargeKey largeKey : scan.largestKeys().keys()) {
      var load = new WeightedLoad(largeKey.detail().bytes(), 1);
      if (isSized && load.value() >= Math.max(minLoad, MIN_BIG_KEY_BYTES)) {
        String pattern = patterns.getPattern(largeKey.key().shape());
        breakdown.addKey(
            CauseId.ofKey(Kind.BIG_KEY, largeKey.key()), largeKey.key(), pattern, load, load);
      }
    }
    for (KeyspaceStats.Tag tag : scan.tags().tags()) {
      var load = new WeightedLoad(isSized ? tag.bytes() : tag.keys() * loadPerKey, tag.keys());
      breakdown.addHashTag(tag.tag(), tag.slot(), load, minLoad, breakdown.total);
    }
  }

  private void addServerCounts(LoadBreakdown breakdown, double loadPerKey) {
    ServerInfo server = requireServerInfo(breakdown.shard);
    if (measuresBytes) {
      // The histogram bounds a string's length within a factor of 2, and gives no bytes for
      // collections.
      double minBigStringBytes =
          server.keySizes().stream()
              .filter(sizes -> sizes.type().startsWith("string"))
              .flatMap(sizes -> sizes.buckets().stream())
              .filter(bucket -> bucket.from() >= MIN_BIG_KEY_BYTES)
              .mapToDouble(bucket -> (double) bucket.from() * bucket.count())
              .sum();
      breakdown.addEntry(
          CauseId.of(Kind.BIG_KEY, null, "big-key"), new WeightedLoad(minBigStringBytes, 0));
    }
    Double keyCount = breakdown.shard.getKeyCount();
    if (keyCount == null) {
      return;
    }
    double keys = keyCount;
    for (SlotOutlier outlier :
        SlotOutlier.findOutliers(breakdown.shard.getPrimary(), CounterDeltas.SlotStat::keys)) {
      var load = new WeightedLoad(outlier.excess() * loadPerKey, outlier.excess());
      breakdown.addEntry(CauseId.ofHashTag(null, outlier.slot()), load);
      keys -= outlier.excess();
    }
    breakdown.addPattern(
        LoadBreakdown.UNKNOWN_PATTERN,
        new WeightedLoad(keys * loadPerKey, keys),
        WeightedLoad.ZERO);
  }

  private static ServerInfo requireServerInfo(ShardModel shard) {
    return Objects.requireNonNull(shard.getPrimary().server());
  }
}
