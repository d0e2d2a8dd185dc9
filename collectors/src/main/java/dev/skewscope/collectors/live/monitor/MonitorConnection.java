package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.monitorlog.MonitorListener;
import dev.skewscope.collectors.monitorlog.MonitorParser;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;

/**
 * The connection that runs MONITOR, one window at a time. Between windows it is a normal client.
 */
final class MonitorConnection implements AutoCloseable, MonitorListener {
  /** More than any node has, so that WAIT always runs to its timeout. */
  private static final String WAIT_REPLICA_COUNT = "9999";

  private static final long BUFFER_CHECK_NANOS = 50_000_000;
  private static final long FIRST_BUFFER_CHECK_NANOS = 15_000_000;

  /** How long after its end a window may take to drain, before the socket is closed. */
  private static final long GRACE_NANOS = 1_000_000_000;

  /** Recorded for a window that ended at once, so that rates have a nonzero divisor. */
  private static final double MIN_WINDOW_SECONDS = 0.001;

  /**
   * The result of one window.
   *
   * @param outputBytes the output that the server produced, including any that was not read
   */
  record WindowResult(double seconds, long outputBytes, long lineCount, long unreadableLines) {}

  private final Connection connection;
  private final MonitorParser parser;
  private final Consumer<CommandEvent> eventConsumer;
  private final byte[] chunk = new byte[32 << 10];
  private final long clientId;
  private final AllowedCommand exitCommand;
  private final MonitorFailsafe failsafe;
  private boolean isExited;
  private boolean hasWaitFailed;
  private long lineCount;
  private long unreadableLines;
  private long firstMicros;
  private long lastMicros;

