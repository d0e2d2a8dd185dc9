package dev.skewscope.analyzer.deployment;

import java.util.List;

/**
 * One shard's load compared with its peers', each scaled to this shard's weight.
 *
 * @param reference the lower of the peers' median and mean
 * @param conservativeReference the reference if every unmeasured shard has this shard's load
 * @param evenShare its load if {@code group} were balanced
 * @param group this shard and its peers
 * @param excludedShardCount shards excluded because their much higher load would mask this excess
 */
public record PeerComparison(
    ShardModel shard,
    double value,
    double reference,
    double conservativeReference,
    double evenShare,
    List<ShardModel> group,
    int excludedShardCount) {
  /** A reference of 0 counts as 1, so that the ratio is finite. */
  public double getRatioToPeers() {
    return value / (reference > 0 ? reference : 1);
  }

  public double getExcess() {
    return value - evenShare;
  }

  /**
   * Whether the value exceeds the conservative reference by more than {@code excessFraction} and by
   * at least {@code minDifference}.
   */
  public boolean exceedsByFraction(double excessFraction, double minDifference) {
    return SkewStatistics.isSkewed(value, conservativeReference, excessFraction, minDifference);
  }

  /**
   * Whether the value is at least {@code ratio} times the conservative reference, and at least
   * {@code minDifference} above it.
   */
  public boolean reachesRatio(double ratio, double minDifference) {
    return value >= conservativeReference * ratio && value - conservativeReference >= minDifference;
  }

  public List<ShardModel> getPeers() {
    return group.stream().filter(other -> other != shard).toList();
  }
}
