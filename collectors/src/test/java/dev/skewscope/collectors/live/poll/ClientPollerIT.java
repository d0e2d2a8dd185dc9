package dev.skewscope.collectors.live.poll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientPollerIT {
  @AutoClose private final TestEnvironment env = new TestEnvironment();

  @AutoClose
  private final ConnectionFactory connector =
      new ConnectionFactory(Duration.ofSeconds(30), new CancellationToken());

  @ParameterizedTest
  @ValueSource(ints = {400, 1200})
  void waitsOneHundredTimesServerTimeOfListing(int clientCount) {
    TestServer node = env.startServer();
    IntStream.range(0, clientCount).forEach(_ -> env.openStalledClient(node, List.of()));
    TestEnvironment.waitUntil(
        "the clients", () -> node.readInfoField("connected_clients") > clientCount);
    InfoReply info = new InfoReply(node.readInfo());
    AtomicLong clockNanos = new AtomicLong();
    ReconnectingConnection connection =
        new ReconnectingConnection(
            connector.createEndpoint(new Address("127.0.0.1", node.getPort())));
    ClientPoller poller = new ClientPoller(connection, clockNanos::get);

    assertThat(poller.poll(info, Set.of(), 0).orElseThrow().complete()).isTrue();
    InfoReply stats = new InfoReply(node.readInfo());
    long listingMicros =
        stats.getSubfields("cmdstat_client|list").getLong("usec")
            + stats.getSubfields("cmdstat_client").getLong("usec");

    clockNanos.set(100 * listingMicros * 1000);
    Set<Long> watched = Set.of(node.callForLong("CLIENT", "ID"));
    ClientPoller.ClientListResult partialResult = poller.poll(info, watched, 0).orElseThrow();
    assertThat(partialResult.complete()).isFalse();
    assertThat(partialResult.entries()).hasSize(1);
    assertThat(poller.poll(info, watched, 0)).isEmpty();

    clockNanos.set(Duration.ofHours(1).toNanos());
    assertThat(poller.poll(info, watched, 0).orElseThrow().complete()).isTrue();
  }

  @Test
  void pagesOnlyWhereIdsAreDenseAndEmptyPagesAreCheap() {
    assertThat(ClientPoller.isPagingWithinBudget(10_000, 100_000, 60_000)).isTrue();
    assertThat(ClientPoller.isPagingWithinBudget(2_000, 400_000, 60_000)).isFalse();
    assertThat(ClientPoller.isPagingWithinBudget(10_000, 100_000, 500_000)).isFalse();
  }
}
