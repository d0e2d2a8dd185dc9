package dev.skewscope.collectors.rdb.memory;

/** The size classes of jemalloc, which depend on the quantum that it was built with. */
public enum Allocator {
  /** The copy in the servers' source, as in their own images and packages. */
  BUNDLED(8),

  /** The shared library that the packages of Debian and Ubuntu link to. */
  SYSTEM(16);

  private final int quantum;

  Allocator(int quantum) {
    this.quantum = quantum;
  }

  /** Returns the size class of a request. There are four classes for each power of two. */
  long roundUp(long bytes) {
    if (bytes <= 8) {
      return 8;
    }
    long step = Math.max(quantum, Long.highestOneBit(bytes - 1) >> 2);
    return (bytes + step - 1) & -step;
  }

  /** Returns the allocation of an SDS string. An empty one has the header of type 8. */
  long sizeString(long length) {
    return roundUp(length == 0 ? 4 : measureString(length));
  }

  /** Returns the size of an SDS string with its header and terminator, before rounding. */
  static long measureString(long length) {
    return length + 1 + (length < 32 ? 1 : length < 256 ? 3 : length < 65_536 ? 5 : 9);
  }
}
