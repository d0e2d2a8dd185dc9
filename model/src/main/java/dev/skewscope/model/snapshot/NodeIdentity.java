package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.Labelled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's identity and role in the deployment.
 *
 * @param address {@code host:port} as the deployment names it, IPv6 in brackets; or a socket's path
 * @param id its cluster node id
 * @param shard shared by a primary and its replicas: the primary's node id in a cluster, else the
 *     name that Sentinel or the scheme gives it, else the primary's address
 * @param slots the cluster slots that it owns; none on a replica
 * @param weight its intended share, relative to the other primaries
 * @param explicitWeight true if the operator or a proxy's pool specified the weight; else null
 */
public record NodeIdentity(
    String address,
    @Nullable String id,
    Role role,
    String shard,
    List<SlotRange> slots,
    double weight,
    @Nullable Boolean explicitWeight) {
  /** A node without an explicit weight. */
  public NodeIdentity(
      String address,
      @Nullable String id,
      Role role,
      String shard,
      List<SlotRange> slots,
      double weight) {
    this(address, id, role, shard, slots, weight, null);
  }

  public enum Role implements Labelled {
    PRIMARY,
    REPLICA
  }

  public NodeIdentity withExplicitWeight(double newWeight) {
    return new NodeIdentity(address, id, role, shard, slots, newWeight, true);
  }

  /** Older snapshots record an explicit weight only by its value. */
  public boolean hasExplicitWeight() {
    return Boolean.TRUE.equals(explicitWeight) || weight != 1;
  }

  public int getSlotCount() {
    return slots.stream().mapToInt(SlotRange::size).sum();
  }

  /** The address without its port or brackets. */
  public String getHost() {
    return address.replaceFirst(":\\d+$", "").replaceFirst("^\\[(.*)]$", "$1");
  }
}
