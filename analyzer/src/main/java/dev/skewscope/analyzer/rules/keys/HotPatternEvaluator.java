package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.attribution.ShardTraffic.AccessRate;
import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.PatternAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.TagAccess;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.SignificanceMargins;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.analyzer.rules.remediation.PatternAdvice;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Evaluates one high-traffic pattern, excluding a few hot keys and hash tags in it. */
final class HotPatternEvaluator {
  /**
   * Up to this many hot keys or hash tags have their own findings; more are attributed to the
   * pattern.
   */
  private static final int MAX_EXCLUDED_HOT_ITEMS = 3;

  /** A rate limiter's script accesses its key several times in one request. */
  private static final int MAX_ACCESSES_PER_TRANSIENT_KEY = 10;

  private static final int MIN_TRANSIENT_KEYS = 50;

  /** Hashing distributes this many keys to within a few percent. */
  private static final int EVENLY_SPREAD_KEYS = 1000;

  /** With fewer accesses per second for each key, a pattern is only the working set. */
  private static final double MIN_RATE_PER_KEY = 0.5;

  private final DeploymentModel model;
  private final PeerGroup peers;
  private final TrafficCoverage coverage;
  private final TrafficSummary.PatternRow row;
  private final Map<ShardModel, Double> ratesByShard = new LinkedHashMap<>();
  private final double rate;
  private final double share;

  HotPatternEvaluator(
      DeploymentModel model,
      PeerGroup peers,
      TrafficCoverage coverage,
      TrafficSummary.PatternRow row) {
    this.model = model;
    this.peers = peers;
    this.coverage = coverage;
    this.row = row;
    Map<ShardModel, List<Double>> hotRatesByShard = new HashMap<>();
    for (ShardModel shard : peers.getAllShards()) {
      if (shard.getPrimary().traffic() != null) {
        ratesByShard.put(
            shard,
            findPatternAccess(shard)
                .map(patternAccess -> patternAccess.access().getTotalRate())
                .orElse(0.0));
        hotRatesByShard.put(shard, getHotKeyAndTagRates(shard));
      }
    }
    if (hotRatesByShard.values().stream().mapToInt(List::size).sum() <= MAX_EXCLUDED_HOT_ITEMS) {
      hotRatesByShard.forEach((shard, hotRates) ->
          hotRates.forEach(hotRate -> ratesByShard.merge(shard, -hotRate, Double::sum)));
    }
    rate = ratesByShard.values().stream().mapToDouble(Double::doubleValue).sum();
    double otherPatternsRate = row.opsPerSecond() / row.share() - row.opsPerSecond();
    share = rate > 0 ? rate / (rate + otherPatternsRate) : 0;
  }

  void evaluate(RuleResultBuilder result, Thresholds thresholds) {
    String pattern = row.pattern();
    double minRate = thresholds.getValue(HotPrefixRule.OPS, pattern);
    if (share < thresholds.getValue(HotPrefixRule.SHARE, pattern)
        || coverage.toSustainedRate(rate) < minRate) {
      return;
    } else if (row.opsPerSecondError() > rate / 2) {
      ratesByShard
          .keySet()
          .forEach(shard ->
              result.markUnevaluated(shard.getPrimary(), "too few of its commands were sampled"));
      return;
    }
    KeyspaceSummary scan = model.keyspace();
    boolean isScanned = scan != null && scan.coverage() != KeyspaceStats.Coverage.PARTIAL;
    // Reads of nonexistent keys can cover more distinct keys than a scan finds.
    double keyCount = row.distinctKeys();
    double totalKeyCount;
    String keyCountEvidence;
    boolean hasOnlyMisses = false;
    if (scan != null && isScanned) {
      long storedKeyCount =
          scan.patterns().stream()
              .filter(patternRow -> patternRow.pattern().equals(pattern))
              .mapToLong(patternRow -> patternRow.keys())
              .sum();
      keyCount =
          storedKeyCount > 0
              ? Math.max(storedKeyCount, keyCount)
              : Math.max(keyCount, estimateMissingKeyCount(scan.keys()));
      totalKeyCount = scan.keys() - storedKeyCount + keyCount;
      hasOnlyMisses = storedKeyCount == 0 && row.writes() == 0;
      keyCountEvidence =
          "The scan found "
              + (storedKeyCount == 0 ? "none" : UnitFormat.formatCount(storedKeyCount))
              + " of its keys, among "
              + UnitFormat.formatCount(scan.keys())
              + " in all.";
    } else {
      totalKeyCount =
          Objects.requireNonNull(model.traffic()).topPatterns().stream()
              .mapToLong(TrafficSummary.PatternRow::distinctKeys)
              .sum();
      keyCountEvidence =
          "It has "
              + UnitFormat.formatCount(keyCount)
              + " of the "
              + UnitFormat.formatCount(totalKeyCount)
              + " distinct keys seen in traffic.";
    }
    boolean isConcentrated =
        !hasKeyTurnover(scan)
            && rate >= MIN_RATE_PER_KEY * keyCount
            && share
                >= thresholds.getValue(HotPrefixRule.CONCENTRATION, pattern)
                    * keyCount
                    / totalKeyCount;
    Optional<PeerComparison> skewedShard =
        findSkewedShard(thresholds.getValue(HotPrefixRule.SHARD_RATIO, pattern), minRate);
    if (isConcentrated || skewedShard.isPresent()) {
      result.addFinding(
          createFinding(skewedShard.orElse(null), keyCount, hasOnlyMisses)
              .addEvidence(keyCountEvidence));
    }
  }

