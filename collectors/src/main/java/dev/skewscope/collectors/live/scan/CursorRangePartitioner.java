package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.model.redis.HashSlots;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Partitions a database into cursor ranges. */
final class CursorRangePartitioner {
  private CursorRangePartitioner() {}

  static Iterator<CursorRange> createFullRange() {
    return List.of(CursorRange.ofEntireDatabase()).iterator();
  }

  static Iterator<CursorRange> splitByHash(long keyCount) {
    long rangeCount = Math.max(1, keyCount / DatabaseScan.KEYS_PER_RANGE);
    long width = CursorOrder.HASH_POSITION_COUNT / rangeCount;
    return LongStream.range(0, rangeCount)
        .mapToObj(rangeIndex -> {
          long end = rangeIndex == rangeCount - 1 ? CursorRange.NO_END : (rangeIndex + 1) * width;
          return CursorRange.of(CursorOrder.HASH, rangeIndex * width, end, keyCount / rangeCount);
        })
        .iterator();
  }

  /** Also covers the empty slots, which may receive keys before they are scanned. */
  static Iterator<CursorRange> splitBySlot(long[] slotKeyCounts) {
    List<CursorRange> ranges = new ArrayList<>();
    int start = 0;
    long keyCount = 0;
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      keyCount += slotKeyCounts[slot];
      if (keyCount >= DatabaseScan.KEYS_PER_RANGE || slot == HashSlots.COUNT - 1) {
        ranges.add(CursorRange.of(CursorOrder.SLOT, start, slot + 1, keyCount));
        start = slot + 1;
        keyCount = 0;
      }
    }
    return ranges.iterator();
  }

  /** The first keys in the server's order, as one stratum. */
  static Iterator<CursorRange> sampleByHash(StratifiedSampleDesign design, long keyCount) {
    return List.of(
            CursorRange.ofSample(
                CursorOrder.HASH, 0, CursorRange.NO_END, design.addStratum(keyCount, keyCount)))
        .iterator();
  }

  /** Each slot is a stratum. */
  static Iterator<CursorRange> sampleBySlot(StratifiedSampleDesign design, long[] slotKeyCounts) {
    long keyCount = LongStream.of(slotKeyCounts).sum();
    return IntStream.range(0, HashSlots.COUNT)
        .filter(slot -> slotKeyCounts[slot] > 0)
        .mapToObj(slot ->
            CursorRange.ofSample(
                CursorOrder.SLOT, slot, slot + 1, design.addStratum(slotKeyCounts[slot], keyCount)))
        .iterator();
  }
}
