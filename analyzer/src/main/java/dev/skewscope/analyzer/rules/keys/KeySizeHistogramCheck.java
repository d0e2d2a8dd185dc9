package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Detects big keys from INFO keysizes, where no full scan names them. */
final class KeySizeHistogramCheck {
  private KeySizeHistogramCheck() {}

  /** The keys that the server's histograms count above the thresholds, beyond those named. */
  static Optional<FindingBuilder> createFinding(
      Snapshot snapshot,
      NodeSnapshot node,
      List<KeyspaceStats.LargeKey> namedKeys,
      Thresholds thresholds) {
    long count = 0;
    boolean isCritical = false;
    Map<String, Long> maxLengthByType = new TreeMap<>();
    ServerInfo server = node.server();
    for (ServerInfo.KeySizes sizes :
        server == null ? List.<ServerInfo.KeySizes>of() : server.keySizes()) {
      boolean string = sizes.type().startsWith("string");
      for (HistogramBucket bucket : sizes.buckets()) {
        long listedCount =
            namedKeys.stream()
                .filter(largeKey -> largeKey.key().database() == sizes.database())
                .map(KeyspaceStats.LargeKey::detail)
                .filter(detail -> sizes.type().startsWith(detail.type()))
                .filter(detail ->
                    detail.length() != null && Long.highestOneBit(detail.length()) == bucket.from())
                .count();
        if (bucket.count() > listedCount
            && bucket.from()
                >= thresholds.getValue(string ? BigKeyRule.STRING_SIZE : BigKeyRule.ELEMENTS)) {
          count += bucket.count() - listedCount;
          isCritical |=
              bucket.from()
                  >= thresholds.getValue(
                      string ? BigKeyRule.CRITICAL_SIZE : BigKeyRule.CRITICAL_ELEMENTS);
          maxLengthByType.merge(sizes.type(), bucket.from(), Math::max);
        }
      }
    }
    if (count == 0) {
      return Optional.empty();
    }
    var finding =
        new FindingBuilder(
            isCritical ? Severity.CRITICAL : Severity.WARNING,
            node.getAddress(),
            node.getAddress()
                + " has "
                + UnitFormat.formatCount(count, "big key")
                + " that only a full scan can name.");
    maxLengthByType.forEach((type, length) ->
        finding.addEvidence(
            "INFO keysizes has a "
                + type
                + " of at least "
                + (type.startsWith("string")
                    ? UnitFormat.formatBytes(length)
                    : UnitFormat.formatCount(length, "element"))
                + "."));
    return Optional.of(
        finding
            .setSubjectKind(SubjectKind.NODE)
            .setNode(node)
            .setMainMetric(MetricKey.KEYS, count)
            .setRemediation(
                new RemediationBuilder(snapshot, node.getAddress())
                    .addAdvice("Audit again with a full scan.")
                    .addCommand("INFO", "keysizes")
                    .build()));
  }
}
