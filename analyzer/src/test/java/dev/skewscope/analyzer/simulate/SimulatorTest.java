package dev.skewscope.analyzer.simulate;

import static dev.skewscope.model.sharding.ShardingAlgorithm.CLUSTER;
import static dev.skewscope.model.sharding.ShardingAlgorithm.KETAMA;
import static dev.skewscope.model.sharding.ShardingAlgorithm.MODULO;
import static dev.skewscope.model.sharding.ShardingAlgorithm.RANGES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.simulate.SimulationResult.Basis;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.sharding.SchemeOverrides;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatorTest {
  private static final SchemeOverrides NO_TAGS =
      new SchemeOverrides(null, "none", null, null, List.of());

  @ParameterizedTest
  @CsvSource({"MODULO,0.8", "MODULA,0.8", "KETAMA,0.2", "JEDIS,0.2", "CLUSTER,0.2", "CODIS,0.2"})
  void addingFifthNodeMovesTheoreticalFraction(
      ShardingAlgorithm algorithm, double expectedFraction) {
    Snapshot sameSchemeSnapshot =
        new SyntheticDeployment(algorithm, 4).addUntaggedKeys(20_000).buildSnapshot();
    assertThat(
            simulateFirstScenario(sameSchemeSnapshot, SimulationRequest.of(algorithm, 5))
                .movedKeys()
                .value())
        .isCloseTo(expectedFraction, within(0.04));

    Snapshot otherSchemeSnapshot =
        new SyntheticDeployment(ShardingAlgorithm.SLOTS, 4).addUntaggedKeys(20_000).buildSnapshot();
    SimulationResult.Resize resize =
        simulateFirstScenario(otherSchemeSnapshot, SimulationRequest.of(algorithm, 5)).resize();
    assertThat(resize.fromNodes()).isEqualTo(4);
    assertThat(resize.movedKeys().value()).isCloseTo(expectedFraction, within(0.04));
  }

  @Test
  void doublingModuloNodesMovesHalfDespiteInsufficientHashBits() {
    Snapshot snapshot = new SyntheticDeployment(MODULO, 13).addUntaggedKeys(20_000).buildSnapshot();
    assertThat(
            simulateFirstScenario(snapshot, SimulationRequest.of(MODULO, 26)).movedKeys().value())
        .isCloseTo(0.5, within(0.03));
  }

  @Test
  void samplingNoiseIsNotReportedAsSkew() {
    Snapshot snapshot =
        new SyntheticDeployment(CLUSTER, 3).addUntaggedKeys(200_000).buildSnapshot();
    // With 15 sampled keys per node, the highest sampled count is about 1.7 times the even share.
    assertThat(simulateFirstScenario(snapshot, SimulationRequest.of(MODULO, 100)).keySkew().value())
        .isLessThan(1.2);
  }

  @Test
  void moreVirtualNodesReduceRingSkew() {
    Snapshot snapshot = new SyntheticDeployment(KETAMA, 8).addUntaggedKeys(40_000).buildSnapshot();
    List<Double> skews =
        IntStream.of(8, 4000)
            .mapToObj(pointCount -> new SchemeOverrides(null, null, pointCount, null, List.of()))
            .map(overrides ->
                simulateFirstScenario(
                        snapshot, SimulationRequest.of(KETAMA).withOverrides(overrides))
                    .keySkew()
                    .value())
            .toList();
    assertThat(skews.get(0)).isGreaterThan(1.25);
    assertThat(skews.get(1)).isLessThan(1.1);
  }

  @Test
  void reportsLargeTagAndBalancesWithoutTags() {
    SyntheticDeployment deployment = new SyntheticDeployment(CLUSTER, 1).addUntaggedKeys(5000);
    IntStream.range(0, 5000).forEach(index -> deployment.addKey("{tenant42}:" + index, 200));
    SimulationResult simulation =
        Simulator.simulate(deployment.buildSnapshot(), SimulationRequest.DEFAULT);

    assertThat(simulation.answer()).contains("would not spread evenly", "{tenant42}");
    assertThat(simulation.scenarios().get(1).basis()).isEqualTo(Basis.COUNTED);
    assertThat(simulation.scenarios().get(1).selectSkew().isExact()).isTrue();
    Scenario untaggedScenario =
        simulateFirstScenario(
            deployment.buildSnapshot(), SimulationRequest.of(CLUSTER, 3).withOverrides(NO_TAGS));
    assertThat(untaggedScenario.selectSkew().value()).isLessThan(1.15);
    assertThat(untaggedScenario.limit()).isNull();
  }

  @Test
  void neverApproximatesMissingNonUniformHash() {
    Snapshot snapshot =
        new SyntheticDeployment(ShardingAlgorithm.CODIS, 3).addUntaggedKeys(2000).buildSnapshot();
    SimulationRequest ringRequest = SimulationRequest.of(KETAMA, 4);

    assertThat(simulateFirstScenario(snapshot, ringRequest).name())
        .isEqualTo("ketama, 4 nodes, md5");
    assertThatThrownBy(() ->
            simulateFirstScenario(
                snapshot,
                ringRequest.withOverrides(
                    new SchemeOverrides("fnv1a_64", null, null, null, List.of()))))
        .hasMessageContaining("lacks the fnv1a_64 hashes");
  }

  @Test
  void rangesRequireKeyNames() {
    SyntheticDeployment deployment = new SyntheticDeployment(CLUSTER, 1);
    IntStream.range(0, 400)
        .forEach(index -> deployment.addKey((index < 300 ? "a:" : "z:") + index, 100));
    SimulationRequest request =
        SimulationRequest.of(RANGES)
            .withOverrides(new SchemeOverrides(null, null, null, null, List.of("m")));

    assertThatThrownBy(() -> simulateFirstScenario(deployment.buildSnapshot(), request))
        .hasMessageContaining("--live");
    Scenario liveScenario =
        simulateFirstScenario(
            deployment.buildSnapshot(PlacementHashes.FULL_KEY_NAMES, true), request);
    assertThat(liveScenario.keySkew()).isEqualTo(IntervalEstimate.ofExact(1.5));
    assertThat(liveScenario.movedKeys()).isEqualTo(IntervalEstimate.ofExact(0.25));
  }

  @Test
  void rejectsDescendingRangeBoundaries() {
    Snapshot snapshot =
        new SyntheticDeployment(CLUSTER, 1)
            .addUntaggedKeys(10)
            .buildSnapshot(PlacementHashes.FULL_KEY_NAMES, true);
    SchemeOverrides descending = new SchemeOverrides(null, null, null, null, List.of("t", "g"));
    assertThatThrownBy(() ->
            simulateFirstScenario(snapshot, SimulationRequest.of(RANGES).withOverrides(descending)))
        .hasMessageContaining("'g' follows 't'");
  }

  @Test
  void reportsOnlyKeyMetricsWithoutSizes() {
    SyntheticDeployment deployment = new SyntheticDeployment(CLUSTER, 3).addUntaggedKeys(5000);
    Snapshot snapshot =
        deployment.buildSnapshot(PlacementHashes.of(deployment.buildSnapshot().layout()), false);
    assertThat(Simulator.simulate(snapshot, SimulationRequest.DEFAULT).scenarios())
        .hasSize(4)
        .allSatisfy(scenario -> {
          assertThat(scenario.byteSkew()).isNull();
          assertThat(scenario.keySkew().value()).isBetween(1.0, 1.3);
        });
  }

  @Test
  void redactedSnapshotSupportsOnlyClusterSlots() {
    Snapshot unredactedSnapshot =
        new SyntheticDeployment(CLUSTER, 3).addUntaggedKeys(2000).buildSnapshot();
    SnapshotMetadata redactedMetadata =
        new SnapshotMetadata(
            "test", Instant.EPOCH, Instant.EPOCH, List.of(1), 1, List.of(), "id", null);
    Snapshot snapshot =
        new Snapshot(redactedMetadata, unredactedSnapshot.layout(), unredactedSnapshot.nodes());

    assertThat(simulateFirstScenario(snapshot, SimulationRequest.DEFAULT))
        .isEqualTo(simulateFirstScenario(unredactedSnapshot, SimulationRequest.of(CLUSTER, 4)));
    assertThatThrownBy(() -> simulateFirstScenario(snapshot, SimulationRequest.of(KETAMA, 4)))
        .hasMessageContaining("redacted");
  }

  @Test
  void reportsUnscannedPrimary() {
    Snapshot completeSnapshot =
        new SyntheticDeployment(CLUSTER, 2).addUntaggedKeys(100).buildSnapshot();
    CollectionGap failureGap =
        new CollectionGap(
            CollectionGap.Source.NODE, CollectionGap.Kind.FAILED, "connection refused");
    List<NodeSnapshot> nodes =
        List.of(
            completeSnapshot.nodes().get(0),
            NodeSnapshot.createUncollected(
                completeSnapshot.nodes().get(1).member(), List.of(failureGap)));
    assertThatThrownBy(() ->
            simulateFirstScenario(
                new Snapshot(completeSnapshot.provenance(), completeSnapshot.layout(), nodes),
                SimulationRequest.DEFAULT))
        .hasMessageContaining("10.0.0.1:7001 was not scanned: connection refused");
  }

  @Test
  void removingRingNodeMovesOnlyItsKeys() {
    Snapshot snapshot =
        new SyntheticDeployment(ShardingAlgorithm.JEDIS, 4).addUntaggedKeys(1000).buildSnapshot();
    SimulationRequest request =
        new SimulationRequest(
            List.of(),
            SimulationRequest.DEFAULT.overrideOptions(),
            List.of(),
            List.of(),
            List.of("10.0.0.1:7003"));
    assertThat(simulateFirstScenario(snapshot, request).movedKeys().value())
        .isCloseTo(snapshot.nodes().get(3).keyspace().keys() / 1000.0, within(0.005));
  }

  private static Scenario simulateFirstScenario(Snapshot snapshot, SimulationRequest request) {
    return Simulator.simulate(snapshot, request).scenarios().get(1);
  }
}
