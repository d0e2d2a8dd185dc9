package dev.skewscope.analyzer.rules.skew;

import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.attribution.OverheadKind;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.analyzer.rules.keys.HotKeyRule;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The causes of load that are not live keys. */
class NonKeyCausesTest {
  private static final String SLOW_SCRIPT = "a".repeat(40);
  private static final String FAST_SCRIPT = "b".repeat(40);

  private static Finding findMemorySkew(Consumer<NodeBuilder> configurer) {
    return getOnlyFinding(
        new MemorySkewRule(),
        newHealthyCluster()
            .configureNode(0, node -> configurer.accept(node.addMemoryOverhead(60 * MIB))));
  }

  private static void assertMainCause(Finding finding, Cause.Kind kind, @Nullable String subject) {
    Cause cause = finding.causes().getFirst();
    assertThat(cause).extracting(Cause::kind, Cause::subject).containsExactly(kind, subject);
    assertThat(cause.share()).isGreaterThan(0.75);
  }

  private static CallStats.Operation createOperation(
      String command, @Nullable String script, long count) {
    return new CallStats.Operation(
        command, null, script, count, 0, 0, 0, List.of(), List.of(), List.of(), List.of());
  }

  private static void setCalls(
      NodeBuilder builder, List<CallStats.Operation> operations, CallStats.Channel... channels) {
    var calls = new CallStats(operations, List.of(channels), List.of(), List.of());
    builder.addTransform(node -> {
      TrafficStats traffic = Objects.requireNonNull(node.traffic());
      return node.withTraffic(
          new TrafficStats(
              traffic.commands(),
              traffic.unparsedLines(),
              traffic.seconds(),
              traffic.windows(),
              traffic.accesses(),
              traffic.distinctKeys(),
              traffic.byCommand(),
              traffic.databases(),
              traffic.slots(),
              traffic.keys(),
              traffic.tags(),
              traffic.shapes(),
              traffic.clients(),
              traffic.riskyCalls(),
              traffic.crossSlot(),
              traffic.unknownCommands(),
              traffic.capture(),
              calls,
              null),
          SourceInfo.MONITOR);
    });
  }

  private static void setClients(NodeBuilder builder, ClientBufferStats clients) {
    builder.addTransform(node ->
        new NodeSnapshot(
            node.member(),
            node.server(),
            node.activity(),
            clients,
            node.clusterView(),
            node.keyspace(),
            node.traffic(),
            node.gaps()));
  }

  @Test
  void attributesReadsOfLargeValuesToTheirPatternBesideASlowScript() {
    var snapshot =
        RuleFixtures.newHealthyCluster()
            .addKeys("user:*", 90_000, 260)
            .configureNode(
                0,
                node -> {
                  node.addKeylessCommands("EVALSHA", 50, 1_500);
                  for (int index = 0; index < 80; index++) {
                    node.addHotKey("user:" + index, "user:*", 25, 0, 30_000);
                  }
                });
    Cause cause = RuleFixtures.getOnlyFinding(new TrafficSkewRule(), snapshot).causes().getFirst();
    assertThat(cause.subject()).isEqualTo("user:*");
    assertThat(cause.share()).isGreaterThan(0.8);
  }

  @Test
  void attributesFreedMemoryToExpiredKeys() {
    var expiredKeys = new KeyspaceStats.ExpiredKeys(60_000, 60 * MIB);
    assertMainCause(
        findMemorySkew(builder ->
            builder.addTransform(node ->
                node.withKeyspace(
                    node.keyspace().withExpiredKeys(expiredKeys), node.keyspaceSource()))),
        Cause.Kind.EXPIRED_KEYS,
        null);
  }

  @Test
  void leavesMemoryBeyondFreedBytesUnexplained() {
    var expiredKeys = new KeyspaceStats.ExpiredKeys(60_000, 3 * MIB);
    assertMainCause(
        findMemorySkew(builder ->
            builder.addTransform(node ->
                node.withKeyspace(
                    node.keyspace().withExpiredKeys(expiredKeys), node.keyspaceSource()))),
        Cause.Kind.UNEXPLAINED,
        null);
  }

  @Test
  void attributesQueryBufferToItsClient() {
    var buffer = new ClientBufferStats.QueryBuffer("10.9.0.1:5000", "uploader", "set", 60 * MIB);
    assertMainCause(
        findMemorySkew(node ->
            setClients(node, new ClientBufferStats(1, List.of(), 0, List.of(buffer), null))),
        Cause.Kind.QUERY_BUFFER,
        "10.9.0.1:5000");
  }

  @Test
  void attributesTrackingTableOnlyUpToItsEstimatedSize() {
    assertMainCause(
        findMemorySkew(node -> node.setInfoField("tracking_total_keys", 500_000)),
        Cause.Kind.OVERHEAD,
        OverheadKind.TRACKING_TABLE.getSubject());
    assertMainCause(
        findMemorySkew(node -> node.setInfoField("tracking_total_keys", 500)),
        Cause.Kind.UNEXPLAINED,
        null);
  }

  @Test
  void attributesRehashingToHashTables() {
    assertMainCause(
        findMemorySkew(node -> node.setInfoField("mem_overhead_db_hashtable_rehashing", 60 * MIB)),
        Cause.Kind.OVERHEAD,
        OverheadKind.HASH_TABLES.getSubject());
  }

  @Test
  void attributesLuaHeapsWhereUsedMemoryIncludesThem() {
    assertMainCause(
        findMemorySkew(node ->
            node.setVersion("8.8.0")
                .setInfoField("used_memory_vm_total", 60 * MIB)
                .setInfoField("used_memory_overhead", 90 * MIB)),
        Cause.Kind.OVERHEAD,
        OverheadKind.SCRIPT_VMS.getSubject());
    assertMainCause(
        findMemorySkew(
            node -> node.setVersion("7.2.4").setInfoField("used_memory_vm_total", 60 * MIB)),
        Cause.Kind.UNEXPLAINED,
        null);
  }

