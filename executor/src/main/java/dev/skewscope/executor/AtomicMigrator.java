package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.error.RunFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves batches of slots between one pair of nodes with atomic slot migration. */
final class AtomicMigrator {
  /** Each batch forks the source, so batches are large. */
  private static final long MAX_BATCH_BYTES = 512 << 20;

  private static final int MAX_BATCH_SLOTS = 2_048;

  /** The target also buffers the writes that arrive during the transfer. */
  private static final int MEMORY_SAFETY_FACTOR = 2;

  /** The servers time out a stalled task themselves. */
  private static final Duration TASK_TIMEOUT = Duration.ofHours(6);

  private final NodePair pair;
  private final AtomicProtocol protocol;
  private final CancellationToken cancellation;
  private final Consumer<String> warnings;
  private boolean enabled = true;

  AtomicMigrator(
      NodePair pair,
      AtomicProtocol protocol,
      CancellationToken cancellation,
      Consumer<String> warnings) {
    this.pair = pair;
    this.protocol = protocol;
    this.cancellation = cancellation;
    this.warnings = warnings;
  }

  /**
   * Moves a prefix of {@code moves} and returns it. After an empty result, which changes nothing,
   * the caller must use MIGRATE.
   */
  List<Move> moveBatch(List<Move> moves) {
    List<Move> batch =
        enabled
            ? new MemoryGuard(pair)
                .limitToFreeMemory(
                    NodePair.limitBatch(moves, MAX_BATCH_SLOTS, MAX_BATCH_BYTES),
                    MEMORY_SAFETY_FACTOR)
            : List.of();
    if (batch.isEmpty()) {
      return batch;
    }
    long startNanos = System.nanoTime();
    List<Integer> slots = NodePair.getSlots(batch);
    Optional<String> error = runTask(slots);
    Stream.of(pair.getSource(), pair.getTarget()).forEach(node -> waitForIdle(node, protocol));
    if (error.isPresent()
        && !pair.getTarget().readSlotMap().ownsAll(pair.getTarget().getId(), slots)) {
      enabled = false;
      if (!cancellation.isCancelled()) {
        warnings.accept(
            "Atomic migration from %s to %s failed (%s). Using MIGRATE."
                .formatted(
                    pair.getSource().getAddress(), pair.getTarget().getAddress(), error.get()));
      }
      return List.of();
    }
    if (batch.size() < moves.size()) {
      pair.pauseIfBusy(startNanos);
    }
    return batch;
  }

  /** Waits for the tasks that an interrupted run left on {@code node}. Throws on any other task. */
  static void waitForPreviousTasks(
      NodeClient node,
      AtomicProtocol protocol,
      Set<Integer> plannedSlots,
      CancellationToken cancellation) {
    for (AtomicProtocol.Task task : protocol.readTasks(node)) {
      if (task.active()) {
        if (!plannedSlots.containsAll(task.slots())) {
          throw PlanReconciler.createMismatchException(
              "an atomic migration of other slots is running on " + node.getAddress());
        }
        waitForTask(node, protocol, task.id(), cancellation);
      }
    }
  }

  /** Returns the error, or empty on success. */
  private Optional<String> runTask(List<Integer> slots) {
    NodeClient coordinator = protocol.getCoordinator(pair);
    Set<String> previousIds =
        protocol.readTasks(coordinator).stream()
            .map(AtomicProtocol.Task::id)
            .collect(Collectors.toSet());
    Reply reply = protocol.startTask(pair, slots);
    if (reply.error() != null) {
      return Optional.of(reply.formatError());
    }
    String id =
        protocol.readTasks(coordinator).stream()
            .map(AtomicProtocol.Task::id)
            .filter(candidate -> !previousIds.contains(candidate))
            .findFirst()
            .orElse("");
    return waitForTask(coordinator, protocol, id, cancellation);
  }

  private static Optional<String> waitForTask(
      NodeClient node, AtomicProtocol protocol, String id, CancellationToken cancellation) {
    Supplier<AtomicProtocol.Task> readTask =
        () ->
            protocol.readTasks(node).stream()
                .filter(task -> task.id().equals(id))
                .findFirst()
                .orElseThrow(() ->
                    new RunFailedException(
                        node.getAddress()
                            + " does not list the atomic migration that it started."));
    Polling.waitUntil(TASK_TIMEOUT, () -> cancellation.isCancelled() || !readTask.get().active());
    AtomicProtocol.Task task = readTask.get();
    if (!task.active() && !task.failed()) {
      return Optional.empty();
    }
    // Redis retries a failed task until it is cancelled.
    if (task.active() || protocol == AtomicProtocol.REDIS) {
      protocol.cancelTask(node, task);
    }
    return Optional.of(task.error());
  }

  /** Waits until the node's task has ended, and it has deleted the keys that it no longer owns. */
  private static void waitForIdle(NodeClient node, AtomicProtocol protocol) {
    Polling.waitForGossip(
        "the atomic migration to end on " + node.getAddress(),
        () -> protocol.readTasks(node).stream().noneMatch(AtomicProtocol.Task::active));
    Polling.waitUntil(
        Polling.GOSSIP_TIMEOUT,
        () -> node.readClusterInfo().getLong("cluster_slot_migration_active_trim_running") == 0);
    // An application's own lazy deletions can keep this counter above 0, so the wait is short.
    Polling.waitUntil(
        Duration.ofSeconds(2), () -> node.readInfo().getLong("lazyfree_pending_objects") == 0);
  }
}
