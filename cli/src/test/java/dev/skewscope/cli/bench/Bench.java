package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestEnvironment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Times skewscope and comparable tools as separate processes on generated data, and prints Markdown
 * tables.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Map<String, Consumer<TestEnvironment>> benchmarks = new LinkedHashMap<>();
    benchmarks.put("start", StartupBench::run);
    benchmarks.put("monitor", MonitorBench::runCaptures);
    benchmarks.put("pcap", PcapBench::run);
    benchmarks.put("mixed", ScanBench::runMixed);
    benchmarks.put("large", ScanBench::runLarge);
    benchmarks.put("cluster", ScanBench::runCluster);
    benchmarks.put("fleet", LargeClusterBench::run);
    benchmarks.put("rdb", RdbBench::run);
    benchmarks.put("live", MonitorBench::runLive);
    benchmarks.put("apply", ApplyBench::run);
    benchmarks.put("busy", BusyScanBench::runOnPrimary);
    benchmarks.put("replica", BusyScanBench::runWithReplica);
    benchmarks.put("harm", ApplicationImpactBench::run);
    List<String> selected =
        arguments.length == 0 ? List.copyOf(benchmarks.keySet()) : List.of(arguments);
    if (!benchmarks.keySet().containsAll(selected)) {
      System.err.println("The parts are: " + String.join(" ", benchmarks.keySet()));
      System.exit(2);
    }
    Timing.printHeader();
    for (String name : selected) {
      try (TestEnvironment env = new TestEnvironment()) {
        benchmarks.get(name).accept(env);
      }
    }
  }
}
