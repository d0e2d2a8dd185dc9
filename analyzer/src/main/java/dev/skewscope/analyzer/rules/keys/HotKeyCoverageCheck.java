package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerKeyStats;
import java.util.Objects;

/** Marks the shards whose traffic data could miss a hot key as unevaluated. */
final class HotKeyCoverageCheck {
  private HotKeyCoverageCheck() {}

  static void checkSampleSize(
      RuleResultBuilder result, TrafficCoverage coverage, ShardModel shard, Thresholds thresholds) {
    ShardTraffic sample = coverage.getTraffic(shard);
    double shardRate = coverage.getCommandRate(shard);
    double minRate = computeMinRate(shardRate, thresholds);
    if (shardRate >= minRate
        && (sample.getSampledCommandCount() == 0 || sample.getMaxUnlistedKeyRate() >= minRate)) {
      result.markUnevaluated(shard.getPrimary(), "too few of its commands were sampled");
    }
    if (sample.getUnattributedByteRate() > 0
        && sample.getUnattributedByteRate() >= thresholds.getStrictestValue(HotKeyRule.BANDWIDTH)) {
      result.markUnevaluated(
          shard.getPrimary(),
          "large collections may return most of its bytes, and MONITOR does not show which");
    }
  }

  /** Marks {@code shard} as unevaluated if a key that HOTKEYS does not list could be hot. */
  static void checkTrackingBounds(
      RuleResultBuilder result, TrafficCoverage coverage, ShardModel shard, Thresholds thresholds) {
    double maxRate = 0;
    double maxByteRate = 0;
    for (NodeSnapshot node : shard.getNodes()) {
      ServerKeyStats stats = node.getServerKeyStats();
      double nodeRate = Objects.requireNonNullElse(ShardMetric.COMMANDS.findValue(node), 0.0);
      double nodeByteRate = Objects.requireNonNullElse(ShardMetric.NETWORK.findValue(node), 0.0);
      maxRate +=
          Math.min(nodeRate, Objects.requireNonNullElse(stats.maxUnlistedOpsPerSecond(), nodeRate));
      maxByteRate += Objects.requireNonNullElse(stats.maxUnlistedBytesPerSecond(), nodeByteRate);
    }
    double minByteRate =
        Math.max(
            thresholds.getStrictestValue(HotKeyRule.BANDWIDTH),
            thresholds.getStrictestValue(HotKeyRule.SHARE)
                * Objects.requireNonNullElse(ShardMetric.NETWORK.findValue(shard), 0.0));
    if (maxRate >= computeMinRate(coverage.getCommandRate(shard), thresholds)) {
      result.markUnevaluated(
          shard.getPrimary(),
          "its HOTKEYS list is too short, old or sparsely sampled to rule out a hot key");
    } else if (maxByteRate >= minByteRate) {
      result.markUnevaluated(
          shard.getPrimary(), "its HOTKEYS list does not show which keys transfer its bytes");
    }
  }

  private static double computeMinRate(double shardRate, Thresholds thresholds) {
    return Math.max(
        thresholds.getStrictestValue(HotKeyRule.OPS),
        thresholds.getStrictestValue(HotKeyRule.SHARE) * shardRate);
  }
}
