package dev.skewscope.analyzer.rules.memory;

import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.MemoryComposition;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.PatternAdvice;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.analyzer.rules.skew.CauseText;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;

/** Flags nodes that reject writes for lack of memory, or are about to. */
public final class MemoryPressureRule implements Rule {
  static final ThresholdDefinition FULLNESS =
      new ThresholdDefinition(
          "fullness",
          Unit.SHARE,
          0.9,
          "The share of the limit above which memory that cannot be evicted warns.");
  private static final int MAX_LISTED_PATTERNS = 3;

  /**
   * @param usedBytes without the buffers that do not count toward {@code maxmemory}
   * @param limitBytes {@code maxmemory}, or without one the host's memory; 0 if unknown
   */
  private record MemoryUse(double usedBytes, long limitBytes, boolean hasMaxMemory, String policy) {
    static MemoryUse of(ServerInfo server, long usedMemory) {
      boolean hasMaxMemory = server.getMaxMemory() > 0;
      return new MemoryUse(
          (double)
              (hasMaxMemory
                  ? usedMemory - server.getInfoField("mem_not_counted_for_evict")
                  : usedMemory),
          hasMaxMemory ? server.getMaxMemory() : server.getInfoField("total_system_memory"),
          hasMaxMemory,
          server.settings().getOrDefault("maxmemory-policy", ""));
    }

    boolean evictsAnyKey() {
      return hasMaxMemory && policy.startsWith("allkeys");
    }

    boolean evictsOnlyExpiringKeys() {
      return hasMaxMemory && policy.startsWith("volatile");
    }
  }

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "memory-pressure",
        SubjectKind.NODE,
        Set.of(DataKind.USED_MEMORY),
        "A primary is nearly full of data that its maxmemory-policy cannot evict. Without "
            + "maxmemory, the limit is the host's memory. It is critical if the node rejects writes"
            + " with OOM errors. A full LRU or LFU cache is healthy.",
        "Raise maxmemory, delete or expire the largest patterns, or use an eviction policy if"
            + " the data is a cache.",
        List.of(FULLNESS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    for (NodeSnapshot node : model.snapshot().getPrimaries()) {
      ServerInfo server = node.server();
      Long usedMemory = server == null ? null : server.getUsedMemory();
      if (server == null || usedMemory == null) {
        continue;
      }
      var memoryUse = MemoryUse.of(server, usedMemory);
      if (!server.reportsMaxMemory()) {
        result.markMissingInfoField(node, "maxmemory");
      } else {
        evaluateNode(
            model, node, memoryUse, thresholds.getValue(FULLNESS) * memoryUse.limitBytes, result);
      }
    }
    return result.build(
        "No primary rejects writes, or is nearly full of data that it cannot evict.");
  }

  private static void evaluateNode(
      DeploymentModel model,
      NodeSnapshot node,
      MemoryUse memoryUse,
      double maxBytes,
      RuleResultBuilder result) {
    boolean hasOomErrors = node.getErrorRate(ErrorPrefix.OOM) > 0;
    if (!hasOomErrors && memoryUse.limitBytes == 0) {
      result.markMissingInfoField(node, "total_system_memory");
      return;
    } else if (!hasOomErrors && (memoryUse.usedBytes <= maxBytes || memoryUse.evictsAnyKey())) {
      return;
    }
    List<PatternMemory> patterns = PatternMemory.listPatterns(node, model.patterns());
    boolean canEvict = memoryUse.evictsOnlyExpiringKeys() && !PatternMemory.hasNoExpiringKeys(node);
    double evictableBytes =
        canEvict ? patterns.stream().mapToDouble(row -> row.bytes() - row.noTtlBytes()).sum() : 0;
    if (hasOomErrors) {
      result.addFinding(createFinding(model, node, memoryUse, patterns, true));
    } else if (memoryUse.hasMaxMemory && memoryUse.policy.isEmpty()) {
      result.markMissingInfoField(node, "maxmemory_policy");
    } else if (canEvict && patterns.isEmpty()) {
      result.markUnevaluated(
          node, "it is full, and without a scan the size of its keys with a TTL is unknown");
    } else if (memoryUse.usedBytes - evictableBytes > maxBytes) {
      boolean rejectsWrites =
          memoryUse.hasMaxMemory && !canEvict && memoryUse.usedBytes > memoryUse.limitBytes;
      result.addFinding(createFinding(model, node, memoryUse, patterns, rejectsWrites));
    }
  }

