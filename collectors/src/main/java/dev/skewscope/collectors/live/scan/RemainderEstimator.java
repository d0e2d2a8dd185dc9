package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.aggregate.sampling.StratifiedSampleDesign;
import dev.skewscope.collectors.aggregate.sampling.Stratum;
import dev.skewscope.collectors.live.scan.PreliminarySample.SampledKey;
import dev.skewscope.collectors.live.scan.PreliminarySample.SampledStratum;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.collectors.source.KeySink;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import java.util.IdentityHashMap;
import java.util.Random;

/**
 * Estimates the keys that a scan did not reach. In each stratum, the preliminary sample is weighted
 * to the number of keys that remain, so the scanned keys stay exact.
 */
final class RemainderEstimator {
  private final PreliminarySample sample;
  private final IdentityHashMap<SampledStratum, long[]> scannedKeyCounts = new IdentityHashMap<>();

  RemainderEstimator(PreliminarySample sample) {
    this.sample = sample;
  }

  void countScannedKey(int database, byte[] key, int offset, int length) {
    SampledStratum stratum = sample.findStratum(database, key, offset, length);
    if (stratum != null) {
      scannedKeyCounts.computeIfAbsent(stratum, _ -> new long[1])[0]++;
    }
  }

  /** Passes the weighted keys to {@code sink}, and returns the design that has their variance. */
  StratifiedSampleDesign emitRemainder(KeySink sink) {
    long usedMemory = sample.getCapabilities().info().getLong("used_memory");
    var design = new StratifiedSampleDesign(1, 1, usedMemory, new Random(1));
    var keyRecord = new KeyRecord();
    sample
        .streamStrata()
        .forEach(sampledStratum -> {
          long scannedKeys = scannedKeyCounts.getOrDefault(sampledStratum, new long[1])[0];
          long remainingKeys = sampledStratum.keyCount() - scannedKeys;
          // A stratum that was scanned to its end differs from its earlier count by its turnover.
          boolean isFinished =
              scannedKeys > 0 && remainingKeys <= 3 * Math.sqrt((double) scannedKeys);
          if (isFinished || sampledStratum.keys().isEmpty()) {
            return;
          }
          int quota = (int) Math.min(remainingKeys, sampledStratum.keys().size());
          Stratum stratum = design.addSampledStratum(remainingKeys, quota);
          for (SampledKey key : sampledStratum.keys().subList(0, quota)) {
            long weight = design.assignWeight(stratum, key.bytes());
            // A big key that represents only itself may already have been scanned.
            boolean mayCountTwice =
                scannedKeys > 0
                    && weight == 1
                    && key.bytes() >= BigKeyThresholds.DEFAULT.findMinBytes();
            if (!mayCountTwice) {
              sink.accept(
                  keyRecord
                      .reset(
                          sampledStratum.database(), key.name(), 0, key.name().length, key.bytes())
                      .setWeight(weight));
            }
          }
        });
    return design;
  }
}
