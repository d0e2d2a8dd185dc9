package dev.skewscope.analyzer.rules.engine;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Checks warnings and first causes on generated deployments, with fixed seeds. */
class AccuracyTest {
  private static final int CASE_COUNT = 50;

  /** The injected cause, and the rule that should rank it first on that node. */
  private record ExpectedCause(String rule, int node, Cause.Kind kind, @Nullable String subject) {}

  @Test
  void healthyDeploymentsHaveNoWarning() {
    List<String> falsePositives =
        IntStream.range(0, CASE_COUNT)
            .mapToObj(seed ->
                RuleFixtures.findWarnings(new RandomDeployment(seed, false).buildSnapshot(true)))
            .filter(warnings -> !warnings.isEmpty())
            .map(warnings -> warnings.get(0).summary())
            .toList();
    assertThat(falsePositives).isEmpty();
  }

  @Test
  void injectedCauseRanksFirst() {
    List<String> misses = new ArrayList<>();
    for (int seed = CASE_COUNT; seed < 2 * CASE_COUNT; seed++) {
      var deployment = new RandomDeployment(seed, seed % 10 == 0);
      ExpectedCause expected = deployment.injectCause();
      Rule rule =
          RuleRegistry.ALL.stream()
              .filter(candidate -> candidate.getId().equals(expected.rule))
              .findFirst()
              .orElseThrow();
      List<Finding> findings =
          new RuleEngine(DeploymentModel.of(deployment.buildSnapshot(false), List.of()))
              .evaluate(rule, Thresholds.DEFAULTS)
              .findings();
      if (findings.stream()
          .filter(finding -> finding.subject().equals(getPrimaryAddress(expected.node)))
          .map(finding -> finding.causes().get(0))
          .noneMatch(cause ->
              cause.kind() == expected.kind && Objects.equals(cause.subject(), expected.subject))) {
        misses.add(seed + " " + expected + " " + findings.stream().map(Finding::summary).toList());
      }
    }
    assertThat(misses).isEmpty();
  }

  /** A healthy deployment of random size and topology, with realistic noise. */
  private static final class RandomDeployment {
    private static final int HOT_KEYS = 5_000;
    private static final String TAGGED = "order:{*}:*";

    private final SplittableRandom random;
    private final SnapshotBuilder snapshot;
    private final int primaryCount;
    private final int overloadedIndex;
    private final boolean moreSlots;
    private final long keysPerNode;
    private final double opsPerNode;
    private final double bytesPerNode;

    RandomDeployment(long seed, boolean moreSlots) {
      random = new SplittableRandom(seed);
      this.moreSlots = moreSlots;
      boolean cluster = moreSlots || random.nextInt(5) > 0;
      primaryCount = (cluster ? 3 : 2) + (int) nextLogUniform(1, 23) - 1;
      overloadedIndex = random.nextInt(primaryCount);
      double[] shares = random.doubles(primaryCount, 0.98, 1.02).toArray();
      shares[overloadedIndex] *= moreSlots ? nextLogUniform(1.6, 3) : 1;
      snapshot =
          (cluster
                  ? newCluster(shares)
                  : newShards(random.doubles(primaryCount).map(_ -> 1).toArray()))
              .setSeed(seed)
              .addReplicas(1);
      // Small and idle deployments test for false positives; an injected cause must exceed the
      // minimum thresholds.
      boolean healthy = seed < CASE_COUNT;
      keysPerNode = (long) nextLogUniform(healthy ? 10 : 50_000, 5e6);
      opsPerNode =
          healthy && random.nextInt(10) == 0 ? 0 : nextLogUniform(healthy ? 5 : 1_000, 50_000);
      long keyCount = keysPerNode * primaryCount;
      long size = (long) nextLogUniform(300, 4_000);
      long documentCount = Math.min(keyCount / 1000, 40L * primaryCount);
      snapshot
          .addKeys("session:*", keyCount * 4 / 10, size / 2)
          .addKeys("cache:product:*", keyCount * 3 / 10, size * 2)
          .addKeys("user:*:profile", keyCount * 3 / 10, size * 2 / 3)
          .addKeys("pdf:*", documentCount, 500_000);
      bytesPerNode = keysPerNode * (size + 16.0) + documentCount * 500_000.0 / primaryCount;
      double ops = opsPerNode * primaryCount;
      // A key with 10% of a node's commands is hot by definition, so the top key gets at most 5%.
      double exponent = random.nextDouble(0.4, 1.1);
      double zipfNormalizer =
          IntStream.rangeClosed(1, HOT_KEYS).mapToDouble(index -> Math.pow(index, -exponent)).sum();
      double zipfRate = Math.min(ops * 0.35, 0.05 * opsPerNode * zipfNormalizer);
      snapshot
          .addTraffic("session:*", ops * 0.3, ops * 0.1)
          .addTraffic("user:*:profile", ops * 0.2, ops * 0.05)
          .addZipfReads("cache:product:*", zipfRate, HOT_KEYS, exponent)
          .addTraffic("cache:product:*", ops * 0.35 - zipfRate, 0);
      for (int index = 0; index < primaryCount; index++) {
        String tag = "user" + index;
        snapshot.configureNode(
            index,
            node ->
                node.addMemoryOverhead((long) (bytesPerNode * random.nextDouble(0.06)))
                    .addTaggedKeys(
                        tag, "pair:{*}:*", 1 + random.nextLong(1 + keysPerNode / 100), size)
                    .addOutputBuffer(
                        "10.1.0.7:4000", ClientBufferStats.Kind.NORMAL, random.nextLong(MIB), 0)
                    .setConnectionRate(random.nextDouble(3))
                    .setMonitoredFraction(nextLogUniform(0.02, 0.1)));
      }
    }

