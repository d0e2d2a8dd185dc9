package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.CauseShares;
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
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Flags primaries that use more memory than the others, or in a full cache evict more. */
public final class MemorySkewRule implements Rule {
  public static final ThresholdDefinition MIN_DIFFERENCE =
      new ThresholdDefinition(
          "floor", Unit.BYTES, 8 << 20, "The minimum difference in used_memory from the peers.");
  static final ThresholdDefinition CRITICAL_FULLNESS =
      new ThresholdDefinition(
          "critical-fullness",
          Unit.SHARE,
          0.9,
          "A skewed node is critical from this share of maxmemory.");

  /** A full cache briefly exceeds maxmemory after each write. */
  private static final double MAX_OVERSHOOT_RATIO = 1.05;

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "memory-skew",
        SubjectKind.NODE,
        Set.of(DataKind.USED_MEMORY),
        "A primary's used_memory is significantly above its peers', so it reaches maxmemory "
            + "first. The finding splits the excess into causes. If every primary is a full cache, "
            + "their evictions are compared instead.",
        "Fix the largest cause first. The report has the advice for each cause.",
        List.of(
            SkewDetector.EXCESS,
            MIN_DIFFERENCE,
            SkewDetector.CRITICAL_RATIO,
            CRITICAL_FULLNESS,
            EvictionSkewCheck.EVICTION_EXCESS,
            EvictionSkewCheck.MIN_EVICTION_DIFFERENCE));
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
    var distribution = model.getDistribution(ShardMetric.MEMORY);

    LoadAttributor attributor = KeyspaceAttributor.ofMemory(model.patterns());
    double minDifference = thresholds.getValue(MIN_DIFFERENCE);
    List<ShardModel> measuredShards =
        peers.getReferenceShards().stream().filter(shard -> shard.getUsedMemory() != null).toList();
    boolean allFull =
        !measuredShards.isEmpty() && measuredShards.stream().allMatch(ShardModel::isFullCache);
    Set<ShardModel> flaggedShards = new HashSet<>();
    for (PeerComparison overloaded :
        SkewDetector.findOverloadedShards(
            result,
            distribution,
            thresholds.getValue(SkewDetector.EXCESS),
            minDifference,
            SignificanceMargins::computeMemoryMargin)) {
      // Full caches differ in memory by their maxmemory, which config-drift reports.
      if (!allFull || overloaded.value() > MAX_OVERSHOOT_RATIO * getMaxMemory(overloaded.shard())) {
        flaggedShards.add(overloaded.shard());
        result.addFinding(
            createMemoryFinding(
                model, overloaded, attributor.attributeExcess(overloaded), thresholds));
      }
    }
    if (!allFull) {
      return result.build("No primary's used_memory significantly exceeds its peers'.");
    }
    EvictionSkewCheck.addFindings(
        model, measuredShards, flaggedShards, attributor, thresholds, result);
    return result.build(
        "Every primary is at maxmemory, and none evicts significantly more than its peers.");
  }

  private static FindingBuilder createMemoryFinding(
      DeploymentModel model,
      PeerComparison overloaded,
      CauseShares causeShares,
      Thresholds thresholds) {
    long maxMemory = getMaxMemory(overloaded.shard());
    boolean nearLimit =
        maxMemory > 0 && overloaded.value() >= thresholds.getValue(CRITICAL_FULLNESS) * maxMemory;
    FindingBuilder finding =
        new SkewFindingFormatter(model, overloaded, causeShares, ShardMetric.MEMORY)
            .createFinding(
                nearLimit
                    ? Severity.CRITICAL
                    : SkewDetector.computeSeverity(
                        overloaded, thresholds, thresholds.getValue(MIN_DIFFERENCE)),
                "uses "
                    + FindingText.formatMemoryUse(overloaded.value(), maxMemory)
                    + SkewDetector.formatPeerClause(overloaded, UnitFormat::formatBytes),
                "By INFO's used_memory, its excess over an even distribution is "
                    + UnitFormat.formatBytes(overloaded.getExcess())
                    + ".",
                MetricKey.EXCESS_BYTES)
            .putMetric(MetricKey.BYTES, overloaded.value());
    Double evictions = ShardMetric.EVICTIONS.findValue(overloaded.shard());
    if (evictions != null && evictions > 0) {
      finding.addEvidence("It evicts " + FindingText.formatRate(evictions, "key") + ".");
    }
    return finding;
  }

  private static long getMaxMemory(ShardModel shard) {
    return Objects.requireNonNull(shard.getPrimary().server()).getMaxMemory();
  }
}
