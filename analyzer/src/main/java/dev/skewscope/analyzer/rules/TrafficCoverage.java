package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The coverage of the traffic observation, for the rules that depend on it. */
public final class TrafficCoverage {
  /** The default fraction of a shard's load from which one key is hot. */
  public static final double HOT_KEY_SHARE = 0.1;

  private final DeploymentModel model;
  private final PeerGroup peers;

  private final boolean hasObservedReplica;
  private final Map<ShardModel, ShardTraffic> trafficByShard = new HashMap<>();

  public TrafficCoverage(DeploymentModel model, PeerGroup peers) {
    this.model = model;
    this.peers = peers;
    hasObservedReplica =
        model.snapshot().nodes().stream()
            .anyMatch(node -> !node.isPrimary() && node.activity() != null);
  }

  public ShardTraffic getTraffic(ShardModel shard) {
    return trafficByShard.computeIfAbsent(
        shard, key -> new ShardTraffic(key.getNodes(), model.patterns()));
  }

  /** From the server counters, or else from the MONITOR sample. */
  public double getCommandRate(ShardModel shard) {
    Double countedRate = ShardMetric.COMMANDS.findValue(shard);
    double sampledRate = getTraffic(shard).getCommandRate();
    return countedRate == null ? sampledRate : Math.max(countedRate, sampledRate);
  }

  /** The rate to compare with a minimum: a capture shorter than one second counts as one second. */
  public double toSustainedRate(double rate) {
    Snapshot snapshot = model.snapshot();
    TrafficStats traffic = snapshot.nodes().getFirst().traffic();
    return snapshot.isCapture() && traffic != null ? rate * Math.min(1, traffic.seconds()) : rate;
  }

  public void requireCounters(RuleResultBuilder result, ShardModel shard) {
    for (NodeSnapshot node : peers.findUnobservedNodes(shard)) {
      result.markUnevaluated(
          shard.getPrimary(),
          node.isPrimary()
              ? describeMissingCounters(node)
              : "one of its replicas was not observed");
    }
    if (!hasObservedReplica && !shard.getReplicas().isEmpty()) {
      result.markUnevaluated(
          shard.getPrimary(), "no replica was observed, so reads on replicas are unknown");
    }
  }

  /** Whether HOTKEYS tracked every key on the primary, and on each replica that may serve reads. */
  public static boolean isTrackedByServer(ShardModel shard) {
    return shard.getNodes().stream()
        .allMatch(node ->
            node.getServerKeyStats().coversAllKeys()
                || (!node.isPrimary()
                    && node.activity() != null
                    && !PeerGroup.isServingTraffic(node)));
  }

  public void requireMonitorSample(RuleResultBuilder result, ShardModel shard) {
    NodeSnapshot primary = shard.getPrimary();
    if (primary.traffic() == null || primary.findGap(CollectionGap.Source.MONITOR).isPresent()) {
      result.markMissingSource(primary, CollectionGap.Source.MONITOR);
    }
    for (NodeSnapshot replica : shard.getReplicas()) {
      if (replica.traffic() == null
          && (replica.activity() == null
              ? peers.hasServingReplica() || !hasObservedReplica
              : PeerGroup.isServingTraffic(replica))) {
        result.markUnevaluated(primary, "the reads on one of its replicas were not sampled");
      }
    }
    checkUnknownCommands(result, shard, HOT_KEY_SHARE);
  }

  /**
   * Marks {@code shard} as unevaluated if at least {@code maxFraction} of its commands are unknown
   * or unreadable, since all of those may access one key.
   */
  public void checkUnknownCommands(RuleResultBuilder result, ShardModel shard, double maxFraction) {
    double unknownRate = 0;
    double totalRate = 0;
    for (NodeSnapshot node : shard.getNodes()) {
      TrafficStats traffic = node.traffic();
      if (traffic != null) {
        SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
        long unknownCount = Objects.requireNonNullElse(traffic.unknownCommands(), 0L);
        unknownRate += scaler.toRate(unknownCount + traffic.unparsedLines());
        totalRate += scaler.toRate(traffic.commands() + traffic.unparsedLines());
      }
    }
    if (unknownRate > 0
        && totalRate >= PeerGroup.IDLE_OPS_THRESHOLD
        && unknownRate >= maxFraction * totalRate) {
      result.markUnevaluated(
          shard.getPrimary(),
          UnitFormat.formatPercent(unknownRate / totalRate)
              + " of its commands are unknown or unreadable, so their keys were not counted");
    }
  }

  /**
   * Marks all shards as unevaluated if all are idle, since that shows nothing about their behaviour
   * under load.
   */
  public void markIfIdle(RuleResultBuilder result) {
    if (peers.getAllShards().stream()
        .allMatch(shard -> toSustainedRate(getCommandRate(shard)) < PeerGroup.IDLE_OPS_THRESHOLD)) {
      peers
          .getAllShards()
          .forEach(shard ->
              result.markUnevaluated(shard.getPrimary(), "every shard was below 10 commands/s"));
    }
  }

  public static String describeMissingCounters(NodeSnapshot node) {
    return node.findGap(CollectionGap.Source.INFO)
        .map(CollectionGap::reason)
        .orElse("its traffic was not observed");
  }
}
