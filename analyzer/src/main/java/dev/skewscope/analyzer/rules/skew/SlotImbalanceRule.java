package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.ClusterTopology;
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
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;

/** Flags primaries that own too many hash slots, and those that a scale-out left with too few. */
public final class SlotImbalanceRule implements Rule {
  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "slot-imbalance",
        SubjectKind.NODE,
        Set.of(),
        "A primary owns more hash slots than its peers, and so gets more keys and traffic. It"
            + " is info if memory is balanced without evictions. A primary with under half of an "
            + "even slot count warns as an unfinished scale-out, and is excluded from the "
            + "comparison; that is info if its load matches its peers', as after a plan.",
        "Move slots to the less loaded primaries. `skewscope plan` selects them by size or "
            + "traffic.",
        List.of(SkewDetector.EXCESS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    var peers = model.peers();
    if (!snapshot.isCluster()) {
      return result.buildNotApplicable("Only Redis Cluster has slots.");
    } else if (peers.getAllShards().size() < 2) {
      return SkewDetector.createSingleShardResult(result);
    } else if (snapshot.isInferredCluster()) {
      snapshot
          .getPrimaries()
          .forEach(
              node -> result.markUnevaluated(node, "its slots are inferred; give --cluster-nodes"));
      return result.build("");
    }
    var memoryDistribution = model.getDistribution(ShardMetric.MEMORY);
    double maxExcess = thresholds.getValue(SkewDetector.EXCESS);
    for (PeerComparison comparison : model.getDistribution(ShardMetric.SLOTS).compareAll()) {
      if (comparison.exceedsByFraction(maxExcess, 2)) {
        ShardModel shard = comparison.shard();
        boolean memoryBalanced =
            !shard.isFullCache()
                && SkewDetector.isMemoryBalanced(memoryDistribution, shard, maxExcess);
        result.addFinding(createExcessSlotsFinding(snapshot, comparison, memoryBalanced));
      }
    }
    for (ShardModel shard : peers.getAllShards()) {
      // A failed primary whose replica took over is listed without slots until it is forgotten.
      if (peers.hasFewSlots(shard)
          && (shard.getHashSpaceShare() > 0 || !hasFailed(snapshot, shard))) {
        result.addFinding(
            createMissingSlotsFinding(
                snapshot,
                shard,
                peers.getEvenSlotCount(shard),
                hasProportionalLoad(model, shard, maxExcess)));
      }
    }
    return result.build("Every primary's slot count is within the allowed excess.");
  }

  /** All full caches use the same memory, so only their traffic is compared. */
  private static boolean hasProportionalLoad(
      DeploymentModel model, ShardModel shard, double maxExcess) {
    var bytes =
        new ShardDistribution(
            model.peers(), candidate -> candidate.isFullCache() ? null : candidate.getKeyBytes());
    var commands = model.getDistribution(ShardMetric.COMMANDS);
    return shard.getHashSpaceShare() > 0
        && (matchesPeerLoad(bytes, shard, maxExcess, MemorySkewRule.MIN_DIFFERENCE)
            || matchesPeerLoad(commands, shard, maxExcess, TrafficSkewRule.MIN_OPS_DIFFERENCE));
  }

  private static boolean matchesPeerLoad(
      ShardDistribution distribution,
      ShardModel shard,
      double maxExcess,
      ThresholdDefinition minimum) {
    return distribution
        .compareToPeers(shard)
        .filter(candidate ->
            candidate.value()
                >= Math.max(minimum.defaultValue(), candidate.reference() / (1 + maxExcess)))
        .isPresent();
  }

  private static boolean hasFailed(Snapshot snapshot, ShardModel shard) {
    return ClusterTopology.findFailedAddresses(snapshot).contains(shard.getAddress());
  }

  private static FindingBuilder createExcessSlotsFinding(
      Snapshot snapshot, PeerComparison comparison, boolean memoryBalanced) {
    String address = comparison.shard().getAddress();
    var remediation = new RemediationBuilder(snapshot, address);
    if (memoryBalanced) {
      remediation.addAdvice("No action is needed while memory and traffic stay balanced.");
    } else {
      remediation.addSlotMove(
          "Move about "
              + UnitFormat.formatCount(comparison.getExcess(), "slot")
              + " to the less loaded primaries.",
          comparison.shard().isFullCache() ? ShardMetric.COMMANDS : ShardMetric.MEMORY);
    }
    return new FindingBuilder(
            memoryBalanced ? Severity.INFO : Severity.WARNING,
            address,
            address
                + " owns "
                + SkewDetector.formatComparison(
                    comparison, slots -> UnitFormat.formatCount(slots, "slot"))
                + (memoryBalanced ? ", but its memory is balanced." : "."))
        .setNode(address)
        .setMainMetric(MetricKey.EXCESS_SLOTS, comparison.getExcess())
        .putMetric(MetricKey.SLOTS, comparison.value())
        .addEvidence(
            "The slot counts come from CLUSTER NODES; an even distribution gives it "
                + UnitFormat.formatCount(comparison.evenShare())
                + ".")
        .setRemediation(remediation.build());
  }

  private static FindingBuilder createMissingSlotsFinding(
      Snapshot snapshot, ShardModel shard, double evenSlotCount, boolean proportionalLoad) {
    String address = shard.getAddress();
    var remediation = new RemediationBuilder(snapshot, address);
    if (proportionalLoad) {
      remediation.addAdvice("No action is needed while its load matches its peers'.");
    } else {
      remediation
          .addSlotMove(
              "Move about "
                  + UnitFormat.formatCount(evenSlotCount - shard.getHashSpaceShare(), "slot")
                  + " to it.",
              ShardMetric.MEMORY)
          .addAdvice("If it is being retired, or was meant as a replica, finish that instead.");
    }
    return new FindingBuilder(
            proportionalLoad ? Severity.INFO : Severity.WARNING,
            address,
            address
                + " owns "
                + (shard.getHashSpaceShare() == 0
                    ? "no slots"
                    : "only " + UnitFormat.formatCount(shard.getHashSpaceShare(), "slot"))
                + "; an even distribution gives it "
                + UnitFormat.formatCount(evenSlotCount)
                + (proportionalLoad
                    ? ", but its load matches its peers'."
                    : ". This suggests an unfinished scale-out."))
        .setNode(address)
        .setMainMetric(MetricKey.MISSING_SLOTS, evenSlotCount - shard.getHashSpaceShare())
        .putMetric(MetricKey.SLOTS, shard.getHashSpaceShare())
        .addEvidence("CLUSTER NODES lists it as a primary.")
        .setRemediation(remediation.build());
  }
}
