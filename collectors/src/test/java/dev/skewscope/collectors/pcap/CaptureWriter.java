package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.pcap.TestPacket.Endpoint;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Encodes packets as a capture file, cut to {@code snapLength} bytes each. */
public record CaptureWriter(Format format, Link link, int snapLength) {
  public static final CaptureWriter DEFAULT =
      new CaptureWriter(Format.PCAP, Link.ETHERNET, 262_144);

  public enum Format {
    PCAP,
    PCAP_BIG_ENDIAN_NANOSECONDS,
    PCAPNG,
    PCAPNG_BIG_ENDIAN_NANOSECONDS
  }

  /** A link type and its header, in which {@code TYPE} stands for the EtherType. */
  public enum Link {
    ETHERNET(1, "020000000001020000000002TYPE"),
    STACKED_VLAN(1, "02000000000102000000000288a8000581000007TYPE"),
    VXLAN(1, "020000000001020000000002TYPE"),
    GENEVE(1, "020000000001020000000002TYPE"),
    LINUX_SLL(113, "0000000100060200000000010000TYPE"),
    LINUX_SLL2(276, "TYPE000000000001000100060200000000010000"),
    BSD_LOOPBACK(0, "02000000"),
    RAW(101, "");

    private final int type;
    private final String header;

    Link(int type, String header) {
      this.type = type;
      this.header = header;
    }

    private byte[] prependHeader(byte[] ip) {
      String etherType = ip[0] >> 4 == 4 ? "0800" : "86dd";
      return TestPacket.concat(HexFormat.of().parseHex(header.replace("TYPE", etherType)), ip);
    }
  }

  public byte[] encodeFile(List<TestPacket> packets) {
    var out = new ByteArrayOutputStream();
    out.writeBytes(encodeHeader());
    packets.forEach(packet -> out.writeBytes(encodePacket(packet)));
    return out.toByteArray();
  }

  public byte[] encodeHeader() {
    if (!isPcapng()) {
      ByteBuffer header = allocate(24).putInt(hasNanoseconds() ? 0xA1B23C4D : 0xA1B2C3D4);
      header.putShort((short) 2).putShort((short) 4).putLong(0);
      return header.putInt(snapLength).putInt(link.type).array();
    }
    ByteBuffer section = allocate(16).putInt(0x1A2B3C4D).putShort((short) 1).putLong(8, -1);
    ByteBuffer description = allocate(20).putShort((short) link.type).putShort((short) 0);
    description.putInt(snapLength).putShort((short) 9).putShort((short) 1);
    description.put((byte) (hasNanoseconds() ? 9 : 6));
    return TestPacket.concat(encodeBlock(0x0A0D0D0A, section), encodeBlock(1, description));
  }

  public byte[] encodePacket(TestPacket packet) {
    byte[] frame = encodeFrame(packet.ip());
    int capturedLength = Math.min(snapLength, frame.length);
    long ticksPerMicro = hasNanoseconds() ? 1000 : 1;
    long micros = packet.timestampMicros();
    ByteBuffer record = allocate((isPcapng() ? 20 : 16) + capturedLength);
    if (isPcapng()) {
      long ticks = micros * ticksPerMicro;
      record.putInt(0).putInt((int) (ticks >>> 32)).putInt((int) ticks);
    } else {
      record.putInt((int) (micros / 1_000_000)).putInt((int) (micros % 1_000_000 * ticksPerMicro));
    }
    record.putInt(capturedLength).putInt(frame.length).put(frame, 0, capturedLength);
    return isPcapng() ? encodeBlock(6, record) : record.array();
  }

  /** A pcapng block with the interface's cumulative drop count. */
  byte[] encodeStatistics(long droppedPackets) {
    ByteBuffer body = allocate(28).putInt(0).putLong(0).putShort((short) 5).putShort((short) 8);
    return encodeBlock(5, body.putLong(droppedPackets));
  }

  private byte[] encodeFrame(byte[] ip) {
    byte[] frame = link.prependHeader(ip);
    if (link == Link.VXLAN || link == Link.GENEVE) {
      String tunnelHeaders =
          link == Link.VXLAN
              ? "ffff12b500000000" + "0800000000000100"
              : "ffff17c100000000" + "0100655800000100" + "01080100";
      byte[] udp = TestPacket.concat(HexFormat.of().parseHex(tunnelHeaders), frame);
      return link.prependHeader(
          TestPacket.encodeIp(Endpoint.of(200, 0), Endpoint.of(201, 0), 17, udp));
    }
    // Ethernet pads a short frame.
    return link == Link.ETHERNET && frame.length < 60 ? Arrays.copyOf(frame, 60) : frame;
  }

  private byte[] encodeBlock(int type, ByteBuffer body) {
    int length = 12 + Math.ceilDiv(body.capacity(), 4) * 4;
    return allocate(length)
        .putInt(type)
        .putInt(length)
        .put(body.array())
        .putInt(length - 4, length)
        .array();
  }

  private ByteBuffer allocate(int size) {
    return ByteBuffer.allocate(size)
        .order(hasNanoseconds() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
  }

  private boolean isPcapng() {
    return format == Format.PCAPNG || format == Format.PCAPNG_BIG_ENDIAN_NANOSECONDS;
  }

  private boolean hasNanoseconds() {
    return format != Format.PCAP && format != Format.PCAPNG;
  }
}
