package dev.skewscope.collectors.live.hotkeys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.collectors.live.hotkeys.ScriptedServer.RawReply;
import dev.skewscope.collectors.resp.Address;
import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.ConnectionFactory;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.source.CancellationToken;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.ServerKeyStats;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Runs the tracker against replies in the forms of Redis 8.8 and Valkey 9.2, one poll per second.
 */
class ServerKeyTrackerTest {
  private static final int SECONDS = 10;
  private static final String REDIS = "redis_version:8.8.0\n";
  private static final String RUNNING_SESSION = REDIS + "hotkeys-tracking-active:1\n";
  private static final String VALKEY = "valkey_version:9.2.0\n";
  private static final CounterDeltas ACTIVITY =
      new CounterDeltas(
          SECONDS,
          100_000,
          3_000_000L,
          20_000_000L,
          1.0,
          0L,
          0L,
          List.of(),
          List.of(),
          List.of(),
          null,
          null,
          null);

  @AutoClose
  private final ConnectionFactory factory =
      new ConnectionFactory(ConnectionFactory.DEFAULT_TIMEOUT, new CancellationToken());

  @AutoClose private ScriptedServer server;
  private ReconnectingConnection connection;
  private ServerKeyTracker tracker;
  private volatile int second;

  private ServerKeyStats observe(
      String info, boolean mayStartSession, Function<String, Object> responder) throws IOException {
    return observe(_ -> info, mayStartSession, responder);
  }

  private ServerKeyStats observe(
      IntFunction<String> infoAt, boolean mayStartSession, Function<String, Object> responder)
      throws IOException {
    server = new ScriptedServer(responder);
    connection =
        new ReconnectingConnection(
            factory.createEndpoint(new Address("127.0.0.1", server.getPort())));
    tracker = new ServerKeyTracker(connection, mayStartSession);
    IntFunction<InfoReply> readInfo =
        time -> InfoReply.parse(infoAt.apply(time) + "server_time_usec:" + time * 1_000_000L);
    tracker.start(readInfo.apply(0), Duration.ofMillis(9_500));
    for (second = 1; second < SECONDS; second = second + 1) {
      tracker.poll(readInfo.apply(second));
    }
    tracker.finish(readInfo.apply(SECONDS), true);
    return Objects.requireNonNullElse(
        tracker.buildStats(ACTIVITY, List.of(), _ -> 0), ServerKeyStats.EMPTY);
  }

  /** A session of 10,000 µs and 2 MB per second. Each list alternates between key and total. */
  private static Object createSession(
      long startMillis,
      long ageSeconds,
      long extraMicros,
      List<Object> micros,
      List<Object> bytes) {
    return List.of(
        List.of(
            "tracking-active",
            1,
            "sample-ratio",
            1,
            "selected-slots",
            List.of(List.of(0, 16383)),
            "all-commands-all-slots-us",
            10_000 * ageSeconds + extraMicros,
            "net-bytes-all-commands-all-slots",
            2_000_000 * ageSeconds,
            "collection-start-time-unix-ms",
            startMillis,
            "collection-duration-ms",
            1000 * ageSeconds,
            "total-net-bytes",
            2_000_000 * ageSeconds,
            "by-cpu-time-us",
            micros,
            "by-net-bytes",
            bytes));
  }

  private Object createHotSession(long startMillis) {
    return createSession(
        startMillis,
        second,
        0,
        List.of("banner", 4_000 * second, "session:a1", 20 * second),
        List.of("banner", 1_000_000 * second, "session:a1", 4_000 * second));
  }

  /** Responds as a node without a session does, and with {@code getSession} after START. */
  private static Function<String, Object> respondAfterStart(Supplier<Object> getSession) {
    var started = new AtomicBoolean();
    return command -> {
      if (command.equals("HOTKEYS GET")) {
        return started.get() ? getSession.get() : RawReply.NIL;
      }
      started.set(true);
      return RawReply.OK;
    };
  }

  private List<String> listSessionCommands() {
    return server.getCommands().stream().filter(command -> !command.equals("HOTKEYS GET")).toList();
  }

