package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.attribution.ShardTraffic.PatternAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.TagAccess;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.pattern.PatternIndex;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Attributes a shard's excess writes to causes. On a full shard, each write causes an eviction. */
public final class WriteRateAttributor extends LoadAttributor {
  private static final double MIN_SHARD_FRACTION = 0.02;

  private final PatternIndex patterns;

  public WriteRateAttributor(PatternIndex patterns) {
    this.patterns = patterns;
  }

  /** Key writes per second; null without MONITOR. */
  public @Nullable Double getWriteRate(ShardModel shard) {
    return hasKeyData(shard) ? getWriteRate(getPrimaryTraffic(shard)) : null;
  }

  @Override
  boolean hasKeyData(ShardModel shard) {
    return shard.getPrimary().traffic() != null;
  }

  @Override
  String describeSources(ShardModel shard, boolean hasKeyData) {
    return "the writes in a MONITOR sample";
  }

  @Override
  ExcessAttribution createAttribution(List<ShardModel> shards, boolean hasKeyData) {
    return new ExcessAttribution(
        shards.stream().map(this::createBreakdown).toList(), 0, "hot-prefix");
  }

  private LoadBreakdown createBreakdown(ShardModel shard) {
    ShardTraffic traffic = getPrimaryTraffic(shard);
    var breakdown = new LoadBreakdown(shard, getWriteRate(traffic));
    breakdown.observationsPerUnit = traffic.getObservationsPerUnit();
    for (PatternAccess pattern : traffic.getPatterns().values()) {
      var writeLoad = new WeightedLoad(pattern.access().writes(), pattern.access().writes());
      breakdown.addPattern(pattern.pattern(), writeLoad, writeLoad.capAt(pattern.taggedRate()));
    }
    for (TagAccess tag : traffic.getTags()) {
      var writeLoad = new WeightedLoad(tag.access().writes(), tag.access().writes());
      breakdown.addHashTag(
          tag.tag(), tag.slot(), writeLoad, MIN_SHARD_FRACTION * breakdown.total, breakdown.total);
    }
    return breakdown;
  }

  private ShardTraffic getPrimaryTraffic(ShardModel shard) {
    return new ShardTraffic(List.of(shard.getPrimary()), patterns);
  }

  private static double getWriteRate(ShardTraffic traffic) {
    return traffic.getPatterns().values().stream()
        .mapToDouble(patternAccess -> patternAccess.access().writes())
        .sum();
  }
}
