package dev.skewscope.analyzer.rules.cluster;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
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
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;

/** Flags nodes that answer a large share of their requests with MOVED or ASK. */
public final class ClusterRedirectsRule implements Rule {
  static final ThresholdDefinition SHARE =
      new ThresholdDefinition(
          "share", Unit.SHARE, 0.1, "The minimum share of the node's requests.");
  static final ThresholdDefinition RATE =
      new ThresholdDefinition("rate", Unit.NUMBER, 10, "The minimum redirects per second.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "cluster-redirects",
        SubjectKind.NODE,
        Set.of(DataKind.ERROR_COUNTERS),
        "A node answers a large share of its requests with MOVED or ASK. Each costs a second "
            + "round trip, or fails in a client without cluster support.",
        "Use a cluster client that refreshes its slot map, and finish any slot migration.",
        List.of(SHARE, RATE));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    if (!model.snapshot().isCluster() && !CaptureSummary.of(model.snapshot()).isPacketCapture()) {
      return result.buildNotApplicable("This is not a Redis Cluster.");
    }
    for (NodeSnapshot node : model.snapshot().nodes()) {
      double movedRate = node.getErrorRate(ErrorPrefix.MOVED);
      double askRate = node.getErrorRate(ErrorPrefix.ASK);
      double rate = movedRate + askRate;
      if (node.activity() == null || rate == 0) {
        continue;
      }
      // total_commands_processed does not count a redirected command, and a capture does.
      double share =
          rate / ((node.hasCapturedTraffic() ? 0 : rate) + node.activity().getOpsPerSecond());
      if (rate >= thresholds.getValue(RATE) && share >= thresholds.getValue(SHARE)) {
        boolean mostlyMoved = movedRate >= askRate;
        String summary =
            "%s redirects %s of its requests: %s MOVED and %s ASK."
                .formatted(
                    node.getAddress(),
                    UnitFormat.formatPercent(share),
                    Unit.PER_SECOND.format(movedRate),
                    Unit.PER_SECOND.format(askRate));
        result.addFinding(
            new FindingBuilder(Severity.WARNING, node.getAddress(), summary)
                .setNode(node)
                .setMainMetric(MetricKey.REDIRECTS_PER_SECOND, rate)
                .putMetric(MetricKey.SHARE, share)
                .addReason(mostlyMoved ? "moved" : "ask")
                .addEvidence(
                    node.hasCapturedTraffic()
                        ? "The rates come from the capture."
                        : "The rates come from INFO errorstats.")
                .setRemediation(createRemediation(model.snapshot(), node, mostlyMoved)));
      }
    }
    return result.build("No node's redirects exceed both share and rate.");
  }

  private static Remediation createRemediation(
      Snapshot snapshot, NodeSnapshot node, boolean mostlyMoved) {
    var remediation = new RemediationBuilder(snapshot, node.getAddress());
    if (!mostlyMoved) {
      return remediation
          .addAdvice("ASK lasts while a slot migrates. Finish the migration.")
          .addClusterCheck()
          .build();
    }
    return remediation
        .addAdvice(
            node.isPrimary()
                ? "A client has a stale slot map or no cluster support. Enable its cluster mode and its topology refresh."
                : "A client sends this replica writes, or reads without READONLY. Enable its topology refresh and its replica reads.")
        .addCommand("CLIENT", "LIST", "TYPE", "normal")
        .build();
  }
}
