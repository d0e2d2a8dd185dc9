package dev.skewscope.cli.bench;

import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.reports.store.SnapshotFile;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** The commands that work from a snapshot, on one of a real cluster of 200 primaries. */
final class LargeClusterBench {
  private LargeClusterBench() {}

  static void run(TestEnvironment env) {
    Path snapshot = env.getDirectory().resolve("fleet.json.gz");
    try (TestEnvironment servers = new TestEnvironment()) {
      // A long timeout keeps the gossip of 200 nodes from taking both cores.
      TestDeployment cluster =
          servers.startCluster(
              IntStream.range(0, 200).mapToObj(node -> node % 25 == 0 ? 3 : 2).toList(),
              0,
              "--cluster-node-timeout",
              "120000");
      cluster.load(BenchData.generateMixedTypes(2_000_000));
      servers.startTraffic(
          cluster,
          IntStream.range(0, 50_000)
              .mapToObj(index -> command("TYPE", BenchData.getKeyName(index)))
              .toList(),
          10_000);
      Timing.measureOnce(
              env,
              Timing.createSkewscopeCommand(env, "collect", cluster.getUri(), "--observe", "5s"))
          .print("`collect --observe 5s`, 200 primaries with 2 million keys");
    }
    SnapshotFile.write(SnapshotFile.read(env.getDirectory().resolve("out")), snapshot);
    for (String command : List.of("analyze", "plan", "simulate")) {
      Timing.measureMedian(env, Timing.createSkewscopeCommand(env, command, snapshot))
          .print("`" + command + "`, 200 primaries");
    }
  }
}
