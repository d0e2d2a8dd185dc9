package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import java.util.List;

/** Receives the progress of a plan's execution. May be called from any thread. */
public interface ExecutionListener {
  /** Called before the first move, and again after a failover. */
  void onStart(List<Move> pendingMoves);

  /** {@code moves} are complete. */
  void onMoved(List<Move> moves);

  void onWarning(String message);
}
