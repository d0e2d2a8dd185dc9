package dev.skewscope.collectors.resp;

import java.time.Duration;
import java.util.Arrays;

/**
 * One named, authenticated connection. It never reconnects or retries, and every wait times out
 * with a {@link ServerException}. Not thread-safe, except that any thread may close it.
 */
public final class Connection implements AutoCloseable {
  /** The name of our connections in CLIENT LIST. */
  public static final String CLIENT_NAME = "skewscope";

  private final Endpoint endpoint;
  private final RawChannelHandler channelHandler;
  private final RespReader replyReader = new RespReader(this::receive);
  private volatile boolean isClosed;

  Connection(Endpoint endpoint, RawChannelHandler channelHandler) {
    this.endpoint = endpoint;
    this.channelHandler = channelHandler;
  }

  /** Sends one command and waits for its reply, throwing if that is an error. */
  public RespValue call(AllowedCommand command, String... arguments) {
    send(new CommandBatch().add(command, arguments));
    return replyReader.read().orThrow(command);
  }

  /**
   * Copies {@code batch} and returns immediately. The caller must read one reply per command, in
   * order.
   */
  public void send(CommandBatch batch) {
    if (isClosed) {
      throw ConnectionErrorMapper.mapClosedConnection(null);
    }
    endpoint.admitBatch(batch);
    channelHandler.write(batch.getBytes(), batch.getByteCount());
  }

  /** Whether {@link #send(CommandBatch, CommandBatch)} can be used. */
  public boolean supportsCork() {
    return TcpCork.isSupported(channelHandler.getContext().channel());
  }

  /**
   * Sends {@code immediateBatch}, and holds {@code deferredBatch} in the local kernel with
   * TCP_CORK. The kernel sends it on {@link #uncork}, or by itself shortly after this process stops
   * reading.
   */
  public void send(CommandBatch immediateBatch, CommandBatch deferredBatch) {
    byte[] immediateBytes = Arrays.copyOf(immediateBatch.getBytes(), immediateBatch.getByteCount());
    byte[] deferredBytes = Arrays.copyOf(deferredBatch.getBytes(), deferredBatch.getByteCount());
    endpoint.admitBatch(immediateBatch);
    endpoint.admitBatch(deferredBatch);
    runInEventLoop(() -> {
      channelHandler.write(immediateBytes, immediateBytes.length);
      TcpCork.setCorked(channelHandler.getContext().channel(), true);
      channelHandler.write(deferredBytes, deferredBytes.length);
    });
  }

  public void uncork() {
    runInEventLoop(() -> TcpCork.setCorked(channelHandler.getContext().channel(), false));
  }

  public RespReader getReplyReader() {
    return replyReader;
  }

  /**
   * Reads the undecoded bytes after the last decoded reply, for MONITOR. Returns the byte count: 0
   * if none arrived within {@code timeout}, and -1 once the connection is closed.
   */
  public int readRaw(byte[] destination, int offset, int length, Duration timeout) {
    int bufferedCount = replyReader.drain(destination, offset, length);
    return bufferedCount > 0 ? bufferedCount : read(destination, offset, length, timeout.toNanos());
  }

  /** Authenticates and sets the client name again. Call after reading the reply to RESET. */
  public void reauthenticate() {
    endpoint.reauthenticate(this);
  }

  /** The client address as the server sees it, unless there is NAT in between. */
  public String getLocalAddress() {
    return Address.formatSocketAddress(channelHandler.getContext().channel().localAddress());
  }

  /** False after a close, disconnect or timeout. An error reply leaves the connection open. */
  public boolean isOpen() {
    return !isClosed;
  }

  @Override
  public void close() {
    isClosed = true;
    channelHandler.close();
  }

  private void runInEventLoop(Runnable task) {
    channelHandler.getContext().executor().execute(task);
  }

  private int receive(byte[] destination, int offset, int length) {
    long startNanos = System.nanoTime();
    try {
      while (true) {
        int count = read(destination, offset, length, Endpoint.WAIT_POLL_INTERVAL.toNanos());
        if (count > 0) {
          endpoint.resetTimeoutCount();
          return count;
        } else if (count < 0) {
          throw ConnectionErrorMapper.mapClosedConnection(channelHandler.getFailure());
        }
        endpoint.throwIfTimedOut(startNanos);
      }
    } catch (ServerException e) {
      // A late reply would be mistaken for the reply to the next command.
      close();
      throw e;
    }
  }

  private int read(byte[] destination, int offset, int length, long timeoutNanos) {
    try {
      return channelHandler.read(destination, offset, length, timeoutNanos);
    } catch (InterruptedException e) {
      throw ConnectionErrorMapper.mapInterrupt();
    }
  }
}