  private static FindingBuilder createFinding(
      DeploymentModel model,
      NodeSnapshot node,
      MemoryUse memoryUse,
      List<PatternMemory> patterns,
      boolean rejectsWrites) {
    double errorRate = node.getErrorRate(ErrorPrefix.OOM);
    String summary =
        "%s %suses %s%s."
            .formatted(
                node.getAddress(),
                !rejectsWrites
                    ? ""
                    : errorRate > 0
                        ? "rejects writes ("
                            + FindingText.formatRate(errorRate, "OOM error")
                            + "): it "
                        : "rejects writes: it ",
                FindingText.formatMemoryUse(memoryUse.usedBytes, memoryUse.limitBytes),
                describePolicy(memoryUse));
    ShardModel shard =
        model.getShards().stream()
            .filter(candidate -> candidate.getAddress().equals(node.getAddress()))
            .findFirst()
            .orElse(null);
    CauseShares shares =
        shard == null
            ? null
            : MemoryComposition.attributeMemory(shard, model.patterns()).orElse(null);
    if (shard != null && shares != null) {
      summary += formatLargestCause(new CauseText(model, shard, ShardMetric.MEMORY, shares));
    }
    var finding =
        new FindingBuilder(
                rejectsWrites ? Severity.CRITICAL : Severity.WARNING, node.getAddress(), summary)
            .setNode(node)
            .setCauses(shares == null ? List.of() : shares.toCauses(memoryUse.usedBytes))
            .putMetric(MetricKey.BYTES, memoryUse.usedBytes)
            .setMainMetric(
                memoryUse.limitBytes == 0 ? MetricKey.BYTES : MetricKey.SHARE,
                memoryUse.limitBytes == 0
                    ? memoryUse.usedBytes
                    : memoryUse.usedBytes / memoryUse.limitBytes)
            .putOptionalMetric(
                MetricKey.ERRORS_PER_SECOND, errorRate > 0 ? Double.valueOf(errorRate) : null)
            .addEvidence(
                "The values come from INFO memory"
                    + (errorRate > 0 ? " and INFO errorstats." : "."));
    var remediation =
        new RemediationBuilder(model.snapshot(), node.getAddress()).addAdvice(getAdvice(memoryUse));
    if (!patterns.isEmpty()) {
      String largestPatterns =
          FindingText.formatList(
              patterns.stream()
                  .limit(MAX_LISTED_PATTERNS)
                  .map(PatternMemory::formatDescription)
                  .toList());
      finding.addEvidence("Its largest key patterns are " + largestPatterns + ".");
      remediation
          .addAdvice(
              "Delete or expire keys, starting with "
                  + patterns.getFirst().formatDescription()
                  + ".")
          .addPatternListing(patterns.getFirst().pattern());
      PatternAdvice.findLibraryAdvice(model, node, patterns.getFirst().pattern(), false)
          .ifPresent(remediation::addAdvice);
    }
    return finding.setRemediation(remediation.addCommand("INFO", "memory").build());
  }

  private static String formatLargestCause(CauseText text) {
    CauseShares.CauseShare largestShare = text.causeShares().parts().getFirst();
    return largestShare.causeId().kind() == Cause.Kind.UNEXPLAINED
        ? ""
        : " The largest part, %s, is %s."
            .formatted(
                UnitFormat.formatPercent(largestShare.share()),
                text.describeCause(largestShare.causeId()));
  }

  private static String describePolicy(MemoryUse memoryUse) {
    if (!memoryUse.hasMaxMemory) {
      return memoryUse.limitBytes == 0 ? "" : " of its host's memory, and has no maxmemory";
    } else if (memoryUse.evictsOnlyExpiringKeys()) {
      return ", and " + memoryUse.policy + " evicts only keys with a TTL";
    }
    return memoryUse.policy.isEmpty() ? "" : " under " + memoryUse.policy;
  }

  private static String getAdvice(MemoryUse memoryUse) {
    if (!memoryUse.hasMaxMemory) {
      return "Add memory and set maxmemory, before the kernel swaps or kills the process.";
    } else if (memoryUse.evictsAnyKey()) {
      return "Eviction cannot free enough: check its client buffers and cached scripts, or raise maxmemory.";
    }
    return "Raise maxmemory if the host has free memory. Use allkeys-lru only if every key is a cache entry.";
  }
}
