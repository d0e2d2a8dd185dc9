package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * A slot whose metric, as reported by the server, is far above that of the node's other slots.
 *
 * @param excess its value minus the median slot's
 * @param share {@code excess} as a fraction of the node's total
 */
public record SlotOutlier(int slot, double excess, double share) {
  private static final double MIN_NODE_FRACTION = 0.01;
  private static final double MIN_SKEWED_CPU_FRACTION = 0.1;
  private static final double MAX_CORRECTION_FACTOR = 3;
  private static final double MIN_RATIO_TO_MEDIAN = 10;

  /** Sorted by descending excess. Empty without CLUSTER SLOT-STATS or COUNTKEYSINSLOT. */
  public static List<SlotOutlier> findOutliers(
      NodeSnapshot node, ToLongFunction<CounterDeltas.SlotStat> metric) {
    CounterDeltas activity = node.activity();
    List<CounterDeltas.SlotStat> slots = activity == null ? List.of() : activity.slots();
    // Unlisted slots count as 0.
    double[] values = new double[Math.max(slots.size(), node.member().getSlotCount())];
    double sum = 0;
    for (int index = 0; index < slots.size(); index++) {
      values[index] = metric.applyAsLong(slots.get(index));
      sum += values[index];
    }
    double total = sum;
    double median = PeerGroup.computeMedian(values);
    double threshold = Math.max(MIN_NODE_FRACTION * total, MIN_RATIO_TO_MEDIAN * median);
    return slots.stream()
        .filter(slot -> metric.applyAsLong(slot) > threshold)
        .map(slot -> {
          double aboveMedian = metric.applyAsLong(slot) - median;
          return new SlotOutlier(slot.slot(), aboveMedian, aboveMedian / total);
        })
        .sorted(Comparator.comparingDouble(SlotOutlier::excess).reversed())
        .toList();
  }

  /**
   * Returns the node's CPU outlier slots, with their fractions of its commands. The server reports
   * only CPU time per slot, and commands on a hot key are faster than average. The other slots'
   * command count is therefore estimated from their CPU time, at the time per command of the peers
   * without outliers, and the outliers get the remainder.
   */
  public static List<SlotOutlier> findCommandOutliers(NodeSnapshot node, List<ShardModel> peers) {
    List<SlotOutlier> outliers = findOutliers(node, CounterDeltas.SlotStat::cpuMicros);
    double cpuFraction = outliers.stream().mapToDouble(SlotOutlier::share).sum();
    if (cpuFraction < MIN_SKEWED_CPU_FRACTION) {
      return outliers;
    }
    double peerMicrosPerCommand =
        PeerGroup.computeMedian(
            peers.stream()
                .map(ShardModel::getPrimary)
                .filter(peer ->
                    findOutliers(peer, CounterDeltas.SlotStat::cpuMicros).stream()
                            .mapToDouble(SlotOutlier::share)
                            .sum()
                        < MIN_SKEWED_CPU_FRACTION)
                .mapToDouble(SlotOutlier::getMicrosPerCommand)
                .filter(micros -> micros > 0)
                .toArray());
    double commandFraction =
        peerMicrosPerCommand > 0
            ? 1 - (1 - cpuFraction) * getMicrosPerCommand(node) / peerMicrosPerCommand
            : cpuFraction;
    double factor = Math.clamp(commandFraction / cpuFraction, 0, MAX_CORRECTION_FACTOR);
    return outliers.stream()
        .map(outlier -> new SlotOutlier(outlier.slot, outlier.excess, outlier.share * factor))
        .toList();
  }

  private static double getMicrosPerCommand(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    return activity == null || activity.commands() == 0
        ? 0
        : activity.slots().stream().mapToDouble(CounterDeltas.SlotStat::cpuMicros).sum()
            / activity.commands();
  }
}
