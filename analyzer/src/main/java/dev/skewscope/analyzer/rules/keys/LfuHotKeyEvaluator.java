package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.SlotOutlier;
import dev.skewscope.analyzer.attribution.UnsampledLoadEstimator;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.SignificanceMargins;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.KeyRemediation;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Detects hot keys without MONITOR. An LFU counter ranks keys but saturates at a few dozen hits per
 * second, so a warning also requires an outlier slot, or a shard with more commands than its peers.
 */
final class LfuHotKeyEvaluator {
  private LfuHotKeyEvaluator() {}

  /** The loads of the outlier slots in which exactly one key has a high LFU counter. */
  static List<ShardKeyLoad> listSlotLoads(ShardModel shard, PeerGroup peers) {
    NodeSnapshot primary = shard.getPrimary();
    KeyspaceStats scan = primary.keyspace();
    CounterDeltas activity = primary.activity();
    if (scan == null || activity == null) {
      return List.of();
    }
    List<ShardKeyLoad> loads = new ArrayList<>();
    for (SlotOutlier slot : SlotOutlier.findCommandOutliers(primary, peers.getAllShards())) {
      double rate = slot.share() * activity.getOpsPerSecond();
      UnsampledLoadEstimator.findOnlyFrequentKey(scan, slot.slot())
          .map(key ->
              new KeyLoad(key.key(), SourceInfo.Kind.SLOT_STATS, rate, null, null, null, List.of()))
          .ifPresent(load -> loads.add(ShardKeyLoad.ofNode(primary, List.of(load))));
    }
    return List.copyOf(loads);
  }

  /** Flags the key with the highest counter, where no slot statistics give it a rate. */
  static void evaluateCounters(
      RuleResultBuilder result,
      Snapshot snapshot,
      ShardModel shard,
      ShardDistribution commandDistribution,
      Thresholds thresholds) {
    KeyspaceStats scan = shard.getPrimary().keyspace();
    CounterDeltas activity = shard.getPrimary().activity();
    if (scan != null
        && activity != null
        && activity.slots().stream().noneMatch(slot -> slot.cpuMicros() > 0)) {
      scan.frequentKeys().stream()
          .max(Comparator.comparingInt(KeyspaceStats.FrequentKey::frequency))
          .filter(key ->
              activity.getOpsPerSecond() >= thresholds.getValue(HotKeyRule.OPS, key.key().name()))
          .flatMap(
              key -> evaluateByLfuCounter(snapshot, shard, key, commandDistribution, thresholds))
          .ifPresent(result::addFinding);
    }
  }

  private static Optional<FindingBuilder> evaluateByLfuCounter(
      Snapshot snapshot,
      ShardModel shard,
      KeyspaceStats.FrequentKey key,
      ShardDistribution commandDistribution,
      Thresholds thresholds) {
    PeerComparison comparison = commandDistribution.compareToPeers(shard).orElse(null);
    if (comparison == null) {
      return Optional.of(createFinding(snapshot, shard, key, Severity.INFO));
    }
    double minRate = thresholds.getValue(HotKeyRule.OPS, key.key().name());
    if (!comparison.exceedsByFraction(SkewDetector.EXCESS.defaultValue(), minRate)
        || comparison.value() - comparison.reference()
            <= SignificanceMargins.computeTrafficMargin(comparison, ShardMetric.COMMANDS)) {
      return Optional.empty();
    }
    long similarFrequencyCount =
        comparison.group().stream()
            .map(peer -> peer.getPrimary().keyspace())
            .filter(Objects::nonNull)
            .flatMap(scan -> scan.frequentKeys().stream())
            .filter(other -> other.frequency() >= 0.75 * key.frequency())
            .count();
    return Optional.of(
        createFinding(
                snapshot, shard, key, similarFrequencyCount == 1 ? Severity.WARNING : Severity.INFO)
            .addEvidence(
                "The node serves "
                    + SkewDetector.formatComparison(
                        comparison, value -> FindingText.formatRate(value, "command"))
                    + "."));
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot,
      ShardModel shard,
      KeyspaceStats.FrequentKey frequentKey,
      Severity severity) {
    NamedKey key = frequentKey.key();
    return new FindingBuilder(
            severity,
            key.name(),
            "The key "
                + FindingText.formatKey(key.name(), key.database())
                + " has the highest LFU counter on "
                + shard.getAddress()
                + ".")
        .setNode(shard.getPrimary())
        .setDatabase(key.database())
        .putMetric(MetricKey.FREQUENCY, frequentKey.frequency())
        .addEvidence(
            "OBJECT FREQ gives it "
                + frequentKey.frequency()
                + " on a logarithmic scale up to 255.")
        .setRemediation(
            KeyRemediation.addFrequentKeyAdvice(
                    new RemediationBuilder(snapshot, shard.getAddress()),
                    key.database(),
                    key.name())
                .build());
  }
}
