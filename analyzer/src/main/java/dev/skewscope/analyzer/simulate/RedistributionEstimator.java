package dev.skewscope.analyzer.simulate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates how one quantity, keys or bytes, is redistributed. Part of it is placed exactly. The
 * remainder of each source node, whose total is known, is split in proportion to that node's
 * sample.
 */
final class RedistributionEstimator {
  static final double Z_95 = 1.96;

  /** Added to each node's count of sampled keys, so that a node with none still has a variance. */
  private static final double PSEUDOCOUNT = 2;

  private final double[] exactLoads;
  private final double[] extrapolatedLoads;
  private final double[] sampleVariance;
  private final double[] hashVariance;
  private final double[] totalsVariance;
  private final Map<Long, Double> amountByRandomGroup = new HashMap<>();
  private double total;
  private double correlationVariance;
  private double exactMoved;
  private double extrapolatedMoved;
  private double sumOfSquares;
  private double hashSumOfSquares;
  private double fourthPowers;
  private double movedVariance;
  private double unmovedVariance;

  RedistributionEstimator(int nodeCount) {
    exactLoads = new double[nodeCount];
    extrapolatedLoads = new double[nodeCount];
    sampleVariance = new double[nodeCount];
    hashVariance = new double[nodeCount];
    totalsVariance = new double[nodeCount];
  }

  /** Accumulates the keys or bytes of one current node. */
  final class SourceAccumulator {
    private final double[] sampledLoads = new double[exactLoads.length];
    private double remainder;
    private double sampledMoved;
    private double sampledSquares;
    private double sampledFourthPowers;
    private double sizeSquares;

    SourceAccumulator(double amount) {
      total += amount;
      remainder = amount;
    }

    /**
     * Adds an {@code amount} whose target {@code node} is known. It may be off by {@code error}.
     */
    void addExact(int node, boolean moves, double amount, double error) {
      double assignedAmount = Math.min(amount, remainder);
      double variance = Math.pow(error / Z_95, 2);
      remainder -= assignedAmount;
      exactLoads[node] += assignedAmount;
      exactMoved += moves ? assignedAmount : 0;
      totalsVariance[node] += variance;
      movedVariance += moves ? variance : 0;
      unmovedVariance += moves ? 0 : variance;
    }

    /** Adds a sampled key of {@code size}, which represents {@code unsampledKeys} other keys. */
    void addSampled(int node, boolean moves, double size, double unsampledKeys) {
      double amount = size * unsampledKeys;
      sampledLoads[node] += amount;
      sampledMoved += moves ? amount : 0;
      sampledSquares += amount * amount;
      sampledFourthPowers += amount * amount * amount * amount;
      sizeSquares += amount * size;
    }

    /**
     * Splits the remainder in proportion to the sample.
     *
     * @param maxKeySize an upper bound on the size of one unsampled key
     * @param error the error of the node's total
     * @param fallbackShares each node's fraction if the sample is empty; {@code unmovedFraction} is
     *     this node's
     */
    void distributeRemainder(
        double maxKeySize, double error, double[] fallbackShares, double unmovedFraction) {
      double sampledTotal = Arrays.stream(sampledLoads).sum();
      if (remainder <= 0) {
        return;
      }
      double scale = sampledTotal > 0 ? remainder / sampledTotal : 0;
      double scaledSquares =
          sampledTotal > 0 ? sampledSquares * scale * scale : remainder * remainder;
      // The amount that the sample does not explain may consist of a few keys of the maximum size.
      double hashVarianceTerm =
          sizeSquares * Math.min(1, scale)
              + Math.max(0, remainder - sampledTotal) * Math.min(remainder, maxKeySize);
      for (int node = 0; node < sampledLoads.length; node++) {
        double fraction =
            sampledTotal > 0 ? sampledLoads[node] / sampledTotal : fallbackShares[node];
        extrapolatedLoads[node] += remainder * fraction;
        sampleVariance[node] += scaledSquares * fraction * (1 - fraction);
        hashVariance[node] += hashVarianceTerm * fraction * (1 - fraction);
        totalsVariance[node] += Math.pow(fraction * error / Z_95, 2);
      }
      extrapolatedMoved +=
          remainder * (sampledTotal > 0 ? sampledMoved / sampledTotal : 1 - unmovedFraction);
      sumOfSquares += scaledSquares;
      hashSumOfSquares += hashVarianceTerm;
      fourthPowers +=
          sampledTotal > 0
              ? sampledFourthPowers * Math.pow(scale, 4)
              : scaledSquares * scaledSquares;
    }
  }

  /**
   * Records an amount that shares its random hash with others. Such a group adds error twice: on
   * the node of the random hash, and on the node of the real hash.
   */
  void addCorrelatedAmount(long randomGroup, double amount) {
    correlationVariance +=
        2 * amount * (amountByRandomGroup.merge(randomGroup, amount, Double::sum) - amount);
  }

  /**
   * The fraction of the total that changes node, with a Wilson interval for the extrapolated part.
   */
  IntervalEstimate estimateMovedFraction() {
    double remainder = Arrays.stream(extrapolatedLoads).sum();
    double value = (exactMoved + extrapolatedMoved) / total;
    double low = 0;
    double high = 0;
    if (remainder > 0) {
      double fraction = Math.min(1, extrapolatedMoved / remainder);
      double width =
          Z_95
              * Z_95
              * (sumOfSquares + hashSumOfSquares + 2 * correlationVariance)
              / (remainder * remainder);
      double middle = (fraction + width / 2) / (1 + width);
      double halfWidth =
          Math.sqrt(width * fraction * (1 - fraction) + width * width / 4) / (1 + width);
      low = (fraction - middle + halfWidth) * remainder;
      high = (middle + halfWidth - fraction) * remainder;
    }
    double totalsError =
        Z_95 * Math.sqrt(movedVariance * Math.pow(1 - value, 2) + unmovedVariance * value * value);
    return new IntervalEstimate(
        value,
        Math.max(0, value - Math.hypot(low, totalsError) / total),
        Math.max(value, Math.min(1, value + Math.hypot(high, totalsError) / total)));
  }

  /** {@code hashShares} is empty if the scheme does not use a hash. */
  List<NodeLoadEstimate> estimateNodeLoads(double[] hashShares) {
    double pseudocountVariance = sumOfSquares > 0 ? PSEUDOCOUNT * fourthPowers / sumOfSquares : 0;
    double[] noise =
        Arrays.stream(sampleVariance).map(variance -> variance + pseudocountVariance).toArray();
    double[] hashVarianceTerm = hashVariance.clone();
    for (int node = 0; node < hashShares.length; node++) {
      double nodeCorrelationVariance =
          correlationVariance * hashShares[node] * (1 - hashShares[node]);
      noise[node] += nodeCorrelationVariance;
      hashVarianceTerm[node] += nodeCorrelationVariance;
    }
    HierarchicalShrinkage shrinkage =
        new HierarchicalShrinkage(extrapolatedLoads, noise, hashShares);
    List<NodeLoadEstimate> loads = new ArrayList<>();
    for (int node = 0; node < exactLoads.length; node++) {
      loads.add(
          new NodeLoadEstimate(
              exactLoads[node] + shrinkage.getMean(node),
              Math.sqrt(
                  shrinkage.getVariance(node) + hashVarianceTerm[node] + totalsVariance[node]),
              Math.sqrt(hashVarianceTerm[node])));
    }
    return loads;
  }
}
