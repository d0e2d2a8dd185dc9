package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.scan.KeyExporter;
import dev.skewscope.collectors.live.topology.Topology;
import dev.skewscope.collectors.live.topology.TopologyDiscovery;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.SnapshotSource;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Discovers a live deployment, and collects its snapshot. */
public record LiveSnapshotSource(CollectionConfig config) implements SnapshotSource {
  @Override
  public Snapshot collect(CollectionContext context) {
    return runCollector(context, DeploymentCollector::collectSnapshot);
  }

  /**
   * Streams the keys of each shard, on concurrent threads. Set the configuration's {@code
   * observeDuration} to zero.
   *
   * @param requestFactory returns the request for a primary, or empty to skip its shard
   * @return by primary address, the reasons why keys may be missing; empty if all were listed
   */
  public Map<String, List<CollectionGap>> streamKeys(
      CollectionContext context,
      Function<NodeIdentity, Optional<KeyExporter.ExportRequest>> requestFactory) {
    return runCollector(context, collector -> collector.exportKeys(requestFactory));
  }

  private <T> T runCollector(CollectionContext context, Function<DeploymentCollector, T> action) {
    Instant startedAt = DeploymentCollector.getCurrentTime();
    context.progress().beginPhase("Connecting", 0);
    try (ConnectionFactory connectionFactory =
        new ConnectionFactory(config.timeout(), context.cancellation())) {
      Topology topology =
          TopologyDiscovery.discover(
                  connectionFactory, config.connectionConfig(), config.partition())
              .withWeights(config.weights());
      return action.apply(new DeploymentCollector(config, context, startedAt, topology));
    } finally {
      context.progress().end();
    }
  }
}
