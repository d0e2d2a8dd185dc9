package dev.skewscope.collectors.live.poll;

import dev.skewscope.model.snapshot.CounterDeltas;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds a node's highest command rate over about one second, at any polling interval below that.
 */
final class PeakRateTracker {
  /** A rate over a shorter interval shows single pipelines, not a burst. */
  private static final Duration MIN_INTERVAL = Duration.ofMillis(900);

  private @Nullable InfoSample intervalStart;
  private CounterDeltas.@Nullable Peak peak;

  /** {@code isReplicated} is as for {@link CounterDeltaAggregator#addInterval}. */
  void addSample(InfoSample sample, @Nullable Predicate<String> isReplicated) {
    if (intervalStart != null) {
      if (sample.nanos() - intervalStart.nanos() < MIN_INTERVAL.toNanos()) {
        return;
      }
      var interval = new CounterDeltaAggregator();
      interval.addInterval(intervalStart, sample, 0, isReplicated);
      if (interval.hasEnoughData()) {
        double opsPerSecond = interval.build(List.of()).getOpsPerSecond();
        if (peak == null || opsPerSecond > peak.opsPerSecond()) {
          peak = new CounterDeltas.Peak(opsPerSecond, Instant.now().truncatedTo(ChronoUnit.MILLIS));
        }
      }
    }
    intervalStart = sample;
  }

  CounterDeltas.@Nullable Peak getPeak() {
    return peak;
  }
}
