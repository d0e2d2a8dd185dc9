package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.ShardGrouping;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Selects each node's main metrics from the most accurate available source. */
final class NodeSummarizer {
  private NodeSummarizer() {}

  static List<NodeSummary> summarize(Snapshot snapshot, List<ShardModel> shards) {
    double totalWeight = shards.stream().mapToDouble(ShardModel::getWeight).sum();
    Map<String, Double> evenShares = new HashMap<>();
    shards.forEach(shard ->
        evenShares.put(shard.getAddress(), totalWeight > 0 ? shard.getWeight() / totalWeight : 0));
    return ShardGrouping.groupByShard(snapshot).values().stream()
        .flatMap(shard ->
            shard.stream()
                .map(node ->
                    summarizeNode(node, shard, evenShares.getOrDefault(node.getAddress(), 0.0))))
        .toList();
  }

  private static NodeSummary summarizeNode(
      NodeSnapshot node, List<NodeSnapshot> shard, double evenShare) {
    Map<String, String> sources = new TreeMap<>();
    ServerInfo server = node.server();
    Long keyCount = server == null ? null : server.getKeyCount();
    if (keyCount != null) {
      sources.put("keys", "INFO keyspace");
    }
    if (server != null && server.getUsedMemory() != null) {
      sources.put("usedMemoryBytes", "INFO memory");
    }
    KeyspaceStats keyspace = node.keyspace();
    Long keyBytes = null;
    long keyBytesError = 0;
    if (keyspace != null && keyspace.coverage() != KeyspaceStats.Coverage.PARTIAL) {
      boolean isFull = keyspace.coverage() == KeyspaceStats.Coverage.FULL;
      keyCount = keyspace.keys();
      sources.put("keys", isFull ? "SCAN" : "the server's key counts");
      if (keyspace.sized()) {
        keyBytes = keyspace.bytes();
        keyBytesError = keyspace.bytesError();
        sources.put("keyBytes", isFull ? "MEMORY USAGE of every key" : "MEMORY USAGE of a sample");
      }
    }
    Double ops = getOpsPerSecond(node);
    if (ops != null) {
      sources.put("opsPerSecond", node.activity() != null ? "INFO stats" : "MONITOR");
    }
    Double shardOps =
        !node.isPrimary()
                || shard.stream().anyMatch(shardNode -> getOpsPerSecond(shardNode) == null)
            ? null
            : shard.stream()
                .map(NodeSummarizer::getOpsPerSecond)
                .filter(Objects::nonNull)
                .reduce(0.0, Double::sum);
    NodeIdentity identity = node.member();
    return new NodeSummary(
        node.getAddress(),
        identity.role(),
        identity.shard(),
        identity.getSlotCount(),
        evenShare,
        keyCount,
        keyBytes,
        keyBytesError,
        server == null ? null : server.getUsedMemory(),
        server == null || server.getMaxMemory() == 0 ? null : server.getMaxMemory(),
        ops,
        shardOps,
        sources);
  }

  private static @Nullable Double getOpsPerSecond(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity != null) {
      return activity.getOpsPerSecond();
    }
    TrafficStats traffic = node.traffic();
    return traffic == null ? null : SampleRateScaler.of(node, traffic).toRate(traffic.commands());
  }
}
