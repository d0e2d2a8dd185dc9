package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.snapshot.KeyUsageTotals;

/** Sums TTLs, idle times and LFU counters in {@link #COUNT} columns from {@code firstColumn}. */
record KeyUsageColumns(int firstColumn) {
  static final int COUNT = 6;

  private static final int TTL = 0;
  private static final int IDLE_TIME = 2;
  private static final int LFU_COUNTER = 4;

  void add(ShapeCounters counters, KeyRecord key) {
    addIfPresent(counters, TTL, Math.floorDiv(key.getTtlMillis(), 1000));
    addIfPresent(counters, IDLE_TIME, key.getIdleSeconds());
    addIfPresent(counters, LFU_COUNTER, key.getLfuCounter());
  }

  KeyUsageTotals getTotals(ShapeCounters counters) {
    return new KeyUsageTotals(
        counters.get(firstColumn + TTL), counters.get(firstColumn + TTL + 1),
        counters.get(firstColumn + IDLE_TIME), counters.get(firstColumn + IDLE_TIME + 1),
        counters.get(firstColumn + LFU_COUNTER), counters.get(firstColumn + LFU_COUNTER + 1));
  }

  /** Each property has a column for its key count, then one for its sum. */
  private void addIfPresent(ShapeCounters counters, int offset, long value) {
    if (value >= 0) {
      counters.add(firstColumn + offset, 1);
      counters.add(firstColumn + offset + 1, value);
    }
  }
}
