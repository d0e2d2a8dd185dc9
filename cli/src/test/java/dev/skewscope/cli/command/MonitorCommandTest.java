package dev.skewscope.cli.command;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.cli.CliResult;
import dev.skewscope.collectors.source.CancellationToken;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class MonitorCommandTest {
  private static final String SECRET = "private-value";
  private static final String CAPTURE =
      """
      OK
      1700000000.000000 [0 10.0.0.1:4000] "GET" "user#1"
      1700000000.000010 [0 10.0.0.1:4000] "SMEMBERS" "friends:1"
      1700000000.250000 [0 [::1]:4001] "set" "friends:2" "private-value"
      1700000000.500000 [0 10.0.0.1:4000] "GET" "user#1"
      """;

  @TempDir private Path tempDirectory;

  @Test
  void printsFainaSectionsAndWritesReports() throws IOException {
    CliResult result = runMonitor(CAPTURE.getBytes(UTF_8));
    assertThat(result.exitCode()).isZero();
    assertThat(result.out())
        .containsSubsequence(
            "Overall Stats",
            "Top Prefixes",
            "Top Keys",
            "Top Commands",
            "Command Time (gaps",
            "Heaviest Commands",
            "Slowest Calls",
            "Top Patterns",
            "Top Slots",
            "Top Clients",
            "Findings")
        .containsPattern("Commands/Sec +8\\.00")
        .containsPattern("friends +2 +\\(50\\.00%\\)")
        .containsPattern("user#1 +2 +\\(50\\.00%\\)");
    assertThat(readTraffic().get("commands").asInt()).isEqualTo(4);
    assertThat(readTraffic().at("/capture/prefixes/0/prefix").asString()).isEqualTo("friends");
    assertThat(readAllOutputs(result)).doesNotContain(SECRET);
  }

  @Test
  void readsCommonEncodingsAndCompression() throws IOException {
    String expected = runMonitor(CAPTURE.getBytes(UTF_8)).out();
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    members.writeBytes(gzip(CAPTURE.substring(0, 70)));
    members.writeBytes(gzip(CAPTURE.substring(70)));
    List<byte[]> variants =
        List.of(
            gzip(CAPTURE),
            members.toByteArray(),
            ("\uFEFF" + CAPTURE.replace("\n", "\r\n")).getBytes(UTF_8),
            ("\uFEFF" + CAPTURE.replace("\n", "\r\n")).getBytes(UTF_16LE),
            CAPTURE.replace("\n", "\r").getBytes(UTF_8),
            CAPTURE.replaceAll("(?m)^", "+").getBytes(UTF_8),
            CAPTURE.replace("\n", " \n").strip().getBytes(UTF_8));
    for (byte[] variant : variants) {
      assertThat(runMonitor(variant).out()).isEqualTo(expected);
      assertThat(runPiped(new ByteArrayInputStream(variant), new CancellationToken()).out())
          .isEqualTo(expected);
    }
  }

  @Test
  void countsUnreadableLinesWithoutPrintingThem() throws IOException {
    CliResult result =
        runMonitor(
            (SECRET + "\" \"EX\"\n" + CAPTURE + "1700000001.0 [0 a:1] \"SET\" \"k\" \"" + SECRET)
                .getBytes(UTF_8));
    assertThat(result.exitCode()).isZero();
    assertThat(result.out())
        .contains("1 line: not a line of MONITOR (line 1).", "1 line: cut off (line 7).");
    assertThat(readTraffic().get("unparsedLines").asInt()).isEqualTo(2);
    assertThat(readAllOutputs(result)).doesNotContain(SECRET);
  }

  @Test
  void readsTruncatedGzip() throws IOException {
    byte[] compressed = gzip(CAPTURE);
    assertThat(runMonitor(Arrays.copyOf(compressed, compressed.length - 12)).out())
        .contains("cut off");
    assertThat(readTraffic().get("commands").asInt()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "'',holds no command.",
    "OK,holds no command.",
    "private-value,1 line: not a line of MONITOR",
    "NOAUTH Authentication required.,an error from the server"
  })
  void rejectsFileWithoutCommands(String content, String expectedMessage) throws IOException {
    CliResult result = runMonitor(content.getBytes(UTF_8));
    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(expectedMessage).doesNotContain(SECRET);
  }

  @Test
  void reportsMissingFileAndInvalidOption() throws IOException {
    CliResult missingResult =
        CliResult.run("monitor", tempDirectory.resolve("none"), "-o", tempDirectory.resolve("out"));
    assertThat(missingResult.exitCode()).isEqualTo(2);
    assertThat(missingResult.err()).contains("no such file");
    for (String option : List.of("--redis-version=new", "--prefix-delimiter=", "--top=0")) {
      CliResult result = runMonitor(CAPTURE.getBytes(UTF_8), option);
      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains(option.split("=")[0]);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2.4,GET",
    "2.6,SET",
    "6,SET",
    "6.0,SET",
    "6.2.3,SET",
    "6.2.4,GET",
    "6.2,GET",
    "7,GET"
  })
  void acceptsFainaOptions(String version, String beforeLongestGap) throws IOException {
    runMonitor(CAPTURE.getBytes(UTF_8), "--prefix-delimiter=#", "--redis-version=" + version);
    assertThat(readTraffic().at("/capture/prefixes/0/prefix").asString()).isEqualTo("user");
    assertThat(readTraffic().at("/capture/longestGaps/0/command").asString())
        .isEqualTo(beforeLongestGap);
  }

  @Test
  void reportsPartialResultWhenCancelledOnIdlePipe() {
    CancellationToken cancellation = new CancellationToken();
    Semaphore testEnded = new Semaphore(0);
    InputStream blockingInput =
        new InputStream() {
          @Override
          public int read() {
            cancellation.cancel("interrupted by Ctrl-C");
            testEnded.acquireUninterruptibly();
            return -1;
          }
        };
    CliResult result =
        runPiped(
            new SequenceInputStream(
                new ByteArrayInputStream(CAPTURE.getBytes(UTF_8)), blockingInput),
            cancellation);
    testEnded.release();
    assertThat(result.exitCode()).isEqualTo(3);
    assertThat(result.out())
        .containsPattern("Lines Processed +4")
        .contains("interrupted by Ctrl-C");
  }

  private CliResult runMonitor(byte[] content, String... options) throws IOException {
    Path file = Files.write(tempDirectory.resolve("capture"), content);
    return CliResult.run(
        Stream.concat(
                Stream.of("monitor", file, "-o", tempDirectory.resolve("out")), Stream.of(options))
            .toArray());
  }

  private CliResult runPiped(InputStream in, CancellationToken cancellation) {
    return CliResult.runWith(
        Map.of(), in, cancellation, "monitor", "-", "-o", tempDirectory.resolve("out"));
  }

  private JsonNode readTraffic() {
    return CliResult.readJson(tempDirectory.resolve("out/report.json")).get("traffic");
  }

  private String readAllOutputs(CliResult result) throws IOException {
    return result.out()
        + result.err()
        + Files.readString(tempDirectory.resolve("out/report.json"))
        + Files.readString(tempDirectory.resolve("out/report.html"));
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
