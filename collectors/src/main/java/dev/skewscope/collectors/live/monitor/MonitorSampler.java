package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.aggregate.traffic.KnownKeySizes;
import dev.skewscope.collectors.aggregate.traffic.SamplingPeriod;
import dev.skewscope.collectors.aggregate.traffic.TrafficAggregator;
import dev.skewscope.collectors.monitorlog.CommandEventFilter;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.Endpoint;
import dev.skewscope.collectors.resp.ErrorKind;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.TrafficStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Samples one node's traffic with MONITOR, in short windows at random times. Checks the node's free
 * memory and load before each window.
 */
public final class MonitorSampler {
  /** A rate over a shorter period reflects a single burst rather than the node's load. */
  private static final double MIN_PERIOD_SECONDS = 0.1;

  private static final int MAX_RECONNECTS = 2;

  /** Typical costs, unlike the worst cases that {@link MonitorWindowPlan} assumes. */
  private static final double CPU_MICROS_PER_LINE = 1;

  private static final double CPU_MICROS_PER_BYTE = 0.004;

  private final Endpoint endpoint;
  private final TrafficAggregator aggregator;
  private final CommandTable commands = CommandTable.createWithBuiltIns();
  private final CommandEventFilter filter;
  private final EvictionGuard evictionGuard = new EvictionGuard();
  private volatile @Nullable MonitorConnection monitorConnection;
  private boolean connectedToReplica;
  private boolean commandSpecsLoaded;
  private boolean isWaitUsable = true;
  private @Nullable String evictionStopReason;
  private MonitorCostInputs peakLoad = new MonitorCostInputs(0, 0, 0, 0, 0, 0, false);
  private double seconds;
  private int windowCount;
  private long unreadableLines;
  private double declinedSeconds;
  private String declineReason = "";
  private @Nullable CollectionGap gap;

  public MonitorSampler(Endpoint endpoint, TrafficAggregator aggregator) {
    this.endpoint = endpoint;
    this.aggregator = aggregator;
    filter = new CommandEventFilter(endpoint::isOwnClientAddress);
  }

  /** Samples for {@code duration}. MONITOR has always ended when this returns. */
  public void sampleTraffic(Duration duration, CancellationToken cancellation) {
    long deadlineNanos = System.nanoTime() + duration.toNanos();
    cancellation.onCancel(this::closeMonitorConnection);
    for (int reconnectCount = 0; ; reconnectCount++) {
      try (MonitorControlConnection controlConnection =
          new MonitorControlConnection(endpoint.connect())) {
        runWindows(controlConnection, deadlineNanos, cancellation);
        break;
      } catch (ServerException e) {
        if (e.getKind() != ErrorKind.CLOSED
            || reconnectCount == MAX_RECONNECTS
            || cancellation.isCancelled()) {
          gap = e.toGap(CollectionGap.Source.MONITOR);
          break;
        }
      } finally {
        closeMonitorConnection();
        monitorConnection = null;
      }
    }
    if (evictionStopReason != null) {
      gap =
          new CollectionGap(
              CollectionGap.Source.MONITOR, CollectionGap.Kind.CUT_SHORT, evictionStopReason);
    } else if (cancellation.isCancelled()) {
      gap =
          new CollectionGap(
              CollectionGap.Source.MONITOR, CollectionGap.Kind.CUT_SHORT, cancellation.getReason());
    } else if (gap == null
        && declinedSeconds > 0
        && (windowCount == 0 || declinedSeconds > duration.toNanos() / 2e9)) {
      gap =
          new CollectionGap(
              CollectionGap.Source.MONITOR, CollectionGap.Kind.DECLINED, declineReason);
    }
  }

  /** Why the traffic is missing or partial, if it is. */
  public Optional<CollectionGap> getGap() {
    return Optional.ofNullable(gap);
  }

