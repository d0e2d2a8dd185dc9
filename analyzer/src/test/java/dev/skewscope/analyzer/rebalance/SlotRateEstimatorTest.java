package dev.skewscope.analyzer.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotRateEstimatorTest {
  @Test
  void shrinksSamplingNoiseAndKeepsHotSlot() {
    Random random = new Random(1);
    double[] counts = new double[5000];
    double[] keys = new double[counts.length];
    Arrays.fill(keys, 10);
    random.ints(7500, 0, counts.length).forEach(slot -> counts[slot]++);
    counts[42] = 900;
    SlotRateEstimator.shrinkCounts(IntStream.range(0, counts.length).toArray(), counts, keys);
    assertThat(counts[42]).isEqualTo(900);
    assertThat(
            IntStream.range(0, counts.length)
                .filter(slot -> slot != 42)
                .mapToDouble(slot -> counts[slot]))
        .allMatch(count -> count > 1.3 && count < 1.9);
  }

  @Test
  void keepsSignificantDifferences() {
    double[] counts =
        IntStream.range(0, 1000).mapToDouble(slot -> slot % 2 == 0 ? 20 : 60).toArray();
    double[] keys = new double[counts.length];
    Arrays.fill(keys, 10);
    SlotRateEstimator.shrinkCounts(IntStream.range(0, counts.length).toArray(), counts, keys);
    assertThat(counts[0]).isCloseTo(22, within(1.0));
    assertThat(counts[1]).isCloseTo(58, within(1.0));
  }
}
