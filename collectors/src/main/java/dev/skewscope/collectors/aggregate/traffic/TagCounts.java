package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Accesses by hash tag. */
final class TagCounts {
  private static final int COUNT_COLUMN = 0;
  private static final int WRITES_COLUMN = 1;
  private static final int MAX_LISTED = 32;

  private final HeavyHitters tags;
  private long accessCount;

  TagCounts(int capacity) {
    tags = new HeavyHitters(capacity, 1, 2);
  }

  /** {@code tag} is from {@link HashSlots#findTag}. */
  void add(byte[] keyBuffer, long tag, boolean isWrite) {
    accessCount++;
    int entry =
        tags.findOrAddEntry(keyBuffer, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag), 0);
    tags.add(entry, COUNT_COLUMN, 1);
    tags.add(entry, WRITES_COLUMN, isWrite ? 1 : 0);
  }

  /** Lists the tags that {@code policy} discloses, plus the {@code topCount} most accessed. */
  TrafficStats.Tags buildRows(
      KeyDisclosurePolicy policy, int topCount, CallAttribution attribution) {
    double mean = (double) accessCount / Math.max(1, tags.size());
    int[] topEntries = tags.findTopEntries(COUNT_COLUMN, Math.max(topCount, MAX_LISTED));
    int[] listedEntries =
        IntStream.range(0, topEntries.length)
            .filter(rank ->
                rank < topCount
                    || policy.qualifiesByCount(tags.get(topEntries[rank], COUNT_COLUMN), mean))
            .map(rank -> topEntries[rank])
            .toArray();
    return new TrafficStats.Tags(
        Arrays.stream(listedEntries).mapToObj(entry -> buildRow(entry, attribution)).toList(),
        tags.computeMaxUnlisted(listedEntries, COUNT_COLUMN));
  }

  private TrafficStats.Tag buildRow(int entry, CallAttribution attribution) {
    byte[] name = tags.getName(entry);
    long writeCount = tags.get(entry, WRITES_COLUMN);
    return new TrafficStats.Tag(
        KeyEscaping.escape(name),
        HashSlots.crc16(name, 0, name.length) % HashSlots.COUNT,
        tags.get(entry, COUNT_COLUMN) - writeCount,
        writeCount,
        tags.getError(entry, COUNT_COLUMN),
        attribution.getTagClients(tags.getHash(entry)));
  }
}
