package dev.skewscope.collectors.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Bypasses Lettuce after authentication, and passes raw bytes in both directions. It is placed
 * after the TLS handler and before Lettuce's encoder, which would drop raw bytes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a failed write, the reader sees the end.
final class RawChannelHandler extends ChannelInboundHandlerAdapter {
  /** Above this many unread bytes, auto-read is disabled to apply backpressure. */
  private static final int MAX_QUEUED_BYTES = 1 << 20;

  private final SelfTrafficCounters trafficCounters;
  private final Lock lock = new ReentrantLock();
  private final Condition queueChanged = lock.newCondition();
  private final Deque<ByteBuf> queue = new ArrayDeque<>();
  private int queuedBytes;
  private boolean endOfStream;
  private boolean discarding;
  private volatile boolean rawMode;
  private volatile String initialReply = "";
  private volatile @Nullable Throwable failure;
  private volatile @Nullable ChannelHandlerContext context;

  RawChannelHandler(SelfTrafficCounters trafficCounters) {
    this.trafficCounters = trafficCounters;
  }

  void enableRawMode() {
    rawMode = true;
  }

  @Nullable Throwable getFailure() {
    return failure;
  }

  /**
   * The first bytes received. A server that rejects a connection sends an unsolicited error, which
   * Lettuce drops.
   */
  String getInitialReply() {
    return initialReply;
  }

  ChannelHandlerContext getContext() {
    return Objects.requireNonNull(context);
  }

  void write(byte[] bytes, int length) {
    ChannelHandlerContext channelContext = getContext();
    ByteBuf copy = channelContext.alloc().ioBuffer(length).writeBytes(bytes, 0, length);
    channelContext.writeAndFlush(copy);
  }

  /** Returns the number of bytes read: 0 on timeout, and -1 at the end of the stream. */
  int read(byte[] destination, int offset, int length, long timeoutNanos)
      throws InterruptedException {
    lock.lock();
    try {
      long remainingNanos = timeoutNanos;
      while (queue.isEmpty() && !endOfStream && remainingNanos > 0) {
        remainingNanos = queueChanged.awaitNanos(remainingNanos);
      }
      return queue.isEmpty() && endOfStream ? -1 : copyQueuedBytes(destination, offset, length);
    } finally {
      lock.unlock();
    }
  }

  /** Thread-safe. Wakes a blocked reader. */
  void close() {
    lock.lock();
    try {
      discarding = true;
      queue.forEach(ByteBuf::release);
      queue.clear();
      markEndOfStream();
    } finally {
      lock.unlock();
    }
    ChannelHandlerContext channelContext = context;
    if (channelContext != null) {
      channelContext.close();
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext channelContext) {
    context = channelContext;
  }

  @Override
  public void channelRead(ChannelHandlerContext channelContext, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    trafficCounters.recordReceived(bytes.readableBytes());
    if (!rawMode) {
      if (initialReply.isEmpty()) {
        initialReply =
            bytes.toString(bytes.readerIndex(), Math.min(bytes.readableBytes(), 200), UTF_8);
      }
      channelContext.fireChannelRead(message);
      return;
    }
    lock.lock();
    try {
      if (discarding) {
        bytes.release();
        return;
      }
      queue.add(bytes);
      queuedBytes += bytes.capacity();
      if (queuedBytes > MAX_QUEUED_BYTES) {
        channelContext.channel().config().setAutoRead(false);
      }
      queueChanged.signal();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext channelContext) {
    markEndOfStream();
    channelContext.fireChannelInactive();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext channelContext, Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    channelContext.close();
  }

  private int copyQueuedBytes(byte[] destination, int offset, int length) {
    int copiedBytes = 0;
    while (copiedBytes < length && !queue.isEmpty()) {
      ByteBuf first = queue.getFirst();
      int count = Math.min(length - copiedBytes, first.readableBytes());
      first.readBytes(destination, offset + copiedBytes, count);
      copiedBytes += count;
      if (!first.isReadable()) {
        queuedBytes -= first.capacity();
        queue.removeFirst().release();
      }
    }
    if (queuedBytes <= MAX_QUEUED_BYTES / 2) {
      getContext().channel().config().setAutoRead(true);
    }
    return copiedBytes;
  }

  private void markEndOfStream() {
    lock.lock();
    try {
      endOfStream = true;
      queueChanged.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
