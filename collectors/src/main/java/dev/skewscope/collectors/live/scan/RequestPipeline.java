package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Set;

/**
 * The requests in flight on one connection. After a disconnect, they are resent on a new
 * connection.
 */
final class RequestPipeline implements AutoCloseable {
  private static final Set<ErrorKind> RETRYABLE_ERRORS =
      EnumSet.of(
          ErrorKind.CLOSED,
          ErrorKind.TIMEOUT,
          ErrorKind.UNREACHABLE,
          ErrorKind.MAX_CLIENTS,
          ErrorKind.LOADING,
          ErrorKind.BUSY);
  private static final Duration INITIAL_BACKOFF = Duration.ofMillis(50);
  private static final Duration RECONNECT_TIMEOUT = Duration.ofSeconds(5);

  /** Roughly what a MONITOR line adds to a command's own bytes. */
  private static final int MONITOR_LINE_OVERHEAD_BYTES = 32;

  private record SentRequest(PipelinedRequest request, int commandCount, int stepCount) {}

  private final Endpoint endpoint;
  private final CancellationToken cancellation;
  private final CommandBatch batch = new CommandBatch();
  private final Deque<SentRequest> inFlight = new ArrayDeque<>();
  private Connection connection;
  private final ServerCapabilities capabilities;
  private int database;
  private int stepsInFlight;
  private long completedCommands;
  private long completedSteps;
  private long monitorBytes;

  private RequestPipeline(
      Endpoint endpoint, CancellationToken cancellation, Connection connection) {
    this.endpoint = endpoint;
    this.cancellation = cancellation;
    this.connection = connection;
    capabilities = ServerCapabilities.detect(connection, true);
  }

  static RequestPipeline open(Endpoint endpoint, CancellationToken cancellation) {
    Connection connection = endpoint.acquire();
    try {
      return new RequestPipeline(endpoint, cancellation, connection);
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
  }

  /** Classifies an error reply. Throws for retryable and authentication errors. */
  static ErrorKind throwIfRetryable(AllowedCommand command, String error) {
    ErrorKind errorKind = ErrorKind.of(error);
    if (RETRYABLE_ERRORS.contains(errorKind) || errorKind == ErrorKind.AUTH) {
      throw ServerException.of(command, error);
    }
    return errorKind;
  }

  ServerCapabilities getCapabilities() {
    return capabilities;
  }

  void selectDatabase(int index) {
    if (!trySelectDatabase(index)) {
      throw new ServerException(
          ErrorKind.REFUSED, "database " + index + " has keys, and SELECT is denied");
    }
  }

  boolean trySelectDatabase(int index) {
    if (index != database && call(AllowedCommand.SELECT, Integer.toString(index)).isError()) {
      return false;
    }
    database = index;
    return true;
  }

  /** Waits for all requests in flight, and then for this command. The reply may be an error. */
  RespValue call(AllowedCommand command, String... arguments) {
    SingleCommandRequest request = new SingleCommandRequest(command, arguments);
    send(request);
    drain();
    return request.getReply();
  }

  void send(PipelinedRequest request) {
    writeRequest(request);
    inFlight.add(new SentRequest(request, batch.size(), request.getStepCount()));
    stepsInFlight += inFlight.getLast().stepCount();
  }

  /** Reads and finishes the oldest request. */
  void receive() {
    SentRequest oldestRequest = inFlight.getFirst();
    try {
      oldestRequest.request().read(connection.getReplyReader());
    } catch (ServerException failure) {
      reconnectAndRetry(failure, oldestRequest.request());
    }
    inFlight.removeFirst();
    stepsInFlight -= oldestRequest.stepCount();
    completedSteps += oldestRequest.stepCount();
    completedCommands += oldestRequest.commandCount();
    oldestRequest.request().finish();
  }

  void drain() {
    while (!isEmpty()) {
      receive();
    }
  }

  boolean isEmpty() {
    return inFlight.isEmpty();
  }

  int getStepsInFlight() {
    return stepsInFlight;
  }

  long getCompletedSteps() {
    return completedSteps;
  }

  long getCompletedCommands() {
    return completedCommands;
  }

  /**
   * The estimated bytes that the commands sent so far added to each attached MONITOR client's
   * buffer.
   */
  long getMonitorBytes() {
    return monitorBytes;
  }

  /** Releases the connection for reuse, unless replies are still due on it. */
  @Override
  public void close() {
    if (!isEmpty()) {
      connection.close();
      return;
    }
    try {
      if (database != 0) {
        connection.call(AllowedCommand.SELECT, "0");
      }
      endpoint.release(connection);
    } catch (ServerException e) {
      connection.close();
    }
  }

  private void writeRequest(PipelinedRequest request) {
    request.write(batch.clear());
    monitorBytes += batch.getByteCount() + (long) MONITOR_LINE_OVERHEAD_BYTES * batch.size();
    connection.send(batch);
  }

  /** Returns once {@code oldestRequest} has been read on a new connection. */
  private void reconnectAndRetry(ServerException firstFailure, PipelinedRequest oldestRequest) {
    ServerException failure = firstFailure;
    long startNanos = System.nanoTime();
    for (Duration backoff = INITIAL_BACKOFF; ; backoff = backoff.multipliedBy(2)) {
      connection.close();
      boolean timedOut =
          System.nanoTime() - startNanos + backoff.toNanos() > RECONNECT_TIMEOUT.toNanos();
      if (timedOut
          || !RETRYABLE_ERRORS.contains(failure.getKind())
          || cancellation.await(backoff)) {
        throw failure;
      }
      try {
        reconnect();
        inFlight.forEach(sentRequest -> writeRequest(sentRequest.request()));
        oldestRequest.read(connection.getReplyReader());
        return;
      } catch (ServerException retryFailure) {
        failure = retryFailure;
      }
    }
  }

  private void reconnect() {
    connection = endpoint.connect();
    // The scan may already rely on CLIENT NO-TOUCH, so it cannot be deferred again.
    InfoReply currentInfo = ServerCapabilities.detect(connection, false).info();
    // A restarted server has a new hash seed, so the cursors would skip and repeat keys.
    if (!currentInfo.getString("run_id").equals(capabilities.info().getString("run_id"))) {
      throw new ServerException(ErrorKind.OTHER, "it restarted during the scan");
    }
    if (database != 0) {
      connection.call(AllowedCommand.SELECT, Integer.toString(database));
    }
  }
}
