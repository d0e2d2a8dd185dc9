package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpEndpoint;
import dev.skewscope.collectors.pcap.packet.TcpSegment;
import dev.skewscope.model.redis.ArgumentBuffer;

/**
 * Frames the requests in one connection's reassembled streams.
 *
 * <p>Without the handshake, and after a gap, a request's start must be searched for. A value can
 * hold RESP too, so commands from a candidate start are tentative. A server does not answer inside
 * a value: they count once the server has answered and the client has begun another request.
 */
final class RespSession {
  /** Answers that verify a stream whose segments never start with a request. */
  private static final int UNALIGNED_VERIFICATION_ANSWERS = 8;

  private enum Framing {
    SEARCHING,
    /**
     * Tentative, from an arbitrary offset. Commands before the server's next answer are dropped.
     */
    CANDIDATE_ANYWHERE,
    /** Tentative, from the first captured byte or from a verified end of a value. */
    CANDIDATE_AT_START,
    /** Tentative, from the first byte after the server answered all that it had received. */
    CANDIDATE_AFTER_ANSWER,
    VERIFIED,
    /** Not client traffic: another protocol, a replication link or MONITOR. */
    IGNORED
  }

  private final SessionContext context;
  private final CommandEmitter emitter;
  private final ExchangeTracker tracker;
  private final RequestParser parser;
  private Framing framing = Framing.SEARCHING;
  private boolean hasRequestData;
  private boolean hasReplyData;
  private boolean hasRequestGap;
  private boolean repliesOff;
  private boolean skipsNextReply;
  private int answerCount;
  private int candidateSequence;

  // The sequence number after each stream's last byte, and the acknowledgment sent with that byte.
  private int requestEnd;
  private int requestAcknowledgment;
  private int replyEnd;
  private int replyAcknowledgment;

  RespSession(SessionContext context, TcpEndpoint client, TcpEndpoint server) {
    this.context = context;
    emitter = new CommandEmitter(context, client, server);
    tracker = new ExchangeTracker(context, emitter);
    parser = new RequestParser(context);
  }

  void startFromHandshake() {
    framing = Framing.VERIFIED;
    emitter.isNewConnection = true;
    tracker.startFromHandshake();
  }

  boolean isIgnored() {
    return framing == Framing.IGNORED;
  }

  /** Whether the connection is known to carry commands in the assumed direction. */
  boolean hasCommands() {
    return emitter.hasEmitted() || (framing == Framing.VERIFIED && hasRequestData);
  }

  boolean hasEmitted() {
    return emitter.hasEmitted();
  }

  boolean isServerKnown() {
    return emitter.isServerKnown();
  }

  void addRequestData(TcpSegment segment) {
    boolean isAnswered = hasRequestData && segment.acknowledgment() != requestAcknowledgment;
    boolean isAfterAnswer =
        hasReplyData ? replyAcknowledgment == segment.sequence() : isAnswered && !hasRequestGap;
    if (isTentative() && isAnswered) {
      verifyCandidate(segment, isAfterAnswer);
    }
    if (framing == Framing.SEARCHING && PayloadClassifier.findCommandName(segment) != null) {
      framing =
          isAfterAnswer
              ? Framing.CANDIDATE_AFTER_ANSWER
              : hasRequestData ? Framing.CANDIDATE_ANYWHERE : Framing.CANDIDATE_AT_START;
      candidateSequence = segment.sequence();
      answerCount = 0;
    }
    boolean isQuiescent =
        hasReplyData ? isAfterAnswer && segment.acknowledgment() == replyEnd : !hasRequestData;
    if (isQuiescent && framing != Framing.SEARCHING && parser.isAtBoundary()) {
      tracker.beginRoundTrip();
    }
    hasRequestData = true;
    requestAcknowledgment = segment.acknowledgment();
    requestEnd = segment.sequence() + segment.capturedLength();
    emitter.requestBytes += segment.capturedLength();
    parseRequests(segment);
  }

