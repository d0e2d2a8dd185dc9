package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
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
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.analyzer.rules.remediation.TagRemediation;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Flags hash tags that concentrate a large fraction of the data or traffic in one slot. */
public final class HashTagConcentrationRule implements Rule {
  static final ThresholdDefinition SHARE =
      new ThresholdDefinition(
          "share", Unit.SHARE, 0.1, "The hash tag's minimum share of the mean load of a node.");
  static final ThresholdDefinition MIN_BYTES =
      new ThresholdDefinition(
          "bytes-floor", Unit.BYTES, 8 << 20, "The minimum size of the hash tag's keys.");
  static final ThresholdDefinition MIN_KEYS =
      new ThresholdDefinition("keys-floor", Unit.NUMBER, 1000, "The minimum number of keys.");
  static final ThresholdDefinition MIN_OPS =
      new ThresholdDefinition("ops-floor", Unit.NUMBER, 100, "The minimum accesses per second.");

  /**
   * Outside a cluster, the fraction of a tag that must be on one shard. A deployment that ignores
   * hash tags distributes their keys like any others.
   */
  private static final double MIN_SINGLE_SHARD_FRACTION = 0.9;

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "hash-tag-concentration",
        SubjectKind.TAG,
        Set.of(DataKind.SCAN, DataKind.KEY_SIZES),
        "The keys of one hash tag are a large share of a node's bytes, keys or traffic. They "
            + "are in one slot, so rebalancing cannot divide them. The tag's largest big key or hot"
            + " key is excluded, since it has its own finding.",
        "Expire or remove the keys that are no longer needed, or use more tags. Keys that a script, transaction or multi-key command uses together must keep one tag.",
        List.of(SHARE, MIN_BYTES, MIN_KEYS, MIN_OPS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    return evaluateTags(model, thresholds, result, true);
  }

  @Override
  public Optional<RuleResult> evaluateScanOnly(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    return Optional.of(evaluateTags(model, thresholds, result, false));
  }

  private static RuleResult evaluateTags(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result, boolean withTraffic) {
    Snapshot snapshot = model.snapshot();
    var peers = model.peers();
    ShardingScheme scheme = snapshot.layout().scheme();
    if (peers.getAllShards().size() < 2) {
      return SkewDetector.createSingleShardResult(result);
    } else if (scheme != null && scheme.hashTag() == null) {
      return result.buildNotApplicable("The placement does not use hash tags.");
    }
    var coverage = new TrafficCoverage(model, peers);
    Map<TagMetric, Double> evenShareByMetric = new EnumMap<>(TagMetric.class);
    evenShareByMetric.put(
        TagMetric.BYTES, computeMean(peers, HashTagConcentrationRule::getDataBytes));
    evenShareByMetric.put(TagMetric.KEYS, computeMean(peers, ShardModel::getKeyCount));
    evenShareByMetric.put(
        TagMetric.TRAFFIC,
        computeMean(
            peers,
            shard ->
                shard.getPrimary().activity() == null ? null : getAccessRate(coverage, shard)));
    ToDoubleFunction<TagMetric> minValue =
        metric ->
            Math.max(
                thresholds.getStrictestValue(metric.getMinimum()),
                thresholds.getStrictestValue(SHARE) * evenShareByMetric.getOrDefault(metric, 0.0));
    Map<String, TagTotals> tags = new LinkedHashMap<>();
    for (ShardModel shard : peers.getAllShards()) {
      TagTotals.aggregateScan(result, shard, tags, minValue);
      if (withTraffic) {
        TagTotals.aggregateTraffic(
            result, shard, coverage, tags, minValue.applyAsDouble(TagMetric.TRAFFIC));
      }
      if (shard.getPrimary().keyspace() == null) {
        SlotOutlierFinding.createFinding(snapshot, shard, minValue.applyAsDouble(TagMetric.KEYS))
            .ifPresent(result::addFinding);
      }
    }
    tags.forEach((tag, totals) -> {
      List<TagMetric> exceededMetrics =
          Stream.of(TagMetric.values())
              .filter(metric -> {
                double value =
                    totals.getValue(metric) - totals.dominantKeyValues.getOrDefault(metric, 0.0);
                return value >= minValue.applyAsDouble(metric)
                    && value >= thresholds.getValue(metric.getMinimum(), tag)
                    && value
                        >= thresholds.getValue(SHARE, tag)
                            * evenShareByMetric.getOrDefault(metric, 0.0);
              })
              .toList();
      exceededMetrics.stream()
          .findFirst()
          .flatMap(metric -> createFinding(snapshot, tag, totals, metric, coverage))
          .ifPresent(finding -> {
            exceededMetrics.forEach(metric -> finding.addReason(metric.getLabel()));
            result.addFinding(finding);
          });
    });
    return result.build("No hash tag exceeds share in bytes, keys or traffic.");
  }