  @Test
  void sendsNothingByDefaultAndRejectsSessionCommands() throws IOException {
    assertThat(observe(REDIS, false, _ -> RawReply.NIL)).isEqualTo(ServerKeyStats.EMPTY);
    for (AllowedCommand command :
        List.of(
            AllowedCommand.HOTKEYS_START,
            AllowedCommand.HOTKEYS_STOP,
            AllowedCommand.HOTKEYS_RESET)) {
      assertThatIllegalStateException()
          .isThrownBy(() -> connection.execute(openConnection -> openConnection.call(command)));
    }
    assertThat(server.getCommands()).isEmpty();
  }

  @Test
  void ownSessionHasDurationAndIsRemoved() throws IOException {
    ServerKeyStats stats = observe(REDIS, true, respondAfterStart(() -> createHotSession(7)));
    assertThat(listSessionCommands())
        .containsExactly(
            "HOTKEYS START METRICS 2 CPU NET COUNT 32 DURATION 10 SAMPLE 1",
            "HOTKEYS STOP",
            "HOTKEYS RESET");
    assertThat(stats.keys())
        .singleElement()
        .returns("banner", load -> load.key().name())
        .returns(0.4, KeyLoad::timeShare)
        .returns(1e6, KeyLoad::bytesPerSecond);
    assertThat(stats.maxUnlistedOpsPerSecond()).isCloseTo(20, within(0.1));
    assertThat(tracker.getGap()).isEmpty();
  }

  @Test
  void keepsSessionThatReplacedOurs() throws IOException {
    observe(REDIS, true, respondAfterStart(() -> createHotSession(second < 8 ? 7 : 8)));
    assertThat(listSessionCommands()).singleElement().asString().startsWith("HOTKEYS START");
  }

  @Test
  void onlyReadsAnotherClientsRunningSession() throws IOException {
    assertThat(observe(RUNNING_SESSION, true, _ -> createHotSession(7)).keys()).hasSize(1);
    assertThat(listSessionCommands()).isEmpty();
  }

  @Test
  void keepsResultsOfEndedSession() throws IOException {
    observe(REDIS + "hotkeys-tracking-active:0\n", true, _ -> RawReply.OK);
    assertThat(server.getCommands()).isEmpty();
    assertThat(tracker.getGap()).map(CollectionGap::kind).contains(CollectionGap.Kind.DECLINED);
  }

  @Test
  void startsNoSessionThatItMayNotRead() throws IOException {
    observe(REDIS, true, _ -> RawReply.NOPERM);
    assertThat(server.getCommands()).containsExactly("HOTKEYS GET");
    assertThat(tracker.getGap()).map(CollectionGap::kind).contains(CollectionGap.Kind.REFUSED);
  }

  @Test
  void reportsUnsupportedVersion() throws IOException {
    observe("redis_version:7.0.15\n", true, _ -> RawReply.OK);
    assertThat(server.getCommands()).isEmpty();
    assertThat(tracker.getGap()).isPresent();
  }

  @Test
  void excludesLoadFromBeforeObservation() throws IOException {
    ServerKeyStats stats =
        observe(
            RUNNING_SESSION,
            false,
            _ ->
                createSession(
                    7,
                    3_600 + second,
                    0,
                    List.of("yesterday", 30_000_000),
                    List.of("yesterday", 7_000_000_000L)));
    assertThat(stats.keys()).isEmpty();
    assertThat(stats.maxUnlistedOpsPerSecond()).isEqualTo(ACTIVITY.getOpsPerSecond());
  }

  @Test
  void preemptionDoesNotDiscloseOrdinaryKey() throws IOException {
    ServerKeyStats stats =
        observe(
            RUNNING_SESSION,
            false,
            _ -> {
              long stallMicros = second < 4 ? 0 : 200_000;
              return createSession(
                  7,
                  second,
                  stallMicros,
                  List.of("session:a1", 100 * second + stallMicros, "session:b2", 100 * second),
                  List.of("session:a1", 20_000 * second));
            });
    assertThat(stats.keys()).isEmpty();
    assertThat(stats.coversAllKeys()).isTrue();
  }

