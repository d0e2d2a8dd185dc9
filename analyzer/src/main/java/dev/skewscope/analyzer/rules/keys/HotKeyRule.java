package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.attribution.ShardTraffic.AccessRate;
import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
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
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.analyzer.rules.remediation.KeyRemediation;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Flags keys that take much of a shard's commands, or of its network bytes. */
public final class HotKeyRule implements Rule {
  public static final ThresholdDefinition SHARE =
      new ThresholdDefinition(
          "share",
          Unit.SHARE,
          TrafficCoverage.HOT_KEY_SHARE,
          "The key's minimum share of its shard's commands or network bytes.");
  static final ThresholdDefinition OPS =
      new ThresholdDefinition(
          "ops", Unit.NUMBER, 100, "The minimum commands per second on the key.");
  static final ThresholdDefinition BANDWIDTH =
      new ThresholdDefinition(
          "bandwidth",
          Unit.BYTES_PER_SECOND,
          5_000_000,
          "From this throughput a key is hot at any command rate.");
  static final ThresholdDefinition CRITICAL_SHARE =
      new ThresholdDefinition(
          "critical-share",
          Unit.SHARE,
          0.3,
          "Critical requires this share, and one of the next two.");
  static final ThresholdDefinition CRITICAL_OPS =
      new ThresholdDefinition(
          "critical-ops",
          Unit.NUMBER,
          1000,
          "From this rate a key is critical on a node that is near saturation.");
  static final ThresholdDefinition CRITICAL_BANDWIDTH =
      new ThresholdDefinition(
          "critical-bandwidth",
          Unit.BYTES_PER_SECOND,
          100_000_000,
          "The throughput from which a key is critical: most of a gigabit link.");

  /**
   * Fewer sampled accesses give no usable rate, even with the server's byte counter to confirm it.
   */
  private static final int MIN_SAMPLED_ACCESSES = 3;

  /** Commands on a hot key are faster than average, so its share of time understates its rate. */
  private static final double MAX_RATE_UNDERESTIMATE = 2;

