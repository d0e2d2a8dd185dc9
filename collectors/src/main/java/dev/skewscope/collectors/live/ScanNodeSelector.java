package dev.skewscope.collectors.live;

import dev.skewscope.collectors.live.scan.ScanRateController;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.CounterDeltas;
import java.util.Comparator;
import java.util.List;

/** Selects the node of a shard on which its keys are scanned. */
final class ScanNodeSelector {
  private static final double MAX_PRIMARY_SCAN_SECONDS = 60;

  /** The two offsets are read moments apart, so they differ even without lag. */
  private static final long MAX_OFFSET_DIFFERENCE_BYTES = 64L << 20;

  /** The main thread's time for a simple, unpipelined command, including network I/O. */
  private static final double SECONDS_PER_COMMAND = 10e-6;

  private ScanNodeSelector() {}

  static NodeCollector selectNode(
      NodeCollector primary, List<NodeCollector> replicas, CollectionConfig config) {
    // A replica does not report the slots that its primary is importing, and cannot size their
    // keys.
    boolean isPreferred = prefersReplica(primary, config) && primary.getOpenSlots().isEmpty();
    return replicas.stream()
        .filter(NodeCollector::isReadable)
        .filter(replica -> isNamedByUser(replica) || (isPreferred && isInSync(replica, primary)))
        .min(
            Comparator.comparing((NodeCollector replica) -> !isNamedByUser(replica))
                .thenComparingDouble(ScanNodeSelector::getCommandRate))
        .orElse(primary);
  }

  /** The expected duration of a full scan of {@code node}, under its current load. */
  static double estimateScanSeconds(NodeCollector node, CollectionConfig config) {
    CounterDeltas activity = node.getCounterDeltas();
    double commandRate = getCommandRate(node);
    double load =
        activity == null || activity.cpuSeconds() == null
            ? commandRate * SECONDS_PER_COMMAND
            : activity.cpuSeconds() / activity.seconds();
    return ScanRateController.estimateScanSeconds(
        node.getKeyCount(), config.scanSettings().maxLoad(), commandRate, Math.min(1, load));
  }

  private static boolean prefersReplica(NodeCollector primary, CollectionConfig config) {
    return switch (config.replicaPreference()) {
      case ALWAYS -> true;
      case NEVER -> false;
      // Only the primary's LFU counters reflect its clients' accesses.
      case AUTOMATIC ->
          !config.scanSettings().quick()
              && !(primary.needsLfuCounters() && primary.getInfo().hasLfuPolicy())
              && getCommandRate(primary) > ScanRateController.IDLE_COMMANDS_PER_SECOND
              && estimateScanSeconds(primary, config) > MAX_PRIMARY_SCAN_SECONDS;
    };
  }

  private static boolean isNamedByUser(NodeCollector replica) {
    return replica.getDiscoveredNode().scanInsteadOfPrimary();
  }

  private static boolean isInSync(NodeCollector replica, NodeCollector primary) {
    InfoReply info = replica.getInfo();
    long offsetDifference =
        primary.getInfo().getLong("master_repl_offset") - info.getLong("slave_repl_offset");
    return info.getString("master_link_status").equals("up")
        && info.getLong("master_sync_in_progress") == 0
        && offsetDifference <= MAX_OFFSET_DIFFERENCE_BYTES;
  }

  private static double getCommandRate(NodeCollector node) {
    CounterDeltas activity = node.getCounterDeltas();
    return activity == null
        ? (double) node.getInfo().getLong("instantaneous_ops_per_sec")
        : activity.getOpsPerSecond();
  }
}
