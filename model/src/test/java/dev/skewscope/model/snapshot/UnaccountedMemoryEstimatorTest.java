package dev.skewscope.model.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnaccountedMemoryEstimatorTest {
  private static final long KEYS = 1_000_000;

  private final KeyspaceStats sample =
      SnapshotBuilder.newStandalone()
          .addKeys("item:*", KEYS, 100)
          .build()
          .nodes()
          .get(0)
          .keyspace();

  @Test
  void detectsBigKeyDespitePerKeyOverhead() {
    long explained = sample.bytes() - 32 * KEYS;
    assertThat(
            estimateUnaccountedBytes(Map.of("used_memory_dataset", explained - 1_000), List.of()))
        .isZero();
    assertThat(
            estimateUnaccountedBytes(
                Map.of("used_memory_dataset", explained + 20_000_000), List.of()))
        .isEqualTo(20_000_000);
  }

  @Test
  void detectsUnsampledStringsFromHistogram() {
    List<HistogramBucket> strings =
        List.of(new HistogramBucket(64, KEYS), new HistogramBucket(1 << 20, 3));
    assertThat(estimateUnaccountedBytes(Map.of(), strings)).isEqualTo(3 << 20);
  }

  private long estimateUnaccountedBytes(
      Map<String, Long> infoFields, List<HistogramBucket> strings) {
    ServerInfo server =
        new ServerInfo(
            "redis",
            "7.4.1",
            infoFields,
            Map.of(),
            List.of(new ServerInfo.Database(0, KEYS, 0)),
            List.of(new ServerInfo.KeySizes(0, "string", strings)),
            List.of(),
            null);
    return UnaccountedMemoryEstimator.estimateBytes(server, sample);
  }
}
