package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Recognizes a forwarded request: while its server was working on it, another server received a
 * request for the same key. It caches the latest request for each key, direct-mapped by hash.
 */
final class ProxyDetector {
  private static final int CACHE_SIZE = 1 << 14;

  private final long[] keyHashes = new long[CACHE_SIZE];
  private final long[] timestampsMicros = new long[CACHE_SIZE];
  private final @Nullable TcpEndpoint[] servers = new TcpEndpoint[CACHE_SIZE];

  void addRequest(TcpEndpoint server, long keyHash, long timestampMicros) {
    int index = (int) keyHash & (CACHE_SIZE - 1);
    keyHashes[index] = keyHash;
    timestampsMicros[index] = timestampMicros;
    servers[index] = server;
  }

  /** Call before {@link #addRequest} for the same request. */
  boolean isForwarded(TcpEndpoint server, long keyHash, long requestMicros, long replyMicros) {
    int index = (int) keyHash & (CACHE_SIZE - 1);
    return keyHashes[index] == keyHash
        && !server.equals(servers[index])
        && timestampsMicros[index] > requestMicros
        && timestampsMicros[index] < replyMicros;
  }
}
