package dev.skewscope.collectors.rdb;

import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.collectors.source.CollectionContext;
import dev.skewscope.collectors.source.InputFile;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RdbSizeModelIT {
  private static final int KEYS_PER_PATTERN = 40;

  @AutoClose private final TestEnvironment env = new TestEnvironment();
  private final Random random = new Random(1);
  private final List<List<Object>> commands = new ArrayList<>();
  private final Map<String, Long> expectedLengths = new HashMap<>();

  @Test
  void matchesServerThatLoadsDump() {
    IntStream.range(0, KEYS_PER_PATTERN).forEach(this::addKeys);
    TestServer writer = env.startServer();
    writer.load(commands.stream());
    writer.call("SAVE");
    TestServer server = env.startServer("--dir", writer.getDirectory().toString());
    TestEnvironment.waitUntil("the dump to load", () -> server.readInfoField("loading") == 0);

    Map<String, long[]> sumsByPattern = new TreeMap<>();
    Map<String, Long> lengths = new HashMap<>();
    new RdbDump(new InputFile(writer.getDirectory().resolve("dump.rdb")), null)
        .readKeys(
            CollectionContext.createSilent("test"),
            false,
            key -> {
              String name =
                  new String(key.getNameBuffer(), key.getNameOffset(), key.getNameLength(), UTF_8);
              assertThat(key.getType()).isEqualTo(server.callForString("TYPE", name));
              lengths.put(name, key.getLength());
              long actual = server.callForLong("MEMORY", "USAGE", name, "SAMPLES", 0);
              for (String pattern : List.of("total", name.split(":")[0])) {
                long[] sums = sumsByPattern.computeIfAbsent(pattern, _ -> new long[2]);
                sums[0] += key.getBytes();
                sums[1] += actual;
              }
            });

    assertThat(lengths).isEqualTo(expectedLengths);
    SoftAssertions.assertSoftly(softly ->
        sumsByPattern.forEach((pattern, sums) ->
            softly
                .assertThat(sums[0])
                .as(pattern)
                .isCloseTo(sums[1], withinPercentage(pattern.equals("total") ? 2 : 5))));
  }

  private void addKeys(int index) {
    addString("integer", index, Long.toString(random.nextLong() >> random.nextInt(64)));
    addString("short", index, createText(44));
    addString("medium", index, createText(300));
    addString("long", index, createText(20_000));
    addString("expiring", index, createText(60), "EX", 9000);
    for (boolean isLarge : List.of(false, true)) {
      String size = isLarge ? "large" : "small";
      int count = isLarge ? 600 + random.nextInt(900) : 1 + random.nextInt(20);
      addCollection(
          "HSET",
          size,
          index,
          count,
          sequence -> List.of("f" + sequence, createText(isLarge ? 150 : 30)));
      addCollection("SADD", size, index, count, sequence -> List.of(sequence + createText(40)));
      addCollection(
          "ZADD", size, index, count, sequence -> List.of(sequence, sequence + createText(40)));
      addCollection("RPUSH", size, index, count, _ -> List.of(createText(60)));
      addStream(size + "stream", index, count / 3 + 1, false);
      addStream(size + "groups", index, count / 3 + 1, true);
    }
    addCollection(
        "SADD", "integers", index, 1 + random.nextInt(400), sequence -> List.of(sequence * 1000));
  }

  private void addString(String pattern, int index, String value, Object... options) {
    List<Object> arguments =
        new ArrayList<>(List.of("SET", createName(pattern, index, value.length()), value));
    arguments.addAll(List.of(options));
    commands.add(arguments);
  }

  private void addCollection(
      String commandName, String size, int index, int count, IntFunction<List<Object>> element) {
    List<Object> arguments =
        new ArrayList<>(List.of(commandName, createName(size + commandName, index, count)));
    IntStream.range(0, count).forEach(sequence -> arguments.addAll(element.apply(sequence)));
    commands.add(arguments);
  }

  private void addStream(String pattern, int index, int count, boolean hasGroup) {
    String name = createName(pattern, index, count);
    long millis = 1_800_000_000_000L;
    for (int entry = 0; entry < count; entry++) {
      millis += 1 + random.nextInt(500);
      commands.add(command("XADD", name, millis + "-0", "f", createText(60)));
    }
    if (hasGroup) {
      commands.add(command("XGROUP", "CREATE", name, "g", "0"));
      commands.add(
          command("XREADGROUP", "GROUP", "g", "c", "COUNT", count / 2 + 1, "STREAMS", name, ">"));
    }
  }

  private String createName(String pattern, int index, long length) {
    String name = pattern + ":" + index + createText(30);
    expectedLengths.put(name, length);
    return name;
  }

  private String createText(int maxLength) {
    return "x".repeat(1 + random.nextInt(maxLength));
  }
}
