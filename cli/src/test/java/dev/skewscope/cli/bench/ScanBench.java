package dev.skewscope.cli.bench;

import dev.skewscope.cli.CliResult;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.collectors.testing.TestProxy;
import dev.skewscope.collectors.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Benchmarks full and quick scans against {@code redis-cli --memkeys}. */
final class ScanBench {
  private static final String TUNED_MEMKEYS_LABEL = "`--memkeys --count 1000`";

  private ScanBench() {}

  static void runLarge(TestEnvironment env) {
    TestServer node = env.startServer();
    node.load(BenchData.generateStrings(0, 1_000_000));
    compareWithMemkeys(env, "Scan, 1 million keys", node.getUri(), node.getPort());
    node.load(BenchData.generateStrings(1_000_000, 10_000_000));
    List<Timing> fullTimings =
        compareWithMemkeys(env, "Scan, 10 million keys", node.getUri(), node.getPort());
    double exactBytes = readKeyBytes(env);
    fullTimings
        .get(0)
        .print(
            "The same",
            "`--memkeys`",
            Timing.measureOnce(env, createMemkeysCommand(node.getPort())).seconds());
    Timing quickTiming =
        Timing.measureMedian(env, createAuditCommand(env, node.getUri(), "--quick"));
    quickTiming.print(
        String.format(
            Locale.ROOT,
            "`--quick`, 10 million keys (bytes off by %.2f%%)",
            100 * Math.abs(readKeyBytes(env) / exactBytes - 1)),
        TUNED_MEMKEYS_LABEL,
        fullTimings.get(1).seconds());
  }

  static void runMixed(TestEnvironment env) {
    TestServer node = env.startServer();
    node.load(BenchData.generateMixedTypes(2_000_000));
    List<Timing> timings =
        Timing.measureInterleaved(
            List.of(
                Timing.createMeasurement(env, createAuditCommand(env, node.getUri())),
                () -> new Timing(BaselineScanLoop.measureSeconds(node), 0),
                Timing.createMeasurement(env, StartupBench.createSmallAuditCommand(env)),
                Timing.createMeasurement(
                    env, createMemkeysCommand(node.getPort(), "--count", "1000"))));
    Timing auditTiming = timings.get(0);
    double baselineSeconds = timings.get(1).seconds();
    double startupSeconds = timings.get(2).seconds();
    auditTiming.print(
        "Scan, 2 million keys of mixed types", TUNED_MEMKEYS_LABEL, timings.get(3).seconds());
    auditTiming.print(
        "The same",
        "`--memkeys`",
        Timing.measureOnce(env, createMemkeysCommand(node.getPort())).seconds());
    long before = node.readInfoField("total_commands_processed");
    Timing.measureOnce(env, createAuditCommand(env, node.getUri()));
    long midpointCommandCount = node.readInfoField("total_commands_processed");
    BaselineScanLoop.measureSeconds(node);
    double commands =
        (double) (midpointCommandCount - before)
            / (node.readInfoField("total_commands_processed") - midpointCommandCount);
    new Timing(auditTiming.seconds() - startupSeconds, auditTiming.peakBytes())
        .print(
            String.format(
                Locale.ROOT, "The same, less start-up (%.3f times the loop's commands)", commands),
            "bare loop",
            baselineSeconds);
    for (int millis : new int[] {1, 20}) {
      TestProxy proxy = env.startProxy(node).setDelay(Duration.ofMillis(millis));
      Timing.measureMedian(env, createAuditCommand(env, proxy.getUri()))
          .print(
              "The same over a link of " + millis + " ms",
              TUNED_MEMKEYS_LABEL,
              Timing.measureOnce(env, createMemkeysCommand(proxy.getPort(), "--count", "1000"))
                  .seconds());
    }
  }

  static void runCluster(TestEnvironment env) {
    TestDeployment cluster = env.startCluster();
    cluster.load(BenchData.generateMixedTypes(2_000_000));
    List<List<String>> commands =
        new ArrayList<>(List.of(createAuditCommand(env, cluster.getUri())));
    cluster
        .primaries()
        .forEach(node -> commands.add(createMemkeysCommand(node.getPort(), "--count", "1000")));
    List<Timing> timings = Timing.measureInterleaved(env, commands);
    timings
        .get(0)
        .print(
            "Scan, 2 million mixed keys on 3 primaries",
            TUNED_MEMKEYS_LABEL + " on each in turn",
            timings.stream().skip(1).mapToDouble(Timing::seconds).sum());
  }

  private static List<Timing> compareWithMemkeys(
      TestEnvironment env, String label, String target, int port) {
    List<Timing> timings =
        Timing.measureInterleaved(
            env,
            List.of(
                createAuditCommand(env, target), createMemkeysCommand(port, "--count", "1000")));
    timings.get(0).print(label, TUNED_MEMKEYS_LABEL, timings.get(1).seconds());
    return timings;
  }

  private static double readKeyBytes(TestEnvironment env) {
    return CliResult.readJson(env.getDirectory().resolve("out/report.json"))
        .at("/nodes/0/keyBytes")
        .asDouble();
  }

  private static List<String> createAuditCommand(
      TestEnvironment env, String target, String... options) {
    return Timing.createSkewscopeCommand(
        env,
        Stream.concat(Stream.of("audit", target, "--observe", "0s"), Stream.of(options)).toArray());
  }

  private static List<String> createMemkeysCommand(int port, String... options) {
    return Timing.createRedisToolCommand(
        "redis-cli",
        Stream.concat(Stream.of("-p", port, "--memkeys"), Stream.of(options)).toArray());
  }
}
