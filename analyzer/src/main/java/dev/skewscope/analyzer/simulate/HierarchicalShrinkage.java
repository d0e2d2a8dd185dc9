package dev.skewscope.analyzer.simulate;

import java.util.Arrays;

/**
 * Shrinks a sample's split toward each node's share of the hash values.
 *
 * <p>Among many nodes, one always gets too many sampled keys by chance, which would look like skew.
 * But a poor hash or many small tags do make nodes differ from their shares. So each node's
 * deviation is modelled as normal with unknown variance, weighted by its likelihood: a hierarchical
 * model with a flat prior, integrated on a grid.
 */
final class HierarchicalShrinkage {
  private static final double MIN_RELATIVE_DEVIATION = 1e-4;
  private static final double GRID_STEP = 1.25;
  private static final int GRID_POINTS = 48;

  /** A node this many standard errors from the pooled estimate is not shrunk. */
  private static final double OUTLIER_Z_SCORE = 4;

  private final double[] means;
  private final double[] variances;

  /** If {@code hashShares} is empty, the sample is used unchanged. */
  HierarchicalShrinkage(double[] sampledLoads, double[] sampleVariances, double[] hashShares) {
    means = sampledLoads.clone();
    variances = sampleVariances.clone();
    double total = Arrays.stream(sampledLoads).sum();
    if (hashShares.length > 1 && total > 0) {
      shrinkEstimates(
          sampledLoads,
          sampleVariances,
          Arrays.stream(hashShares).map(share -> share * total).toArray(),
          total);
    }
  }

  double getMean(int node) {
    return means[node];
  }

  double getVariance(int node) {
    return variances[node];
  }

  private void shrinkEstimates(
      double[] sampledLoads, double[] sampleVariances, double[] expected, double total) {
    int nodeCount = sampledLoads.length;
    double[] priorVariances = new double[GRID_POINTS];
    double[] logWeights = new double[GRID_POINTS];
    for (int point = 0; point < GRID_POINTS; point++) {
      double relativeDeviation = MIN_RELATIVE_DEVIATION * Math.pow(GRID_STEP, point);
      priorVariances[point] = relativeDeviation * relativeDeviation * total / nodeCount;
      double deviance = 0;
      for (int node = 0; node < nodeCount; node++) {
        double variance = sampleVariances[node] + priorVariances[point] * expected[node];
        double residual = sampledLoads[node] - expected[node];
        deviance += Math.log(variance) + residual * residual / variance;
      }
      // The nodes sum to the total, which removes one degree of freedom.
      logWeights[point] = Math.log(relativeDeviation) - deviance / 2 * (nodeCount - 1) / nodeCount;
    }
    double maxLogWeight = Arrays.stream(logWeights).max().orElseThrow();
    double[] weights =
        Arrays.stream(logWeights).map(logWeight -> Math.exp(logWeight - maxLogWeight)).toArray();
    double weightSum = Arrays.stream(weights).sum();
    for (int node = 0; node < nodeCount; node++) {
      double sampleWeight = 0;
      double sampleWeightSquared = 0;
      for (int point = 0; point < GRID_POINTS; point++) {
        double betweenNodeVariance = priorVariances[point] * expected[node];
        double varianceFraction =
            betweenNodeVariance / (betweenNodeVariance + sampleVariances[node]);
        sampleWeight += weights[point] / weightSum * varianceFraction;
        sampleWeightSquared += weights[point] / weightSum * varianceFraction * varianceFraction;
      }
      double residual = sampledLoads[node] - expected[node];
      if (Math.abs(residual) * (1 - sampleWeight)
          < OUTLIER_Z_SCORE * Math.sqrt(sampleVariances[node])) {
        means[node] = expected[node] + sampleWeight * residual;
        variances[node] =
            sampleWeight * sampleVariances[node]
                + Math.max(0, sampleWeightSquared - sampleWeight * sampleWeight)
                    * residual
                    * residual;
      }
    }
    double scale = total / Arrays.stream(means).sum();
    Arrays.setAll(means, node -> means[node] * scale);
  }
}
