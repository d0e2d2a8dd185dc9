package dev.skewscope.analyzer.rules.memory;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;

/** Flags nodes whose allocator holds much more memory than their data uses. */
public final class MemoryFragmentationRule implements Rule {
  static final ThresholdDefinition EXCESS =
      new ThresholdDefinition(
          "excess",
          Unit.SHARE,
          0.5,
          "The allowed fragmentation, relative to the allocated memory.");
  static final ThresholdDefinition MIN_BYTES =
      new ThresholdDefinition(
          "floor",
          Unit.BYTES,
          64 << 20,
          "The allowed fragmentation at any ratio. A small server's ratio is always high.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "memory-fragmentation",
        SubjectKind.NODE,
        Set.of(DataKind.INFO),
        "The allocator holds partly empty pages, usually after many keys were deleted or "
            + "expired. maxmemory does not count them, so the host can run out of memory first.",
        "Enable activedefrag, or fail over and restart the node.",
        List.of(EXCESS, MIN_BYTES));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    for (NodeSnapshot node : model.snapshot().nodes()) {
      ServerInfo server = node.server();
      Long fragmentedBytes = server == null ? null : server.findInfoField("allocator_frag_bytes");
      Long allocatedBytes = server == null ? null : server.findInfoField("allocator_allocated");
      if (server == null || fragmentedBytes == null || allocatedBytes == null) {
        result.markMissingInfoField(node, "allocator_frag_bytes");
      } else if (fragmentedBytes
          > Math.max(
              thresholds.getValue(MIN_BYTES), thresholds.getValue(EXCESS) * allocatedBytes)) {
        String summary =
            "%s loses %s to fragmentation: its allocator holds %s for %s of allocations."
                .formatted(
                    node.getAddress(),
                    UnitFormat.formatBytes(fragmentedBytes.doubleValue()),
                    UnitFormat.formatBytes((double) (allocatedBytes + fragmentedBytes)),
                    UnitFormat.formatBytes(allocatedBytes.doubleValue()));
        result.addFinding(
            new FindingBuilder(Severity.WARNING, node.getAddress(), summary)
                .setNode(node)
                .setMainMetric(MetricKey.FRAGMENTED_BYTES, fragmentedBytes.doubleValue())
                .putMetric(MetricKey.BYTES, allocatedBytes.doubleValue())
                .addEvidence(
                    "The values are allocator_frag_bytes and allocator_allocated in INFO memory.")
                .setRemediation(
                    new RemediationBuilder(model.snapshot(), node.getAddress())
                        .addAdvice(getAdvice(server))
                        .addCommand("CONFIG", "GET", "active*defrag*")
                        .build()));
      }
    }
    return result.build("No node's fragmentation exceeds both excess and floor.");
  }

  private static String getAdvice(ServerInfo server) {
    return "yes".equals(server.settings().get("activedefrag"))
        ? "activedefrag is enabled. Lower active-defrag-ignore-bytes if it does not start, or raise active-defrag-cycle-max if it is too slow."
        : "Set activedefrag yes, and active-defrag-ignore-bytes below the fragmentation. If the server's build does not support it, fail over and restart the node.";
  }
}
