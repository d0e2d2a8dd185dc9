package dev.skewscope.analyzer.rules.skew;

import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.CommandStatsRates;
import dev.skewscope.analyzer.attribution.LoadAttributor;
import dev.skewscope.analyzer.attribution.TrafficAttributor;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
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
import dev.skewscope.analyzer.rules.Saturation;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/** Flags shards that serve more commands, move more bytes or spend more time than the others. */
public final class TrafficSkewRule implements Rule {
  public static final ThresholdDefinition MIN_OPS_DIFFERENCE =
      new ThresholdDefinition(
          "ops-floor",
          Unit.NUMBER,
          100,
          "The minimum difference in commands per second from the peers.");
  static final ThresholdDefinition MIN_BYTES_DIFFERENCE =
      new ThresholdDefinition(
          "bytes-floor",
          Unit.BYTES_PER_SECOND,
          1_000_000,
          "The minimum difference in network throughput from the peers.");
  static final ThresholdDefinition MIN_CPU_DIFFERENCE =
      new ThresholdDefinition(
          "cpu-floor",
          Unit.SHARE,
          0.1,
          "The minimum difference in main-thread CPU from the peers, as a share of one core.");

  private static final ThresholdDefinition CRITICAL_RATIO =
      new ThresholdDefinition(
          SkewDetector.CRITICAL_RATIO.name(),
          Unit.NUMBER,
          SkewDetector.CRITICAL_RATIO.defaultValue(),
          "Critical from this ratio to the peers, on a node that is near saturation.");

  /** {@code large} is whether the difference is many times the metric's minimum difference. */
  private record MetricSkew(
      ShardMetric metric, PeerComparison comparison, boolean large, Severity severity) {}

  private static final double CLEAR_RATIO = 2;
  private static final double MIN_EXPENSIVE_SECONDS_PER_COMMAND = 0.001;

  /** Limits the effect of one pause of the process in the middle of a command. */
  private static final double MIN_CPU_AVAILABILITY = 0.25;

