package dev.skewscope.collectors.pcap.session;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An intrusive FIFO queue. It is a fifth of an empty ArrayDeque, and each connection has three. */
final class ExchangeQueue {
  private @Nullable Exchange first;
  private @Nullable Exchange last;

  void add(Exchange exchange) {
    if (last == null) {
      first = exchange;
    } else {
      last.next = exchange;
    }
    last = exchange;
  }

  @Nullable Exchange peek() {
    return first;
  }

  @Nullable Exchange poll() {
    Exchange removedExchange = first;
    if (removedExchange != null) {
      first = removedExchange.next;
      last = first == null ? null : last;
      removedExchange.next = null;
    }
    return removedExchange;
  }

  boolean isEmpty() {
    return first == null;
  }

  int computeSize() {
    int size = 0;
    for (Exchange exchange = first; exchange != null; exchange = exchange.next) {
      size++;
    }
    return size;
  }

  void drainTo(Consumer<Exchange> consumer) {
    for (Exchange exchange = poll(); exchange != null; exchange = poll()) {
      consumer.accept(exchange);
    }
  }

  /** Removes the replies of all exchanges, which may have been paired wrongly. */
  void clearReplies() {
    for (Exchange exchange = first; exchange != null; exchange = exchange.next) {
      exchange.reply = null;
    }
  }
}
