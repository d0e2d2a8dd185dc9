package dev.skewscope.analyzer.trends;

import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of a node that a later run needs to identify its shard.
 *
 * @param anchorSlot the middle of its widest range of slots, which a rebalance moves last
 * @param slotsHash a hash of its slot ranges; null without slots, in baselines and in older
 *     histories
 */
public record NodeFingerprint(
    String address,
    NodeIdentity.Role role,
    @Nullable String id,
    String shard,
    @Nullable Integer anchorSlot,
    @Nullable Integer slotsHash) {
  public static NodeFingerprint of(NodeIdentity identity) {
    Integer anchor =
        identity.slots().stream()
            .max(Comparator.comparingInt(SlotRange::size))
            .map(widestRange -> (widestRange.first() + widestRange.last()) / 2)
            .orElse(null);
    return new NodeFingerprint(
        identity.address(), identity.role(), identity.id(), identity.shard(), anchor, null);
  }

  /** A history also needs to detect a change of slots, which a baseline does not. */
  static NodeFingerprint ofWithSlotsHash(NodeIdentity identity) {
    Integer anchor = of(identity).anchorSlot();
    return new NodeFingerprint(
        identity.address(),
        identity.role(),
        identity.id(),
        identity.shard(),
        anchor,
        anchor == null ? null : hashSlots(identity));
  }

  /**
   * False if the slots are known to differ. Older histories show only a change of the widest range.
   */
  boolean hasSameSlots(NodeFingerprint other) {
    return Objects.equals(anchorSlot, other.anchorSlot)
        && (slotsHash == null || other.slotsHash == null || slotsHash.equals(other.slotsHash));
  }

  private static int hashSlots(NodeIdentity identity) {
    return Arrays.hashCode(
        identity.slots().stream()
            .flatMapToInt(range -> IntStream.of(range.first(), range.last()))
            .toArray());
  }
}
