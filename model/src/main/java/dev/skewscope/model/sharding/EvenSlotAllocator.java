package dev.skewscope.model.sharding;

import dev.skewscope.model.snapshot.ShardingScheme;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/** Allocates slots by count, as the standard tools do, regardless of their contents. */
public final class EvenSlotAllocator {
  private EvenSlotAllocator() {}

  /**
   * Allocates slots in proportion to shard weight, moving as few as possible. A shard with too many
   * releases its lowest slots, and shards that start with none get one contiguous range each.
   */
  public static ShardingScheme allocateSlots(ShardingScheme scheme) {
    List<ShardingScheme.Shard> shards = scheme.shards();
    int[] quotas = computeQuotas(scheme);
    List<BitSet> slotsByShard = new ArrayList<>();
    BitSet unassignedSlots = new BitSet();
    unassignedSlots.set(0, scheme.points());
    for (int shardIndex = 0; shardIndex < quotas.length; shardIndex++) {
      BitSet retainedSlots = new BitSet();
      int[] ownedSlots =
          shards.get(shardIndex).slots().stream()
              .flatMapToInt(SlotRange::stream)
              .sorted()
              .toArray();
      for (int index = Math.max(0, ownedSlots.length - quotas[shardIndex]);
          index < ownedSlots.length;
          index++) {
        retainedSlots.set(ownedSlots[index]);
      }
      unassignedSlots.andNot(retainedSlots);
      slotsByShard.add(retainedSlots);
    }
    Deque<Integer> queue = new ArrayDeque<>(unassignedSlots.stream().boxed().toList());
    List<ShardingScheme.Shard> allocatedShards = new ArrayList<>();
    for (int shardIndex = 0; shardIndex < quotas.length; shardIndex++) {
      BitSet slots = slotsByShard.get(shardIndex);
      for (int missingCount = quotas[shardIndex] - slots.cardinality();
          missingCount > 0;
          missingCount--) {
        slots.set(queue.removeFirst());
      }
      ShardingScheme.Shard shard = shards.get(shardIndex);
      allocatedShards.add(
          new ShardingScheme.Shard(
              shard.name(), shard.address(), shard.weight(), toSlotRanges(slots), ""));
    }
    return scheme.withShards(allocatedShards);
  }

  public static List<SlotRange> toSlotRanges(BitSet slots) {
    List<SlotRange> ranges = new ArrayList<>();
    int first = slots.nextSetBit(0);
    while (first >= 0) {
      int end = slots.nextClearBit(first);
      ranges.add(new SlotRange(first, end - 1));
      first = slots.nextSetBit(end);
    }
    return ranges;
  }

  private static int[] computeQuotas(ShardingScheme scheme) {
    double totalWeight = scheme.shards().stream().mapToLong(ShardingScheme.Shard::weight).sum();
    int[] quotas = new int[scheme.shards().size()];
    long cumulativeWeight = 0;
    int allocatedCount = 0;
    for (int shardIndex = 0; shardIndex < quotas.length; shardIndex++) {
      cumulativeWeight += scheme.shards().get(shardIndex).weight();
      quotas[shardIndex] =
          (int) Math.round(cumulativeWeight / totalWeight * scheme.points()) - allocatedCount;
      allocatedCount += quotas[shardIndex];
    }
    return quotas;
  }
}
