package dev.skewscope.collectors.live.scan;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Tracks the keys with the highest LFU counters. */
final class LfuTopKeys {
  private static final int MAX_KEYS = 20;

  /** The LFU counter of a new key. */
  private static final int INITIAL_COUNTER = 5;

  /** About 2,000 recent accesses, at the default {@code lfu-log-factor}. */
  private static final int MIN_COUNTER = 25;

  private static final double MIN_ACCESS_FRACTION = 0.02;
  private static final double MIN_RATIO_TO_MEAN = 100;

  record KeyFrequency(KeyInspector.DatabaseKey key, int frequency) {}

  private final PriorityQueue<KeyFrequency> topKeys =
      new PriorityQueue<>(Comparator.comparingInt(KeyFrequency::frequency));
  private double totalAccesses;
  private long keyCount;

  void add(int database, KeyBuffer keyBuffer, int index, int frequency) {
    keyCount++;
    totalAccesses += estimateAccesses(frequency);
    if (frequency >= MIN_COUNTER
        && (topKeys.size() < MAX_KEYS || frequency > topKeys.element().frequency())) {
      topKeys.add(
          new KeyFrequency(
              new KeyInspector.DatabaseKey(database, keyBuffer.getName(index)), frequency));
      if (topKeys.size() > MAX_KEYS) {
        topKeys.remove();
      }
    }
  }

  /** Most frequent first. */
  List<KeyFrequency> getHotKeys() {
    double minAccesses =
        totalAccesses * Math.min(MIN_ACCESS_FRACTION, MIN_RATIO_TO_MEAN / keyCount);
    return topKeys.stream()
        .filter(entry -> estimateAccesses(entry.frequency()) >= minAccesses)
        .sorted(Comparator.comparingInt(KeyFrequency::frequency).reversed())
        .toList();
  }

  /** The LFU counter is logarithmic: the access count grows roughly with its square. */
  private static double estimateAccesses(int frequency) {
    return Math.pow(Math.max(0, frequency - INITIAL_COUNTER), 2);
  }
}
