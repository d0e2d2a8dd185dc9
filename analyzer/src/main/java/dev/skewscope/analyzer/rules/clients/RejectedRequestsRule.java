package dev.skewscope.analyzer.rules.clients;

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
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Flags nodes that reject writes or connections, for reasons other than memory. */
public final class RejectedRequestsRule implements Rule {
  static final ThresholdDefinition RATE =
      new ThresholdDefinition(
          "rate", Unit.NUMBER, 1, "The minimum rejections per second of one kind.");

  static final ThresholdDefinition CLIENT_FULLNESS =
      new ThresholdDefinition(
          "client-fullness", Unit.SHARE, 0.9, "The share of maxclients from which a node warns.");

  /** This tool's own rejected connections stay below this count. */
  private static final int MIN_REJECTED_CONNECTIONS = 5;

  private record Rejection(
      String reason, double rate, String description, String advice, String infoSection) {}

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "rejected-requests",
        SubjectKind.NODE,
        Set.of(DataKind.ERROR_COUNTERS),
        "During the observation, a node rejected writes with MISCONF, NOREPLICAS or READONLY,"
            + " or connections at maxclients. That is critical; a node that is close to maxclients warns.",
        "Repair the disk or the replicas, point the clients at the primary, or raise maxclients.",
        List.of(RATE, CLIENT_FULLNESS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    for (NodeSnapshot node : model.snapshot().nodes()) {
      List<Rejection> rejections =
          listRejections(node).stream()
              .filter(
                  rejection -> rejection.rate > 0 && rejection.rate >= thresholds.getValue(RATE))
              .toList();
      if (rejections.isEmpty()) {
        checkClientCount(model, node, thresholds, result);
        continue;
      }
      String descriptions =
          rejections.stream()
              .map(rejection ->
                  rejection.description + " (" + Unit.PER_SECOND.format(rejection.rate) + ")")
              .collect(Collectors.joining(", and "));
      var finding =
          new FindingBuilder(
                  Severity.CRITICAL,
                  node.getAddress(),
                  node.getAddress() + " rejects " + descriptions + ".")
              .setNode(node)
              .setMainMetric(
                  MetricKey.ERRORS_PER_SECOND,
                  rejections.stream().mapToDouble(Rejection::rate).sum())
              .addEvidence("The rates come from INFO errorstats and rejected_connections.");
      var remediation = new RemediationBuilder(model.snapshot(), node.getAddress());
      for (Rejection rejection : rejections) {
        finding.addReason(rejection.reason);
        remediation.addAdvice(rejection.advice).addCommand("INFO", rejection.infoSection);
      }
      result.addFinding(finding.setRemediation(remediation.build()));
    }
    return result.build("No node rejected writes or connections.");
  }

  private static void checkClientCount(
      DeploymentModel model, NodeSnapshot node, Thresholds thresholds, RuleResultBuilder result) {
    ServerInfo server = node.server();
    if (server == null || server.getInfoField("maxclients") == 0) {
      return;
    }
    // Cluster bus connections count toward maxclients.
    long connectionCount =
        server.getInfoField("connected_clients")
            + server.getInfoField("connected_slaves")
            + server.getInfoField("cluster_connections");
    long maxClients = server.getInfoField("maxclients");
    double share = (double) connectionCount / maxClients;
    if (share >= thresholds.getValue(CLIENT_FULLNESS)) {
      String summary =
          "%s has %s, and rejects new ones at its maxclients of %s."
              .formatted(
                  node.getAddress(),
                  UnitFormat.formatCount(connectionCount, "connection"),
                  UnitFormat.formatCount(maxClients));
      result.addFinding(
          new FindingBuilder(Severity.WARNING, node.getAddress(), summary)
              .setNode(node)
              .setMainMetric(MetricKey.SHARE, share)
              .addReason("client-fullness")
              .addEvidence("The counts come from INFO clients.")
              .setRemediation(
                  new RemediationBuilder(model.snapshot(), node.getAddress())
                      .addAdvice(
                          "Find the client that leaks connections by addr and idle in CLIENT LIST, shrink the pools, or raise maxclients.")
                      .addCommand("CLIENT", "LIST", "TYPE", "normal")
                      .build()));
    }
  }

  private static List<Rejection> listRejections(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity == null || activity.failures() == null) {
      return List.of();
    }
    long connectionCount = activity.failures().rejectedConnections();
    return List.of(
        new Rejection(
            "misconf",
            node.getErrorRate(ErrorPrefix.MISCONF),
            "writes with MISCONF",
            "Its last RDB save or AOF write failed. Check its log, and the disk's free space and permissions.",
            "persistence"),
        new Rejection(
            "noreplicas",
            node.getErrorRate(ErrorPrefix.NOREPLICAS),
            "writes with NOREPLICAS",
            "Restore its replicas, or lower min-replicas-to-write.",
            "replication"),
        new Rejection(
            "readonly",
            node.getErrorRate(ErrorPrefix.READONLY),
            "writes with READONLY",
            "Clients write to a replica, as after a failover. Reconnect them to the primary.",
            "replication"),
        new Rejection(
            "connections",
            connectionCount < MIN_REJECTED_CONNECTIONS ? 0 : connectionCount / activity.seconds(),
            "new connections",
            "Find the client that leaks connections, or raise maxclients. Protected mode also rejects remote clients.",
            "clients"));
  }
}
