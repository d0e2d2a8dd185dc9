package dev.skewscope.analyzer.rules.clients;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.OutputBufferLimits;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;

/** One client's output buffer, evaluated against its node's memory and limits. */
record ClientOutputBuffer(NodeSnapshot node, ClientBufferStats.Buffer buffer) {
  static final ThresholdDefinition SIZE =
      new ThresholdDefinition(
          "size",
          Unit.BYTES,
          10 << 20,
          "The minimum output buffer size. A client that reads its replies has almost none.");
  static final ThresholdDefinition CRITICAL_SIZE =
      new ThresholdDefinition(
          "critical-size",
          Unit.BYTES,
          100 << 20,
          "Critical from this size, or within 15 minutes of reaching maxmemory.");

  private static final double CRITICAL_SECONDS_TO_MAXMEMORY = 15 * 60;
  private static final int GROWTH_READING_COUNT = 3;

  /**
   * Returns the buffers of every node, replicas included, and marks nodes with hidden MONITOR
   * clients as unevaluated.
   */
  static List<ClientOutputBuffer> listAll(RuleResultBuilder result, Snapshot snapshot) {
    List<ClientOutputBuffer> outputBuffers = new ArrayList<>();
    for (NodeSnapshot node : snapshot.nodes()) {
      ClientBufferStats clients = node.clients();
      if (clients != null) {
        clients
            .buffers()
            .forEach(buffer -> outputBuffers.add(new ClientOutputBuffer(node, buffer)));
        long listedCount =
            clients.buffers().stream()
                .filter(buffer -> buffer.kind() == ClientBufferStats.Kind.MONITOR)
                .count();
        // Kvrocks counts MONITOR clients in INFO, and omits them from CLIENT LIST.
        if (node.server() != null && node.server().getInfoField("monitor_clients") > listedCount) {
          result.markUnevaluated(
              node, "INFO counts MONITOR clients that CLIENT LIST does not show");
        }
      }
    }
    return outputBuffers;
  }

  boolean isMonitor() {
    return buffer.kind() == ClientBufferStats.Kind.MONITOR;
  }

  /** Excludes the bytes that a reply shares with a stored value, which use no extra memory. */
  long getExclusiveBytes() {
    return buffer.bytes() - buffer.sharedBytes();
  }

  long getPeakExclusiveBytes() {
    return buffer.peakBytes() - buffer.sharedBytes();
  }

  /**
   * Bytes per second, or 0 if the buffer was empty or shrank in the last polls, as it does for a
   * client that keeps up.
   */
  double getGrowthRate() {
    List<ClientBufferStats.Reading> readings = buffer.timeline();
    List<ClientBufferStats.Reading> recentReadings =
        readings.subList(Math.max(0, readings.size() - GROWTH_READING_COUNT), readings.size());
    for (int index = 1; index < recentReadings.size(); index++) {
      if (recentReadings.get(index - 1).bytes() == 0
          || recentReadings.get(index).bytes() < recentReadings.get(index - 1).bytes()) {
        return 0;
      }
    }
    return getExclusiveBytes() > 0 ? Math.max(0, buffer.bytesPerSecond()) : 0;
  }

  /** Infinite if the node has no maxmemory, or will disconnect the client before reaching it. */
  double getSecondsToMaxMemory() {
    ServerInfo server = node.server();
    if (server == null
        || server.getUsedMemory() == null
        || server.getMaxMemory() == 0
        || getGrowthRate() == 0) {
      return Double.POSITIVE_INFINITY;
    }
    long freeBytes = server.getFreeMemory().getBytesBelowMaxmemory();
    // Replica output buffers do not count toward maxmemory.
    boolean cannotFillNode =
        buffer.kind() == ClientBufferStats.Kind.REPLICA
            || (getHardLimit() > 0 && getHardLimit() - getExclusiveBytes() < freeBytes);
    return cannotFillNode ? Double.POSITIVE_INFINITY : freeBytes / getGrowthRate();
  }

  Severity computeSeverity(Thresholds thresholds) {
    return getExclusiveBytes() >= thresholds.getValue(CRITICAL_SIZE)
            || getSecondsToMaxMemory() <= CRITICAL_SECONDS_TO_MAXMEMORY
        ? Severity.CRITICAL
        : Severity.WARNING;
  }

