package dev.skewscope.analyzer.rules.replication;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Saturation;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Flags replicas that serve far more reads than the other replicas of their shard. */
public final class ReplicaReadSkewRule implements Rule {
  static final ThresholdDefinition RATIO =
      new ThresholdDefinition(
          "ratio", Unit.NUMBER, 3, "The minimum ratio to the mean of the shard's other replicas.");
  static final ThresholdDefinition MIN_DIFFERENCE =
      new ThresholdDefinition(
          "ops-floor",
          Unit.NUMBER,
          100,
          "The minimum difference in commands per second from that mean.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "replica-read-skew",
        SubjectKind.NODE,
        Set.of(DataKind.NODE_COUNTERS),
        "A replica serves far more client commands than the other replicas of its shard, in "
            + "most polls. It is critical if the replica is near saturation.",
        "Make the clients distribute their reads over all replicas.",
        List.of(RATIO, MIN_DIFFERENCE, Saturation.CPU, Saturation.THROUGHPUT));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    if (model.getShards().stream().allMatch(shard -> shard.getReplicas().size() < 2)) {
      return result.buildNotApplicable("No shard has two replicas.");
    }
    for (ShardModel shard : model.getShards()) {
      List<CounterDeltas> activities =
          shard.getReplicas().stream()
              .map(NodeSnapshot::activity)
              .filter(Objects::nonNull)
              .toList();
      double totalRate = activities.stream().mapToDouble(CounterDeltas::getOpsPerSecond).sum();
      for (NodeSnapshot replica : shard.getReplicas()) {
        CounterDeltas activity = replica.activity();
        if (activity == null || activities.size() < 2) {
          continue;
        }
        double peerRate =
            Math.max(0, totalRate - activity.getOpsPerSecond()) / (activities.size() - 1);
        double minRate =
            Math.max(
                thresholds.getValue(RATIO) * peerRate,
                peerRate + thresholds.getValue(MIN_DIFFERENCE));
        long skewedPollCount =
            activity.timeline().stream().filter(poll -> poll.opsPerSecond() >= minRate).count();
        if (activity.getOpsPerSecond() >= minRate
            && 2 * skewedPollCount >= activity.timeline().size()) {
          Severity severity =
              Saturation.isNear(replica, thresholds) ? Severity.CRITICAL : Severity.WARNING;
          result.addFinding(createFinding(model.snapshot(), replica, activity, peerRate, severity));
        }
      }
    }
    new TrafficCoverage(model, model.peers()).markIfIdle(result);
    return result.build("No replica exceeds both ratio and ops-floor.");
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot,
      NodeSnapshot replica,
      CounterDeltas activity,
      double peerRate,
      Severity severity) {
    Double cpu = activity.cpuSeconds() == null ? null : activity.cpuSeconds() / activity.seconds();
    String summary =
        "The replica %s serves %s%s; the shard's other replicas average %s."
            .formatted(
                replica.getAddress(),
                FindingText.formatRate(activity.getOpsPerSecond(), "command"),
                cpu == null ? "" : " at " + UnitFormat.formatNonzeroPercent(cpu) + " CPU",
                Unit.PER_SECOND.format(peerRate));
    return new FindingBuilder(severity, replica.getAddress(), summary)
        .setNode(replica)
        .setMainMetric(MetricKey.OPS_PER_SECOND, activity.getOpsPerSecond())
        .putOptionalMetric(MetricKey.CPU, cpu)
        .addEvidence("The rates come from INFO commandstats, without the replicated writes.")
        .setRemediation(
            new RemediationBuilder(snapshot, replica.getAddress())
                .addAdvice(
                    "Make the clients choose a replica at random or round-robin. Look for a fixed replica address, a first-replica or lowest-latency read setting, or connections that predate the other replicas.")
                .addCommand("CLIENT", "LIST", "TYPE", "normal")
                .build());
  }
}
