package dev.skewscope.collectors.pcap.packet;

import dev.skewscope.model.error.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Reads the packets of a pcap or pcapng stream, or of several that were concatenated. */
public final class CaptureFileReader {
  private static final int MICROSECOND_MAGIC = 0xA1B2C3D4;
  private static final int NANOSECOND_MAGIC = 0xA1B23C4D;
  private static final int FILE_HEADER_BYTES = 24;
  private static final int RECORD_HEADER_BYTES = 16;

  private final CaptureBuffer buffer;
  private final PcapngBlockParser blockParser;
  private boolean isPcapng;
  private boolean hasNanoseconds;
  private int linkType;

  /** {@code inputName} is for error messages. */
  public CaptureFileReader(String inputName, InputStream in) throws IOException {
    buffer = new CaptureBuffer(inputName, in);
    blockParser = new PcapngBlockParser(buffer);
    if (!buffer.fill(1)) {
      throw new BadInputException(inputName + " is empty.");
    }
    int magic = buffer.fill(Integer.BYTES) ? buffer.getBigEndianInt(0) : 0;
    if (magic != PcapngBlockParser.SECTION_HEADER && !isPcapHeader(magic)) {
      throw new BadInputException(
          inputName
              + " is neither pcap nor pcapng. tcpdump writes a capture only with -w FILE, or"
              + " with -w - into a pipe.");
    }
  }

  /** Returns the next packet, or null at the end of input. */
  public @Nullable Packet readPacket() throws IOException {
    while (buffer.fill(PcapngBlockParser.MIN_BLOCK_BYTES)) {
      int magic = buffer.getBigEndianInt(0);
      isPcapng |= magic == PcapngBlockParser.SECTION_HEADER;
      if (isPcapHeader(magic)) {
        if (!buffer.fill(FILE_HEADER_BYTES)) {
          return null;
        }
        parseFileHeader(magic);
      } else if (!isPcapng) {
        return readRecord();
      } else if (!blockParser.fillBlock()) {
        return null;
      } else {
        Packet packet = blockParser.parseBlock();
        if (packet != null) {
          return packet;
        }
      }
    }
    return null;
  }

  /** Whether the input ended inside a packet, as it does when tcpdump is killed. */
  public boolean isTruncated() {
    return buffer.isTruncated();
  }

  /** The packets that the capturing host dropped. Only pcapng records them. */
  public long getDroppedPacketCount() {
    return blockParser.getDroppedPacketCount();
  }

  private void parseFileHeader(int magic) {
    isPcapng = false;
    buffer.setByteOrder(isPcapMagic(magic) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    hasNanoseconds = buffer.getInt(0) == NANOSECOND_MAGIC;
    // The high bits describe the frame check sequence.
    linkType = buffer.getInt(20) & 0xFFFF;
    buffer.advance(FILE_HEADER_BYTES);
  }

  private @Nullable Packet readRecord() throws IOException {
    long capturedLength = buffer.getUnsignedInt(8);
    if (capturedLength > CaptureBuffer.MAX_RECORD_BYTES) {
      throw buffer.createCorruptionError("a packet has a length of " + capturedLength + " bytes");
    }
    int recordBytes = RECORD_HEADER_BYTES + (int) capturedLength;
    if (!buffer.fill(recordBytes)) {
      return null;
    }
    long fraction = buffer.getUnsignedInt(4);
    Packet packet =
        buffer.createPacket(
            linkType,
            buffer.getUnsignedInt(0) * 1_000_000 + (hasNanoseconds ? fraction / 1000 : fraction),
            RECORD_HEADER_BYTES,
            (int) capturedLength,
            buffer.getUnsignedInt(12));
    buffer.advance(recordBytes);
    return packet;
  }

  private static boolean isPcapHeader(int magic) {
    return isPcapMagic(magic) || isPcapMagic(Integer.reverseBytes(magic));
  }

  private static boolean isPcapMagic(int magic) {
    return magic == MICROSECOND_MAGIC || magic == NANOSECOND_MAGIC;
  }
}
