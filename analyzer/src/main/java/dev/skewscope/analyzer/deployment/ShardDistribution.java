package dev.skewscope.analyzer.deployment;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The distribution of one metric, such as memory, across the shards. */
public final class ShardDistribution {
  /**
   * The minimum fraction of a shard's difference from the reference that must remain as excess.
   * More loaded shards are dropped from the group until it does.
   */
  private static final double MIN_EXCESS_FRACTION = 0.25;

  /** From this fraction of {@code maxmemory}, a shard's memory is compared only with its limit. */
  private static final double MIN_CONSTRAINED_UTILIZATION = 0.5;

  private final PeerGroup peers;
  private final boolean measuresMemory;
  private final Map<ShardModel, Double> values = new HashMap<>();
  private final List<ShardModel> shardsByAscendingLoad;

  /** {@code load} gives null for a shard where it is not known. */
  public ShardDistribution(PeerGroup peers, Function<ShardModel, @Nullable Double> load) {
    this(peers, load, false);
  }

  ShardDistribution(
      PeerGroup peers, Function<ShardModel, @Nullable Double> load, boolean measuresMemory) {
    this.peers = peers;
    this.measuresMemory = measuresMemory;
    for (ShardModel shard : peers.getAllShards()) {
      Double value = load.apply(shard);
      if (value != null) {
        values.put(shard, value);
      }
    }
    shardsByAscendingLoad =
        peers.getReferenceShards().stream()
            .filter(values::containsKey)
            .sorted(Comparator.comparingDouble(this::getValuePerWeight))
            .toList();
  }

  /**
   * Returns this distribution with the shards that fail {@code isMeasured} counted as unmeasured.
   */
  public ShardDistribution filterShards(Predicate<ShardModel> isMeasured) {
    return new ShardDistribution(
        peers, shard -> isMeasured.test(shard) ? values.get(shard) : null, measuresMemory);
  }

  public List<ShardModel> getUnmeasuredShards() {
    return peers.getAllShards().stream().filter(shard -> !values.containsKey(shard)).toList();
  }

  public List<PeerComparison> compareAll() {
    return peers.getAllShards().stream()
        .map(this::compareToPeers)
        .flatMap(Optional::stream)
        .toList();
  }

  /** Empty if the shard's load is unknown, or that of all its peers. */
  public Optional<PeerComparison> compareToPeers(ShardModel shard) {
    Double value = values.get(shard);
    double[] peerLoads =
        shardsByAscendingLoad.stream()
            .filter(peer -> peer != shard)
            .mapToDouble(this::getValuePerWeight)
            .toArray();
    if (value == null || peerLoads.length == 0) {
      return Optional.empty();
    }
    double reference =
        Math.max(
            SkewStatistics.computePeerReference(peerLoads) * shard.getWeight(),
            computeUnweightedReference(shard));
    int unmeasuredCount = peers.getReferenceShards().size() - shardsByAscendingLoad.size();
    double conservativeReference =
        computePaddedReference(
            peerLoads, getValuePerWeight(shard), peerLoads.length + unmeasuredCount);
    List<ShardModel> group = new ArrayList<>(shardsByAscendingLoad);
    if (!group.contains(shard)) {
      group.add(0, shard);
    }
    int initialGroupSize = group.size();
    double total = group.stream().mapToDouble(this::getValue).sum();
    double totalWeight = group.stream().mapToDouble(ShardModel::getWeight).sum();
    while (value > reference
        && value - SkewStatistics.computeEvenShare(total, shard.getWeight(), totalWeight)
            < MIN_EXCESS_FRACTION * (value - reference)
        && getValuePerWeight(group.getLast()) > getValuePerWeight(shard)) {
      ShardModel mostLoaded = group.removeLast();
      total -= getValue(mostLoaded);
      totalWeight -= mostLoaded.getWeight();
    }
    return Optional.of(
        new PeerComparison(
            shard,
            value,
            reference,
            Math.max(reference, conservativeReference * shard.getWeight()),
            SkewStatistics.computeEvenShare(total, shard.getWeight(), totalWeight),
            group,
            initialGroupSize - group.size()));
  }

  /**
   * Compares the shard with the less loaded shards only, so that a more loaded one cannot mask it.
   * The conservative reference counts the more loaded shards as equal to it, and is the higher of
   * the values per weight and per hash space share. With three shards and a 20% threshold, the
   * second therefore needs 1.5 times the load of the least loaded: 1.5 = 1.2 * (1 + 1.5) / 2.
   */
  public Optional<PeerComparison> compareToLessLoaded(ShardModel shard) {
    List<ShardModel> group =
        new ArrayList<>(
            shardsByAscendingLoad.stream()
                .filter(peer -> getValuePerWeight(peer) < getValuePerWeight(shard))
                .toList());
    if (group.isEmpty() || !shardsByAscendingLoad.contains(shard)) {
      return Optional.empty();
    }
    double[] lowerLoads = group.stream().mapToDouble(this::getValuePerWeight).toArray();
    double[] loadsPerHashShare =
        group.stream().mapToDouble(peer -> getValue(peer) / peer.getHashSpaceShare()).toArray();
    int peerCount = peers.getReferenceShards().size() - 1;
    double reference =
        Math.max(
            SkewStatistics.computePeerReference(lowerLoads) * shard.getWeight(),
            computeUnweightedReference(shard));
    double conservativeReference =
        Math.max(
            computePaddedReference(lowerLoads, getValuePerWeight(shard), peerCount)
                * shard.getWeight(),
            computePaddedReference(
                    loadsPerHashShare, getValue(shard) / shard.getHashSpaceShare(), peerCount)
                * shard.getHashSpaceShare());
    group.add(shard);
    double evenShare =
        SkewStatistics.computeEvenShare(
            group.stream().mapToDouble(this::getValue).sum(),
            shard.getWeight(),
            group.stream().mapToDouble(ShardModel::getWeight).sum());
    return Optional.of(
        new PeerComparison(
            shard,
            getValue(shard),
            reference,
            Math.max(reference, conservativeReference),
            evenShare,
            group,
            shardsByAscendingLoad.size() - group.size()));
  }

  /** The reference of {@code loads} padded with {@code paddingLoad} to {@code peerCount} values. */
  private double computePaddedReference(double[] loads, double paddingLoad, int peerCount) {
    DoubleStream padding = DoubleStream.generate(() -> paddingLoad).limit(peerCount - loads.length);
    return SkewStatistics.computePeerReference(
        DoubleStream.concat(Arrays.stream(loads), padding).toArray());
  }

  /**
   * A lower bound on the reference where weights are inferred, and otherwise 0. A lower {@code
   * maxmemory} does not make a node slower, so a shard whose load equals its peers' is skewed only
   * in memory, and only once its limit matters.
   */
  private double computeUnweightedReference(ShardModel shard) {
    Double utilization = shard.getMemoryUtilization();
    if (!shard.hasInferredWeight()
        || (measuresMemory && utilization != null && utilization >= MIN_CONSTRAINED_UTILIZATION)) {
      return 0;
    }
    return SkewStatistics.computePeerReference(
        shardsByAscendingLoad.stream()
            .filter(peer -> peer != shard)
            .mapToDouble(this::getValue)
            .toArray());
  }

  private double getValue(ShardModel shard) {
    return Objects.requireNonNull(values.get(shard));
  }

  private double getValuePerWeight(ShardModel shard) {
    return getValue(shard) / shard.getWeight();
  }
}
