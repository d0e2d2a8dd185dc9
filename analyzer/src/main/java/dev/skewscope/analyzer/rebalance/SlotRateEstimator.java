package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.Arrays;
import java.util.List;

/**
 * Estimates each slot's traffic. A MONITOR sample has only a few commands per slot, so a plan that
 * moved the slots with randomly high counts would move less traffic than it predicts. Each count is
 * therefore shrunk toward the value expected from the slot's keys, in proportion to the sampling
 * noise.
 */
final class SlotRateEstimator {
  private SlotRateEstimator() {}

  static double[] estimateRates(DeploymentModel model, SlotSizes sizes) {
    double[] counts = new double[HashSlots.COUNT];
    double[] rates = new double[HashSlots.COUNT];
    double[] keys = new double[HashSlots.COUNT];
    Arrays.setAll(keys, slot -> sizes.getSlot(slot).keys());
    TrafficSummary traffic = model.traffic();
    for (TrafficSummary.SlotRow row :
        traffic == null ? List.<TrafficSummary.SlotRow>of() : traffic.slots()) {
      counts[row.slot()] = row.count();
      rates[row.slot()] = row.opsPerSecond();
    }
    for (NodeSnapshot node : model.snapshot().getPrimaries()) {
      int[] ownedSlots = node.member().slots().stream().flatMapToInt(SlotRange::stream).toArray();
      CounterDeltas deltas = node.activity();
      if (node.traffic() != null) {
        double rate = sumOverSlots(ownedSlots, rates);
        shrinkCounts(ownedSlots, counts, keys);
        distributeRate(rate, ownedSlots, counts, rates);
      } else if (deltas != null) {
        deltas.slots().forEach(slot -> counts[slot.slot()] = slot.cpuMicros());
        distributeRate(deltas.getOpsPerSecond(), ownedSlots, counts, rates);
      }
    }
    return rates;
  }

  static boolean hasSlotStats(NodeSnapshot node) {
    CounterDeltas deltas = node.activity();
    return deltas != null && deltas.slots().stream().anyMatch(slot -> slot.cpuMicros() > 0);
  }

  /**
   * Replaces each count that is not an outlier by its posterior mean under a gamma-Poisson model.
   */
  static void shrinkCounts(int[] slots, double[] counts, double[] keys) {
    int[] inliers = Arrays.stream(slots).filter(slot -> keys[slot] > 0).toArray();
    for (int previousLength = -1; inliers.length != previousLength; ) {
      previousLength = inliers.length;
      double mean = sumOverSlots(inliers, counts) / sumOverSlots(inliers, keys);
      inliers =
          Arrays.stream(inliers)
              .filter(
                  slot -> counts[slot] <= mean * keys[slot] + 5 * Math.sqrt(mean * keys[slot]) + 5)
              .toArray();
    }
    double countPerKey = sumOverSlots(inliers, counts) / sumOverSlots(inliers, keys);
    double excessVariance = 0;
    double sumOfSquares = 0;
    for (int slot : inliers) {
      double expected = countPerKey * keys[slot];
      excessVariance += Math.pow(counts[slot] - expected, 2) - expected;
      sumOfSquares += expected * expected;
    }
    double dispersion = excessVariance > 0 ? excessVariance / sumOfSquares : 0;
    for (int slot : inliers) {
      double expected = countPerKey * keys[slot];
      counts[slot] = expected * (1 + dispersion * counts[slot]) / (1 + dispersion * expected);
    }
  }

  private static void distributeRate(double rate, int[] slots, double[] weights, double[] rates) {
    double total = sumOverSlots(slots, weights);
    for (int slot : slots) {
      rates[slot] = total > 0 ? rate * weights[slot] / total : 0;
    }
  }

  private static double sumOverSlots(int[] slots, double[] values) {
    return Arrays.stream(slots).mapToDouble(slot -> values[slot]).sum();
  }
}