  void skipRequestBytes(long timestampMicros, int byteCount) {
    emitter.requestBytes += byteCount;
    if (framing != Framing.SEARCHING && parser.skipBytes(byteCount)) {
      requestEnd += byteCount;
      Exchange request = parser.takeRequest();
      if (request != null) {
        addRequest(request, timestampMicros, requestEnd);
      }
      return;
    }
    endFraming(false);
    requestEnd += byteCount;
    hasRequestData = true;
    hasRequestGap = true;
    emitter.unparsedRequestBytes += byteCount;
  }

  void addReplyData(TcpSegment segment) {
    hasReplyData = true;
    replyAcknowledgment = segment.acknowledgment();
    replyEnd = segment.sequence() + segment.capturedLength();
    emitter.replyBytes += segment.capturedLength();
    tracker.addReplies(segment);
  }

  void skipReplyBytes(int byteCount) {
    replyEnd += byteCount;
    emitter.replyBytes += byteCount;
    tracker.skipReplyBytes(byteCount);
  }

  /** Completes the outstanding requests without replies. */
  void stopPairing() {
    tracker.stopPairing();
  }

  /** Emits or drops all that is retained. The connection can continue afterwards. */
  void flush() {
    if (framing == Framing.VERIFIED && parser.isAtBoundary()) {
      tracker.stopPairing();
    } else if (!isIgnored()) {
      endFraming(true);
    }
    if (!isIgnored()) {
      emitter.flushCounts();
    }
  }

  /** Stops analyzing the connection. Commands whose framing is verified still count. */
  void ignoreConnection() {
    restartSearch();
    framing = Framing.IGNORED;
  }

  /** Stops analyzing the connection, and drops the commands that it has not emitted. */
  void discardConnection() {
    tracker.setFramingVerified(false);
    tracker.discardRequests();
    ignoreConnection();
  }

  private boolean isTentative() {
    return framing != Framing.SEARCHING && framing != Framing.VERIFIED && !isIgnored();
  }

  /** {@code segment} is the first since the server sent more data. */
  private void verifyCandidate(TcpSegment segment, boolean isAfterAnswer) {
    boolean startsRequest = PayloadClassifier.findCommandName(segment) != null;
    if (startsRequest && (!parser.isAtBoundary() || framing == Framing.CANDIDATE_ANYWHERE)) {
      boolean keepsPosition = parser.isAtBoundary() && !isAfterAnswer;
      restartSearch();
      framing = keepsPosition ? Framing.CANDIDATE_AT_START : framing;
      candidateSequence = segment.sequence();
    } else if (startsRequest || ++answerCount >= UNALIGNED_VERIFICATION_ANSWERS) {
      framing = Framing.VERIFIED;
      tracker.setFramingVerified(true);
    } else if (framing == Framing.CANDIDATE_ANYWHERE) {
      discardTentativeRequests();
      framing = Framing.CANDIDATE_AT_START;
    }
  }

  /** Keeps the tentative commands that the evidence so far supports, and searches again. */
  private void endFraming(boolean isEndOfStream) {
    boolean isAnswered =
        hasReplyData
            && (isEndOfStream
                ? parser.isAtBoundary() && replyAcknowledgment - requestEnd >= 0
                : replyAcknowledgment - candidateSequence > 0);
    if (framing == Framing.CANDIDATE_AFTER_ANSWER
        || (framing == Framing.CANDIDATE_AT_START && isAnswered)) {
      framing = Framing.VERIFIED;
      tracker.setFramingVerified(true);
    }
    restartSearch();
  }

  private void restartSearch() {
    if (isTentative()) {
      discardTentativeRequests();
    }
    tracker.stopPairing();
    tracker.setFramingVerified(false);
    parser.reset();
    answerCount = 0;
    framing = isIgnored() ? framing : Framing.SEARCHING;
  }

