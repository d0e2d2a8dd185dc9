package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.model.text.Labelled;

/** A kind of load by which a hash tag is evaluated. */
enum TagMetric implements Labelled {
  BYTES,
  KEYS,
  TRAFFIC;

  ThresholdDefinition getMinimum() {
    return switch (this) {
      case BYTES -> HashTagConcentrationRule.MIN_BYTES;
      case KEYS -> HashTagConcentrationRule.MIN_KEYS;
      case TRAFFIC -> HashTagConcentrationRule.MIN_OPS;
    };
  }

  MetricKey getMetricKey() {
    return switch (this) {
      case BYTES -> MetricKey.BYTES;
      case KEYS -> MetricKey.KEYS;
      case TRAFFIC -> MetricKey.OPS_PER_SECOND;
    };
  }
}
