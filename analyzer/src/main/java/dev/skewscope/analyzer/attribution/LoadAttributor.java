package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardModel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Attributes the excess of one metric to causes. It compares shards with the same kind of data:
 * those with per-key data, or else all shards by their server counters.
 */
public abstract class LoadAttributor {
  private record ComparisonGroup(List<ShardModel> shards, boolean hasKeyData) {}

  // Cached by comparison group, since overloaded shards usually share one.
  private final Map<ComparisonGroup, ExcessAttribution> attributions = new HashMap<>();

  /** Whether the shard's keys were scanned or its commands sampled. */
  abstract boolean hasKeyData(ShardModel shard);

  abstract ExcessAttribution createAttribution(List<ShardModel> shards, boolean hasKeyData);

  abstract String describeSources(ShardModel shard, boolean hasKeyData);

  public final CauseShares attributeExcess(PeerComparison comparison) {
    ComparisonGroup group = selectGroup(comparison);
    return new CauseShares(
        getAttribution(group).computeShares(comparison.shard()),
        describeSources(comparison.shard(), group.hasKeyData),
        getAttribution(group).getDetails(comparison.shard()));
  }

  /**
   * Returns the causes that together leave a full shard at least {@code minLoad} less capacity for
   * ordinary keys than its peers.
   */
  public final CauseShares attributeDisplacement(PeerComparison comparison, double minLoad) {
    ComparisonGroup group = selectGroup(comparison);
    return new CauseShares(
        getAttribution(group).computeDisplacementShares(comparison.shard(), minLoad),
        describeSources(comparison.shard(), group.hasKeyData),
        getAttribution(group).getDetails(comparison.shard()));
  }

  private ComparisonGroup selectGroup(PeerComparison comparison) {
    List<ShardModel> shardsWithKeyData =
        comparison.group().stream().filter(this::hasKeyData).toList();
    return shardsWithKeyData.size() >= 2 && shardsWithKeyData.contains(comparison.shard())
        ? new ComparisonGroup(shardsWithKeyData, true)
        : new ComparisonGroup(comparison.group(), false);
  }

  private ExcessAttribution getAttribution(ComparisonGroup group) {
    return attributions.computeIfAbsent(
        group, key -> createAttribution(key.shards, key.hasKeyData));
  }
}
