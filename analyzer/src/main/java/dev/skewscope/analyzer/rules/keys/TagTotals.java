package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.attribution.ShardTraffic.TagAccess;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** One hash tag's totals across the shards. */
final class TagTotals {
  final int slot;
  final Map<TagMetric, Double> values = new EnumMap<>(TagMetric.class);

  /** The value of its largest or most accessed key, which has its own finding. */
  final Map<TagMetric, Double> dominantKeyValues = new EnumMap<>(TagMetric.class);

  final Map<ShardModel, Double> loadByShard = new LinkedHashMap<>();
  final List<String> evidence = new ArrayList<>();

  TagTotals(int slot) {
    this.slot = slot;
  }

  double getValue(TagMetric metric) {
    return values.getOrDefault(metric, 0.0);
  }

  /** Adds the hash tags in the scan of {@code shard} to {@code tags}. */
  static void aggregateScan(
      RuleResultBuilder result,
      ShardModel shard,
      Map<String, TagTotals> tags,
      ToDoubleFunction<TagMetric> minValue) {
    NodeSnapshot node = shard.getPrimary();
    KeyspaceStats scan = node.keyspace();
    if (scan == null) {
      return;
    }
    if (scan.tags().bytesFloor() >= minValue.applyAsDouble(TagMetric.BYTES)
        || scan.tags().keysFloor() >= minValue.applyAsDouble(TagMetric.KEYS)) {
      result.markUnevaluated(node, "the list of its hash tags is truncated above the threshold");
    }
    for (KeyspaceStats.Tag tag : scan.tags().tags()) {
      TagTotals totals = tags.computeIfAbsent(tag.tag(), _ -> new TagTotals(tag.slot()));
      totals.values.merge(TagMetric.BYTES, (double) tag.bytes(), Double::sum);
      totals.values.merge(TagMetric.KEYS, (double) tag.keys(), Double::sum);
      totals.loadByShard.merge(shard, (double) tag.keys(), Double::sum);
      if (totals.evidence.isEmpty()) {
        totals.evidence.add(
            switch (scan.coverage()) {
              case FULL -> "The scan counted its keys and bytes.";
              case PARTIAL -> "The scan stopped early, so it may have more keys.";
              case SAMPLED -> "Its keys and bytes are estimated from a sample.";
            });
      }
    }
    for (KeyspaceStats.LargeKey largeKey : scan.largestKeys().keys()) {
      TagTotals totals = tags.get(largeKey.key().tag());
      if (totals != null
          && largeKey.detail().bytes() >= BigKeyRule.COLLECTION_SIZE.defaultValue()) {
        totals.dominantKeyValues.merge(
            TagMetric.BYTES, (double) largeKey.detail().bytes(), Math::max);
      }
    }
  }

  /** Adds the hash tags in the traffic sample of {@code shard} to {@code tags}. */
  static void aggregateTraffic(
      RuleResultBuilder result,
      ShardModel shard,
      TrafficCoverage coverage,
      Map<String, TagTotals> tags,
      double minValue) {
    ShardTraffic sample = coverage.getTraffic(shard);
    // The command counter alone proves that a low-traffic shard has no hot tag.
    if (shard.getPrimary().activity() == null || coverage.getCommandRate(shard) >= minValue) {
      coverage.requireMonitorSample(result, shard);
      if (sample.getSampledCommandCount() == 0 || sample.getMaxUnlistedTagRate() >= minValue) {
        result.markUnevaluated(shard.getPrimary(), "too few of its commands were sampled");
      }
    }
    for (TagAccess tag : sample.getTags()) {
      if (tag.access().getSamplingError() <= tag.access().getTotalRate() / 2) {
        TagTotals totals = tags.computeIfAbsent(tag.tag(), _ -> new TagTotals(tag.slot()));
        totals.values.merge(TagMetric.TRAFFIC, tag.access().getTotalRate(), Double::sum);
        totals.loadByShard.merge(shard, tag.access().getTotalRate(), Double::sum);
        totals.evidence.add(FindingText.formatSampleEvidence(tag.access()));
      }
    }
    for (KeyAccess key : sample.getKeys()) {
      TagTotals totals = tags.get(key.key().tag());
      if (totals != null
          && key.access().getTotalRate()
              >= HotKeyRule.SHARE.defaultValue() * coverage.getCommandRate(shard)) {
        totals.dominantKeyValues.merge(TagMetric.TRAFFIC, key.access().getTotalRate(), Math::max);
      }
    }
  }
}
