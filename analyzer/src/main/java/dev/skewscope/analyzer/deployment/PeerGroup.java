package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * All shards, and the subset used as the reference. A shard that is not populated yet is excluded,
 * or adding it would make all the others appear overloaded.
 */
public final class PeerGroup {
  /** Below this many commands per second, traffic is assumed to be health checks only. */
  public static final double IDLE_OPS_THRESHOLD = 10;

  private static final double MIN_POPULATED_SLOT_FRACTION = 0.5;
  private static final double MAX_EMPTY_KEY_FRACTION = 0.01;
  private static final double MIN_MEDIAN_KEY_COUNT = 1000;

  private final List<ShardModel> shards;
  private final boolean isCluster;
  private final boolean replicasServeReads;
  private final double totalWeight;
  private final double medianKeysPerWeight;
  private final List<ShardModel> referenceShards;

  PeerGroup(Snapshot snapshot) {
    shards = ShardModel.listShards(snapshot);
    isCluster = snapshot.isCluster();
    replicasServeReads =
        snapshot.nodes().stream().anyMatch(node -> !node.isPrimary() && isServingTraffic(node));
    totalWeight = shards.stream().mapToDouble(ShardModel::getWeight).sum();
    medianKeysPerWeight =
        computeMedian(
            shards.stream()
                .filter(shard -> shard.getKeyCount() != null)
                .mapToDouble(shard -> countUntaggedKeys(shard) / shard.getWeight())
                .toArray());
    List<ShardModel> populatedShards =
        shards.stream().filter(shard -> !hasFewSlots(shard) && !isEmpty(shard)).toList();
    // A single populated shard is not a scale-out in progress: it is the overloaded shard.
    referenceShards =
        populatedShards.size() >= 2
            ? populatedShards
            : shards.stream().filter(shard -> shard.getHashSpaceShare() > 0).toList();
  }

  public List<ShardModel> getAllShards() {
    return shards;
  }

  /** The shards that others are compared with. */
  public List<ShardModel> getReferenceShards() {
    return referenceShards;
  }

  public double getEvenSlotCount(ShardModel shard) {
    return SkewStatistics.computeEvenShare(HashSlots.COUNT, shard.getWeight(), totalWeight);
  }

  public boolean hasFewSlots(ShardModel shard) {
    double expectedSlotCount =
        shard.hasInferredWeight()
            ? Math.min(getEvenSlotCount(shard), (double) HashSlots.COUNT / shards.size())
            : getEvenSlotCount(shard);
    return isCluster && shard.getHashSpaceShare() < MIN_POPULATED_SLOT_FRACTION * expectedSlotCount;
  }

  /** Whether the shard has its part of the hash space but under 1% of the median key count. */
  public boolean isEmpty(ShardModel shard) {
    Double keyCount = shard.getKeyCount();
    return keyCount != null
        && !hasFewSlots(shard)
        && getMedianKeyCount(shard) >= MIN_MEDIAN_KEY_COUNT
        && keyCount < MAX_EMPTY_KEY_FRACTION * getMedianKeyCount(shard);
  }

  /** The median key count scaled to the shard's weight, excluding the keys of listed hash tags. */
  public double getMedianKeyCount(ShardModel shard) {
    return medianKeysPerWeight * shard.getWeight();
  }

  /** Whether any replica of any shard serves reads. */
  public boolean hasServingReplica() {
    return replicasServeReads;
  }

  /**
   * The nodes without whose counters the shard would appear underloaded and its peers overloaded.
   */
  public List<NodeSnapshot> findUnobservedNodes(ShardModel shard) {
    return shard.getNodes().stream()
        .filter(node -> node.activity() == null && (node.isPrimary() || replicasServeReads))
        .toList();
  }

  public static boolean isServingTraffic(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    return activity != null && activity.getOpsPerSecond() >= IDLE_OPS_THRESHOLD;
  }

  /** 0 for no values. */
  public static double computeMedian(double[] values) {
    double[] sortedValues = values.clone();
    Arrays.sort(sortedValues);
    int count = sortedValues.length;
    return count == 0 ? 0 : (sortedValues[(count - 1) / 2] + sortedValues[count / 2]) / 2;
  }

  private static double countUntaggedKeys(ShardModel shard) {
    KeyspaceStats scan = shard.getRepresentativeScan();
    long taggedKeyCount =
        scan == null ? 0 : scan.tags().tags().stream().mapToLong(KeyspaceStats.Tag::keys).sum();
    return Objects.requireNonNull(shard.getKeyCount()) - taggedKeyCount;
  }
}
