package dev.skewscope.model.redis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerVersionTest {
  @ParameterizedTest
  @CsvSource({
    "redis, 8.8.0, false, true, true",
    "redis, 8.10.1, false, true, true",
    "redis, 10.0.0, false, true, true",
    "redis, 8.6.2, true, false, false",
    "redis, 7.9.240, true, false, false",
    "valkey, 9.1.0, false, true, false",
    "redis, '', false, false, false",
    "redis, unstable, false, false, false"
  })
  void comparesNumerically(
      String product, String text, boolean before, boolean atLeast, boolean redisAtLeast) {
    var version = new ServerVersion(product, text);
    assertThat(version.isBefore(8, 8)).isEqualTo(before);
    assertThat(version.isAtLeast(8, 8)).isEqualTo(atLeast);
    assertThat(version.isRedisAtLeast(8, 8)).isEqualTo(redisAtLeast);
  }
}
