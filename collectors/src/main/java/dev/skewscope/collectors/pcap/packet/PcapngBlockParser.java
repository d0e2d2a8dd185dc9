package dev.skewscope.collectors.pcap.packet;

import dev.skewscope.model.stats.SaturatingMath;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses pcapng blocks: type, length, body, and the length again. */
final class PcapngBlockParser {
  static final int SECTION_HEADER = 0x0A0D0D0A;
  static final int MIN_BLOCK_BYTES = 12;

  private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
  private static final int INTERFACE_DESCRIPTION = 1;
  private static final int SIMPLE_PACKET = 3;
  private static final int INTERFACE_STATISTICS = 5;
  private static final int ENHANCED_PACKET = 6;
  private static final int OPTION_TIMESTAMP_RESOLUTION = 9;
  private static final int OPTION_TIMESTAMP_OFFSET = 14;
  private static final int OPTION_INTERFACE_DROPS = 5;
  private static final int OPTION_OS_DROPS = 7;
  private static final int MAX_INTERFACES = 65_536;

  /** The largest timestamp of the pcap format, in the year 2106. */
  private static final long MAX_TIMESTAMP_MICROS = (1L << 32) * 1_000_000;

  private static final class CaptureInterface {
    private int linkType;
    private long snapLength;
    private double microsPerTick;
    private double offsetMicros;
    private long droppedPacketCount;
  }

  private final CaptureBuffer buffer;
  private final List<CaptureInterface> interfaces = new ArrayList<>();
  private int blockBytes;
  private long timestampMicros;
  private long droppedPacketCount;

  PcapngBlockParser(CaptureBuffer buffer) {
    this.buffer = buffer;
  }

  /** Buffers the block whose first {@code MIN_BLOCK_BYTES} are buffered; false if it is cut off. */
  boolean fillBlock() throws IOException {
    if (buffer.getInt(0) == SECTION_HEADER) {
      boolean isBigEndian = buffer.getBigEndianInt(8) == BYTE_ORDER_MAGIC;
      buffer.setByteOrder(isBigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      interfaces.clear();
    }
    long length = buffer.getUnsignedInt(4);
    if (length < MIN_BLOCK_BYTES || length > CaptureBuffer.MAX_RECORD_BYTES || length % 4 != 0) {
      throw buffer.createCorruptionError("a block has a length of " + length + " bytes");
    }
    blockBytes = (int) length;
    return buffer.fill(blockBytes);
  }

  /** Consumes the buffered block. Returns null unless it holds a packet. */
  @Nullable Packet parseBlock() {
    if (buffer.getInt(blockBytes - 4) != blockBytes) {
      throw buffer.createCorruptionError("the two lengths of a block differ");
    }
    Packet packet = null;
    switch (buffer.getInt(0)) {
      case ENHANCED_PACKET -> packet = parseEnhancedPacket();
      case SIMPLE_PACKET -> packet = parseSimplePacket();
      case INTERFACE_DESCRIPTION -> parseInterface();
      case INTERFACE_STATISTICS -> parseStatistics();
      default -> {}
    }
    buffer.advance(blockBytes);
    return packet;
  }

  long getDroppedPacketCount() {
    return droppedPacketCount;
  }

  private Packet parseEnhancedPacket() {
    requireBodyEnd(28);
    CaptureInterface source = getInterface(buffer.getUnsignedInt(8));
    double ticks = 0x1p32 * buffer.getUnsignedInt(12) + buffer.getUnsignedInt(16);
    timestampMicros =
        Math.clamp(
            Math.round(ticks * source.microsPerTick + source.offsetMicros),
            0,
            MAX_TIMESTAMP_MICROS);
    requireBodyEnd(28 + buffer.getUnsignedInt(20));
    return buffer.createPacket(
        source.linkType, timestampMicros, 28, buffer.getInt(20), buffer.getUnsignedInt(24));
  }

  /** A simple packet has no timestamp, and takes that of the previous packet. */
  private Packet parseSimplePacket() {
    requireBodyEnd(12);
    CaptureInterface source = getInterface(0);
    long length = buffer.getUnsignedInt(8);
    long capturedLength = source.snapLength == 0 ? length : Math.min(length, source.snapLength);
    requireBodyEnd(12 + capturedLength);
    return buffer.createPacket(source.linkType, timestampMicros, 12, (int) capturedLength, length);
  }

  private void parseInterface() {
    requireBodyEnd(16);
    if (interfaces.size() == MAX_INTERFACES) {
      throw buffer.createCorruptionError("a section has over " + MAX_INTERFACES + " interfaces");
    }
    var addedInterface = new CaptureInterface();
    addedInterface.linkType = buffer.getShort(8);
    addedInterface.snapLength = buffer.getUnsignedInt(12);
    int resolutionOffset = findOption(16, OPTION_TIMESTAMP_RESOLUTION, 1);
    int resolution = resolutionOffset < 0 ? 6 : buffer.getByte(resolutionOffset);
    addedInterface.microsPerTick = 1e6 / Math.pow(resolution < 0x80 ? 10 : 2, resolution & 0x7F);
    addedInterface.offsetMicros = 1e6 * getLongOption(16, OPTION_TIMESTAMP_OFFSET);
    interfaces.add(addedInterface);
  }

  /** An interface's counters are cumulative, and may be written several times. */
  private void parseStatistics() {
    requireBodyEnd(20);
    CaptureInterface source = getInterface(buffer.getUnsignedInt(8));
    long total =
        SaturatingMath.add(
            Math.max(0, getLongOption(20, OPTION_INTERFACE_DROPS)),
            Math.max(0, getLongOption(20, OPTION_OS_DROPS)));
    droppedPacketCount =
        SaturatingMath.add(droppedPacketCount, Math.max(0, total - source.droppedPacketCount));
    source.droppedPacketCount = total;
  }

  private long getLongOption(int optionsOffset, int code) {
    int valueOffset = findOption(optionsOffset, code, Long.BYTES);
    return valueOffset < 0 ? 0 : buffer.getLong(valueOffset);
  }

  /** Returns the offset of the value of the option with that code and length, or -1. */
  private int findOption(int optionsOffset, int code, int valueLength) {
    int offset = optionsOffset;
    while (offset + 4 + valueLength <= blockBytes - 4 && buffer.getShort(offset) != 0) {
      int length = buffer.getShort(offset + 2);
      if (buffer.getShort(offset) == code && length == valueLength) {
        return offset + 4;
      }
      offset += 4 + Math.ceilDiv(length, 4) * 4;
    }
    return -1;
  }

  private CaptureInterface getInterface(long index) {
    if (index >= interfaces.size()) {
      throw buffer.createCorruptionError("a block refers to the undefined interface " + index);
    }
    return interfaces.get((int) index);
  }

  private void requireBodyEnd(long endOffset) {
    if (endOffset > blockBytes - 4) {
      throw buffer.createCorruptionError("a block is shorter than its contents");
    }
  }
}
