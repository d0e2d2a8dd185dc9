package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Polls one server during the observation: {@link #start}, any number of {@link #poll} calls, then
 * {@link #finish}. A server error is recorded as a gap, and never thrown.
 */
public final class NodePoller {
  private static final long DEFAULT_SLOWLOG_MICROS = 10_000;

  private final ReconnectingConnection serverConnection;
  private final NodeIdentity identity;
  private final boolean listsClients;
  private final ClientPoller clientPoller;
  private final OutputBufferTracker bufferTracker;
  private final PeakRateTracker peakTracker = new PeakRateTracker();
  private final CounterDeltaAggregator activity = new CounterDeltaAggregator();
  private final ReplicatedCommandClassifier replicationClassifier =
      new ReplicatedCommandClassifier();
  private final Map<CollectionGap.Source, CollectionGap> gaps =
      new EnumMap<>(CollectionGap.Source.class);
  private Map<Integer, CounterDeltas.SlotStat> initialSlotStats = Map.of();
  private long startNanos = System.nanoTime();
  private @Nullable InfoSample firstSample;
  private @Nullable InfoSample latestSample;
  private @Nullable ServerException fatalError;

  public NodePoller(
      ReconnectingConnection serverConnection, NodeIdentity identity, boolean listsClients) {
    this.serverConnection = serverConnection;
    this.identity = identity;
    this.listsClients = listsClients;
    clientPoller = new ClientPoller(serverConnection, System::nanoTime);
    bufferTracker =
        new OutputBufferTracker(client -> client.isOwnConnection(serverConnection.getEndpoint()));
  }

  /** The collected data. A component is null if it could not be read. */
  public record PollResult(
      InfoReply info,
      @Nullable ServerInfo server,
      @Nullable CounterDeltas activity,
      @Nullable ClientBufferStats clients,
      List<CollectionGap> gaps) {
    public static final PollResult EMPTY =
        new PollResult(InfoReply.EMPTY, null, null, null, List.of());
  }

  /** {@code listener} receives the lines of each full CLIENT LIST. */
  public void setClientListListener(Consumer<List<String>> listener) {
    clientPoller.setListingListener(listener);
  }

  /** Takes the baseline samples for rates. Without this call there are no rates. */
  public void start() {
    if (!identity.slots().isEmpty()) {
      initialSlotStats =
          tryRead(
                  CollectionGap.Source.SLOT_STATS,
                  connection ->
                      SlotStatsReader.mayBeSupported(InfoReply.read(connection, "server"))
                          ? SlotStatsReader.readCounters(connection)
                          : Map.<Integer, CounterDeltas.SlotStat>of())
              .orElse(Map.of());
    }
    startNanos = System.nanoTime();
    poll();
  }

  /** A failed poll leaves no gap if a later one succeeds, since the counters are cumulative. */
  public void poll() {
    InfoSample previous = latestSample;
    Optional<InfoSample> sample = readSample();
    if (sample.isPresent()) {
      InfoSample current = sample.get();
      latestSample = current;
      if (previous == null) {
        firstSample = current;
      } else {
        activity.addInterval(
            previous, current, toElapsedSeconds(current.nanos()), createReplicationFilter(current));
      }
    }
    if (listsClients) {
      InfoReply info = sample.map(InfoSample::info).orElse(InfoReply.EMPTY);
      double elapsedSeconds = toElapsedSeconds(System.nanoTime());
      tryRead(
              CollectionGap.Source.CLIENT_LIST,
              _ ->
                  clientPoller.poll(
                      info, bufferTracker.getTrackedIds(), bufferTracker.getPeakBytes()))
          .flatMap(Function.identity())
          .ifPresent(clientList -> bufferTracker.addPoll(elapsedSeconds, clientList));
    }
  }

  /** Reads INFO only for the peak rate, between polls that are over a second apart. */
  public void pollPeakRate() {
    readSample();
  }

  private Optional<InfoSample> readSample() {
    Optional<InfoSample> sample =
        tryRead(
            CollectionGap.Source.INFO,
            connection ->
                InfoSample.read(connection, serverConnection.getEndpoint().getTrafficCounters()));
    sample.ifPresent(current -> peakTracker.addSample(current, createReplicationFilter(current)));
    return sample;
  }

  private @Nullable Predicate<String> createReplicationFilter(InfoSample sample) {
    return sample.info().isReplica()
        ? replicationClassifier.createPredicate(sample, serverConnection)
        : null;
  }

  /** The latest poll's INFO; empty if none succeeded. */
  public InfoReply getLatestInfo() {
    return latestSample == null ? InfoReply.EMPTY : latestSample.info();
  }

  /** True after a timeout or cancellation; no further command should be sent. */
  public boolean hasFatalError() {
    return fatalError != null;
  }

  /** Polls a last time, and reads the data that is read only once. */
  public PollResult finish(boolean countKeysBySlot) {
    poll();
    InfoSample lastSample = latestSample;
    CollectionGap infoGap = gaps.get(CollectionGap.Source.INFO);
    ClientBufferStats clients = bufferTracker.build();
    bufferTracker.findGap().ifPresent(gap -> gaps.putIfAbsent(gap.source(), gap));
    // After cancellation, the samples so far are kept. Those of a failed node are discarded.
    if (infoGap != null && infoGap.kind() == CollectionGap.Kind.FAILED) {
      CollectionGap nodeGap =
          new CollectionGap(CollectionGap.Source.NODE, infoGap.kind(), infoGap.reason());
      return new PollResult(InfoReply.EMPTY, null, null, null, List.of(nodeGap));
    } else if (lastSample == null) {
      return new PollResult(InfoReply.EMPTY, null, null, clients, List.copyOf(gaps.values()));
    }
    CounterDeltas counterDeltas =
        activity.hasEnoughData()
            ? activity.build(readSlotStats(countKeysBySlot)).withPeak(peakTracker.getPeak())
            : null;
    ServerInfo server =
        ServerInfoParser.createServerInfo(
            lastSample.info(),
            getAdjustedInfoFields(lastSample),
            tryRead(CollectionGap.Source.CONFIG, ServerInfoParser::readSettings).orElse(Map.of()),
            readSlowLog(lastSample));
    return new PollResult(
        lastSample.info(), server, counterDeltas, clients, List.copyOf(gaps.values()));
  }

  /** Spares a full node the command if commandstats shows that no call can have been slow. */
  private List<ServerInfo.SlowCall> readSlowLog(InfoSample sample) {
    boolean hasNoSlowCall =
        !sample.commandStats().isEmpty()
            && sample.commandStats().values().stream()
                .allMatch(stat -> stat.micros() < DEFAULT_SLOWLOG_MICROS);
    if (hasNoSlowCall && sample.info().getFreeMemory().isExhausted()) {
      return List.of();
    }
    return tryRead(
            CollectionGap.Source.SLOWLOG,
            connection -> SlowLogReader.read(connection, sample.commandStats().keySet()))
        .orElse(List.of());
  }

  private List<CounterDeltas.SlotStat> readSlotStats(boolean countKeys) {
    if (!initialSlotStats.isEmpty()) {
      return tryRead(CollectionGap.Source.SLOT_STATS, SlotStatsReader::readCounters)
          .map(after -> SlotStatsReader.computeDeltas(initialSlotStats, after))
          .orElse(List.of());
    }
    return countKeys && !identity.slots().isEmpty()
        ? tryRead(
                CollectionGap.Source.CLUSTER,
                connection -> SlotStatsReader.readKeyCounts(connection, identity.slots()))
            .orElse(List.of())
        : List.of();
  }

  private Map<String, Long> getAdjustedInfoFields(InfoSample lastSample) {
    Map<String, Long> infoFields = ServerInfoParser.parseIntegerFields(lastSample.info());
    infoFields.computeIfPresent(
        "used_memory", (_, total) -> Math.max(0, total - bufferTracker.getOwnBytes()));
    infoFields.computeIfPresent(
        "connected_clients", (_, total) -> total - bufferTracker.getOwnConnectionCount());
    // By now, the server's value may be our own MONITOR connection's buffer.
    String largestBufferField = "client_recent_max_output_buffer";
    long previous =
        Objects.requireNonNullElse(firstSample, lastSample).info().getLong(largestBufferField);
    infoFields.computeIfPresent(
        largestBufferField,
        (_, total) -> Math.min(total, Math.max(previous, bufferTracker.getPeakBytes())));
    return infoFields;
  }

  /** Records a failure as a gap. A refused {@code source} is not requested again. */
  private <T> Optional<T> tryRead(CollectionGap.Source source, Function<Connection, T> request) {
    CollectionGap previousGap = gaps.get(source);
    if (previousGap != null && previousGap.kind() == CollectionGap.Kind.REFUSED) {
      return Optional.empty();
    } else if (fatalError != null) {
      gaps.put(source, fatalError.toGap(source));
      return Optional.empty();
    }
    try {
      T result = serverConnection.execute(request);
      gaps.remove(source);
      return Optional.of(result);
    } catch (ServerException e) {
      if (e.getKind() == ErrorKind.TIMEOUT || e.getKind() == ErrorKind.STOPPED) {
        fatalError = e;
      }
      gaps.put(source, e.toGap(source));
      return Optional.empty();
    }
  }

  private double toElapsedSeconds(long nanos) {
    return Math.round((nanos - startNanos) / 1e6) / 1e3;
  }
}
