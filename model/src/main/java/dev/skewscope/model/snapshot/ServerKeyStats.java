package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The top keys in the server's own tracking during the observation. A key has one row for each
 * source that lists it.
 *
 * @param maxUnlistedOpsPerSecond the bound on any other key's rate; null unless all were tracked
 * @param maxUnlistedBytesPerSecond the same for throughput
 */
public record ServerKeyStats(
    List<KeyLoad> keys,
    @Nullable Double maxUnlistedOpsPerSecond,
    @Nullable Double maxUnlistedBytesPerSecond) {
  public static final ServerKeyStats EMPTY = new ServerKeyStats(List.of(), null, null);

  public ServerKeyStats withKeys(List<KeyLoad> newKeys) {
    return new ServerKeyStats(newKeys, maxUnlistedOpsPerSecond, maxUnlistedBytesPerSecond);
  }

  /** Whether the accesses to every key were tracked. */
  public boolean coversAllKeys() {
    return maxUnlistedOpsPerSecond != null;
  }

  public List<KeyLoad> findLoads(NamedKey key) {
    return keys.stream()
        .filter(
            load -> load.key().database() == key.database() && load.key().name().equals(key.name()))
        .toList();
  }
}
