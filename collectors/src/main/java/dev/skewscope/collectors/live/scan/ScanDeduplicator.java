package dev.skewscope.collectors.live.scan;

import dev.skewscope.model.stats.LongHashIndex;

/** The hashes of the most recently scanned keys, which include every key that SCAN may repeat. */
final class ScanDeduplicator {
  private final int generationSize;
  private LongHashIndex currentGeneration = new LongHashIndex();
  private LongHashIndex previousGeneration = new LongHashIndex();

  /** Remembers at least the last {@code generationSize} keys. */
  ScanDeduplicator(int generationSize) {
    this.generationSize = generationSize;
  }

  boolean contains(long hash) {
    return currentGeneration.find(hash) >= 0 || previousGeneration.find(hash) >= 0;
  }

  /** Returns whether {@code hash} was added. */
  boolean addIfAbsent(long hash) {
    if (contains(hash)) {
      return false;
    }
    if (currentGeneration.size() == generationSize) {
      LongHashIndex reusedIndex = previousGeneration;
      previousGeneration = currentGeneration;
      currentGeneration = reusedIndex;
      currentGeneration.reset();
    }
    currentGeneration.add(hash);
    return true;
  }
}