  private void discardTentativeRequests() {
    tracker.discardRequests();
    addUnparsedBytes(requestEnd - candidateSequence);
    candidateSequence = requestEnd;
  }

  /** The rest of a request that began before the capture is not a loss. */
  private void addUnparsedBytes(int byteCount) {
    emitter.unparsedRequestBytes += hasRequestGap ? Math.max(0, byteCount) : 0;
  }

  private void parseRequests(TcpSegment segment) {
    byte[] bytes = segment.buffer();
    int end = segment.getEndOffset();
    int offset = segment.offset();
    while (offset < end && !isIgnored()) {
      if (framing == Framing.SEARCHING) {
        offset = findCandidate(segment, offset);
        continue;
      }
      offset = parser.parse(bytes, offset, end, framing != Framing.VERIFIED);
      int sequence = segment.sequence() + offset - segment.offset();
      Exchange request = parser.takeRequest();
      if (request != null) {
        addRequest(request, segment.timestampMicros(), sequence);
      } else if (parser.hasFailed()) {
        int segmentEnd = requestEnd;
        requestEnd = sequence;
        restartSearch();
        requestEnd = segmentEnd;
      }
    }
  }

  /** Returns the index of the next array header at the start of a line, or the segment's end. */
  private int findCandidate(TcpSegment segment, int from) {
    byte[] bytes = segment.buffer();
    int offset = from;
    while (offset < segment.getEndOffset()
        && (bytes[offset] != '*' || (offset > segment.offset() && bytes[offset - 1] != '\n'))) {
      offset++;
    }
    addUnparsedBytes(offset - from);
    if (offset < segment.getEndOffset()) {
      framing = Framing.CANDIDATE_ANYWHERE;
      candidateSequence = segment.sequence() + offset - segment.offset();
    }
    return offset;
  }

  private void addRequest(Exchange request, long timestampMicros, int endSequence) {
    request.timestampMicros = timestampMicros;
    request.endSequence = endSequence;
    request.fileIndex = context.fileIndex;
    request.expectsReply = !repliesOff && !skipsNextReply;
    skipsNextReply = false;
    switch (request.getName()) {
      case "CLIENT" -> updateReplyMode(request);
      case "RESET" -> {
        repliesOff = false;
        request.expectsReply = true;
      }
      case "REPLCONF", "PSYNC", "SYNC" -> {
        context.release(request);
        ignoreReplicationLink(request.arguments, request.getName().equals("REPLCONF"));
        return;
      }
      default -> {}
    }
    tracker.addRequest(request);
    if (framing == Framing.VERIFIED && request.getName().equals("MONITOR")) {
      ignoreConnection();
    }
  }

  private void updateReplyMode(Exchange request) {
    ArgumentBuffer arguments = request.arguments;
    if (!arguments.equalsIgnoreCase(1, "REPLY") || arguments.getCount() != 3) {
      return;
    }
    if (arguments.equalsIgnoreCase(2, "ON")) {
      repliesOff = false;
      request.expectsReply = true;
    } else if (arguments.equalsIgnoreCase(2, "OFF") || arguments.equalsIgnoreCase(2, "SKIP")) {
      repliesOff |= arguments.equalsIgnoreCase(2, "OFF");
      skipsNextReply = true;
      request.expectsReply = false;
    }
  }

  private void ignoreReplicationLink(ArgumentBuffer arguments, boolean isReplconf) {
    if (framing == Framing.CANDIDATE_ANYWHERE) {
      restartSearch();
      return;
    } else if (isReplconf && arguments.equalsIgnoreCase(1, "LISTENING-PORT")) {
      emitter.emitReplicationLink(arguments.parseCount(2));
    } else if (isReplconf && arguments.equalsIgnoreCase(1, "ACK")) {
      emitter.emitReplicationLink(0);
    }
    ignoreConnection();
  }
}
