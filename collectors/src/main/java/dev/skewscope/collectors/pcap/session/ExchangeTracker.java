package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpSegment;
import org.jspecify.annotations.Nullable;

/**
 * Holds one connection's commands until they can be emitted: until their replies have arrived, and
 * both the request framing and the pairing are verified.
 *
 * <p>Pairing that starts in mid-stream could be offset by replies that were still outstanding. It
 * is verified by round trips after which each request has had exactly one reply.
 */
final class ExchangeTracker {
  private static final int MIN_VERIFICATION_ROUNDS = 3;
  private static final int MAX_VERIFICATION_ROUNDS = 200;

  private final SessionContext context;
  private final CommandEmitter emitter;
  private final ExchangeQueue unverifiedQueue = new ExchangeQueue();

  /** Null while replies cannot be paired. */
  private @Nullable ReplyMatcher matcher;

  private boolean isFramingVerified;
  private int remainingRounds;
  private int requiredRounds = MIN_VERIFICATION_ROUNDS;

  ExchangeTracker(SessionContext context, CommandEmitter emitter) {
    this.context = context;
    this.emitter = emitter;
  }

  /** Call before any data of a connection whose handshake was captured. */
  void startFromHandshake() {
    isFramingVerified = true;
    matcher = new ReplyMatcher(context, this::completeExchange);
  }

  /** Call when a request starts after the client has received all that the server sent. */
  void beginRoundTrip() {
    if (matcher == null) {
      matcher = new ReplyMatcher(context, this::completeExchange);
      remainingRounds = requiredRounds;
    } else if (remainingRounds > 0 && matcher.isIdle()) {
      remainingRounds--;
      emitVerifiedExchanges();
    }
  }

  void addRequest(Exchange request) {
    if (matcher == null) {
      completeExchange(request);
    } else {
      matcher.addRequest(request);
    }
  }

  void addReplies(TcpSegment segment) {
    if (matcher != null && !matcher.addReplies(segment)) {
      unverifiedQueue.clearReplies();
      requiredRounds = Math.min(MAX_VERIFICATION_ROUNDS, 2 * requiredRounds);
      stopPairing();
    }
  }

  void skipReplyBytes(long byteCount) {
    if (matcher != null && !matcher.skipBytes(byteCount)) {
      stopPairing();
    }
  }

  /** Completes the outstanding requests without replies. */
  void stopPairing() {
    if (matcher != null) {
      if (remainingRounds > 0 && !matcher.isIdle()) {
        unverifiedQueue.clearReplies();
      }
      matcher.flush();
    }
    matcher = null;
    remainingRounds = 0;
    emitVerifiedExchanges();
  }

  void setFramingVerified(boolean isVerified) {
    isFramingVerified = isVerified;
    emitVerifiedExchanges();
  }

  /** Drops all requests. The framing must not be verified. */
  void discardRequests() {
    stopPairing();
    unverifiedQueue.drainTo(context::release);
  }

  private void completeExchange(Exchange exchange) {
    unverifiedQueue.add(exchange);
    emitVerifiedExchanges();
  }

  private void emitVerifiedExchanges() {
    if (isFramingVerified && remainingRounds == 0) {
      for (Exchange exchange = unverifiedQueue.poll();
          exchange != null;
          exchange = unverifiedQueue.poll()) {
        emitter.emitCommand(exchange);
      }
    }
  }
}
