package dev.skewscope.collectors.rdb.memory;

import dev.skewscope.collectors.rdb.format.RadixTreeShape;

/** The sizes of the elements and index structures of the collections that are not packed. */
final class CollectionModel {
  private static final int POINTER_BYTES = 8;
  private static final int DICT_ENTRY_BYTES = 24;
  private static final int MIN_DICT_BUCKETS = 4;
  private static final int MAX_EMBEDDED_ENTRY_BYTES = 128;
  private static final int BUCKET_BYTES = 64;
  private static final int BUCKET_ENTRIES = 7;
  private static final int MAX_BUCKET_ENTRIES = 40;
  private static final int SKIPLIST_LEVEL_BYTES = 16;
  private static final double SKIPLIST_PROMOTION_PROBABILITY = 0.25;

  /** A higher skiplist node has a probability under one in a million. */
  private static final int MAX_MODELED_LEVEL = 10;

  private final ServerLayout layout;
  private final Allocator allocator;
  private final double[] sortedSetMemberBytes = new double[256];

  CollectionModel(ServerLayout layout) {
    this.layout = layout;
    allocator = layout.allocator();
    for (int length = 0; length < sortedSetMemberBytes.length; length++) {
      sortedSetMemberBytes[length] = computeSortedSetMember(length);
    }
  }

  long sizeSetMember(long length, boolean hasTtl) {
    return hasTtl
        ? allocator.roundUp(length + 4 + getElementExpiryBytes())
        : layout.sizeString(length);
  }

  long sizeHashField(long fieldLength, long valueLength, boolean hasTtl) {
    int expiryBytes = hasTtl ? getElementExpiryBytes() : 0;
    if (!layout.embedsHashValues()) {
      return allocator.roundUp(Allocator.measureString(fieldLength) + expiryBytes)
          + layout.sizeString(valueLength);
    }
    // An entry with flags needs at least the SDS header of type 8.
    long flaggedFieldBytes =
        Math.max(fieldLength + 4, Allocator.measureString(fieldLength)) + expiryBytes;
    long embeddedBytes =
        (hasTtl ? flaggedFieldBytes : Allocator.measureString(fieldLength)) + valueLength + 4;
    // Valkey also indexes a field with a TTL by a pointer.
    return (hasTtl && layout.isValkey() ? POINTER_BYTES : 0)
        + (embeddedBytes <= MAX_EMBEDDED_ENTRY_BYTES
            ? allocator.roundUp(embeddedBytes)
            : allocator.roundUp(flaggedFieldBytes + POINTER_BYTES)
                + layout.sizeString(valueLength));
  }

  /** Returns the expected size of a member and its skiplist node, whose level is random. */
  double sizeSortedSetMember(long length) {
    return length < sortedSetMemberBytes.length
        ? sortedSetMemberBytes[(int) length]
        : computeSortedSetMember(length);
  }

  /** Returns the size of a sorted set's structures and header node, without its hash table. */
  long sizeSkiplist() {
    int maxLevel = layout.release() / 100 == 5 ? 64 : 32;
    long headerBytes = 24 + (long) maxLevel * SKIPLIST_LEVEL_BYTES;
    return layout.isValkeyAtLeast(901) ? 16 + headerBytes : 48 + allocator.roundUp(headerBytes);
  }

  /** Returns the size of a hash table of {@code count} elements, without the elements. */
  double sizeHashTable(long count) {
    if (layout.hasBucketedTables()) {
      long bucketCount = roundUpToPowerOfTwo(Math.ceilDiv(count * 5, 32));
      return 80
          + BUCKET_BYTES * bucketCount * (1 + estimateChildBuckets((double) count / bucketCount));
    }
    long bucketCount = roundUpToPowerOfTwo(Math.max(MIN_DICT_BUCKETS, count));
    return (layout.release() < 700 ? 96 : 56)
        + POINTER_BYTES * bucketCount
        + DICT_ENTRY_BYTES * count;
  }

  /** Returns the size of a list's own structure and those of its nodes, without their content. */
  long sizeQuicklist(long nodeCount) {
    return (layout.isRedisAtLeast(804) ? 48 : 40) + nodeCount * (layout.release() < 700 ? 32 : 40);
  }

  long sizeRadixTree(RadixTreeShape tree) {
    // A key costs a leaf and a child pointer; the other nodes are mostly compressed paths.
    return layout.measuresRadixTrees()
        ? 32 + 25 * tree.getKeyCount() + 19 * (tree.getNodeCount() - tree.getKeyCount())
        : 16 * tree.getKeyCount() + 244 * tree.getNodeCount();
  }

  long sizeStream(RadixTreeShape nodeIndex) {
    int structureBytes =
        layout.isRedisAtLeast(806)
            ? 160
            : layout.isRedisAtLeast(802) ? 112 : layout.release() >= 700 ? 80 : 40;
    return structureBytes + sizeRadixTree(nodeIndex);
  }

  long sizeConsumerGroup(RadixTreeShape pendingEntries) {
    int entryBytes = layout.isRedisAtLeast(806) ? 64 : layout.isRedisAtLeast(802) ? 32 : 24;
    int structureBytes = layout.isRedisAtLeast(804) ? 208 : layout.release() >= 700 ? 40 : 32;
    // From Redis 8.4, the stream's index of the groups that refer to an entry is counted too.
    int treeCount = layout.isRedisAtLeast(804) ? 2 : 1;
    return structureBytes
        + treeCount * sizeRadixTree(pendingEntries)
        + entryBytes * pendingEntries.getKeyCount();
  }

  long sizeConsumer(long nameLength, RadixTreeShape pendingEntries) {
    return (layout.release() >= 702 ? 32 : 24) + nameLength + sizeRadixTree(pendingEntries);
  }

  private int getElementExpiryBytes() {
    return layout.isValkey() ? 8 : 16;
  }

  private double computeSortedSetMember(long length) {
    boolean isEmbedded = layout.embedsMemberInSkiplistNode();
    long nodeBytes =
        isEmbedded ? 16 + (layout.isValkey() ? 1 : 0) + Allocator.measureString(length) : 24;
    double bytes = isEmbedded ? 0 : layout.sizeString(length);
    double probability = 1 - SKIPLIST_PROMOTION_PROBABILITY;
    for (int level = 1; level <= MAX_MODELED_LEVEL; level++) {
      bytes += probability * allocator.roundUp(nodeBytes + (long) level * SKIPLIST_LEVEL_BYTES);
      probability *= SKIPLIST_PROMOTION_PROBABILITY;
    }
    return bytes;
  }

  /** Returns the expected overflow buckets of one bucket, whose load has a Poisson distribution. */
  private static double estimateChildBuckets(double meanEntries) {
    double probability = Math.exp(-meanEntries);
    double children = 0;
    for (int entryCount = 1; entryCount <= MAX_BUCKET_ENTRIES; entryCount++) {
      probability *= meanEntries / entryCount;
      // A chained bucket gives one of its positions to the child pointer.
      children +=
          probability * Math.ceilDiv(Math.max(0, entryCount - BUCKET_ENTRIES), BUCKET_ENTRIES - 1);
    }
    return children;
  }

  private static long roundUpToPowerOfTwo(long value) {
    return value <= 1 ? 1 : Long.highestOneBit(value - 1) << 1;
  }
}