  /**
   * A finding on a buffer that is currently large or growing; {@code clientLabel} names the
   * client's kind.
   */
  FindingBuilder createCurrentFinding(String clientLabel, Severity severity) {
    double seconds = getSecondsToMaxMemory();
    String forecast =
        seconds == 0
            ? "; the node is at maxmemory, so this evicts keys or fails writes"
            : Double.isFinite(seconds)
                ? "; the node reaches maxmemory in " + UnitFormat.formatSeconds(seconds)
                : "";
    FindingBuilder finding =
        createFinding(
                severity,
                clientLabel
                    + " "
                    + FindingText.formatClient(buffer)
                    + " has "
                    + UnitFormat.formatBytes(getExclusiveBytes())
                    + " in its output buffer on "
                    + node.getAddress()
                    + (getGrowthRate() > 0
                        ? ", growing by " + UnitFormat.formatBytes(getGrowthRate()) + "/s"
                        : "")
                    + forecast
                    + ".")
            .setMainMetric(MetricKey.BYTES, getExclusiveBytes())
            .putMetric(MetricKey.BYTES_PER_SECOND, Math.max(0, buffer.bytesPerSecond()));
    if (buffer.sharedBytes() > 0) {
      finding.addEvidence(
          "Another "
              + UnitFormat.formatBytes(buffer.sharedBytes())
              + " of its omem is shared with stored values, and uses no extra memory.");
    }
    if (getHardLimit() > 0) {
      finding.addEvidence(
          "The server disconnects it at " + UnitFormat.formatBytes(getHardLimit()) + ".");
    } else if (!OutputBufferLimits.parseLimits(node, buffer.kind()).isEmpty()) {
      finding.addEvidence("client-output-buffer-limit sets no hard limit for it.");
    }
    if (node.server() != null
        && node.server().reportsMaxMemory()
        && node.server().getMaxMemory() == 0) {
      finding.addEvidence("The node has no maxmemory, so only the host's memory bounds it.");
    }
    return Double.isFinite(seconds)
        ? finding.putMetric(MetricKey.SECONDS_TO_MAXMEMORY, seconds)
        : finding;
  }

  /** A finding on a buffer that was large during the observation, and is not now. */
  FindingBuilder createPastFinding(String clientLabel) {
    return createFinding(
            buffer.connected() ? Severity.INFO : Severity.WARNING,
            clientLabel
                + " "
                + FindingText.formatClient(buffer)
                + " had "
                + UnitFormat.formatBytes(getPeakExclusiveBytes())
                + " in its output buffer on "
                + node.getAddress()
                + (buffer.connected()
                    ? ", which has since drained."
                    : ", and has since disconnected."))
        .setMainMetric(MetricKey.BYTES, getPeakExclusiveBytes());
  }

  FindingBuilder createFinding(Severity severity, String summary) {
    return new FindingBuilder(severity, buffer.address(), summary)
        .setNode(node)
        .addEvidence(
            "CLIENT LIST shows it connected"
                + (buffer.ageSeconds() == null
                    ? ""
                    : " for " + UnitFormat.formatSeconds(buffer.ageSeconds()))
                + (buffer.user().isEmpty()
                    ? ""
                    : " as the user " + FindingText.formatName(buffer.user()))
                + ", with "
                + buffer.lastCommand()
                + " as its last command.");
  }

  private long getHardLimit() {
    return OutputBufferLimits.parseLimits(node, buffer.kind()).stream().findFirst().orElse(0L);
  }

  /**
   * Whether the buffer is not draining and {@code omem} may understate it. Valkey 9 queues a large
   * message for a subscriber by reference, and does not count its bytes.
   */
  boolean mayBeUnderreported() {
    ServerInfo server = node.server();
    return server != null
        && server.getServerVersion().isValkey()
        && !server.getServerVersion().isBefore(9, 0)
        && buffer.kind() == ClientBufferStats.Kind.SUBSCRIBER
        && getExclusiveBytes() > 0
        && buffer.timeline().reversed().stream()
            .limit(GROWTH_READING_COUNT)
            .allMatch(reading -> reading.bytes() > 0);
  }
}
