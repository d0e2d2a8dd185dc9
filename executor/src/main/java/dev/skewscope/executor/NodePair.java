package dev.skewscope.executor;

import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The source and the target of consecutive moves. One thread at a time uses a node in a pair. */
final class NodePair {
  private static final Duration MAX_PAUSE = Duration.ofSeconds(30);

  private final NodeClient source;
  private final NodeClient target;
  private final CancellationToken cancellation;
  private final Map<NodeClient, Throttle> throttles = new HashMap<>();

  NodePair(NodeClient source, NodeClient target, CancellationToken cancellation) {
    this.source = source;
    this.target = target;
    this.cancellation = cancellation;
    Stream.of(source, target)
        .forEach(node -> throttles.put(node, new Throttle(Throttle.Sample.read(node))));
  }

  NodeClient getSource() {
    return source;
  }

  NodeClient getTarget() {
    return target;
  }

  boolean isServing() {
    return throttles.values().stream().anyMatch(Throttle::isServing);
  }

  /** If either node is busy, pauses in proportion to the work that began at {@code startNanos}. */
  void pauseIfBusy(long startNanos) {
    long workNanos = System.nanoTime() - startNanos;
    throttles.forEach((node, throttle) -> {
      if (throttle.isSampleDue()) {
        throttle.addSample(Throttle.Sample.read(node));
      }
    });
    double ratio = throttles.values().stream().mapToDouble(Throttle::getPauseRatio).max().orElse(0);
    cancellation.await(Duration.ofNanos(Math.min((long) (ratio * workNanos), MAX_PAUSE.toNanos())));
  }

  static List<Integer> getSlots(List<Move> moves) {
    return moves.stream().map(Move::slot).toList();
  }

  /** The longest prefix of {@code moves} within both limits, and at least one move. */
  static List<Move> limitBatch(List<Move> moves, int maxSlots, long maxBytes) {
    int count = 1;
    long bytes = moves.getFirst().bytes();
    while (count < Math.min(moves.size(), maxSlots)
        && bytes + moves.get(count).bytes() <= maxBytes) {
      bytes += moves.get(count++).bytes();
    }
    return moves.subList(0, count);
  }
}
