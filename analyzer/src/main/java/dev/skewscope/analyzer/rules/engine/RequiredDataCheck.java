package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.TrafficCoverage;
import dev.skewscope.model.snapshot.CollectionGap.Source;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.function.Predicate;

/** Marks the nodes that lack a rule's required data as unevaluated. */
final class RequiredDataCheck {
  private final DeploymentModel model;
  private final Snapshot snapshot;
  private final TrafficCoverage coverage;

  RequiredDataCheck(DeploymentModel model) {
    snapshot = model.snapshot();
    this.model = model;
    coverage = new TrafficCoverage(model, model.peers());
  }

  RuleResultBuilder createResultBuilder(RuleDescriptor descriptor) {
    var result = new RuleResultBuilder(descriptor);
    descriptor.requiredData().stream().sorted().forEach(kind -> markMissingData(kind, result));
    return result;
  }

  private void markMissingData(DataKind kind, RuleResultBuilder result) {
    List<ShardModel> shards = model.getShards();
    List<NodeSnapshot> primaries = ClusterTopology.getServingPrimaries(snapshot);
    switch (kind) {
      case INFO ->
          markMissingSource(snapshot.nodes(), Source.INFO, node -> node.server() == null, result);
      case USED_MEMORY -> markUnmeasured(ShardMetric.MEMORY, "used_memory", result);
      case KEY_COUNT -> markUnmeasured(ShardMetric.KEYS, "key counts", result);
      case CONFIG ->
          markMissingSource(
              primaries,
              Source.CONFIG,
              node -> node.server() == null || node.findGap(Source.CONFIG).isPresent(),
              result);
      case CLUSTER_VIEW ->
          markMissingSource(
              snapshot.nodes(),
              Source.CLUSTER,
              node -> node.clusterView() == null && (node.isPrimary() || node.server() == null),
              result);
      case CLIENT_LIST ->
          markMissingSource(
              snapshot.nodes(),
              Source.CLIENT_LIST,
              node -> node.clients() == null || node.findGap(Source.CLIENT_LIST).isPresent(),
              result);
      case NODE_COUNTERS ->
          snapshot.nodes().stream()
              .filter(node -> node.activity() == null)
              .forEach(node ->
                  result.markUnevaluated(node, TrafficCoverage.describeMissingCounters(node)));
      case ERROR_COUNTERS -> {
        markMissingData(DataKind.NODE_COUNTERS, result);
        snapshot.nodes().stream()
            .filter(node -> node.activity() != null && node.activity().failures() == null)
            .forEach(node -> result.markUnevaluated(node, "the snapshot has no INFO errorstats"));
      }
      case SHARD_COUNTERS -> shards.forEach(shard -> coverage.requireCounters(result, shard));
      case SCAN ->
          markMissingSource(
              primaries,
              Source.SCAN,
              node ->
                  node.keyspace() == null
                      || node.keyspace().coverage() == KeyspaceStats.Coverage.PARTIAL,
              result);
      case FULL_SCAN -> {
        markMissingData(DataKind.SCAN, result);
        primaries.stream()
            .filter(node ->
                node.keyspace() != null
                    && node.keyspace().coverage() == KeyspaceStats.Coverage.SAMPLED)
            .forEach(node -> result.markUnevaluated(node, "only a sample of its keys was read"));
      }
      case KEY_SIZES ->
          markMissingSource(
              primaries,
              Source.MEMORY_USAGE,
              node -> node.keyspace() != null && !node.keyspace().sized(),
              result);
      case KEY_LOADS ->
          shards.stream()
              .filter(shard ->
                  shard.getPrimary().traffic() != null || !TrafficCoverage.isTrackedByServer(shard))
              .forEach(shard -> coverage.requireMonitorSample(result, shard));
      case TRAFFIC_SAMPLE -> shards.forEach(shard -> coverage.requireMonitorSample(result, shard));
    }
  }

  private void markUnmeasured(ShardMetric metric, String field, RuleResultBuilder result) {
    model
        .getDistribution(metric)
        .getUnmeasuredShards()
        .forEach(shard -> result.markMissingInfoField(shard.getPrimary(), field));
  }

  private static void markMissingSource(
      List<NodeSnapshot> nodes,
      Source source,
      Predicate<NodeSnapshot> isMissing,
      RuleResultBuilder result) {
    nodes.stream().filter(isMissing).forEach(node -> result.markMissingSource(node, source));
  }
}
