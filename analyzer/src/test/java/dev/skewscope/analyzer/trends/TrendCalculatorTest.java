package dev.skewscope.analyzer.trends;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.gate.TopologyChanges;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrendCalculatorTest {
  private static SnapshotBuilder createBuilderForDay(int day) {
    return newEvenCluster(3)
        .addReplicas(1)
        .addDefaultData()
        .setStartTime(START.plus(Duration.ofDays(day)));
  }

  /** One queue grows by 10 MiB a day on a node with a limit. */
  private static Snapshot createGrowingSnapshot(int day) {
    return createBuilderForDay(day)
        .configureNode(
            1, node -> node.addBigKey("queue:1", "list", 10 * MIB * (day + 1), 1000L * (day + 1)))
        .configureNode(1, node -> node.setMaxMemory(1000 * MIB))
        .build();
  }

  private static Trends computeTrends(Snapshot... runs) {
    List<DeploymentModel> models =
        Stream.of(runs).map(run -> DeploymentModel.of(run, List.of())).toList();
    return TrendCalculator.computeFromHistory(
        models.subList(0, runs.length - 1).stream().map(RunMetrics::of).toList(),
        models.get(runs.length - 1));
  }

  @Test
  void computesGrowthRateAndDaysToMaxMemory() {
    Snapshot last = createGrowingSnapshot(4);
    Trends trends =
        computeTrends(
            createGrowingSnapshot(0), createGrowingSnapshot(1), createGrowingSnapshot(3), last);
    Series node = trends.nodes().get(0);
    assertThat(node.subject()).isEqualTo(getPrimaryAddress(1));
    assertThat(node.bytesPerDay()).isCloseTo(10.0 * MIB, withinPercentage(1));
    long free = 1000 * MIB - last.getPrimaries().get(1).server().getUsedMemory();
    assertThat(node.daysToMaxMemory()).isCloseTo(free / (10.0 * MIB), withinPercentage(1));
    assertThat(trends.keys()).extracting(Series::subject).containsExactly("queue:1");
    assertThat(trends.patterns()).extracting(Series::bytesChange).containsExactly(40 * MIB);
    assertThat(trends.nodes().get(1).daysToMaxMemory()).isNull();
  }

  @Test
  void keepsShardSeriesAcrossFailover() {
    Series node =
        computeTrends(
                createGrowingSnapshot(0),
                createGrowingSnapshot(1),
                TopologyChanges.simulateFailover(createGrowingSnapshot(2), 1))
            .nodes()
            .get(0);
    assertThat(node.subject()).isEqualTo(getReplicaAddress(1));
    assertThat(node.points()).hasSize(3);
  }

  @Test
  void ignoresSingleRunSpike() {
    Snapshot spike =
        createBuilderForDay(4)
            .configureNode(
                0,
                node ->
                    node.setMaxMemory(1000 * MIB)
                        .addOutputBuffer("c:1", ClientBufferStats.Kind.MONITOR, 500 * MIB, 0))
            .build();
    Trends trends =
        computeTrends(
            createBuilderForDay(0).build(),
            createBuilderForDay(1).build(),
            createBuilderForDay(2).build(),
            createBuilderForDay(3).build(),
            spike);
    assertThat(trends.nodes())
        .allMatch(series -> series.bytesPerDay() == 0 && series.daysToMaxMemory() == null);
  }

  @Test
  void listsAddedAndRemovedSubjects() {
    Snapshot taggedSnapshot =
        createBuilderForDay(1)
            .configureNode(0, node -> node.addTaggedKeys("t42", "order:{*}:*", 40_000, 500))
            .build();
    Trends trends = computeTrends(createGrowingSnapshot(0), taggedSnapshot);
    assertThat(trends.tags()).extracting(Series::bytesChange).containsExactly(20_000_000L);
    assertThat(trends.keys()).extracting(Series::bytesChange).containsExactly(-10 * MIB);
  }

  @Test
  void incompleteScanIsNotReportedAsShrinkage() {
    Snapshot partialSnapshot =
        createBuilderForDay(1)
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED))
            .build();
    Trends trends = computeTrends(createGrowingSnapshot(0), partialSnapshot);
    assertThat(trends.patterns()).isEmpty();
    assertThat(trends.keys()).isEmpty();
    assertThat(trends.nodes())
        .extracting(Series::subject)
        .containsExactly(getPrimaryAddress(0), getPrimaryAddress(2));
    Snapshot sampledSnapshot =
        createBuilderForDay(1)
            .configureAllNodes(node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED))
            .build();
    assertThat(computeTrends(createGrowingSnapshot(0), sampledSnapshot).keys()).isEmpty();
  }

  @Test
  void ignoresLaterAndDuplicateRuns() {
    assertThat(
            computeTrends(
                    createGrowingSnapshot(0),
                    createGrowingSnapshot(0),
                    createGrowingSnapshot(2),
                    createGrowingSnapshot(5),
                    createGrowingSnapshot(2))
                .runs())
        .isEqualTo(2);
  }

  private static Snapshot createClusterForDay(int day, long queueBytes, double... slotShares) {
    return SnapshotBuilder.newCluster(slotShares)
        .addDefaultData()
        .setStartTime(START.plus(Duration.ofDays(day)))
        .configureNode(0, node -> node.addBigKey("queue:1", "list", queueBytes, 1000))
        .configureAllNodes(node -> node.setMaxMemory(1000 * MIB))
        .build();
  }

  @Test
  void projectsNoGrowthAcrossSlotMigration() {
    Trends trends =
        computeTrends(createClusterForDay(0, MIB, 1, 1, 1), createClusterForDay(1, MIB, 2, 1, 1));
    assertThat(trends.nodes())
        .hasSize(3)
        .anyMatch(node -> node.bytesChange() > 40 * MIB)
        .allMatch(
            node -> node.resharded() && node.bytesPerDay() == 0 && node.daysToMaxMemory() == null);
  }

  @Test
  void measuresGrowthOnEachSideOfSlotMigration() {
    Series node =
        computeTrends(
                createClusterForDay(0, 10 * MIB, 1, 1, 1),
                createClusterForDay(1, 20 * MIB, 1, 1, 1),
                createClusterForDay(2, 30 * MIB, 2, 1, 1),
                createClusterForDay(3, 40 * MIB, 2, 1, 1))
            .nodes()
            .getFirst();
    assertThat(node.resharded()).isTrue();
    assertThat(node.bytesPerDay()).isCloseTo(10.0 * MIB, withinPercentage(1));
  }
}