  private static Optional<FindingBuilder> createFinding(
      Snapshot snapshot, String tag, TagTotals totals, TagMetric metric, TrafficCoverage coverage) {
    Map.Entry<ShardModel, Double> topShard =
        Collections.max(totals.loadByShard.entrySet(), Map.Entry.comparingByValue());
    double totalLoad = totals.loadByShard.values().stream().mapToDouble(Double::doubleValue).sum();
    if (!snapshot.isCluster() && topShard.getValue() < MIN_SINGLE_SHARD_FRACTION * totalLoad) {
      return Optional.empty();
    }
    ShardModel shard = topShard.getKey();
    String address = shard.getAddress();
    Double nodeTotal =
        switch (metric) {
          case BYTES -> getDataBytes(shard);
          case KEYS -> shard.getKeyCount();
          case TRAFFIC -> Double.valueOf(getAccessRate(coverage, shard));
        };
    String loadText =
        metric == TagMetric.TRAFFIC
            ? UnitFormat.formatCount(totals.getValue(metric)) + " accesses/s"
            : UnitFormat.formatCount(totals.getValue(TagMetric.KEYS), "key")
                + (totals.getValue(TagMetric.BYTES) > 0
                    ? " of " + UnitFormat.formatBytes(totals.getValue(TagMetric.BYTES))
                    : "");
    var finding =
        new FindingBuilder(
            Severity.WARNING,
            tag,
            "The hash tag "
                + FindingText.formatHashTag(tag)
                + " has "
                + loadText
                + (snapshot.isCluster() ? " in slot " + totals.slot : "")
                + " on "
                + address
                + (nodeTotal == null || nodeTotal == 0
                    ? ""
                    : ", %s of this node's %s"
                        .formatted(
                            UnitFormat.formatPercent(
                                Math.min(1, totals.getValue(metric) / nodeTotal)),
                            metric == TagMetric.BYTES ? "data" : metric.getLabel()))
                + ".");
    totals.values.forEach((tagMetric, value) -> finding.putMetric(tagMetric.getMetricKey(), value));
    totals.evidence.forEach(finding::addEvidence);
    return Optional.of(
        finding
            .setNode(address)
            .setMainMetric(metric.getMetricKey(), totals.getValue(metric))
            .addEvidence("Keys with one hash tag cannot be divided among nodes.")
            .setRemediation(
                TagRemediation.addAdvice(
                        new RemediationBuilder(snapshot, address),
                        topShard.getKey().getPrimary(),
                        tag,
                        totals.slot,
                        metric == TagMetric.TRAFFIC ? ShardMetric.COMMANDS : ShardMetric.MEMORY)
                    .build()));
  }

  private static @Nullable Double getDataBytes(ShardModel shard) {
    return shard.getKeyBytes() == null ? shard.getUsedMemory() : shard.getKeyBytes();
  }

  private static double getAccessRate(TrafficCoverage coverage, ShardModel shard) {
    double accessRate =
        coverage.getTraffic(shard).getPatterns().values().stream()
            .mapToDouble(pattern -> pattern.access().getTotalRate())
            .sum();
    return Math.max(accessRate, coverage.getCommandRate(shard));
  }

  private static double computeMean(
      PeerGroup peers, Function<ShardModel, @Nullable Double> getValue) {
    return peers.getReferenceShards().stream()
        .map(getValue)
        .filter(Objects::nonNull)
        .mapToDouble(Double::doubleValue)
        .average()
        .orElse(0);
  }
}
