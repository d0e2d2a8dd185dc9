package dev.skewscope.collectors.pcap;

import java.util.NavigableSet;
import java.util.TreeSet;

/** The lowest hashes of a server's keys (a bottom-k sketch), to tell whether two share keys. */
final class KeyHashSample {
  private static final int CAPACITY = 512;

  /** Shards can share a few keys, such as that of a health check. */
  private static final int MIN_COMMON_HASHES = 3;

  private static final double MIN_COMMON_FRACTION = 0.05;

  private final NavigableSet<Long> hashes = new TreeSet<>();
  private long maxHash = Long.MAX_VALUE;

  /** Returns whether {@code hash} entered the sample. */
  boolean addHash(long hash) {
    boolean isAdded = hash < maxHash && hashes.add(hash);
    if (isAdded && hashes.size() > CAPACITY) {
      maxHash = hashes.removeLast();
    }
    return isAdded;
  }

  /** The fraction of these keys that {@code other} has too; 0 if that is insignificant. */
  double computeOverlap(KeyHashSample other) {
    NavigableSet<Long> comparable = hashes.headSet(other.maxHash, false);
    long commonCount = comparable.stream().filter(other.hashes::contains).count();
    double fraction = (double) commonCount / Math.max(1, comparable.size());
    return commonCount >= MIN_COMMON_HASHES && fraction >= MIN_COMMON_FRACTION ? fraction : 0;
  }
}
