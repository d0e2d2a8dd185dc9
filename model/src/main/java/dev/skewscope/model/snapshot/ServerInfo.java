package dev.skewscope.model.snapshot;

import dev.skewscope.model.redis.FreeMemory;
import dev.skewscope.model.redis.ServerVersion;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A server's state at the end of the observation, read together with its last CLIENT LIST and
 * before the scan, excluding the memory of skewscope's connections.
 *
 * @param product {@code redis}, {@code valkey} or {@code kvrocks}
 * @param figures INFO's integer fields by name, such as {@code used_memory}
 * @param settings CONFIG GET of settings that hold no secret, and the settings that INFO reports
 * @param databases null if INFO has no current key counts
 * @param keySizes the histograms of INFO keysizes
 * @param replicaLinks null if INFO has no replication offset, or in a snapshot of format 1
 */
public record ServerInfo(
    String product,
    String version,
    Map<String, Long> figures,
    Map<String, String> settings,
    @Nullable List<Database> databases,
    List<KeySizes> keySizes,
    List<SlowCall> slowCalls,
    @Nullable List<ReplicaLink> replicaLinks) {
  /**
   * A connected replica, as INFO replication lists it.
   *
   * @param online false during a full sync
   * @param lagBytes the part of the replication stream that it has not acknowledged
   * @param lagSeconds the time since its last acknowledgement
   */
  public record ReplicaLink(String address, boolean online, long lagBytes, long lagSeconds) {}

  public record Database(int index, long keys, long expiringKeys) {}

  /** Keys of one type by length (bytes for strings, else elements), from each power of two up. */
  public record KeySizes(int database, String type, List<HistogramBucket> buckets) {}

  /**
   * A SLOWLOG entry without its arguments.
   *
   * @param command in upper case
   * @param key its key, only where the command reads or deletes a whole collection
   */
  public record SlowCall(
      Instant at, long micros, String command, @Nullable String key, String client) {}

  /** Returns the INFO field {@code name}, or null if the server does not report it. */
  public @Nullable Long findInfoField(String name) {
    return figures.get(name);
  }

  /** The INFO field {@code name} as an optional term of a sum: 0 if absent. Never report it. */
  public long getInfoField(String name) {
    return figures.getOrDefault(name, 0L);
  }

  public ServerVersion getServerVersion() {
    return new ServerVersion(product, version);
  }

  public FreeMemory getFreeMemory() {
    return new FreeMemory(this::findInfoField);
  }

  public @Nullable Long getUsedMemory() {
    return findInfoField("used_memory");
  }

  /**
   * Whether INFO reports {@code maxmemory}, so that a {@link #getMaxMemory} of 0 means no limit.
   */
  public boolean reportsMaxMemory() {
    return figures.containsKey("maxmemory");
  }

  /** 0 if no limit is known. */
  public long getMaxMemory() {
    return getInfoField("maxmemory");
  }

  public @Nullable Long getKeyCount() {
    return databases == null ? null : databases.stream().mapToLong(Database::keys).sum();
  }
}
