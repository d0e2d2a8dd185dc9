package dev.skewscope.analyzer.rebalance;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RebalancePlannerTest {
  private static final RebalanceOptions MEMORY_OPTIONS =
      RebalanceOptions.withDefaultWeights(ShardMetric.MEMORY);

  @Test
  void warnsWhenPlanWorsensSecondaryMetricSkew() {
    SnapshotBuilder cluster =
        SnapshotBuilder.newEvenCluster(2)
            .addDefaultData()
            .addDefaultTraffic()
            .configureNode(0, node -> node.addTaggedKeys("cold", "log:{cold}:*", 100_000, 2_000))
            .configureNode(1, node -> node.addHotKey("config", 3_000, 0));
    assertThat(RebalancePlanner.createPlan(cluster.build(), MEMORY_OPTIONS).limits())
        .anyMatch(
            warning -> warning.contains("traffic skew on " + SnapshotBuilder.getPrimaryAddress(1)));
  }

  @Test
  void reportsTagLargerThanEvenShare() {
    SnapshotBuilder cluster = SnapshotBuilder.newEvenCluster(3).addDefaultData();
    cluster.configureNode(
        cluster.findOwnerIndex("tenant42"),
        node -> node.addTaggedKeys("tenant42", "order:{*}:*", 400_000, 1000));
    RebalancePlan plan = RebalancePlanner.createPlan(cluster.build(), MEMORY_OPTIONS);
    assertThat(plan.limits().get(0)).contains("{tenant42}");
    assertThat(plan.heaviestAfter()).isGreaterThan(1.5).isLessThan(plan.heaviestBefore());
  }

  @Test
  void reportsTagSlightlyLargerThanEvenShare() {
    SnapshotBuilder cluster = SnapshotBuilder.newEvenCluster(3).addKeys("session:*", 200_000, 1000);
    cluster.configureNode(
        cluster.findOwnerIndex("tenant42"),
        node -> node.addTaggedKeys("tenant42", "order:{*}:*", 102_000, 1000));
    RebalancePlan plan = RebalancePlanner.createPlan(cluster.build(), MEMORY_OPTIONS);
    assertThat(plan.heaviestAfter()).isLessThan(1.03);
    assertThat(plan.limits()).singleElement().asString().contains("{tenant42}");
  }

  @Test
  void usesSlotMemoryInPlaceOfScan() {
    Snapshot scannedSnapshot = SnapshotBuilder.newCluster(3, 1, 1).addDefaultData().build();
    SnapshotBuilder unscannedSnapshot =
        SnapshotBuilder.newCluster(3, 1, 1).addDefaultData().skipSource(CollectionGap.Source.SCAN);
    assertThatThrownBy(() -> RebalancePlanner.createPlan(unscannedSnapshot.build(), MEMORY_OPTIONS))
        .hasMessageContaining("not all sized");
    for (NodeSnapshot node : scannedSnapshot.getPrimaries()) {
      List<ClusterView.SlotSize> sizes =
          node.keyspace().slots().stream()
              .map(slot -> new ClusterView.SlotSize(slot.slot(), slot.keys(), slot.bytes()))
              .toList();
      unscannedSnapshot.configureNode(
          node.getAddress(),
          builder -> builder.setClusterView(node.clusterView().withSlotSizes(sizes)));
    }

    RebalancePlan plan = RebalancePlanner.createPlan(unscannedSnapshot.build(), MEMORY_OPTIONS);

    assertThat(plan.heaviestBefore())
        .isEqualTo(RebalancePlanner.createPlan(scannedSnapshot, MEMORY_OPTIONS).heaviestBefore());
    assertThat(plan.heaviestAfter()).isLessThan(1.03);
    assertThat(plan.limits()).anyMatch(warning -> warning.contains("SLOT-STATS"));
  }

  @Test
  void rejectsSnapshotWithMissingPart() {
    SnapshotBuilder part =
        SnapshotBuilder.newEvenCluster(3)
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.ELSEWHERE));
    assertThatThrownBy(() -> RebalancePlanner.createPlan(part.build(), MEMORY_OPTIONS))
        .hasMessageContaining("every part");
  }

  @Test
  void usesNormalWeightOfDrainedNodeBeforePlan() {
    RebalanceOptions options =
        new RebalanceOptions(
            ShardMetric.MEMORY, Map.of(), List.of(SnapshotBuilder.getPrimaryAddress(0)));
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            SnapshotBuilder.newEvenCluster(3).addDefaultData().build(), options);
    assertThat(plan.heaviestBefore()).isBetween(1.0, 1.01);
    assertThat(plan.predicted().get(0).share()).isZero();
  }

  @Test
  void reportsKeyWithTrafficAboveEvenShare() {
    SnapshotBuilder cluster =
        SnapshotBuilder.newEvenCluster(3).addDefaultData().addDefaultTraffic();
    cluster.configureNode(
        cluster.findOwnerIndex("config"), node -> node.addHotKey("config", 50_000, 0));
    assertThat(
            RebalancePlanner.createPlan(
                    cluster.build(), RebalanceOptions.withDefaultWeights(ShardMetric.COMMANDS))
                .limits()
                .get(0))
        .contains("the key config");
  }

  @Test
  void movesSlotsOffNodeWithSlotlessLoad() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(3)
            .addDefaultData()
            .addDefaultTraffic()
            .configureNode(0, node -> node.addKeylessCommands("PUBLISH", 1000, 5))
            .build();
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            snapshot, RebalanceOptions.withDefaultWeights(ShardMetric.COMMANDS));
    assertThat(plan.moves()).isNotEmpty().noneMatch(move -> move.to().equals(getPrimaryAddress(0)));
    assertThat(plan.heaviestBefore()).isGreaterThan(1.1);
    assertThat(plan.heaviestAfter()).isLessThan(1.03);
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU", "NETWORK"})
  void balancesMetricFromSlotStats(ShardMetric metric) {
    SnapshotBuilder cluster =
        SnapshotBuilder.newCluster(3, 1, 1).addDefaultData().addDefaultTraffic();
    RebalanceOptions options = RebalanceOptions.withDefaultWeights(metric);
    assertThatThrownBy(() -> RebalancePlanner.createPlan(cluster.build(), options))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("cluster-slot-stats-enabled");
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            cluster.configureAllNodes(NodeBuilder::enableSlotStats).build(), options);
    assertThat(plan.heaviestBefore()).isGreaterThan(1.5);
    assertThat(plan.heaviestAfter()).isLessThan(1.03);
    assertThat(plan.predicted()).allMatch(node -> node.findLoad(metric) > 0);
  }

  @Test
  void respectsNodeWeights() {
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            SnapshotBuilder.newEvenCluster(3).addDefaultData().build(),
            new RebalanceOptions(ShardMetric.MEMORY, Map.of(getPrimaryAddress(1), 2.0), List.of()));
    assertThat((double) plan.predicted().get(1).keyBytes() / plan.predicted().get(0).keyBytes())
        .isCloseTo(2, within(0.05));
    assertThat(plan.summarizeTransfers())
        .hasSize(2)
        .allMatch(transfer -> transfer.to().equals(getPrimaryAddress(1)));
  }

  @Test
  void usesSlotStatsWithoutMonitor() {
    Snapshot snapshot =
        SnapshotBuilder.newCluster(3, 1, 1)
            .addDefaultData()
            .addDefaultTraffic()
            .configureAllNodes(NodeBuilder::enableSlotStats)
            .skipSource(CollectionGap.Source.MONITOR)
            .build();
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            snapshot, RebalanceOptions.withDefaultWeights(ShardMetric.COMMANDS));
    assertThat(plan.heaviestBefore()).isGreaterThan(1.7);
    assertThat(plan.heaviestAfter()).isLessThan(1.03);
  }

  @Test
  void rejectsDrainThatExceedsMaxMemory() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(3)
            .addKeys("a:*", 300_000, 1000)
            .configureAllNodes(node -> node.setMaxMemory(120 * MIB))
            .build();
    assertRejected(
        snapshot,
        new RebalanceOptions(ShardMetric.MEMORY, Map.of(), List.of(getPrimaryAddress(0))),
        "Cannot drain " + getPrimaryAddress(0));
  }

  @Test
  void rejectsInvalidSnapshotsAndOptions() {
    assertRejected(
        SnapshotBuilder.newStandalone().addDefaultData().build(), MEMORY_OPTIONS, "Redis Cluster");
    assertRejected(
        createEvenCluster()
            .configureNode(1, node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED))
            .build(),
        MEMORY_OPTIONS,
        "--quick");
    assertRejected(
        createEvenCluster()
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED))
            .build(),
        MEMORY_OPTIONS,
        getPrimaryAddress(1));
    assertRejected(
        createEvenCluster().configureNode(1, node -> node.addMisplacedKeys(5, 100, "a:*")).build(),
        MEMORY_OPTIONS,
        "does not own");
    assertRejected(
        createEvenCluster().skipSource(CollectionGap.Source.MONITOR).build(),
        RebalanceOptions.withDefaultWeights(ShardMetric.COMMANDS),
        "no traffic");
    assertRejected(
        createEvenCluster().build(),
        new RebalanceOptions(ShardMetric.MEMORY, Map.of(), List.of("nowhere:1")),
        "nowhere:1 is not a primary");
    assertRejected(
        createEvenCluster().build(),
        new RebalanceOptions(ShardMetric.MEMORY, Map.of(getPrimaryAddress(0), 0.0), List.of()),
        "--drain");
  }

  private static SnapshotBuilder createEvenCluster() {
    return SnapshotBuilder.newEvenCluster(3).addDefaultData();
  }

  private static void assertRejected(
      Snapshot snapshot, RebalanceOptions options, String expectedMessage) {
    assertThatThrownBy(() -> RebalancePlanner.createPlan(snapshot, options))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(expectedMessage);
  }
}
