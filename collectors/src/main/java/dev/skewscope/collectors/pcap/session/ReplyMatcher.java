package dev.skewscope.collectors.pcap.session;

import dev.skewscope.collectors.pcap.packet.TcpSegment;
import dev.skewscope.model.redis.ArgumentBuffer;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.CommandReply.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pairs one connection's replies with its requests, by their order. It must be created when no
 * request is outstanding, and be discarded after its first failure.
 */
final class ReplyMatcher implements ReplyParser.ValueListener {
  private static final List<String> MESSAGE_KINDS = List.of("message", "pmessage", "smessage");
  private static final List<String> SUBSCRIPTION_KINDS =
      List.of(
          "subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe");

  private final SessionContext context;
  private final Consumer<Exchange> consumer;
  private final ReplyParser parser = new ReplyParser(this);
  private final ExchangeQueue unansweredQueue = new ExchangeQueue();

  /** The commands that the server answered with QUEUED. */
  private final ExchangeQueue transaction = new ExchangeQueue();

  /** The command of {@code transaction} whose element of the EXEC reply is being parsed. */
  private @Nullable Exchange executingExchange;

  private @Nullable List<CommandReply> keyReplies;

  /** The first element of the reply being parsed, if that is a pub/sub frame. */
  private @Nullable String pubSubKind;

  private long elementCount;
  private int confirmationCount;
  private boolean isSubscribed;
  private long timestampMicros;
  private int acknowledgment;

  /** {@code consumer} receives the commands in the order in which the server executed them. */
  ReplyMatcher(SessionContext context, Consumer<Exchange> consumer) {
    this.context = context;
    this.consumer = consumer;
  }

  void addRequest(Exchange request) {
    unansweredQueue.add(request);
    completeSilentRequests();
  }

  /** Returns false if the replies are invalid, or cannot belong to the requests. */
  boolean addReplies(TcpSegment segment) {
    timestampMicros = segment.timestampMicros();
    acknowledgment = segment.acknowledgment();
    return parser.parse(segment.buffer(), segment.offset(), segment.getEndOffset());
  }

  /** Returns false if the missing bytes make further pairing impossible. */
  boolean skipBytes(long byteCount) {
    return parser.skipBytes(byteCount);
  }

  /** Whether every request has its reply. */
  boolean isIdle() {
    return unansweredQueue.isEmpty() && parser.isAtBoundary();
  }

  /** Passes on the remaining requests, without replies. */
  void flush() {
    transaction.clearReplies();
    transaction.drainTo(consumer);
    unansweredQueue.drainTo(consumer);
  }

  @Override
  public void onValue(int depth, long index, Kind kind, long bytes) {
    Exchange request = unansweredQueue.peek();
    if (depth == 0) {
      endReply(request, kind, bytes);
      keyReplies = null;
      pubSubKind = null;
      elementCount = 0;
      executingExchange = transaction.peek();
      return;
    } else if (depth == 1 && index == 0) {
      pubSubKind = findPubSubKind(request);
    }
    if (request == null || pubSubKind != null || parser.getReplyType() != '*') {
      return;
    }
    if (request.spec.command().role() != CommandId.Role.EXEC) {
      addKeyReply(depth == 1 ? request : null, kind, bytes);
    } else if (depth == 2) {
      addKeyReply(executingExchange, kind, bytes);
    } else if (depth == 1) {
      elementCount++;
      Exchange queuedExchange = executingExchange;
      if (queuedExchange != null) {
        queuedExchange.reply = createReply(kind, bytes, -1);
        executingExchange = queuedExchange.next;
      }
    }
  }

  /** In RESP2 a pub/sub frame is an ordinary array, so the connection's state must tell. */
  private @Nullable String findPubSubKind(@Nullable Exchange request) {
    boolean mayBePubSub =
        isSubscribed
            || parser.getReplyType() == '>'
            || request == null
            || request.getName().endsWith("SUBSCRIBE")
            || request.getName().equals("PING");
    if (!mayBePubSub) {
      return null;
    }
    for (List<String> kinds : List.of(MESSAGE_KINDS, SUBSCRIPTION_KINDS)) {
      for (String kind : kinds) {
        if (parser.startsWithWord(kind)) {
          return kind;
        }
      }
    }
    return null;
  }

  private void addKeyReply(@Nullable Exchange request, Kind kind, long bytes) {
    if (request != null
        && (request.getName().equals("MGET") || request.getName().equals("JSON.MGET"))) {
      List<CommandReply> replies = keyReplies == null ? new ArrayList<>() : keyReplies;
      keyReplies = replies;
      if (replies.size()
          < Math.min(request.arguments.getCount(), ArgumentBuffer.MAX_BUFFERED_INDEX)) {
        replies.add(new CommandReply(kind, bytes, -1, null, List.of()));
      }
    }
  }

  private void endReply(@Nullable Exchange request, Kind kind, long bytes) {
    if (pubSubKind != null) {
      endPubSubFrame(request, pubSubKind, bytes);
    } else if (parser.getReplyType() == '>') {
      // Another push, such as an invalidation, answers no request.
      return;
    } else if (request == null || acknowledgment - request.endSequence < 0) {
      // The server had not received the request when it sent this reply.
      parser.stop();
    } else if (parser.getReplyType() == '+' && parser.startsWithWord("QUEUED")) {
      unansweredQueue.poll();
      transaction.add(request);
      completeSilentRequests();
    } else {
      endTransaction(request, kind);
      isSubscribed &= !request.getName().equals("RESET");
      completeRequest(request, kind, bytes);
    }
  }

  /** The server confirms each channel of a subscription command separately. */
  private void endPubSubFrame(@Nullable Exchange request, String kind, long bytes) {
    if (MESSAGE_KINDS.contains(kind)) {
      return;
    }
    // The last element is the number of remaining subscriptions.
    isSubscribed = parser.getReplyType() == '*' && !parser.startsWithWord("0");
    if (request != null
        && request.getName().equals(kind.toUpperCase(Locale.ROOT))
        && ++confirmationCount >= request.arguments.getCount() - 1) {
      completeRequest(request, Kind.VALUE, bytes * confirmationCount);
    }
  }

  /** Queued commands count only if EXEC ran them, as in the server's commandstats. */
  private void endTransaction(Exchange request, Kind kind) {
    switch (request.getName()) {
      case "EXEC" -> {
        // With fewer commands than replies, the transaction began before the capture.
        if (elementCount != transaction.computeSize()) {
          transaction.clearReplies();
        }
        transaction.drainTo(kind == Kind.VALUE ? consumer : context::release);
      }
      case "DISCARD", "RESET" -> transaction.drainTo(context::release);
      default -> {}
    }
  }

  private void completeRequest(Exchange request, Kind kind, long bytes) {
    request.reply =
        createReply(kind, bytes, Math.max(0, timestampMicros - request.timestampMicros));
    confirmationCount = 0;
    unansweredQueue.poll();
    consumer.accept(request);
    completeSilentRequests();
  }

  private void completeSilentRequests() {
    for (Exchange request = unansweredQueue.peek();
        request != null && !request.expectsReply;
        request = unansweredQueue.peek()) {
      unansweredQueue.poll();
      consumer.accept(request);
    }
  }

  private CommandReply createReply(Kind kind, long bytes, long latencyMicros) {
    List<CommandReply> parts = keyReplies == null ? List.of() : keyReplies;
    keyReplies = null;
    return new CommandReply(
        kind, bytes, latencyMicros, kind == Kind.ERROR ? parser.getErrorCode() : null, parts);
  }
}
