package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.KeyspaceStats.LargeKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.UnaccountedMemoryEstimator;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Detects a huge element that MEMORY USAGE missed, by the memory that no key accounts for. */
public final class ExtrapolatedSizeCheck {
  private static final int MAX_NAMES = 5;

  private final NodeSnapshot node;
  private final KeyspaceStats scan;
  private final long unaccountedBytes;

  public ExtrapolatedSizeCheck(NodeSnapshot node, KeyspaceStats scan) {
    this.node = node;
    this.scan = scan;
    unaccountedBytes =
        node.server() == null
            ? 0
            : UnaccountedMemoryEstimator.estimateAfterFullScan(node.server(), scan);
  }

  /** Returns the keys that would exceed {@code limit} if they held the unaccounted memory. */
  public List<LargeKey> findExtrapolatedKeys(KeyLimit limit) {
    return scan.largestKeys().keys().stream()
        .filter(key -> unaccountedBytes > 0 && key.detail().hasExtrapolatedSize())
        .filter(key -> getMaxBytes(key) >= limit.getThresholds(key.key().name()).collectionBytes())
        .toList();
  }

  Optional<FindingBuilder> createFinding(Snapshot snapshot, KeyLimit limit) {
    List<LargeKey> extrapolatedKeys = findExtrapolatedKeys(limit);
    boolean isCritical = false;
    boolean changesSeverity = false;
    for (LargeKey key : extrapolatedKeys) {
      BigKeyThresholds thresholds = limit.getThresholds(key.key().name());
      boolean mayBeCritical =
          getMaxBytes(key) >= thresholds.criticalBytes()
              && thresholds.getSeverity(key.detail()) != Severity.CRITICAL;
      changesSeverity |= mayBeCritical || !thresholds.isBig(key.detail());
      // A smaller fraction can also be a module's index, which belongs to no key.
      isCritical |= mayBeCritical && unaccountedBytes > scan.bytes();
    }
    if (!changesSeverity) {
      return Optional.empty();
    }
    List<LargeKey> namedKeys = extrapolatedKeys.stream().limit(MAX_NAMES).toList();
    String names =
        namedKeys.stream()
            .map(key -> FindingText.formatKey(key.key().name(), key.key().database()))
            .collect(Collectors.joining(", "));
    var remedy =
        new RemediationBuilder(snapshot, node.getAddress())
            .addAdvice(
                "Measure each key exactly, on a replica if possible: SAMPLES 0 blocks the node"
                    + " while it reads every element.");
    namedKeys.forEach(key ->
        remedy.addKeyCommand(
            key.key().database(), key.key().name(), "MEMORY USAGE", "SAMPLES", "0"));
    return Optional.of(
        new FindingBuilder(
                isCritical ? Severity.CRITICAL : Severity.WARNING,
                node.getAddress(),
                "%s on %s is unaccounted for, and may be a huge element of %s%s."
                    .formatted(
                        UnitFormat.formatBytes((double) unaccountedBytes),
                        node.getAddress(),
                        names,
                        extrapolatedKeys.size() > MAX_NAMES ? " or another long collection" : ""))
            .setSubjectKind(SubjectKind.NODE)
            .setNode(node)
            .setMainMetric(MetricKey.BYTES, (double) unaccountedBytes)
            .addEvidence(
                "MEMORY USAGE of all keys sums to %s, less than INFO's used_memory_dataset."
                    .formatted(UnitFormat.formatBytes((double) scan.bytes())))
            .addEvidence(
                "MEMORY USAGE extrapolates a long collection from a sample of its elements.")
            .setRemediation(remedy.build()));
  }

  private long getMaxBytes(LargeKey key) {
    return key.detail().bytes() + unaccountedBytes;
  }
}
