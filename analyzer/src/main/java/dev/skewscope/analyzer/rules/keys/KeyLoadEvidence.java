package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.ShardTraffic.AccessRate;
import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** States in a finding what each source measured for a key. */
final class KeyLoadEvidence {
  private KeyLoadEvidence() {}

  static FindingBuilder addEvidence(FindingBuilder finding, ShardKeyLoad load) {
    KeyAccess sample = load.sample();
    if (sample != null) {
      addSampleEvidence(
          finding,
          sample,
          load.serverLoads().stream().anyMatch(row -> row.bytesPerSecond() != null));
    }
    load.serverLoads().forEach(row -> finding.addEvidence(describeServerLoad(row)));
    return load.isRateEstimated()
        ? finding.addEvidence(
            "HOTKEYS counts no commands. The rate is that of average commands with the same execution time.")
        : finding;
  }

  private static void addSampleEvidence(
      FindingBuilder finding, KeyAccess sample, boolean hasMeasuredBytes) {
    AccessRate access = sample.access();
    finding
        .putMetric(MetricKey.OPS_PER_SECOND_ERROR, access.total().getTotalError())
        .putMetric(MetricKey.READS_PER_SECOND, access.reads())
        .putMetric(MetricKey.WRITES_PER_SECOND, access.writes())
        .addEvidence(FindingText.formatSampleEvidence(access))
        .addEvidence(FindingText.formatReadWriteRatio(access));
    if (sample.inferred() && !hasMeasuredBytes) {
      finding.addEvidence(
          "MONITOR does not show the size of range reads. Its bytes are INFO's output bytes "
              + "less the upper bound of all other reads.");
    }
    KeyDetail detail = sample.detail();
    if (detail != null) {
      finding
          .putMetric(MetricKey.BYTES, detail.bytes())
          .addEvidence(
              "It is a "
                  + detail.type()
                  + " of "
                  + UnitFormat.formatBytes(detail.bytes())
                  + " by MEMORY USAGE.");
    }
  }

  private static String describeServerLoad(KeyLoad load) {
    List<String> values = new ArrayList<>();
    if (load.opsPerSecond() != null) {
      values.add(FindingText.formatRate(load.opsPerSecond(), "command"));
    }
    if (load.timeShare() != null) {
      values.add(
          UnitFormat.formatPercent(load.timeShare()) + " of the node's execution time on keys");
    }
    if (load.bytesPerSecond() != null) {
      values.add(Unit.BYTES_PER_SECOND.format(load.bytesPerSecond()));
    }
    String text = values.isEmpty() ? "the key" : FindingText.formatList(values);
    return switch (load.source()) {
      case COMMANDLOG ->
          "COMMANDLOG shows "
              + text
              + (Objects.requireNonNullElse(load.requestBytesPerSecond(), 0.0) > 0
                  ? " in large requests."
                  : " in large replies.");
      case SLOT_STATS ->
          "By the CPU time in CLUSTER SLOT-STATS, slot "
              + load.key().slot()
              + " has about "
              + text
              + ", and no other key there has a high LFU counter.";
      default -> "The server's HOTKEYS shows " + text + ".";
    };
  }
}
