package dev.skewscope.collectors.pcap;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** An IP packet of a generated capture. */
@SuppressWarnings("ArrayRecordComponent")
public record TestPacket(long timestampMicros, byte[] ip) {
  static final int SYN = 0x02;
  static final int ACK = 0x10;
  static final int FIN = 0x01;

  /** {@code host} is the last 16 bits of 10.0.0.0 or of 2001:db8::. */
  public record Endpoint(int host, int port, boolean isIpv6) {
    public static Endpoint of(int host, int port) {
      return new Endpoint(host, port, false);
    }
  }

  static byte[] encodeTcp(
      Endpoint source, Endpoint destination, int sequence, int ack, int flags, byte[] payload) {
    ByteBuffer tcp = ByteBuffer.allocate(20 + payload.length);
    tcp.putShort((short) source.port).putShort((short) destination.port);
    tcp.putInt(sequence).putInt(ack).put((byte) 0x50).put((byte) flags).putShort((short) -1);
    return encodeIp(source, destination, 6, tcp.putInt(0).put(payload).array());
  }

  static byte[] encodeIp(Endpoint source, Endpoint destination, int protocol, byte[] payload) {
    ByteBuffer ip = ByteBuffer.allocate((source.isIpv6 ? 48 : 20) + payload.length);
    if (source.isIpv6) {
      // With a destination options header.
      ip.putInt(6 << 28).putShort((short) (8 + payload.length)).put((byte) 60).put((byte) 64);
      ip.putLong(0x20010DB8L << 32).putLong(source.host);
      ip.putLong(0x20010DB8L << 32).putLong(destination.host).putLong((long) protocol << 56);
    } else {
      ip.putShort((short) 0x4500).putShort((short) ip.capacity()).putInt(0x4000);
      ip.put((byte) 64).put((byte) protocol).putShort((short) 0);
      ip.putInt(10 << 24 | source.host).putInt(10 << 24 | destination.host);
    }
    return ip.put(payload).array();
  }

  static byte[] concat(byte[] first, byte[] second) {
    byte[] joined = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, joined, first.length, second.length);
    return joined;
  }
}
