package dev.skewscope.analyzer.rules.clients;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.OutputBufferLimits;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reports nodes with no output buffer limit for normal clients. */
public final class OutputBufferLimitRule implements Rule {
  private static final long SUGGESTED_LIMIT_BYTES = 10 << 20;

  /** With more nodes than this, they are reported in one finding. */
  private static final int MAX_SEPARATE_FINDINGS = 6;

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "output-buffer-limit",
        SubjectKind.NODE,
        Set.of(DataKind.CONFIG),
        "Normal clients, including MONITOR, have no output buffer limit and no "
            + "maxmemory-clients, which is the server's default. One stalled client can then fill "
            + "the node. Always info; the finding lists the clients that a limit of 10 MB would "
            + "disconnect.",
        "Set client-output-buffer-limit for normal clients, above the largest reply that they need.",
        List.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    List<NodeSnapshot> unlimited = new ArrayList<>();
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      List<Long> limits = OutputBufferLimits.parseLimits(node, ClientBufferStats.Kind.NORMAL);
      if (node.server() == null || limits.isEmpty()) {
        result.markMissingSource(node, CollectionGap.Source.CONFIG);
      } else if (limits.equals(List.of(0L, 0L))
          && node.server().settings().getOrDefault("maxmemory-clients", "0").equals("0")) {
        unlimited.add(node);
      }
    }
    unlimited.sort(SkewDetector.BY_FIRST_SLOT);
    if (unlimited.size() > MAX_SEPARATE_FINDINGS) {
      result.addFinding(createFinding(snapshot, unlimited));
    } else {
      unlimited.forEach(node -> result.addFinding(createFinding(snapshot, List.of(node))));
    }
    return result.build("Every primary limits the output buffers of normal clients.");
  }

  private static FindingBuilder createFinding(Snapshot snapshot, List<NodeSnapshot> nodes) {
    List<String> affectedClients = new ArrayList<>();
    long largeKeyCount = 0;
    for (NodeSnapshot node : nodes) {
      if (node.clients() != null) {
        node.clients().buffers().stream()
            .filter(buffer ->
                buffer.kind() == ClientBufferStats.Kind.NORMAL
                    || buffer.kind() == ClientBufferStats.Kind.MONITOR)
            .filter(buffer -> buffer.peakBytes() >= SUGGESTED_LIMIT_BYTES)
            .forEach(buffer -> affectedClients.add(FindingText.formatClient(buffer)));
      }
      if (node.keyspace() != null) {
        largeKeyCount +=
            node.keyspace().largestKeys().keys().stream()
                .filter(key -> key.detail().estimateReplyBytes() >= SUGGESTED_LIMIT_BYTES)
                .count();
      }
    }
    if (largeKeyCount > 0) {
      affectedClients.add(
          "any client that reads all of "
              + (largeKeyCount == 1 ? "the one key" : "one of the " + largeKeyCount + " keys")
              + " above that size");
    }
    String address = nodes.getFirst().getAddress();
    String effect =
        !affectedClients.isEmpty()
            ? "A limit of 10 MB would disconnect " + FindingText.formatList(affectedClients) + "."
            : nodes.stream().allMatch(node -> node.clients() != null)
                ? "A limit of 10 MB would disconnect none of the observed clients."
                : "Without CLIENT LIST, the clients that a limit of 10 MB would disconnect are unknown.";
    return new FindingBuilder(
            Severity.INFO,
            address,
            "Normal clients have no output buffer limit on "
                + FindingText.formatList(nodes.stream().map(NodeSnapshot::getAddress).toList())
                + ", so a stalled client can fill the node.")
        .setNode(address)
        .setMainMetric(MetricKey.NODES, nodes.size())
        .addEvidence("CONFIG GET gives a client-output-buffer-limit of 0 for the class normal.")
        .setRemediation(
            new RemediationBuilder(snapshot, address)
                .addAdvice("Set a limit, and put it in the configuration file too.")
                .addAdvice(effect)
                .addCommand("CONFIG", "SET", "client-output-buffer-limit", "normal 10mb 0 0")
                .build());
  }
}