  /**
   * Ends the sample and adds key sizes. Returns null if no window ran and {@link #getGap} has the
   * reason.
   *
   * @param keyspace the shard's scan, whose largest keys are looked up in the sample
   * @param inspector returns the details of those of the given keys that still exist
   */
  public @Nullable TrafficStats buildTrafficStats(
      @Nullable KeyspaceStats keyspace, Function<List<KeyId>, Map<KeyId, KeyDetail>> inspector) {
    if (windowCount == 0 && gap != null) {
      return null;
    }
    Map<KeyId, KeyDetail> largestKeys = KnownKeySizes.ofKeyspace(keyspace).largest();
    SamplingPeriod sample = new SamplingPeriod(seconds, windowCount, unreadableLines);
    List<KeyId> unsizedKeys =
        aggregator.selectKeysToInspect(sample).stream()
            .filter(key -> !largestKeys.containsKey(key))
            .toList();
    return aggregator.finish(
        sample,
        new KnownKeySizes(
            largestKeys, unsizedKeys.isEmpty() ? Map.of() : inspector.apply(unsizedKeys)));
  }

  private void runWindows(
      MonitorControlConnection controlConnection,
      long deadlineNanos,
      CancellationToken cancellation) {
    // Also covers a window that ended in a lost connection.
    checkEvictions(controlConnection.getInfo());
    controlConnection.lookUpCommandsInUse(commands);
    double pauseSeconds = MIN_PERIOD_SECONDS;
    // At least one window is attempted, however short the duration.
    while (evictionStopReason == null
        && !cancellation.await(Duration.ofNanos((long) (pauseSeconds * 1e9)))) {
      pauseSeconds = tryRunWindow(controlConnection, deadlineNanos);
      double remainingSeconds = (deadlineNanos - System.nanoTime()) / 1e9;
      if (pauseSeconds + MonitorWindowPlan.MIN_WINDOW_SECONDS > remainingSeconds) {
        return;
      }
    }
  }

  /** Runs a window if that is safe, and returns the seconds until the next may start. */
  private double tryRunWindow(MonitorControlConnection controlConnection, long deadlineNanos) {
    MonitorCostInputs load = measurePeakLoad(controlConnection);
    if (!controlConnection.hasClientTraffic()) {
      return MonitorWindowPlan.PERIOD_SECONDS;
    }
    // If even a window with the best failsafe is declined, no connection is opened.
    MonitorWindowPlan plan = MonitorWindowPlan.of(load, MonitorFailsafe.SERVER);
    if (plan instanceof MonitorWindowPlan.Attach) {
      MonitorConnection connection = getOrOpenConnection(controlConnection);
      plan = MonitorWindowPlan.of(load, connection.getFailsafe());
      if (plan
          instanceof MonitorWindowPlan.Attach(double seconds, double dutyCycle, long budgetBytes)) {
        double remainingSeconds =
            Math.max(
                MonitorWindowPlan.MIN_WINDOW_SECONDS, (deadlineNanos - System.nanoTime()) / 1e9);
        return runWindow(
            connection,
            controlConnection,
            new MonitorWindowPlan.Attach(
                Math.min(remainingSeconds, seconds), dutyCycle, budgetBytes));
      }
    }
    declineReason = ((MonitorWindowPlan.Decline) plan).reason();
    declinedSeconds += MonitorWindowPlan.PERIOD_SECONDS;
    return MonitorWindowPlan.PERIOD_SECONDS;
  }

  /** Each rate is the maximum so far, since a burst can recur. */
  private MonitorCostInputs measurePeakLoad(MonitorControlConnection controlConnection) {
    peakLoad = controlConnection.measureLoad(evictionGuard).mergePeaks(peakLoad);
    InfoReply info = controlConnection.getInfo();
    // The server's instantaneous rates also cover the time before our first sample.
    return peakLoad.withMinimumRates(
        info.getDouble("instantaneous_ops_per_sec"),
        1024 * info.getDouble("instantaneous_input_kbps"),
        0);
  }

