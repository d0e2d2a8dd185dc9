package dev.skewscope.model.stats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class HeavyHittersTest {
  private static final int COUNT = 0;
  private static final int BYTES = 1;

  @Test
  void isExactBelowCapacity() {
    HeavyHitters summary = new HeavyHitters(100, 2, 2);
    Map<String, long[]> expected = addZipfStream(summary, 1, 100);
    expected.forEach((name, sums) -> {
      assertThat(summary.get(findEntry(summary, name), COUNT)).isEqualTo(sums[COUNT]);
      assertThat(summary.get(findEntry(summary, name), BYTES)).isEqualTo(sums[BYTES]);
      assertThat(summary.getError(findEntry(summary, name), COUNT)).isZero();
    });
    assertThat(summary.getMaxUntracked(COUNT)).isZero();
  }

  @Property(seed = "1", tries = 60)
  void boundsEveryCountByErrorOrMaxUntracked(
      @ForAll long seed,
      @ForAll @IntRange(min = 4, max = 300) int capacity,
      @ForAll @IntRange(min = 1, max = 5000) int nameCount) {
    HeavyHitters summary = new HeavyHitters(capacity, 2, 2);
    Map<String, long[]> expected = addZipfStream(summary, seed, nameCount);
    assertBounds(summary, expected);
    assertThat(summary.size()).isLessThanOrEqualTo(capacity);
    for (int column : new int[] {COUNT, BYTES}) {
      long total = expected.values().stream().mapToLong(sums -> sums[column]).sum();
      assertThat(summary.getMaxUntracked(column)).isLessThanOrEqualTo(total * 4 / capacity);
    }
  }

  @Test
  void listsTopEntriesAndBoundsUnlistedEntries() {
    HeavyHitters summary = new HeavyHitters(16, 1, 1);
    Map.of("c", 5, "b", 9, "a", 5, "d", 2)
        .forEach((name, index) -> summary.add(findOrAddEntry(summary, name), 0, index));
    int[] top = summary.findTopEntries(0, 2);
    assertThat(Arrays.stream(top).mapToObj(entry -> new String(summary.getName(entry), UTF_8)))
        .containsExactly("b", "a");
    assertThat(summary.computeMaxUnlisted(top, 0)).isEqualTo(5);
    assertThat(summary.findTopEntries(0, 10)).hasSize(4);
    assertThat(summary.findTopEntries(0, 0)).isEmpty();
  }

  @Test
  void distinguishesGroups() {
    HeavyHitters summary = new HeavyHitters(16, 1, 1);
    byte[] name = "--key--".getBytes(UTF_8);
    int first = summary.findOrAddEntry(name, 2, 3, 0);
    int second = summary.findOrAddEntry(name, 2, 3, 7);
    assertThat(second).isNotEqualTo(first);
    assertThat(summary.getGroup(second)).isEqualTo(7);
    assertThat(summary.getName(second)).isEqualTo("key".getBytes(UTF_8));
  }

  @Test
  void keepsLongNamesWithinNameBudget() {
    HeavyHitters summary = new HeavyHitters(1000, 1, 1);
    String padding = "x".repeat(KeyBytes.MAX_BYTES);
    for (int index = 0; index < 200; index++) {
      summary.add(findOrAddEntry(summary, padding + index), 0, 1);
      summary.add(findOrAddEntry(summary, "hot"), 0, 10);
    }
    assertThat(IntStream.range(0, summary.size()).map(entry -> summary.getName(entry).length).sum())
        .isLessThanOrEqualTo(16 * KeyBytes.MAX_BYTES);
    assertThat(summary.get(findEntry(summary, "hot"), 0)).isEqualTo(2000);
    assertThat(new String(summary.getName(findEntry(summary, padding + 199)), UTF_8))
        .contains("x…");
  }

  private static void assertBounds(HeavyHitters summary, Map<String, long[]> expected) {
    expected.forEach((name, sums) -> {
      int entry = findEntry(summary, name);
      for (int column : new int[] {COUNT, BYTES}) {
        long lowerBound = entry < 0 ? 0 : summary.get(entry, column);
        long error = entry < 0 ? summary.getMaxUntracked(column) : summary.getError(entry, column);
        assertThat(sums[column]).isBetween(lowerBound, lowerBound + error);
      }
    });
  }

  /** A Zipf stream in which the rare names carry the most bytes. */
  private static Map<String, long[]> addZipfStream(HeavyHitters summary, long seed, int nameCount) {
    Map<String, long[]> expected = new HashMap<>();
    SplittableRandom random = new SplittableRandom(seed);
    for (int index = 0; index < 4000; index++) {
      int rank = (int) Math.pow(nameCount, random.nextDouble());
      long bytes = random.nextInt(rank % 97 == 0 ? 1_000_000 : 100);
      int entry = findOrAddEntry(summary, "key:" + rank);
      summary.add(entry, COUNT, 1);
      summary.add(entry, BYTES, bytes);
      long[] sums = expected.computeIfAbsent("key:" + rank, _ -> new long[2]);
      sums[COUNT]++;
      sums[BYTES] += bytes;
    }
    return expected;
  }

  private static int findOrAddEntry(HeavyHitters summary, String name) {
    return summary.findOrAddEntry(name.getBytes(UTF_8), 0, name.length(), 0);
  }

  private static int findEntry(HeavyHitters summary, String name) {
    return summary.find(KeyBytes.hash(name.getBytes(UTF_8), 0, name.length(), 0));
  }
}
