package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Selects the owner by the hash modulo the table's length. Serves slots and plain modulo sharding.
 */
final class ModuloTable implements HashToNodeMap {
  private final int[] owners;

  private ModuloTable(int[] owners) {
    this.owners = owners;
  }

  static ModuloTable ofSlots(ShardingScheme scheme) {
    List<String> addresses = scheme.getAddresses();
    int[] owners = new int[scheme.points()];
    Arrays.fill(owners, Placement.NO_OWNER);
    for (ShardingScheme.Shard shard : scheme.shards()) {
      int node = addresses.indexOf(shard.address());
      shard.slots().forEach(range -> Arrays.fill(owners, range.first(), range.last() + 1, node));
    }
    return new ModuloTable(owners);
  }

  /** Each shard as many times as its weight. */
  static ModuloTable ofWeights(ShardingScheme scheme) {
    List<String> addresses = scheme.getAddresses();
    return new ModuloTable(
        sortShards(scheme).stream()
            .flatMapToInt(shard -> {
              int node = addresses.indexOf(shard.address());
              return IntStream.generate(() -> node).limit(shard.weight());
            })
            .toArray());
  }

  /** Each shard once. */
  static ModuloTable ofShards(ShardingScheme scheme) {
    List<String> addresses = scheme.getAddresses();
    return new ModuloTable(
        scheme.shards().stream().mapToInt(shard -> addresses.indexOf(shard.address())).toArray());
  }

  /**
   * Returns the shards in their software's iteration order: twemproxy sorts by name, shortest
   * first.
   */
  static List<ShardingScheme.Shard> sortShards(ShardingScheme scheme) {
    List<ShardingScheme.Shard> shards = new ArrayList<>(scheme.shards());
    ShardingAlgorithm algorithm = ShardingAlgorithm.of(scheme);
    if (algorithm == ShardingAlgorithm.MODULA || algorithm == ShardingAlgorithm.KETAMA) {
      shards.sort(
          Comparator.comparing(
              shard -> KeyEscaping.unescape(shard.name()),
              Comparator.<byte[]>comparingInt(name -> name.length)
                  .thenComparing(Arrays::compareUnsigned)));
    }
    return shards;
  }

  int getLength() {
    return owners.length;
  }

  @Override
  public int findNodeByHash(long hash) {
    return owners[Math.floorMod(hash, owners.length)];
  }

  @Override
  public double[] computeHashShares(int nodeCount, int hashBits) {
    double hashSpaceSize = Math.pow(2, hashBits);
    double[] shares = new double[nodeCount];
    for (int index = 0; index < owners.length; index++) {
      if (owners[index] != Placement.NO_OWNER) {
        shares[owners[index]] += Math.ceil((hashSpaceSize - index) / owners.length) / hashSpaceSize;
      }
    }
    return shares;
  }
}
