package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The serializable definition of a key placement.
 *
 * @param distribution such as {@code ketama} or {@code modula}
 * @param hash the key hash's name
 * @param hashTag the two characters around a tag, if tags are in use
 * @param points virtual nodes for each shard of a ring, or the number of slots; otherwise 0
 * @param database the only database that the scheme governs, or null for all
 */
public record ShardingScheme(
    String distribution,
    String hash,
    @Nullable String hashTag,
    int points,
    @Nullable Integer database,
    List<Shard> shards) {
  /**
   * One server of the scheme. Several may share an address.
   *
   * @param name what a ring hashes; the address, unless the user gave a name
   * @param slots empty unless the scheme is presharded
   * @param firstKey where its key range starts; empty unless the scheme is by ranges
   */
  public record Shard(
      String name, String address, int weight, List<SlotRange> slots, String firstKey) {
    public Shard(String name, String address, int weight) {
      this(name, address, weight, List.of(), "");
    }
  }

  /** Each address once, in the shards' order. */
  public List<String> getAddresses() {
    return shards.stream().map(Shard::address).distinct().toList();
  }

  public ShardingScheme withShards(List<Shard> newShards) {
    return new ShardingScheme(distribution, hash, hashTag, points, database, newShards);
  }
}
