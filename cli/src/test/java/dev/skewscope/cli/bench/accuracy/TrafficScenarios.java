package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.cli.bench.accuracy.Scenario.degraded;
import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.collectors.testing.TestClient;
import dev.skewscope.collectors.testing.TestDeployment;
import dev.skewscope.collectors.testing.TestServer;
import java.util.List;
import java.util.stream.IntStream;

/** Incidents in which one node does too much work. */
final class TrafficScenarios {
  static final List<Scenario> ALL =
      List.of(
          degraded("ioredis-hot-key", "hot-key flags:all", TrafficScenarios::readFlagsPerRequest),
          degraded(
              "ioredis-no-pool",
              "connection-churn|overhead .*connection",
              TrafficScenarios::connectPerRequest),
          degraded(
              "ioredis-no-cluster-mode", "cluster-redirects", TrafficScenarios::ignoreRedirects),
          degraded("redisson-global-limiter", "partner-api", TrafficScenarios::shareOneRateLimiter),
          degraded("large-value-reads", "-key catalog:json", TrafficScenarios::readLargeValue),
          degraded(
              "large-values-in-pattern",
              "pattern cache:product:",
              TrafficScenarios::readLargeValuesOfOnePattern),
          degraded("hot-tenant", "hash-tag\\S* acme", TrafficScenarios::loadOneTenant),
          degraded("keys-command", "(?i)command keys", TrafficScenarios::listKeysPerRequest),
          degraded("set-intersection", "(?i)sinter|segment", TrafficScenarios::intersectLargeSets),
          degraded("slow-script", "script ", TrafficScenarios::runSlowScript),
          degraded("pubsub-fan-out", "channel presence", TrafficScenarios::subscribeOnOneNode),
          degraded("pinned-replica", "replica-read-skew", TrafficScenarios::readFromOneReplica));

  private TrafficScenarios() {}

  private static void readFlagsPerRequest(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("flags:all");
    context.startWorkload("ioredis.js", "feature-flags");
  }

  private static void connectPerRequest(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("ioredis.js", "connection-per-request");
  }

  private static void ignoreRedirects(ScenarioContext context) {
    context.expectNode(context.startCluster().getPrimary(0));
    context.startWorkload("ioredis.js", "no-cluster-support");
  }

  private static void shareOneRateLimiter(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("partner-api");
    context.startWorkload("RedissonApp.java", "global-limiter");
  }

  private static void readLargeValue(ScenarioContext context) {
    context.startCluster().call("SET", "catalog:json", "j".repeat(400_000));
    context.startRequests(
        context.expectOwner("catalog:json"), 25, _ -> command("GET", "catalog:json"));
  }

  /** The pattern's mean size does not explain the output, and a script has most of the CPU time. */
  private static void readLargeValuesOfOnePattern(ScenarioContext context) {
    TestDeployment cluster = context.startCluster();
    TestServer node = context.expectOwner("pricing");
    List<String> keys =
        IntStream.range(10_000, 11_000)
            .mapToObj(index -> "cache:product:" + index)
            .filter(key -> cluster.findOwner(key) == node)
            .limit(60)
            .toList();
    context.load(keys.size(), index -> command("SET", keys.get(index), "p".repeat(60_000)));
    context.startRequests(node, 250, index -> command("GET", keys.get(index % keys.size())));
    context.startRequests(node, 10, _ -> command("EVAL", "for i = 1, 300000 do end", 1, "pricing"));
  }

  private static void loadOneTenant(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("acme");
    context.startTraffic(900, 900, index -> command("INCR", "usage:{acme}:" + index));
  }

  private static void listKeysPerRequest(ScenarioContext context) {
    TestServer node = context.startStandalone();
    context.load(30_000, index -> command("SET", "token:" + index, "t"));
    context.startRequests(node, 5, index -> command("KEYS", "token:" + index + ":*"));
  }

  private static void intersectLargeSets(ScenarioContext context) {
    context.startCluster();
    context.load(60_000, index -> command("SADD", "{segment}:" + index % 2, "user" + index / 2));
    context.startRequests(
        context.expectOwner("segment"),
        25,
        _ -> command("SINTERSTORE", "{segment}:both", "{segment}:0", "{segment}:1"));
  }

  private static void runSlowScript(ScenarioContext context) {
    context.startCluster();
    String script =
        "local sum = 0 for i = 1, 1500000 do sum = sum + i % 7 end return redis.call('GET', KEYS[1])";
    context.startRequests(
        context.expectOwner("pricing"), 15, _ -> command("EVAL", script, 1, "pricing"));
  }

  private static void subscribeOnOneNode(ScenarioContext context) {
    TestDeployment cluster = context.startCluster();
    TestServer node = context.expectNode(cluster.getPrimary(2));
    for (int index = 0; index < 25; index++) {
      TestClient subscriber = context.env.openClient(node);
      subscriber.call("SUBSCRIBE", "presence");
      context.schedule(50, subscriber::readReply);
    }
    context.startRequests(
        cluster.getPrimary(0), 40, _ -> command("PUBLISH", "presence", "p".repeat(3_000)));
  }

  private static void readFromOneReplica(ScenarioContext context) {
    TestServer primary = context.startStandalone();
    context.env.startReplica(primary);
    TestServer replica = context.expectNode(context.env.startReplica(primary));
    context.startRequests(replica, 800, index -> command("GET", "cache:product:" + index % 3_000));
  }
}
