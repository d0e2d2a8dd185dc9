package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.sharding.Placement;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.ShardGrouping;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A primary with its replicas. It uses identity equality, which makes it a cheap map key. */
public final class ShardModel {
  private static final double FULL_MEMORY_FRACTION = 0.9;

  private final List<NodeSnapshot> nodes;
  private final double weight;
  private final boolean hasInferredWeight;
  private final double hashSpaceShare;

  private ShardModel(
      List<NodeSnapshot> nodes, double weight, boolean hasInferredWeight, double hashSpaceShare) {
    this.weight = weight;
    this.hasInferredWeight = hasInferredWeight;
    this.nodes = List.copyOf(nodes);
    this.hashSpaceShare = hashSpaceShare;
  }

  static List<ShardModel> listShards(Snapshot snapshot) {
    List<ShardModel> shards = new ArrayList<>();
    Map<String, Double> inferredWeights = ShardWeights.inferFromMaxMemory(snapshot);
    Map<String, Double> hashShares = computeHashShares(snapshot.layout().scheme());
    for (List<NodeSnapshot> nodes : ShardGrouping.groupByShard(snapshot).values()) {
      NodeSnapshot primary = nodes.getFirst();
      if (primary.isPrimary()) {
        double weight =
            inferredWeights.getOrDefault(primary.getAddress(), primary.member().weight());
        double hashSpaceShare =
            snapshot.isCluster()
                ? primary.member().getSlotCount()
                : hashShares.isEmpty()
                    ? weight
                    : hashShares.getOrDefault(primary.getAddress(), 0.0);
        shards.add(new ShardModel(nodes, weight, !inferredWeights.isEmpty(), hashSpaceShare));
      }
    }
    return List.copyOf(shards);
  }

  /** Empty unless keys are placed by hash. */
  private static Map<String, Double> computeHashShares(@Nullable ShardingScheme scheme) {
    if (scheme == null || scheme.distribution().equals(ShardingAlgorithm.RANGES.getLabel())) {
      return Map.of();
    }
    Placement placement = Placement.of(scheme);
    double[] shares = placement.computeHashShares();
    Map<String, Double> byAddress = new HashMap<>();
    for (int nodeIndex = 0; nodeIndex < shares.length; nodeIndex++) {
      byAddress.put(placement.getAddresses().get(nodeIndex), shares[nodeIndex]);
    }
    return Map.copyOf(byAddress);
  }

  public NodeSnapshot getPrimary() {
    return nodes.getFirst();
  }

  public List<NodeSnapshot> getReplicas() {
    return getNodes().subList(1, nodes.size());
  }

  /** The primary first. */
  public List<NodeSnapshot> getNodes() {
    return nodes;
  }

  public String getAddress() {
    return getPrimary().getAddress();
  }

  /** Its intended share, relative to the other shards. */
  public double getWeight() {
    return weight;
  }

  /**
   * Whether the weight comes from {@code maxmemory}, so that an equal share may be intended too.
   */
  public boolean hasInferredWeight() {
    return hasInferredWeight;
  }

  /** The primary's used memory as a fraction of {@code maxmemory}; null without both. */
  public @Nullable Double getMemoryUtilization() {
    ServerInfo server = getPrimary().server();
    Double usedBytes = getUsedMemory();
    return server == null || usedBytes == null || server.getMaxMemory() == 0
        ? null
        : usedBytes / server.getMaxMemory();
  }

  /**
   * Its actual share of the hash space, relative to the others: its slots, its part of a ring, or
   * else its weight.
   */
  public double getHashSpaceShare() {
    return hashSpaceShare;
  }

  public @Nullable Double getUsedMemory() {
    ServerInfo server = getPrimary().server();
    Long bytes = server == null ? null : server.getUsedMemory();
    return bytes == null ? null : (double) bytes;
  }

  /** From INFO, or from a complete scan if INFO has no key counts. */
  public @Nullable Double getKeyCount() {
    ServerInfo server = getPrimary().server();
    if (server == null) {
      return null;
    }
    Long count = server.getKeyCount();
    KeyspaceStats scan = getRepresentativeScan();
    if (count != null) {
      return (double) count;
    }
    return scan == null ? null : (double) scan.keys();
  }

  /** Whether it evicts to stay at maxmemory, so that its memory says nothing about its load. */
  public boolean isFullCache() {
    ServerInfo server = getPrimary().server();
    Double utilization = getMemoryUtilization();
    return server != null
        && utilization != null
        && utilization >= FULL_MEMORY_FRACTION
        && !"noeviction".equals(server.settings().get("maxmemory-policy"));
  }

  /** The primary's scan, if it is full or a sample of the whole node; null if absent or partial. */
  public @Nullable KeyspaceStats getRepresentativeScan() {
    KeyspaceStats keyspace = getPrimary().keyspace();
    return keyspace == null || keyspace.coverage() == KeyspaceStats.Coverage.PARTIAL
        ? null
        : keyspace;
  }

  /** The expired keys that the scan found still in memory; null if there were none. */
  public KeyspaceStats.@Nullable ExpiredKeys getExpiredKeys() {
    KeyspaceStats scan = getRepresentativeScan();
    return scan == null ? null : scan.expiredKeys();
  }

  /** The sum of MEMORY USAGE; null without a representative scan with sizes. */
  public @Nullable Double getKeyBytes() {
    KeyspaceStats scan = getRepresentativeScan();
    return scan == null || !scan.sized() ? null : (double) scan.bytes();
  }

  /**
   * A counter's change per second, summed over the observed nodes. Null if the primary was not
   * observed, or if an observed node does not report {@code counter}.
   */
  public @Nullable Double computeRate(Function<CounterDeltas, @Nullable Long> counter) {
    if (getPrimary().activity() == null) {
      return null;
    }
    double sum = 0;
    for (CounterDeltas activity :
        nodes.stream().map(NodeSnapshot::activity).filter(Objects::nonNull).toList()) {
      Long count = counter.apply(activity);
      if (count == null) {
        return null;
      }
      sum += count / activity.seconds();
    }
    return sum;
  }
}
