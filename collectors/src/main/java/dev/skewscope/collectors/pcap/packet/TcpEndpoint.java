package dev.skewscope.collectors.pcap.packet;

import io.netty.util.NetUtil;
import java.nio.ByteBuffer;

/** A port and a 128-bit address. An IPv4 address is stored in its IPv4-mapped form. */
public record TcpEndpoint(long addressHigh, long addressLow, int port)
    implements Comparable<TcpEndpoint> {
  private static final long IPV4_MAPPED_PREFIX = 0xFFFFL;

  public static TcpEndpoint ofIpv4(int address, int port) {
    return new TcpEndpoint(
        0, IPV4_MAPPED_PREFIX << Integer.SIZE | Integer.toUnsignedLong(address), port);
  }

  /** Maps {@code ::1} to 127.0.0.1. Clients of {@code localhost} reach one server by both. */
  public TcpEndpoint normalizeLoopback() {
    return addressHigh == 0 && addressLow == 1 ? ofIpv4(0x7F00_0001, port) : this;
  }

  public TcpEndpoint withPort(int otherPort) {
    return new TcpEndpoint(addressHigh, addressLow, otherPort);
  }

  /** Formats the address as a server does in MONITOR and CLIENT LIST: IPv6 in brackets. */
  public String formatHost() {
    if (addressHigh == 0 && addressLow >>> Integer.SIZE == IPV4_MAPPED_PREFIX) {
      return NetUtil.intToIpAddress((int) addressLow);
    }
    byte[] address = ByteBuffer.allocate(16).putLong(addressHigh).putLong(addressLow).array();
    return "[" + NetUtil.bytesToIpAddress(address) + "]";
  }

  @Override
  public int compareTo(TcpEndpoint other) {
    int order = Integer.compare(port, other.port);
    order = order != 0 ? order : Long.compare(addressLow, other.addressLow);
    return order != 0 ? order : Long.compare(addressHigh, other.addressHigh);
  }

  // The generated hashCode multiplies by 31, so adjacent hosts and ports would collide.
  @Override
  public int hashCode() {
    return Long.hashCode(((addressHigh * 31 + addressLow) * 65_537 + port) * 0x9E3779B97F4A7C15L);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TcpEndpoint endpoint && compareTo(endpoint) == 0;
  }

  @Override
  public String toString() {
    return formatHost() + ":" + port;
  }
}
