package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.SlotOutlier;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.analyzer.rules.remediation.TagRemediation;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Optional;

/** Without a scan, a slot's key count still reveals a hash tag, though not its name. */
final class SlotOutlierFinding {
  private SlotOutlierFinding() {}

  static Optional<FindingBuilder> createFinding(
      Snapshot snapshot, ShardModel shard, double minKeys) {
    List<SlotOutlier> outliers =
        SlotOutlier.findOutliers(shard.getPrimary(), CounterDeltas.SlotStat::keys).stream()
            .filter(slot -> slot.excess() >= minKeys)
            .toList();
    if (outliers.isEmpty()) {
      return Optional.empty();
    }
    String address = shard.getAddress();
    double keys = outliers.stream().mapToDouble(SlotOutlier::excess).sum();
    return Optional.of(
        new FindingBuilder(
                Severity.WARNING,
                address,
                address
                    + " has "
                    + UnitFormat.formatCount(keys, "key")
                    + " concentrated in "
                    + (outliers.size() == 1 ? "slot " : "slots ")
                    + FindingText.formatList(
                        outliers.stream().map(slot -> Integer.toString(slot.slot())).toList())
                    + ", which indicates a hash tag.")
            .setSubjectKind(SubjectKind.NODE)
            .setNode(address)
            .setMainMetric(MetricKey.KEYS, keys)
            .addEvidence(
                "The key counts by slot come from the server. A scan is needed to name the hash tag.")
            .setRemediation(
                TagRemediation.addAdvice(
                        new RemediationBuilder(snapshot, address),
                        shard.getPrimary(),
                        null,
                        outliers.getFirst().slot(),
                        ShardMetric.MEMORY)
                    .build()));
  }
}
