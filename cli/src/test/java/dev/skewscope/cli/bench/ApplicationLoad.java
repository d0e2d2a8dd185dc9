package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Simulates an application on {@code node} with {@code redis-benchmark}. */
record ApplicationLoad(TestEnvironment env, TestServer node) {
  record LoadResult(double opsPerSecond, double p99Millis) {}

  /** One run straight after the other, since a shared machine's speed drifts. */
  record PairedResult(LoadResult baseline, LoadResult withTool) {
    double getThroughputLoss() {
      return 1 - withTool.opsPerSecond() / baseline.opsPerSecond();
    }

    double getAddedLatencyMillis() {
      return withTool.p99Millis() - baseline.p99Millis();
    }
  }

  int findHalfLoadClientCount(double maxOpsPerSecond) {
    double previousOpsPerSecond = 0;
    for (int clientCount = 1; ; clientCount++) {
      double measured = measureOpsPerSecond(clientCount);
      if (measured >= maxOpsPerSecond / 2) {
        return clientCount > 1 && previousOpsPerSecond + measured > maxOpsPerSecond
            ? clientCount - 1
            : clientCount;
      }
      previousOpsPerSecond = measured;
    }
  }

  double measureOpsPerSecond(int clientCount) {
    return computeMedian(
        Stream.generate(() -> runLoad(clientCount, 50_000)).limit(3).toList(),
        LoadResult::opsPerSecond);
  }

  LoadResult runLoad(int clientCount, int requestCount) {
    Timing.measureOnce(env, createBenchmarkCommand(clientCount, requestCount));
    try {
      List<String> lines = Files.readAllLines(env.getDirectory().resolve("log"));
      String[] cells = lines.getLast().replace("\"", "").split(",");
      return new LoadResult(Double.parseDouble(cells[1]), Double.parseDouble(cells[6]));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> createBenchmarkCommand(int clientCount, int requestCount) {
    return Timing.createRedisToolCommand(
        "redis-benchmark",
        "-p",
        node.getPort(),
        "-t",
        "get",
        "-r",
        100_000,
        "-c",
        clientCount,
        "-n",
        requestCount,
        "--csv");
  }

  static <T> double computeMedian(List<T> runs, ToDoubleFunction<T> metric) {
    return runs.stream().mapToDouble(metric).sorted().toArray()[runs.size() / 2];
  }
}
