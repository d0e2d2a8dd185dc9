package dev.skewscope.collectors.live.scan;

import dev.skewscope.model.snapshot.KeyLimit;
import java.util.List;

/**
 * What the user chose for the scan.
 *
 * @param quick whether to estimate from a sample
 * @param maxLoad the most of a serving node's main thread to take, above 0 and up to 1
 * @param sampleKeepsNames only for a snapshot that is simulated on and never written
 * @param keyLimits the policy's limits on single keys
 */
public record ScanSettings(
    boolean quick,
    double maxLoad,
    List<String> customPatterns,
    boolean sampleKeepsNames,
    List<KeyLimit> keyLimits) {
  public static final ScanSettings DEFAULT = new ScanSettings(false, 0.25, List.of(), false);

  /** Settings with the default big-key thresholds. */
  public ScanSettings(
      boolean quick, double maxLoad, List<String> customPatterns, boolean sampleKeepsNames) {
    this(quick, maxLoad, customPatterns, sampleKeepsNames, List.of(KeyLimit.DEFAULT));
  }

  public ScanSettings withSampleKeyNames() {
    return new ScanSettings(quick, maxLoad, customPatterns, true, keyLimits);
  }
}
