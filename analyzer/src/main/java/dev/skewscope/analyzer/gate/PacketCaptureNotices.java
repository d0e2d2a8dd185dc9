package dev.skewscope.analyzer.gate;

import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Describes what a packet capture lacks, and what was excluded from it. */
final class PacketCaptureNotices {
  private PacketCaptureNotices() {}

  static List<String> buildNotices(Snapshot snapshot) {
    List<PacketCaptureStats> nodes =
        snapshot.nodes().stream()
            .map(NodeSnapshot::traffic)
            .filter(Objects::nonNull)
            .map(TrafficStats::packets)
            .filter(Objects::nonNull)
            .toList();
    if (nodes.isEmpty()) {
      return List.of();
    }
    PacketCaptureStats.InputCounts input = nodes.getFirst().input();
    List<String> defects = new ArrayList<>();
    addCount(defects, input.droppedPackets(), "dropped packet", "");
    addCount(defects, input.truncatedPackets(), "truncated packet", "");
    addCount(defects, input.streamGaps(), "gap", " in its TCP streams");
    addCount(defects, input.truncatedFiles(), "file", " with a truncated end");
    List<String> exclusions = new ArrayList<>();
    long unparsedBytes = nodes.stream().mapToLong(PacketCaptureStats::unparsedRequestBytes).sum();
    if (unparsedBytes > 0) {
      exclusions.add(UnitFormat.formatBytes((double) unparsedBytes) + " of unreadable requests");
    }
    addCount(exclusions, input.replicationLinks(), "replication link", "");
    addCount(
        exclusions,
        input.omittedServers(),
        "server",
        snapshot.isCapture() ? " without a key access" : " outside the deployment");
    input
        .proxyPorts()
        .forEach(port ->
            exclusions.add("the proxy on port " + port + " (its servers count its requests)"));
    input.tlsPorts().forEach(port -> exclusions.add("TLS traffic on port " + port));
    List<String> notices = new ArrayList<>();
    addSentence(notices, "The capture has ", defects);
    addSentence(notices, "Not counted from the capture: ", exclusions);
    long unpairedCount = nodes.stream().mapToLong(PacketCaptureStats::unpairedCommands).sum();
    if (unpairedCount > 0) {
      notices.add(
          UnitFormat.formatCount((double) unpairedCount, "command")
              + " could not be paired with a reply. Reply bytes, misses, errors and latencies"
              + " cover only the others.");
    }
    return List.copyOf(notices);
  }

  private static void addCount(List<String> phrases, long count, String noun, String suffix) {
    if (count > 0) {
      phrases.add(UnitFormat.formatCount((double) count, noun) + suffix);
    }
  }

  private static void addSentence(List<String> notices, String prefix, List<String> phrases) {
    if (!phrases.isEmpty()) {
      notices.add(prefix + String.join(", ", phrases) + ".");
    }
  }
}
