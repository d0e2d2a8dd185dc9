package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.PatternAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.TagAccess;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause.Kind;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ReplyTotals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Attributes a shard's excess commands, network bytes or CPU time to causes. */
public final class TrafficAttributor extends LoadAttributor {
  /** A key with this fraction of its shard's load is always a separate cause. */
  private static final double HOT_KEY_FRACTION = 0.1;

  /**
   * The threshold for a hash tag, or for a key whose pattern has at most {@code
   * MAX_HOT_KEYS_PER_PATTERN} such keys.
   */
  static final double MIN_SHARD_FRACTION = 0.02;

  private static final int MAX_HOT_KEYS_PER_PATTERN = 3;

  /** MULTI and EXEC around a single command. */
  private static final double MAX_WRAPPERS_PER_COMMAND = 2;

  private final DeploymentModel model;
  private final ShardMetric metric;
  private final OperationLoadEstimator operationEstimator;
  private final ChannelLoadEstimator channelEstimator;
  private final UnsampledLoadEstimator unsampledEstimator;
  private final Map<String, Double> meanStringBytesByPattern = new HashMap<>();

  public TrafficAttributor(DeploymentModel model, ShardMetric metric) {
    this.model = model;
    this.metric = metric;
    operationEstimator = new OperationLoadEstimator(model.snapshot().nodes());
    unsampledEstimator = new UnsampledLoadEstimator(metric);
    channelEstimator = new ChannelLoadEstimator(model.snapshot());
    KeyspaceSummary keyspace = model.keyspace();
    if (metric == ShardMetric.NETWORK && keyspace != null) {
      for (KeyspaceSummary.PatternRow row : keyspace.patterns()) {
        if (row.keys() > 1 && row.types().getOrDefault("string", 0.0) > 0.9) {
          meanStringBytesByPattern.put(
              row.pattern(), (row.bytes() - row.largestKeyBytes()) / (row.keys() - 1.0));
        }
      }
    }
  }

  @Override
  boolean hasKeyData(ShardModel shard) {
    return metric.getMeasuredNodes(shard).getFirst().traffic() != null;
  }

  @Override
  String describeSources(ShardModel shard, boolean hasKeyData) {
    if (shard.getPrimary().hasCapturedTraffic()) {
      return "the capture";
    } else if (hasKeyData) {
      return "a MONITOR sample, scaled to the server's counters, and INFO commandstats";
    }
    String serverSources =
        shard.getNodes().stream()
            .flatMap(node -> node.getServerKeyStats().keys().stream())
            .map(load -> load.source().name())
            .distinct()
            .collect(Collectors.joining(", "));
    if (!serverSources.isEmpty()) {
      return "the server's " + serverSources + " and INFO commandstats, without MONITOR";
    }
    return !unsampledEstimator.hasSlotOutliers(shard.getPrimary())
        ? "INFO commandstats alone, without MONITOR"
        : "CLUSTER SLOT-STATS, OBJECT FREQ and INFO commandstats, without MONITOR";
  }

