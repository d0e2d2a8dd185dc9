package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.List;

/** Rendezvous hashing as in go-redis's Ring: a key maps to the shard with the highest score. */
final class RendezvousMap implements HashToNodeMap {
  private static final long XORSHIFT_MULTIPLIER = 2_685_821_657_736_338_717L;

  private final long[] nameHashes;
  private final int[] owners;

  RendezvousMap(ShardingScheme scheme) {
    List<String> addresses = scheme.getAddresses();
    nameHashes =
        scheme.shards().stream()
            .map(shard -> KeyEscaping.unescape(shard.name()))
            .mapToLong(name -> HashFunctions.xxHash64(name, 0, name.length))
            .toArray();
    owners =
        scheme.shards().stream().mapToInt(shard -> addresses.indexOf(shard.address())).toArray();
  }

  @Override
  public int findNodeByHash(long hash) {
    int bestIndex = 0;
    long bestScore = 0;
    for (int index = 0; index < nameHashes.length; index++) {
      long score = computeScore(hash ^ nameHashes[index]);
      if (Long.compareUnsigned(score, bestScore) > 0) {
        bestIndex = index;
        bestScore = score;
      }
    }
    return owners[bestIndex];
  }

  /** Every shard is equally likely to have the highest score; go-redis has no weights. */
  @Override
  public double[] computeHashShares(int nodeCount, int hashBits) {
    double[] shares = new double[nodeCount];
    for (int owner : owners) {
      shares[owner] += 1.0 / owners.length;
    }
    return shares;
  }

  /** One step of xorshift64*. */
  private static long computeScore(long seed) {
    long state = seed ^ (seed >>> 12);
    state ^= state << 25;
    state ^= state >>> 27;
    return state * XORSHIFT_MULTIPLIER;
  }
}
