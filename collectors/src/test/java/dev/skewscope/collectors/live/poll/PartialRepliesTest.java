package dev.skewscope.collectors.live.poll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.resp.ClientListEntry;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** INFO and CLIENT LIST replies of servers that lack fields which Redis has. */
class PartialRepliesTest {
  private static final String KVROCKS_INFO =
      """
      kvrocks_version:2.14.0
      redis_version:4.0.0
      used_memory_rss:33632256
      total_connections_received:4
      total_commands_processed:%d
      total_net_input_bytes:67
      total_net_output_bytes:147
      used_cpu_sys:0.000000
      used_cpu_user:0.000000
      # Keyspace
      last_dbsize_scan_timestamp:0
      db0:keys=0,expires=0,avg_ttl=0,expired=0
      """;

  @Test
  void kvrocksHasNeitherUsedMemoryNorKeyCounts() {
    ServerInfo server = parseServer(KVROCKS_INFO.formatted(4));
    assertThat(server.product() + " " + server.version()).isEqualTo("kvrocks 2.14.0");
    assertThat(server.getUsedMemory()).isNull();
    assertThat(server.getKeyCount()).isNull();
  }

  @Test
  void emptyKeyspaceSectionDiffersFromMissingSection() {
    assertThat(parseServer("used_memory:1\r\n# Keyspace\r\n").getKeyCount()).isZero();
    assertThat(parseServer("used_memory:1\r\n").getKeyCount()).isNull();
  }

  @Test
  void missingCountersAreNullAndUnchangedCountersAreZero() {
    CounterDeltas activity = measureActivity(KVROCKS_INFO).build(List.of());
    assertThat(activity.commands()).isEqualTo(100);
    assertThat(activity.connections()).isZero();
    assertThat(activity.getNetworkBytes()).isZero();
    assertThat(activity.evictedKeys()).isNull();
    assertThat(activity.cpuSeconds()).isNull();
    assertThat(activity.timeline().getFirst().usedMemory()).isNull();
  }

  @Test
  void activityRequiresCommandCounter() {
    assertThat(measureActivity("total_commands_processed:%d").hasEnoughData()).isTrue();
    assertThat(measureActivity("uptime_in_seconds:%d").hasEnoughData()).isFalse();
  }

  @Test
  void kvrocksOutputBufferIsRead() {
    OutputBufferTracker tracker =
        readClients("id=5 addr=a:1 name= age=3 flags=N qbuf=0 obuf=900 cmd=get");
    assertThat(tracker.findGap()).isEmpty();
    assertThat(tracker.build().buffers())
        .extracting(ClientBufferStats.Buffer::bytes)
        .containsExactly(900L);
  }

  @Test
  void clientListWithoutBufferSizesIsGap() {
    OutputBufferTracker tracker = readClients("id=5 addr=a:1 name= age=3 flags=N cmd=get");
    assertThat(tracker.build()).isNull();
    assertThat(tracker.findGap().orElseThrow().reason()).contains("omem");
  }

  private static ServerInfo parseServer(String text) {
    InfoReply info = InfoReply.parse(text);
    return ServerInfoParser.createServerInfo(
        info, ServerInfoParser.parseIntegerFields(info), Map.of(), List.of());
  }

  private static CounterDeltaAggregator measureActivity(String template) {
    var ownCounters = new InfoSample.OwnCounters(Map.of(), 0, 0, 0, 0);
    var aggregator = new CounterDeltaAggregator();
    aggregator.addInterval(
        new InfoSample(0, InfoReply.parse(template.formatted(4)), Map.of(), ownCounters),
        new InfoSample(
            1_000_000_000, InfoReply.parse(template.formatted(104)), Map.of(), ownCounters),
        1,
        null);
    return aggregator;
  }

  private static OutputBufferTracker readClients(String line) {
    var tracker = new OutputBufferTracker(_ -> false);
    tracker.addPoll(0, new ClientPoller.ClientListResult(true, 1, ClientListEntry.parse(line)));
    return tracker;
  }
}
