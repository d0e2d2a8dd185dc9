package dev.skewscope.collectors.live.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class NodeParsersTest {
  @Test
  void parsesKnownInfoFieldsAndIgnoresOthers() {
    InfoReply info =
        InfoReply.parse(
            "# Server\r\nredis_version:7.2.4\r\nvalkey_version:9.1.0\r\nused_memory:12\r\n"
                + "new_field:a:b\r\nno colon\r\nhuge:99999999999999999999\r\nmaxmemory_policy:noeviction\r\n"
                + "db3:keys=5,expires=2,subexpiry=0\r\ndb0_distrib_hashes_items:0=1,4K=2\r\n");
    ServerInfo server =
        ServerInfoParser.createServerInfo(
            info, ServerInfoParser.parseIntegerFields(info), Map.of(), List.of());
    assertThat(server.product() + " " + server.version()).isEqualTo("valkey 9.1.0");
    assertThat(server.figures()).isEqualTo(Map.of("used_memory", 12L));
    assertThat(server.settings()).isEqualTo(Map.of("maxmemory-policy", "noeviction"));
    assertThat(server.databases()).containsExactly(new ServerInfo.Database(3, 5, 2));
    assertThat(server.keySizes())
        .containsExactly(
            new ServerInfo.KeySizes(
                0, "hash", List.of(new HistogramBucket(0, 1), new HistogramBucket(4096, 2))));
  }

  @Test
  void byteHistogramsAreNotReadAsLengths() {
    InfoReply info =
        InfoReply.parse(
            "db0_distrib_strings_sizes:1M=1\r\ndb0_distrib_hashes_items:32=1\r\n"
                + "db0_distrib_hashes_sizes:1M=1\r\ndb0_distrib_bitmaps_sizes:1M=1\r\n");
    ServerInfo server =
        ServerInfoParser.createServerInfo(
            info, ServerInfoParser.parseIntegerFields(info), Map.of(), List.of());
    assertThat(server.keySizes())
        .containsExactlyInAnyOrder(
            new ServerInfo.KeySizes(0, "string", List.of(new HistogramBucket(1 << 20, 1))),
            new ServerInfo.KeySizes(0, "hash", List.of(new HistogramBucket(32, 1))));
  }

  @Property(seed = "41", tries = 200)
  void parsesClientFieldsInAnyOrder(@ForAll @IntRange int bytes, @ForAll Random random) {
    List<String> fields =
        new ArrayList<>(
            List.of(
                "id=7",
                "addr=[::1]:9",
                "name=omem=1",
                "user=",
                "flags=Oe",
                "oll=2",
                "new=x",
                "omem=" + bytes));
    Collections.shuffle(fields, random);
    assertThat(ClientListEntry.parse(String.join(" ", fields) + "\n"))
        .extracting(
            ClientListEntry::address,
            ClientListEntry::name,
            ClientListEntry::getKind,
            ClientListEntry::outputBytes)
        .containsExactly(tuple("[::1]:9", "omem=1", ClientBufferStats.Kind.MONITOR, (long) bytes));
  }

  @Test
  void onlyReferencesToStoredValuesAreShared() {
    String list =
        """
        addr=a flags=N oll=3 omem=90 omem-shared=60
        addr=b flags=N oll=0 omem=90
        addr=c flags=N oll=3 omem=90
        addr=d flags=P oll=3 omem=90 omem-shared=60
        """;
    assertThat(ClientListEntry.parse(list))
        .extracting(ClientListEntry::sharedBytes)
        .containsExactly(60L, 90L, 0L, 0L);
  }

  @Test
  void tracksBufferGrowthAndKeepsPeakAfterDisconnect() {
    OutputBufferTracker tracker = new OutputBufferTracker(client -> client.id() == 3);
    for (int second = 0; second < 4; second++) {
      String growing = "id=1 addr=a:1 flags=N omem=" + 1000 * second + "\n";
      String shortLived = second == 1 ? "id=2 addr=b:1 flags=P omem=9000\n" : "";
      List<ClientListEntry> lines =
          ClientListEntry.parse(growing + shortLived + "id=3 addr=c:1 flags=O omem=5");
      tracker.addPoll(second, new ClientPoller.ClientListResult(true, 10, lines));
    }
    assertThat(tracker.build().connected()).isEqualTo(9);
    assertThat(tracker.build().buffers())
        .extracting(
            ClientBufferStats.Buffer::address,
            ClientBufferStats.Buffer::connected,
            ClientBufferStats.Buffer::bytes,
            ClientBufferStats.Buffer::peakBytes)
        .containsExactly(tuple("b:1", false, 0L, 9000L), tuple("a:1", true, 3000L, 3000L));
    assertThat(tracker.build().buffers().get(1).bytesPerSecond()).isCloseTo(1000, within(1e-6));
  }

  @Test
  void truncatesBuffersToLargestWithUnlistedBound() {
    OutputBufferTracker tracker = new OutputBufferTracker(_ -> false);
    String list =
        IntStream.rangeClosed(1, 2000)
            .mapToObj(index ->
                "id=%d addr=a:%d flags=%s omem=%d\n"
                    .formatted(index, index, index == 1 ? "O" : "N", index))
            .collect(Collectors.joining());
    tracker.addPoll(0, new ClientPoller.ClientListResult(true, 2000, ClientListEntry.parse(list)));
    ClientBufferStats clients = tracker.build();
    assertThat(clients.buffers())
        .hasSize(50)
        .first()
        .extracting(ClientBufferStats.Buffer::address)
        .isEqualTo("a:1");
    assertThat(clients.bytesFloor()).isEqualTo(1951);
  }

  @Test
  void skipsIntervalWithCounterReset() {
    CounterDeltaAggregator aggregator = new CounterDeltaAggregator();
    long[] counter = {5000, 5100, 3, 103};
    for (int index = 1; index < counter.length; index++) {
      aggregator.addInterval(
          createSample(index - 1, counter[index - 1]),
          createSample(index, counter[index]),
          index,
          null);
    }
    assertThat(aggregator.build(List.of()).getOpsPerSecond()).isEqualTo(98);
  }

  @Test
  void excludesOwnCommandWhoseFirstCallIsInFlightDuringPoll() {
    CounterDeltaAggregator aggregator = new CounterDeltaAggregator();
    InfoSample inFlight = createMonitorSample(1, 1, Map.of());
    InfoSample executed =
        createMonitorSample(2, 1, Map.of("MONITOR", new InfoSample.CallStat(1, 0)));
    aggregator.addInterval(createMonitorSample(0, 0, Map.of()), inFlight, 1, null);
    aggregator.addInterval(inFlight, executed, 2, null);
    assertThat(aggregator.build(List.of()).commandStats()).isEmpty();
  }

  private static InfoSample createMonitorSample(
      long second, long sentCount, Map<String, InfoSample.CallStat> commandStats) {
    return new InfoSample(
        second * 1_000_000_000,
        InfoReply.parse("total_commands_processed:" + commandStats.size()),
        commandStats,
        new InfoSample.OwnCounters(Map.of("MONITOR", sentCount), 0, 0, 0, 0));
  }

  @Test
  void ownElapsedTimeDoesNotCancelOtherClientsCpuOnPreemptedServer() {
    CounterDeltaAggregator aggregator = new CounterDeltaAggregator();
    aggregator.addInterval(createPreemptedSample(0), createPreemptedSample(1), 1, null);
    assertThat(aggregator.build(List.of()).getCpuFraction()).isBetween(0.149, 0.151);
  }

  /** Each second, 0.2 s of CPU time runs 0.6 s of ZUNIONSTORE and 0.2 s of our own INFO. */
  private static InfoSample createPreemptedSample(long second) {
    return new InfoSample(
        second * 1_000_000_000,
        InfoReply.parse(
            "total_commands_processed:%d\nused_cpu_sys:0\nused_cpu_user:%s"
                .formatted(12 * second, 0.2 * second)),
        Map.of(
            "ZUNIONSTORE",
            new InfoSample.CallStat(10 * second, 600_000 * second),
            "INFO",
            new InfoSample.CallStat(2 * second, 200_000 * second)),
        new InfoSample.OwnCounters(Map.of("INFO", 2 * second), 0, 0, 0, 0));
  }

  private static InfoSample createSample(long second, long commandCount) {
    InfoSample.OwnCounters ownCounters =
        new InfoSample.OwnCounters(Map.of("INFO", 2 * second), 0, 0, 0, 0);
    return new InfoSample(
        second * 1_000_000_000,
        InfoReply.parse("total_commands_processed:" + commandCount),
        Map.of(),
        ownCounters);
  }
}
