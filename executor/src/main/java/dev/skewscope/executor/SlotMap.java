package dev.skewscope.executor;

import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One node's CLUSTER NODES, as the executor queries it. */
record SlotMap(ClusterNodes nodes) {
  ClusterNodes.Entry getSelf() {
    return nodes
        .findMyself()
        .orElseThrow(
            () -> new RunFailedException("CLUSTER NODES has no entry with the flag myself."));
  }

  Optional<ClusterNodes.Entry> findNode(String id) {
    return nodes.entries().stream().filter(entry -> entry.id().equals(id)).findFirst();
  }

  /** The config epoch of the node {@code id}, or -1 if it is unknown. */
  long getEpoch(String id) {
    return findNode(id).map(ClusterNodes.Entry::epoch).orElse(-1L);
  }

  BitSet getSlots(String id) {
    return toBitSet(findNode(id).map(ClusterNodes.Entry::slots).orElse(List.of()));
  }

  boolean ownsAll(String id, List<Integer> slots) {
    return slots.stream().allMatch(getSlots(id)::get);
  }

  /** The slots that the replying node marks as importing or migrating. */
  Set<Integer> getOpenSlots() {
    return getSelf().openSlots().stream()
        .map(ClusterView.OpenSlot::slot)
        .collect(Collectors.toSet());
  }

  static BitSet toBitSet(List<SlotRange> ranges) {
    BitSet slots = new BitSet();
    ranges.forEach(range -> slots.set(range.first(), range.last() + 1));
    return slots;
  }

  static List<SlotRange> toRanges(Collection<Integer> slots) {
    BitSet bits = new BitSet();
    slots.forEach(bits::set);
    return EvenSlotAllocator.toSlotRanges(bits);
  }
}
