package dev.skewscope.analyzer.rebalance;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Each slot's keys and bytes: from its primary's full scan, or else from CLUSTER SLOT-STATS. */
final class SlotSizes {
  private static final long BIG_KEY_BYTES = BigKeyThresholds.DEFAULT.findMinBytes();

  private final KeyspaceStats.Slot[] slots = new KeyspaceStats.Slot[HashSlots.COUNT];
  private final BitSet slotsWithBigKey = new BitSet();

  SlotSizes(Snapshot snapshot) {
    Arrays.setAll(slots, slot -> new KeyspaceStats.Slot(slot, 0, 0, 0));
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      List<ClusterView.SlotSize> slotStats = findSlotStatsInUse(node);
      if (slotStats == null) {
        addScan(Objects.requireNonNull(node.keyspace()));
      } else {
        slotStats.forEach(this::addSlotStats);
      }
    }
  }

  /** Returns null if {@code node} has a full scan with sizes, or has no {@code memory-bytes}. */
  static @Nullable List<ClusterView.SlotSize> findSlotStatsInUse(NodeSnapshot node) {
    KeyspaceStats keyspace = node.keyspace();
    ClusterView view = node.clusterView();
    boolean fullyScanned =
        keyspace != null && keyspace.sized() && keyspace.coverage() == KeyspaceStats.Coverage.FULL;
    return fullyScanned || view == null ? null : view.slotSizes();
  }

  /** Without a scan, {@code largestKeyBytes} is the slot's size, as an upper bound. */
  KeyspaceStats.Slot getSlot(int slot) {
    return slots[slot];
  }

  boolean hasBigKey(int slot) {
    return slotsWithBigKey.get(slot);
  }

  private void addScan(KeyspaceStats keyspace) {
    keyspace.slots().forEach(slot -> addSlot(slot, slot.largestKeyBytes() >= BIG_KEY_BYTES));
    keyspace.largestKeys().keys().stream()
        .filter(key -> key.detail().countElements() >= BigKeyThresholds.DEFAULT.elements())
        .forEach(key -> slotsWithBigKey.set(key.key().slot()));
  }

  private void addSlotStats(ClusterView.SlotSize size) {
    addSlot(
        new KeyspaceStats.Slot(size.slot(), size.keys(), size.bytes(), size.bytes()),
        size.bytes() / Math.max(1, size.keys()) >= BIG_KEY_BYTES);
  }

  private void addSlot(KeyspaceStats.Slot slot, boolean hasBigKey) {
    slots[slot.slot()] = slot;
    slotsWithBigKey.set(slot.slot(), hasBigKey);
  }
}
