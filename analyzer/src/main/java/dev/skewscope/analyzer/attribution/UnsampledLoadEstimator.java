package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause.Kind;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Attributes traffic without a MONITOR sample: from the server's key tracking, slot statistics and
 * LFU counters.
 */
public final class UnsampledLoadEstimator {
  private final ShardMetric metric;

  UnsampledLoadEstimator(ShardMetric metric) {
    this.metric = metric;
  }

  boolean hasSlotOutliers(NodeSnapshot node) {
    return !SlotOutlier.findOutliers(node, this::getSlotLoad).isEmpty();
  }

  /**
   * Adds keys that only the server's own tracking lists. Returns the load that it added by slot.
   */
  Map<Integer, Double> addTrackedKeys(
      LoadBreakdown breakdown, List<ShardKeyLoad> keys, double loadPerCommand) {
    double commandRate =
        metric.getMeasuredNodes(breakdown.shard).stream()
            .mapToDouble(
                node -> Objects.requireNonNullElse(ShardMetric.COMMANDS.findValue(node), 0.0))
            .sum();
    double availableLoad = breakdown.getRemainingLoad();
    Map<Integer, Double> loadBySlot = new HashMap<>();
    for (ShardKeyLoad key : keys) {
      double load =
          switch (metric) {
            case COMMANDS -> key.commandRate();
            case NETWORK ->
                key.byteRate() > 0 ? key.byteRate() : key.commandRate() * loadPerCommand;
            default -> availableLoad * Math.min(1, key.commandRate() / Math.max(1, commandRate));
          };
      if (load >= TrafficAttributor.MIN_SHARD_FRACTION * breakdown.total) {
        breakdown.addEntry(CauseId.ofKey(Kind.HOT_KEY, key.key()), new WeightedLoad(load, 0));
        loadBySlot.merge(key.key().slot(), load, Double::sum);
      }
    }
    return loadBySlot;
  }

  /** Adds {@code trackedKeys}, the outlier slots that they do not explain, and the remainder. */
  void addUnsampledLoad(
      LoadBreakdown breakdown,
      List<ShardKeyLoad> trackedKeys,
      List<ShardModel> peers,
      double loadPerCommand) {
    NodeSnapshot node = metric.getMeasuredNodes(breakdown.shard).getFirst();
    CounterDeltas activity = node.activity();
    double commands = ShardMetric.COMMANDS.requireValue(breakdown.shard);
    double primaryFraction =
        activity == null || commands == 0 ? 0 : activity.getOpsPerSecond() / commands;
    double keyedLoad =
        breakdown.getRemainingLoad() * (metric == ShardMetric.CPU ? 1 : primaryFraction);
    Map<Integer, Double> trackedLoadBySlot = addTrackedKeys(breakdown, trackedKeys, loadPerCommand);
    double ordinaryFraction =
        1
            - trackedKeys.stream().mapToDouble(ShardKeyLoad::commandRate).sum()
                / Math.max(1, commands);
    List<SlotOutlier> outliers =
        metric == ShardMetric.COMMANDS
            ? SlotOutlier.findCommandOutliers(node, peers)
            : SlotOutlier.findOutliers(node, this::getSlotLoad);
    for (SlotOutlier outlier : outliers) {
      // Both values are estimates, so a slot that is mostly its tracked keys has no other cause.
      double trackedLoad = trackedLoadBySlot.getOrDefault(outlier.slot(), 0.0);
      if (trackedLoad > outlier.share() * keyedLoad / 2) {
        continue;
      }
      breakdown.addEntry(
          identifySlotCause(node, outlier.slot()),
          new WeightedLoad(outlier.share() * keyedLoad - trackedLoad, 0));
      ordinaryFraction -= outlier.share();
    }
    double remainingLoad =
        metric == ShardMetric.COMMANDS
            ? breakdown.getRemainingLoad()
            : commands * Math.max(0, ordinaryFraction) * loadPerCommand;
    breakdown.proportionalOverhead = 0;
    breakdown.addPattern(
        LoadBreakdown.UNKNOWN_PATTERN, new WeightedLoad(remainingLoad, 0), WeightedLoad.ZERO);
  }

  /**
   * Identifies the cause in an outlier slot from the scan: a key with a high LFU counter, or else
   * the largest hash tag.
   */
  private static CauseId identifySlotCause(NodeSnapshot node, int slot) {
    KeyspaceStats scan = node.keyspace();
    var unnamedCause = new CauseId(Kind.HOT_KEY, null, null, slot, 0);
    if (scan == null) {
      return unnamedCause;
    }
    return findOnlyFrequentKey(scan, slot)
        .map(key -> CauseId.ofKey(Kind.HOT_KEY, key.key()))
        .or(() ->
            scan.tags().tags().stream()
                .filter(tag -> tag.slot() == slot)
                .max(Comparator.comparingLong(KeyspaceStats.Tag::keys))
                .map(tag -> CauseId.ofHashTag(tag.tag(), slot)))
        .orElse(unnamedCause);
  }

  /** The slot's key with a high LFU counter, if it has only one. */
  public static Optional<KeyspaceStats.FrequentKey> findOnlyFrequentKey(
      KeyspaceStats scan, int slot) {
    List<KeyspaceStats.FrequentKey> keys =
        scan.frequentKeys().stream().filter(key -> key.key().slot() == slot).toList();
    return keys.size() == 1 ? Optional.of(keys.getFirst()) : Optional.empty();
  }

  /** The server has no per-slot command count; CPU time is the closest proxy. */
  private long getSlotLoad(CounterDeltas.SlotStat slot) {
    return metric == ShardMetric.NETWORK
        ? slot.netInBytes() + slot.netOutBytes()
        : slot.cpuMicros();
  }
}
