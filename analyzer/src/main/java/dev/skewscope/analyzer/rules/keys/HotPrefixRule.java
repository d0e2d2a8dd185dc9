package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.text.Unit;
import java.util.List;
import java.util.Set;

/** Flags patterns whose keys are hot together, though none need be hot alone. */
public final class HotPrefixRule implements Rule {
  static final ThresholdDefinition SHARE =
      new ThresholdDefinition(
          "share", Unit.SHARE, 0.25, "The pattern's minimum share of all key accesses.");
  static final ThresholdDefinition OPS =
      new ThresholdDefinition("ops", Unit.NUMBER, 100, "The minimum accesses per second.");
  static final ThresholdDefinition CONCENTRATION =
      new ThresholdDefinition(
          "concentration",
          Unit.NUMBER,
          10,
          "Its share of the traffic divided by its share of the keys.");
  static final ThresholdDefinition SHARD_RATIO =
      new ThresholdDefinition(
          "shard-ratio",
          Unit.NUMBER,
          2,
          "Its rate per slot on one shard, divided by that on the peers.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "hot-prefix",
        SubjectKind.PATTERN,
        Set.of(DataKind.TRAFFIC_SAMPLE),
        "A key pattern has a large share of the traffic, and either has few keys, each accessed at least every 2 s, or is "
            + "concentrated on one shard. Up to three hot keys or hash tags are excluded, since "
            + "they have their own findings. Without a scan, its key count is that of the traffic "
            + "sample.",
        "Cache its reads in the clients, spread its writes over more keys, or move slots by traffic.",
        List.of(SHARE, OPS, CONCENTRATION, SHARD_RATIO));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    var peers = model.peers();
    var coverage = new TrafficCoverage(model, peers);
    coverage.markIfIdle(result);
    TrafficSummary traffic = model.traffic();
    List<TrafficSummary.PatternRow> rows = traffic == null ? List.of() : traffic.topPatterns();
    for (ShardModel shard : peers.getAllShards()) {
      if (coverage.getTraffic(shard).getSampledCommandCount() == 0
          && coverage.getCommandRate(shard) >= thresholds.getStrictestValue(OPS)) {
        result.markUnevaluated(shard.getPrimary(), "too few of its commands were sampled");
      }
    }
    for (TrafficSummary.PatternRow row : rows) {
      if (row.share() >= thresholds.getStrictestValue(SHARE) && row.opsPerSecond() > 0) {
        new HotPatternEvaluator(model, peers, coverage, row).evaluate(result, thresholds);
      }
    }
    return result.build("No pattern exceeds concentration or shard-ratio.");
  }
}
