package dev.skewscope.analyzer.rules.budget;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleFunction;

/** A budget on whole nodes. */
record NodeBudgetRule(Budget budget) implements Rule {
  /** The internal memory of idle nodes differs by up to this much, regardless of data. */
  private static final double MIN_BYTES_DIFFERENCE = 1 << 20;

  /** In keys, or commands per second. At low counts, a small difference is a large fraction. */
  private static final double MIN_COUNT_DIFFERENCE = 100;

  /** The compared metric. Differences below {@code minDifference} are ignored. */
  private record SkewLimit(
      MetricKey key,
      String source,
      ShardDistribution distribution,
      double minDifference,
      DoubleFunction<String> formatter) {}

  @Override
  public RuleDescriptor getDescriptor() {
    return budget.createDescriptor(Set.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds unusedThresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    return switch (budget.limit()) {
      case MAX_MEMORY_SKEW ->
          checkSkew(
              model,
              result,
              new SkewLimit(
                  MetricKey.BYTES,
                  "used_memory",
                  model.getDistribution(ShardMetric.MEMORY),
                  MIN_BYTES_DIFFERENCE,
                  UnitFormat::formatBytes));
      case MAX_KEY_COUNT_SKEW ->
          checkSkew(
              model,
              result,
              new SkewLimit(
                  MetricKey.KEYS,
                  "key counts",
                  model.getDistribution(ShardMetric.KEYS),
                  MIN_COUNT_DIFFERENCE,
                  value -> UnitFormat.formatCount(value, "key")));
      case MAX_TRAFFIC_SKEW ->
          checkSkew(
              model,
              result,
              new SkewLimit(
                  MetricKey.OPS_PER_SECOND,
                  "a command rate for every node of its shard",
                  model
                      .getDistribution(ShardMetric.COMMANDS)
                      .filterShards(NodeBudgetRule::isFullyObserved),
                  MIN_COUNT_DIFFERENCE,
                  value -> UnitFormat.formatCount(value) + " ops/s"));
      default -> checkMemoryUse(snapshot, result);
    };
  }

  /**
   * A budget requires every node's counters, since an unread replica may serve any number of reads.
   */
  private static boolean isFullyObserved(ShardModel shard) {
    return shard.getNodes().stream().allMatch(node -> node.activity() != null);
  }

  private RuleResult checkSkew(
      DeploymentModel model, RuleResultBuilder result, SkewLimit skewLimit) {
    PeerGroup peers = model.peers();
    if (peers.getAllShards().size() < 2) {
      return result.buildNotApplicable("There is only one shard.");
    }
    ShardDistribution distribution = skewLimit.distribution();
    distribution
        .getUnmeasuredShards()
        .forEach(shard -> result.markMissingInfoField(shard.getPrimary(), skewLimit.source()));
    for (PeerComparison comparison : distribution.compareAll()) {
      if (comparison.exceedsByFraction(budget.max(), skewLimit.minDifference())) {
        double skew = comparison.getRatioToPeers() - 1;
        String summary =
            "%s has %s, %s above its peers' %s; the budget is %s."
                .formatted(
                    comparison.shard().getAddress(),
                    skewLimit.formatter().apply(comparison.value()),
                    UnitFormat.formatPercent(skew),
                    skewLimit.formatter().apply(comparison.reference()),
                    budget.formatLimit());
        result.addFinding(
            createFinding(
                    comparison.shard().getPrimary(),
                    summary,
                    "Fix the causes of its skew, or move slots off it")
                .putMetric(skewLimit.key(), comparison.value())
                .setMainMetric(MetricKey.SKEW, skew));
      }
    }
    return result.build("No primary is more than " + budget.formatLimit() + " above its peers.");
  }

  private RuleResult checkMemoryUse(Snapshot snapshot, RuleResultBuilder result) {
    for (NodeSnapshot node : ClusterTopology.getServingPrimaries(snapshot)) {
      ServerInfo server = node.server();
      Long usedBytes = server == null ? null : server.getUsedMemory();
      if (server == null || usedBytes == null) {
        result.markMissingInfoField(node, "used_memory");
      } else if (!server.reportsMaxMemory()) {
        result.markMissingInfoField(node, "maxmemory");
      } else if (server.getMaxMemory() == 0) {
        result.markUnevaluated(node, "it has no maxmemory");
      } else if (usedBytes > budget.max() * server.getMaxMemory()) {
        double share = (double) usedBytes / server.getMaxMemory();
        String summary =
            "%s uses %s of its maxmemory of %s; the budget is %s."
                .formatted(
                    node.getAddress(),
                    UnitFormat.formatPercent(share),
                    UnitFormat.formatBytes(server.getMaxMemory()),
                    budget.formatLimit());
        result.addFinding(
            createFinding(node, summary, "Free memory on it, or raise maxmemory")
                .putMetric(MetricKey.BYTES, usedBytes)
                .setMainMetric(MetricKey.SHARE, share));
      }
    }
    return result.build("No primary uses more than " + budget.formatLimit() + " of its maxmemory.");
  }

  private FindingBuilder createFinding(NodeSnapshot node, String summary, String advice) {
    return new FindingBuilder(budget.severity(), node.getAddress(), summary)
        .setNode(node)
        .addEvidence("Measured by INFO.")
        .setRemediation(
            new Remediation(advice + "; or raise the budget " + budget.name() + ".", List.of()));
  }
}
