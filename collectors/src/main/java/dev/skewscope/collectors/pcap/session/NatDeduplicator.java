package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpSegment;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes one TCP connection that is captured before and after address translation, as on a
 * container host. NAT keeps the sequence and acknowledgment numbers, whose 64 bits are random.
 */
final class NatDeduplicator {
  private static final int CACHE_BITS = 12;

  // The latest requests, direct-mapped by their sequence and acknowledgment numbers.
  private final long[] positions = new long[1 << CACHE_BITS];
  private final @Nullable RespSession[] sessions = new RespSession[1 << CACHE_BITS];

  /**
   * Call before {@code session} receives {@code request}. Of two copies of a connection it keeps
   * the later one, which has the server's own address, unless the earlier one is already counted.
   */
  void addRequest(TcpSegment request, RespSession session) {
    long position =
        (long) request.sequence() << Integer.SIZE
            | Integer.toUnsignedLong(request.acknowledgment());
    int index = (int) ((position * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - CACHE_BITS));
    RespSession earlierSession = positions[index] == position ? sessions[index] : null;
    positions[index] = position;
    sessions[index] = session;
    if (earlierSession != null && !earlierSession.equals(session) && !earlierSession.isIgnored()) {
      (earlierSession.hasEmitted() ? session : earlierSession).discardConnection();
    }
  }
}
