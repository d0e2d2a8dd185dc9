package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Slot moves for an operator to review, in an order that keeps every node under its maxmemory.
 *
 * @param lowerBoundBytes the fewest bytes that an exact balance needs, if slots could be split
 * @param heaviestBefore the highest ratio of a node's load to its even share
 * @param limits warnings about what moving slots cannot fix, each a sentence
 * @param primaries their ids and slots in the snapshot; null in a plan of version 0.1
 */
public record RebalancePlan(
    ShardMetric by,
    Instant snapshotAt,
    List<Move> moves,
    long movedBytes,
    long movedKeys,
    long lowerBoundBytes,
    double heaviestBefore,
    double heaviestAfter,
    List<NodeLoad> before,
    List<NodeLoad> predicted,
    List<String> limits,
    @Nullable List<NodeIdentity> primaries) {
  /** One slot, from one address to another. */
  public record Move(
      int slot, String from, String to, long keys, long bytes, long largestKeyBytes) {}

  /**
   * One primary.
   *
   * @param share its fraction of the total weight; 0 if it is drained
   * @param opsPerSecond on its shard; null if the snapshot has no traffic, or the plan is by CPU or
   *     network
   * @param cpuShare only in a plan by CPU
   * @param networkBytesPerSecond only in a plan by network
   */
  public record NodeLoad(
      String address,
      double share,
      int slots,
      long keys,
      long keyBytes,
      @Nullable Double opsPerSecond,
      @Nullable Double cpuShare,
      @Nullable Double networkBytesPerSecond,
      @Nullable Long maxMemoryBytes) {
    /** Returns null if the plan does not have {@code metric}. */
    public @Nullable Double findLoad(ShardMetric metric) {
      return switch (metric) {
        case MEMORY -> Double.valueOf((double) keyBytes);
        case COMMANDS -> opsPerSecond;
        case CPU -> cpuShare;
        case NETWORK -> networkBytesPerSecond;
        default -> null;
      };
    }
  }

  /** The moves between one pair of nodes. */
  public record Transfer(String from, String to, int slots, long keys, long bytes) {}

  /** The moves by pair of nodes, most bytes first. */
  public List<Transfer> summarizeTransfers() {
    Map<List<String>, Transfer> pairs = new LinkedHashMap<>();
    for (Move move : moves) {
      pairs.merge(
          List.of(move.from(), move.to()),
          new Transfer(move.from(), move.to(), 1, move.keys(), move.bytes()),
          (sum, transfer) ->
              new Transfer(
                  sum.from(),
                  sum.to(),
                  sum.slots() + 1,
                  sum.keys() + transfer.keys(),
                  sum.bytes() + transfer.bytes()));
    }
    return pairs.values().stream()
        .sorted(Comparator.comparingLong(Transfer::bytes).reversed())
        .toList();
  }
}
