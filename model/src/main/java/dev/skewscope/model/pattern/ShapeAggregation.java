package dev.skewscope.model.pattern;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Map;
import java.util.function.Function;

/** The result of a {@link ShapeAggregator}: a few shapes that cover every key and disclose none. */
public final class ShapeAggregation {
  private final Map<String, ShapeCounters> counts;
  private final Function<byte[], String> shapeOfKey;

  ShapeAggregation(Map<String, ShapeCounters> counts, Function<byte[], String> shapeOfKey) {
    this.counts = counts;
    this.shapeOfKey = shapeOfKey;
  }

  /** Each shape's counters, in the order of their texts. */
  public Map<String, ShapeCounters> getCounters() {
    return counts;
  }

  /** The shape that the key was counted under. */
  public String getShape(byte[] key) {
    return shapeOfKey.apply(key);
  }

  public NamedKey createNamedKey(int database, byte[] key) {
    long tag = HashSlots.findTag(key, 0, key.length);
    return new NamedKey(
        database,
        KeyEscaping.escape(key),
        HashSlots.of(key, 0, key.length, tag),
        tag < 0
            ? null
            : KeyEscaping.escape(key, HashSlots.getTagOffset(tag), HashSlots.getTagLength(tag)),
        getShape(key));
  }
}
