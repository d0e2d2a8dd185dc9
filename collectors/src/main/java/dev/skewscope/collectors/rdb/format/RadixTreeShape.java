package dev.skewscope.collectors.rdb.format;

/** Counts the nodes of the radix tree that holds a set of stream ids, given in ascending order. */
public final class RadixTreeShape {
  private static final int ID_BYTES = 16;

  private long keyCount;
  private long nodeCount = 1;
  private long previousMillis;
  private long previousSequence;

  /** Bit {@code n} is set if the path to the previous id branches at byte {@code n}. */
  private int branchMask;

  public long getKeyCount() {
    return keyCount;
  }

  public long getNodeCount() {
    return nodeCount;
  }

  void addId(long millis, long sequence) {
    int commonBits =
        millis == previousMillis
            ? Long.SIZE + Long.numberOfLeadingZeros(sequence ^ previousSequence)
            : Long.numberOfLeadingZeros(millis ^ previousMillis);
    previousMillis = millis;
    previousSequence = sequence;
    // Each id has a leaf node.
    nodeCount++;
    if (keyCount++ == 0) {
      return;
    }
    int depth = Math.min(commonBits / 8, ID_BYTES - 1);
    int bit = 1 << depth;
    if ((branchMask & bit) == 0) {
      // A compressed node is split into a branch, with a prefix and a suffix unless they are empty.
      nodeCount += depth > 0 && (branchMask & (bit >> 1)) == 0 ? 1 : 0;
      nodeCount += depth < ID_BYTES - 1 && (branchMask & (bit << 1)) == 0 ? 1 : 0;
    }
    nodeCount += depth < ID_BYTES - 1 ? 1 : 0;
    branchMask = (branchMask & (bit - 1)) | bit;
  }
}
