package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.Unit;

/** Tests whether a node is near saturation, which a critical finding on traffic requires. */
public final class Saturation {
  public static final ThresholdDefinition CPU =
      new ThresholdDefinition(
          "saturation-cpu",
          Unit.SHARE,
          0.5,
          "Critical requires this share of one core, or the next.");
  public static final ThresholdDefinition THROUGHPUT =
      new ThresholdDefinition(
          "saturation-throughput",
          Unit.BYTES_PER_SECOND,
          60_000_000,
          "About half of a gigabit link.");

  /** The assumed capacity of one core, where CPU time is unknown, as in a capture. */
  private static final double COMMANDS_PER_CPU_SECOND = 100_000;

  private Saturation() {}

  /** Whether any node of {@code shard} is near saturation. */
  public static boolean isNear(ShardModel shard, Thresholds thresholds) {
    return shard.getNodes().stream().anyMatch(node -> isNear(node, thresholds));
  }

  public static boolean isNear(NodeSnapshot node, Thresholds thresholds) {
    CounterDeltas activity = node.activity();
    Long networkBytes = activity == null ? null : activity.getNetworkBytes();
    return estimateCpuFraction(node) >= thresholds.getValue(CPU)
        || (activity != null
            && networkBytes != null
            && networkBytes / activity.seconds() >= thresholds.getValue(THROUGHPUT));
  }

  private static double estimateCpuFraction(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity != null) {
      return activity.cpuSeconds() == null
          ? activity.getOpsPerSecond() / COMMANDS_PER_CPU_SECOND
          : activity.getBusyFraction();
    }
    TrafficStats traffic = node.traffic();
    return traffic == null
        ? 0
        : traffic.commands() / Math.max(1, traffic.seconds()) / COMMANDS_PER_CPU_SECOND;
  }
}
