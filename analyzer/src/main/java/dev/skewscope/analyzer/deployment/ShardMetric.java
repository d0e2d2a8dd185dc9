package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.text.Labelled;
import dev.skewscope.model.text.Unit;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The metrics by which shards are compared, in rules, budgets, plans and reports. */
public enum ShardMetric implements Labelled {
  /** The primary's {@code used_memory}. */
  MEMORY,
  KEYS,
  /** Includes the reads on replicas. */
  COMMANDS,
  /** The share of the hash space; in a cluster, the slot count. */
  SLOTS,
  /** Input and output, including the replicas'. */
  NETWORK,
  /** The fraction of one core that the main thread of the shard's busiest process uses. */
  CPU,
  EVICTIONS,
  /** The evictions since the primary started. */
  EVICTED_KEYS;

  /** The metrics that measure traffic. */
  public static final List<ShardMetric> TRAFFIC_METRICS = List.of(COMMANDS, NETWORK, CPU);

  /** The spelling in {@code plan --by} and in plan files. */
  @Override
  public String getLabel() {
    return this == COMMANDS ? "traffic" : Labelled.super.getLabel();
  }

  public Unit getUnit() {
    return switch (this) {
      case MEMORY -> Unit.BYTES;
      case KEYS, SLOTS, EVICTED_KEYS -> Unit.NUMBER;
      case COMMANDS, EVICTIONS -> Unit.PER_SECOND;
      case NETWORK -> Unit.BYTES_PER_SECOND;
      case CPU -> Unit.SHARE;
    };
  }

  public boolean isTraffic() {
    return TRAFFIC_METRICS.contains(this);
  }

  /** Returns null if {@code shard} was not observed, or if INFO lacks this metric's field. */
  public @Nullable Double findValue(ShardModel shard) {

    ServerInfo server = shard.getPrimary().server();
    return switch (this) {
      case MEMORY -> shard.getUsedMemory();
      case KEYS -> shard.getKeyCount();
      case SLOTS -> shard.getHashSpaceShare();
      case COMMANDS -> shard.computeRate(CounterDeltas::commands);
      case NETWORK -> shard.computeRate(CounterDeltas::getNetworkBytes);
      case CPU -> findValue(findBusiestNode(shard));
      case EVICTIONS -> shard.computeRate(CounterDeltas::evictedKeys);
      case EVICTED_KEYS -> {
        Long count = server == null ? null : server.findInfoField("evicted_keys");
        yield count == null ? null : count.doubleValue();
      }
    };
  }

  /** For a shard that is known to be measured, such as a member of a {@link PeerComparison}. */
  public double requireValue(ShardModel shard) {
    return Objects.requireNonNull(
        findValue(shard), () -> this + " was not measured on " + shard.getAddress());
  }

  /** The nodes whose counters make up the shard's value. */
  public List<NodeSnapshot> getMeasuredNodes(ShardModel shard) {
    return switch (this) {
      case COMMANDS, NETWORK -> shard.getNodes();
      case CPU -> List.of(findBusiestNode(shard));
      default -> List.of(shard.getPrimary());
    };
  }

  /** Returns null if {@code poll} does not have this metric. */
  @Nullable Double findValue(CounterDeltas.Poll poll) {
    return switch (this) {
      case COMMANDS -> poll.opsPerSecond();
      case NETWORK -> poll.bytesPerSecond();
      case CPU -> poll.cpuShare();
      case MEMORY, KEYS, SLOTS, EVICTIONS, EVICTED_KEYS -> null;
    };
  }

  /**
   * For a traffic metric, the node with the highest value; otherwise, or if the primary was not
   * measured, the primary.
   */
  public NodeSnapshot findBusiestNode(ShardModel shard) {
    NodeSnapshot busiestNode = shard.getPrimary();
    for (NodeSnapshot replica : shard.getReplicas()) {
      Double maxValue = findValue(busiestNode);
      Double candidate = findValue(replica);
      if (maxValue != null && candidate != null && candidate > maxValue) {
        busiestNode = replica;
      }
    }
    return busiestNode;
  }

  /** One node's own value; null if it was not measured, or if this is not a traffic metric. */
  public @Nullable Double findValue(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity == null) {
      return null;
    }
    Number total =
        switch (this) {
          case COMMANDS -> activity.commands();
          case NETWORK -> activity.getNetworkBytes();
          case CPU -> activity.cpuSeconds();
          case MEMORY, KEYS, SLOTS, EVICTIONS, EVICTED_KEYS -> null;
        };
    return total == null ? null : total.doubleValue() / activity.seconds();
  }
}
