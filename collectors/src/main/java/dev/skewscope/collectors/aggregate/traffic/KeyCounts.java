package dev.skewscope.collectors.aggregate.traffic;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Accesses by key. It keeps far more keys than it lists, since sizes are known only later. */
final class KeyCounts {
  private static final int COUNT_COLUMN = 0;

  /** The request bytes of writes, plus any measured reply bytes. */
  private static final int BYTES_COLUMN = 1;

  private static final int WRITES_COLUMN = 2;
  private static final int FULL_READS_COLUMN = 3;
  private static final int RECENT_CLIENTS_COLUMN = 4;
  private static final int RANKED_COLUMN_COUNT = 2;
  private static final int COLUMN_COUNT = 5;
  private static final int MAX_BY_COUNT = 32;
  private static final int MAX_BY_BYTES = 16;
  private static final int MAX_TO_INSPECT = 200;

  /** 4 KiB, for a standard error of 1.2%. */
  private static final int SKETCH_PRECISION = 12;

  private final HeavyHitters keys;
  private final UltraLogLog distinctKeySketch = UltraLogLog.create(SKETCH_PRECISION);
  private final boolean hasReplies;
  private long accessCount;

  /** With {@code hasReplies}, the {@link ReplyColumns} follow the other columns. */
  KeyCounts(int capacity, boolean hasReplies) {
    this.hasReplies = hasReplies;
    keys =
        new HeavyHitters(
            capacity, RANKED_COLUMN_COUNT, COLUMN_COUNT + (hasReplies ? ReplyColumns.COUNT : 0));
  }

  /** Returns the key's entry, for {@link #addReply}. */
  int add(long hash, CommandEvent event, int key, int clientId) {
    accessCount++;
    distinctKeySketch.add(hash);
    int entry =
        keys.findOrAddEntry(
            hash,
            event.getKeyBuffer(),
            event.getKeyOffset(key),
            event.getKeyLength(key),
            event.getDatabase());
    keys.add(entry, COUNT_COLUMN, 1);
    keys.set(
        entry,
        RECENT_CLIENTS_COLUMN,
        ClientCounts.appendRecentId(keys.get(entry, RECENT_CLIENTS_COLUMN), clientId));
    KeyAccessType access = event.getAccessType(key);
    if (access.isWrite()) {
      keys.add(entry, WRITES_COLUMN, 1);
      keys.add(entry, BYTES_COLUMN, event.getRequestBytes(key));
    }
    if (access.returnsFullValue()) {
      keys.add(entry, FULL_READS_COLUMN, 1);
    }
    return entry;
  }

  void addReply(int entry, ReplyColumns amounts) {
    keys.add(entry, BYTES_COLUMN, amounts.getAmount(ReplyColumns.BYTES));
    for (int column = 0; column < ReplyColumns.COUNT; column++) {
      keys.add(entry, COLUMN_COUNT + column, amounts.getAmount(column));
    }
  }

  long getAccessCount() {
    return accessCount;
  }

  long getDistinctCount() {
    return keys.getMaxUntracked(COUNT_COLUMN) == 0
        ? keys.size()
        : Math.min(accessCount, Math.round(distinctKeySketch.getDistinctCountEstimate()));
  }

  /**
   * Returns the keys that qualify for disclosure, and those that would if their values are large.
   */
  List<KeyId> selectKeysToInspect(KeyDisclosurePolicy policy) {
    IntStream fullyReadEntries =
        Arrays.stream(keys.findTopEntries(FULL_READS_COLUMN, MAX_TO_INSPECT))
            .filter(entry ->
                KeyDisclosurePolicy.needsSizeInspection(keys.get(entry, FULL_READS_COLUMN)));
    return IntStream.concat(findDisclosableEntries(policy, Map.of()), fullyReadEntries)
        .distinct()
        .mapToObj(entry -> new KeyId(keys.getGroup(entry), KeyEscaping.escape(keys.getName(entry))))
        .toList();
  }

  /** Reinserts an evicted key, with the counts that {@link BlockingCommandCounts} retained. */
  void restore(KeyId key, long fullReads, long deleteCount) {
    if (keys.find(key.computeHash()) < 0) {
      byte[] name = key.toBytes();
      int entry = keys.findOrAddEntry(name, 0, name.length, key.database());
      keys.add(entry, COUNT_COLUMN, fullReads + deleteCount);
      keys.add(entry, FULL_READS_COLUMN, fullReads);
      keys.add(entry, WRITES_COLUMN, deleteCount);
    }
  }

  /** Selects the keys that {@code policy} discloses, plus the {@code topCount} most accessed. */
  KeySelection selectKeys(KeyDisclosurePolicy policy, KnownKeySizes sizes, int topCount) {
    Map<Integer, KeyDetail> largestDetails = indexByEntry(sizes.largest());
    Map<Integer, KeyDetail> details = new HashMap<>(largestDetails);
    details.putAll(indexByEntry(sizes.inspected()));
    int[] disclosedEntries = findDisclosableEntries(policy, details).toArray();
    int[] listedEntries =
        Stream.of(
                Arrays.stream(keys.findTopEntries(COUNT_COLUMN, topCount)).boxed(),
                findTopByReplies(topCount).boxed(),
                Arrays.stream(disclosedEntries).boxed(),
                largestDetails.keySet().stream())
            .flatMap(entries -> entries)
            .distinct()
            .mapToInt(Integer::intValue)
            .toArray();
    return new KeySelection(disclosedEntries, listedEntries, details);
  }