  @Test
  void attributesCpuToExpensiveCommand() {
    var snapshot =
        newHealthyCluster()
            .configureNode(0, node -> node.addKeylessCommands("ZUNIONSTORE", 10, 40_000));
    assertMainCause(
        getOnlyFinding(new TrafficSkewRule(), snapshot), Cause.Kind.COMMAND, "ZUNIONSTORE");
  }

  @Test
  void separatesAdministrativeSubcommandFromConnectionSetup() {
    var snapshot =
        newHealthyCluster()
            .configureNode(0, node -> node.addKeylessCommands("CLIENT LIST", 20, 20_000));
    assertMainCause(
        getOnlyFinding(new TrafficSkewRule(), snapshot), Cause.Kind.COMMAND, "CLIENT LIST");
  }

  @Test
  void attributesScriptTimeToScriptThatPeersDoNotRun() {
    var snapshot = newHealthyCluster();
    CallStats.Operation fastOperation = createOperation("EVALSHA", FAST_SCRIPT, 990);
    snapshot.configureNode(
        0,
        node ->
            setCalls(
                node.addKeylessCommands("EVALSHA", 100, 4000),
                List.of(fastOperation, createOperation("EVALSHA", SLOW_SCRIPT, 10))));
    for (int peerIndex = 1; peerIndex < 3; peerIndex++) {
      snapshot.configureNode(
          peerIndex,
          node -> setCalls(node.addKeylessCommands("EVALSHA", 99, 20), List.of(fastOperation)));
    }
    assertMainCause(
        getOnlyFinding(new TrafficSkewRule(), snapshot), Cause.Kind.SCRIPT, SLOW_SCRIPT);
  }

  /**
   * Node 1 publishes 90 messages a second to "busy" and 10 to "wide", and node 0 sends 20 MB/s
   * more.
   */
  private static Finding findFanOut(Consumer<NodeBuilder> subscriberNode) {
    return getOnlyFinding(
        new TrafficSkewRule(),
        newHealthyCluster()
            .configureNode(0, node -> subscriberNode.accept(node.setUnsizedReplyRate(20_000_000)))
            .configureNode(
                1,
                node ->
                    setCalls(
                        node.addKeylessCommands("PUBLISH", 100, 5),
                        List.of(createOperation("PUBLISH", null, 100)),
                        new CallStats.Channel("busy", null, 90, 0, 900, List.of()),
                        new CallStats.Channel("wide", null, 10, 0, 200_000, List.of()))));
  }

  @Test
  void attributesFanOutToChannelWithSubscribers() {
    var subscriptions =
        List.of(
            new ClientBufferStats.Subscription("busy", false, 0),
            new ClientBufferStats.Subscription("wide", false, 100));
    assertMainCause(
        findFanOut(node ->
            setClients(node, new ClientBufferStats(100, List.of(), 0, null, subscriptions))),
        Cause.Kind.CHANNEL,
        "wide");
  }

  @Test
  void infersFanOutOnlyWhereInfoShowsSubscriptions() {
    assertMainCause(
        findFanOut(
            node -> node.setInfoField("pubsub_patterns", 1).setInfoField("connected_clients", 200)),
        Cause.Kind.CHANNEL,
        "wide");
    assertMainCause(
        findFanOut(node -> node.setInfoField("connected_clients", 200)),
        Cause.Kind.UNEXPLAINED,
        null);
  }

  @Test
  void namesReplicaWhoseCpuIsSkewed() {
    var snapshot =
        newHealthyCluster()
            .addReplicas(1)
            .configureNode(
                getReplicaAddress(0), node -> node.addKeylessCommands("SINTER", 10, 50_000));
    Finding finding = getOnlyFinding(new TrafficSkewRule(), snapshot);
    assertThat(finding.summary()).contains(getReplicaAddress(0));
    assertThat(finding.causes().getFirst().subject()).isEqualTo("SINTER");
  }

  @Test
  void namesReplicaThatServesHotKey() {
    var snapshot =
        newHealthyCluster()
            .addReplicas(1)
            .configureNode(getReplicaAddress(0), node -> node.addHotKey("config", 9000, 0));
    assertThat(getOnlyFinding(new HotKeyRule(), snapshot).summary()).contains(getReplicaAddress(0));
  }

  @Test
  void attributesCpuToExpireCycle() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                builder ->
                    builder.addTransform(node -> {
                      CounterDeltas activity = node.activity();
                      var expiringActivity =
                          new CounterDeltas(
                              activity.seconds(),
                              activity.commands(),
                              activity.netInBytes(),
                              activity.netOutBytes(),
                              activity.cpuSeconds() + 0.25 * activity.seconds(),
                              activity.connections(),
                              activity.evictedKeys(),
                              activity.commandStats(),
                              activity.timeline(),
                              activity.slots(),
                              activity.failures(),
                              activity.replication(),
                              Math.round(250 * activity.seconds()));
                      return new NodeSnapshot(
                          node.member(),
                          node.server(),
                          expiringActivity,
                          node.clients(),
                          node.clusterView(),
                          node.keyspace(),
                          node.traffic(),
                          node.gaps());
                    }));
    assertMainCause(
        getOnlyFinding(new TrafficSkewRule(), snapshot),
        Cause.Kind.OVERHEAD,
        OverheadKind.EXPIRE_CYCLE.getSubject());
  }
}
