package dev.skewscope.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.engine.RuleEngine;
import dev.skewscope.analyzer.rules.keys.HotKeyRule;
import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.collectors.monitorlog.MonitorLogReader;
import dev.skewscope.collectors.monitorlog.RecordingMonitorListener;
import dev.skewscope.model.redis.CommandClassifier;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.snapshot.DeploymentLayout;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands of recent servers are classified, and the remaining ones prevent a pass. */
class CommandCoverageTest {
  @ParameterizedTest
  @CsvSource({
    "LMOVEM a b LEFT RIGHT, a b, WRITE",
    "ZMOVEMEMBER a b m, a b, WRITE",
    "SUNIONCARD 2 a b LIMIT 5, a b, READ",
    "BITROAROP AND d a b, d a b, WRITE",
    "SEXPIRE a 5 MEMBERS 1 m, a, WRITE",
    "STTL a MEMBERS 1 m, a, READ",
    "HIMPORT SET a fieldset value, a, WRITE",
    "HIMPORT PREPARE fieldset field, '', ",
    "BLESS GET a, a, READ",
    "BLESS SET a flag, a, WRITE",
    "BLESS SCAN 0, '', ",
    "PHGETALL a path, a, READ",
    "PHSET a path field value, a, WRITE"
  })
  void findsKeysOfRecentCommands(String command, String expectedKeys, String expectedAccess) {
    RecordingMonitorListener.ParsedCommand line =
        RecordingMonitorListener.call((Object[]) command.split(" "));
    assertThat(String.join(" ", line.keys())).isEqualTo(expectedKeys);
    assertThat(line.accesses().stream().findFirst().map(Enum::name).orElse(null))
        .isEqualTo(expectedAccess);
  }

  @ParameterizedTest
  @CsvSource({"0, PASSED", "9, PASSED", "11, NO_EVIDENCE", "100, NO_EVIDENCE"})
  void hotKeyDoesNotPassWithManyUnknownCommands(int unknownPercent, RuleOutcome expected)
      throws IOException {
    var log = new StringBuilder();
    for (int index = 0; index < 1000; index++) {
      List<String> words =
          index % 100 < unknownPercent
              ? List.of("CL.THROTTLE", "hot")
              : List.of("GET", "k:" + index);
      log.append(
          "1.%03d000 [0 a:1] %s\n"
              .formatted(index, RecordingMonitorListener.quoteArguments(words)));
    }
    var reader = new MonitorLogReader(new CaptureSettings(":", 8, List.of()), false);
    reader.read("log", new ByteArrayInputStream(log.toString().getBytes(UTF_8)));
    TrafficStats traffic = reader.finish(List.of()).getFirst().traffic();
    assertThat(traffic.unknownCommands()).isEqualTo(10L * unknownPercent);
    assertThat(evaluateHotKeyRule(traffic)).isEqualTo(expected);
  }

  @Test
  void commandDescribedByServerIsNoLongerUnknown() {
    CommandTable table = CommandTable.createWithBuiltIns();
    assertThat(table.find("cl.throttle").command().role()).isEqualTo(CommandId.Role.UNKNOWN);
    table.register("cl.throttle", 1, 1, 1, true);
    assertThat(table.find("cl.throttle").command().role()).isEqualTo(CommandId.Role.PLAIN);
  }

  @Test
  void parsesKvrocksLines() {
    RecordingMonitorListener.ParsedCommand command =
        RecordingMonitorListener.parse("1.5 [__namespace 127.0.0.1:9] \"get\" \"a\"")
            .commands
            .getFirst();
    assertThat(command.database()).isZero();
    assertThat(command.origin()).isEqualTo("127.0.0.1:9");
    assertThat(command.keys()).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource({
    "hgetall k, k",
    "ZRANGEBYLEX k - +, k",
    "zrangebyscore k -INF inf WITHSCORES, k",
    "ZRANGE k +inf -inf BYSCORE REV WITHSCORES, k",
    "XRANGE k 0 +, k",
    "SORT k ALPHA DESC, k",
    "SDIFF k other, k",
    "ZRANGEBYSCORE k -inf +inf LIMIT 0 5, ",
    "LRANGE k 0 9, ",
    "DEL k other, ",
    "AUTH secret, "
  })
  void classifiesSlowLogEntriesLikeMonitorLines(String command, String expectedKey) {
    List<byte[]> words = Stream.of(command.split(" ")).map(word -> word.getBytes(UTF_8)).toList();
    assertThat(new CommandClassifier().findBlockingKey(words)).isEqualTo(expectedKey);
  }

  private static RuleOutcome evaluateHotKeyRule(TrafficStats traffic) {
    var identity =
        new NodeIdentity("capture", null, NodeIdentity.Role.PRIMARY, "capture", List.of(), 1);
    var snapshot =
        new Snapshot(
            SnapshotMetadata.forFullRun("test", Instant.EPOCH, Instant.EPOCH),
            new DeploymentLayout(DeploymentLayout.Kind.STANDALONE, null),
            List.of(
                NodeSnapshot.createUncollected(identity, List.of())
                    .withTraffic(traffic, SourceInfo.MONITOR_LOG)));
    return new RuleEngine(DeploymentModel.of(snapshot, List.of()))
        .evaluate(new HotKeyRule(), Thresholds.DEFAULTS)
        .outcome();
  }
}
