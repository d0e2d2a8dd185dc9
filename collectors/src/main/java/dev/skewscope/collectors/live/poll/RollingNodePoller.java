package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.ServerInfo;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Polls one server indefinitely in constant memory, and reports the last few polls as one
 * observation. It sends only INFO until that shows a large output buffer. Not thread-safe.
 */
public final class RollingNodePoller {
  /** The fewest intervals on which the rules can tell a sustained skew from a burst. */
  public static final int WINDOW_INTERVALS = 4;

  /** The buffer tracker keeps every reading, so it is replaced after this many. */
  private static final int MAX_TRACKED_POLLS = 120;

  private final ReconnectingConnection serverConnection;
  private final long minListedBufferBytes;
  private final ClientPoller clientPoller;
  private final ReplicatedCommandClassifier replicationClassifier =
      new ReplicatedCommandClassifier();
  private final List<InfoSample> samples = new ArrayList<>();
  private @Nullable OutputBufferTracker bufferTracker;
  private long trackingStartNanos;
  private int trackedPollCount;
  private boolean isListingRefused;

  /**
   * The result of one poll.
   *
   * @param reading null on the first poll, and on the first after a restart
   * @param activity null until the window is full
   * @param clients null if a large buffer exists and CLIENT LIST could not be read
   */
  public record PollWindow(
      InfoReply info,
      ServerInfo server,
      @Nullable NodeReading reading,
      @Nullable CounterDeltas activity,
      @Nullable ClientBufferStats clients) {}

  /** CLIENT LIST is sent only while INFO shows a buffer of {@code minListedBufferBytes} or more. */
  public RollingNodePoller(ReconnectingConnection serverConnection, long minListedBufferBytes) {
    this.serverConnection = serverConnection;
    this.minListedBufferBytes = minListedBufferBytes;
    clientPoller = new ClientPoller(serverConnection, System::nanoTime);
  }

  /** Throws {@link ServerException} if INFO fails. */
  public PollWindow poll() {
    InfoSample current = readSample();
    InfoReply info = current.info();
    ClientBufferStats clients = readClients(info);
    Map<String, Long> fields = ServerInfoParser.parseIntegerFields(info);
    long ownBytes = bufferTracker == null ? 0 : bufferTracker.getOwnBytes();
    fields.computeIfPresent("used_memory", (_, total) -> Math.max(0, total - ownBytes));
    ServerInfo server = ServerInfoParser.createServerInfo(info, fields, Map.of(), List.of());
    Predicate<String> isReplicated =
        info.isReplica() ? replicationClassifier.createPredicate(current, serverConnection) : null;
    CounterDeltas lastInterval = aggregateIntervals(1, isReplicated);
    return new PollWindow(
        info,
        server,
        lastInterval == null ? null : createReading(server, lastInterval, clients),
        aggregateIntervals(WINDOW_INTERVALS, isReplicated),
        clients);
  }

  private InfoSample readSample() {
    try {
      InfoSample current =
          serverConnection.execute(connection ->
              InfoSample.read(connection, serverConnection.getEndpoint().getTrafficCounters()));
      samples.removeIf(
          sample -> !sample.info().getString("run_id").equals(current.info().getString("run_id")));
      samples.add(current);
      if (samples.size() > WINDOW_INTERVALS + 1) {
        samples.removeFirst();
      }
      return current;
    } catch (ServerException e) {
      samples.clear();
      throw e;
    }
  }

  private @Nullable CounterDeltas aggregateIntervals(
      int intervalCount, @Nullable Predicate<String> isReplicated) {
    int firstIndex = samples.size() - 1 - intervalCount;
    if (firstIndex < 0) {
      return null;
    }
    var aggregator = new CounterDeltaAggregator();
    for (int index = firstIndex + 1; index < samples.size(); index++) {
      double elapsedSeconds = (samples.get(index).nanos() - samples.get(firstIndex).nanos()) / 1e9;
      aggregator.addInterval(
          samples.get(index - 1), samples.get(index), elapsedSeconds, isReplicated);
    }
    return aggregator.hasEnoughData() ? aggregator.build(List.of()) : null;
  }

  private @Nullable ClientBufferStats readClients(InfoReply info) {
    long largestBytes = info.getLong("client_recent_max_output_buffer");
    if (largestBytes < minListedBufferBytes || isListingRefused) {
      bufferTracker = null;
      return largestBytes < minListedBufferBytes
          ? new ClientBufferStats(
              (int) Math.max(0, info.getLong("connected_clients") - 1),
              List.of(),
              largestBytes,
              null,
              null)
          : null;
    }
    if (bufferTracker == null || ++trackedPollCount > MAX_TRACKED_POLLS) {
      bufferTracker =
          new OutputBufferTracker(entry -> entry.isOwnConnection(serverConnection.getEndpoint()));
      trackingStartNanos = System.nanoTime();
      trackedPollCount = 0;
    }
    OutputBufferTracker tracker = bufferTracker;
    try {
      clientPoller
          .poll(info, tracker.getTrackedIds(), tracker.getPeakBytes())
          .ifPresent(list -> tracker.addPoll((System.nanoTime() - trackingStartNanos) / 1e9, list));
      return tracker.build();
    } catch (ServerException e) {
      isListingRefused = e.getKind() == ErrorKind.REFUSED;
      return null;
    }
  }

  private NodeReading createReading(
      ServerInfo server, CounterDeltas interval, @Nullable ClientBufferStats clients) {
    // INFO's value is the maximum over several seconds, and includes our own MONITOR connection.
    Long largestBufferBytes = server.findInfoField("client_recent_max_output_buffer");
    if (bufferTracker != null && clients != null) {
      largestBufferBytes =
          clients.buffers().stream().mapToLong(ClientBufferStats.Buffer::bytes).max().orElse(0);
    }
    return new NodeReading(
        Instant.now().truncatedTo(ChronoUnit.MILLIS),
        server.getUsedMemory(),
        interval.getOpsPerSecond(),
        computeRate(interval.cpuSeconds(), interval),
        computeRate(interval.getNetworkBytes(), interval),
        computeRate(interval.evictedKeys(), interval),
        largestBufferBytes);
  }

  private static @Nullable Double computeRate(@Nullable Number delta, CounterDeltas interval) {
    return delta == null ? null : delta.doubleValue() / interval.seconds();
  }
}
