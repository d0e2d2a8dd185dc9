package dev.skewscope.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.cli.bench.ApplicationLoad.LoadResult;
import dev.skewscope.cli.bench.ApplicationLoad.PairedResult;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.UnitFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Measures the impact of an audit and of comparable tools on an application, simulated by {@code
 * redis-benchmark}.
 */
final class ApplicationImpactBench {
  /** One pair varies by about 10% on a shared machine, so many short rounds are used. */
  private static final int ROUNDS = 15;

  /** A program, and how long it runs before the measurement starts. */
  private record Tool(String name, int warmupSeconds, List<String> commandLine) {}

  private final TestEnvironment env;
  private final TestServer node;
  private final ApplicationLoad load;

  private ApplicationImpactBench(TestEnvironment env) {
    this.env = env;
    node = env.startServer();
    load = new ApplicationLoad(env, node);
  }

  static void run(TestEnvironment env) {
    new ApplicationImpactBench(env).measure();
    measureLongestCommand(env);
  }

  /** Reads the server's slow log after an audit that includes a hash of 10 million fields. */
  private static void measureLongestCommand(TestEnvironment env) {
    TestServer node = env.startServer("--slowlog-max-len", "100000");
    node.load(BenchData.generateMixedTypes(200_000));
    node.load(
        IntStream.range(0, 10_000)
            .mapToObj(batch ->
                Stream.<Object>concat(
                        Stream.of("HSET", "huge"),
                        IntStream.range(1000 * batch, 1000 * (batch + 1))
                            .boxed()
                            .flatMap(field -> Stream.of("field" + field, field)))
                    .toList()));
    node.call("CONFIG", "SET", "slowlog-log-slower-than", "100");
    node.call("SLOWLOG", "RESET");
    Timing.measureOnce(
        env, Timing.createSkewscopeCommand(env, "audit", node.getUri(), "--observe", "2s"));
    List<?> longest =
        ((List<?>) node.call("SLOWLOG", "GET", 100_000))
            .stream()
                .map(entry -> (List<?>) entry)
                .filter(entry -> decodeString(entry.get(5)).equals("skewscope"))
                .max(Comparator.comparingLong(entry -> (Long) entry.get(2)))
                .orElseThrow();
    System.out.printf(
        Locale.ROOT,
        "%nBeside a hash of 10 million fields, the longest command was %s, at %.1f ms.%n",
        decodeString(((List<?>) longest.get(3)).get(0)),
        (Long) longest.get(2) / 1e3);
  }

  private static String decodeString(Object reply) {
    return new String((byte[]) reply, UTF_8);
  }

  private void measure() {
    node.load(BenchData.generateMixedTypes(3_000_000));
    double maxOpsPerSecond = load.measureOpsPerSecond(50);
    int clientCount = load.findHalfLoadClientCount(maxOpsPerSecond);
    List<Tool> tools =
        List.of(
            new Tool("`skewscope audit`, scanning", 2, createAuditCommand("0s")),
            new Tool("`skewscope audit`, scanning", 10, createAuditCommand("0s")),
            new Tool("`skewscope audit`, observing", 2, createAuditCommand("1m")),
            new Tool("`redis-cli --memkeys`", 2, createMemkeysLoopCommand()),
            new Tool(
                "`redis-cli --memkeys --count 1000`",
                2,
                createMemkeysLoopCommand("--count", "1000")),
            new Tool(
                "`redis-cli monitor`",
                2,
                Timing.createRedisToolCommand("redis-cli", "-p", node.getPort(), "monitor")));
    int requestCount = (int) (maxOpsPerSecond / 2);
    Map<Tool, List<PairedResult>> results = new LinkedHashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (Tool tool : tools) {
        results
            .computeIfAbsent(tool, _ -> new ArrayList<>())
            .add(
                new PairedResult(
                    load.runLoad(clientCount, requestCount),
                    measureWithTool(tool, clientCount, requestCount)));
      }
    }
    List<LoadResult> baseline =
        results.values().stream().flatMap(List::stream).map(PairedResult::baseline).toList();
    System.out.printf(
        Locale.ROOT,
        "%nAlone, %d connections make %s ops/s with a p99 of %.2f ms; 50 make %s.%n%n| Beside them | After | Throughput lost | Added to p99 |%n|---|--:|--:|--:|%n",
        clientCount,
        UnitFormat.formatCount(ApplicationLoad.computeMedian(baseline, LoadResult::opsPerSecond)),
        ApplicationLoad.computeMedian(baseline, LoadResult::p99Millis),
        UnitFormat.formatCount(maxOpsPerSecond));
    results.forEach((tool, pairs) ->
        System.out.printf(
            Locale.ROOT,
            "| %s | %d s | %s | %.2f ms |%n",
            tool.name(),
            tool.warmupSeconds(),
            UnitFormat.formatPercent(
                ApplicationLoad.computeMedian(pairs, PairedResult::getThroughputLoss)),
            ApplicationLoad.computeMedian(pairs, PairedResult::getAddedLatencyMillis)));
  }

  private List<String> createAuditCommand(String observe) {
    return Timing.createSkewscopeCommand(env, "audit", node.getUri(), "--observe", observe);
  }

  /** Loops, since one unthrottled pass would end before the load does. */
  private List<String> createMemkeysLoopCommand(String... options) {
    List<String> commandLine =
        new ArrayList<>(List.of("sh", "-c", "while \"$@\"; do :; done", "sh"));
    commandLine.addAll(
        Timing.createRedisToolCommand("redis-cli", "-p", node.getPort(), "--memkeys"));
    commandLine.addAll(List.of(options));
    return commandLine;
  }

  private LoadResult measureWithTool(Tool tool, int clientCount, int requestCount) {
    // The tool must find the node serving, and be past its own start-up, when the measuring begins.
    Process warmupLoad =
        env.startProcess(
            env.getDirectory().resolve("earlier"),
            load.createBenchmarkCommand(clientCount, 100 * requestCount));
    Process toolProcess = env.startProcess(Path.of("/dev/null"), tool.commandLine());
    long start = System.nanoTime();
    TestEnvironment.waitUntil(
        "the tool to get going", () -> System.nanoTime() - start > tool.warmupSeconds() * 1e9);
    warmupLoad.destroy();
    LoadResult measuredResult = load.runLoad(clientCount, requestCount);
    if (!toolProcess.isAlive()) {
      throw new IllegalStateException(tool.name() + " ended before the application did");
    }
    toolProcess.children().forEach(ProcessHandle::destroy);
    toolProcess.destroy();
    toolProcess.onExit().join();
    return measuredResult;
  }
}
