package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandSpec;
import dev.skewscope.model.redis.CommandTable;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state that all connections of a capture share: servers, counters and the memory budget. */
public final class SessionContext {
  /** For retained requests and out-of-order segments together. */
  static final long MAX_RETAINED_BYTES = 16 << 20;

  private static final int MAX_REPLICATION_LINKS = 4096;

  /** The port of {@code replica} is 0 unless the link's handshake was captured. */
  public record ReplicationLink(TcpEndpoint replica, TcpEndpoint primary) {}

  final CommandTable commands = CommandTable.createWithBuiltIns();

  /** The spec of a command without a known name. */
  final CommandSpec otherCommand = commands.find("");

  final CommandEvent event = new CommandEvent();
  int fileIndex;
  long retainedBytes;
  long gapCount;
  long duplicateSegmentCount;

  private final Function<TcpEndpoint, ServerObserver> observerFactory;
  private final Map<TcpEndpoint, ServerObserver> servers = new HashMap<>();
  private final Set<ReplicationLink> replicationLinks = new LinkedHashSet<>();

  /** {@code observerFactory} is called once for each server, before its first command. */
  public SessionContext(Function<TcpEndpoint, ServerObserver> observerFactory) {
    this.observerFactory = observerFactory;
  }

  /** Sets the file of the following segments. */
  public void setFileIndex(int index) {
    fileIndex = index;
  }

  /** The ranges of bytes that are missing from the TCP streams of the servers' clients. */
  public long getGapCount() {
    return gapCount;
  }

  /** Retransmitted segments, and those that were captured on two interfaces. */
  public long getDuplicateSegmentCount() {
    return duplicateSegmentCount;
  }

  public Set<ReplicationLink> getReplicationLinks() {
    return replicationLinks;
  }

  @Nullable ServerObserver findServer(TcpEndpoint endpoint) {
    return servers.get(endpoint.normalizeLoopback());
  }

  ServerObserver findOrAddServer(TcpEndpoint endpoint) {
    return servers.computeIfAbsent(endpoint.normalizeLoopback(), observerFactory);
  }

  void addReplicationLink(TcpEndpoint replica, TcpEndpoint primary) {
    if (replicationLinks.size() < MAX_REPLICATION_LINKS) {
      replicationLinks.add(
          new ReplicationLink(replica.normalizeLoopback(), primary.normalizeLoopback()));
    }
  }

  /** Updates the part of the budget that {@code exchange} holds. */
  void reserve(Exchange exchange) {
    int bytes = exchange.estimateHeapBytes();
    retainedBytes += bytes - exchange.reservedBytes;
    exchange.reservedBytes = bytes;
  }

  void release(Exchange exchange) {
    retainedBytes -= exchange.reservedBytes;
    exchange.reservedBytes = 0;
  }
}
