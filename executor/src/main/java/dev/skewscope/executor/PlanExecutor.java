package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.collectors.live.topology.ConnectionConfig;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.source.ParallelTasks;
import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.UnitFormat;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Applies a plan. Keeps no state of its own: an interrupted run resumes from the cluster's. */
public final class PlanExecutor {
  /** Covers a failover with the default cluster-node-timeout of 15 seconds. */
  private static final Duration FAILOVER_TIMEOUT = Duration.ofSeconds(60);

  private final RebalancePlan plan;
  private final ConnectionConfig config;
  private final Duration timeout;
  private final CancellationToken cancellation;
  private final ExecutionListener listener;
  private boolean nodeLost;
  private boolean isStarted;

  /**
   * @param config if it has no targets, the plan's addresses are used
   */
  public PlanExecutor(
      RebalancePlan plan,
      ConnectionConfig config,
      Duration timeout,
      CancellationToken cancellation,
      ExecutionListener listener) {
    this.plan = plan;
    this.config =
        config.targets().isEmpty()
            ? config.withAnnouncedTargets(plan.before().stream().map(NodeLoad::address).toList())
            : config;
    this.timeout = timeout;
    this.cancellation = cancellation;
    this.listener = listener;
  }

  /**
   * Makes the remaining moves, and measures the plan's primaries. If a primary fails or is demoted,
   * waits for its successor and continues.
   */
  public List<MeasuredLoad> execute() {
    RunFailedException firstFailure = null;
    long deadlineNanos = 0;
    while (true) {
      isStarted = false;
      nodeLost = false;
      try (NodeConnector connector = new NodeConnector(timeout, cancellation)) {
        return executeOn(connector.connectPrimaries(config));
      } catch (RunFailedException e) {
        if (nodeLost) {
          firstFailure = e;
          deadlineNanos = System.nanoTime() + FAILOVER_TIMEOUT.toNanos();
          listener.onWarning(e.getMessage() + " Waiting for a failover.");
        } else if (isStarted || firstFailure == null) {
          throw e;
        }
        if (System.nanoTime() - deadlineNanos > 0 || cancellation.await(Duration.ofMillis(500))) {
          throw new RunFailedException(
              firstFailure.getMessage() + (nodeLost ? "" : "\n" + e.getMessage()), e);
        }
      }
    }
  }

  private List<MeasuredLoad> executeOn(List<NodeClient> nodes) {
    Map<String, NodeClient> nodesById =
        nodes.stream().collect(Collectors.toMap(NodeClient::getId, node -> node));
    Set<Integer> plannedSlots = Set.copyOf(NodePair.getSlots(plan.moves()));
    for (NodeClient node : nodes) {
      // After its source fails over, a node can be down until its importing slots are repaired.
      if (!node.isClusterUp() && node.readSlotMap().getOpenSlots().isEmpty()) {
        throw new RunFailedException(node.getAddress() + " reports that the cluster is down.");
      }
      AtomicProtocol.detect(node)
          .ifPresent(protocol ->
              AtomicMigrator.waitForPreviousTasks(node, protocol, plannedSlots, cancellation));
    }
    PlanReconciler reconciler = reconcile(nodes);
    isStarted = true;
    listener.onStart(reconciler.getPendingMoves());
    try {
      new MoveScheduler(nodesById, reconciler, cancellation, listener).runPendingMoves();
    } catch (RunFailedException e) {
      nodeLost =
          nodes.stream()
              .anyMatch(node -> !isDrained(node, reconciler) && !node.isReachablePrimary());
      throw e;
    }
    int pendingCount = reconcile(nodes).getPendingMoves().size();
    if (pendingCount > 0) {
      throw new RunFailedException(
          "Stopped with " + UnitFormat.formatCount(pendingCount, "slot") + " still to move.");
    }
    return ParallelTasks.map(
        plan.predicted(),
        predictedLoad ->
            reconciler
                .findNodeId(predictedLoad.address())
                .map(nodesById::get)
                .map(node -> MeasuredLoad.measure(predictedLoad, node, plan.by(), cancellation))
                .orElseGet(() -> new MeasuredLoad(predictedLoad, 0, 0, 0)));
  }

  /** A drained primary becomes a replica without any failover. */
  private boolean isDrained(NodeClient node, PlanReconciler reconciler) {
    List<Move> outgoingMoves =
        plan.moves().stream()
            .filter(move -> reconciler.findNodeId(move.from()).equals(Optional.of(node.getId())))
            .toList();
    try {
      SlotMap slotMap = node.readSlotMap();
      return !outgoingMoves.isEmpty()
          && outgoingMoves.stream()
              .anyMatch(move ->
                  reconciler
                      .findNodeId(move.to())
                      .equals(Optional.of(slotMap.getSelf().primaryId())));
    } catch (RunFailedException unreachableException) {
      return false;
    }
  }

  private PlanReconciler reconcile(List<NodeClient> nodes) {
    return new PlanReconciler(
        plan,
        nodes.stream()
            .map(node -> node.readSlotMap().getSelf())
            .filter(entry -> !entry.isReplica())
            .toList());
  }
}
