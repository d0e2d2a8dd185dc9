package dev.skewscope.cli.bench;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/**
 * Rebalances a cluster of 600,000 keys whose first node has 1,800 slots more than its even share.
 */
final class ApplyBench {
  private static final List<Integer> SLOT_COUNTS = List.of(7_261, 4_561, 4_562);
  private static final int KEY_COUNT = 600_000;

  private ApplyBench() {}

  static void run(TestEnvironment env) {
    List<Timing> timings =
        Timing.measureInterleaved(
            List.of(
                () -> measureOnNewCluster(cluster -> createApplyCommand(env, cluster)),
                () ->
                    measureOnNewCluster(cluster ->
                        Timing.createRedisToolCommand(
                            "redis-cli",
                            "--cluster",
                            "rebalance",
                            cluster.getPrimary(0).getAddress()))));
    timings
        .getFirst()
        .print(
            "`apply` of about 1,800 slots, 600,000 keys",
            "`redis-cli --cluster rebalance`",
            timings.getLast().seconds());
  }

  private static List<String> createApplyCommand(TestEnvironment env, TestDeployment cluster) {
    Path outputDirectory = env.getDirectory().resolve("out");
    Timing.measureOnce(
        env, Timing.createSkewscopeCommand(env, "collect", cluster.getUri(), "--observe", "0s"));
    Timing.measureOnce(env, Timing.createSkewscopeCommand(env, "plan", outputDirectory));
    return Timing.toCommandLine(
        System.getenv("SKEWSCOPE_BUNDLE"), "apply", outputDirectory, "--yes");
  }

  private static Timing measureOnNewCluster(Function<TestDeployment, List<String>> createCommand) {
    try (TestEnvironment env = new TestEnvironment()) {
      TestDeployment cluster = env.startCluster(SLOT_COUNTS, 0);
      cluster.load(BenchData.generateStrings(0, KEY_COUNT));
      Timing timing = Timing.measureOnce(env, createCommand.apply(cluster));
      long keyCount = cluster.getPrimary(0).callForLong("DBSIZE");
      if (keyCount > 1.05 * KEY_COUNT / SLOT_COUNTS.size()) {
        throw new IllegalStateException("The first node still has " + keyCount + " keys.");
      }
      return timing;
    }
  }
}
