package dev.skewscope.analyzer.deployment;

/**
 * A rate that was scaled from a sample.
 *
 * @param samplingError the half-width of its 95% interval
 * @param maxUndercount upper bound on the rate that a bounded summary did not count
 */
public record RateEstimate(double rate, double samplingError, double maxUndercount) {
  static final RateEstimate ZERO = new RateEstimate(0, 0, 0);

  /** The errors of independent samples add in quadrature, and bounds add linearly. */
  public RateEstimate plus(RateEstimate other) {
    return new RateEstimate(
        rate + other.rate,
        Math.hypot(samplingError, other.samplingError),
        maxUndercount + other.maxUndercount);
  }

  public double getTotalError() {
    return samplingError + maxUndercount;
  }

  public double getUpperBound() {
    return rate + getTotalError();
  }
}
