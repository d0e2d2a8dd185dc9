package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the database of a key that a source reports only by name.
 *
 * @param inspectKeys looks keys up on the server; called only if several databases hold keys
 */
public record KeyDatabaseLocator(
    @Nullable ServerInfo server,
    @Nullable TrafficStats traffic,
    Function<List<KeyId>, Map<KeyId, KeyDetail>> inspectKeys) {

  /** The database in the traffic sample, or else the first that holds the key, or else 0. */
  public int findDatabase(String name) {
    return Stream.ofNullable(traffic)
        .flatMap(sample -> sample.keys().keys().stream())
        .filter(row -> row.key().name().equals(name))
        .map(row -> row.key().database())
        .findFirst()
        .orElseGet(() -> findHoldingDatabase(name));
  }

  private int findHoldingDatabase(String name) {
    List<ServerInfo.Database> databases = server == null ? null : server.databases();
    List<KeyId> candidates =
        databases == null
            ? List.of()
            : databases.stream().map(database -> new KeyId(database.index(), name)).toList();
    if (candidates.size() == 1) {
      return candidates.getFirst().database();
    }
    Map<KeyId, KeyDetail> details = inspectKeys.apply(candidates);
    return candidates.stream()
        .filter(key -> !details.getOrDefault(key, KeyDetail.MISSING).equals(KeyDetail.MISSING))
        .map(KeyId::database)
        .findFirst()
        .orElse(0);
  }
}
