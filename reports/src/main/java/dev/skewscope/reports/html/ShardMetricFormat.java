package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.model.text.UnitFormat;
import org.jspecify.annotations.Nullable;

/** The title and number format of a metric in the HTML pages. */
record ShardMetricFormat(ShardMetric metric) {
  /** Returns the metric in which {@code finding} reports skew, or null for other findings. */
  static @Nullable ShardMetric findSkewedMetric(Finding finding) {
    return switch (finding.mainMetric()) {
      case EXCESS_BYTES -> ShardMetric.MEMORY;
      case EXCESS_KEYS, MISSING_KEYS -> ShardMetric.KEYS;
      case EXCESS_OPS_PER_SECOND -> ShardMetric.COMMANDS;
      case EXCESS_SLOTS, MISSING_SLOTS -> ShardMetric.SLOTS;
      case EXCESS_BYTES_PER_SECOND -> ShardMetric.NETWORK;
      case CPU_EXCESS -> ShardMetric.CPU;
      case EVICTION_EXCESS -> ShardMetric.EVICTIONS;
      case EVICTED_EXCESS -> ShardMetric.EVICTED_KEYS;
      case null, default -> null;
    };
  }

  String getTitle() {
    return switch (metric) {
      case MEMORY -> "Memory";
      case KEYS -> "Keys";
      case COMMANDS -> "Traffic";
      case SLOTS -> "Slots";
      case NETWORK -> "Network";
      case CPU -> "CPU";
      case EVICTIONS -> "Evictions";
      case EVICTED_KEYS -> "Evictions since start";
    };
  }

  String formatValue(double value) {
    return metric.getUnit().format(value);
  }

  /** Includes the unit, for use without a heading. */
  String formatWithUnit(double value) {
    return switch (metric) {
      case MEMORY, NETWORK -> formatValue(value);
      case KEYS, EVICTED_KEYS -> UnitFormat.formatCount(value, "key");
      case SLOTS -> UnitFormat.formatCount(value, "slot");
      case COMMANDS -> UnitFormat.formatRate(value) + " ops/s";
      case CPU -> formatValue(value) + " of a core";
      case EVICTIONS -> UnitFormat.formatRate(value) + " evictions/s";
    };
  }
}
