package dev.skewscope.collectors.rdb;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.sharding.EvenSlotAllocator;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Infers from their keys that dumps are the shards of one cluster, and who owns each slot. */
final class ClusterInference {
  /** An event that chance would produce this many times is absent with a probability of 2e-9. */
  private static final double MIN_EXPECTED_EVENTS = 20;

  /** Allows for slots that were being migrated. */
  private static final double MAX_OVERLAP_FRACTION = 0.02;

  private ClusterInference() {}

  /** Whether the dumps share almost no slot, and either state slots or would overlap by chance. */
  static boolean isCluster(List<RdbDump> dumps) {
    BitSet seen = new BitSet();
    double expectedOverlap = 0;
    int overlap = 0;
    for (RdbDump dump : dumps) {
      BitSet slots = dump.getSampledSlots();
      expectedOverlap += (double) seen.cardinality() * slots.cardinality() / HashSlots.COUNT;
      overlap += countCommonSlots(seen, slots);
      seen.or(slots);
    }
    boolean hasSlotInfo =
        !seen.isEmpty()
            && dumps.stream()
                .allMatch(
                    dump -> dump.getHeader().hasSlotInfo() || dump.getSampledSlots().isEmpty());
    return dumps.size() > 1
        && (hasSlotInfo
            ? overlap <= MAX_OVERLAP_FRACTION * seen.cardinality()
            : expectedOverlap >= MIN_EXPECTED_EVENTS
                && overlap <= MAX_OVERLAP_FRACTION * expectedOverlap);
  }

  /** Whether both are dumps of a cluster node, and have mostly the same slots. */
  static boolean isSameShard(RdbDump first, RdbDump second) {
    BitSet slots = first.getSampledSlots();
    return first.getHeader().hasSlotInfo()
        && second.getHeader().hasSlotInfo()
        && 2 * countCommonSlots(slots, second.getSampledSlots())
            > Math.max(slots.cardinality(), second.getSampledSlots().cardinality());
  }

  /**
   * Gives each slot to the node that has most of its keys, and an empty slot to the owner of the
   * nearest slot with keys. A run that is too long to be empty by chance gets no owner.
   */
  static List<NodeSnapshot> assignSlots(List<NodeSnapshot> nodes) {
    int[] owners = new int[HashSlots.COUNT];
    Arrays.fill(owners, -1);
    long[] keyCounts = new long[HashSlots.COUNT];
    BitSet occupied = new BitSet();
    for (int index = 0; index < nodes.size(); index++) {
      KeyspaceStats keyspace = nodes.get(index).keyspace();
      for (KeyspaceStats.Slot slot :
          keyspace == null ? List.<KeyspaceStats.Slot>of() : keyspace.slots()) {
        if (slot.keys() > keyCounts[slot.slot()]) {
          keyCounts[slot.slot()] = slot.keys();
          owners[slot.slot()] = index;
          occupied.set(slot.slot());
        }
      }
    }
    fillEmptySlots(owners, occupied);
    List<NodeSnapshot> assignedNodes = new ArrayList<>();
    for (NodeSnapshot node : nodes) {
      BitSet slots = new BitSet();
      for (int slot = 0; slot < HashSlots.COUNT; slot++) {
        slots.set(slot, owners[slot] == assignedNodes.size());
      }
      NodeIdentity identity = node.member();
      assignedNodes.add(
          node.withMember(
              new NodeIdentity(
                  identity.address(),
                  null,
                  identity.role(),
                  identity.shard(),
                  EvenSlotAllocator.toSlotRanges(slots),
                  identity.weight(),
                  identity.explicitWeight())));
    }
    return assignedNodes;
  }

  private static void fillEmptySlots(int[] owners, BitSet occupied) {
    double density = (double) occupied.cardinality() / HashSlots.COUNT;
    int start = occupied.nextClearBit(0);
    while (start < HashSlots.COUNT && !occupied.isEmpty()) {
      int next = occupied.nextSetBit(start);
      int end = next < 0 ? HashSlots.COUNT : next;
      if ((end - start) * density < MIN_EXPECTED_EVENTS) {
        int middle = start == 0 ? start : next < 0 ? end : (start + end) / 2;
        Arrays.fill(owners, start, middle, owners[Math.max(0, start - 1)]);
        Arrays.fill(owners, middle, end, owners[Math.max(0, next)]);
      }
      start = occupied.nextClearBit(end);
    }
  }

  private static int countCommonSlots(BitSet first, BitSet second) {
    BitSet common = (BitSet) first.clone();
    common.and(second);
    return common.cardinality();
  }
}
