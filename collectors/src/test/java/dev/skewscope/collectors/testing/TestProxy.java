package dev.skewscope.collectors.testing;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** A TCP proxy on loopback that can delay, disconnect or suspend its connections. */
public final class TestProxy implements AutoCloseable {
  /** An empty {@code bytes} marks the end of the stream. */
  private record Packet(long dueNanos, byte[] bytes) {}

  private record Trigger(long atReplyBytes, Runnable action) {}

  private final ServerSocket listener =
      TestEnvironment.callUnchecked(() -> new ServerSocket(0, 128, TestEnvironment.LOOPBACK));
  private final ExecutorService threads =
      Executors.newCachedThreadPool(TestProxy::createDaemonThread);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final Set<Trigger> triggers = ConcurrentHashMap.newKeySet();
  private final AtomicLong replyBytes = new AtomicLong();
  private final AtomicInteger connectionCount = new AtomicInteger();
  private volatile long oneWayNanos;
  private volatile Supplier<BiConsumer<Boolean, byte[]>> recorderFactory = () -> (_, _) -> {};
  private boolean suspended;

  /** Each new connection goes to the next port of {@code serverPort}. */
  public TestProxy(IntSupplier serverPort) {
    threads.submit(() -> accept(serverPort));
  }

  public int getPort() {
    return listener.getLocalPort();
  }

  public String getAddress() {
    return "127.0.0.1:" + getPort();
  }

  public String getUri() {
    return "redis://" + getAddress();
  }

  /** The number of accepted connections. */
  public int getConnectionCount() {
    return connectionCount.get();
  }

  /** Adds {@code roundTrip} of latency, half in each direction. Bandwidth is not limited. */
  public TestProxy setDelay(Duration roundTrip) {
    oneWayNanos = roundTrip.toNanos() / 2;
    return this;
  }

  /**
   * Runs {@code action} once, when the server has sent {@code moreReplyBytes} more bytes and before
   * the client receives the last of them.
   */
  public void runAfterReplyBytes(long moreReplyBytes, Runnable action) {
    triggers.add(new Trigger(replyBytes.get() + moreReplyBytes, action));
  }

  /**
   * Each new connection gets a recorder, which receives whether data is a request, and the data.
   */
  public void recordConnections(Supplier<BiConsumer<Boolean, byte[]>> factory) {
    recorderFactory = factory;
  }

  /** Closes the open connections. New ones are still accepted. */
  public void disconnectAll() {
    sockets.forEach(this::closeSocket);
  }

  /** Stops reading and writing, so that each side sees a peer that hangs. */
  public synchronized void suspend() {
    suspended = true;
  }

  public synchronized void resume() {
    suspended = false;
    notifyAll();
  }

  private synchronized void waitUntilResumed() throws InterruptedException {
    while (suspended) {
      wait();
    }
  }

  private Void accept(IntSupplier serverPort) throws IOException {
    while (true) {
      Socket client = listener.accept();
      connectionCount.incrementAndGet();
      sockets.add(client);
      try {
        Socket server = new Socket(TestEnvironment.LOOPBACK, serverPort.getAsInt());
        sockets.add(server);
        BiConsumer<Boolean, byte[]> recorder = recorderFactory.get();
        relay(client, server, false, recorder);
        relay(server, client, true, recorder);
      } catch (IOException serverDown) {
        closeSocket(client);
      }
    }
  }

  private void relay(
      Socket source,
      Socket destination,
      boolean isReplyDirection,
      BiConsumer<Boolean, byte[]> recorder)
      throws IOException {
    destination.setTcpNoDelay(true);
    BlockingQueue<Packet> packets = new LinkedBlockingQueue<>(4096);
    Callable<Void> reader =
        () -> {
          try {
            read(source, packets, isReplyDirection, recorder);
          } finally {
            packets.put(new Packet(0, new byte[0]));
          }
          return null;
        };
    Callable<Void> writer =
        () -> {
          try {
            write(packets, destination);
          } finally {
            closeSocket(source);
            closeSocket(destination);
          }
          return null;
        };
    threads.submit(reader);
    threads.submit(writer);
  }

  private void read(
      Socket source,
      BlockingQueue<Packet> packets,
      boolean isReplyDirection,
      BiConsumer<Boolean, byte[]> recorder)
      throws IOException, InterruptedException {
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = source.getInputStream().read(buffer)) > 0; ) {
      if (isReplyDirection) {
        long total = replyBytes.addAndGet(count);
        triggers.stream()
            .filter(trigger -> trigger.atReplyBytes() <= total && triggers.remove(trigger))
            .forEach(trigger -> trigger.action().run());
      }
      waitUntilResumed();
      byte[] data = Arrays.copyOf(buffer, count);
      recorder.accept(!isReplyDirection, data);
      packets.put(new Packet(System.nanoTime() + oneWayNanos, data));
    }
  }

  private void write(BlockingQueue<Packet> packets, Socket destination)
      throws IOException, InterruptedException {
    for (Packet packet = packets.take(); packet.bytes().length > 0; packet = packets.take()) {
      for (long remainingNanos; (remainingNanos = packet.dueNanos() - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(remainingNanos);
      }
      waitUntilResumed();
      destination.getOutputStream().write(packet.bytes());
    }
  }

  private void closeSocket(Socket socket) {
    sockets.remove(socket);
    TestEnvironment.callUnchecked(() -> {
      socket.close();
      return socket;
    });
  }

  private static Thread createDaemonThread(Runnable task) {
    Thread thread = new Thread(task, "lab-proxy");
    thread.setDaemon(true);
    return thread;
  }

  /** Also refuses new connections. */
  @Override
  public void close() throws IOException {
    listener.close();
    disconnectAll();
    threads.shutdownNow();
  }
}
