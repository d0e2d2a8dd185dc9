package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.collectors.aggregate.traffic.CaptureSettings;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorLogFormsTest {
  private static final String LOG =
      """
      OK
      1800000000.000001 [0 10.0.0.1:5000] "SET" "k\\"<\\xe9\\\\:1" "1.000000 [0 a:1] \\"GET\\" \\"v\\"\\n"
      1800000000.500001 [2 [::1]:5000] "GET" "user:1"
      1800000001.000001 [0 lua] "MGET" "user:1" "\\x1b[31m"
      """;

  static Stream<UnaryOperator<String>> listLineForms() {
    return Stream.of(
        line -> "2027-01-08T10:41:20.123456789Z " + line,
        line -> "2027-01-08T10:41:20.123456789Z stdout F " + line,
        line -> "\033[36mredis-1  | \033[0m" + line,
        line -> "[pod/redis-0/redis] " + line,
        line -> "Jan 08 10:41:20 db1 redis-cli[812]: " + line,
        line -> "1799400000.123456 db1 redis-cli[812]: " + line,
        line -> "node1.txt:17:" + line,
        line -> line.replace("user", "\033[01;31m\033[Kuser\033[m\033[K"),
        MonitorLogFormsTest::quoteLine,
        line -> "redis-1  | " + quoteLine(line),
        line -> quoteLine(line).replace("\\", "\\\\"),
        line ->
            "{\"log\":"
                + quoteLine(line).replace("<", "\\u003c").replaceFirst("\"$", "\\\\n\"")
                + ",\"stream\":\"stdout\"}");
  }

  @ParameterizedTest
  @MethodSource("listLineForms")
  void readsDecoratedLinesAsPlainOnes(UnaryOperator<String> form) throws IOException {
    TrafficStats expected = readNodes(LOG).getFirst().traffic();
    assertThat(expected.commands()).isEqualTo(3);
    String decorated = transformLines(LOG, form);
    assertThat(readNodes(decorated)).extracting(NodeSnapshot::traffic).containsExactly(expected);

    // A pipe delivers the reply, then the first command, then chunks that end anywhere.
    var reader = createReader();
    byte[] bytes = decorated.getBytes(UTF_8);
    int secondLineEnd = decorated.indexOf('\n', decorated.indexOf('\n') + 1);
    reader.read(
        "pipe",
        new ByteArrayInputStream(bytes) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            return super.read(
                buffer, offset, pos > secondLineEnd ? 1 : decorated.indexOf('\n', pos) + 1 - pos);
          }
        });
    assertThat(reader.finish(List.of()).getFirst().traffic()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s  | ", "[pod/%s] ", "%s:", "Jan 08 10:41:20 %s redis-cli[8]: "})
  void separatesInterleavedSources(String prefix) throws IOException {
    String log =
        transformLines(
            LOG, line -> prefix.formatted("a") + line + "\n" + prefix.formatted("b") + line);
    assertThat(readNodes(log))
        .extracting(
            node -> node.getAddress().replace("pod/", ""),
            node -> node.activity().getOpsPerSecond())
        .containsExactly(tuple("a", 3.0), tuple("b", 3.0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"OK\n", ""})
  void separatesConcatenatedLogsOfSameSeconds(String header) throws IOException {
    // Larger than a batch of the aggregation thread.
    String log = header + createLog(0, 5001);
    assertThat(readNodes(log + log + header + createLog(60_000, 5001)))
        .extracting(NodeSnapshot::getAddress, node -> node.traffic().accesses())
        .containsExactly(
            tuple("log0", header.isEmpty() ? 5001L : 10_002L),
            tuple("log0#2", header.isEmpty() ? 10_002L : 5001L));
  }

  @Test
  void keepsOneNodeAcrossClockAdjustment() throws IOException {
    assertThat(readNodes(createLog(0, 9000) + createLog(7000, 3000))).hasSize(1);
  }

  @Test
  void readsEachFileAsNode() throws IOException {
    assertThat(readNodes(createLog(0, 1001), createLog(9000, 2001)))
        .extracting(NodeSnapshot::getAddress, node -> node.activity().seconds())
        .containsExactly(tuple("log0", 1.0), tuple("log1", 2.0));
  }

  @Test
  void comparesIdleNodeButReportsEmptyLog() throws IOException {
    List<NodeSnapshot> nodes = readNodes(createLog(0, 1001), "OK\n", "");
    assertThat(nodes).extracting(node -> node.gaps().size()).containsExactly(0, 0, 1);
    assertThat(nodes.get(1).activity().seconds()).isEqualTo(1.0);
    assertThat(nodes.get(1).activity().getOpsPerSecond()).isZero();
  }

  @Test
  void reportsLogWithManyTruncatedCommands() throws IOException {
    String log = createLog(0, 500);
    String truncatedLog = createLog(500, 100).replace("\"\n", "\n");
    assertThat(readNodes(log + truncatedLog, log + "another program's line\n".repeat(500)))
        .extracting(node -> node.gaps().size())
        .containsExactly(1, 0);
  }

  @Test
  void rejectsRotatedFilesOfOneNode() throws IOException {
    String older = "OK\n" + createLog(0, 500);
    String newer = createLog(500, 500);
    assertThatThrownBy(() -> readNodes(newer, older))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("log0", "log1", "cat");
    assertThat(readNodes(older + newer)).hasSize(1);
    assertThat(readNodes(older, "OK\n" + newer)).hasSize(2);
  }

  private static String createLog(int startMillis, int lineCount) {
    return IntStream.range(startMillis, startMillis + lineCount)
        .mapToObj(millis ->
            "%d.%03d000 [0 a:1] \"GET\" \"k:%d\"\n"
                .formatted(1_800_000_000 + millis / 1000, millis % 1000, millis))
        .collect(Collectors.joining());
  }

  private static String quoteLine(String line) {
    return '"' + line.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String transformLines(String log, UnaryOperator<String> form) {
    return log.lines().map(form).collect(Collectors.joining("\n", "", "\n"));
  }

  private static MonitorLogReader createReader() {
    return new MonitorLogReader(new CaptureSettings(":", 8, List.of()), false);
  }

  private static List<NodeSnapshot> readNodes(String... logs) throws IOException {
    MonitorLogReader reader = createReader();
    for (int index = 0; index < logs.length; index++) {
      reader.read("log" + index, new ByteArrayInputStream(logs[index].getBytes(UTF_8)));
    }
    return reader.finish(List.of());
  }
}