  @Override
  ExcessAttribution createAttribution(List<ShardModel> shards, boolean hasKeyData) {
    // Assume that an ordinary command costs the lowest load per command of any shard.
    double loadPerCommand =
        shards.stream()
            .mapToDouble(
                shard -> metric.requireValue(shard) / ShardMetric.COMMANDS.requireValue(shard))
            .filter(Double::isFinite)
            .min()
            .orElse(0);
    var operations = new OperationBreakdown(metric, shards, operationEstimator, channelEstimator);
    List<LoadBreakdown> breakdowns = new ArrayList<>();
    for (ShardModel shard : shards) {
      var breakdown = new LoadBreakdown(shard, metric.requireValue(shard));
      LargeKeyCpu largeKeyCpu =
          hasKeyData && metric == ShardMetric.CPU
              ? LargeKeyCpu.estimate(metric.getMeasuredNodes(shard).getFirst())
              : LargeKeyCpu.NONE;
      operations.addMeasuredLoad(breakdown, largeKeyCpu.commands());
      List<NodeSnapshot> nodes = metric.getMeasuredNodes(shard);
      var traffic = new ShardTraffic(nodes, model.patterns());
      List<ShardKeyLoad> keyLoads =
          ShardKeyLoad.listLoads(nodes, traffic).stream()
              .filter(load -> hasKeyData ? load.sample() == null : !load.serverLoads().isEmpty())
              .toList();
      if (hasKeyData) {
        addMonitorSample(breakdown, traffic, loadPerCommand, largeKeyCpu.cpuByKey());
        unsampledEstimator.addTrackedKeys(breakdown, keyLoads, loadPerCommand);
      } else {
        unsampledEstimator.addUnsampledLoad(breakdown, keyLoads, shards, loadPerCommand);
      }
      operations.addInferredLoad(breakdown, loadPerCommand);
      breakdowns.add(breakdown);
    }
    return new ExcessAttribution(
        breakdowns, metric == ShardMetric.COMMANDS ? MAX_WRAPPERS_PER_COMMAND : 0, "hot-prefix");
  }

  private void addMonitorSample(
      LoadBreakdown breakdown,
      ShardTraffic traffic,
      double loadPerCommand,
      Map<NamedKey, Double> cpuByLargeKey) {
    breakdown.observationsPerUnit = traffic.getObservationsPerUnit();
    WeightedLoad taggedLoad = WeightedLoad.ZERO;
    for (PatternAccess pattern : traffic.getPatterns().values()) {
      WeightedLoad loadPerAccess =
          estimateLoadPerAccess(traffic, pattern.pattern(), loadPerCommand);
      breakdown.addPattern(
          pattern.pattern(),
          loadPerAccess.times(pattern.access().getTotalRate()),
          loadPerAccess.times(pattern.taggedRate()));
      taggedLoad = taggedLoad.plus(loadPerAccess.times(pattern.taggedRate()));
    }
    // Keys and tags in the same multi-key command share their slot's command count.
    Map<Integer, Double> attributedBySlot = new HashMap<>();
    Map<KeyAccess, Double> weights = new HashMap<>();
    for (KeyAccess key : traffic.getKeys()) {
      double rateBasedLoad = key.access().getTotalRate() * loadPerCommand;
      double sizeBasedLoad =
          metric == ShardMetric.NETWORK
              ? key.getByteRate()
              : cpuByLargeKey.getOrDefault(key.key(), 0.0);
      weights.put(key, Math.max(rateBasedLoad, sizeBasedLoad));
    }
    List<KeyAccess> hotKeys = selectHotKeys(traffic.getKeys(), weights, breakdown.total);
    if (metric == ShardMetric.NETWORK) {
      taggedLoad = taggedLoad.plus(addBytesAboveMean(breakdown, traffic, hotKeys, loadPerCommand));
    }
    for (KeyAccess key : hotKeys) {
      int slot = key.key().slot();
      WeightedLoad keyLoad =
          new WeightedLoad(weights.getOrDefault(key, 0.0), key.access().getTotalRate())
              .capAt(getRemainingSlotLoad(traffic, slot, attributedBySlot));
      WeightedLoad alreadyCounted =
          estimateLoadPerAccess(traffic, key.pattern(), loadPerCommand)
              .times(key.access().getTotalRate());
      breakdown.addKey(
          CauseId.ofKey(Kind.HOT_KEY, key.key()),
          key.key(),
          key.pattern(),
          keyLoad,
          alreadyCounted);
      attributedBySlot.merge(slot, keyLoad.value(), Double::sum);
    }
    var loadPerAccess =
        new WeightedLoad(
            taggedLoad.units() > 0 ? taggedLoad.value() / taggedLoad.units() : loadPerCommand, 1);
    for (TagAccess tag : traffic.getTags()) {
      double remainingSlotLoad = getRemainingSlotLoad(traffic, tag.slot(), attributedBySlot);

      breakdown.addHashTag(
          tag.tag(),
          tag.slot(),
          loadPerAccess.times(tag.access().getTotalRate()),
          MIN_SHARD_FRACTION * breakdown.total,
          remainingSlotLoad);
    }
  }

