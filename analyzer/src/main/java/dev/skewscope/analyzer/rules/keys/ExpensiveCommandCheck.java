package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.attribution.CauseShares;
import dev.skewscope.analyzer.attribution.OperationLoad;
import dev.skewscope.analyzer.attribution.OperationLoadEstimator;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Saturation;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.OperationRemediation;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.analyzer.rules.skew.CauseText;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Flags commands and scripts whose slow calls take a large share of a node's time. It needs no
 * peers, so it also covers a single server, and load that all shards have.
 */
final class ExpensiveCommandCheck {
  static final ThresholdDefinition TIME_SHARE =
      new ThresholdDefinition(
          "time-share",
          Unit.SHARE,
          0.1,
          "The share of a node's time from which SCAN, or a command or script of 1 ms per call,"
              + " warns.");

  private static final double MIN_SECONDS_PER_CALL = 0.001;

  /**
   * INFO commandstats has wall time, so one pause of the process inflates it. The node's CPU time
   * must reach this fraction of {@link #TIME_SHARE}.
   */
  private static final double MIN_CPU_RATIO = 0.25;

  private record NodeOperation(ShardModel shard, NodeSnapshot node, OperationLoad load) {}

  private ExpensiveCommandCheck() {}

  /** Adds one finding for each operation, other than {@code reportedCommands}. */
  static void addFindings(
      DeploymentModel model,
      Thresholds thresholds,
      Set<String> reportedCommands,
      RuleResultBuilder result) {
    var estimator = new OperationLoadEstimator(model.snapshot().nodes());
    double minShare = thresholds.getValue(TIME_SHARE);
    Map<String, List<NodeOperation>> bySubject = new TreeMap<>();
    for (ShardModel shard : model.getShards()) {
      for (NodeSnapshot node : shard.getNodes()) {
        for (OperationLoad load : estimator.listLoads(List.of(node))) {
          String subject = Objects.requireNonNullElse(load.causeId().subject(), load.command());
          if (isExpensive(node, load, minShare) && !reportedCommands.contains(subject)) {
            bySubject
                .computeIfAbsent(subject, _ -> new ArrayList<>())
                .add(new NodeOperation(shard, node, load));
          }
        }
      }
    }
    bySubject.forEach((subject, operations) ->
        result.addFinding(createFinding(model, thresholds, subject, operations)));
  }

  /** Returns 0 if unknown, as in a packet capture, whose times are network latencies. */
  private static double getCpuFraction(NodeSnapshot node) {
    return Objects.requireNonNull(node.activity()).getCpuFraction();
  }

  private static boolean isExpensive(NodeSnapshot node, OperationLoad load, double minShare) {
    return getCpuFraction(node) >= MIN_CPU_RATIO * minShare
        && load.getDirectCpuFraction() >= minShare
        // COUNT divides one O(N) iteration into calls that are each fast.
        && (load.getSecondsPerCall() >= MIN_SECONDS_PER_CALL || load.command().equals("SCAN"));
  }

  private static FindingBuilder createFinding(
      DeploymentModel model,
      Thresholds thresholds,
      String subject,
      List<NodeOperation> operations) {
    NodeOperation largestOperation =
        operations.stream()
            .max(Comparator.comparingDouble(operation -> operation.load.getDirectCpuFraction()))
            .orElseThrow();
    OperationLoad load = largestOperation.load;
    double share = Math.min(1, load.getDirectCpuFraction());
    var shares =
        new CauseShares(
            List.of(new CauseShares.CauseShare(load.causeId(), 1)),
            "",
            Map.of(load.causeId(), load));
    var text = new CauseText(model, largestOperation.shard, ShardMetric.CPU, shares);
    String summary =
        "%s takes %s of the time of %s, at %s%s."
            .formatted(
                text.describeCause(load.causeId()).replaceFirst("^the ", "The "),
                UnitFormat.formatPercent(share),
                largestOperation.node.getAddress(),
                FindingText.formatRate(load.callsPerSecond(), "call"),
                operations.size() == 1
                    ? ""
                    : ", and is expensive on "
                        + UnitFormat.formatCount(operations.size() - 1, "other node"));
    boolean isCritical =
        Math.min(share, getCpuFraction(largestOperation.node))
            >= thresholds.getValue(Saturation.CPU);
    var remediation = new RemediationBuilder(model.snapshot(), largestOperation.node.getAddress());
    OperationRemediation.addAdvice(
        remediation, largestOperation.node.getAddress(), load, model.snapshot().isCluster());
    var finding =
        new FindingBuilder(isCritical ? Severity.CRITICAL : Severity.WARNING, subject, summary)
            .setNode(largestOperation.node)
            .addReason(TIME_SHARE.name())
            .setMainMetric(MetricKey.CPU, share)
            .putMetric(MetricKey.OPS_PER_SECOND, load.callsPerSecond())
            .addEvidence("The time comes from INFO commandstats.")
            .setRemediation(remediation.build());
    text.listEvidence().forEach(finding::addEvidence);
    return finding;
  }
}