  private static Function<String, Object> respondAsValkey(
      int topKeyCount, Supplier<List<?>> getTopList) {
    return command ->
        switch (command) {
          case "HOTKEYS GET" -> getTopList.get();
          case "CONFIG GET hotkeys-top-k" -> List.of("hotkeys-top-k", "" + topKeyCount);
          default -> List.of(command.substring("CONFIG GET ".length()), "1");
        };
  }

  private static List<Object> createTopEntry(String key, int database, int rate) {
    return List.of("key", key, "db", database, "qps", rate);
  }

  @Test
  void averagesValkeyWindows() throws IOException {
    ServerKeyStats stats =
        observe(
            VALKEY,
            false,
            respondAsValkey(
                16,
                () ->
                    List.of(
                        createTopEntry("banner", 2, 3_000),
                        createTopEntry("session:" + second, 0, 1_200))));
    assertThat(stats.keys())
        .singleElement()
        .returns("banner", load -> load.key().name())
        .returns(2, load -> load.key().database())
        .returns(3_000.0, KeyLoad::opsPerSecond);
    assertThat(stats.maxUnlistedOpsPerSecond()).isLessThan(1_000);
  }

  @Test
  void discountsOverestimateOfFullValkeySummary() throws IOException {
    // Under an even load, each of k entries reports about 1/(2k) of all accesses.
    ServerKeyStats stats =
        observe(
            VALKEY,
            false,
            respondAsValkey(
                2,
                () ->
                    List.of(
                        createTopEntry("session:a1", 0, 2_600),
                        createTopEntry("session:b2", 0, 2_500))));
    assertThat(stats.keys()).isEmpty();
    assertThat(stats.maxUnlistedOpsPerSecond()).isGreaterThan(5_000);
  }

  @Test
  void skipsDisabledValkeyTracking() throws IOException {
    observe(VALKEY, true, respondAsValkey(0, List::of));
    assertThat(server.getCommands()).allMatch(command -> command.startsWith("CONFIG GET"));
    assertThat(tracker.getGap()).isPresent();
  }

  private static List<Object> createLogEntry(int id, String... words) {
    return List.of(
        id, 1_800_000_000, 2 << 20, List.of(words), "10.0.0.7:" + (5000 + id), "exporter");
  }

  @Test
  void commandLogKeepsOnlyRepeatedKeysAndTheirClients() throws IOException {
    List<Object> entries = new ArrayList<>();
    IntStream.range(0, 5)
        .forEach(index -> entries.add(createLogEntry(30 - index, "SET", "report", "secret-value")));
    IntStream.range(0, 5)
        .forEach(index -> entries.add(createLogEntry(25 - index, "MSET", "a", "1", "b", "2")));
    IntStream.range(0, 5)
        .forEach(index ->
            entries.add(
                createLogEntry(20 - index, "SET", "k".repeat(128) + "... (9 more bytes)", "1")));
    entries.add(createLogEntry(15, "SET", "session:a1", "1"));
    IntStream.range(0, 5)
        .forEach(index -> entries.add(createLogEntry(14 - index, "SET", "yesterday", "1")));
    ServerKeyStats stats =
        observe(
            time -> "valkey_version:9.1.0\ntotal_net_input_bytes:" + time * (4L << 20) + "\n",
            false,
            command ->
                command.contains(" 1 ")
                    ? List.of(createLogEntry(14, "SET", "yesterday", "1"))
                    : entries);
    assertThat(server.getCommands())
        .containsExactly("COMMANDLOG GET 1 large-request", "COMMANDLOG GET 128 large-request");
    assertThat(stats.keys())
        .singleElement()
        .returns("report", load -> load.key().name())
        .returns(List.of(new ClientShare("10.0.0.7", "exporter", "", "", 1, 1)), KeyLoad::clients);
    assertThat(stats.toString()).doesNotContain("secret-value");
  }

  @Test
  void sendsNoCommandLogToFullCacheOfSmallValues() throws IOException {
    observe(
        time ->
            "valkey_version:9.1.0\nmaxmemory:1000\nused_memory:1000\ntotal_net_output_bytes:%d\ntotal_commands_processed:%d\n"
                .formatted(time * 9_000_000L, time * 30_000),
        false,
        _ -> List.of());
    assertThat(server.getCommands()).isEmpty();
  }
}
