package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.KeyspaceAttributor;
import dev.skewscope.analyzer.attribution.LoadAttributor;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.SignificanceMargins;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Flags primaries that have more keys than their peers, and those that are almost empty. */
public final class KeyCountSkewRule implements Rule {
  static final ThresholdDefinition MIN_DIFFERENCE =
      new ThresholdDefinition(
          "floor", Unit.NUMBER, 1000, "The minimum difference in keys from the peers.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "key-count-skew",
        SubjectKind.NODE,
        Set.of(DataKind.KEY_COUNT),
        "A primary has significantly more keys than its peers. The finding splits the excess "
            + "into causes, and is info if memory is balanced. A primary with under 1% of its "
            + "peers' keys gets its own warning, and is excluded from the comparison.",
        "Fix the largest cause first, which is usually a hash tag or the slot count.",
        List.of(SkewDetector.EXCESS, MIN_DIFFERENCE));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    var peers = model.peers();
    return SkewDetector.checkTooFewShards(result, peers)
        .orElseGet(() -> compareShards(model, peers, thresholds, result));
  }

  private static RuleResult compareShards(
      DeploymentModel model, PeerGroup peers, Thresholds thresholds, RuleResultBuilder result) {
    var distribution = model.getDistribution(ShardMetric.KEYS);

    var memoryDistribution = model.getDistribution(ShardMetric.MEMORY);
    LoadAttributor attributor = KeyspaceAttributor.ofKeys(model.patterns());
    double maxExcess = thresholds.getValue(SkewDetector.EXCESS);
    for (PeerComparison overloaded :
        SkewDetector.findOverloadedShards(
            result,
            distribution,
            maxExcess,
            thresholds.getValue(MIN_DIFFERENCE),
            comparison -> SignificanceMargins.computeCountMargin(comparison, 1))) {
      boolean memoryBalanced =
          SkewDetector.isMemoryBalanced(memoryDistribution, overloaded.shard(), maxExcess);
      FindingBuilder finding =
          new SkewFindingFormatter(
                  model, overloaded, attributor.attributeExcess(overloaded), ShardMetric.KEYS)
              .createFinding(
                  memoryBalanced ? Severity.INFO : Severity.WARNING,
                  "has "
                      + SkewDetector.formatComparison(
                          overloaded, count -> UnitFormat.formatCount(count, "key")),
                  "The key counts come from INFO keyspace.",
                  MetricKey.EXCESS_KEYS)
              .putMetric(MetricKey.KEYS, overloaded.value());
      result.addFinding(
          memoryBalanced
              ? finding.addEvidence("Its used_memory is within the allowed excess.")
              : finding);
    }
    for (ShardModel shard : peers.getAllShards()) {
      if (peers.isEmpty(shard) && !peers.getReferenceShards().contains(shard)) {
        result.addFinding(
            createEmptyShardFinding(model.snapshot(), shard, peers.getMedianKeyCount(shard)));
      }
    }
    return result.build("No primary's key count significantly exceeds its peers'.");
  }

  private static FindingBuilder createEmptyShardFinding(
      Snapshot snapshot, ShardModel shard, double medianKeyCount) {
    String address = shard.getAddress();
    double keys = Objects.requireNonNull(shard.getKeyCount());
    return new FindingBuilder(
            Severity.WARNING,
            address,
            address
                + " has "
                + UnitFormat.formatCount(keys, "key")
                + "; its peers' median is "
                + UnitFormat.formatCount(medianKeyCount)
                + ".")
        .setNode(address)
        .setMainMetric(MetricKey.MISSING_KEYS, medianKeyCount - keys)
        .putMetric(MetricKey.KEYS, keys)
        .addEvidence("The key counts come from INFO keyspace.")
        .setRemediation(
            new RemediationBuilder(snapshot, address)
                .addAdvice(
                    snapshot.isCluster()
                        ? "It owns slots, so check whether it restarted without its data, or was flushed."
                        : "Check that the proxy or the clients know this shard, and whether it restarted without its data.")
                .addCommand("INFO", "server")
                .build());
  }
}
