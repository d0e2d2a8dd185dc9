package dev.skewscope.model.snapshot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The keys of one test node, aggregated in every way that a scan aggregates them. */
final class SyntheticKeyspace {
  private static final class KeyTotals {
    long keys;
    long bytes;
    long largest;

    void add(long keyCount, long byteCount, long maxKeyBytes) {
      keys += keyCount;
      bytes += byteCount;
      largest = keyCount == 0 ? largest : Math.max(largest, Math.min(byteCount, maxKeyBytes));
    }
  }

  final List<KeyspaceStats.FrequentKey> frequentKeys = new ArrayList<>();
  KeyspaceStats.Coverage coverage = KeyspaceStats.Coverage.FULL;

  private final int[] slots;
  private final RandomNoise noise;
  private final KeyTotals[] bySlot;
  private final Map<String, KeyTotals> byShape = new LinkedHashMap<>();
  private final Map<String, KeyTotals> taggedByShape = new LinkedHashMap<>();
  private final Map<String, KeyTotals> byTag = new LinkedHashMap<>();
  private final Map<String, Integer> tagSlots = new LinkedHashMap<>();
  private final Map<Integer, KeyTotals> byDatabase = new TreeMap<>();
  private final Map<Long, Long> sizes = new TreeMap<>();
  private final List<KeyspaceStats.LargeKey> largestKeys = new ArrayList<>();
  private KeyspaceStats.MisplacedKeys misplacedKeys =
      new KeyspaceStats.MisplacedKeys(0, 0, List.of());
  private long maxUnlistedBytes;

  SyntheticKeyspace(int[] slots, RandomNoise noise) {
    this.slots = slots;
    this.noise = noise;
    bySlot = IntStream.of(slots).mapToObj(_ -> new KeyTotals()).toArray(KeyTotals[]::new);
  }

  void addUniformKeys(String shape, long count, long bytesPerKey) {
    long keyCount = 0;
    long bytes = 0;
    for (int index = 0; index < slots.length; index++) {
      long slotKeys = noise.nextPartition((double) count, index, slots.length);
      long slotBytes = noise.nextTotalBytes(slotKeys, bytesPerKey);
      bySlot[index].add(slotKeys, slotBytes, bytesPerKey);
      keyCount += slotKeys;
      bytes += slotBytes;
    }
    add(0, shape, keyCount, bytes, bytesPerKey);
    maxUnlistedBytes = Math.max(maxUnlistedBytes, keyCount == 0 ? 0 : bytesPerKey);
  }

  void addTaggedKeys(String tag, int slot, String shape, long count, long bytesPerKey) {
    addToSlot(slot, 0, shape, count, bytesPerKey);
    addToTag(tag, slot, shape, count, bytesPerKey);
    maxUnlistedBytes = Math.max(maxUnlistedBytes, bytesPerKey);
  }

  void addNamedKey(NamedKey key, KeyDetail detail) {
    largestKeys.add(new KeyspaceStats.LargeKey(key, detail));
    addToSlot(key.slot(), key.database(), key.shape(), 1, detail.bytes());
    if (key.tag() != null) {
      addToTag(key.tag(), key.slot(), key.shape(), 1, detail.bytes());
    }
  }

  void addMisplacedKeys(long count, long bytesPerKey, String shape) {
    add(0, shape, count, count * bytesPerKey, bytesPerKey);
    misplacedKeys = new KeyspaceStats.MisplacedKeys(count, count * bytesPerKey, List.of(shape));
  }

  Optional<KeyDetail> findDetail(NamedKey key) {
    return largestKeys.stream()
        .filter(largeKey -> largeKey.key().name().equals(key.name()))
        .map(KeyspaceStats.LargeKey::detail)
        .findFirst();
  }

  long getKeyCount() {
    return byDatabase.values().stream().mapToLong(totals -> totals.keys).sum();
  }

  long getTotalBytes() {
    return byDatabase.values().stream().mapToLong(totals -> totals.bytes).sum();
  }

  List<KeyspaceStats.Database> getDatabases() {
    return byDatabase.entrySet().stream()
        .map(db -> new KeyspaceStats.Database(db.getKey(), db.getValue().keys, db.getValue().bytes))
        .toList();
  }

  Map<Integer, Long> getKeyCountsBySlot() {
    Map<Integer, Long> counts = new TreeMap<>();
    buildSlotStats(1).forEach(slot -> counts.put(slot.slot(), slot.keys()));
    return counts;
  }

