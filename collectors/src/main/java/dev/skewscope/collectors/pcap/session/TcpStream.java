package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpSegment;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a TCP connection: its position, and the segments that cannot be delivered yet.
 */
final class TcpStream {
  /** Above any receive window, so a segment at this distance belongs to another connection. */
  private static final int MAX_SEQUENCE_DISTANCE = 1 << 28;

  private static final int MAX_BUFFERED_BYTES = 8 << 20;
  private static final int REORDER_SEGMENTS = 16;
  private static final int SEGMENT_OVERHEAD_BYTES = 160;

  /** Sequence numbers wrap around, so they are compared by their difference. */
  private static final Comparator<TcpSegment> SEQUENCE_ORDER =
      (first, second) -> Integer.signum(first.sequence() - second.sequence());

  boolean isStarted;
  boolean hasSegments;
  boolean isFinished;

  /** The sequence number of the first byte that has not been delivered. */
  int nextSequence;

  /** The highest acknowledgment of this stream by its receiver. */
  int acknowledged;

  private @Nullable PriorityQueue<TcpSegment> outOfOrderSegments;
  private int bufferedBytes;

  void startAt(int sequence) {
    if (!isStarted) {
      isStarted = true;
      nextSequence = sequence;
      acknowledged = sequence;
    }
  }

  void acknowledge(int acknowledgment) {
    if (acknowledgment - acknowledged > 0 && isInWindow(acknowledgment)) {
      acknowledged = acknowledgment;
    }
  }

  boolean isInWindow(int sequence) {
    return !isStarted || Math.abs((long) (sequence - nextSequence)) < MAX_SEQUENCE_DISTANCE;
  }

  void holdSegment(TcpSegment segment, SessionContext context) {
    if (outOfOrderSegments == null) {
      outOfOrderSegments = new PriorityQueue<>(SEQUENCE_ORDER);
    }
    outOfOrderSegments.add(segment.copy());
    addBufferedBytes(segment.capturedLength() + SEGMENT_OVERHEAD_BYTES, context);
  }

  /** The held segment with the lowest sequence number. */
  @Nullable TcpSegment peekSegment() {
    return outOfOrderSegments == null ? null : outOfOrderSegments.peek();
  }

  void removeSegment(SessionContext context) {
    if (outOfOrderSegments != null) {
      addBufferedBytes(
          -outOfOrderSegments.remove().capturedLength() - SEGMENT_OVERHEAD_BYTES, context);
      outOfOrderSegments = outOfOrderSegments.isEmpty() ? null : outOfOrderSegments;
    }
  }

  /**
   * How many missing bytes can be given up. Acknowledged bytes will not be retransmitted, but a
   * mirror or a multi-queue card can still deliver them a few segments late.
   */
  int countLostBytes(boolean isFlushing) {
    return isFlushing
            || (outOfOrderSegments != null && outOfOrderSegments.size() >= REORDER_SEGMENTS)
        ? acknowledged - nextSequence
        : 0;
  }

  boolean isOverLimit() {
    return bufferedBytes > MAX_BUFFERED_BYTES;
  }

  private void addBufferedBytes(int byteCount, SessionContext context) {
    bufferedBytes += byteCount;
    context.retainedBytes += byteCount;
  }
}
