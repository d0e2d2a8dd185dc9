package dev.skewscope.model.snapshot;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cluster state as one node reports it.
 *
 * @param slotMapDigest equal on nodes that agree on the owner of each slot
 * @param failed addresses that it flags as FAIL
 * @param suspected addresses that it flags as PFAIL
 * @param atomicMigration true during an atomic slot migration, which opens no slot; otherwise null
 * @param slotSizes its own slots that hold keys; null unless CLUSTER SLOT-STATS gave {@code
 *     memory-bytes}
 * @param slotMovesForbidden true on a service that does not let clients migrate slots; otherwise
 *     null
 */
public record ClusterView(
    boolean stateOk,
    String slotMapDigest,
    List<SlotRange> unassigned,
    List<OpenSlot> openSlots,
    List<String> failed,
    List<String> suspected,
    @Nullable Boolean atomicMigration,
    @Nullable List<SlotSize> slotSizes,
    @Nullable Boolean slotMovesForbidden) {
  /** A view with no atomic migration. */
  public ClusterView(
      boolean stateOk,
      String slotMapDigest,
      List<SlotRange> unassigned,
      List<OpenSlot> openSlots,
      List<String> failed,
      List<String> suspected) {
    this(stateOk, slotMapDigest, unassigned, openSlots, failed, suspected, null, null, null);
  }

  public ClusterView withAtomicMigration() {
    return new ClusterView(
        stateOk,
        slotMapDigest,
        unassigned,
        openSlots,
        failed,
        suspected,
        true,
        slotSizes,
        slotMovesForbidden);
  }

  public ClusterView withSlotSizes(@Nullable List<SlotSize> sizes) {
    return new ClusterView(
        stateOk,
        slotMapDigest,
        unassigned,
        openSlots,
        failed,
        suspected,
        atomicMigration,
        sizes,
        slotMovesForbidden);
  }

  public ClusterView withSlotMovesForbidden() {
    return new ClusterView(
        stateOk,
        slotMapDigest,
        unassigned,
        openSlots,
        failed,
        suspected,
        atomicMigration,
        slotSizes,
        true);
  }

  public boolean hasAtomicMigration() {
    return Objects.requireNonNullElse(atomicMigration, false);
  }

  public record SlotSize(int slot, long keys, long bytes) {}

  /** A slot that is importing from, or migrating to, the node at the address {@code peer}. */
  public record OpenSlot(int slot, boolean importing, String peer) {}
}
