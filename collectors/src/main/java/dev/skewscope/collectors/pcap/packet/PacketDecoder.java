package dev.skewscope.collectors.pcap.packet;

import org.jspecify.annotations.Nullable;

/**
 * Decodes the link, IP and tunnel headers of a packet down to TCP. Checksums are not verified,
 * since a network card that computes them leaves them wrong in a capture.
 */
public final class PacketDecoder {
  private static final int ETHER_TYPE_IPV4 = 0x0800;
  private static final int ETHER_TYPE_IPV6 = 0x86DD;
  private static final int ETHER_TYPE_BRIDGING = 0x6558;
  private static final int PROTOCOL_TCP = 6;
  private static final int PROTOCOL_UDP = 17;
  private static final int VXLAN_PORT = 4789;

  /** The Linux kernel's default, which Flannel and Cilium use. */
  private static final int LINUX_VXLAN_PORT = 8472;

  private static final int GENEVE_PORT = 6081;
  private static final int MAX_TUNNEL_DEPTH = 4;

  private byte[] bytes = {};
  private int capturedEnd;
  private int wireEnd;
  private long timestampMicros;
  private int tunnelDepth;
  private int unsupportedLinkType = -1;

  /** Returns null unless {@code packet} holds a TCP header. */
  public @Nullable TcpSegment decodePacket(Packet packet) {
    int offset = packet.offset();
    bytes = packet.buffer();
    capturedEnd = offset + packet.capturedLength();
    wireEnd = offset + packet.length();
    timestampMicros = packet.timestampMicros();
    tunnelDepth = 0;
    return switch (packet.linkType()) {
      case 1 -> decodeEtherType(getShort(offset + 12), offset + 14);
      // Linux cooked captures, versions 1 and 2.
      case 113 -> decodeEtherType(getShort(offset + 14), offset + 16);
      case 276 -> decodeEtherType(getShort(offset), offset + 20);
      // BSD loopback, whose address family numbers differ between systems.
      case 0, 108 -> decodeIp(offset + 4);
      case 101, 228, 229 -> decodeIp(offset);
      default -> {
        unsupportedLinkType = packet.linkType();
        yield null;
      }
    };
  }

  /** The last link type that could not be decoded, or -1. */
  public int getUnsupportedLinkType() {
    return unsupportedLinkType;
  }

  private @Nullable TcpSegment decodeEtherType(int outerType, int payloadOffset) {
    int type = outerType;
    int offset = payloadOffset;
    // VLAN tags: 802.1Q, 802.1ad, and the predecessor of 802.1ad.
    while (type == 0x8100 || type == 0x88A8 || type == 0x9100) {
      type = getShort(offset + 2);
      offset += 4;
    }
    return type == ETHER_TYPE_IPV4 || type == ETHER_TYPE_IPV6 ? decodeIp(offset) : null;
  }

  private @Nullable TcpSegment decodeIp(int offset) {
    return switch (getByte(offset) >>> 4) {
      case 4 -> decodeIpv4(offset);
      case 6 -> decodeIpv6(offset);
      default -> null;
    };
  }

  /** A first fragment is decoded as a shorter segment. The others become a gap in the stream. */
  private @Nullable TcpSegment decodeIpv4(int offset) {
    int headerLength = (getByte(offset) & 0x0F) * 4;
    if (headerLength < 20 || (getShort(offset + 6) & 0x1FFF) != 0) {
      return null;
    }
    limitPacket(offset, getShort(offset + 2));
    return decodeTransport(getByte(offset + 9), offset, offset + headerLength);
  }

  private @Nullable TcpSegment decodeIpv6(int ipOffset) {
    limitPacket(ipOffset + 40, getShort(ipOffset + 4));
    int protocol = getByte(ipOffset + 6);
    int offset = ipOffset + 40;
    // Extension headers: hop-by-hop, routing, fragment and destination options.
    while (protocol == 0 || protocol == 43 || protocol == 44 || protocol == 60) {
      if (offset >= capturedEnd || (protocol == 44 && getShort(offset + 2) >>> 3 != 0)) {
        return null;
      }
      protocol = getByte(offset);
      offset += 8 + getByte(offset + 1) * 8;
    }
    return decodeTransport(protocol, ipOffset, offset);
  }

  /** Excludes link padding. With segmentation offload {@code length} can be 0, for unknown. */
  private void limitPacket(int offset, int length) {
    if (length > 0) {
      wireEnd = offset + length;
      capturedEnd = Math.min(capturedEnd, wireEnd);
    }
  }

  private @Nullable TcpSegment decodeTransport(int protocol, int ipOffset, int offset) {
    if (protocol == PROTOCOL_TCP) {
      return decodeTcp(ipOffset, offset);
    }
    return protocol == PROTOCOL_UDP && tunnelDepth++ < MAX_TUNNEL_DEPTH
        ? decodeTunnel(getShort(offset + 2), offset + 8)
        : null;
  }

  private @Nullable TcpSegment decodeTunnel(int port, int offset) {
    if (port != VXLAN_PORT && port != LINUX_VXLAN_PORT && port != GENEVE_PORT) {
      return null;
    }
    boolean isGeneve = port == GENEVE_PORT;
    int type = isGeneve ? getShort(offset + 2) : ETHER_TYPE_BRIDGING;
    int payloadOffset = offset + 8 + (isGeneve ? (getByte(offset) & 0x3F) * 4 : 0);
    return type == ETHER_TYPE_BRIDGING
        ? decodeEtherType(getShort(payloadOffset + 12), payloadOffset + 14)
        : decodeEtherType(type, payloadOffset);
  }

  private @Nullable TcpSegment decodeTcp(int ipOffset, int offset) {
    int payloadOffset = offset + (getByte(offset + 12) >>> 4) * 4;
    if (offset + 14 > capturedEnd || payloadOffset < offset + 20 || payloadOffset > wireEnd) {
      return null;
    }
    int flags = getByte(offset + 13);
    boolean isIpv4 = getByte(ipOffset) >>> 4 == 4;
    return new TcpSegment(
        timestampMicros,
        getEndpoint(isIpv4, ipOffset + (isIpv4 ? 12 : 8), offset),
        getEndpoint(isIpv4, ipOffset + (isIpv4 ? 16 : 24), offset + 2),
        getInt(offset + 4) + ((flags & TcpSegment.SYN) == 0 ? 0 : 1),
        getInt(offset + 8),
        flags,
        bytes,
        Math.min(payloadOffset, capturedEnd),
        Math.max(0, capturedEnd - payloadOffset),
        wireEnd - payloadOffset);
  }

  private TcpEndpoint getEndpoint(boolean isIpv4, int addressOffset, int portOffset) {
    return isIpv4
        ? TcpEndpoint.ofIpv4(getInt(addressOffset), getShort(portOffset))
        : new TcpEndpoint(getLong(addressOffset), getLong(addressOffset + 8), getShort(portOffset));
  }

  /** Bytes past the captured end read as 0, which no header type accepts. */
  private int getByte(int offset) {
    return offset < capturedEnd ? bytes[offset] & 0xFF : 0;
  }

  private int getShort(int offset) {
    return getByte(offset) << 8 | getByte(offset + 1);
  }

  private int getInt(int offset) {
    return getShort(offset) << 16 | getShort(offset + 2);
  }

  private long getLong(int offset) {
    return (long) getInt(offset) << 32 | Integer.toUnsignedLong(getInt(offset + 4));
  }
}
