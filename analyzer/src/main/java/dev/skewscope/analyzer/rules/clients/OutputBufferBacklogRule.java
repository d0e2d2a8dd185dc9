package dev.skewscope.analyzer.rules.clients;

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
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Flags clients, subscribers and replicas that leave replies unread, now or in the past. */
public final class OutputBufferBacklogRule implements Rule {
  static final ThresholdDefinition SPIKE_RATIO =
      new ThresholdDefinition(
          "spike-ratio",
          Unit.NUMBER,
          2,
          "A peak or RSS at this ratio to used_memory indicates a past spike.");
  static final ThresholdDefinition MIN_SPIKE_BYTES =
      new ThresholdDefinition(
          "spike-floor", Unit.BYTES, 32 << 20, "The minimum size of a past spike.");

  /** If this fraction of a spike remains as fragmentation, keys caused it. */
  private static final double MIN_FRAGMENTED_FRACTION = 0.25;

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "output-buffer-backlog",
        SubjectKind.CLIENT,
        Set.of(DataKind.CLIENT_LIST),
        "A client, subscriber or replica has unread replies, which use the node's memory. "
            + "Bytes shared with a stored value do not count. A node whose memory peak or RSS is "
            + "far above used_memory, without fragmentation, gets an info finding for a past spike.",
        "Make the client read faster or ask for less, or disconnect it. For a replica, find why it lags.",
        List.of(
            ClientOutputBuffer.SIZE,
            ClientOutputBuffer.CRITICAL_SIZE,
            SPIKE_RATIO,
            MIN_SPIKE_BYTES));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    double sizeThreshold = thresholds.getValue(ClientOutputBuffer.SIZE);
    Set<String> reportedNodes = new HashSet<>();
    for (ClientOutputBuffer outputBuffer : ClientOutputBuffer.listAll(result, snapshot)) {
      if (Math.max(outputBuffer.getExclusiveBytes(), outputBuffer.getPeakExclusiveBytes())
          < sizeThreshold) {
        if (outputBuffer.mayBeUnderreported()) {
          result.markUnevaluated(
              outputBuffer.node(),
              "a subscriber is not reading, and Valkey 9 omits large messages from its omem");
        }
        continue;
      }
      reportedNodes.add(outputBuffer.node().getAddress());
      if (!outputBuffer.isMonitor()) {
        String clientLabel =
            switch (outputBuffer.buffer().kind()) {
              case SUBSCRIBER -> "The subscriber";
              case REPLICA -> "The replica";
              case NORMAL, MONITOR -> "The client";
            };
        boolean isCurrent = outputBuffer.getExclusiveBytes() >= sizeThreshold;
        FindingBuilder finding =
            isCurrent
                ? outputBuffer.createCurrentFinding(
                    clientLabel, outputBuffer.computeSeverity(thresholds))
                : outputBuffer.createPastFinding(clientLabel);
        result.addFinding(
            finding.setRemediation(createRemediation(snapshot, outputBuffer, isCurrent)));
      }
    }
    for (NodeSnapshot node : snapshot.nodes()) {
      if (node.clients() != null && node.clients().bytesFloor() >= sizeThreshold) {
        result.markUnevaluated(
            node, "the list of its largest output buffers is truncated above the size threshold");
      }
      if (node.server() != null && !reportedNodes.contains(node.getAddress())) {
        detectPastSpike(snapshot, node, node.server(), thresholds).ifPresent(result::addFinding);
      }
    }
    return result.build("No output buffer exceeds size.");
  }

  private static Remediation createRemediation(
      Snapshot snapshot, ClientOutputBuffer outputBuffer, boolean isCurrent) {
    var remediation = new RemediationBuilder(snapshot, outputBuffer.node().getAddress());
    ClientBufferStats.Kind kind = outputBuffer.buffer().kind();
    if (kind == ClientBufferStats.Kind.REPLICA) {
      return remediation
          .addAdvice("Check the replica's link, disk and load, and whether it is in a full sync.")
          .addAdvice("Do not disconnect it: that can start another full sync.")
          .addCommand("INFO", "replication")
          .build();
    }
    remediation.addAdvice(
        kind == ClientBufferStats.Kind.SUBSCRIBER
            ? "Make it read as fast as messages are published, or move it to a stream, which it can read at its own pace."
            : "Make it read its replies as they come, with shorter pipelines and smaller reads.");
    if (isCurrent) {
      remediation
          .addAdvice("Disconnecting it frees the memory at once, and loses what was queued.")
          .addClientKill(outputBuffer.buffer().address());
    }
    return remediation.build();
  }

  private static Optional<FindingBuilder> detectPastSpike(
      Snapshot snapshot, NodeSnapshot node, ServerInfo server, Thresholds thresholds) {
    Long usedBytes = server.getUsedMemory();
    if (usedBytes == null) {
      return Optional.empty();
    }
    double spikeThreshold =
        Math.max(
            usedBytes * thresholds.getValue(SPIKE_RATIO),
            usedBytes + thresholds.getValue(MIN_SPIKE_BYTES));
    long peak = server.getInfoField("used_memory_peak");
    long rss = server.getInfoField("used_memory_rss");
    // A buffer's large blocks are freed whole, so they leave no fragmentation; deleted keys do.
    boolean isFragmentation =
        server.getInfoField("allocator_frag_bytes")
            >= MIN_FRAGMENTED_FRACTION * (Math.max(peak, rss) - usedBytes);
    if (isFragmentation || (peak < spikeThreshold && rss < spikeThreshold)) {
      return Optional.empty();
    }
    String address = node.getAddress();
    var finding =
        new FindingBuilder(
                Severity.INFO,
                address,
                address
                    + " uses "
                    + UnitFormat.formatBytes(usedBytes)
                    + (peak >= spikeThreshold
                        ? ", and peaked at " + UnitFormat.formatBytes(peak)
                        : ", with an RSS of " + UnitFormat.formatBytes(rss))
                    + ". A past output buffer or a mass deletion causes this.")
            .setSubjectKind(SubjectKind.NODE)
            .setNode(node)
            .setMainMetric(MetricKey.BYTES, Math.max(peak, rss) - usedBytes)
            .addEvidence(
                "INFO memory has "
                    + Stream.of(
                            peak > 0 ? "a peak of " + UnitFormat.formatBytes(peak) : "",
                            rss > 0 ? "an RSS of " + UnitFormat.formatBytes(rss) : "")
                        .filter(phrase -> !phrase.isEmpty())
                        .collect(Collectors.joining(" and "))
                    + ".");
    long disconnectedClients =
        server.getInfoField("client_output_buffer_limit_disconnections")
            + server.getInfoField("evicted_clients");
    if (disconnectedClients > 0) {
      finding.addEvidence(
          "INFO stats has "
              + UnitFormat.formatCount(disconnectedClients, "client")
              + " disconnected for their buffers.");
    }
    var remediation =
        new RemediationBuilder(snapshot, address)
            .addAdvice(
                "Check your monitoring for a spike in mem_clients_normal, and set "
                    + "client-output-buffer-limit.");
    if (rss >= spikeThreshold) {
      remediation.addAdvice("MEMORY PURGE or a restart returns the memory to the host.");
    }
    return Optional.of(finding.setRemediation(remediation.addCommand("INFO", "memory").build()));
  }
}
