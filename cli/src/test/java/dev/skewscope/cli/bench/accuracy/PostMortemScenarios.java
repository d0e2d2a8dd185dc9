package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.cli.bench.accuracy.Scenario.degraded;
import static dev.skewscope.cli.bench.accuracy.Scenario.outage;
import static dev.skewscope.cli.bench.accuracy.ScenarioContext.setFullness;
import static dev.skewscope.collectors.testing.TestClient.command;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestServer;
import java.util.List;
import java.util.stream.IntStream;

/** Small reproductions of public incident reports. Key names and sizes are invented. */
final class PostMortemScenarios {
  static final List<Scenario> ALL =
      List.of(
          degraded(
                  "scan-invalidation",
                  "(?i)(command|dangerous-command) scan",
                  PostMortemScenarios::invalidateWithScan)
              .withSource("https://gitlab.com/gitlab-com/gl-infra/production/issues/1617"),
          outage("completed-jobs-oom", "bull:", PostMortemScenarios::retainCompletedJobs)
              .withSource("https://status.yasoon.com/incidents/qf0378tbk81x"),
          outage("deferred-jobs-oom", "\\bschedule\\b", PostMortemScenarios::deferSidekiqJobs)
              .withSource("https://gitlab.com/gitlab-com/gl-infra/production/-/work_items/22103"),
          degraded(
                  "expiring-keys-growth",
                  "cache:fragment:",
                  PostMortemScenarios::accumulateExpiringKeys)
              .withSource("https://gitlab.com/gitlab-com/infrastructure/issues/3761"),
          outage("debug-records-oom", "debug:", PostMortemScenarios::storeDebugRecords)
              .withSource("https://status.fury.co/incidents/pqwknx0p4n4n"),
          outage("other-database-oom", "site:", PostMortemScenarios::fillOtherDatabases)
              .withSource("https://status.cloudcannon.com/incidents/mjyt5cv6gzq4"),
          degraded("large-cache-key", "execution-graph", PostMortemScenarios::growOneCacheKey)
              .withSource("https://status.harness.io/incidents/0hfcp1z136h8"),
          degraded(
                  "connection-leak",
                  "(?i)connections|maxclients",
                  PostMortemScenarios::leakConnections)
              .withSource(
                  "https://transloadit.com/blog/2025/09/us-east-redis-connection-exhaustion-post-mortem"),
          outage(
                  "maxclients-reached",
                  "(?i)max number of clients|maxclients|new connections",
                  PostMortemScenarios::exhaustConnections)
              .withSource(
                  "https://wikitech.wikimedia.org/wiki/Incidents/2024-04-28_WMCS_Toolforge_Redis_refusing_connections"),
          outage("writes-after-failover", "READONLY", PostMortemScenarios::writeToDemotedPrimary)
              .withSource("https://buildkitestatus.com/incidents/7v72j67hz899"),
          degraded(
                  "cluster-slots-on-seed",
                  "(?i)command cluster.slots",
                  PostMortemScenarios::refreshSlotsFromOneSeed)
              .withSource("https://github.com/redis/redis/issues/5574"),
          degraded(
                  "hgetall-activity-hash",
                  "activity:log",
                  PostMortemScenarios::readWholeActivityHash)
              .withSource("https://tools.yiteai.com/fr/books/redis/ch43"));

  private PostMortemScenarios() {}

  /** Each cache invalidation iterates over the whole keyspace with SCAN MATCH. */
  private static void invalidateWithScan(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.load(40_000, index -> command("SET", "cache:view:" + index, "v"));
    TestClient client = context.env.openClient(node);
    context.schedule(
        20,
        () -> {
          String cursor = "0";
          do {
            var page =
                (List<?>) client.call("SCAN", cursor, "MATCH", "cache:issues:7:*", "COUNT", 1000);
            cursor = new String((byte[]) page.getFirst(), UTF_8);
          } while (!cursor.equals("0"));
        });
  }

  /** A queue lacks the option that deletes completed jobs. BullMQ represents the queue library. */
  private static void retainCompletedJobs(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.startWorkload("bullmq.js", "retain-completed");
    context.exhaustMemory(node);
  }

  /** Deferred Sidekiq jobs accumulate. maxmemory represents the memory of the host. */
  private static void deferSidekiqJobs(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.startWorkload("sidekiq_app.rb", "deferred");
    context.exhaustMemory(node);
  }

  /** Keys with a long TTL accumulate, and nothing evicts them. The audit precedes the crash. */
  private static void accumulateExpiringKeys(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.load(
        10_000,
        index -> command("SET", "cache:fragment:" + index, "f".repeat(1_500), "EX", 1_209_600));
    setFullness(node, 0.96);
  }

  /** Debug tracking on a frequent code path fills a store that does not evict. */
  private static void storeDebugRecords(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.load(
        12_000, index -> command("RPUSH", "debug:state:" + index % 3_000, "d".repeat(1_200)));
    context.exhaustMemory(node);
  }

  /** Large values in databases other than 0 never expire. */
  private static void fillOtherDatabases(ScenarioContext context) {
    TestServer node = context.startStandalone();
    TestClient client = context.env.openClient(node);
    for (int database : List.of(3, 5)) {
      client.call("SELECT", database);
      client.sendPipeline(
          IntStream.range(0, 200)
              .mapToObj(index -> command("SET", "site:" + index + ":files", "s".repeat(40_000))));
    }
    context.exhaustMemory(node);
  }

  /** One cache key causes a high memory alert. */
  private static void growOneCacheKey(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.getDeployment().createBigHash("execution-graph", 8_000, 3_000);
    setFullness(node, 0.92);
  }

  /** An endpoint does not close its connections. The audit runs just below maxclients. */
  private static void leakConnections(ScenarioContext context) {
    TestServer node = context.startStandalone("--maxclients", "400");
    for (int index = 0; index < 380; index++) {
      context.env.openClient(node).call("CLIENT", "SETNAME", "internal-api");
    }
  }

  /** The server rejects every new connection, including the operator's. */
  private static void exhaustConnections(ScenarioContext context) {
    TestServer node = context.startStandalone();
    for (int index = 0; index < 50; index++) {
      context.env.openClient(node).call("PING");
    }
    node.call("CONFIG", "SET", "maxclients", node.readInfoField("connected_clients"));
  }

  /** After a failover, the application does not switch to the new primary. */
  private static void writeToDemotedPrimary(ScenarioContext context) {
    TestServer oldPrimary = context.expectNode(context.startStandalone());
    TestServer newPrimary = context.env.startReplica(oldPrimary);
    newPrimary.call("REPLICAOF", "NO", "ONE");
    oldPrimary.call("REPLICAOF", "127.0.0.1", newPrimary.getPort());
    oldPrimary.waitForSync(newPrimary);
    context.startWrites(oldPrimary);
  }

  /** Every client requests the slot map from the same seed node. */
  private static void refreshSlotsFromOneSeed(ScenarioContext context) {
    TestServer seed = context.expectNode(context.startCluster().getPrimary(0));
    context.startRequests(seed, 1_000, _ -> command("CLUSTER", "SLOTS"));
  }

  /** All activity records are fields of one hash, which is read with HGETALL. */
  private static void readWholeActivityHash(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.getDeployment().createBigHash("activity:log", 70_000, 30);
    context.startRequests(node, 2, _ -> command("HGETALL", "activity:log"));
  }
}
