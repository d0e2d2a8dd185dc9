package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The key sizes that are known when traffic is joined with them.
 *
 * @param largest the largest keys of the scan
 * @param inspected the keys of {@link TrafficAggregator#selectKeysToInspect} that were inspected,
 *     with {@link KeyDetail#MISSING} for those that do not exist
 */
public record KnownKeySizes(Map<KeyId, KeyDetail> largest, Map<KeyId, KeyDetail> inspected) {
  public static final KnownKeySizes UNKNOWN = new KnownKeySizes(Map.of(), Map.of());

  /** The sizes of the largest keys of {@code keyspace}; none if it is null. */
  public static KnownKeySizes ofKeyspace(@Nullable KeyspaceStats keyspace) {
    Map<KeyId, KeyDetail> largest = new HashMap<>();
    if (keyspace != null) {
      for (KeyspaceStats.LargeKey row : keyspace.largestKeys().keys()) {
        largest.put(new KeyId(row.key().database(), row.key().name()), row.detail());
      }
    }
    return new KnownKeySizes(largest, Map.of());
  }
}
