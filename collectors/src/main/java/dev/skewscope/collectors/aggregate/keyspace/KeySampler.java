package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeAggregator;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.KeySample;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.stats.CapacityBudget;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.TopK;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Priority sample of the keys with the lowest hashes. After a sampled scan, a key's priority is
 * multiplied by its weight, which keeps the sample uniform over the node.
 */
final class KeySampler {
  /** A longer key is hashed immediately, and only the prefix that determines its shape is kept. */
  private static final int MAX_RETAINED_BYTES = ShapeAggregator.SIGNIFICANT_KEY_BYTES;

  private static final CapacityBudget SAMPLE_SIZE = new CapacityBudget(32_768, 160, 8192);

  @SuppressWarnings("ArrayRecordComponent")
  private record SampledKey(
      long hash, byte[] key, long bytes, long weight, long tagHash, @Nullable String hashes) {}

  private final TopK<SampledKey> sample;
  private final PlacementHashes placement;

  KeySampler(int primaryCount, PlacementHashes placement) {
    this.placement = placement;
    sample = new TopK<>(SAMPLE_SIZE.computePerNode(primaryCount));
  }

  void add(long hash, byte[] key, int offset, int length, long tag, long bytes, long weight) {
    double priority = weight * 0x1p53 / ((hash >>> 11) + 1);
    if (sample.wouldAdmit(priority, hash)) {
      sample.add(
          priority,
          hash,
          new SampledKey(
              hash,
              Arrays.copyOfRange(key, offset, offset + Math.min(length, MAX_RETAINED_BYTES)),
              bytes,
              weight,
              tag < 0
                  ? 0
                  : KeyBytes.hash(key, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag), 0),
              length > MAX_RETAINED_BYTES ? placement.pack(key, offset, length) : null));
    }
  }

  KeySample finish(
      long keyCount,
      ShapeAggregation shapes,
      List<KeyspaceStats.Shape> shapeRows,
      KeyspaceStats.Tags tags,
      KeyspaceStats.LargestKeys largestKeys) {
    Map<String, Integer> shapeIndexes = new HashMap<>();
    shapeRows.forEach(row -> shapeIndexes.put(row.shape(), shapeIndexes.size()));
    Map<Long, Integer> tagIndexes = new HashMap<>();
    tags.tags().forEach(row -> tagIndexes.put(hashKeyName(row.tag(), 0), tagIndexes.size()));
    Set<Long> listedKeyHashes = new HashSet<>();
    for (KeyspaceStats.LargeKey largeKey : largestKeys.keys()) {
      NamedKey key = largeKey.key();
      listedKeyHashes.add(hashKeyName(key.name(), key.database()));
    }
    List<SampledKey> sampledKeys = sample.getItems();
    double scale = keyCount / sampledKeys.stream().mapToDouble(this::getAdjustedWeight).sum();
    List<KeySample.Entry> entries = new ArrayList<>();
    for (SampledKey sampledKey : sampledKeys) {
      String hashes = sampledKey.hashes();
      entries.add(
          new KeySample.Entry(
              Math.round(getAdjustedWeight(sampledKey) * scale * 1000) / 1000.0,
              sampledKey.bytes(),
              shapeIndexes.getOrDefault(shapes.getShape(sampledKey.key()), 0),
              tagIndexes.getOrDefault(sampledKey.tagHash(), -1),
              listedKeyHashes.contains(sampledKey.hash()),
              hashes == null
                  ? placement.pack(sampledKey.key(), 0, sampledKey.key().length)
                  : hashes));
    }
    return new KeySample(placement.getHashNames(), entries);
  }

  private double getAdjustedWeight(SampledKey sampledKey) {
    return Math.max((double) sampledKey.weight(), sample.getMaxEvictedScore());
  }

  private static long hashKeyName(String name, int database) {
    byte[] bytes = KeyEscaping.unescape(name);
    return KeyBytes.hash(bytes, 0, bytes.length, database);
  }
}
