package dev.skewscope.collectors.live.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EvictionGuardTest {
  /** Its budget is the size of 1,000 of the node's keys. */
  private static final MonitorWindowPlan.Attach WINDOW =
      new MonitorWindowPlan.Attach(0.2, 0.5, 1_000_000);

  private final EvictionGuard guard = new EvictionGuard();
  private long nanos;
  private long evictedCount = 7_000;
  private long oomCount = 9;
  private long writeCount;

  @BeforeEach
  void takeFirstReading() {
    advance(0, 0, 0);
  }

  @Test
  void stopsAtFirstEvictionOrOomErrorInWindow() {
    assertThat(runWindow(0, 0)).isEmpty();
    assertThat(runWindow(1, 0)).isPresent();
    assertThat(runWindow(0, 1)).isPresent();
  }

  @Test
  void ignoresStatisticsReset() {
    assertThat(runWindow(-7_000, -9)).isEmpty();
  }

  @Test
  void ownConnectionsDoNotMarkNodeAsEvicting() {
    advance(200, 0, 0);
    advance(50, 0, 0);
    advance(200, 0, 10);
    assertThat(guard.isEvicting()).isFalse();
  }

  @Test
  void evictingNodeToleratesBaseRatePlusBudget() {
    advance(100, 0, 100);
    advance(100, 0, 100);
    assertThat(runWindow(1_150, 0)).isEmpty();
    assertThat(runWindow(1_250, 0)).isPresent();
  }

  @Test
  void nodeStopsEvictingAfterOomErrorOrTwoSeconds() {
    advance(100, 0, 100);
    advance(100, 0, 100);
    advance(100, 1, 100);
    assertThat(guard.isEvicting()).isFalse();
    advance(100, 0, 100);
    advance(100, 0, 100);
    assertThat(guard.isEvicting()).isTrue();
    nanos += 2_000_000_000L;
    advance(0, 0, 100);
    assertThat(guard.isEvicting()).isFalse();
  }

  private Optional<String> runWindow(long evictionCount, long oomErrors) {
    guard.beginWindow(WINDOW);
    return advance(evictionCount, oomErrors, 100);
  }

  private Optional<String> advance(long evictionCount, long oomErrors, long writes) {
    nanos += 200_000_000;
    evictedCount += evictionCount;
    oomCount += oomErrors;
    writeCount += writes;
    String info =
        """
        used_memory:100000000
        db0:keys=100000,expires=0
        evicted_keys:%d
        errorstat_OOM:count=%d
        rdb_changes_since_last_save:%d
        """;
    return guard.check(InfoReply.parse(info.formatted(evictedCount, oomCount, writeCount)), nanos);
  }
}
