package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.LoadAttributor;
import dev.skewscope.analyzer.attribution.WriteRateAttributor;
import dev.skewscope.analyzer.deployment.DeploymentModel;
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
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleFunction;

/**
 * The part of {@code memory-skew} for full caches, whose skew shows in evictions, not in memory.
 */
final class EvictionSkewCheck {
  static final ThresholdDefinition EVICTION_EXCESS =
      new ThresholdDefinition(
          "eviction-excess",
          Unit.SHARE,
          0.5,
          "The allowed excess in evictions over the peers. Evictions vary more than memory.");

  static final ThresholdDefinition MIN_EVICTION_DIFFERENCE =
      new ThresholdDefinition(
          "eviction-floor",
          Unit.NUMBER,
          10,
          "The minimum difference in evictions per second from the peers.");

  /** Causes that use less than this fraction of a node's memory do not explain its evictions. */
  private static final double MIN_DISPLACED_FRACTION = 0.1;

  /** One large write evicts several keys, so evictions vary more than independent events. */
  private static final double EVICTION_BATCH_SIZE = 4;

  /**
   * The minimum difference in evictions since startup is the minimum rate times this many seconds.
   */
  private static final double EVICTION_TOTAL_SECONDS = 100;

  /**
   * {@code metric} is MEMORY if stored data displaces other keys, else the traffic metric that
   * causes the evictions.
   */
  private record EvictionCauses(CauseShares causeShares, ShardMetric metric) {}

  private EvictionSkewCheck() {}

  /**
   * Adds a finding for each shard that evicts more than its peers and is not in {@code
   * flaggedShards}.
   */
  static void addFindings(
      DeploymentModel model,
      List<ShardModel> measuredShards,
      Set<ShardModel> flaggedShards,
      LoadAttributor attributor,
      Thresholds thresholds,
      RuleResultBuilder result) {
    boolean isEvicting = measuredShards.stream().anyMatch(EvictionSkewCheck::isEvicting);
    for (PeerComparison overloaded :
        isEvicting
            ? findEvictionRateSkew(result, model, thresholds)
            : findEvictionTotalSkew(result, model, measuredShards, thresholds)) {
      if (!flaggedShards.contains(overloaded.shard())) {
        EvictionCauses causes = attributeEvictions(model, model.peers(), attributor, overloaded);
        result.addFinding(createEvictionFinding(model, overloaded, causes, isEvicting, thresholds));
      }
    }
  }

  private static FindingBuilder createEvictionFinding(
      DeploymentModel model,
      PeerComparison overloaded,
      EvictionCauses causes,
      boolean isCurrentRate,
      Thresholds thresholds) {
    DoubleFunction<String> formatKeys =
        count ->
            isCurrentRate
                ? FindingText.formatRate(count, "key")
                : UnitFormat.formatCount(count, "key");
    return new SkewFindingFormatter(model, overloaded, causes.causeShares, causes.metric)
        .createFinding(
            isCurrentRate
                ? SkewDetector.computeSeverity(
                    overloaded, thresholds, thresholds.getValue(MIN_EVICTION_DIFFERENCE))
                : Severity.WARNING,
            (isCurrentRate ? "evicts " : "has evicted ")
                + SkewDetector.formatComparison(overloaded, formatKeys)
                + (isCurrentRate ? "" : " since startup"),
            "Every primary is at maxmemory, so evicted_keys in INFO stats is compared. Its keys are evicted sooner than its peers'.",
            isCurrentRate ? MetricKey.EVICTION_EXCESS : MetricKey.EVICTED_EXCESS)
        .putOptionalMetric(MetricKey.BYTES, overloaded.shard().getUsedMemory());
  }

