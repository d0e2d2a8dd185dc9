package dev.skewscope.cli.bench;

import dev.skewscope.cli.bench.ApplicationLoad.LoadResult;
import dev.skewscope.cli.bench.ApplicationLoad.PairedResult;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.UnitFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Compares the speed of a scan with {@code redis-cli --memkeys}, beside an application at half
 * load.
 */
final class BusyScanBench {
  private static final int ROUNDS = 7;
  private static final int WARMUP_SECONDS = 5;

  /** A tool's keys per second, and the median of what it costs the application. */
  private record ToolResult(double keysPerSecond, double throughputLoss, double addedP99Millis) {}

  private final TestEnvironment env;
  private final TestServer primary;
  private final ApplicationLoad load;
  private final int clientCount;
  private final int requestsPerRound;

  private BusyScanBench(TestEnvironment env, TestServer primary) {
    this.env = env;
    this.primary = primary;
    load = new ApplicationLoad(env, primary);
    double maxOpsPerSecond = load.measureOpsPerSecond(50);
    clientCount = load.findHalfLoadClientCount(maxOpsPerSecond);
    requestsPerRound = (int) (maxOpsPerSecond / 2);
  }

  static void runOnPrimary(TestEnvironment env) {
    TestServer primary = env.startServer();
    primary.load(BenchData.generateMixedTypes(1_500_000));
    var bench = new BusyScanBench(env, primary);
    ToolResult audit = bench.measureTool(bench.createAuditCommand());
    ToolResult peer = bench.measureTool(bench.createMemkeysCommand("--count", "100", "-i", "0.3"));
    printHeader("At half load, without a replica");
    printRow("`skewscope audit`", audit, peer);
    printRow("`--memkeys --count 100 -i 0.3`", peer, peer);
  }

  static void runWithReplica(TestEnvironment env) {
    int keyCount = 3_000_000;
    TestServer primary = env.startServer();
    primary.load(BenchData.generateStrings(0, keyCount));
    TestServer replica = env.startReplica(primary);
    var bench = new BusyScanBench(env, primary);
    ToolResult peer = bench.measureTool(bench.createMemkeysCommand());
    Process application = bench.startApplication();
    double seconds = Timing.measureOnce(env, bench.createAuditCommand()).seconds();
    application.destroy();
    if (replica.countCalls("memory") < keyCount) {
      throw new IllegalStateException("The audit did not scan the replica.");
    }
    printHeader("At half load, with a replica");
    System.out.printf(
        Locale.ROOT,
        "| `skewscope audit`, from start to exit | %s | %.2f | | |%n",
        UnitFormat.formatCount(keyCount / seconds),
        keyCount / seconds / peer.keysPerSecond());
    printRow("`--memkeys` on the primary", peer, peer);
  }

  /** Alternates runs of the application with the tool suspended and running. */
  private ToolResult measureTool(List<String> command) {
    Process application = startApplication();
    Process tool = env.startProcess(Path.of("/dev/null"), command);
    long warmupEnd = System.nanoTime() + WARMUP_SECONDS * 1_000_000_000L;
    TestEnvironment.waitUntil("the warm-up", () -> System.nanoTime() > warmupEnd);
    List<PairedResult> pairs = new ArrayList<>();
    long keyCount = 0;
    long nanos = 0;
    sendSignal(tool, "STOP");
    application.destroy();
    for (int round = 0; round < ROUNDS; round++) {
      LoadResult baseline = load.runLoad(clientCount, requestsPerRound);
      keyCount -= primary.countCalls("memory");
      nanos -= System.nanoTime();
      sendSignal(tool, "CONT");
      pairs.add(new PairedResult(baseline, load.runLoad(clientCount, requestsPerRound)));
      sendSignal(tool, "STOP");
      nanos += System.nanoTime();
      keyCount += primary.countCalls("memory");
    }
    tool.destroyForcibly().onExit().join();
    return new ToolResult(
        keyCount / (nanos / 1e9),
        ApplicationLoad.computeMedian(pairs, PairedResult::getThroughputLoss),
        ApplicationLoad.computeMedian(pairs, PairedResult::getAddedLatencyMillis));
  }

  /** Returns once the load shows in INFO, from which an audit without observation reads it. */
  private Process startApplication() {
    long callsBefore = primary.countCalls("get");
    Process application =
        env.startProcess(
            Path.of("/dev/null"), load.createBenchmarkCommand(clientCount, Integer.MAX_VALUE));
    TestEnvironment.waitUntil(
        "the application", () -> primary.countCalls("get") > callsBefore + requestsPerRound);
    return application;
  }

  /** Fails if {@code process} has exited, so that a finished scan is not measured. */
  private void sendSignal(Process process, String signal) {
    List<String> command =
        Timing.toCommandLine("sh", "-c", "kill -" + signal + " " + process.pid());
    if (env.startProcess(Path.of("/dev/null"), command).onExit().join().exitValue() != 0) {
      throw new IllegalStateException("The tool ended before the measurement did.");
    }
  }

  private List<String> createAuditCommand() {
    return Timing.createSkewscopeCommand(env, "audit", primary.getUri(), "--observe", "0s");
  }

  private List<String> createMemkeysCommand(String... options) {
    List<String> command =
        new ArrayList<>(
            Timing.createRedisToolCommand("redis-cli", "-p", primary.getPort(), "--memkeys"));
    command.addAll(List.of(options));
    return command;
  }

  private static void printHeader(String title) {
    System.out.printf(
        "%n| %s | Keys a second | Times the peer | Throughput lost | Added to p99 |%n|---|--:|--:|--:|--:|%n",
        title);
  }

  private static void printRow(String label, ToolResult result, ToolResult peer) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %.2f | %s | %.2f ms |%n",
        label,
        UnitFormat.formatCount(result.keysPerSecond()),
        result.keysPerSecond() / peer.keysPerSecond(),
        UnitFormat.formatPercent(result.throughputLoss()),
        result.addedP99Millis());
  }
}