  private double runWindow(
      MonitorConnection connection,
      MonitorControlConnection controlConnection,
      MonitorWindowPlan.Attach plan) {
    if (commands.hasUnknownCommands() && !commandSpecsLoaded) {
      commandSpecsLoaded = true;
      controlConnection.loadCommandSpecs(commands);
    }
    evictionGuard.beginWindow(plan);
    MonitorConnection.WindowResult window =
        connection.runWindow(plan, controlConnection::getQueuedBytes);
    aggregator.endWindow();
    windowCount++;
    seconds += window.seconds();
    unreadableLines += window.unreadableLines();
    // Scripts can produce far more MONITOR output than the node's input rate suggests.
    peakLoad =
        peakLoad.withMinimumRates(
            0, 0, window.outputBytes() / Math.max(window.seconds(), plan.seconds()));
    endpoint
        .getTrafficCounters()
        .addCpuMicros(
            (long)
                (window.lineCount() * CPU_MICROS_PER_LINE
                    + window.outputBytes() * CPU_MICROS_PER_BYTE));
    checkEvictions(controlConnection.readInfo());
    if (connection.hasWaitFailed()) {
      isWaitUsable = false;
      connection.close();
    } else if (connection.isOpen()) {
      connection.prepareNextWindow();
    }
    // An overrun lengthens the pause. Jitter avoids synchronizing with periodic clients.
    double pauseSeconds = window.seconds() * (1 / plan.dutyCycle() - 1);
    return Math.max(pauseSeconds, MIN_PERIOD_SECONDS - window.seconds())
        * ThreadLocalRandom.current().nextDouble(0.5, 1.5);
  }

  private void checkEvictions(InfoReply info) {
    evictionGuard.check(info, System.nanoTime()).ifPresent(reason -> evictionStopReason = reason);
  }

  private MonitorConnection getOrOpenConnection(MonitorControlConnection controlConnection) {
    MonitorConnection connection = monitorConnection;
    boolean replica = controlConnection.getInfo().isReplica();
    if (connection == null || !connection.isOpen() || replica != connectedToReplica) {
      closeMonitorConnection();
      connection = MonitorConnection.open(endpoint, commands, this::recordEvent, isWaitUsable);
      monitorConnection = connection;
      connectedToReplica = replica;
      filter.setPrimaryAddress(replica ? findPrimaryAddress(controlConnection) : null);
      detectOwnAddressPrefix(controlConnection, connection);
    }
    return connection;
  }

  private static String findPrimaryAddress(MonitorControlConnection controlConnection) {
    InfoReply info = controlConnection.getInfo();
    return controlConnection.listClients("TYPE", "master").orElse(List.of()).stream()
        .map(ClientListEntry::address)
        .findFirst()
        .orElseGet(() -> info.getString("master_host") + ":" + info.getString("master_port"));
  }

  private void detectOwnAddressPrefix(
      MonitorControlConnection controlConnection, MonitorConnection connection) {
    Address address = endpoint.getAddress();
    if (address.isSocket()) {
      filter.setOwnAddressPrefix("unix:");
    } else if (connection.getClientId() > 0) {
      controlConnection
          .listClients("ID", Long.toString(connection.getClientId()))
          .orElse(List.of())
          .stream()
          .map(ClientListEntry::address)
          .filter(clientAddress -> !endpoint.isOwnClientAddress(clientAddress))
          .forEach(clientAddress ->
              filter.setOwnAddressPrefix(
                  clientAddress.substring(0, clientAddress.lastIndexOf(':') + 1)));
    }
  }

  private void recordEvent(CommandEvent event) {
    if (filter.accepts(event)) {
      aggregator.accept(event);
    }
  }

  private void closeMonitorConnection() {
    MonitorConnection connection = monitorConnection;
    if (connection != null) {
      connection.close();
    }
  }
}
