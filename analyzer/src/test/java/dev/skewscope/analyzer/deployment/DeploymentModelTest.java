package dev.skewscope.analyzer.deployment;

import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getReplicaAddress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.PoissonDistribution;
import org.junit.jupiter.api.Test;

class DeploymentModelTest {
  @Test
  void scalesSampleToCounterPerNode() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(2)
            .addKeys("a:*", 2000, 100)
            .configureNode(0, node -> node.addTraffic("a:*", 9000, 0).setMonitoredFraction(0.05))
            .configureNode(1, node -> node.addTraffic("b:*", 1000, 0).setMonitoredFraction(1))
            .build();
    List<TrafficSummary.PatternRow> patterns =
        DeploymentModel.of(snapshot, List.of()).traffic().topPatterns();
    assertThat(patterns)
        .extracting(TrafficSummary.PatternRow::pattern)
        .containsExactly("a:*", "b:*");
    assertThat(patterns.get(0).count()).isLessThan(patterns.get(1).count());
    assertThat(patterns.get(0).share()).isCloseTo(0.9, within(0.01));
  }

  @Test
  void countsReplicaReadsTowardShard() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(2)
            .addReplicas(1)
            .configureNode(0, node -> node.addTraffic("a:*", 1000, 0))
            .configureNode(getReplicaAddress(0), node -> node.addTraffic("a:*", 3000, 0))
            .build();
    DeploymentModel model = DeploymentModel.of(snapshot, List.of());
    assertThat(model.nodes())
        .extracting(NodeSummary::address)
        .containsExactly(
            getPrimaryAddress(0), getReplicaAddress(0), getPrimaryAddress(1), getReplicaAddress(1));
    assertThat(model.nodes().get(0).shardOpsPerSecond()).isCloseTo(4000, within(100.0));
    assertThat(model.traffic().topPatterns().get(0).nodes())
        .extracting(TrafficSummary.NodeRate::node)
        .containsExactly(getPrimaryAddress(0));
  }

  @Test
  void partialScanGivesNoKeyBytes() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(2)
            .addKeys("a:*", 2000, 100)
            .configureNode(1, node -> node.setCoverage(KeyspaceStats.Coverage.PARTIAL))
            .build();
    DeploymentModel model = DeploymentModel.of(snapshot, List.of());
    assertThat(model.nodes().get(0).keyBytes()).isPositive();
    assertThat(model.nodes().get(1).keyBytes()).isNull();
    assertThat(model.keyspace().coverage()).isEqualTo(KeyspaceStats.Coverage.PARTIAL);
  }

  @Test
  void rateIntervalHas95PercentCoverage() {
    SampleRateScaler scaler = new SampleRateScaler(10, true);
    for (double mean : new double[] {2, 30, 5000}) {
      PoissonDistribution counts = new PoissonDistribution(mean);
      double covered =
          IntStream.range(0, 6000)
              .filter(
                  count -> Math.abs(scaler.toRate(count) - 10 * mean) <= scaler.computeError(count))
              .mapToDouble(counts::probability)
              .sum();
      assertThat(covered).isBetween(0.945, mean < 10 ? 1 : 0.98);
    }
  }
}
