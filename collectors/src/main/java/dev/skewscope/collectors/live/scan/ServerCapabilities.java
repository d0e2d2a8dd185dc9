package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server properties that a scan depends on.
 *
 * @param info empty if INFO is refused
 * @param noTouch the state of CLIENT NO-TOUCH, under which no command updates LRU and LFU clocks
 * @param compressesLists null if CONFIG is refused
 */
record ServerCapabilities(
    InfoReply info, NoTouchState noTouch, @Nullable Boolean compressesLists, long roundTripNanos) {

  enum NoTouchState {
    ON,
    UNAVAILABLE,
    /** Not sent until a key's length is needed, since a new command makes a full node evict. */
    DEFERRED
  }

  /**
   * Also configures {@code connection}. Sends no command that the detected version would count as
   * an error.
   */
  static ServerCapabilities detect(Connection connection, boolean mayDeferNoTouch) {
    // The round trip is timed without PING: Redis 7 allocates 24 KiB for each distinct command.
    long startNanos = System.nanoTime();
    RespValue infoReply = execute(connection, AllowedCommand.INFO);
    long minRoundTripNanos = System.nanoTime() - startNanos;
    InfoReply info = parseInfo(infoReply);
    if (isCluster(info) || info.fields().isEmpty()) {
      // Also sent to a primary, which a failover may demote during the scan.
      RespValue readOnly = execute(connection, AllowedCommand.READONLY);
      if (isCluster(info) && info.isReplica()) {
        readOnly.orThrow(AllowedCommand.READONLY);
      }
    }
    NoTouchState noTouch = enableNoTouch(connection, info, mayDeferNoTouch);
    startNanos = System.nanoTime();
    RespValue depth = execute(connection, AllowedCommand.CONFIG_GET, "list-compress-depth");
    minRoundTripNanos = Math.min(minRoundTripNanos, System.nanoTime() - startNanos);
    boolean depthKnown = !depth.isError() && !depth.asList().isEmpty();
    Boolean compresses = depthKnown ? !depth.get(1).asString().equals("0") : null;
    return new ServerCapabilities(info, noTouch, compresses, minRoundTripNanos);
  }

  private static NoTouchState enableNoTouch(
      Connection connection, InfoReply info, boolean mayDefer) {
    if (!info.fields().isEmpty() && !info.getVersion().isAtLeast(7, 2)) {
      return NoTouchState.UNAVAILABLE;
    }
    if (mayDefer && info.getFreeMemory().isExhausted()) {
      return NoTouchState.DEFERRED;
    }
    return execute(connection, AllowedCommand.CLIENT_NO_TOUCH, "ON").isError()
        ? NoTouchState.UNAVAILABLE
        : NoTouchState.ON;
  }

  static InfoReply parseInfo(RespValue reply) {
    return InfoReply.parse(reply.isError() ? "" : reply.asString());
  }

  boolean isVersionAtLeast(int major, int minor) {
    return info.getVersion().isAtLeast(major, minor);
  }

  boolean isCluster() {
    return isCluster(info);
  }

  /**
   * Whether MEMORY USAGE knows every key's size without sampling its elements. Kvrocks estimates it
   * from its files, and rejects SAMPLES.
   */
  boolean hasExactSizes() {
    return info.isKvrocks() || info.getVersion().isRedisAtLeast(8, 8);
  }

  boolean hidesUnownedSlots() {
    return isCluster() && info.getVersion().isRedisAtLeast(8, 4);
  }

  /** Whether the node has under 1 MiB free, and INFO shows that none of its keys has a TTL. */
  boolean isFullWithoutTtls() {
    List<String> expiresByDatabase =
        info.fields().keySet().stream()
            .filter(field -> field.matches("db\\d+"))
            .map(field -> info.getSubfields(field).getString("expires"))
            .toList();
    return info.getFreeMemory().isExhausted()
        && !expiresByDatabase.isEmpty()
        && expiresByDatabase.stream().allMatch("0"::equals);
  }

  /**
   * Whether OBJECT IDLETIME is informative and safe. A replica does not see its primary's reads, a
   * cache evicts idle keys itself, and a new command costs memory that a full node lacks.
   */
  boolean hasUsableIdleTimes() {
    return !usesLfu()
        && !info.isReplica()
        && info.hasField("used_memory")
        && info.getFreeMemory().getFreeBytes() >= 1 << 20
        && !evictsAnyKey();
  }

  boolean evictsAnyKey() {
    return info.getLong("maxmemory") > 0
        && info.getString("maxmemory_policy").startsWith("allkeys");
  }

  boolean usesLfu() {
    return info.hasLfuPolicy();
  }

  private static boolean isCluster(InfoReply info) {
    return info.getLong("cluster_enabled") == 1;
  }

  private static RespValue execute(
      Connection connection, AllowedCommand command, String... arguments) {
    SingleCommandRequest request = new SingleCommandRequest(command, arguments);
    CommandBatch batch = new CommandBatch();
    request.write(batch);
    connection.send(batch);
    request.read(connection.getReplyReader());
    return request.getReply();
  }
}
