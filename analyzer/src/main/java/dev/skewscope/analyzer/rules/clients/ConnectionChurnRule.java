package dev.skewscope.analyzer.rules.clients;

import dev.skewscope.analyzer.attribution.CommandStatsRates;
import dev.skewscope.analyzer.deployment.DeploymentModel;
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
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Flags nodes that spend much of their work on clients that connect for each request. */
public final class ConnectionChurnRule implements Rule {
  static final ThresholdDefinition SHARE =
      new ThresholdDefinition(
          "share",
          Unit.SHARE,
          0.1,
          "Connections and handshake commands, as a share of the node's connections and commands.");
  static final ThresholdDefinition RATE =
      new ThresholdDefinition(
          "rate",
          Unit.NUMBER,
          25,
          "The minimum connections or logins per second. Health checks stay below it.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "connection-churn",
        SubjectKind.NODE,
        Set.of(DataKind.NODE_COUNTERS),
        "New connections and handshake commands such as AUTH are a large share of a node's "
            + "requests, which indicates clients without a connection pool. This costs latency, "
            + "ports and CPU, especially with TLS.",
        "Use a connection pool or persistent connections, and log in once for each connection.",
        List.of(SHARE, RATE));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    for (NodeSnapshot node : snapshot.nodes()) {
      CounterDeltas activity = node.activity();
      if (activity == null) {

        continue;
      }
      if (activity.connections() == null) {
        result.markMissingInfoField(node, "total_connections_received");
        continue;
      }
      Map<String, Double> calls = CommandStatsRates.getCallRates(List.of(node));
      double connectionRate = activity.connections() / activity.seconds();
      double loginRate = CommandCatalog.sumByTrait(calls, CommandTrait.LOGIN);
      double handshakeRate =
          calls.entrySet().stream()
              .filter(call -> CommandCatalog.hasTrait(call.getKey(), CommandTrait.HANDSHAKE))
              .mapToDouble(Map.Entry::getValue)
              .sum();
      double share =
          Math.min(
              1, (connectionRate + handshakeRate) / (connectionRate + activity.getOpsPerSecond()));
      if (Math.max(connectionRate, loginRate) >= thresholds.getValue(RATE)
          && share >= thresholds.getValue(SHARE)) {
        result.addFinding(createFinding(snapshot, node, activity, loginRate, share));
      } else if (calls.isEmpty() && activity.getOpsPerSecond() >= thresholds.getValue(RATE)) {
        result.markMissingInfoField(node, "commandstats");
      }
    }
    new TrafficCoverage(model, model.peers()).markIfIdle(result);
    return result.build("No node exceeds both rate and share.");
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot,
      NodeSnapshot node,
      CounterDeltas activity,
      double loginRate,
      double share) {
    String address = node.getAddress();
    long connectionCount = Objects.requireNonNull(activity.connections());
    double connectionRate = connectionCount / activity.seconds();
    boolean reconnecting = connectionRate >= loginRate / 4;
    var finding =
        new FindingBuilder(
                Severity.WARNING,
                address,
                address
                    + " receives "
                    + (reconnecting
                        ? FindingText.formatRate(connectionRate, "new connection")
                        : FindingText.formatRate(loginRate, "login"))
                    + "; connection setup is "
                    + UnitFormat.formatPercent(share)
                    + " of its requests.")
            .setNode(node)
            .setMainMetric(MetricKey.OPS_PER_SECOND, Math.max(connectionRate, loginRate))
            .addReason(reconnecting ? "connections" : "logins")
            .putMetric(MetricKey.CONNECTIONS_PER_SECOND, connectionRate)
            .addEvidence(
                "Over "
                    + UnitFormat.formatSeconds(activity.seconds())
                    + ", INFO counted "
                    + UnitFormat.formatCount(connectionCount, "connection")
                    + ", "
                    + UnitFormat.formatCount(loginRate * activity.seconds())
                    + " AUTH or HELLO, and "
                    + UnitFormat.formatCount(activity.commands(), "command")
                    + " in all.");
    if (node.traffic() != null) {
      node.traffic().clients().stream()
          .max(Comparator.comparingLong(TrafficStats.Client::commands))
          .ifPresent(topClient ->
              finding.addEvidence(
                  "In the MONITOR sample, " + topClient.client() + " sent the most commands."));
    }
    return finding.setRemediation(
        new RemediationBuilder(snapshot, address)
            .addAdvice(
                reconnecting
                    ? "Give the clients a connection pool or persistent connections. They have age=0 in "
                        + "CLIENT LIST."
                    : "Make the clients log in once for each connection, not before each command.")
            .addCommand("CLIENT", "LIST", "TYPE", "normal")
            .build());
  }
}
