package dev.skewscope.model.snapshot;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Groups nodes into shards. */
public final class ShardGrouping {
  private ShardGrouping() {}

  /**
   * Returns each shard's nodes by shard name, with the primary first. Shards are in the order of
   * their primaries in {@code nodes}, followed by those that have no primary.
   */
  public static <T> Map<String, List<T>> groupByShard(
      Collection<T> nodes, Function<T, NodeIdentity> getIdentity) {
    return nodes.stream()
        .sorted(Comparator.comparing(node -> getIdentity.apply(node).role()))
        .collect(
            Collectors.groupingBy(
                node -> getIdentity.apply(node).shard(), LinkedHashMap::new, Collectors.toList()));
  }

  public static Map<String, List<NodeSnapshot>> groupByShard(Snapshot snapshot) {
    return groupByShard(snapshot.nodes(), NodeSnapshot::member);
  }
}