  /** Probes which commands the server allows, so that the first window already has a failsafe. */
  private MonitorConnection(
      Connection connection,
      CommandTable commands,
      Consumer<CommandEvent> eventConsumer,
      boolean isWaitUsable) {
    this.connection = connection;
    this.eventConsumer = eventConsumer;
    parser = new MonitorParser(commands, this);
    try {
      clientId =
          MonitorControlConnection.callIfAllowed(
                  () -> connection.call(AllowedCommand.CLIENT_ID).asLong())
              .orElse(0L);
      boolean supportsWait = isWaitUsable && isAllowed(AllowedCommand.WAIT, "0", "1");
      exitCommand = isAllowed(AllowedCommand.RESET) ? AllowedCommand.RESET : AllowedCommand.QUIT;
      if (exitCommand == AllowedCommand.RESET) {
        connection.reauthenticate();
      }
      failsafe =
          supportsWait
              ? MonitorFailsafe.SERVER
              : connection.supportsCork() ? MonitorFailsafe.KERNEL : MonitorFailsafe.NONE;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** {@code isWaitUsable} is false once an earlier link reported {@link #hasWaitFailed}. */
  static MonitorConnection open(
      Endpoint endpoint,
      CommandTable commands,
      Consumer<CommandEvent> eventConsumer,
      boolean isWaitUsable) {
    if (isWaitUsable) {
      MonitorConnection defaultConnection =
          new MonitorConnection(endpoint.connect(), commands, eventConsumer, true);
      if (defaultConnection.failsafe == MonitorFailsafe.SERVER) {
        return defaultConnection;
      }
      defaultConnection.close();
    }
    return new MonitorConnection(endpoint.connectCorkable(), commands, eventConsumer, false);
  }

  /**
   * Whether WAIT was rejected or returned early inside MONITOR. Dragonfly rejects it only there.
   */
  boolean hasWaitFailed() {
    return hasWaitFailed;
  }

  MonitorFailsafe getFailsafe() {
    return failsafe;
  }

  /** 0 if CLIENT ID is refused. */
  long getClientId() {
    return clientId;
  }

  /** False once a window had to end by closing the connection. */
  boolean isOpen() {
    return connection.isOpen();
  }

  /**
   * Runs MONITOR for one window. MONITOR has ended when this returns or throws.
   *
   * @param queuedBytesByClientId returns the size of a client's output buffer on the server
   */
  WindowResult runWindow(MonitorWindowPlan.Attach plan, LongUnaryOperator queuedBytesByClientId) {
    isExited = false;
    lineCount = 0;
    unreadableLines = 0;
    try {
      long attachNanos = System.nanoTime();
      startMonitor(plan);
      return readWindow(plan, queuedBytesByClientId, attachNanos);
    } finally {
      if (!isExited) {
        connection.close();
      }
    }
  }

  /** After a window that left the connection open. */
  void prepareNextWindow() {
    connection.reauthenticate();
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public void onCommand(CommandEvent event) {
    firstMicros = lineCount++ == 0 ? event.getTimestampMicros() : firstMicros;
    lastMicros = event.getTimestampMicros();
    eventConsumer.accept(event);
  }

  @Override
  public void onPlainLine(long lineNumber, String text) {
    isExited |= text.equals("RESET");
    hasWaitFailed |= failsafe == MonitorFailsafe.SERVER && text.startsWith("-");
  }

  @Override
  public void onUnreadableLine(long lineNumber, LineError error) {
    unreadableLines++;
  }

  private boolean isAllowed(AllowedCommand command, String... arguments) {
    return MonitorControlConnection.callIfAllowed(() -> connection.call(command, arguments))
        .isPresent();
  }

  private void startMonitor(MonitorWindowPlan.Attach plan) {
    CommandBatch monitor = new CommandBatch().add(AllowedCommand.MONITOR);
    String millis = Long.toString(Math.round(plan.seconds() * 1000));
    switch (failsafe) {
      case SERVER ->
          connection.send(
              monitor.add(AllowedCommand.WAIT, WAIT_REPLICA_COUNT, millis).add(exitCommand));
      case KERNEL -> connection.send(monitor, new CommandBatch().add(exitCommand));
      case NONE -> throw new IllegalStateException("MONITOR requires a failsafe");
    }
    connection.getReplyReader().read().orThrow(AllowedCommand.MONITOR);
  }

  private WindowResult readWindow(
      MonitorWindowPlan.Attach plan, LongUnaryOperator queuedBytesByClientId, long attachNanos) {
    long startNanos = System.nanoTime();
    long durationNanos = (long) (plan.seconds() * 1e9);
    boolean exitSent = failsafe == MonitorFailsafe.SERVER;
    long nextCheckNanos = FIRST_BUFFER_CHECK_NANOS;
    long receivedBytes = 0;
    long queuedBytes = 0;
    long elapsedNanos = 0;
    // A window that exceeds its estimate is no longer covered by the failsafe, so it also ends.
    while (!isExited
        && elapsedNanos < durationNanos + GRACE_NANOS
        && queuedBytes <= plan.budgetBytes() / 2
        && receivedBytes <= 2 * plan.budgetBytes()) {
      if (!exitSent && elapsedNanos >= durationNanos) {
        exitSent = true;
        connection.uncork();
      } else if (elapsedNanos >= nextCheckNanos) {
        queuedBytes = Math.max(0, queuedBytesByClientId.applyAsLong(clientId));
        nextCheckNanos = System.nanoTime() - startNanos + BUFFER_CHECK_NANOS;
      } else {
        long deadlineNanos = exitSent ? nextCheckNanos : Math.min(nextCheckNanos, durationNanos);
        int count =
            connection.readRaw(
                chunk, 0, chunk.length, Duration.ofNanos(deadlineNanos - elapsedNanos));
        if (count < 0) {
          break;
        }
        receivedBytes += count;
        parser.feed(chunk, 0, count);
      }
      elapsedNanos = System.nanoTime() - startNanos;
    }
    // The local clock also includes the time spent reading the backlog.
    double spanSeconds = lineCount == 0 ? 0 : (lastMicros - firstMicros) / 1e6;
    boolean isEndedByServer = isExited && failsafe == MonitorFailsafe.SERVER;
    hasWaitFailed |= isEndedByServer && System.nanoTime() - attachNanos < durationNanos / 2;
    double attachedSeconds =
        isEndedByServer ? Math.max(plan.seconds(), spanSeconds) : elapsedNanos / 1e9;
    if (hasWaitFailed) {
      attachedSeconds = Math.max(spanSeconds, MIN_WINDOW_SECONDS);
    }
    return new WindowResult(
        attachedSeconds, receivedBytes + (isExited ? 0 : queuedBytes), lineCount, unreadableLines);
  }
}
