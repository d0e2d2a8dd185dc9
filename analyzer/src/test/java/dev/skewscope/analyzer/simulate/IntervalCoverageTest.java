package dev.skewscope.analyzer.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.simulate.ScenarioGenerator.ScenarioDefinition;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.model.sharding.ShardingAlgorithm;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class IntervalCoverageTest {
  private static final List<ShardingAlgorithm> CURRENT_ALGORITHMS =
      List.of(
          ShardingAlgorithm.CLUSTER,
          ShardingAlgorithm.KETAMA,
          ShardingAlgorithm.MODULO,
          ShardingAlgorithm.CODIS,
          ShardingAlgorithm.MODULA);

  private final Map<String, DoubleSummaryStatistics> coverage = new TreeMap<>();

  @Test
  void intervalsHave95PercentCoverage() {
    for (int seed = 0; seed < 60; seed++) {
      SyntheticDeployment deployment = generateDeployment(seed);
      Snapshot snapshot = deployment.buildSnapshot();
      List<ScenarioDefinition> definitions =
          ScenarioGenerator.generateScenarios(
              SimulationInput.of(snapshot), SimulationRequest.DEFAULT);
      List<Scenario> scenarios =
          Simulator.simulate(snapshot, SimulationRequest.DEFAULT).scenarios();
      for (int index = 0; index < definitions.size(); index++) {
        recordScenarioCoverage(
            scenarios.get(index + 1), deployment.computeExpected(definitions.get(index).scheme()));
      }
    }
    assertThat(coverage)
        .hasSize(6)
        .allSatisfy(
            (metricName, hits) -> assertThat(hits.getAverage()).as(metricName).isGreaterThan(0.92));
    // Intervals that always cover are too wide to be of use.
    assertThat(coverage.get("node keys").getAverage()).isLessThan(0.995);
  }

  private void recordScenarioCoverage(
      Scenario scenario, SyntheticDeployment.ExpectedDistribution expected) {
    recordCoverage("moved keys", scenario.movedKeys(), expected.movedKeys());
    recordCoverage("moved bytes", scenario.movedBytes(), expected.movedBytes());
    recordCoverage("key skew", scenario.keySkew(), computeSkew(expected.keys()));
    recordCoverage("byte skew", scenario.byteSkew(), computeSkew(expected.bytes()));
    for (int node = 0; node < expected.keys().length; node++) {
      recordCoverage("node keys", scenario.nodes().get(node).keys(), expected.keys()[node]);
      recordCoverage("node bytes", scenario.nodes().get(node).bytes(), expected.bytes()[node]);
    }
  }

  private void recordCoverage(String metricName, IntervalEstimate estimate, double expected) {
    if (estimate.isExact()) {
      assertThat(estimate.value()).as(metricName).isBetween(expected - 1e-9, expected + 1e-9);
    } else {
      coverage
          .computeIfAbsent(metricName, _ -> new DoubleSummaryStatistics())
          .accept(estimate.low() <= expected && expected <= estimate.high() ? 1 : 0);
    }
  }

  private static double computeSkew(double[] amounts) {
    DoubleSummaryStatistics statistics = Arrays.stream(amounts).summaryStatistics();
    return statistics.getMax() / statistics.getAverage();
  }

  /** Sequential and random ids, many small tags, sizes with a long tail, and a few big keys. */
  private static SyntheticDeployment generateDeployment(int seed) {
    Random random = new Random(seed * 7919L + 1);
    SyntheticDeployment deployment =
        new SyntheticDeployment(
            CURRENT_ALGORITHMS.get(seed % CURRENT_ALGORITHMS.size()), 2 + random.nextInt(11));
    double logNormalSigma = random.nextDouble() * 1.5;
    int tagCount = 50 + random.nextInt(3000);
    int firstId = random.nextInt(1_000_000);
    for (int index = 0; index < 30_000; index++) {
      String name =
          switch (index % 3) {
            case 0 -> "user:" + (firstId + index / 3);
            case 1 -> "session:" + Long.toHexString(random.nextLong());
            default -> "cart:{" + (firstId + random.nextInt(tagCount)) + "}:" + index;
          };
      deployment.addKey(name, 60 + (long) (100 * Math.exp(logNormalSigma * random.nextGaussian())));
    }
    for (int big = random.nextInt(4); big > 0; big--) {
      deployment.addKey("feed:" + seed + ":" + big, 300_000 + random.nextInt(1_000_000));
    }
    return deployment;
  }
}
