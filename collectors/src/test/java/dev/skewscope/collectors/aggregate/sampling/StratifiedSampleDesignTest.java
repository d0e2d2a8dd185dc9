package dev.skewscope.collectors.aggregate.sampling;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StratifiedSampleDesignTest {
  private static final int KEYS = 60_000;
  private static final int TRIALS = 1_000;

  enum SizeDistribution {
    UNIFORM(random -> random.nextInt(200, 900)),
    TWO_KINDS(random -> random.nextInt(20) == 0 ? 8_000 : 80),
    LOG_NORMAL(random -> 60 + Math.exp(5 + 1.3 * random.nextGaussian()));

    private final ToDoubleFunction<Random> generator;

    SizeDistribution(ToDoubleFunction<Random> generator) {
      this.generator = generator;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UNIFORM, 1, 8000",
    "TWO_KINDS, 1, 8000",
    "LOG_NORMAL, 1, 8000",
    "UNIFORM, 1, 24000",
    "UNIFORM, 3000, 8000",
    "TWO_KINDS, 3000, 8000",
    "LOG_NORMAL, 3000, 8000"
  })
  void intervalsHave95PercentCoverage(
      SizeDistribution distribution, int slotCount, int sampleSize) {
    Random random = new Random(7);
    long[][] strata = generatePopulation(distribution, slotCount, random);
    long expectedBytes = Stream.of(strata).flatMapToLong(Arrays::stream).sum();
    long keyCount = Stream.of(strata).mapToLong(sizes -> sizes.length).sum();
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      StratifiedSampleDesign design = new StratifiedSampleDesign(keyCount, sampleSize, 0, random);
      long estimate = 0;
      for (long[] sizes : strata) {
        estimate += estimateBytes(design, design.addStratum(sizes.length, keyCount), sizes, random);
      }
      covered += Math.abs(estimate - expectedBytes) <= design.computeBytesError() ? 1 : 0;
    }
    assertThat((double) covered / TRIALS).isBetween(0.93, 0.97);
  }

  @Property(seed = "11")
  void weightsSumToExactKeyCount(
      @ForAll @IntRange(min = 1, max = 100_000) int keys,
      @ForAll @IntRange(min = 1, max = 50_000) int sampleSize,
      @ForAll long seed) {
    Stratum stratum =
        new StratifiedSampleDesign(1_000_000, sampleSize, 0, new Random(seed))
            .addStratum(keys, 1_000_000);
    long[] weights = LongStream.generate(stratum::nextWeight).limit(stratum.getQuota()).toArray();
    assertThat(LongStream.of(weights).sum()).isEqualTo(keys);
    assertThat(LongStream.of(weights).min().orElseThrow()).isPositive();
  }

  @Test
  void sampleSizeGrowsWithVarianceUpToMax() {
    assertThat(computeSampleSize(100, 1_000, 100)).isEqualTo(StratifiedSampleDesign.MIN_KEYS);
    assertThat(computeSampleSize(100, 100, 2_000)).isBetween(140_000L, 160_000L);
    assertThat(computeSampleSize(100, 1, 1_000_000)).isEqualTo(StratifiedSampleDesign.MAX_KEYS);
    assertThat(StratifiedSampleDesign.computeSampleSize(new SummaryStatistics()))
        .isEqualTo(StratifiedSampleDesign.MIN_KEYS);
  }

  @Test
  void extrapolatesOnlyRepeatedOutliersWithinUsedMemory() {
    StratifiedSampleDesign design =
        new StratifiedSampleDesign(10_000_000, 40_000, 600L << 20, new Random(1));
    Stratum stratum = design.addStratum(10_000_000, 10_000_000);
    long outlierBytes = 1 << 20;
    assertThat(
            LongStream.of(
                    100,
                    outlierBytes,
                    100,
                    outlierBytes,
                    100,
                    outlierBytes,
                    outlierBytes,
                    outlierBytes,
                    100)
                .map(bytes -> design.assignWeight(stratum, bytes)))
        .containsExactly(250L, 1L, 499L, 1L, 499L, 250L, 250L, 1L, 499L);
  }

  /** For a pilot of 1,000 keys, of which {@code largeCount} have {@code largeBytes}. */
  private static long computeSampleSize(long normalBytes, int largeCount, long largeBytes) {
    SummaryStatistics pilot = new SummaryStatistics();
    LongStream.range(0, 1_000)
        .forEach(index -> pilot.addValue(index < largeCount ? largeBytes : normalBytes));
    return StratifiedSampleDesign.computeSampleSize(pilot);
  }

  /** With several slots, the first holds a hash tag with a third of the keys. */
  private static long[][] generatePopulation(
      SizeDistribution distribution, int slotCount, Random random) {
    long[][] strata = new long[slotCount][];
    for (int slot = 0; slot < slotCount; slot++) {
      int count =
          slot == 0 ? KEYS / Math.min(slotCount, 3) : random.nextInt(1, KEYS * 4 / 3 / slotCount);
      strata[slot] =
          LongStream.generate(() -> (long) distribution.generator.applyAsDouble(random))
              .limit(count)
              .toArray();
    }
    return strata;
  }

  private static long estimateBytes(
      StratifiedSampleDesign design, Stratum stratum, long[] sizes, Random random) {
    long bytes = 0;
    for (int index = 0; index < stratum.getQuota(); index++) {
      int swapIndex = random.nextInt(index, sizes.length);
      long size = sizes[swapIndex];
      sizes[swapIndex] = sizes[index];
      sizes[index] = size;
      bytes += size * design.assignWeight(stratum, size);
    }
    return bytes;
  }
}
