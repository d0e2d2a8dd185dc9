package dev.skewscope.model.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class RadixSelectTest {
  @Property(seed = "1", tries = 300)
  void matchesSortedOrderAtEveryRank(
      @ForAll @Size(min = 1, max = 60) long[] bits,
      @ForAll @IntRange(min = 1, max = 63) int shift) {
    long[] values = Arrays.stream(bits).map(value -> value >>> shift).toArray();
    long[] sorted = Arrays.stream(values).sorted().toArray();
    for (int rank = 0; rank < values.length; rank++) {
      long[] padded = Arrays.copyOf(values, values.length + 1);
      padded[values.length] = Long.MAX_VALUE;
      assertThat(RadixSelect.findValueAtRank(padded, values.length, rank))
          .isEqualTo(sorted[values.length - 1 - rank]);
    }
  }
}
