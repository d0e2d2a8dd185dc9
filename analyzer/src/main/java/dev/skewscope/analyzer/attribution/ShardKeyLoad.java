package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.attribution.ShardTraffic.KeyAccess;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key's load on a shard, from whichever sources show it. A rate that none shows is 0.
 *
 * @param sample its accesses in MONITOR or a capture; null if they do not list it
 * @param serverLoads what the servers' own statistics report for it
 * @param rateByReplica the part of {@code commandRate} that each replica serves, by address
 */
public record ShardKeyLoad(
    NamedKey key,
    double commandRate,
    double byteRate,
    @Nullable KeyAccess sample,
    List<KeyLoad> serverLoads,
    Map<String, Double> rateByReplica) {

  /**
   * The keys of {@code traffic}, which must be of {@code nodes}, and those that the nodes track.
   */
  public static List<ShardKeyLoad> listLoads(List<NodeSnapshot> nodes, ShardTraffic traffic) {
    Map<KeyId, ShardKeyLoad> loads = new LinkedHashMap<>();
    for (KeyAccess access : traffic.getKeys()) {
      var load =
          new ShardKeyLoad(
              access.key(),
              access.access().getTotalRate(),
              access.getByteRate(),
              access,
              List.of(),
              access.rateByReplica());
      loads.put(load.getKeyId(), load);
    }
    for (NodeSnapshot node : nodes) {
      node.getServerKeyStats().keys().stream()
          .map(KeyLoad::key)
          .distinct()
          .map(key -> ofNode(node, node.getServerKeyStats().findLoads(key)))
          .forEach(load ->
              loads.merge(
                  load.getKeyId(),
                  isSampled(node, load.getKeyId()) ? load.withoutRates() : load,
                  ShardKeyLoad::plus));
    }
    return List.copyOf(loads.values());
  }

  /** Combines the rows of one key on {@code node}. Their sources overlap, so the largest counts. */
  public static ShardKeyLoad ofNode(NodeSnapshot node, List<KeyLoad> rows) {
    CounterDeltas activity = node.activity();
    double commandRate =
        activity == null
            ? 0
            : rows.stream().mapToDouble(row -> row.estimateCommandRate(activity)).max().orElse(0);
    return new ShardKeyLoad(
        rows.getFirst().key(),
        commandRate,
        sumByteRates(rows),
        null,
        rows,
        node.isPrimary() ? Map.of() : Map.of(node.getAddress(), commandRate));
  }

  /** On one node, no two sources measure the same bytes. */
  static double sumByteRates(List<KeyLoad> rows) {
    return rows.stream()
        .mapToDouble(row -> Objects.requireNonNullElse(row.bytesPerSecond(), 0.0))
        .sum();
  }

  static double sumRequestByteRates(List<KeyLoad> rows) {
    return rows.stream()
        .mapToDouble(row -> Objects.requireNonNullElse(row.requestBytesPerSecond(), 0.0))
        .sum();
  }

  public KeyId getKeyId() {
    return new KeyId(key.database(), key.name());
  }

  /**
   * Whether {@code commandRate} is derived from execution time, since no source counts commands.
   */
  public boolean isRateEstimated() {
    return sample == null && serverLoads.stream().allMatch(row -> row.opsPerSecond() == null);
  }

  /** The replica that serves most of the key's commands, if there is one. */
  public Optional<String> findServingReplica() {
    return rateByReplica.entrySet().stream()
        .filter(entry -> entry.getValue() > commandRate / 2)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Whether most of its bytes, or else of its commands, are reads. Empty if no source tells. */
  public Optional<Boolean> findMostlyReads(boolean byBytes) {
    if (sample != null) {
      return Optional.of(
          byBytes
              ? sample.readBytes() >= sample.writtenBytes()
              : sample.access().reads() >= sample.access().writes());
    }
    return byBytes && serverLoads.stream().anyMatch(row -> row.requestBytesPerSecond() != null)
        ? Optional.of(sumRequestByteRates(serverLoads) <= byteRate / 2)
        : Optional.empty();
  }

  /** {@link ShardTraffic} already has the rates of a key that the node's sample lists. */
  private static boolean isSampled(NodeSnapshot node, KeyId key) {
    return Stream.ofNullable(node.traffic())
        .flatMap(traffic -> traffic.keys().keys().stream())
        .anyMatch(
            row -> row.key().database() == key.database() && row.key().name().equals(key.name()));
  }

  private ShardKeyLoad withoutRates() {
    return new ShardKeyLoad(key, 0, 0, sample, serverLoads, Map.of());
  }

  private ShardKeyLoad plus(ShardKeyLoad other) {
    Map<String, Double> replicaRates = new HashMap<>(rateByReplica);
    replicaRates.putAll(other.rateByReplica);
    return new ShardKeyLoad(
        key,
        commandRate + other.commandRate,
        byteRate + other.byteRate,
        sample,
        Stream.concat(serverLoads.stream(), other.serverLoads.stream()).toList(),
        replicaRates);
  }
}
