package dev.skewscope.collectors.live.monitor;

import dev.skewscope.collectors.aggregate.traffic.TrafficAggregator;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.Credentials;
import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;
import java.util.List;

/** Samples a server on a loopback port, in a separate process that a test can suspend. */
final class SamplerProcess {
  private SamplerProcess() {}

  public static void main(String[] arguments) {
    CancellationToken cancellation = new CancellationToken();
    Address address = new Address("127.0.0.1", Integer.parseInt(arguments[0]));
    try (ConnectionFactory connectionFactory =
        new ConnectionFactory(Duration.ofMinutes(2), cancellation)) {
      new MonitorSampler(
              connectionFactory.createEndpoint(
                  address, new Credentials(arguments[1], arguments[2]), null),
              TrafficAggregator.ofNode(1, true, List.of()))
          .sampleTraffic(Duration.ofMinutes(2), cancellation);
    }
  }
}