  /** A key's load in one unit, and the shard's. */
  private record LoadShare(double value, double shardTotal) {
    double getShare() {
      return shardTotal > 0 ? Math.min(1, value / shardTotal) : 0;
    }
  }

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "hot-key",
        SubjectKind.KEY,
        Set.of(DataKind.KEY_LOADS),
        "One key has a large share of its shard's commands or network bytes, as with 50 "
            + "reads/s of a 5 MB value. A key is on one shard, so adding nodes does not help. "
            + "Without MONITOR it uses the server's HOTKEYS and COMMANDLOG, or else OBJECT FREQ"
            + " under an LFU policy and CLUSTER SLOT-STATS.",
        "For reads, cache it in the clients or read from replicas. For writes, split it over"
            + " several keys. For bytes, read only the part that is needed.",
        List.of(
            SHARE,
            OPS,
            BANDWIDTH,
            CRITICAL_SHARE,
            CRITICAL_OPS,
            CRITICAL_BANDWIDTH,
            Saturation.CPU,
            Saturation.THROUGHPUT));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    var peers = model.peers();
    var coverage = new TrafficCoverage(model, peers);
    ShardDistribution commandDistribution = model.getDistribution(ShardMetric.COMMANDS);
    for (ShardModel shard : peers.getAllShards()) {
      coverage.checkUnknownCommands(result, shard, thresholds.getStrictestValue(SHARE));
      ShardTraffic sample = coverage.getTraffic(shard);
      List<ShardKeyLoad> loads = new ArrayList<>(ShardKeyLoad.listLoads(shard.getNodes(), sample));
      if (shard.getPrimary().traffic() != null) {
        HotKeyCoverageCheck.checkSampleSize(result, coverage, shard, thresholds);
      } else if (TrafficCoverage.isTrackedByServer(shard)) {
        HotKeyCoverageCheck.checkTrackingBounds(result, coverage, shard, thresholds);
      } else if (loads.isEmpty()) {
        loads.addAll(LfuHotKeyEvaluator.listSlotLoads(shard, peers));
        LfuHotKeyEvaluator.evaluateCounters(
            result, model.snapshot(), shard, commandDistribution, thresholds);
      }
      for (ShardKeyLoad load : loads) {
        evaluateKey(result, model.snapshot(), coverage, shard, load, thresholds);
      }
    }
    coverage.markIfIdle(result);
    return result.build("No key exceeds share with ops or bandwidth.");
  }

  /** The severity of a key by its command rate; null if it is below the thresholds. */
  private static @Nullable Severity computeRateSeverity(
      ShardModel shard, double rate, double share, String key, Thresholds thresholds) {
    Severity severity = computeSeverity(rate, share, OPS, CRITICAL_OPS, key, thresholds);
    return severity == Severity.CRITICAL && !Saturation.isNear(shard, thresholds)
        ? Severity.WARNING
        : severity;
  }

  private static @Nullable Severity computeSeverity(
      double value,
      double share,
      ThresholdDefinition minimum,
      ThresholdDefinition criticalMinimum,
      String key,
      Thresholds thresholds) {
    if (value < thresholds.getStrictestValue(minimum)
        || value < thresholds.getValue(minimum, key)
        || share < thresholds.getValue(SHARE, key)) {
      return null;
    }
    return value >= thresholds.getValue(criticalMinimum, key)
            && share >= thresholds.getValue(CRITICAL_SHARE, key)
        ? Severity.CRITICAL
        : Severity.WARNING;
  }

  private static String formatLocation(Snapshot snapshot, ShardModel shard, ShardKeyLoad key) {
    Optional<String> replica = key.findServingReplica();
    if (replica.isPresent()) {
      return " on " + shard.getAddress() + ", mostly served by its replica " + replica.get();
    }
    return snapshot.isCapture()
        ? " in the capture"
        : " on "
            + shard.getAddress()
            + (shard.getReplicas().stream().anyMatch(PeerGroup::isServingTraffic)
                ? " and its replicas"
                : "");
  }

  private static void evaluateKey(
      RuleResultBuilder result,
      Snapshot snapshot,
      TrafficCoverage coverage,
      ShardModel shard,
      ShardKeyLoad key,
      Thresholds thresholds) {
    String name = key.key().name();
    KeyAccess sample = key.sample();
    var ops = new LoadShare(key.commandRate(), coverage.getCommandRate(shard));
    // The server's network counters bound the estimate; a capture has none.
    double networkByteRate =
        Objects.requireNonNullElse(ShardMetric.NETWORK.findValue(shard), key.byteRate());
    var bytes = new LoadShare(Math.min(key.byteRate(), networkByteRate), networkByteRate);
    Severity rateSeverity =
        computeRateSeverity(
            shard, coverage.toSustainedRate(ops.value), ops.getShare(), name, thresholds);
    Severity bandwidthSeverity =
        computeSeverity(
            coverage.toSustainedRate(bytes.value),
            bytes.getShare(),
            BANDWIDTH,
            CRITICAL_BANDWIDTH,
            name,
            thresholds);
    if (rateSeverity == null && bandwidthSeverity == null) {
      if (key.isRateEstimated()
          && computeRateSeverity(
                  shard,
                  MAX_RATE_UNDERESTIMATE * ops.value,
                  MAX_RATE_UNDERESTIMATE * ops.getShare(),
                  name,
                  thresholds)
              != null) {
        result.markUnevaluated(
            shard.getPrimary(), "a key is near the thresholds, and HOTKEYS counts no commands");
      }
      return;
    } else if (sample != null && isUndersampled(key, sample.access(), bandwidthSeverity != null)) {
      result.markUnevaluated(shard.getPrimary(), "too few of its commands were sampled");
      return;
    }
    boolean hotByBytes =
        rateSeverity == null
            || (bandwidthSeverity != null && bandwidthSeverity.isAtLeast(rateSeverity));

    String loadText = formatLoad(key, ops, bytes, hotByBytes);
    var remediation = new RemediationBuilder(snapshot, shard.getAddress());
    var finding =
        new FindingBuilder(
                Objects.requireNonNull(hotByBytes ? bandwidthSeverity : rateSeverity),
                name,
                "The key "
                    + FindingText.formatKey(name, key.key().database())
                    + " "
                    + loadText
                    + formatLocation(snapshot, shard, key)
                    + key.findMostlyReads(hotByBytes)
                        .map(reads -> reads ? ", mostly reads." : ", mostly writes.")
                        .orElse("."))
            .setNode(shard.getPrimary())
            .setDatabase(key.key().database())
            .putMetric(MetricKey.OPS_PER_SECOND, ops.value)
            .putOptionalMetric(
                MetricKey.BYTES_PER_SECOND, sample == null && bytes.value == 0 ? null : bytes.value)
            .setMainMetric(
                hotByBytes ? MetricKey.BYTES_PER_SECOND : MetricKey.OPS_PER_SECOND,
                hotByBytes ? bytes.value : ops.value)
            .setRemediation(
                KeyRemediation.addHotKeyAdvice(remediation, shard, key, hotByBytes).build());
    if (rateSeverity != null) {
      finding.addReason("commands");
    }
    if (bandwidthSeverity != null) {
      finding.addReason("bytes");
    }
    result.addFinding(KeyLoadEvidence.addEvidence(finding, key));
  }

  private static String formatLoad(
      ShardKeyLoad key, LoadShare ops, LoadShare bytes, boolean hotByBytes) {
    return hotByBytes
        ? "transfers "
            + UnitFormat.formatBytes(bytes.value)
            + (key.isRateEstimated()
                ? "/s"
                : "/s at " + FindingText.formatRate(ops.value, "command"))
            + ", "
            + UnitFormat.formatPercent(bytes.getShare())
            + " of the network bytes"
        : (key.sample() == null ? "receives about " : "receives ")
            + FindingText.formatRate(ops.value, "command")
            + ", "
            + UnitFormat.formatPercent(ops.getShare())
            + " of all commands";
  }

  private static boolean isUndersampled(ShardKeyLoad key, AccessRate access, boolean isHotByBytes) {
    return key.serverLoads().isEmpty()
        && (isHotByBytes
            ? access.count() < MIN_SAMPLED_ACCESSES
            : access.getSamplingError() > access.getTotalRate() / 2);
  }
}
