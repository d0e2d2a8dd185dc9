package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * The keys and traffic of one shard, grouped by the whole deployment's patterns.
 *
 * @param address of its primary
 */
public record ShardSummary(
    String address, @Nullable KeyspaceSummary keyspace, @Nullable TrafficSummary traffic) {
  public static ShardSummary of(DeploymentModel model, ShardModel shard) {
    Snapshot snapshot = model.snapshot();
    var shardSnapshot = new Snapshot(snapshot.provenance(), snapshot.layout(), shard.getNodes());
    TrafficSummary traffic = TrafficSummarizer.summarize(shardSnapshot, model.patterns());
    return new ShardSummary(
        shard.getAddress(),
        KeyspaceSummarizer.summarize(shardSnapshot, model.patterns(), traffic),
        traffic);
  }
}
