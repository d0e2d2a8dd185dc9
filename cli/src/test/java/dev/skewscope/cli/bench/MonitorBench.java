package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Benchmarks MONITOR analysis: of a file, compared with awk, and live on a saturated node. */
final class MonitorBench {
  private MonitorBench() {}

  static void runCaptures(TestEnvironment env) {
    compareWithAwk(env, "`monitor`, 3 million lines, 1 million keys", 3_000_000, 1_000_000, 40);
    compareWithAwk(
        env,
        "`monitor`, 3 million short lines of GET, HSET and MGET",
        MonitorBench::writeShortLines);
    compareWithAwk(env, "`monitor`, 10 million lines, 10 million keys", 10_000_000, 10_000_000, 40);
    compareWithAwk(
        env, "`monitor`, 1 million lines, 1,000 keys, 2 KB values", 1_000_000, 1000, 2000);
    compareWithAwk(env, "`monitor`, 100,000 lines, 30,000 keys", 100_000, 30_000, 40);
  }

  static void runLive(TestEnvironment env) {
    TestServer node = env.startServer();
    Process load =
        env.startProcess(
            env.getDirectory().resolve("load"),
            Timing.createRedisToolCommand(
                "redis-benchmark",
                "-p",
                node.getPort(),
                "-t",
                "set",
                "-r",
                1_000_000,
                "-P",
                32,
                "-n",
                100_000_000,
                "-q"));
    TestEnvironment.waitUntil(
        "the load to start", () -> node.readInfoField("total_commands_processed") > 3_000_000);
    Timing timing =
        Timing.measureOnce(
            env,
            Timing.createSkewscopeCommand(
                env, "audit", node.getUri(), "--no-scan", "--observe", "5s"));
    long queued = node.readInfoField("client_recent_max_output_buffer");
    load.destroy();
    NodeSnapshot collectedNode =
        SnapshotFile.read(env.getDirectory().resolve("out")).nodes().get(0);
    timing.print(
        "Live MONITOR of a node saturated at %s ops/s: read %s lines/s while attached, with at most %s queued"
            .formatted(
                UnitFormat.formatCount(collectedNode.activity().getOpsPerSecond()),
                UnitFormat.formatCount(
                    collectedNode.traffic().commands() / collectedNode.traffic().seconds()),
                UnitFormat.formatBytes(queued)));
  }

  private static void compareWithAwk(
      TestEnvironment env, String label, int lineCount, int keyCount, int valueBytes) {
    compareWithAwk(
        env, label, file -> writeCapture(file, lineCount, keyCount, "v".repeat(valueBytes)));
  }

  private static void compareWithAwk(
      TestEnvironment env, String label, Consumer<Path> captureWriter) {
    Path file = env.getDirectory().resolve("capture.txt");
    captureWriter.accept(file);
    List<Timing> timings =
        Timing.measureInterleaved(
            env,
            List.of(
                Timing.createSkewscopeCommand(env, "monitor", file),
                Timing.toCommandLine(TestEnvironment.findExecutable("mawk"), "{k[$5]++}", file)));
    timings
        .get(0)
        .print(
            label,
            "`mawk '{k[$5]++}'` (" + UnitFormat.formatBytes(timings.get(1).peakBytes()) + ")",
            timings.get(1).seconds());
  }

  static void writeShortLines(Path file) {
    SplittableRandom random = new SplittableRandom(1);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      for (int line = 0; line < 3_000_000; line++) {
        int id = random.nextInt(200_000);
        String call =
            switch (random.nextInt(10)) {
              case 0, 1 -> "\"HSET\" \"cart:" + id + "\" \"f\" \"1\"";
              case 2 -> "\"MGET\" \"item:" + id + "\" \"item:" + (id + 1) + "\"";
              default -> "\"GET\" \"user:" + id + "\"";
            };
        String micros = Integer.toString(1_000_000 + line % 50_000 * 20).substring(1);
        out.write(
            (1_772_445_600 + line / 50_000)
                + "."
                + micros
                + " [0 10.0.3."
                + random.nextInt(40)
                + ":40000] "
                + call
                + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every key once, and the other lines mostly for a few popular keys. */
  private static void writeCapture(Path file, int lineCount, int keyCount, String value) {
    SplittableRandom random = new SplittableRandom(1);
    long micros = 1_772_445_600_000_000L;
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      out.write("OK\n");
      for (int line = 0; line < lineCount; line++) {
        micros += random.nextInt(40);
        int linesPerKey = lineCount / keyCount;
        String key =
            BenchData.getKeyName(
                line % linesPerKey == 0
                    ? line / linesPerKey % keyCount
                    : (int) (keyCount * Math.pow(random.nextDouble(), 6)));
        String call =
            switch (random.nextInt(10)) {
              case 0, 1 -> "\"SET\" \"" + key + "\" \"" + value + "\" \"EX\" \"60\"";
              case 2 -> "\"hget\" \"" + key + "\" \"name\"";
              case 3 -> "\"EXPIRE\" \"" + key + "\" \"3600\"";
              default -> "\"GET\" \"" + key + "\"";
            };
        out.write(
            micros / 1_000_000
                + "."
                + Long.toString(1_000_000 + micros % 1_000_000).substring(1)
                + " [0 10.0.3."
                + random.nextInt(40)
                + ":"
                + (40_000 + random.nextInt(50))
                + "] "
                + call
                + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
