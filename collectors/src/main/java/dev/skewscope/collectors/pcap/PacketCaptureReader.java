package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.aggregate.traffic.PacketCaptureAggregator;
import dev.skewscope.collectors.pcap.packet.Packet;
import dev.skewscope.collectors.pcap.packet.PacketDecoder;
import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.collectors.pcap.packet.TcpSegment;
import dev.skewscope.collectors.pcap.session.ConnectionTable;
import dev.skewscope.collectors.pcap.session.SessionContext;
import dev.skewscope.collectors.source.AsyncCommandDispatcher;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.ProgressListener;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.stats.SaturatingMath;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Reads the files of one capture, merged by time, so that a packet in two files counts once. One
 * thread reads, and another may call {@link #finish} at any time, since a read from a live pipe
 * cannot be interrupted.
 */
final class PacketCaptureReader {
  private final CaptureSettings settings;
  private final Set<Integer> serverPorts;
  private final List<CapturedServer> servers = new ArrayList<>();
  private final SessionContext context = new SessionContext(this::addServer);
  private final ConnectionTable connections;
  private final AsyncCommandDispatcher dispatcher = new AsyncCommandDispatcher();
  private final PacketDecoder decoder = new PacketDecoder();
  private final ProxyDetector proxyDetector = new ProxyDetector();
  private final List<CaptureFileCursor> cursors;

  private long packetCount;
  private long segmentCount;
  private long truncatedPacketCount;
  private long droppedPacketCount;
  private int truncatedFileCount;
  private boolean isFinished;

  PacketCaptureReader(List<InputFile> files, CaptureSettings settings, Set<Integer> serverPorts) {
    cursors =
        IntStream.range(0, files.size())
            .mapToObj(index -> new CaptureFileCursor(files.get(index), index))
            .toList();
    this.settings = settings;
    this.serverPorts = serverPorts;
    connections = new ConnectionTable(context, serverPorts);
  }

  /** Reads to the end of the files, or until {@link #finish} is called. */
  void readFiles(ProgressListener progress) {
    try {
      if (cursors.size() > 1) {
        cursors.forEach(CaptureFileCursor::peekStartTime);
      }
      var queue = new PriorityQueue<>(cursors);
      for (CaptureFileCursor cursor = queue.poll(); cursor != null; cursor = queue.poll()) {
        if (!addPacket(cursor)) {
          return;
        } else if (cursor.advance(progress)) {
          queue.add(cursor);
        } else {
          endFile(cursor);
        }
      }
    } finally {
      cursors.forEach(CaptureFileCursor::close);
    }
  }

  /** Stops reading, and returns the servers, without proxies, in the order of their addresses. */
  synchronized List<CapturedServer> finish() {
    isFinished = true;
    connections.flush();
    dispatcher.drain();
    assignCoverage();
    boolean hasOnlyProxies = servers.stream().allMatch(CapturedServer::isProxy);
    return servers.stream()
        .filter(server -> hasOnlyProxies || !server.isProxy())
        .sorted(Comparator.comparing(server -> server.endpoint.toString()))
        .toList();
  }

  Set<SessionContext.ReplicationLink> getReplicationLinks() {
    return context.getReplicationLinks();
  }

  PacketCaptureStats.InputCounts getInputCounts(int omittedServerCount) {
    return new PacketCaptureStats.InputCounts(
        packetCount,
        truncatedPacketCount,
        droppedPacketCount,
        context.getGapCount(),
        context.getDuplicateSegmentCount(),
        truncatedFileCount,
        context.getReplicationLinks().size(),
        omittedServerCount,
        List.copyOf(connections.getTlsPorts()),
        servers.stream()
            .filter(CapturedServer::isProxy)
            .map(server -> server.endpoint.port())
            .distinct()
            .sorted()
            .toList());
  }

  /** The reason why no command was found, as the rest of a sentence that names the input. */
  String describeMissingCommands() {
    String packets = UnitFormat.formatCount((double) packetCount, "packet");
    if (!connections.getTlsPorts().isEmpty()) {
      return "has TLS traffic on port "
          + formatPorts(connections.getTlsPorts())
          + " and no readable Redis command. TLS cannot be decrypted: capture behind the proxy"
          + " that ends it, or use audit.";
    } else if (packetCount == 0) {
      return "has no packet. Check tcpdump's interface and filter.";
    } else if (segmentCount == 0 && decoder.getUnsupportedLinkType() >= 0) {
      return "has the unsupported link type "
          + decoder.getUnsupportedLinkType()
          + ". Capture on an Ethernet or loopback interface, or with -i any.";
    } else if (!context.getReplicationLinks().isEmpty()) {
      return "has replication traffic, but no command of a client.";
    } else if (truncatedPacketCount > 0) {
      return "has no complete Redis command in its "
          + packets
          + ", some of which are truncated. Capture with -s 0.";
    }
    return "has no Redis command in its "
        + packets
        + (serverPorts.isEmpty()
            ? ". If it has requests to a server, name the server's port with --port."
            : " on port " + formatPorts(serverPorts) + ".");
  }

  private static String formatPorts(Set<Integer> ports) {
    return ports.stream().sorted().map(String::valueOf).collect(Collectors.joining(", "));
  }

  private synchronized void endFile(CaptureFileCursor cursor) {
    if (!isFinished) {
      truncatedFileCount += cursor.isTruncated ? 1 : 0;
      droppedPacketCount = SaturatingMath.add(droppedPacketCount, cursor.droppedPacketCount);
    }
  }

  /** Adds the current packet of {@code cursor}, if any. Returns false after {@link #finish}. */
  private synchronized boolean addPacket(CaptureFileCursor cursor) {
    Packet packet = cursor.packet;
    if (isFinished || packet == null) {
      return !isFinished;
    }
    packetCount++;
    cursor.extendCoverage();
    context.setFileIndex(cursor.fileIndex);
    TcpSegment segment = decoder.decodePacket(packet);
    if (segment != null) {
      segmentCount++;
      truncatedPacketCount += segment.capturedLength() < segment.length() ? 1 : 0;
      connections.addSegment(segment);
    }
    return true;
  }

  /** Files from different hosts cover different servers, and perhaps different times. */
  private void assignCoverage() {
    for (CapturedServer server : servers) {
      server.fileIndexes.stream()
          .forEach(index ->
              server.coverage.addAll(
                  cursors.get(index).finishCoverage(), CaptureFileCursor.MAX_FILE_GAP_MICROS));
    }
  }

  private CapturedServer addServer(TcpEndpoint endpoint) {
    if (servers.size() == CaptureSettings.MAX_NODES) {
      throw new BadInputException(
          "The capture has more than the limit of "
              + CaptureSettings.MAX_NODES
              + " servers. Select some with --port or a tcpdump filter.");
    }
    servers.add(
        new CapturedServer(
            endpoint,
            new PacketCaptureAggregator(settings, servers.size()),
            dispatcher,
            proxyDetector));
    return servers.getLast();
  }
}