  /**
   * The key count of a pattern with only misses is unknown, unless its keys repeat in the sample.
   */
  private double estimateMissingKeyCount(long storedKeys) {
    return row.distinctKeys() > row.count() / 2 ? storedKeys : 0;
  }

  private Optional<PeerComparison> findSkewedShard(double ratio, double minRate) {
    // Scaled to an even share of the slots, since extra slots are reported by slot-imbalance.
    var distribution =
        new ShardDistribution(
            peers,
            shard -> {
              Double shardRate = ratesByShard.get(shard);
              return shardRate == null || shard.getHashSpaceShare() == 0
                  ? null
                  : Math.max(0, shardRate) / getSlotRatio(shard);
            });
    return distribution.compareAll().stream()
        .filter(comparison -> comparison.reachesRatio(ratio, minRate) && isSignificant(comparison))
        .max(Comparator.comparingDouble(PeerComparison::value));
  }

  private double getSlotRatio(ShardModel shard) {
    return model.snapshot().isCluster()
        ? shard.getHashSpaceShare() / peers.getEvenSlotCount(shard)
        : 1;
  }

  private boolean isSignificant(PeerComparison comparison) {
    ShardModel shard = comparison.shard();
    ShardTraffic sample = coverage.getTraffic(shard);
    double ratePerSample = sample.getCommandRate() / Math.max(1, sample.getSampledCommandCount());
    double margin =
        SignificanceMargins.computeCountMargin(comparison, ratePerSample / getSlotRatio(shard))
            + findPatternAccess(shard)
                    .map(patternAccess -> patternAccess.access().getSamplingError())
                    .orElse(0.0)
                / getSlotRatio(shard)
            + SignificanceMargins.computeBurstMargin(comparison, ShardMetric.COMMANDS)
                / getSlotRatio(shard);
    return comparison.value() - comparison.reference() > margin;
  }

  /** The rates of the pattern's hot keys on the shard, and of its hot tags without those keys. */
  private List<Double> getHotKeyAndTagRates(ShardModel shard) {
    ShardTraffic sample = coverage.getTraffic(shard);
    double minHotRate =
        Math.max(
            HotKeyRule.OPS.defaultValue(),
            HotKeyRule.SHARE.defaultValue() * coverage.getCommandRate(shard));
    List<Double> hotRates = new ArrayList<>();
    Map<String, Double> hotKeyRateByTag = new HashMap<>();
    double taggedRate = findPatternAccess(shard).map(PatternAccess::taggedRate).orElse(0.0);
    for (KeyAccess key : sample.getKeys()) {
      boolean inPattern = key.pattern().equals(row.pattern());
      double keyRate = key.access().getTotalRate();
      if (keyRate >= minHotRate && inPattern) {
        hotRates.add(keyRate);
      }
      if (keyRate >= minHotRate && key.key().tag() != null) {
        hotKeyRateByTag.merge(key.key().tag(), keyRate, Double::sum);
        taggedRate -= inPattern ? keyRate : 0;
      }
    }
    // With one shard, no rule reports hash tags, so their load stays in the pattern.
    for (TagAccess tag :
        peers.getAllShards().size() > 1 ? sample.getTags() : List.<TagAccess>of()) {
      double netTagRate =
          tag.access().getTotalRate() - hotKeyRateByTag.getOrDefault(tag.tag(), 0.0);
      if (netTagRate >= minHotRate && taggedRate > 0) {
        hotRates.add(Math.min(netTagRate, taggedRate));
        taggedRate -= netTagRate;
      }
    }
    return hotRates;
  }

