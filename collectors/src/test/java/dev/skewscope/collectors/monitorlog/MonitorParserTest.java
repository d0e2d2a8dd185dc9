package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.ArgumentBuffer;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandTable;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.text.KeyEscaping;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorParserTest {
  private static final String PREFIX = "1700000000.000123 [0 10.0.0.1:5000] ";
  private static final String VALID_LINE = PREFIX + "\"GET\" \"next\"\n";

  @Property(seed = "20270104")
  void extractsKeysForAnyChunkSize(
      @ForAll @Size(min = 2, max = 8) List<@Size(max = 40) byte[]> arguments,
      @ForAll @IntRange(min = 1, max = 90) int chunkSize) {
    List<Object> command = new ArrayList<>(List.of("mSeT"));
    List<String> keys = new ArrayList<>();
    long bytes = 4;
    for (int index = 0; index < arguments.size(); index++) {
      command.add(arguments.get(index));
      bytes += arguments.get(index).length;
      if (index % 2 == 0) {
        keys.add(KeyEscaping.escape(arguments.get(index)));
      }
    }
    String line = "+" + PREFIX + RecordingMonitorListener.quoteArguments(command) + "\r\n";
    RecordingMonitorListener parsedListener =
        RecordingMonitorListener.parse((line + line).getBytes(UTF_8), chunkSize);
    assertThat(parsedListener.otherLines).isEmpty();
    assertThat(parsedListener.commands).hasSize(2).containsOnly(parsedListener.commands.get(0));
    assertThat(parsedListener.commands.get(0).keys()).isEqualTo(keys);
    assertThat(parsedListener.commands.get(0).requestBytes()).isEqualTo(bytes);
  }

  @Property(seed = "20270105", tries = 2000)
  void recoversAfterCorruptLine(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String[] calls = {
      "EVAL s 2 a b c",
      "XREAD COUNT 1 STREAMS a b 0 0",
      "MIGRATE h 1  0 5 AUTH p KEYS a b",
      "ZRANGE z 0 -1 LIMIT",
      "SORT a BY b STORE c",
      "MSETEX 2 a \n b é",
      "ZUNIONSTORE d 2 a b"
    };
    String line =
        PREFIX
            + RecordingMonitorListener.quoteArguments(
                List.of(calls[random.nextInt(calls.length)].split(" ")));
    StringBuilder corrupted = new StringBuilder(line);
    for (int editCount = random.nextInt(4); editCount >= 0; editCount--) {
      int index = random.nextInt(corrupted.length());
      String noise =
          random.nextBoolean() ? "" : "" + "\"\\ x9[]\r\n\0(:".charAt(random.nextInt(12));
      corrupted.replace(index, index + random.nextInt(5), noise);
    }
    byte[] input = (corrupted + "\n" + VALID_LINE).getBytes(UTF_8);
    MonitorParserFuzzer.fuzzerTestOneInput(input);
    assertThat(RecordingMonitorListener.parse(input, 7).commands)
        .last()
        .extracting(RecordingMonitorListener.ParsedCommand::keys)
        .isEqualTo(List.of("next"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1.5 [3 10.0.0.1:5000]|3|10.0.0.1:5000",
        "1.500000 [0 [::1]:5000]|0|[::1]:5000",
        "+1.500000 [15 lua]|15|lua",
        "1.500000999 [0 unix:/run/a b] c.sock]|0|unix:/run/a b] c.sock",
        "1.500000 (db 9)|9|''",
        "1.500000|0|''"
      })
  void parsesEveryPrefixFormat(String prefix, int database, String origin) {
    assertThat(RecordingMonitorListener.parse(prefix + " \"get\" \"k\"").commands)
        .containsExactly(
            new RecordingMonitorListener.ParsedCommand(
                1_500_000,
                database,
                origin,
                "GET",
                List.of("k"),
                List.of(KeyAccessType.READ_VALUE),
                4));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1.0 [0 a:1] \"SET\" \"k\" \"half a val|TRUNCATED",
        "1.0 [0 a:1] \"SET\" \"k\" \"\\x4|TRUNCATED",
        "1.0 [0 a:1] \"SET\" \"k\" \"\\q\"|BAD_QUOTING",
        "1.0 [0 a:1] \"GET\" \"ke2.0 [0 a:1] \"GET\" \"k\"|BAD_QUOTING",
        "lue\" \"EX\" \"60\"|NOT_MONITOR",
        "1.0 \\\"GET\\\" \\\"inside a value\\\"\"|NOT_MONITOR",
        "1.0 [70000 a:1] \"GET\" \"k\"|NOT_MONITOR"
      })
  void reportsMalformedLineOnceAndContinues(String line, String error) {
    RecordingMonitorListener parsedListener =
        RecordingMonitorListener.parse("OK\r\n\r\n" + line + "\r\n" + VALID_LINE);
    assertThat(parsedListener.otherLines).containsExactly("1 OK", "3 " + error);
    assertThat(parsedListener.commands)
        .extracting(RecordingMonitorListener.ParsedCommand::keys)
        .containsExactly(List.of("next"));
  }

  @ParameterizedTest
  @CsvSource({
    "LRANGE l 0 -1,READ_COLLECTION",
    "LRANGE l 0 9,READ",
    "ZRANGEBYSCORE z -inf +inf WITHSCORES,READ_COLLECTION",
    "ZRANGE z +inf -inf BYSCORE REV WITHSCORES LIMIT 0 5,READ",
    "XRANGE x - + COUNT 5,READ",
    "XREVRANGE x + -,READ_COLLECTION",
    "SORT l,READ_COLLECTION",
    "SORT l LIMIT 0 5 STORE d,READ_COLLECTION WRITE",
    "SUNIONSTORE d a b,WRITE READ READ",
    "COPY a d,READ WRITE",
    "GETDEL k,READ_VALUE_AND_WRITE",
    "DEL a b,DELETE DELETE",
    "UNLINK a,WRITE",
    "EVALSHA abc 1 k secret,DECLARED"
  })
  void classifiesAccessTypeOfEachKey(String call, String accesses) {
    assertThat(RecordingMonitorListener.call((Object[]) call.split(" ")).accesses())
        .map(KeyAccessType::name)
        .containsExactly(accesses.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AUTH user secret",
        "HELLO 3 AUTH user secret",
        "PUBLISH channel secret",
        "SPUBLISH channel secret",
        "MODULE.NEW secret",
        "EVAL script 0 secret",
        "EVAL script 2 secret",
        "EVAL script -1 secret",
        "STRALGO LCS STRINGS keys secret LEN",
        "MEMORY DOCTOR secret",
        "MIGRATE host 1  0 5 AUTH2 keys secret"
      })
  void doesNotTreatOtherArgumentsAsKeys(String call) {
    assertThat(RecordingMonitorListener.call((Object[]) call.split(" ")).keys()).isEmpty();
  }

  @Test
  void masksCommandRenamedToSecret() {
    assertThat(RecordingMonitorListener.call("b840fc02d524045429941cc15f59e41c").command())
        .isEqualTo("(OTHER)");
    assertThat(RecordingMonitorListener.call("cl.throttle").command()).isEqualTo("CL.THROTTLE");
  }

  @Test
  void skipsOversizedKeysButAcceptsOversizedValues() {
    String longest = "k".repeat(ArgumentBuffer.MAX_KEY_BYTES);
    RecordingMonitorListener parsedListener =
        RecordingMonitorListener.parse(
            String.join(
                "\n",
                PREFIX + "\"GET\" \"" + longest + "\"",
                PREFIX + "\"GET\" \"" + longest + "k\"",
                PREFIX + "\"SORT\" \"k\" \"BY\" \"" + longest + "k\"",
                PREFIX + "\"DEL\"" + " \"k\"".repeat(ArgumentBuffer.MAX_BUFFERED_INDEX + 1),
                PREFIX
                    + "\"RPUSH\" \"l\""
                    + " \"v\"".repeat(ArgumentBuffer.MAX_BUFFERED_INDEX + 1)));
    assertThat(parsedListener.otherLines).containsExactly("2 OVER_LIMIT", "4 OVER_LIMIT");
    assertThat(parsedListener.commands)
        .extracting(RecordingMonitorListener.ParsedCommand::command)
        .containsExactly("GET", "SORT", "RPUSH");
  }

  @Test
  void allocatesNothingForLinesOrForValueOf512Megabytes() {
    long[] counters = new long[2];
    MonitorParser parser =
        new MonitorParser(
            CommandTable.createWithBuiltIns(),
            new MonitorListener() {
              @Override
              public void onCommand(CommandEvent event) {
                counters[0]++;
                counters[1] = event.getRequestBytes();
              }

              @Override
              public void onPlainLine(long line, String text) {}

              @Override
              public void onUnreadableLine(long line, LineError error) {}
            });
    byte[] line = VALID_LINE.getBytes(UTF_8);
    byte[] start = (PREFIX + "\"SET\" \"k\" \"").getBytes(UTF_8);
    byte[] value = "v".repeat(1 << 20).getBytes(UTF_8);
    parser.feed(line, 0, line.length);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int index = 0; index < 200_000; index++) {
      parser.feed(line, 0, line.length);
    }
    parser.feed(start, 0, start.length);
    for (int index = 0; index < 512; index++) {
      parser.feed(value, 0, value.length);
    }
    parser.feed(line, line.length - 2, line.length);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(200_000);
    assertThat(counters).containsExactly(200_002, (512 << 20) + 4);
  }

  @Test
  void rejectsLineOverLimit() {
    MonitorParser parser =
        new MonitorParser(CommandTable.createWithBuiltIns(), new RecordingMonitorListener());
    byte[] start = (PREFIX + "\"SET\" \"k\" \"").getBytes(UTF_8);
    byte[] value = "v".repeat(1 << 20).getBytes(UTF_8);
    parser.feed(start, 0, start.length);
    assertThatThrownBy(
            () -> {
              for (long fedBytes = 0;
                  fedBytes <= MonitorParser.MAX_LINE_BYTES;
                  fedBytes += value.length) {
                parser.feed(value, 0, value.length);
              }
            })
        .isInstanceOf(BadInputException.class)
        .hasMessage("Line 1 is longer than the limit of 4 GiB.");
  }
}