  List<ServerInfo.KeySizes> buildKeySizes() {
    List<ServerInfo.KeySizes> histograms = new ArrayList<>();
    var smallBucket =
        new HistogramBucket(
            Long.highestOneBit(maxUnlistedBytes), getKeyCount() - largestKeys.size());
    histograms.add(new ServerInfo.KeySizes(0, "string", List.of(smallBucket)));
    for (KeyspaceStats.LargeKey largeKey : largestKeys) {
      Long length = largeKey.detail().length();
      var bucket = new HistogramBucket(Long.highestOneBit(length == null ? 0 : length), 1);
      histograms.add(
          new ServerInfo.KeySizes(
              largeKey.key().database(), largeKey.detail().type(), List.of(bucket)));
    }
    return histograms;
  }

  KeyspaceStats buildKeyspaceStats(boolean sized, boolean withSlots, boolean placementKnown) {
    int scale = sized ? 1 : 0;
    boolean sampled = coverage == KeyspaceStats.Coverage.SAMPLED;
    List<KeyspaceStats.LargeKey> listedKeys =
        largestKeys.stream()
            .filter(_ -> sized)
            .sorted(Comparator.comparingLong(largeKey -> -largeKey.detail().bytes()))
            .toList();
    return new KeyspaceStats(
        coverage,
        sized,
        sampled ? Math.min(getKeyCount(), 20_000) : getKeyCount(),
        getKeyCount(),
        getTotalBytes() * scale,
        sampled ? getTotalBytes() * scale / 100 : 0,
        getDatabases().stream()
            .map(db -> new KeyspaceStats.Database(db.index(), db.keys(), db.bytes() * scale))
            .toList(),
        withSlots ? buildSlotStats(scale) : List.of(),
        new KeyspaceStats.LargestKeys(
            listedKeys, maxUnlistedBytes * scale, maxUnlistedBytes / 8, null, null),
        new KeyspaceStats.Tags(
            byTag.keySet().stream().map(tag -> buildTag(tag, scale)).toList(), 0, 0),
        byShape.keySet().stream().map(shape -> buildShape(shape, scale)).toList(),
        sizes.entrySet().stream()
            .filter(_ -> sized)
            .map(size -> new HistogramBucket(size.getKey(), size.getValue()))
            .toList(),
        new KeySample(List.of(), List.of()),
        placementKnown || misplacedKeys.keys() > 0 ? misplacedKeys : null,
        List.copyOf(frequentKeys));
  }

  private List<KeyspaceStats.Slot> buildSlotStats(int scale) {
    return IntStream.range(0, slots.length)
        .filter(index -> bySlot[index].keys > 0)
        .mapToObj(index ->
            new KeyspaceStats.Slot(
                slots[index],
                bySlot[index].keys,
                bySlot[index].bytes * scale,
                bySlot[index].largest * scale))
        .toList();
  }

  private KeyspaceStats.Tag buildTag(String tag, int scale) {
    KeyTotals totals = getTotals(byTag, tag);
    return new KeyspaceStats.Tag(
        tag, tagSlots.getOrDefault(tag, 0), totals.keys, totals.bytes * scale, 0, 0);
  }

  private KeyspaceStats.Shape buildShape(String shape, int scale) {
    KeyTotals shapeTotals = getTotals(byShape, shape);
    KeyTotals taggedTotals = getTotals(taggedByShape, shape);
    int inspected = (int) Math.min(shapeTotals.keys, 20);
    return new KeyspaceStats.Shape(
        shape,
        shapeTotals.keys,
        shapeTotals.bytes * scale,
        0,
        0,
        shapeTotals.largest * scale,
        taggedTotals.keys,
        taggedTotals.bytes * scale,
        Map.of(shape.startsWith("user") ? "hash" : "string", inspected),
        shape.startsWith("session") ? 0 : inspected,
        null,
        null);
  }

  private void addToSlot(int slot, int database, String shape, long count, long bytesPerKey) {
    bySlot[Arrays.binarySearch(slots, slot)].add(count, count * bytesPerKey, bytesPerKey);
    add(database, shape, count, count * bytesPerKey, bytesPerKey);
  }

  private void addToTag(String tag, int slot, String shape, long count, long bytesPerKey) {
    tagSlots.put(tag, slot);
    getTotals(byTag, tag).add(count, count * bytesPerKey, bytesPerKey);
    getTotals(taggedByShape, shape).add(count, count * bytesPerKey, bytesPerKey);
  }

  private void add(int database, String shape, long count, long bytes, long bytesPerKey) {
    if (count > 0) {
      getTotals(byDatabase, database).add(count, bytes, bytesPerKey);
      getTotals(byShape, shape).add(count, bytes, bytesPerKey);
      sizes.merge(Long.highestOneBit(bytesPerKey), count, Long::sum);
    }
  }

  private static <K> KeyTotals getTotals(Map<K, KeyTotals> totalsByKey, K key) {
    return totalsByKey.computeIfAbsent(key, _ -> new KeyTotals());
  }
}
