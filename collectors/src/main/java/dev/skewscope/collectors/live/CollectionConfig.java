package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.scan.ScanSettings;
import dev.skewscope.collectors.live.topology.CollectionPartition;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.CollectionGap;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The configuration of one collection.
 *
 * @param timeout the timeout of each wait for a server
 * @param observeDuration if zero, client buffers are read once and traffic is not sampled
 * @param skippedSources any of SCAN, MONITOR and CLIENT_LIST
 * @param weights the relative weights of primaries, by address; the default is 1
 * @param tracksHotkeys whether a HOTKEYS session may be started
 */
public record CollectionConfig(
    ConnectionConfig connectionConfig,
    Duration timeout,
    Duration observeDuration,
    Set<CollectionGap.Source> skippedSources,
    ScanSettings scanSettings,
    ReplicaPreference replicaPreference,
    CollectionPartition partition,
    Map<String, Integer> weights,
    boolean tracksHotkeys) {
  /** A configuration that starts no HOTKEYS session. */
  public CollectionConfig(
      ConnectionConfig connectionConfig,
      Duration timeout,
      Duration observeDuration,
      Set<CollectionGap.Source> skippedSources,
      ScanSettings scanSettings,
      ReplicaPreference replicaPreference,
      CollectionPartition partition,
      Map<String, Integer> weights) {
    this(
        connectionConfig,
        timeout,
        observeDuration,
        skippedSources,
        scanSettings,
        replicaPreference,
        partition,
        weights,
        false);
  }

  /** Enables every source, with default settings. */
  public static CollectionConfig of(ConnectionConfig connectionConfig, Duration observeDuration) {
    return new CollectionConfig(
        connectionConfig,
        ConnectionFactory.DEFAULT_TIMEOUT,
        observeDuration,
        Set.of(),
        ScanSettings.DEFAULT,
        ReplicaPreference.AUTOMATIC,
        CollectionPartition.ALL,
        Map.of());
  }

  CollectionConfig withSkippedSource(CollectionGap.Source source) {
    Set<CollectionGap.Source> skipped = new HashSet<>(skippedSources);
    skipped.add(source);
    return new CollectionConfig(
        connectionConfig,
        timeout,
        observeDuration,
        skipped,
        scanSettings,
        replicaPreference,
        partition,
        weights,
        tracksHotkeys);
  }

  /** Throws {@link BadInputException} if {@code enabled} is true and there is no observation. */
  public CollectionConfig withHotkeysTracking(boolean enabled) {
    if (enabled && observeDuration.isZero()) {
      throw new BadInputException("--track-hotkeys needs an --observe above 0s.");
    }
    return new CollectionConfig(
        connectionConfig,
        timeout,
        observeDuration,
        skippedSources,
        scanSettings,
        replicaPreference,
        partition,
        weights,
        enabled);
  }

  boolean isEnabled(CollectionGap.Source source) {
    return !skippedSources.contains(source);
  }
}
