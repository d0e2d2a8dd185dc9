package dev.skewscope.collectors.pcap.packet;

import java.util.Arrays;

/**
 * One TCP segment. The reader reuses {@code buffer}, so a consumer must {@link #copy} a segment
 * that it retains.
 *
 * @param sequence the sequence number of the first payload byte, which in a SYN follows the flag
 * @param offset the index of the payload in {@code buffer}
 * @param capturedLength the payload bytes in {@code buffer}
 * @param length the payload bytes on the wire; above {@code capturedLength} in a truncated packet
 */
@SuppressWarnings("ArrayRecordComponent") // A view of the read buffer; segments are not compared.
public record TcpSegment(
    long timestampMicros,
    TcpEndpoint source,
    TcpEndpoint destination,
    int sequence,
    int acknowledgment,
    int flags,
    byte[] buffer,
    int offset,
    int capturedLength,
    int length) {
  public static final int FIN = 0x01;
  public static final int SYN = 0x02;
  public static final int RST = 0x04;
  public static final int ACK = 0x10;

  /** Whether any flag of {@code mask} is set. */
  public boolean hasFlag(int mask) {
    return (flags & mask) != 0;
  }

  /** For a SYN of either direction, the sequence number of the client's first payload byte. */
  public int getClientInitialSequence() {
    return hasFlag(ACK) ? acknowledgment : sequence;
  }

  /** The index in {@code buffer} after the captured payload. */
  public int getEndOffset() {
    return offset + capturedLength;
  }

  public TcpSegment copy() {
    return withPayload(0, Arrays.copyOfRange(buffer, offset, getEndOffset()), 0, capturedLength);
  }

  /** Returns this segment without its first {@code byteCount} payload bytes. */
  public TcpSegment dropPrefix(int byteCount) {
    int capturedCount = Math.min(byteCount, capturedLength);
    return withPayload(byteCount, buffer, offset + capturedCount, capturedLength - capturedCount);
  }

  private TcpSegment withPayload(int droppedBytes, byte[] bytes, int start, int byteCount) {
    return new TcpSegment(
        timestampMicros,
        source,
        destination,
        sequence + droppedBytes,
        acknowledgment,
        flags,
        bytes,
        start,
        byteCount,
        length - droppedBytes);
  }
}
