package dev.skewscope.cli.bench.accuracy;

import static dev.skewscope.cli.bench.accuracy.Scenario.degraded;
import static dev.skewscope.cli.bench.accuracy.Scenario.outage;
import static dev.skewscope.collectors.testing.TestClient.command;

import dev.skewscope.collectors.testing.TestServer;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Incidents in which one node uses too much memory. */
final class MemoryScenarios {
  static final List<Scenario> ALL =
      List.of(
          degraded("bullmq-backlog", "hash-tag\\S* mail", MemoryScenarios::stopBullMqWorkers),
          degraded("sidekiq-backlog", "big-key queue:default", MemoryScenarios::stopSidekiqWorkers),
          degraded("celery-backlog", "big-key celery", MemoryScenarios::stopCeleryWorkers),
          outage("celery-results-oom", "celery-task-meta-", MemoryScenarios::retainCeleryResults),
          degraded("redisson-map", "big-key customers", MemoryScenarios::fillRedissonMap),
          degraded("uneven-slots", "slot-count|slot-imbalance", MemoryScenarios::assignUnevenSlots),
          degraded("untrimmed-stream", "big-key events", MemoryScenarios::appendWithoutTrimming),
          degraded(
              "stalled-monitor",
              "client-buffer|monitor-memory-growth",
              MemoryScenarios::stallMonitorClient),
          degraded(
              "stalled-pipeline",
              "client-buffer|output-buffer-backlog",
              MemoryScenarios::stallPipelinedClient),
          degraded("script-cache", "overhead .*script", MemoryScenarios::loadGeneratedScripts));

  private MemoryScenarios() {}

  private static void stopBullMqWorkers(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("mail");
    context.startWorkload("bullmq.js", "backlog");
  }

  private static void stopSidekiqWorkers(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("sidekiq_app.rb", "backlog");
  }

  private static void stopCeleryWorkers(ScenarioContext context) {
    context.startStandalone();
    context.startWorkload("celery_app.py", "backlog");
  }

  private static void retainCeleryResults(ScenarioContext context) {
    TestServer node = context.startStandalone("--maxmemory-policy", "noeviction");
    context.startWorkload("celery_app.py", "retain-results");
    context.exhaustMemory(node);
  }

  private static void fillRedissonMap(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("customers");
    context.startWorkload("RedissonApp.java", "one-map");
  }

  private static void assignUnevenSlots(ScenarioContext context) {
    context.expectNode(
        context.populate(context.env.startCluster(List.of(3, 1, 1), 0), 45_000).getPrimary(0));
  }

  private static void appendWithoutTrimming(ScenarioContext context) {
    context.startCluster();
    context.expectOwner("events");
    context.load(20_000, _ -> command("XADD", "events", "*", "body", "e".repeat(800)));
  }

  private static void stallMonitorClient(ScenarioContext context) {
    context.startCluster();
    TestServer node = context.expectOwner("upload");
    context.env.openStalledMonitor(node);
    context.load(3_000, _ -> command("SET", "upload", "u".repeat(8_000)));
  }

  private static void stallPipelinedClient(ScenarioContext context) {
    context.startCluster();
    TestServer node = context.expectOwner("export");
    context.load(100, _ -> command("RPUSH", "export", "x".repeat(1_000)));
    context.env.openStalledClient(
        node, Collections.nCopies(300, command("LRANGE", "export", 0, -1)));
  }

  /** The application embeds its arguments in the source of each script. */
  private static void loadGeneratedScripts(ScenarioContext context) {
    TestServer node = context.expectNode(context.startCluster().getPrimary(1));
    node.load(
        IntStream.range(0, 4_000)
            .mapToObj(
                index -> command("SCRIPT", "LOAD", "return '" + index + "s".repeat(4_000) + "'")));
  }
}
