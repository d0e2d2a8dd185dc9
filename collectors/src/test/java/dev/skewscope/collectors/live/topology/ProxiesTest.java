package dev.skewscope.collectors.live.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.InfoReply;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxiesTest {
  @ParameterizedTest
  @CsvSource({
    "shop-ab12cd.serverless.use1.cache.amazonaws.com, redis_mode:cluster, 1, true",
    "localhost, 'slave0:ip=shop.serverless.euw1.cache.amazonaws.com,port=6380', 1, true",
    "shop.ab12cd.0001.use1.cache.amazonaws.com, redis_mode:standalone, 1, false",
    "redis-12000.c1.eu-west-1.redns.redis-cloud.com, redis_mode:standalone, 1, true",
    "cache, rlec_version:8.0.0-1, 1, true",
    "cache, rlec_version:8.0.0-1, 3, false",
    "cache, camellia_version:v1.2.25, 1, true",
    "cache, redis_mode:proxy, 1, true",
    "serverless.example.com, redis_mode:standalone, 1, false"
  })
  void recognizesEndpointsThatHideShards(
      String host, String info, int primaryCount, boolean expected) {
    var gap =
        Proxies.findHiddenShards(new Address(host, 6379), InfoReply.parse(info), primaryCount);
    assertThat(gap.isPresent()).isEqualTo(expected);
  }
}
