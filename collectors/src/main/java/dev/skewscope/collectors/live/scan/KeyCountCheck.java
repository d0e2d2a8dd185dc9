package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Compares the number of keys that SCAN returned with INFO's count.
 *
 * <p>A key's position in the scan is independent of when it is written or removed, so SCAN returns
 * about the average key count over its duration. The minimum count is therefore a lower bound,
 * whatever was deleted or evicted meanwhile.
 */
final class KeyCountCheck {
  private static final double MAX_MISSING_FRACTION = 0.05;

  /** A sample's small strata can lose their keys between the count and the read. */
  private static final double MAX_MISSING_FRACTION_SAMPLED = 0.5;

  private static final long MIN_EXPIRED_KEYS = 100;

  private final InfoReply initial;
  private final long initialKeyCount;
  private final Map<Integer, Long> minimumKeyCounts;
  private InfoReply latestReply;
  private long latestSampleNanos;

  KeyCountCheck(InfoReply initial, Map<Integer, Long> keyCounts) {
    this.initial = initial;
    latestReply = initial;
    minimumKeyCounts = new HashMap<>(keyCounts);
    initialKeyCount = sumMinimumKeyCounts();
  }

  void recordSample(ServerLoadSample sample) {
    if (sample.nanos() == latestSampleNanos) {
      return;
    }
    latestSampleNanos = sample.nanos();
    latestReply = sample.info();
    minimumKeyCounts.replaceAll((database, minimum) ->
        Math.min(minimum, latestReply.getSubfields("db" + database).getLong("keys")));
  }

  /** {@code maxVisibleKeys} excludes keys that INFO counts and the server hides from SCAN. */
  Optional<CollectionGap> findShortfall(long foundKeys, long maxVisibleKeys, boolean isSampled) {
    // Kvrocks reports the count of its last DBSIZE scan, however old.
    if (initial.isKvrocks()) {
      return Optional.empty();
    }
    long countedKeys = Math.min(maxVisibleKeys, sumMinimumKeyCounts());
    long expectedKeys = Math.max(0, countedKeys - getMaxExpiredKeys());
    double tolerance =
        expectedKeys * (isSampled ? MAX_MISSING_FRACTION_SAMPLED : MAX_MISSING_FRACTION)
            + 4 * Math.sqrt((double) expectedKeys);
    if (foundKeys >= expectedKeys - tolerance) {
      return Optional.empty();
    }
    return Optional.of(
        new CollectionGap(
            CollectionGap.Source.SCAN,
            CollectionGap.Kind.FAILED,
            "SCAN ended after %s, but INFO counts %s; if this is a proxy, name the servers behind it"
                .formatted(
                    UnitFormat.formatCount((double) foundKeys, "key"),
                    UnitFormat.formatCount((double) countedKeys))));
  }

  /**
   * Returns the keys that INFO counted at the start and that a full scan of {@code foundKeys} did
   * not return because they had expired. Empty if they are too few to tell from ordinary turnover.
   */
  Optional<KeyspaceStats.ExpiredKeys> findExpiredKeys(long foundKeys) {
    long expiredKeys = Math.min(initialKeyCount - foundKeys, getMaxExpiredKeys());
    // A replica does not count expirations, so only keys that it still holds are known to be
    // expired.
    long deletedKeys = initialKeyCount - sumMinimumKeyCounts();
    expiredKeys =
        latestReply.isReplica()
            ? Math.min(expiredKeys, initialKeyCount - foundKeys - deletedKeys)
            : expiredKeys;
    if (initial.isKvrocks()
        || expiredKeys < Math.max(MIN_EXPIRED_KEYS, MAX_MISSING_FRACTION * initialKeyCount)) {
      return Optional.empty();
    }
    return Optional.of(
        new KeyspaceStats.ExpiredKeys(
            expiredKeys,
            latestReply.isReplica()
                ? null
                : Math.max(
                    0, initial.getLong("used_memory") - latestReply.getLong("used_memory"))));
  }

  private long sumMinimumKeyCounts() {
    return minimumKeyCounts.values().stream().mapToLong(Long::longValue).sum();
  }

  /** INFO counts expired keys that SCAN skips. Only a primary deletes and reports those. */
  private long getMaxExpiredKeys() {
    long volatileKeys =
        minimumKeyCounts.keySet().stream()
            .mapToLong(database -> initial.getSubfields("db" + database).getLong("expires"))
            .sum();
    if (latestReply.isReplica() || !latestReply.hasField("expired_keys")) {
      return volatileKeys;
    }
    long expiredKeys = latestReply.getLong("expired_keys") - initial.getLong("expired_keys");
    return expiredKeys < 0 ? volatileKeys : Math.min(volatileKeys, expiredKeys);
  }
}
