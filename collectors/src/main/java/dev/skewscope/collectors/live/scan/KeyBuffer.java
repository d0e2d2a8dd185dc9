package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.Stratum;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.stats.KeyBytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A reusable buffer of concatenated key names, with the offset, length and stratum of each. */
final class KeyBuffer {
  private static final int MAX_RETAINED_BYTES = 1 << 20;

  byte[] names = new byte[4096];
  int[] offsets = new int[64];
  int[] lengths = new int[64];

  /** Null in a full scan. */
  @Nullable Stratum[] strata = new Stratum[64];

  private int size;
  private int usedBytes;

  int size() {
    return size;
  }

  int getNameBytes() {
    return usedBytes;
  }

  void clear() {
    size = 0;
    usedBytes = 0;
    names = names.length > MAX_RETAINED_BYTES ? new byte[4096] : names;
  }

  void add(byte[] source, int offset, int length) {
    if (size == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * size);
      lengths = Arrays.copyOf(lengths, 2 * size);
      strata = Arrays.copyOf(strata, 2 * size);
    }
    if (names.length - usedBytes < length) {
      names = Arrays.copyOf(names, Math.max(usedBytes + length, 2 * names.length));
    }
    System.arraycopy(source, offset, names, usedBytes, length);
    offsets[size] = usedBytes;
    lengths[size++] = length;
    usedBytes += length;
  }

  /** With {@link #truncate}, filters the buffer in place. */
  void moveKey(int fromIndex, int toIndex, @Nullable Stratum stratum) {
    offsets[toIndex] = offsets[fromIndex];
    lengths[toIndex] = lengths[fromIndex];
    strata[toIndex] = stratum;
  }

  void truncate(int keyCount) {
    size = keyCount;
  }

  long[] computeHashes() {
    long[] hashes = new long[size];
    for (int index = 0; index < size; index++) {
      hashes[index] = KeyBytes.hash(names, offsets[index], lengths[index], 0);
    }
    return hashes;
  }

  int getSlot(int index) {
    return HashSlots.of(names, offsets[index], lengths[index]);
  }

  byte[] getName(int index) {
    return Arrays.copyOfRange(names, offsets[index], offsets[index] + lengths[index]);
  }
}
