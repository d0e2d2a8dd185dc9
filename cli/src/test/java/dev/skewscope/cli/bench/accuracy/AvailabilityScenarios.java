package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.cli.bench.accuracy.Scenario.outage;
import static dev.skewscope.collectors.testing.TestEnvironment.waitUntil;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestServer;
import java.util.List;

/** Incidents in which a node or its replication fails. */
final class AvailabilityScenarios {
  static final List<Scenario> ALL =
      List.of(
          outage("unassigned-slots", "cluster-health", AvailabilityScenarios::unassignSlots),
          outage("lost-replica", "NOREPLICAS", AvailabilityScenarios::killRequiredReplica),
          outage("failed-save", "MISCONF", AvailabilityScenarios::failBackgroundSave));

  private AvailabilityScenarios() {}

  private static void unassignSlots(ScenarioContext context) {
    TestDeployment cluster = context.startCluster("--cluster-require-full-coverage", "no");
    cluster.getNodes().forEach(node -> node.call("CLUSTER", "DELSLOTS", 100, 101, 102));
  }

  private static void killRequiredReplica(ScenarioContext context) {
    TestServer primary = context.startStandalone();
    TestServer replica = context.env.startReplica(primary);
    primary.call("CONFIG", "SET", "min-replicas-to-write", 1);
    replica.kill();
    context.startWrites(primary);
  }

  private static void failBackgroundSave(ScenarioContext context) {
    TestServer node = context.startStandalone("--save", "3600 1");
    // The final rename fails if the RDB path is a directory.
    node.getDirectory().resolve("dump.rdb").toFile().mkdir();
    node.call("BGSAVE");
    waitUntil("BGSAVE to fail", () -> node.readInfo().get("rdb_last_bgsave_status").equals("err"));
    context.startWrites(node);
  }
}