  private Optional<PatternAccess> findPatternAccess(ShardModel shard) {
    return Optional.ofNullable(coverage.getTraffic(shard).getPatterns().get(row.pattern()));
  }

  private String formatAdvice(
      RemediationBuilder remediation, AccessRate access, boolean hasOnlyMisses) {
    String name = FindingText.formatName(row.pattern());
    if (hasOnlyMisses) {
      return "The reads of " + name + " miss: cache the misses in the clients for a short time.";
    } else if (access.reads() >= access.writes()) {
      return "Cache " + name + " in the clients, or read it from replicas.";
    }
    return "Batch the writes to "
        + name
        + " in the clients"
        + (remediation.hasOneShard() ? "." : ", or spread them over more keys.");
  }

  private FindingBuilder createFinding(
      @Nullable PeerComparison skewedShard, double keyCount, boolean hasOnlyMisses) {
    ShardModel busiestShard =
        skewedShard != null
            ? skewedShard.shard()
            : Collections.max(ratesByShard.entrySet(), Map.Entry.comparingByValue()).getKey();
    AccessRate access =
        ratesByShard.keySet().stream()
            .flatMap(shard -> findPatternAccess(shard).stream())
            .map(PatternAccess::access)
            .reduce(AccessRate::plus)
            .orElseThrow();
    double busiestFraction =
        findPatternAccess(busiestShard)
                .map(patternAccess -> patternAccess.access().getTotalRate())
                .orElse(0.0)
            / access.getTotalRate();

    var remediation = new RemediationBuilder(model.snapshot(), busiestShard.getAddress());
    remediation.addAdvice(
        PatternAdvice.findLibraryAdvice(model, busiestShard.getPrimary(), row.pattern(), true)
            .orElseGet(() -> formatAdvice(remediation, access, hasOnlyMisses)));
    if (skewedShard != null && model.snapshot().isCluster()) {
      remediation.addSlotMove(
          "Moving slots by traffic distributes its keys.", ShardMetric.COMMANDS);
    }
    var finding =
        new FindingBuilder(
                Severity.WARNING,
                row.pattern(),
                "The pattern "
                    + FindingText.formatName(row.pattern())
                    + " receives "
                    + UnitFormat.formatPercent(row.share())
                    + " of the traffic, "
                    + UnitFormat.formatCount(access.getTotalRate())
                    + " accesses/s, "
                    + (skewedShard == null
                        ? "on only " + UnitFormat.formatCount(keyCount, "key") + "."
                        : "and "
                            + UnitFormat.formatPercent(busiestFraction)
                            + " of that is on "
                            + busiestShard.getAddress()
                            + "."))
            .setNode(busiestShard.getPrimary())
            .setMainMetric(MetricKey.OPS_PER_SECOND, access.getTotalRate())
            .putMetric(MetricKey.OPS_PER_SECOND_ERROR, access.total().getTotalError())
            .putMetric(MetricKey.KEYS, keyCount)
            .addEvidence(FindingText.formatSampleEvidence(access))
            .addEvidence(FindingText.formatReadWriteRatio(access));

    return finding.setRemediation(remediation.addPatternListing(row.pattern()).build());
  }

  /**
   * Whether the traffic goes to many short-lived keys, as a rate limiter's does. The number of keys
   * that exist at one time then understates the number that share the load.
   */
  private boolean hasKeyTurnover(@Nullable KeyspaceSummary scan) {
    boolean expires =
        scan != null
            && row.writes() > 0
            && scan.patterns().stream()
                .filter(storedRow -> storedRow.pattern().equals(row.pattern()))
                .allMatch(
                    storedRow -> storedRow.noTtlShare() == null || storedRow.noTtlShare() < 0.5);
    return expires
        && row.distinctKeys()
            >= Math.clamp(
                row.count() / MAX_ACCESSES_PER_TRANSIENT_KEY,
                MIN_TRANSIENT_KEYS,
                EVENLY_SPREAD_KEYS);
  }
}
