package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.cli.bench.accuracy.Scenario.healthy;
import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestServer;
import java.util.List;

/** Deployments without a fault, most of which resemble an incident in one metric. */
final class HealthyScenarios {
  static final List<Scenario> ALL =
      List.of(
          healthy("even-cluster", HealthyScenarios::startEvenCluster),
          healthy("cluster-with-replicas", HealthyScenarios::startReplicatedCluster),
          healthy("bullmq-steady", HealthyScenarios::processBullMqJobs),
          healthy("bullmq-standalone", HealthyScenarios::processBullMqJobsOnOneServer),
          healthy("ioredis-cache", HealthyScenarios::readThroughCache),
          healthy("sidekiq-steady", HealthyScenarios::processSidekiqJobs),
          healthy("celery-steady", HealthyScenarios::processCeleryTasks),
          healthy("redisson-locks", HealthyScenarios::lockEachOrder),
          healthy("full-lru-cache", HealthyScenarios::evictEvenly),
          healthy("full-volatile-cache", HealthyScenarios::evictExpiringKeys),
          healthy("rate-limiter", HealthyScenarios::limitEachUser),
          healthy("per-user-tags", HealthyScenarios::tagEachUser),
          healthy("weighted-nodes", HealthyScenarios::sizeNodesBySlots),
          healthy("balanced-replicas", HealthyScenarios::readFromAllReplicas),
          healthy("incremental-scan", HealthyScenarios::scanInBackground),
          healthy("large-connection-pool", HealthyScenarios::openConnectionPool),
          healthy("paged-leaderboard", HealthyScenarios::readLeaderboardPages));

  private HealthyScenarios() {}

  private static void startEvenCluster(ScenarioContext context) {
    context.startCluster();
  }

  private static void startReplicatedCluster(ScenarioContext context) {
    context.populate(context.env.startCluster(List.of(1, 1, 1), 1), 9_000);
  }

  private static void processBullMqJobs(ScenarioContext context) {
    context.startCluster();
    context.startWorkload("bullmq.js", "steady");
  }

  private static void processBullMqJobsOnOneServer(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("bullmq.js", "steady");
  }

  private static void readThroughCache(ScenarioContext context) {
    context.startCluster();
    context.startWorkload("ioredis.js", "cache-aside");
  }

  private static void processSidekiqJobs(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("sidekiq_app.rb", "steady");
  }

  private static void processCeleryTasks(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("celery_app.py", "steady");
  }

  private static void lockEachOrder(ScenarioContext context) {
    context.startCluster();
    context.startWorkload("RedissonApp.java", "locks");
  }

  private static void evictEvenly(ScenarioContext context) {
    context.startCluster("--maxmemory", "12mb", "--maxmemory-policy", "allkeys-lru");
    context.load(24_000, index -> command("SET", "thumb:" + index, "t".repeat(1_200)));
    context.startTraffic(
        300, 9_000, index -> command("SET", "thumb:" + (24_000 + index), "t".repeat(1_200)));
  }

  private static void evictExpiringKeys(ScenarioContext context) {
    context.startStandalone("--maxmemory", "16mb", "--maxmemory-policy", "volatile-lru");
    context.load(16_000, index -> command("SET", "thumb:" + index, "t".repeat(1_200), "EX", 600));
    context.startTraffic(
        100,
        3_000,
        index -> command("SET", "thumb:" + (16_000 + index), "t".repeat(1_200), "EX", 600));
  }

  private static void limitEachUser(ScenarioContext context) {
    context.startCluster();
    context.startTraffic(900, 20_000, index -> command("SET", "quota:" + index, 1, "PX", 800));
  }

  private static void tagEachUser(ScenarioContext context) {
    context.startCluster();
    context.load(
        15_000,
        index -> command("SET", "inbox:{user" + index / 5 + "}:" + index % 5, "m".repeat(500)));
  }

  private static void sizeNodesBySlots(ScenarioContext context) {
    TestDeployment cluster =
        context.populate(context.env.startCluster(List.of(2, 1, 1), 0), 40_000);
    for (int index = 0; index < 3; index++) {
      cluster.getPrimary(index).call("CONFIG", "SET", "maxmemory", index == 0 ? "64mb" : "32mb");
    }
  }

  private static void readFromAllReplicas(ScenarioContext context) {
    TestServer primary = context.startStandalone();
    for (int rate : List.of(300, 400)) {
      context.startRequests(
          context.env.startReplica(primary),
          rate,
          index -> command("GET", "cache:product:" + index % 3_000));
    }
  }

  private static void scanInBackground(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.startRequests(
        node, 20, index -> command("SCAN", index, "MATCH", "session:*", "COUNT", 100));
  }

  private static void openConnectionPool(ScenarioContext context) {
    TestServer node = context.startStandalone("--maxclients", "600");
    for (int index = 0; index < 300; index++) {
      context.env.openClient(node).call("PING");
    }
  }

  private static void readLeaderboardPages(ScenarioContext context) {
    context.startCluster();
    context.load(20_000, index -> command("ZADD", "ranking", index, "player" + index));
    context.startTraffic(20, 1, _ -> command("ZREVRANGE", "ranking", 0, 9));
  }
}
