package dev.skewscope.collectors.live.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.InfoReply;
import org.junit.jupiter.api.Test;

class KvrocksSizingTest {
  @Test
  void memoryUsageHasNoSamplesArgument() {
    KeyInspectionPolicy kvrocks = createRules("kvrocks_version:2.14.0\nredis_version:4.0.0");
    assertThat(kvrocks.getUsageCommand())
        .isSameAs(createRules("redis_version:8.8.0").getUsageCommand())
        .isNotSameAs(createRules("redis_version:4.0.0").getUsageCommand());
    assertThat(kvrocks.needsDeepSampling("hash", 1 << 20)).isFalse();
  }

  private static KeyInspectionPolicy createRules(String info) {
    return new KeyInspectionPolicy(
        new ServerCapabilities(
            InfoReply.parse(info), ServerCapabilities.NoTouchState.UNAVAILABLE, null, 0));
  }
}
