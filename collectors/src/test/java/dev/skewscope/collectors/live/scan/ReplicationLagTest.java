package dev.skewscope.collectors.live.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ReplicationLagTest {
  private OptionalLong primaryOffset = OptionalLong.of(100);
  private int primaryReadCount;
  private long nanos;
  private final ReplicationLag lag =
      new ReplicationLag(() -> {
        primaryReadCount++;
        return primaryOffset;
      });

  @Test
  void isLowOnlyWhileReplicaReachesPreviousPrimaryOffset() {
    assertThat(update("up", 100)).isFalse();
    primaryOffset = OptionalLong.of(900);
    assertThat(update("up", 100)).isTrue();
    assertThat(update("up", 899)).isFalse();
    assertThat(update("up", 900)).isTrue();
    assertThat(update("down", 900)).isFalse();
  }

  @Test
  void staysHighAfterPrimaryFails() {
    primaryOffset = OptionalLong.empty();
    assertThat(update("up", 100)).isFalse();
    assertThat(update("up", 100)).isFalse();
    assertThat(primaryReadCount).isOne();
  }

  private boolean update(String linkStatus, long replicaOffset) {
    nanos += ReplicationLag.MAX_LAG_NANOS;
    String info = "master_link_status:" + linkStatus + "\nslave_repl_offset:" + replicaOffset;
    return lag.update(new ServerLoadSample(nanos, InfoReply.parse(info), 0, 0));
  }
}
