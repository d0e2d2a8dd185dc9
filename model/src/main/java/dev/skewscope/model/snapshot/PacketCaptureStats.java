package dev.skewscope.model.snapshot;

import java.util.List;

/**
 * What a packet capture shows of one node in addition to its {@link TrafficStats}.
 *
 * @param input the same on every node of a capture
 * @param unpairedCommands commands that expected a reply, and were counted without it
 * @param unparsedRequestBytes request bytes whose commands were not counted
 */
public record PacketCaptureStats(
    InputCounts input,
    long unpairedCommands,
    long unparsedRequestBytes,
    List<CommandReplies> commands,
    List<ShapeReplies> shapes,
    List<ClientReplies> clients,
    List<ErrorCount> errors,
    List<SlotBytes> slots) {
  /** The request and reply bytes of the commands whose first key is in {@code slot}. */
  public record SlotBytes(int slot, long bytes) {}

  /**
   * Counts of the capture as a whole.
   *
   * @param truncatedPackets TCP packets that the snapshot length cut
   * @param droppedPackets dropped by the capturing host, as far as the files record it
   * @param streamGaps byte ranges that are missing from the clients' connections
   * @param duplicateSegments retransmitted or captured twice, and counted once
   * @param truncatedFiles files that end inside a packet
   * @param replicationLinks connections of replicas, which are not counted
   * @param omittedServers servers without a key access, or that are no node of the deployment
   * @param tlsPorts the first few server ports with TLS traffic, which cannot be read
   * @param proxyPorts the ports of the proxies whose requests count at the servers behind them
   */
  public record InputCounts(
      long packets,
      long truncatedPackets,
      long droppedPackets,
      long streamGaps,
      long duplicateSegments,
      int truncatedFiles,
      int replicationLinks,
      int omittedServers,
      List<Integer> tlsPorts,
      List<Integer> proxyPorts) {}

  /**
   * One command's replies.
   *
   * @param latencyMicros a histogram; each {@code from} is within 4% of the latencies that it
   *     counts
   */
  public record CommandReplies(
      String command,
      ReplyTotals totals,
      List<HistogramBucket> latencyMicros,
      long maxLatencyMicros) {}

  public record ShapeReplies(String shape, ReplyTotals totals) {}

  /** {@code client} is a host. */
  public record ClientReplies(String client, ReplyTotals totals) {}

  /** {@code code} is the first word of a server's error, such as MOVED, or else {@code (OTHER)}. */
  public record ErrorCount(String code, String command, long count) {}
}
