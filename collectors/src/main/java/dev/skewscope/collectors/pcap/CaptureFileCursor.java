package dev.skewscope.collectors.pcap;

import dev.skewscope.collectors.aggregate.traffic.TimeCoverage;
import dev.skewscope.collectors.pcap.packet.CaptureFileReader;
import dev.skewscope.collectors.pcap.packet.Packet;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.source.ProgressListener;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * The position in one file of a capture, ordered by the time of its current packet. The file is
 * open only from its first packet to its last, so rotated files are not all buffered at once.
 */
final class CaptureFileCursor implements Comparable<CaptureFileCursor> {
  /** Files with at most this distance are rotations of one capture. */
  static final long MAX_FILE_GAP_MICROS = 10_000_000;

  /** A larger distance between two packets of a file means that another capture was appended. */
  private static final long MAX_PACKET_GAP_MICROS = 3_600_000_000L;

  final int fileIndex;

  /** Null before the first {@link #advance}, and at the end of the file. */
  @Nullable Packet packet;

  boolean isTruncated;
  long droppedPacketCount;

  private final InputFile file;
  private final TimeCoverage coverage = new TimeCoverage();
  private InputStream in = InputStream.nullInputStream();
  private @Nullable CaptureFileReader reader;
  private long startMicros;
  private long currentMicros;

  /** The start of the interval that is not yet in {@code coverage}; -1 if there is none. */
  private long intervalStart = -1;

  private long intervalEnd;

  CaptureFileCursor(InputFile file, int fileIndex) {
    this.file = file;
    this.fileIndex = fileIndex;
  }

  /** Reads the time of the first packet, and closes the file again. A pipe cannot be reopened. */
  void peekStartTime() {
    if (file.getSize() > 0) {
      advance(ProgressListener.NONE);
      startMicros = currentMicros;
      close();
    }
  }

  /** Moves to the next packet. Returns false, and closes the file, if there is none. */
  boolean advance(ProgressListener progress) {
    try {
      if (reader == null) {
        in = file.open(progress);
        reader = new CaptureFileReader(file.getDisplayName(), in);
      }
      packet = reader.readPacket();
    } catch (IOException e) {
      throw file.createReadException("capture", e);
    }
    if (packet == null) {
      isTruncated = reader.isTruncated();
      droppedPacketCount = reader.getDroppedPacketCount();
      close();
      return false;
    }
    currentMicros = packet.timestampMicros();
    return true;
  }

  void close() {
    reader = null;
    packet = null;
    try {
      in.close();
    } catch (IOException e) {
      throw file.createReadException("capture", e);
    }
    in = InputStream.nullInputStream();
  }

  /** Adds the time of the current packet to the coverage. */
  void extendCoverage() {
    if (intervalStart < 0
        || currentMicros < intervalStart - MAX_FILE_GAP_MICROS
        || currentMicros > intervalEnd + MAX_PACKET_GAP_MICROS) {
      finishCoverage();
      intervalStart = currentMicros;
      intervalEnd = currentMicros;
    }
    intervalStart = Math.min(intervalStart, currentMicros);
    intervalEnd = Math.max(intervalEnd, currentMicros);
  }

  /** Ends the current interval, and returns the time that the packets so far cover. */
  TimeCoverage finishCoverage() {
    if (intervalStart >= 0) {
      coverage.addInterval(intervalStart, intervalEnd, 0);
    }
    intervalStart = -1;
    return coverage;
  }

  @Override
  public int compareTo(CaptureFileCursor other) {
    int order = Long.compare(currentMicros, other.currentMicros);
    order = order != 0 ? order : Long.compare(startMicros, other.startMicros);
    return order != 0 ? order : Integer.compare(fileIndex, other.fileIndex);
  }
}