    /** Injects one cause, and in a third of the cases a smaller one on the same or another node. */
    ExpectedCause injectCause() {
      if (moreSlots) {
        return new ExpectedCause(
            random.nextBoolean() ? "memory-skew" : "traffic-skew",
            overloadedIndex,
            Cause.Kind.SLOT_COUNT,
            null);
      }
      int kind = random.nextInt(8);
      double size = nextLogUniform(0.6, 5);
      ExpectedCause expected = injectCause(kind, overloadedIndex, size, "a");
      if (random.nextInt(3) == 0) {
        int secondaryKind = kind < 4 ? random.nextInt(4) : kind < 7 ? 4 + random.nextInt(3) : 7;
        injectCause(
            secondaryKind,
            random.nextBoolean() ? overloadedIndex : random.nextInt(primaryCount),
            size * random.nextDouble(0.1, 0.5),
            "b");
      }
      return expected;
    }

    private ExpectedCause injectCause(int kind, int nodeIndex, double size, String name) {
      long bytes = (long) (bytesPerNode * size);
      double ops = opsPerNode * size;
      String client = name.equals("a") ? "10.1.0.8:1" : "10.1.0.8:2";
      String pattern = name + "feed:*";
      snapshot.configureNode(
          nodeIndex,
          node -> {
            switch (kind) {
              case 0 -> node.addBigKey(name, "hash", bytes, bytes / 100);
              case 1 ->
                  node.addTaggedKeys(name, TAGGED, bytes / 1_000, 600)
                      .addTaggedKeys(name, "pair:{*}:*", bytes / 1_000, 400);
              case 2 -> node.addOutputBuffer(client, ClientBufferStats.Kind.MONITOR, bytes, 0);
              case 3 -> node.addKeys(pattern, bytes / 5_000, 5_000);
              case 4 -> node.addHotKey(name, ops * 0.8, ops * 0.2);
              case 5 -> node.addHotTag(name, TAGGED, ops / 2, ops / 2);
              case 6 -> node.addTraffic(pattern, ops, 0);
              default -> node.addTaggedKeys(name, TAGGED, (long) (keysPerNode * size), 80);
            }
          });
      return switch (kind) {
        case 0 -> new ExpectedCause("memory-skew", nodeIndex, Cause.Kind.BIG_KEY, name);
        case 1 -> new ExpectedCause("memory-skew", nodeIndex, Cause.Kind.HASH_TAG, name);
        case 2 -> new ExpectedCause("memory-skew", nodeIndex, Cause.Kind.CLIENT_BUFFER, client);
        case 3 -> new ExpectedCause("memory-skew", nodeIndex, Cause.Kind.PATTERN, pattern);
        case 4 -> new ExpectedCause("traffic-skew", nodeIndex, Cause.Kind.HOT_KEY, name);
        case 5 -> new ExpectedCause("traffic-skew", nodeIndex, Cause.Kind.HASH_TAG, name);
        case 6 -> new ExpectedCause("traffic-skew", nodeIndex, Cause.Kind.PATTERN, pattern);
        default -> new ExpectedCause("key-count-skew", nodeIndex, Cause.Kind.HASH_TAG, name);
      };
    }

    /** The load drifts on all nodes and jitters on each; a healthy one may have a burst too. */
    Snapshot buildSnapshot(boolean burst) {
      double[] drift = random.doubles(10, 0.8, 1.2).toArray();
      int burstNodeIndex = burst && random.nextInt(3) == 0 ? random.nextInt(primaryCount) : -1;
      for (int index = 0; index < primaryCount; index++) {
        double[] rateFactors =
            Arrays.stream(drift)
                .map(driftFactor -> driftFactor * random.nextDouble(0.85, 1.15))
                .toArray();
        for (int pollCount = index == burstNodeIndex ? 1 + random.nextInt(3) : 0;
            pollCount > 0;
            pollCount--) {
          rateFactors[random.nextInt(rateFactors.length)] = nextLogUniform(2, 20);
        }
        snapshot.configureNode(index, node -> node.setPollRateFactors(rateFactors));
      }
      return snapshot.build();
    }

    private double nextLogUniform(double min, double max) {
      return Math.exp(random.nextDouble(Math.log(min), Math.log(max)));
    }
  }
}
