package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.collectors.pcap.packet.TcpSegment;

/**
 * Reassembles both directions of a connection, and delivers them to its session in causal order.
 *
 * <p>A reply is held until the requests that it acknowledges have been delivered.
 */
final class TcpConnection {
  final TcpEndpoint client;
  final RespSession session;

  private final SessionContext context;
  private final TcpStream requests = new TcpStream();
  private final TcpStream replies = new TcpStream();
  private boolean hasHandshake;
  private int initialSequence;

  TcpConnection(SessionContext context, TcpEndpoint client, TcpEndpoint server) {
    this.context = context;
    this.client = client;
    session = new RespSession(context, client, server);
  }

  /** {@code sequence} is that of the client's first payload byte. */
  void startFromHandshake(int sequence) {
    hasHandshake = true;
    initialSequence = sequence;
    requests.startAt(sequence);
    session.startFromHandshake();
  }

  /** 0 without a handshake. */
  int getInitialSequence() {
    return initialSequence;
  }

  boolean hasHandshake() {
    return hasHandshake;
  }

  /** Whether {@code segment} belongs to a later connection between the same endpoints. */
  boolean isSupersededBy(TcpSegment segment) {
    if (segment.hasFlag(TcpSegment.SYN)) {
      return !hasHandshake || segment.getClientInitialSequence() != initialSequence;
    }
    TcpStream stream = segment.source().equals(client) ? requests : replies;
    return segment.length() > 0 && !session.isIgnored() && !stream.isInWindow(segment.sequence());
  }

  boolean isClosed() {
    return requests.isFinished && (replies.isFinished || !replies.hasSegments);
  }

  void addSegment(TcpSegment segment) {
    boolean isRequest = segment.source().equals(client);
    TcpStream stream = isRequest ? requests : replies;
    stream.hasSegments = true;
    stream.isFinished |= segment.hasFlag(TcpSegment.FIN);
    if (segment.length() > 0 || segment.hasFlag(TcpSegment.SYN)) {
      stream.startAt(segment.sequence());
    }
    if (segment.hasFlag(TcpSegment.ACK) && isRequest) {
      acknowledgeReplies(segment.acknowledgment());
    } else if (segment.hasFlag(TcpSegment.ACK) && requests.isStarted) {
      requests.acknowledge(segment.acknowledgment());
    }
    if (segment.length() > 0 && !session.isIgnored()) {
      if (stream.peekSegment() == null && isDeliverable(segment, isRequest)) {
        deliverSegment(segment, isRequest);
      } else {
        stream.holdSegment(segment, context);
      }
    }
    deliverBufferedSegments(requests.isOverLimit() || replies.isOverLimit());
  }

  /** Delivers all held segments, and emits all retained commands. */
  void flush() {
    deliverBufferedSegments(true);
    if (requests.isStarted && !session.isIgnored()) {
      // The last acknowledged sequence number can be that of a FIN.
      int missingBytes = requests.acknowledged - requests.nextSequence;
      if (missingBytes > 1) {
        skipGap(true, 0, missingBytes);
      }
    }
    session.flush();
  }

  private void acknowledgeReplies(int acknowledgment) {
    replies.startAt(acknowledgment);
    replies.acknowledge(acknowledgment);
    if (!replies.hasSegments && replies.acknowledged != replies.nextSequence) {
      // The capture has only the client's direction so far.
      session.stopPairing();
    }
  }

  private boolean isDeliverable(TcpSegment segment, boolean isRequest) {
    if (isRequest) {
      return segment.sequence() - requests.nextSequence <= 0;
    }
    // A FIN takes one sequence number.
    return segment.sequence() - replies.nextSequence <= 0
        && (!requests.isStarted || segment.acknowledgment() - requests.nextSequence <= 1);
  }

  private void deliverBufferedSegments(boolean force) {
    boolean hasProgress = true;
    while (hasProgress) {
      hasProgress =
          advanceStream(false, force, false)
              || advanceStream(true, force, force)
              || (force && advanceStream(false, true, true));
    }
  }

  /**
   * Delivers the first held segment, or skips the gap before it. Returns false if neither. {@code
   * force} disregards the acknowledgments.
   */
  private boolean advanceStream(boolean isRequest, boolean isFlushing, boolean force) {
    TcpStream stream = isRequest ? requests : replies;
    TcpSegment segment = stream.peekSegment();
    if (segment == null) {
      return false;
    }
    int missingBytes = segment.sequence() - stream.nextSequence;
    if (missingBytes > 0) {
      int gapBytes =
          force ? missingBytes : Math.min(missingBytes, stream.countLostBytes(isFlushing));
      if (gapBytes > 0) {
        skipGap(isRequest, segment.timestampMicros(), gapBytes);
      }
      return gapBytes > 0;
    } else if (force || isDeliverable(segment, isRequest)) {
      stream.removeSegment(context);
      deliverSegment(segment, isRequest);
      return true;
    }
    return false;
  }

  private void deliverSegment(TcpSegment segment, boolean isRequest) {
    TcpStream stream = isRequest ? requests : replies;
    int overlap = stream.nextSequence - segment.sequence();
    if (overlap >= segment.length()) {
      context.duplicateSegmentCount += session.isServerKnown() ? 1 : 0;
      return;
    }
    TcpSegment data = overlap == 0 ? segment : segment.dropPrefix(overlap);
    stream.nextSequence += data.capturedLength();
    if (data.capturedLength() > 0 && !session.isIgnored()) {
      if (isRequest) {
        session.addRequestData(data);
      } else {
        session.addReplyData(data);
      }
    }
    if (data.length() > data.capturedLength()) {
      skipBytes(isRequest, data.timestampMicros(), data.length() - data.capturedLength());
    }
  }

  private void skipGap(boolean isRequest, long timestampMicros, int byteCount) {
    context.gapCount += session.isServerKnown() && !session.isIgnored() ? 1 : 0;
    skipBytes(isRequest, timestampMicros, byteCount);
  }

  private void skipBytes(boolean isRequest, long timestampMicros, int byteCount) {
    (isRequest ? requests : replies).nextSequence += byteCount;
    if (session.isIgnored()) {
      return;
    }
    if (isRequest) {
      session.skipRequestBytes(timestampMicros, byteCount);
    } else {
      session.skipReplyBytes(byteCount);
    }
  }
}
