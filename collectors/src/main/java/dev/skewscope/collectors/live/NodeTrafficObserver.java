package dev.skewscope.collectors.live;

import dev.skewscope.collectors.aggregate.traffic.ClientDirectory;
import dev.skewscope.collectors.aggregate.traffic.TrafficAggregator;
import dev.skewscope.collectors.live.hotkeys.KeyDatabaseLocator;
import dev.skewscope.collectors.live.hotkeys.ServerKeyTracker;
import dev.skewscope.collectors.live.monitor.MonitorSampler;
import dev.skewscope.collectors.live.poll.NodePoller;
import dev.skewscope.collectors.live.scan.KeyInspector;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Observes one node's traffic, with MONITOR and the server's own key tracking, while it is polled.
 */
final class NodeTrafficObserver {
  private final ReconnectingConnection connection;
  private final CollectionConfig config;
  private final CancellationToken cancellation;
  private final Consumer<CollectionGap> gapListener;
  private @Nullable MonitorSampler sampler;
  private @Nullable ServerKeyTracker keyTracker;

  NodeTrafficObserver(
      ReconnectingConnection connection,
      CollectionConfig config,
      CancellationToken cancellation,
      Consumer<CollectionGap> gapListener) {
    this.connection = connection;
    this.config = config;
    this.cancellation = cancellation;
    this.gapListener = gapListener;
  }

  /** Runs {@code poller} and the samplers for the configured duration. */
  void observe(NodePoller poller, DeploymentLayout layout, int nodeCount) {
    if (config.observeDuration().isZero()) {
      return;
    }
    if (config.isEnabled(CollectionGap.Source.MONITOR)) {
      boolean hasSlots = layout.kind() != DeploymentLayout.Kind.SHARDS;
      TrafficAggregator aggregator =
          TrafficAggregator.ofNode(nodeCount, hasSlots, config.scanSettings().customPatterns());
      poller.setClientListListener(
          lines -> aggregator.setClientDirectory(new ClientDirectory(lines)));
      sampler = new MonitorSampler(connection.getEndpoint(), aggregator);
    }
    pollAndSample(poller);
  }

  /**
   * The reason why the MONITOR sample is missing or partial. Call it before {@link #finishTraffic}.
   */
  Optional<CollectionGap> findMonitorGap() {
    return sampler != null
        ? sampler.getGap()
        : Optional.of(
            CollectionGap.ofSkipped(
                CollectionGap.Source.MONITOR,
                config.isEnabled(CollectionGap.Source.MONITOR) ? "--observe 0s" : "--no-monitor"));
  }

  /** Whether the server's own tracking covered every key during {@code activity}. */
  boolean tracksAllKeys(CounterDeltas activity) {
    return keyTracker != null && keyTracker.coversAllKeys(activity);
  }

  /** Builds the statistics of the MONITOR sample, and frees it. Null if there is no sample. */
  @Nullable TrafficStats finishTraffic(@Nullable KeyspaceStats keyspace, boolean mayInspect) {
    TrafficStats traffic =
        sampler == null
            ? null
            : sampler.buildTrafficStats(
                keyspace, keys -> mayInspect ? inspectKeys(keys) : Map.of());
    sampler = null;
    return traffic;
  }

  /** Null if the keys were not tracked, or {@code observation} has no counters. */
  @Nullable ServerKeyStats buildServerKeyStats(
      NodePoller.PollResult observation, @Nullable TrafficStats traffic, boolean mayInspect) {
    CounterDeltas activity = observation.activity();
    if (keyTracker == null || activity == null) {
      return null;
    }
    var locator =
        new KeyDatabaseLocator(
            observation.server(), traffic, keys -> mayInspect ? inspectKeys(keys) : Map.of());
    return keyTracker.buildStats(
        activity, config.scanSettings().customPatterns(), locator::findDatabase);
  }

  private void pollAndSample(NodePoller poller) {
    poller.start();
    if (poller.hasFatalError()) {
      return;
    }
    var tracker = new ServerKeyTracker(connection, config.tracksHotkeys());
    keyTracker = tracker;
    tracker.start(poller.getLatestInfo(), config.observeDuration());
    long startNanos = System.nanoTime();
    MonitorSampler activeSampler = sampler;
    CompletableFuture<Boolean> samplingTask =
        ParallelTasks.startTask(() -> {
          if (activeSampler != null) {
            activeSampler.sampleTraffic(config.observeDuration(), cancellation);
          }
          return true;
        });
    new PollSchedule(config.observeDuration(), cancellation).runPolls(startNanos, poller, tracker);
    tracker.finish(poller.getLatestInfo(), !poller.hasFatalError());
    tracker.getGap().ifPresent(gapListener);
    if (cancellation.isCancelled() && activeSampler == null) {
      gapListener.accept(
          new CollectionGap(
              CollectionGap.Source.INFO, CollectionGap.Kind.CUT_SHORT, cancellation.getReason()));
    }
    ParallelTasks.join(samplingTask);
  }

  private Map<KeyId, KeyDetail> inspectKeys(List<KeyId> keys) {
    List<Optional<KeyDetail>> details =
        KeyInspector.inspectKeys(
            connection.getEndpoint(),
            config.scanSettings(),
            cancellation,
            keys.stream()
                .map(key -> new KeyInspector.DatabaseKey(key.database(), key.toBytes()))
                .toList());
    Map<KeyId, KeyDetail> detailsByKey = new HashMap<>();
    for (int index = 0; index < keys.size(); index++) {
      KeyId key = keys.get(index);
      details.get(index).ifPresent(detail -> detailsByKey.put(key, detail));
    }
    return detailsByKey;
  }
}
