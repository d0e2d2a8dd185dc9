package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MonitorLogReaderTest {
  private final StringBuilder text = new StringBuilder();
  private long micros = 1_000_000_000;

  @Test
  void countsShardedChannelTowardItsSlot() throws IOException {
    appendLine(1, "0 10.0.0.1:1", "SPUBLISH news:{t} hello");
    appendLine(1, "0 10.0.0.1:1", "PUBLISH news hello");
    assertThat(readCapture(false).slots())
        .containsExactly(new TrafficStats.Slot(HashSlots.of("t".getBytes(UTF_8)), 1));
  }

  @Test
  void countsKeysTagsSlotsClientsAndDatabases() throws IOException {
    appendLine(1, "0 10.0.0.1:1", "MSET a:{t}:1 12345 a:{t}:2 1");
    appendLine(1, "0 10.0.0.1:2", "GET a:{t}:1");
    appendLine(1, "2 [::1]:3", "HGETALL a:{t}:1");
    appendLine(1, "0 unix:/s", "KEYS secret*");
    TrafficStats traffic = readCapture(false);
    assertThat(traffic.keys().keys())
        .extracting(
            key -> key.key().name(),
            key -> key.key().database(),
            TrafficStats.Key::reads,
            TrafficStats.Key::writes,
            TrafficStats.Key::wholeReads,
            TrafficStats.Key::requestBytes)
        .containsExactly(
            tuple("a:{t}:1", 0, 1L, 1L, 1L, 12L),
            tuple("a:{t}:1", 2, 1L, 0L, 1L, 0L),
            tuple("a:{t}:2", 0, 0L, 1L, 0L, 8L));
    int slot = HashSlots.of("t".getBytes(UTF_8));
    assertThat(traffic.tags().tags())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("clients")
        .containsExactly(new TrafficStats.Tag("t", slot, 2, 2, 0));
    assertThat(traffic.slots()).containsExactly(new TrafficStats.Slot(slot, 3));
    assertThat(traffic.clients())
        .extracting(TrafficStats.Client::client)
        .containsExactly("10.0.0.1", "[::1]", "unix:/s");
    assertThat(traffic.databases())
        .containsExactly(new TrafficStats.Database(0, 3), new TrafficStats.Database(2, 1));
    assertThat(traffic.riskyCalls())
        .extracting(TrafficStats.BlockingCall::command, TrafficStats.BlockingCall::client)
        .containsExactly(tuple("KEYS", "unix:/s"), tuple("HGETALL", "[::1]"));
    assertThat(traffic.capture().prefixes())
        .containsExactly(new MonitorCaptureStats.Prefix("a", 4, 0));
    assertThat(traffic.crossSlot()).isEmpty();
    assertThat(traffic.toString()).doesNotContain("secret");
  }

  @Test
  void findsCommandsScriptsAndTransactionsThatCrossSlots() throws IOException {
    appendLine(1, "0 a:1", "MGET user:1 cart:1");
    appendLine(1, "0 a:1", "MGET cart:2 user:2");
    appendLine(1, "0 a:1", "EVALSHA s 1 user:1");
    appendLine(1, "0 lua", "GET user:1");
    appendLine(1, "0 lua", "GET undeclared:1");
    appendLine(1, "0 a:1", "MULTI");
    appendLine(1, "0 b:1", "GET other:1");
    appendLine(1, "0 a:1", "INCR {x}:1");
    appendLine(1, "0 a:1", "INCR {x}:2");
    appendLine(1, "0 a:1", "EXEC");
    appendLine(1, "0 b:1", "MULTI");
    appendLine(1, "0 b:1", "INCR user:1");
    appendLine(1, "0 b:1", "EVAL s 1 user:2");
    appendLine(1, "0 lua", "INCR user:2");
    appendLine(1, "0 b:1", "EXEC");
    TrafficStats traffic = readCapture(false);
    assertThat(traffic.crossSlot())
        .extracting(
            TrafficStats.CrossSlot::command,
            row -> row.shapes().size(),
            TrafficStats.CrossSlot::count)
        .containsExactly(tuple("MGET", 2, 2L), tuple("EVALSHA", 2, 1L), tuple("MULTI", 1, 1L));
    assertThat(traffic.accesses()).isEqualTo(11);
  }

  @Test
  void attributesGapToExecutingCommand() throws IOException {
    appendLine(0, "0 a:1", "GET a");
    appendLine(10, "0 a:1", "SMEMBERS b");
    appendLine(900, "0 a:1", "PING");
    appendLine(20, "0 a:1", "GET c");
    MonitorCaptureStats after = readCapture(false).capture();
    assertThat(after.longestGaps())
        .first()
        .isEqualTo(new MonitorCaptureStats.LongGap(900, "PING", null, 3));
    assertThat(after.gapPercentiles())
        .extracting(MonitorCaptureStats.Percentile::micros)
        .containsExactly(20L, 900L, 900L, 900L);
    MonitorCaptureStats before = readCapture(true).capture();
    assertThat(before.longestGaps())
        .first()
        .isEqualTo(new MonitorCaptureStats.LongGap(900, "SMEMBERS", "b", 2));
    assertThat(before.gapsByCommand())
        .extracting(MonitorCaptureStats.CommandGaps::micros)
        .containsExactly(900L, 20L, 10L);
  }

  @Test
  void excludesTimeBetweenConcatenatedCaptures() throws IOException {
    for (long jump : new long[] {0, 3_600_000_000L, -600_000_000L}) {
      text.append(jump < 0 ? "" : "OK\n");
      appendLine(jump, "0 a:1", "GET a");
      appendLine(500_000, "0 a:1", "GET a");
    }
    TrafficStats traffic = readCapture(false);
    assertThat(traffic.windows()).isEqualTo(3);
    assertThat(traffic.seconds()).isEqualTo(1.5);
    assertThat(traffic.unparsedLines()).isZero();
  }

  @Test
  void ignoresTruncatedFirstTimestamp() throws IOException {
    micros = 1_700_000_000_000_000L;
    appendLine(0, "0 a:1", "GET a");
    appendLine(1, "0 a:1", "GET a");
    appendLine(500_000, "0 a:1", "GET a");
    text.delete(0, 4);
    assertThat(readCapture(false).seconds()).isEqualTo(0.5);
  }

  @Test
  void boundsCountErrorAboveKeyCapacity() throws IOException {
    for (int index = 0; index < 150_000; index++) {
      text.append("1.0 [0 a:1] \"GET\" \"")
          .append(index > 100_000 && index % 500 == 0 ? "late" : "k:" + index)
          .append("\"\n");
    }
    TrafficStats traffic = readCapture(false);
    TrafficStats.Key topKey = traffic.keys().keys().get(0);
    assertThat(topKey.key().name()).isEqualTo("late");
    assertThat(99L).isBetween(topKey.getAccessCount(), topKey.getAccessCount() + topKey.error());
    assertThat(topKey.error()).isLessThan(10);
    assertThat(traffic.distinctKeys()).isBetween(144_000L, 150_000L);
  }

  private void appendLine(long gapMicros, String client, String command) {
    micros += gapMicros;
    text.append("%d.%06d [%s] ".formatted(micros / 1_000_000, micros % 1_000_000, client));
    text.append(RecordingMonitorListener.quoteArguments(List.of(command.split(" ")))).append('\n');
  }

  private TrafficStats readCapture(boolean timestampsBefore) throws IOException {
    MonitorLogReader reader =
        new MonitorLogReader(new CaptureSettings(":", 8, List.of()), timestampsBefore);
    reader.read("log", new ByteArrayInputStream(text.toString().getBytes(UTF_8)));
    return reader.finish(List.of()).getFirst().traffic();
  }
}
