package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.collectors.live.topology.ClusterNodes;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Compares a cluster with a plan, and derives the remaining moves from the cluster's state. A
 * promoted replica takes the role of its planned primary.
 */
final class PlanReconciler {
  private final RebalancePlan plan;
  private final Map<String, ClusterNodes.Entry> primariesById = new HashMap<>();
  private final Map<String, BitSet> slotsById = new HashMap<>();
  private final Map<Integer, Move> movesBySlot = new HashMap<>();
  private final Map<String, String> plannedIdsByAddress = new HashMap<>();
  private final Map<String, String> currentIdsByAddress = new HashMap<>();
  private final Set<Integer> openSlots = new HashSet<>();

  /**
   * @param primaries each primary's CLUSTER NODES entry for itself
   * @throws RunFailedException if anything but the plan's moves and failovers changed the cluster
   */
  PlanReconciler(RebalancePlan plan, List<ClusterNodes.Entry> primaries) {
    this.plan = plan;
    plan.moves().forEach(move -> movesBySlot.put(move.slot(), move));
    for (ClusterNodes.Entry primary : primaries) {
      primariesById.put(primary.id(), primary);
      slotsById.put(primary.id(), SlotMap.toBitSet(primary.slots()));
    }
    resolveNodes();
    primaries.forEach(this::checkOpenSlots);
    plan.before().forEach(node -> checkOwnership(node.address()));
    getPendingMoves().forEach(this::checkNodesExist);
  }

  /** The id of the primary that now has the role of the planned {@code address}. */
  Optional<String> findNodeId(String address) {
    return Optional.ofNullable(currentIdsByAddress.get(address));
  }

  boolean isOpen(Move move) {
    return openSlots.contains(move.slot())
        || (hasArrived(move) && ownsSlot(move.from(), move.slot()));
  }

  boolean hasArrived(Move move) {
    return ownsSlot(move.to(), move.slot());
  }

  /** The moves that are not complete, open slots first and otherwise in the plan's order. */
  List<Move> getPendingMoves() {
    return plan.moves().stream()
        .filter(move -> isOpen(move) || !hasArrived(move))
        .sorted(Comparator.comparing(move -> !isOpen(move)))
        .toList();
  }

  static RunFailedException createMismatchException(String reason) {
    return new RunFailedException(
        "The cluster no longer matches the plan: "
            + reason
            + ". Take a new snapshot and plan again.");
  }

  private void resolveNodes() {
    if (plan.primaries() == null) {
      primariesById.values().stream()
          .filter(entry ->
              plan.before().stream()
                  .anyMatch(node -> node.address().equals(entry.address().toString())))
          .forEach(entry -> plannedIdsByAddress.put(entry.address().toString(), entry.id()));
    } else {
      plan.primaries()
          .forEach(
              node -> plannedIdsByAddress.put(node.address(), Objects.requireNonNull(node.id())));
    }
    plannedIdsByAddress.forEach((address, id) -> {
      if (primariesById.containsKey(id)) {
        currentIdsByAddress.put(address, id);
      }
    });
    // Another cluster can have the same slots, so at least one planned node must remain.
    if (currentIdsByAddress.isEmpty()) {
      throw createMismatchException("none of the plan's nodes is one of its primaries");
    }
    for (NodeLoad node : plan.before()) {
      resolveSuccessor(
          node.address(),
          getPlannedSlots(node.address()).stream().filter(slot -> !movesBySlot.containsKey(slot)));
    }
    plan.moves().forEach(move -> resolveSuccessor(move.from(), IntStream.of(move.slot())));
    plan.moves().forEach(move -> resolveSuccessor(move.to(), IntStream.of(move.slot())));
  }

  /**
   * If {@code address} has no primary, assigns it an unassigned one that owns one of {@code slots}.
   */
  private void resolveSuccessor(String address, IntStream slots) {
    if (!currentIdsByAddress.containsKey(address)) {
      BitSet candidates = slots.collect(BitSet::new, BitSet::set, BitSet::or);
      slotsById.entrySet().stream()
          .filter(owner ->
              !currentIdsByAddress.containsValue(owner.getKey())
                  && owner.getValue().intersects(candidates))
          .findFirst()
          .ifPresent(owner -> currentIdsByAddress.put(address, owner.getKey()));
    }
  }

  /**
   * The slots that {@code address} owned in the snapshot. Older plans name only those that move.
   */
  private BitSet getPlannedSlots(String address) {
    BitSet slots = new BitSet();
    Objects.requireNonNullElse(plan.primaries(), List.<NodeIdentity>of()).stream()
        .filter(node -> node.address().equals(address))
        .forEach(node -> slots.or(SlotMap.toBitSet(node.slots())));
    plan.moves().stream()
        .filter(move -> move.from().equals(address))
        .forEach(move -> slots.set(move.slot()));
    return slots;
  }

  private boolean ownsSlot(String address, int slot) {
    return findNodeId(address).map(slotsById::get).filter(slots -> slots.get(slot)).isPresent();
  }

  private void checkOpenSlots(ClusterNodes.Entry primary) {
    for (ClusterView.OpenSlot openSlot : primary.openSlots()) {
      Move move = movesBySlot.get(openSlot.slot());
      if (move == null
          || !primary
              .id()
              .equals(currentIdsByAddress.get(openSlot.importing() ? move.to() : move.from()))
          || isOtherPrimary(openSlot.peer(), openSlot.importing() ? move.from() : move.to())) {
        throw createMismatchException(
            "slot "
                + openSlot.slot()
                + " is open on "
                + primary.address()
                + ", and not by this plan");
      }
      openSlots.add(openSlot.slot());
    }
  }

  /** After a failover, an open slot still names the former primary of its peer. */
  private boolean isOtherPrimary(String id, String expectedAddress) {
    return primariesById.containsKey(id) && !id.equals(currentIdsByAddress.get(expectedAddress));
  }

  private void checkOwnership(String address) {
    for (int slot : getPlannedSlots(address).stream().toArray()) {
      Move move = movesBySlot.get(slot);
      if (!ownsSlot(address, slot) && (move == null || !hasArrived(move))) {
        throw createMismatchException(address + " no longer owns slot " + slot);
      }
    }
  }

  private void checkNodesExist(Move move) {
    if (findNodeId(move.to()).isEmpty()) {
      throw createMismatchException(move.to() + " is not a reachable primary");
    }
  }
}
