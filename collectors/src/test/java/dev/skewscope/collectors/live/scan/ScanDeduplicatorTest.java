package dev.skewscope.collectors.live.scan;

import static dev.skewscope.collectors.testing.TestClient.toBytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.stats.KeyBytes;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ScanDeduplicatorTest {
  @Property(seed = "3", tries = 200)
  void retainsOneGenerationAndEvictsAfterTwo(
      @ForAll @IntRange(min = 1, max = 100) int generationSize,
      @ForAll @IntRange(min = 300, max = 1_000) int keyCount) {
    ScanDeduplicator deduplicator = new ScanDeduplicator(generationSize);
    for (int key = 0; key < keyCount; key++) {
      assertThat(addKey(deduplicator, key)).isTrue();
      assertThat(addKey(deduplicator, Math.max(0, key - generationSize))).isFalse();
    }
    assertThat(addKey(deduplicator, keyCount - 2 * generationSize - 1)).isTrue();
  }

  private static boolean addKey(ScanDeduplicator deduplicator, int key) {
    byte[] name = toBytes("item:" + key);
    return deduplicator.addIfAbsent(KeyBytes.hash(name, 0, name.length, 0));
  }
}