  private static final Comparator<MetricSkew> RANKING =
      Comparator.comparing(MetricSkew::severity)
          .thenComparing(MetricSkew::large)
          .thenComparing(skew -> !countsExpensiveCommands(skew))
          .thenComparing(skew -> skew.comparison.getRatioToPeers() >= CLEAR_RATIO);

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "traffic-skew",
        SubjectKind.NODE,
        Set.of(DataKind.SHARD_COUNTERS),
        "A shard's commands, network bytes or main-thread CPU are significantly above its "
            + "peers', so it saturates first. Reads on replicas count toward their shard. The "
            + "finding splits the excess into causes.",
        "Fix the largest cause first. The report has the advice for each cause.",
        List.of(
            SkewDetector.EXCESS,
            MIN_OPS_DIFFERENCE,
            MIN_BYTES_DIFFERENCE,
            MIN_CPU_DIFFERENCE,
            CRITICAL_RATIO,
            Saturation.CPU,
            Saturation.THROUGHPUT));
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
    var coverage = new TrafficCoverage(model, peers);

    // One finding per shard: for its most severe metric, and on a tie the first in enum order.
    Map<ShardModel, MetricSkew> skewByShard = new LinkedHashMap<>();
    Map<ShardModel, List<ShardMetric>> skewedLoads = new LinkedHashMap<>();
    for (ShardMetric metric : ShardMetric.TRAFFIC_METRICS) {
      double minDifference =
          thresholds.getValue(getMinDifference(metric))
              * (metric == ShardMetric.CPU ? estimateCpuAvailability(peers) : 1);
      ShardDistribution distribution = model.getDistribution(metric);
      // A capture has no CPU time, and a MONITOR log no bytes: no other run of them would.
      distribution.getUnmeasuredShards().stream()
          .filter(shard -> !shard.getPrimary().hasCapturedTraffic())
          .forEach(
              shard -> result.markMissingInfoField(shard.getPrimary(), getInfoFieldName(metric)));
      for (PeerComparison overloaded :
          SkewDetector.findOverloadedShards(
              result,
              distribution,
              thresholds.getValue(SkewDetector.EXCESS),
              minDifference,
              comparison -> SignificanceMargins.computeTrafficMargin(comparison, metric))) {
        skewedLoads.computeIfAbsent(overloaded.shard(), _ -> new ArrayList<>()).add(metric);
        skewByShard.merge(
            overloaded.shard(),
            new MetricSkew(
                metric,
                overloaded,
                SkewDetector.computeSeverity(overloaded, thresholds, minDifference)
                    == Severity.CRITICAL,
                overloaded.reachesRatio(thresholds.getValue(CRITICAL_RATIO), minDifference)
                        && Saturation.isNear(overloaded.shard(), thresholds)
                    ? Severity.CRITICAL
                    : Severity.WARNING),
            (first, next) -> RANKING.compare(first, next) >= 0 ? first : next);
      }
    }
    Map<ShardMetric, LoadAttributor> attributors = new EnumMap<>(ShardMetric.class);
    for (MetricSkew skew : skewByShard.values()) {
      LoadAttributor attributor =
          attributors.computeIfAbsent(skew.metric, metric -> new TrafficAttributor(model, metric));
      FindingBuilder finding =
          createFinding(model, skew, attributor.attributeExcess(skew.comparison));
      skewedLoads
          .getOrDefault(skew.comparison.shard(), List.of())
          .forEach(metric -> finding.addReason(getReasonId(metric)));
      result.addFinding(finding);
    }
    if (skewByShard.isEmpty()) {
      coverage.markIfIdle(result);
    }
    return result.build("No shard's traffic significantly exceeds its peers'.");
  }

  /**
   * The CPU time that the busiest node gets per second of command execution. Below 1, its host
   * preempts or throttles it, so less CPU time makes it as busy.
   */
  private static double estimateCpuAvailability(PeerGroup peers) {
    return peers.getAllShards().stream()
        .map(shard -> ShardMetric.CPU.findBusiestNode(shard).activity())
        .filter(Objects::nonNull)
        .max(Comparator.comparingDouble(CounterDeltas::getCpuFraction))
        .filter(activity -> activity.getBusyFraction() > 0)
        .map(activity ->
            Math.max(MIN_CPU_AVAILABILITY, activity.getCpuFraction() / activity.getBusyFraction()))
        .orElse(1.0);
  }

  /** Where the mean command is this expensive, the number of commands does not explain the load. */
  private static boolean countsExpensiveCommands(MetricSkew skew) {
    Double cpuFraction = ShardMetric.CPU.findValue(skew.comparison.shard());
    return skew.metric == ShardMetric.COMMANDS
        && cpuFraction != null
        && cpuFraction >= MIN_EXPENSIVE_SECONDS_PER_COMMAND * skew.comparison.value();
  }

  private static FindingBuilder createFinding(
      DeploymentModel model, MetricSkew skew, CauseShares causeShares) {
    PeerComparison overloaded = skew.comparison;
    ShardModel shard = overloaded.shard();
    CounterDeltas activity = Objects.requireNonNull(shard.getPrimary().activity());
    DoubleFunction<String> formatter = value -> formatValue(skew.metric, value);
    FindingBuilder finding =
        new SkewFindingFormatter(model, overloaded, causeShares, skew.metric)
            .createFinding(
                skew.severity,
                switch (skew.metric) {
                      case COMMANDS -> "serves ";
                      case NETWORK -> "transfers ";
                      default -> "uses ";
                    }
                    + SkewDetector.formatComparison(overloaded, formatter),
                "By %s over %s, its excess over an even distribution is %s."
                    .formatted(
                        shard.getPrimary().hasCapturedTraffic() ? "the capture" : "INFO's counters",
                        UnitFormat.formatSeconds(activity.seconds()),
                        formatter.apply(overloaded.getExcess())),
                switch (skew.metric) {
                  case COMMANDS -> MetricKey.EXCESS_OPS_PER_SECOND;
                  case NETWORK -> MetricKey.EXCESS_BYTES_PER_SECOND;
                  default -> MetricKey.CPU_EXCESS;
                })
            .putMetric(MetricKey.OPS_PER_SECOND, ShardMetric.COMMANDS.requireValue(shard))
            .putOptionalMetric(MetricKey.BYTES_PER_SECOND, ShardMetric.NETWORK.findValue(shard))
            .putOptionalMetric(MetricKey.CPU, ShardMetric.CPU.findValue(shard));
    double replicaCommandRate =
        ShardMetric.COMMANDS.requireValue(shard) - activity.getOpsPerSecond();
    if (replicaCommandRate >= PeerGroup.IDLE_OPS_THRESHOLD) {
      finding.addEvidence(
          "Its replicas serve "
              + FindingText.formatRate(replicaCommandRate, "command")
              + " of the shard's load.");
    }
    if (skew.metric != ShardMetric.NETWORK) {
      describeTopExcessCommand(skew).ifPresent(finding::addEvidence);
    }
    return finding;
  }

  private static Optional<String> describeTopExcessCommand(MetricSkew skew) {
    Function<ShardModel, Map<String, Double>> getCommandRates =
        shard ->
            skew.metric == ShardMetric.CPU
                ? CommandStatsRates.getCpuFractions(skew.metric.getMeasuredNodes(shard))
                : CommandStatsRates.getCallRates(shard.getNodes());
    ShardModel shard = skew.comparison.shard();
    Map<String, Double> excessByCommand = getCommandRates.apply(shard);
    List<ShardModel> peerShards = skew.comparison.getPeers();
    double scale = shard.getWeight() / peerShards.stream().mapToDouble(ShardModel::getWeight).sum();
    for (ShardModel peer : peerShards) {
      getCommandRates
          .apply(peer)
          .forEach((command, rate) -> excessByCommand.merge(command, -rate * scale, Double::sum));
    }
    return excessByCommand.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .filter(topEntry -> topEntry.getValue() > 0)
        .map(topEntry ->
            (shard.getPrimary().hasCapturedTraffic() ? "In the capture" : "In INFO commandstats")
                + ", its largest difference from its peers is "
                + (skew.metric == ShardMetric.CPU
                    ? "the CPU time of " + topEntry.getKey() + "."
                    : topEntry.getKey()
                        + ", with "
                        + formatValue(skew.metric, topEntry.getValue())
                        + " more."));
  }

  private static String formatValue(ShardMetric metric, double value) {
    return switch (metric) {
      case COMMANDS -> FindingText.formatRate(value, "command");
      case NETWORK -> Unit.BYTES_PER_SECOND.format(value);
      default -> UnitFormat.formatPercent(value) + " CPU";
    };
  }

  private static String getInfoFieldName(ShardMetric metric) {
    return switch (metric) {
      case COMMANDS -> "total_commands_processed";
      case NETWORK -> "network bytes";
      default -> "usable CPU time";
    };
  }

  private static ThresholdDefinition getMinDifference(ShardMetric metric) {
    return switch (metric) {
      case COMMANDS -> MIN_OPS_DIFFERENCE;
      case NETWORK -> MIN_BYTES_DIFFERENCE;
      default -> MIN_CPU_DIFFERENCE;
    };
  }

  /** Baselines store these ids. */
  private static String getReasonId(ShardMetric metric) {
    return switch (metric) {
      case COMMANDS -> "commands";
      case NETWORK -> "bytes";
      default -> "cpu";
    };
  }
}
