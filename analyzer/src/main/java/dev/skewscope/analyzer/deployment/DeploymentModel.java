package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot with its metrics aggregated across nodes.
 *
 * @param nodes each primary, followed by its replicas
 * @param keyspace null if no node was scanned
 * @param traffic null if MONITOR ran on no node
 */
public record DeploymentModel(
    Snapshot snapshot,
    PatternIndex patterns,
    PeerGroup peers,
    List<NodeSummary> nodes,
    @Nullable KeyspaceSummary keyspace,
    @Nullable TrafficSummary traffic) {
  public static DeploymentModel of(Snapshot snapshot, List<String> customPatterns) {
    PatternIndex patterns = PatternIndex.infer(snapshot, customPatterns);
    var peers = new PeerGroup(snapshot);
    TrafficSummary traffic = TrafficSummarizer.summarize(snapshot, patterns);
    return new DeploymentModel(
        snapshot,
        patterns,
        peers,
        NodeSummarizer.summarize(snapshot, peers.getAllShards()),
        KeyspaceSummarizer.summarize(snapshot, patterns, traffic),
        traffic);
  }

  public List<ShardModel> getShards() {
    return peers.getAllShards();
  }

  /** A shard's traffic is unmeasured if one of its serving nodes was not observed. */
  public ShardDistribution getDistribution(ShardMetric metric) {
    return new ShardDistribution(
        peers,
        shard ->
            metric.isTraffic() && !peers.findUnobservedNodes(shard).isEmpty()
                ? null
                : metric.findValue(shard),
        metric == ShardMetric.MEMORY);
  }

  public List<NodeSummary> getPrimaries() {
    return nodes.stream().filter(node -> node.role() == NodeIdentity.Role.PRIMARY).toList();
  }
}
