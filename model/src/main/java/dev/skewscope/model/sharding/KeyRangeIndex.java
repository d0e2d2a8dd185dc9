package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.List;

/** Key ranges in byte order. A key's "hash" is the index of its range. */
final class KeyRangeIndex implements KeyHash.HashFunction {
  private final byte[][] firstKeys;

  KeyRangeIndex(List<ShardingScheme.Shard> shards) {
    firstKeys =
        shards.stream().map(shard -> KeyEscaping.unescape(shard.firstKey())).toArray(byte[][]::new);
  }

  @Override
  public long hashKey(byte[] key, int offset, int length) {
    int low = 0;
    int high = firstKeys.length - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      byte[] first = firstKeys[middle];
      if (Arrays.compareUnsigned(first, 0, first.length, key, offset, offset + length) <= 0) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
