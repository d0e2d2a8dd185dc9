package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;

/**
 * Converts counts in one node's MONITOR sample to rates.
 *
 * @param ratePerSample the rate that one sampled command represents
 * @param sampled false for a capture, whose counts are exact
 */
public record SampleRateScaler(double ratePerSample, boolean sampled) {
  private static final double Z_95 = 1.96;

  /** Scales to the server's command counter if available, since MONITOR runs only in windows. */
  public static SampleRateScaler of(NodeSnapshot node, TrafficStats traffic) {
    CounterDeltas activity = node.activity();
    if (activity != null && traffic.commands() > 0) {
      return new SampleRateScaler(
          activity.getOpsPerSecond() / traffic.commands(), !node.hasCapturedTraffic());
    }
    return new SampleRateScaler(
        traffic.seconds() > 0 ? 1 / traffic.seconds() : 0, !node.hasCapturedTraffic());
  }

  /** {@code maxUndercount} is the most that the true count in the sample exceeds {@code count}. */
  public RateEstimate estimateRate(long count, long maxUndercount) {
    return new RateEstimate(toRate(count), computeError(count), toRate(maxUndercount));
  }

  public double toRate(double count) {
    return count * ratePerSample;
  }

  /**
   * The upper half-width of the 95% Poisson score interval, which is valid for small counts too.
   */
  public double computeError(double count) {
    return sampled ? ratePerSample * Z_95 * (Z_95 / 2 + Math.sqrt(count + Z_95 * Z_95 / 4)) : 0;
  }
}