  /**
   * Adds to each pattern the bytes that its listed keys, other than {@code hotKeys}, transfer
   * beyond the pattern's mean size. Returns the part on keys with a hash tag.
   */
  private WeightedLoad addBytesAboveMean(
      LoadBreakdown breakdown,
      ShardTraffic traffic,
      List<KeyAccess> hotKeys,
      double loadPerCommand) {
    WeightedLoad taggedLoad = WeightedLoad.ZERO;
    for (KeyAccess key : traffic.getKeys()) {
      double meanByteRate =
          estimateLoadPerAccess(traffic, key.pattern(), loadPerCommand).value()
              * key.access().getTotalRate();
      boolean isMeanMeasured =
          traffic.getOrdinaryReplies(key.pattern()).replies() > 0
              || traffic.getCollectionByteRate(key.pattern()) > 0;
      if (!isMeanMeasured && key.getByteRate() > meanByteRate && !hotKeys.contains(key)) {
        var surplus = new WeightedLoad(key.getByteRate() - meanByteRate, 0);
        WeightedLoad tagged = key.key().tag() == null ? WeightedLoad.ZERO : surplus;
        breakdown.addPattern(key.pattern(), surplus, tagged);
        taggedLoad = taggedLoad.plus(tagged);
      }
    }
    return taggedLoad;
  }

  private static List<KeyAccess> selectHotKeys(
      List<KeyAccess> keys, Map<KeyAccess, Double> weights, double total) {
    List<KeyAccess> candidates =
        keys.stream()
            .filter(key -> weights.getOrDefault(key, 0.0) >= MIN_SHARD_FRACTION * total)
            .toList();
    Map<String, Long> candidatesPerPattern =
        candidates.stream()
            .collect(Collectors.groupingBy(KeyAccess::pattern, Collectors.counting()));
    return candidates.stream()
        .filter(key ->
            weights.getOrDefault(key, 0.0) >= HOT_KEY_FRACTION * total
                || candidatesPerPattern.getOrDefault(key.pattern(), 0L) <= MAX_HOT_KEYS_PER_PATTERN)
        .toList();
  }

  private WeightedLoad estimateLoadPerAccess(
      ShardTraffic traffic, String pattern, double loadPerCommand) {
    PatternAccess access = traffic.getPatterns().get(pattern);
    ReplyTotals measuredTotals = traffic.getOrdinaryReplies(pattern);
    if (metric == ShardMetric.NETWORK && access != null && measuredTotals.replies() > 0) {
      // Requests are not measured by pattern, so a write is assumed to carry an ordinary value.
      double writeFraction =
          access.access().writes() / Math.max(Double.MIN_VALUE, access.access().getTotalRate());
      return new WeightedLoad(
          measuredTotals.extrapolateBytes(1)
              + writeFraction * meanStringBytesByPattern.getOrDefault(pattern, loadPerCommand),
          1);
    }
    double replyByteRate =
        metric == ShardMetric.NETWORK ? traffic.getCollectionByteRate(pattern) : 0;
    return new WeightedLoad(
        access != null && replyByteRate > 0
            ? replyByteRate / access.access().getTotalRate()
            : meanStringBytesByPattern.getOrDefault(pattern, loadPerCommand),
        1);
  }

  private double getRemainingSlotLoad(
      ShardTraffic traffic, int slot, Map<Integer, Double> attributedBySlot) {
    return metric == ShardMetric.COMMANDS
        ? traffic.getSlotCommandRate(slot) - attributedBySlot.getOrDefault(slot, 0.0)
        : Double.POSITIVE_INFINITY;
  }
}
