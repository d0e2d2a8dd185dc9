package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.RunFailedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Runs moves. Each node sees its moves in the plan's order, which keeps it under its maxmemory, and
 * pairs with no node in common run in parallel. After a failure, no further batch starts.
 */
final class MoveScheduler {
  private final Map<String, NodeClient> nodesById;
  private final PlanReconciler reconciler;
  private final CancellationToken cancellation;
  private final ExecutionListener listener;
  private final SlotHandoff handoff = new SlotHandoff();
  private final List<RuntimeException> failures = Collections.synchronizedList(new ArrayList<>());

  MoveScheduler(
      Map<String, NodeClient> nodesById,
      PlanReconciler reconciler,
      CancellationToken cancellation,
      ExecutionListener listener) {
    this.nodesById = nodesById;
    this.reconciler = reconciler;
    this.cancellation = cancellation;
    this.listener = listener;
  }

  void runPendingMoves() {
    Map<Boolean, List<Move>> movesByOpen =
        reconciler.getPendingMoves().stream()
            .collect(Collectors.partitioningBy(reconciler::isOpen));
    movesByOpen.getOrDefault(true, List.of()).stream()
        .filter(move -> !reconciler.hasArrived(move))
        .forEach(this::updateSlotOwner);
    runGroups(movesByOpen.getOrDefault(true, List.of()), this::finishOpenSlots);
    runGroups(movesByOpen.getOrDefault(false, List.of()), this::moveClosedSlots);
    if (failures.size() > 1) {
      throw new RunFailedException(
          failures.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")),
          failures.getFirst());
    } else if (!failures.isEmpty()) {
      throw failures.getFirst();
    }
  }

  private void runGroups(List<Move> moves, Consumer<List<Move>> action) {
    Map<String, CompletableFuture<?>> lastTaskByAddress = new HashMap<>();
    for (List<Move> group : groupByPair(moves)) {
      List<String> addresses = List.of(group.getFirst().from(), group.getFirst().to());
      CompletableFuture<?> task =
          CompletableFuture.allOf(
                  addresses.stream()
                      .map(lastTaskByAddress::get)
                      .filter(Objects::nonNull)
                      .toArray(CompletableFuture<?>[]::new))
              .thenCompose(_ -> ParallelTasks.startTask(() -> runGroup(group, action)));
      addresses.forEach(address -> lastTaskByAddress.put(address, task));
    }
    lastTaskByAddress.values().forEach(ParallelTasks::join);
  }

  /** Splits {@code moves} into runs with the same source and target. */
  private static List<List<Move>> groupByPair(List<Move> moves) {
    List<List<Move>> groups = new ArrayList<>();
    for (Move move : moves) {
      Move previous = groups.isEmpty() ? null : groups.getLast().getLast();
      if (previous == null
          || !previous.from().equals(move.from())
          || !previous.to().equals(move.to())) {
        groups.add(new ArrayList<>());
      }
      groups.getLast().add(move);
    }
    return groups;
  }

  /** Returns whether the group ran without a failure. */
  private boolean runGroup(List<Move> group, Consumer<List<Move>> action) {
    try {
      if (!isStopping()) {
        action.accept(group);
      }
      return true;
    } catch (RuntimeException e) {
      failures.add(e);
      return false;
    }
  }

  private boolean isStopping() {
    return cancellation.isCancelled() || !failures.isEmpty();
  }

  /** A target ignores gossip about a slot that it imports, and so misses the source's failover. */
  private void updateSlotOwner(Move move) {
    NodeClient target = getNode(move.to());
    String sourceId = getNode(move.from()).getId();
    if (!target.readSlotMap().ownsAll(sourceId, List.of(move.slot()))) {
      target.setSlots(List.of(move.slot()), "NODE", sourceId);
    }
  }

  private void finishOpenSlots(List<Move> moves) {
    NodePair pair = createPair(moves.getFirst());
    SlotHandoff.releaseSlots(
        pair, NodePair.getSlots(moves.stream().filter(reconciler::hasArrived).toList()));
    List<Move> unfinishedMoves =
        moves.stream().filter(move -> !reconciler.hasArrived(move)).toList();
    if (!unfinishedMoves.isEmpty()) {
      Polling.waitForGossip(
          "the cluster to be up on " + pair.getTarget().getAddress(),
          pair.getTarget()::isClusterUp);
      new KeyMigrator(pair, handoff).moveSlots(unfinishedMoves);
    }
    listener.onMoved(moves);
    waitForNewOwner(pair, moves);
  }

  private void moveClosedSlots(List<Move> moves) {
    NodePair pair = createPair(moves.getFirst());
    Optional<AtomicMigrator> atomicMigrator =
        AtomicProtocol.detect(pair.getSource())
            .filter(
                protocol -> AtomicProtocol.detect(pair.getTarget()).equals(Optional.of(protocol)))
            .map(protocol -> new AtomicMigrator(pair, protocol, cancellation, listener::onWarning));
    KeyMigrator keyMigrator = new KeyMigrator(pair, handoff);
    int movedCount = 0;
    while (movedCount < moves.size() && !isStopping()) {
      List<Move> remaining = moves.subList(movedCount, moves.size());
      List<Move> batch =
          atomicMigrator.map(migrator -> migrator.moveBatch(remaining)).orElse(List.of());
      if (batch.isEmpty() && !isStopping()) {
        batch = keyMigrator.moveBatch(remaining);
      }
      listener.onMoved(batch);
      movedCount += batch.size();
    }
    waitForNewOwner(pair, moves.subList(0, movedCount));
  }

  /** A node that missed the move would reject it once the source has a higher config epoch. */
  private void waitForNewOwner(NodePair pair, List<Move> moves) {
    List<Integer> slots = NodePair.getSlots(moves);
    for (NodeClient node : nodesById.values()) {
      Polling.waitForGossip(
          node.getAddress() + " to learn the new slots of " + pair.getTarget().getAddress(),
          () -> node.readSlotMap().ownsAll(pair.getTarget().getId(), slots));
    }
  }

  private NodePair createPair(Move move) {
    return new NodePair(getNode(move.from()), getNode(move.to()), cancellation);
  }

  private NodeClient getNode(String address) {
    return reconciler
        .findNodeId(address)
        .map(nodesById::get)
        .orElseThrow(
            () -> PlanReconciler.createMismatchException(address + " is not a reachable primary"));
  }
}
