package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.stats.KeyBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates the keys of one node in bounded memory. Not thread-safe. Call {@link #accept} for each
 * key, then {@link #close}, fill in the requests of the {@link PendingResult}, and build it.
 */
public final class KeyspaceAggregator implements KeySink {
  private static final int KEYS_COLUMN = 0;
  private static final int BYTES_COLUMN = 1;

  private final DeploymentLayout.Kind kind;
  private final KeyShapeAggregator shapes;
  private final KeySampler sample;
  private final HashTagAggregator tags;
  private final LargestKeysAggregator largestAggregator = new LargestKeysAggregator();
  private final Histogram sizes = new Histogram(1);
  private final Map<Integer, long[]> databases = new TreeMap<>();
  private final SlotAggregator slots = new SlotAggregator();
  private final List<KeyLimitAggregator> limits = new ArrayList<>();
  private @Nullable Long datasetBytes;
  private int currentDatabase = -1;
  private long[] currentTotals = new long[2];
  private long keysRead;
  private long misplacedKeys;
  private long misplacedBytes;

  /**
   * Creates an empty aggregator.
   *
   * @param primaryCount how many the deployment has; the more, the smaller each one's tables
   * @param userPatterns the user's own patterns
   * @param keyLimits every key over one of them is counted by shape
   */
  public KeyspaceAggregator(
      DeploymentLayout.Kind kind,
      int primaryCount,
      List<String> userPatterns,
      PlacementHashes placement,
      List<KeyLimit> keyLimits) {
    this.kind = kind;
    int extraColumns = 0;
    for (KeyLimit limit : keyLimits) {
      limits.add(new KeyLimitAggregator(limit, KeyShapeAggregator.COLUMN_COUNT + extraColumns));
      extraColumns += KeyLimitAggregator.COLUMN_COUNT;
    }
    shapes = new KeyShapeAggregator(userPatterns, primaryCount, extraColumns);
    sample = new KeySampler(primaryCount, placement);
    tags = new HashTagAggregator(primaryCount);
  }

  /** Counts one key. The type and length are required for a key that may exceed a limit. */
  @Override
  public void accept(KeyRecord keyRecord) {
    addKey(keyRecord, true);
  }

  /** For a source that has the TTL of every key: also sums TTLs, idle times and LFU counters. */
  public void acceptWithUsage(KeyRecord keyRecord) {
    shapes.addUsage(addKey(keyRecord, true), keyRecord);
  }

  /** Adds a sampled key's weight to the totals. It is not listed, since it may also be scanned. */
  public void addRepresentativeKey(KeyRecord keyRecord) {
    addKey(keyRecord, false);
  }

  /** Returns the counters of the key's shape. */
  private ShapeCounters addKey(KeyRecord keyRecord, boolean listable) {
    int database = keyRecord.getDatabase();
    byte[] key = keyRecord.getNameBuffer();
    int offset = keyRecord.getNameOffset();
    int length = keyRecord.getNameLength();
    long bytes = keyRecord.getBytes();
    long weight = keyRecord.getWeight();
    long hash = KeyBytes.hash(key, offset, length, database);
    long tag = HashSlots.findTag(key, offset, length);
    keysRead++;
    if (database != currentDatabase) {
      currentDatabase = database;
      currentTotals = databases.computeIfAbsent(database, _ -> new long[2]);
    }
    currentTotals[KEYS_COLUMN] += weight;
    currentTotals[BYTES_COLUMN] += weight * bytes;
    if (kind != DeploymentLayout.Kind.SHARDS) {
      slots.add(HashSlots.of(key, offset, length, tag), bytes, weight);
    }
    ShapeCounters shape = shapes.add(hash, keyRecord);
    if (tag >= 0) {
      tags.add(key, tag, bytes, weight);
      KeyShapeAggregator.addTagged(shape, bytes, weight);
    }
    if (keyRecord.isMisplaced()) {
      misplacedKeys += weight;
      misplacedBytes += weight * bytes;
      KeyShapeAggregator.addMisplaced(shape, weight);
    }
    sizes.recordValueWithCount(bytes, weight);
    sample.add(hash, key, offset, length, tag, bytes, weight);
    if (!listable) {
      return shape;
    }
    KeyDetailRequest candidate = null;
    long size = keyRecord.estimateReplyBytes();
    long elementCount = keyRecord.countElements();
    for (KeyLimitAggregator limit : limits) {
      if (limit.mayExceed(size, elementCount)) {
        if (candidate == null) {
          candidate = new KeyDetailRequest(keyRecord);
        }
        limit.add(hash, candidate, shape);
      }
    }
    largestAggregator.add(hash, keyRecord, candidate);
    return shape;
  }

  /** Records that {@code key} has no length, and may have up to {@code maxElements}. */
  public void addUnknownLength(byte[] key, String type, long maxElements) {
    limits.forEach(limit -> limit.addUnknownLength(key, type, maxElements));
  }

  /** Sets the node's {@code used_memory_dataset}, which the sum of its keys is reconciled with. */
  public void setDatasetBytes(long bytes) {
    datasetBytes = bytes;
  }

  /** Adds misplaced keys that the server stores but SCAN omits, so only their count is known. */
  public void addUnlistedMisplacedKeys(long keyCount) {
    misplacedKeys += keyCount;
  }

  /**
   * Ends the aggregation. {@code additionalDisclosedKeys} are reported for reasons other than size.
   */
  public PendingResult close(List<byte[]> additionalDisclosedKeys) {
    return new PendingResult(additionalDisclosedKeys);
  }

  /** The finished aggregation, with detail requests for a few keys. Answering them is optional. */
  public final class PendingResult {
    private final List<KeyDetailRequest> largeKeys =
        largestAggregator.selectOutliers(
            sizes.getValueAtPercentile(50),
            shapes.createPatternMeanBytesLookup(),
            limits.stream().flatMap(KeyLimitAggregator::streamNamedKeys));
    private final ShapeAggregation shapeAggregation;
    private final List<KeyLimitCounts> limitCounts;

    private PendingResult(List<byte[]> additionalDisclosedKeys) {
      List<byte[]> disclosedKeys = new ArrayList<>(additionalDisclosedKeys);
      largeKeys.forEach(key -> disclosedKeys.add(key.getKey()));
      shapeAggregation = shapes.close(disclosedKeys);
      limitCounts =
          limits.stream().map(limit -> limit.countUnlisted(largeKeys, shapeAggregation)).toList();
    }

    /** The keys to be listed as largest. Those without a detail need type, length and TTL. */
    public List<KeyDetailRequest> getLargestKeys() {
      return largeKeys;
    }

    /** A few keys of each shape, which need type and TTL. */
    public List<KeyDetailRequest> getExampleKeys() {
      return shapes.getExampleKeys();
    }

    public NamedKey createNamedKey(int database, byte[] key) {
      return shapeAggregation.createNamedKey(database, key);
    }

    /**
     * Builds the node's keyspace statistics.
     *
     * @param bytesError the sampling error of the total bytes
     * @param maxUninspectedElements upper bound on the elements of a key whose length was not read
     * @param placementKnown whether misplaced keys could be detected
     */
    public KeyspaceStats build(
        KeyspaceStats.Coverage coverage,
        boolean isSized,
        long bytesError,
        long maxUninspectedElements,
        boolean placementKnown,
        List<KeyspaceStats.FrequentKey> frequentKeys) {
      List<KeyspaceStats.Database> byDatabase = new ArrayList<>();
      databases.forEach((index, sums) ->
          byDatabase.add(new KeyspaceStats.Database(index, sums[KEYS_COLUMN], sums[BYTES_COLUMN])));
      long keyCount = byDatabase.stream().mapToLong(KeyspaceStats.Database::keys).sum();
      KeyspaceStats.LargestKeys largestKeys =
          largestAggregator.finish(
              largeKeys, shapeAggregation, maxUninspectedElements, limitCounts, datasetBytes);
      KeyspaceStats.Tags tagRows =
          tags.finish(
              slot -> kind == DeploymentLayout.Kind.CLUSTER ? slots.getKeyCount(slot) : keyCount);
      List<KeyspaceStats.Shape> shapeRows = shapes.buildRows(shapeAggregation, keyCount);
      return new KeyspaceStats(
          coverage,
          isSized,
          keysRead,
          keyCount,
          byDatabase.stream().mapToLong(KeyspaceStats.Database::bytes).sum(),
          bytesError,
          byDatabase,
          slots.buildRows(),
          largestKeys,
          tagRows,
          shapeRows,
          isSized ? buildSizeHistogram() : List.of(),
          sample.finish(keyCount, shapeAggregation, shapeRows, tagRows, largestKeys),
          placementKnown
              ? new KeyspaceStats.MisplacedKeys(
                  misplacedKeys,
                  misplacedBytes,
                  KeyShapeAggregator.findMisplacedShapes(shapeAggregation))
              : null,
          frequentKeys);
    }
  }

  /** One bucket for each power of two, from the smallest key size to the largest. */
  private List<HistogramBucket> buildSizeHistogram() {
    List<HistogramBucket> rows = new ArrayList<>();
    long from = Long.highestOneBit(sizes.getMinValue());
    while (sizes.getTotalCount() > 0 && from <= sizes.getMaxValue()) {
      long next = Math.max(1, 2 * from);
      rows.add(new HistogramBucket(from, sizes.getCountBetweenValues(from, next - 1)));
      from = next;
    }
    return rows;
  }
}
