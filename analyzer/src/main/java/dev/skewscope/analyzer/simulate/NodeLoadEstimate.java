package dev.skewscope.analyzer.simulate;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.special.Erf;

/**
 * The estimated keys or bytes of one node.
 *
 * @param standardError the standard error of {@code mean}
 * @param hashError the part of that error that is due to the unknown hashes of unsampled keys
 */
record NodeLoadEstimate(double mean, double standardError, double hashError) {
  private static final double SQRT_2 = Math.sqrt(2);

  IntervalEstimate toInterval() {
    double halfWidth = RedistributionEstimator.Z_95 * standardError;
    return new IntervalEstimate(
        Math.rint(mean), Math.floor(Math.max(0, mean - halfWidth)), Math.ceil(mean + halfWidth));
  }

  /**
   * Estimates the highest ratio of a node's load to its even share. The interval allows for any
   * node being highest.
   */
  static IntervalEstimate estimateSkew(List<NodeLoadEstimate> loads, double[] evenShares) {
    double total = loads.stream().mapToDouble(NodeLoadEstimate::mean).sum();
    double zScore = SQRT_2 * Erf.erfInv(1 - 0.05 / loads.size());
    double maxRatio = 1;
    double low = 1;
    double high = 1;
    for (int node = 0; node < evenShares.length; node++) {
      NodeLoadEstimate load = loads.get(node);
      double evenLoad = total * evenShares[node];
      maxRatio = Math.max(maxRatio, load.mean / evenLoad);
      low = Math.max(low, (load.mean - zScore * load.standardError) / evenLoad);
      high = Math.max(high, Math.min(total, load.mean + zScore * load.standardError) / evenLoad);
    }
    // Random variation always puts some node above its mean, so report the median of the maximum.
    double upperBound = high;
    while (upperBound - maxRatio > 1e-4) {
      double ratio = (maxRatio + upperBound) / 2;
      double probabilityAllBelow =
          IntStream.range(0, evenShares.length)
              .mapToDouble(
                  node -> loads.get(node).computeProbabilityBelow(ratio * total * evenShares[node]))
              .reduce(1, (product, probability) -> product * probability);
      maxRatio = probabilityAllBelow < 0.5 ? ratio : maxRatio;
      upperBound = probabilityAllBelow < 0.5 ? upperBound : ratio;
    }
    return new IntervalEstimate(maxRatio, low, high);
  }

  private double computeProbabilityBelow(double limit) {
    return limit - mean >= 5 * hashError ? 1 : Erf.erfc((mean - limit) / hashError / SQRT_2) / 2;
  }
}
