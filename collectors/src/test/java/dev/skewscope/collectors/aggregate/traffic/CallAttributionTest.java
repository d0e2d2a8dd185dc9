package dev.skewscope.collectors.aggregate.traffic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import com.sun.management.ThreadMXBean;
import dev.skewscope.collectors.monitorlog.MonitorListener;
import dev.skewscope.collectors.monitorlog.MonitorParser;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.TrafficStats;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CallAttributionTest implements MonitorListener {
  private static final String WEB = "10.0.0.1:4000";
  private static final String WORKER = "10.0.0.2:5000";

  /** printf 'return 1' | sha1sum. */
  private static final String SCRIPT_SHA = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";

  private final TrafficAggregator aggregator = TrafficAggregator.ofNode(3, true, List.of());
  private final MonitorParser parser = new MonitorParser(CommandTable.createWithBuiltIns(), this);

  @Test
  void attributesKeyTagAndShapeToTheirOwnClients() {
    listClients(
        "addr=" + WEB + " name=web user=default",
        "addr=" + WORKER + " name=recs user=svc lib-name=ioredis");
    for (int index = 0; index < 40_000; index++) {
      sendCommand(WEB, "GET", "user:" + index);
      if (index % 2 == 0) {
        sendCommand(index % 8 == 0 ? WEB : WORKER, "GET", "{recs}:model");
      }
    }
    TrafficStats traffic = finishAggregation();
    List<ClientShare> clients = traffic.keys().keys().getFirst().clients();
    assertThat(clients)
        .extracting(ClientShare::host, ClientShare::name, ClientShare::user, ClientShare::library)
        .containsExactly(
            tuple("10.0.0.2", "recs", "svc", "ioredis"), tuple("10.0.0.1", "web", "default", ""));
    assertThat(clients.getFirst().share()).isCloseTo(0.75, within(0.08));
    assertThat(traffic.tags().tags().getFirst().clients()).isEqualTo(clients);
    assertThat(traffic.shapes())
        .filteredOn(shape -> shape.shape().startsWith("user"))
        .flatExtracting(TrafficStats.Shape::clients)
        .containsExactly(new ClientShare("10.0.0.1", "web", "default", "", 1, 1));
  }

  @Test
  void keepsClientsOfRareCommandAndOfRarelyReadBigKey() {
    for (int index = 0; index < 200_000; index++) {
      sendCommand(WEB, "GET", "user:" + index % 1000);
      if (index % 50_000 == 0) {
        sendCommand(WORKER, "GET", "catalog");
        sendCommand(WORKER, "ZUNIONSTORE", "{lb}:tmp", "1", "{lb}:all");
      }
    }
    var bigKey = new KeyDetail("string", 9_000_000, null, null);
    TrafficStats traffic =
        aggregator.finish(
            new SamplingPeriod(1, 1, 0),
            new KnownKeySizes(
                Map.of(new KeyId(0, "catalog"), bigKey, new KeyId(0, "{lb}:all"), bigKey),
                Map.of()));
    assertThat(traffic.keys().keys())
        .filteredOn(key -> key.key().name().equals("catalog"))
        .flatExtracting(TrafficStats.Key::clients)
        .extracting(ClientShare::host)
        .containsExactly("10.0.0.2");
    CallStats.Operation union = traffic.calls().operations().getLast();
    assertThat(union.clients()).extracting(ClientShare::host).containsExactly("10.0.0.2");
    assertThat(union.keys())
        .extracting(key -> key.key().name(), CallStats.KeyShare::share)
        .containsExactly(tuple("{lb}:all", 0.5));
  }

  @Test
  void attributesScriptCommandsToCaller() {
    for (int index = 0; index < 50; index++) {
      sendCommand(WORKER, "EVAL", "return 1", "0", "secret");
      sendCommand("lua", "HGETALL", "jobs");
      sendCommand("lua", "HINCRBY", "jobs", "count", "1");
      sendCommand(WEB, "evalsha", SCRIPT_SHA.toUpperCase(Locale.ROOT), "1", "jobs");
      sendCommand(WEB, "FCALL", "rank", "0");
    }
    TrafficStats traffic = finishAggregation();
    assertThat(traffic.calls().operations())
        .extracting(
            CallStats.Operation::command,
            CallStats.Operation::script,
            CallStats.Operation::countFromScripts,
            CallStats.Operation::innerCommands,
            operation -> operation.keys().size())
        .containsExactly(
            tuple("EVAL", SCRIPT_SHA, 0L, 100L, 1),
            tuple("EVALSHA", SCRIPT_SHA, 0L, 0L, 1),
            tuple("FCALL", "rank", 0L, 0L, 0),
            tuple("HGETALL", null, 50L, 0L, 1),
            tuple("HINCRBY", null, 50L, 0L, 1));
    assertThat(traffic.keys().keys().getFirst().clients())
        .extracting(ClientShare::host)
        .containsExactly("10.0.0.2");
    assertThat(traffic.riskyCalls())
        .extracting(TrafficStats.BlockingCall::client)
        .containsExactly("10.0.0.2");
    assertThat(traffic.toString()).doesNotContain("lua", "secret", "return");
  }

  @Test
  void countsChannelsAndSubcommands() {
    for (int index = 0; index < 100; index++) {
      sendCommand(WEB, "PUBLISH", "invalidations", "0123456789");
      sendCommand(WORKER, "SPUBLISH", "user:1", "m");
      sendCommand(WEB, "PUBLISH", "reply:secret" + index, "m");
      sendCommand(WORKER, "cluster", index % 2 == 0 ? "slots" : "SLOTS");
    }
    sendCommand(WEB, "SCRIPT", "secret 1");
    CallStats calls = finishAggregation().calls();
    assertThat(calls.channels())
        .extracting(
            CallStats.Channel::channel,
            CallStats.Channel::slot,
            CallStats.Channel::messages,
            CallStats.Channel::messageBytes,
            channel -> channel.clients().getFirst().host())
        .containsExactly(
            tuple("invalidations", null, 100L, 1000L, "10.0.0.1"),
            tuple("user:1", 10778, 100L, 100L, "10.0.0.2"));
    assertThat(calls.operations())
        .extracting(CallStats.Operation::getFullName, CallStats.Operation::count)
        .containsExactly(
            tuple("PUBLISH", 200L),
            tuple("CLUSTER SLOTS", 100L),
            tuple("SPUBLISH", 100L),
            tuple("SCRIPT", 1L));
  }

  @Test
  void namesShortLivedConnectionsFromTheirHandshake() {
    listClients("addr=" + WEB + " name=web");
    for (int port = 1; port <= 70_000; port++) {
      sendCommand(WEB, "GET", "a");
      sendCommand("10.0.0.3:" + port, "HELLO", "3", "AUTH", "setname", "secret", "SETNAME", "php");
      sendCommand("10.0.0.3:" + port, "CLIENT", "SETINFO", "lib-name", "predis");
    }
    CallStats calls = finishAggregation().calls();
    assertThat(calls.connectingClients())
        .containsExactly(new ClientShare("10.0.0.3", "php", "", "predis", 1, 1));
    assertThat(calls.toString()).doesNotContain("secret");
  }

  @Test
  void usesLaterListingForConnectionThatWasUnlisted() {
    sendCommand(WORKER, "PING");
    listClients("addr=" + WORKER + " name=recs");
    sendCommand(WORKER, "KEYS", "*");
    assertThat(finishAggregation().riskyCalls().getFirst().clients())
        .extracting(ClientShare::name)
        .containsExactly("recs");
  }

  @Test
  void sumsManyHostsOfOneApplication() {
    for (int host = 0; host < 50; host++) {
      sendCommand("10.0.1." + host + ":1", "CLIENT", "SETNAME", "api");
    }
    assertThat(finishAggregation().calls().clients())
        .containsExactly(new ClientShare("10.0.1.0", "api", "", "", 50, 1));
  }

  @Test
  void staysBoundedWhenEveryScriptAndClientNameIsNew() {
    for (int index = 1; index <= 20_000; index++) {
      sendCommand("10.0.0.3:" + index, "CLIENT", "SETNAME", "connection" + index);
      sendCommand("10.0.0.3:" + index, "EVAL", "return " + index, "0");
    }
    sendCommand(WORKER, "KEYS", "*");
    TrafficStats traffic = finishAggregation();
    assertThat(traffic.calls().operations()).hasSizeLessThan(100);
    assertThat(traffic.calls().operations().stream().mapToLong(CallStats.Operation::count).sum())
        .isEqualTo(traffic.commands());
    assertThat(traffic.riskyCalls().getFirst().client()).isEqualTo("10.0.0.2");
  }

  @Test
  void allocatesNothingPerCommandOnceItsTablesAreFilled() {
    var lines = new StringBuilder();
    for (int index = 0; index < 5_000; index++) {
      String prefix = "1.0 [0 10.0.0." + index % 50 + ":" + index % 500 + "] ";
      lines
          .append(prefix + "\"GET\" \"user:" + index + "\"\n")
          .append(prefix + "\"EVALSHA\" \"" + SCRIPT_SHA + "\" \"1\" \"jobs\"\n")
          .append("1.0 [0 lua] \"INCR\" \"jobs\"\n")
          .append(prefix + "\"PUBLISH\" \"news\" \"m\"\n");
    }
    byte[] bytes = lines.toString().getBytes(UTF_8);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    parser.feed(bytes, 0, bytes.length);
    long bytesBefore = threads.getCurrentThreadAllocatedBytes();
    parser.feed(bytes, 0, bytes.length);
    assertThat(threads.getCurrentThreadAllocatedBytes() - bytesBefore)
        .as("bytes for 20,000 commands")
        .isLessThan(20_000);
  }

  @Override
  public void onCommand(CommandEvent event) {
    aggregator.accept(event);
  }

  @Override
  public void onPlainLine(long lineNumber, String text) {
    throw new AssertionError(text);
  }

  @Override
  public void onUnreadableLine(long lineNumber, LineError error) {
    throw new AssertionError(error);
  }

  private void listClients(String... fields) {
    aggregator.setClientDirectory(
        new ClientDirectory(Stream.of(fields).map(line -> "id=1 " + line).toList()));
  }

  private void sendCommand(String origin, String... words) {
    byte[] line =
        ("1.0 [0 " + origin + "] \"" + String.join("\" \"", words) + "\"\n").getBytes(UTF_8);
    parser.feed(line, 0, line.length);
  }

  private TrafficStats finishAggregation() {
    return aggregator.finish(new SamplingPeriod(1, 1, 0), KnownKeySizes.UNKNOWN);
  }
}
