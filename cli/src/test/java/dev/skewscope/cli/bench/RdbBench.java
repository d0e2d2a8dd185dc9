package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestServer;
import dev.skewscope.model.text.UnitFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Benchmarks the analysis and the key export of RDB files. */
final class RdbBench {
  private static final int ELEMENT_BYTES = 1000;

  private RdbBench() {}

  static void run(TestEnvironment env) {
    run(env, 8_000_000, 1_000_000_000);
  }

  static void run(TestEnvironment env, int keyCount, int largeKeyBytes) {
    Path dump = saveDump(env.startServer(), BenchData.generateMixedTypes(keyCount));
    String launcher = System.getenv("SKEWSCOPE_BUNDLE");
    List<Timing> timings =
        Timing.measureInterleaved(
            env,
            List.of(
                Timing.createSkewscopeCommand(env, "audit", dump),
                Timing.createRedisToolCommand("redis-check-rdb", dump),
                Timing.toCommandLine(
                    "sh", "-c", "exec \"$0\" keys \"$1\" >/dev/null", launcher, dump)));
    timings.get(0).print(formatLabel(keyCount), "`redis-check-rdb`", timings.get(1).seconds());
    timings.get(2).print("`keys` on that dump", "that `audit`", timings.get(0).seconds());

    // The peak memory of these rows shows whether it grows with the key count or the key size.
    int smallKeyCount = keyCount / 8;
    measureAudit(
        env,
        formatLabel(smallKeyCount),
        saveDump(env.startServer(), BenchData.generateMixedTypes(smallKeyCount)));
    measureAudit(
        env,
        "`audit` of a dump, one list of " + largeKeyBytes / 1_000_000 + " MB",
        saveLargeKeyDump(env.startServer(), largeKeyBytes));
  }

  private static void measureAudit(TestEnvironment env, String label, Path dump) {
    List<Timing> timings =
        Timing.measureInterleaved(
            env,
            List.of(
                Timing.createSkewscopeCommand(env, "audit", dump),
                Timing.createRedisToolCommand("redis-check-rdb", dump)));
    timings.get(0).print(label, "`redis-check-rdb`", timings.get(1).seconds());
  }

  private static Path saveLargeKeyDump(TestServer node, int keyBytes) {
    node.call("CONFIG", "SET", "rdbcompression", "no");
    List<Object> command = List.of("RPUSH", "queue:events", "v".repeat(ELEMENT_BYTES));
    return saveDump(node, Stream.generate(() -> command).limit(keyBytes / ELEMENT_BYTES));
  }

  private static Path saveDump(TestServer node, Stream<List<Object>> commands) {
    node.load(commands);
    node.call("SAVE");
    node.kill();
    return node.getDirectory().resolve("dump.rdb");
  }

  private static String formatLabel(int keyCount) {
    return "`audit` of a dump, " + UnitFormat.formatCount(keyCount, "mixed key");
  }
}
