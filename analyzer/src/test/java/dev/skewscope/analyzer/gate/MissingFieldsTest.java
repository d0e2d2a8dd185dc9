package dev.skewscope.analyzer.gate;

import static dev.skewscope.analyzer.findings.RuleOutcome.FLAGGED;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.budget.Budget.LimitType;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that a server does not report is unknown to every rule, budget and report field. */
class MissingFieldsTest {
  private final SnapshotBuilder shards =
      SnapshotBuilder.newShards(1, 1, 1)
          .addDefaultData()
          .addDefaultTraffic()
          .configureAllNodes(node -> node.setMaxMemory(1000 * MIB));

  @ParameterizedTest
  @CsvSource({
    "used_memory, memory-skew",
    "used_memory, budget:MAX_MEMORY_SKEW",
    "used_memory, budget:MAX_MEMORY_USE",
    "maxmemory, budget:MAX_MEMORY_USE",
    "maxmemory, config-drift"
  })
  void missingInfoFieldNeitherPassesNorFlags(String field, String rule) {
    assertThat(getCheck(rule).outcome()).isEqualTo(PASSED);
    shards.configureNode(0, node -> node.removeInfoFields(field));
    assertThat(getCheck(rule).outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(getCheck(rule).reason()).contains(field);
  }

  @Test
  void missingUsedMemoryIsNullAndRaisesNoSpikeFinding() {
    shards.configureAllNodes(node -> node.removeInfoFields("used_memory"));
    assertThat(evaluateGate().model().nodes())
        .extracting(NodeSummary::usedMemoryBytes)
        .containsOnlyNulls();
    assertThat(getCheck("output-buffer-backlog").findings()).isEmpty();
  }

  @Test
  void missingReplicaCountDoesNotMeanNoReplica() {
    shards.configureAllNodes(node -> node.removeInfoFields("connected_slaves"));
    assertThat(getCheck("replica-placement").outcome()).isEqualTo(NO_EVIDENCE);
  }

  @Test
  void fullCacheWithoutEvictionCountersDoesNotPass() {
    shards.configureAllNodes(
        node -> node.setConfig("maxmemory-policy", "allkeys-lru").setMaxMemory(100 * MIB));
    assertThat(getCheck("memory-skew").outcome()).isEqualTo(PASSED);
    shards.configureAllNodes(
        node -> node.removeInfoFields("evicted_keys").addTransform(this::removeCounters));
    assertThat(getCheck("memory-skew").outcome()).isEqualTo(NO_EVIDENCE);
  }

  @Test
  void missingCountersNeitherPassNorBecomeMetrics() {
    shards.configureAllNodes(node -> node.addTransform(this::removeCounters));
    assertThat(getCheck("traffic-skew").outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(getCheck("connection-churn").outcome()).isEqualTo(NO_EVIDENCE);
    shards.configureNode(0, node -> node.addHotKey("feed", 20_000, 0));
    assertThat(getCheck("traffic-skew").findings().getFirst().metrics())
        .containsKey(MetricKey.OPS_PER_SECOND)
        .doesNotContainKeys(MetricKey.BYTES_PER_SECOND, MetricKey.CPU);
  }

  @Test
  void keyHotByBytesIsFoundWithoutNetworkCounters() {
    shards.configureNode(
        0,
        node -> node.addHotKey("page", "page", 50, 0, 5 * MIB).addTransform(this::removeCounters));
    assertThat(getCheck("hot-key").outcome()).isEqualTo(FLAGGED);
  }

  @Test
  void missingKeyCountsComeFromScanOrAreUnknown() {
    shards.configureAllNodes(node -> node.addTransform(this::removeKeyCounts));
    shards.configureNode(0, node -> node.addKeys("extra:*", 200_000, 1000));
    assertThat(getCheck("key-count-skew").outcome()).isEqualTo(FLAGGED);
    shards.skipSource(CollectionGap.Source.SCAN);
    assertThat(getCheck("key-count-skew").outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(getCheck("budget:MAX_KEY_COUNT_SKEW").outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(getCheck("memory-skew").outcome()).isEqualTo(FLAGGED);
    assertThat(evaluateGate().model().nodes()).extracting(NodeSummary::keys).containsOnlyNulls();
  }

  @Test
  void unreadReplicaDoesNotCountAsIdle() {
    shards.addReplicas(1);
    assertThat(getCheck("budget:MAX_TRAFFIC_SKEW").outcome()).isEqualTo(PASSED);
    shards.configureNode(
        SnapshotBuilder.getReplicaAddress(0),
        node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    assertThat(getCheck("budget:MAX_TRAFFIC_SKEW").outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(evaluateGate().model().nodes().getFirst().shardOpsPerSecond()).isNull();
  }

  @Test
  void monitorThatClientListOmitsDoesNotPass() {
    shards.configureNode(0, node -> node.setInfoField("monitor_clients", 1));
    assertThat(getCheck("monitor-attached").outcome()).isEqualTo(NO_EVIDENCE);
  }

  private RuleResult getCheck(String rule) {
    return evaluateGate().ruleResults().stream()
        .filter(ruleResult -> ruleResult.rule().equals(rule))
        .findFirst()
        .orElseThrow();
  }

  private AnalysisResult evaluateGate() {
    List<Budget> budgets =
        Stream.of(
                LimitType.MAX_MEMORY_SKEW,
                LimitType.MAX_MEMORY_USE,
                LimitType.MAX_KEY_COUNT_SKEW,
                LimitType.MAX_TRAFFIC_SKEW)
            .map(limit -> new Budget(limit.name(), limit, 0.5, null, Severity.CRITICAL))
            .toList();
    var policy = new Policy(FailOn.CRITICAL, Map.of(), budgets, List.of(), List.of(), List.of());
    return PolicyGate.evaluate(shards.build(), policy, null, LocalDate.EPOCH, null);
  }

  private NodeSnapshot removeCounters(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    return copyNode(
        node,
        node.server(),
        new CounterDeltas(
            activity.seconds(),
            activity.commands(),
            null,
            null,
            null,
            null,
            null,
            activity.commandStats(),
            activity.timeline(),
            activity.slots(),
            activity.failures(),
            activity.replication(),
            null));
  }

  private NodeSnapshot removeKeyCounts(NodeSnapshot node) {
    ServerInfo server = node.server();
    return copyNode(
        node,
        new ServerInfo(
            server.product(),
            server.version(),
            server.figures(),
            server.settings(),
            null,
            List.of(),
            List.of(),
            server.replicaLinks()),
        node.activity());
  }

  private static NodeSnapshot copyNode(
      NodeSnapshot node, ServerInfo server, CounterDeltas activity) {
    return new NodeSnapshot(
        node.member(),
        server,
        activity,
        node.clients(),
        node.clusterView(),
        node.keyspace(),
        node.traffic(),
        node.gaps());
  }

  @Test
  void trafficRulesDoNotPassIfNoReplicaWasRead() {
    shards.addReplicas(1);
    assertThat(getCheck("traffic-skew").outcome()).isEqualTo(PASSED);
    for (int index = 0; index < 3; index++) {
      shards.configureNode(
          SnapshotBuilder.getReplicaAddress(index),
          node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    }
    assertThat(getCheck("traffic-skew").outcome()).isEqualTo(NO_EVIDENCE);
    assertThat(getCheck("hot-key").outcome()).isEqualTo(NO_EVIDENCE);
  }

  @Test
  void stalledSubscriberOnValkey9DoesNotPass() {
    shards.configureNode(
        0,
        node ->
            node.setVersion("9.1.0")
                .addOutputBuffer("10.1.0.7:1", ClientBufferStats.Kind.SUBSCRIBER, MIB, 0));
    assertThat(getCheck("output-buffer-backlog").outcome()).isEqualTo(PASSED);
    shards.configureNode(
        0,
        builder ->
            builder.addTransform(node -> {
              ServerInfo server = node.server();
              return copyNode(
                  node,
                  new ServerInfo(
                      "valkey",
                      server.version(),
                      server.figures(),
                      server.settings(),
                      server.databases(),
                      List.of(),
                      List.of(),
                      server.replicaLinks()),
                  node.activity());
            }));
    assertThat(getCheck("output-buffer-backlog").outcome()).isEqualTo(NO_EVIDENCE);
  }

  @Test
  void rangeReadsBesideScanDoNotPassIfOutputIsHigh() {
    shards.configureNode(
        0,
        node ->
            node.addBigKey("feed", "list", 8 * MIB, 9000)
                .addRangeReads("feed", 50)
                .addKeylessCommands("LRANGE", 50, 10)
                .addKeylessCommands("SCAN", 5, 10));
    assertThat(getCheck("hot-key").outcome()).isEqualTo(PASSED);
    shards.configureNode(0, node -> node.setUnsizedReplyRate(100 * MIB));
    assertThat(getCheck("hot-key").outcome()).isEqualTo(NO_EVIDENCE);
  }
}