  /** The selected keys. Their rows can be built only after shape aggregation has finished. */
  final class KeySelection {
    private final int[] disclosedEntries;
    private final int[] listedEntries;
    private final Map<Integer, KeyDetail> details;

    private KeySelection(
        int[] disclosedEntries, int[] listedEntries, Map<Integer, KeyDetail> details) {
      this.disclosedEntries = disclosedEntries;
      this.listedEntries = listedEntries;
      this.details = details;
    }

    List<byte[]> getDisclosedNames() {
      return Arrays.stream(disclosedEntries).mapToObj(keys::getName).toList();
    }

    TrafficStats.Keys buildRows(ShapeAggregation shapes, CallAttribution attribution) {
      return new TrafficStats.Keys(
          Arrays.stream(listedEntries)
              .mapToObj(entry -> buildRow(entry, shapes, attribution))
              .sorted(
                  Comparator.comparingLong(TrafficStats.Key::getAccessCount)
                      .reversed()
                      .thenComparing(key -> key.key().name())
                      .thenComparingInt(key -> key.key().database()))
              .toList(),
          keys.computeMaxUnlisted(listedEntries, COUNT_COLUMN),
          Arrays.stream(listedEntries)
              .filter(entry -> KeyDetail.MISSING.equals(details.get(entry)))
              .mapToObj(entry -> shapes.createNamedKey(keys.getGroup(entry), keys.getName(entry)))
              .toList());
    }

    private TrafficStats.Key buildRow(
        int entry, ShapeAggregation shapes, CallAttribution attribution) {
      long writeCount = keys.get(entry, WRITES_COLUMN);
      ReplyTotals replies = findReplies(entry);
      return new TrafficStats.Key(
          shapes.createNamedKey(keys.getGroup(entry), keys.getName(entry)),
          keys.get(entry, COUNT_COLUMN) - writeCount,
          writeCount,
          keys.get(entry, FULL_READS_COLUMN),
          keys.getError(entry, COUNT_COLUMN),
          keys.get(entry, BYTES_COLUMN) - (replies == null ? 0 : replies.replyBytes()),
          KeyDetail.MISSING.equals(details.get(entry)) ? null : details.get(entry),
          attribution.getKeyClients(keys.getHash(entry), keys.get(entry, RECENT_CLIENTS_COLUMN)),
          replies);
    }
  }

  private @Nullable ReplyTotals findReplies(int entry) {
    return hasReplies
        ? ReplyColumns.buildTotals(column -> keys.get(entry, COLUMN_COUNT + column))
        : null;
  }

  /** The keys with the most reply bytes, misses, errors and redirects. */
  private IntStream findTopByReplies(int topCount) {
    return IntStream.range(0, hasReplies ? ReplyColumns.COUNT : 0)
        .flatMap(column -> Arrays.stream(keys.findTopEntries(COLUMN_COUNT + column, topCount / 4)));
  }

  private IntStream findDisclosableEntries(
      KeyDisclosurePolicy policy, Map<Integer, KeyDetail> details) {
    double mean = (double) accessCount / Math.max(1, getDistinctCount());
    IntStream topByCount =
        Arrays.stream(keys.findTopEntries(COUNT_COLUMN, MAX_BY_COUNT))
            .filter(entry -> policy.qualifiesByCount(keys.get(entry, COUNT_COLUMN), mean));
    Comparator<Integer> byTransferredBytes =
        Comparator.comparingDouble(entry -> estimateTransferredBytes(entry, details.get(entry)));
    IntStream topByBytes =
        Stream.concat(
                Arrays.stream(keys.findTopEntries(BYTES_COLUMN, MAX_BY_BYTES)).boxed(),
                details.keySet().stream())
            .distinct()
            .filter(entry ->
                policy.qualifiesByBytes(
                    countTransfers(entry), estimateTransferredBytes(entry, details.get(entry))))
            .sorted(byTransferredBytes.reversed())
            .limit(MAX_BY_BYTES)
            .mapToInt(Integer::intValue);
    return IntStream.concat(topByCount, topByBytes).distinct();
  }

  /** The accesses whose bytes {@link #estimateTransferredBytes} covers. */
  private long countTransfers(int entry) {
    long count = keys.get(entry, COUNT_COLUMN);
    return hasReplies
        ? count
        : Math.min(count, keys.get(entry, WRITES_COLUMN) + keys.get(entry, FULL_READS_COLUMN));
  }

  private double estimateTransferredBytes(int entry, @Nullable KeyDetail detail) {
    return keys.get(entry, BYTES_COLUMN)
        + (hasReplies
            ? 0
            : KeyDetail.estimateReadBytes(detail, keys.get(entry, FULL_READS_COLUMN)));
  }

  private Map<Integer, KeyDetail> indexByEntry(Map<KeyId, KeyDetail> details) {
    Map<Integer, KeyDetail> detailsByEntry = new HashMap<>();
    details.forEach((key, detail) -> detailsByEntry.put(keys.find(key.computeHash()), detail));
    detailsByEntry.remove(-1);
    return detailsByEntry;
  }
}
