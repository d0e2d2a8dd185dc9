package dev.skewscope.analyzer.rules.replication;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;

/** Creates the findings of {@link ReplicationHealthRule}. */
final class ReplicationFindings {
  private static final String BUFFER_LIMIT = "client-output-buffer-limit";
  private static final String SYNC_ADVICE =
      "No action is needed if the sync completes. If it restarts, raise the replica class of "
          + BUFFER_LIMIT
          + " on the primary.";

  private ReplicationFindings() {}

  static FindingBuilder createLoopFinding(
      Snapshot snapshot, NodeSnapshot primary, ServerInfo server, long observedSyncs) {
    long totalSyncs = server.getInfoField("sync_full");
    Long uptimeSeconds = server.findInfoField("uptime_in_seconds");
    String summary =
        "%s repeats full syncs with its replicas: %s %s%s. Each one forks and sends the whole dataset."
            .formatted(
                primary.getAddress(),
                UnitFormat.formatCount((double) totalSyncs),
                uptimeSeconds == null
                    ? "since startup"
                    : "in " + UnitFormat.formatSeconds((double) uptimeSeconds) + " of uptime",
                observedSyncs == 0 ? "" : ", " + observedSyncs + " during the observation");
    var finding =
        new FindingBuilder(Severity.CRITICAL, primary.getAddress(), summary)
            .setNode(primary)
            .addReason("full-sync-loop")
            .setMainMetric(MetricKey.FULL_SYNCS, (double) totalSyncs)
            .addEvidence("The count is sync_full in INFO stats.");
    String limit = server.settings().get(BUFFER_LIMIT);
    if (limit != null) {
      finding.addEvidence(BUFFER_LIMIT + " is " + limit + ".");
    }
    return finding.setRemediation(
        new RemediationBuilder(snapshot, primary.getAddress())
            .addAdvice(
                "Raise the replica class of "
                    + BUFFER_LIMIT
                    + " above the bytes that are written during one sync.")
            .addAdvice(
                "If the log shows timeouts or a lack of backlog, raise repl-timeout or repl-backlog-size.")
            .addCommand("CONFIG", "GET", BUFFER_LIMIT)
            .build());
  }

  /** {@code downSeconds} is negative if the link was never up. */
  static FindingBuilder createLinkDownFinding(
      Snapshot snapshot, NodeSnapshot replica, long downSeconds, boolean isSyncing) {
    String summary =
        "The replica %s %s, and has had no updates %s."
            .formatted(
                replica.getAddress(),
                isSyncing ? "is in a full sync" : "is disconnected from its primary",
                downSeconds < 0
                    ? "since it became a replica"
                    : "for " + UnitFormat.formatSeconds((double) downSeconds));
    return new FindingBuilder(Severity.WARNING, replica.getAddress(), summary)
        .setNode(replica)
        .addReason("link-down")
        .putOptionalMetric(
            MetricKey.LAG_SECONDS, downSeconds < 0 ? null : Double.valueOf((double) downSeconds))
        .addEvidence("Its INFO replication has master_link_status:down.")
        .setRemediation(
            new RemediationBuilder(snapshot, replica.getAddress())
                .addAdvice(
                    isSyncing
                        ? SYNC_ADVICE
                        : "Check its log, the network to its primary, and masterauth. Do not fail over to it.")
                .addCommand("INFO", "replication")
                .build());
  }

  /** A replica that {@code upstream} lists as behind, or as not yet online. */
  static FindingBuilder createLagFinding(
      Snapshot snapshot, NodeSnapshot upstream, ServerInfo.ReplicaLink link) {
    String state =
        link.online()
            ? "is %s behind %s; its last acknowledgement was %s ago"
                .formatted(
                    UnitFormat.formatBytes((double) link.lagBytes()),
                    upstream.getAddress(),
                    link.lagSeconds() + " s")
            : "is in a full sync from " + upstream.getAddress();
    var finding =
        new FindingBuilder(
                Severity.WARNING,
                link.address(),
                "The replica " + link.address() + " " + state + ".")
            .setNode(upstream)
            .addReason(link.online() ? "lag" : "link-down")
            .addEvidence("The state comes from INFO replication on " + upstream.getAddress() + ".")
            .setRemediation(
                new RemediationBuilder(snapshot, upstream.getAddress())
                    .addAdvice(
                        link.online()
                            ? "Check the replica's CPU, slow commands, disk and network. A failover to it loses the unacknowledged writes."
                            : SYNC_ADVICE)
                    .addCommand("INFO", "replication")
                    .build());
    return link.online()
        ? finding
            .setMainMetric(MetricKey.LAG_BYTES, (double) link.lagBytes())
            .putMetric(MetricKey.LAG_SECONDS, (double) link.lagSeconds())
        : finding;
  }
}