  private static List<PeerComparison> findEvictionRateSkew(
      RuleResultBuilder result, DeploymentModel model, Thresholds thresholds) {
    var distribution = getEvictionDistribution(model, ShardMetric.EVICTIONS);
    distribution
        .getUnmeasuredShards()
        .forEach(
            shard -> result.markUnevaluated(shard.getPrimary(), "its evictions were not observed"));
    return SkewDetector.findOverloadedShards(
        result,
        distribution,
        thresholds.getValue(EVICTION_EXCESS),
        thresholds.getValue(MIN_EVICTION_DIFFERENCE),
        overloaded -> {
          CounterDeltas activity =
              Objects.requireNonNull(overloaded.shard().getPrimary().activity());
          double evictionsPerCommand = overloaded.value() / Math.max(1, activity.getOpsPerSecond());
          return Math.max(
              SignificanceMargins.computeCountMargin(
                  overloaded, EVICTION_BATCH_SIZE / activity.seconds()),
              evictionsPerCommand
                  * SignificanceMargins.computeBurstMargin(overloaded, ShardMetric.COMMANDS));
        });
  }

  /** Counts since start can be compared only if the nodes started together. */
  private static List<PeerComparison> findEvictionTotalSkew(
      RuleResultBuilder result,
      DeploymentModel model,
      List<ShardModel> measuredShards,
      Thresholds thresholds) {
    var uptimes =
        measuredShards.stream()
            .mapToLong(shard -> requireServerInfo(shard).getInfoField("uptime_in_seconds"))
            .summaryStatistics();
    if (measuredShards.stream()
            .anyMatch(shard -> requireServerInfo(shard).findInfoField("uptime_in_seconds") == null)
        || uptimes.getMax() > 1.1 * uptimes.getMin() + 60) {
      measuredShards.forEach(shard ->
          result.markUnevaluated(
              shard.getPrimary(),
              "every primary is at maxmemory, no evictions were observed, and uptimes are not "
                  + "comparable"));
      return List.of();
    }
    var distribution = getEvictionDistribution(model, ShardMetric.EVICTED_KEYS);
    distribution
        .getUnmeasuredShards()
        .forEach(shard -> result.markMissingInfoField(shard.getPrimary(), "evicted_keys"));
    return SkewDetector.findOverloadedShards(
        result,
        distribution,
        thresholds.getValue(EVICTION_EXCESS),
        thresholds.getValue(MIN_EVICTION_DIFFERENCE) * EVICTION_TOTAL_SECONDS,
        overloaded -> SignificanceMargins.computeCountMargin(overloaded, EVICTION_BATCH_SIZE));
  }

  /**
   * A full node evicts more because it receives more writes, or has less memory for ordinary keys.
   */
  private static EvictionCauses attributeEvictions(
      DeploymentModel model,
      PeerGroup peers,
      LoadAttributor memoryAttributor,
      PeerComparison overloaded) {
    var writeAttributor = new WriteRateAttributor(model.patterns());
    Optional<CauseShares> writeCauses =
        new ShardDistribution(peers, writeAttributor::getWriteRate)
            .compareToPeers(overloaded.shard())
            .filter(
                comparison -> comparison.exceedsByFraction(SkewDetector.EXCESS.defaultValue(), 0))
            .map(writeAttributor::attributeExcess);
    if (writeCauses.isPresent()) {
      return new EvictionCauses(writeCauses.get(), ShardMetric.COMMANDS);
    }
    CauseShares causeShares =
        memoryAttributor
            .attributeDisplacement(
                overloaded,
                MIN_DISPLACED_FRACTION * Objects.requireNonNull(overloaded.shard().getUsedMemory()))
            .withSlotCountCause(overloaded);
    return switch (causeShares.parts().getFirst().causeId().kind()) {
      case SLOT_COUNT, UNEXPLAINED -> new EvictionCauses(causeShares, ShardMetric.COMMANDS);
      default -> new EvictionCauses(causeShares, ShardMetric.MEMORY);
    };
  }

  private static boolean isEvicting(ShardModel shard) {
    Double rate = ShardMetric.EVICTIONS.findValue(shard);
    return rate != null && rate > 0;
  }

  /**
   * Excludes the shards without {@code used_memory}, which the attribution of evictions requires.
   */
  private static ShardDistribution getEvictionDistribution(
      DeploymentModel model, ShardMetric metric) {
    return model.getDistribution(metric).filterShards(shard -> shard.getUsedMemory() != null);
  }

  private static ServerInfo requireServerInfo(ShardModel shard) {
    return Objects.requireNonNull(shard.getPrimary().server());
  }
}
