package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.InfoReply;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Counts keys in slots that a node does not own. Redis 8.4 and later hide them from SCAN and from
 * per-slot counts, but not from INFO.
 */
final class UnownedSlotKeyCounter {
  private UnownedSlotKeyCounter() {}

  /** Returns a lower bound. A Redis cluster has only database 0. */
  static long countKeys(ThrottledExecutor executor) {
    InfoReply before = executor.sampleLoad().info();
    long visibleKeys =
        SlotKeyCountReader.read(executor).map(keys -> LongStream.of(keys).sum()).orElse(-1L);
    InfoReply after = executor.sampleLoad().info();
    InfoReply clusterInfo =
        ServerCapabilities.parseInfo(executor.getPipeline().call(AllowedCommand.CLUSTER_INFO));
    // An atomic slot migration also hides keys, during the import and until the trim completes.
    boolean noActiveMigration =
        clusterInfo.getString("cluster_slot_migration_active_tasks").equals("0")
            && clusterInfo.getLong("cluster_slot_migration_active_trim_running") == 0;
    // Slots are counted one by one, so each concurrent write may be a key that the sum misses.
    long changeCount = getChangeCount(after) - getChangeCount(before);
    boolean isSaved = after.getLong("rdb_saves") != before.getLong("rdb_saves");
    if (visibleKeys < 0 || !noActiveMigration || changeCount < 0 || isSaved) {
      return 0;
    }
    return Math.max(
        0, Math.min(getKeyCount(before), getKeyCount(after)) - visibleKeys - changeCount);
  }

  static long getKeyCount(InfoReply info) {
    return info.getSubfields("db0").getLong("keys");
  }

  private static long getChangeCount(InfoReply info) {
    return Stream.of("rdb_changes_since_last_save", "expired_keys", "evicted_keys")
        .mapToLong(info::getLong)
        .sum();
  }
}
