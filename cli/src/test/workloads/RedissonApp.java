import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Usage: java RedissonApp.java PORT MODE. Prints "ready" at the workload's steady state. */
void main(String[] arguments) throws InterruptedException {
  var config = new Config().setCodec(StringCodec.INSTANCE).setNettyThreads(2);
  config.useClusterServers().addNodeAddress("redis://127.0.0.1:" + arguments[0]);
  var client = Redisson.create(config);
  String mode = arguments[1];
  if (mode.equals("one-map")) {
    var map = client.getMapCache("customers");
    for (int index = 0; index < 1_500; index++) {
      map.fastPut("customer" + index, "c".repeat(12_000), 1, TimeUnit.DAYS);
    }
  }
  if (mode.equals("global-limiter")) {
    client
        .getRateLimiter("partner-api")
        .trySetRate(org.redisson.api.RateType.OVERALL, 100_000, Duration.ofSeconds(1));
  }
  for (int requestCount = 0; ; requestCount++) {
    if (mode.equals("global-limiter")) {
      client.getRateLimiter("partner-api").tryAcquire();
    } else {
      var lock = client.getLock("lock:order:" + requestCount);
      lock.lock();
      client.getBucket("order:" + requestCount).set("paid", Duration.ofMinutes(10));
      lock.unlock();
      Thread.sleep(15);
    }
    if (requestCount == 20) {
      IO.println("ready");
    }
    Thread.sleep(4);
  }
}
