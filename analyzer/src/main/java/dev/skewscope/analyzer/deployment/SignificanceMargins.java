package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.special.Erf;
import org.apache.commons.math3.stat.descriptive.moment.Variance;

/**
 * The excess over its peers that a shard can show by chance. Each margin is one-sided, with the
 * significance level divided by the shard count (Bonferroni), since any shard could be the highest.
 */
public final class SignificanceMargins {
  private static final double SIGNIFICANCE_LEVEL = 0.001;

  /** Larger keys are reported as causes, and do not count as random variation of the hashing. */
  private static final long MAX_NON_OUTLIER_KEY_BYTES = 8 << 20;

  /** A t-test on a few polls has long tails, and would detect nothing at the stricter level. */
  private static final double TIMELINE_SIGNIFICANCE_LEVEL = 0.005;

  private static final int MIN_POLLS = 4;
  private static final double CLEAR_EXCESS_RATIO = 1.2;
  private static final double SUSTAINED_POLL_FRACTION = 0.75;

  private SignificanceMargins() {}

  /**
   * For events that are distributed over shards independently, each adding {@code loadPerEvent}.
   */
  public static double computeCountMargin(PeerComparison comparison, double loadPerEvent) {
    return computeNormalMargin(comparison, comparison.reference() * loadPerEvent);
  }

  /**
   * For a traffic metric: the excess over the peers that random variation and bursts can explain.
   */
  public static double computeTrafficMargin(PeerComparison comparison, ShardMetric metric) {
    CounterDeltas activity = Objects.requireNonNull(comparison.shard().getPrimary().activity());
    double commands =
        comparison.getPeers().stream().mapToDouble(ShardMetric.COMMANDS::requireValue).sum();
    double load = comparison.getPeers().stream().mapToDouble(metric::requireValue).sum();
    double perCommand = commands > 0 ? load / commands : 0;
    return Math.max(
        computeCountMargin(comparison, perCommand / activity.seconds()),
        computeBurstMargin(comparison, metric));
  }

  /** Keys hash to shards at random, so the variance is the sum of their squared sizes. */
  public static double computeMemoryMargin(PeerComparison comparison) {
    double[] variances =
        comparison.getPeers().stream()
            .mapToDouble(peer -> sumSquaredKeySizes(peer) / peer.getWeight())
            .sorted()
            .toArray();
    return computeNormalMargin(
        comparison, variances[(variances.length - 1) / 2] * comparison.shard().getWeight());
  }

  /**
   * For a rate, by a paired t-test of the shard's polls against the mean of its peers'. A burst on
   * one shard widens the margin; a rise on all of them does not. Returns 0 if the excess shows in
   * at least 75% of the polls, or with fewer than {@code MIN_POLLS} polls.
   */
  public static double computeBurstMargin(PeerComparison comparison, ShardMetric metric) {
    double[] shardRates = getPolledRates(comparison.shard(), metric);
    int pollCount = shardRates.length;
    double[] peerRates = new double[pollCount];
    List<ShardModel> peers = comparison.getPeers();
    double scale =
        comparison.shard().getWeight() / peers.stream().mapToDouble(ShardModel::getWeight).sum();
    for (ShardModel peer : peers) {
      addScaled(peerRates, getPolledRates(peer, metric), scale);
    }
    long pollsAbovePeers =
        IntStream.range(0, pollCount)
            .filter(index -> shardRates[index] > CLEAR_EXCESS_RATIO * peerRates[index])
            .count();
    if (pollCount < MIN_POLLS || pollsAbovePeers >= SUSTAINED_POLL_FRACTION * pollCount) {
      return 0;
    }
    double[] differences =
        IntStream.range(0, pollCount)
            .mapToDouble(index -> shardRates[index] - peerRates[index])
            .toArray();
    double criticalValue =
        new TDistribution(null, pollCount - 1)
            .inverseCumulativeProbability(
                1 - TIMELINE_SIGNIFICANCE_LEVEL / comparison.group().size());
    return criticalValue * Math.sqrt(new Variance().evaluate(differences) / pollCount);
  }

  /**
   * Poll counts can differ slightly between nodes; the last value is repeated for missing polls.
   */
  private static void addScaled(double[] sums, double[] addends, double scale) {
    if (addends.length > 0) {
      Arrays.setAll(
          sums, index -> sums[index] + scale * addends[Math.min(index, addends.length - 1)]);
    }
  }

  private static double[] getPolledRates(ShardModel shard, ShardMetric metric) {
    double[] sums = getPolledRates(metric.getMeasuredNodes(shard).getFirst(), metric);
    metric.getMeasuredNodes(shard).stream()
        .skip(1)
        .forEach(replica -> addScaled(sums, getPolledRates(replica, metric), 1));
    return sums;
  }

  // A poll at second 0 has no predecessor, and so no rate.
  private static double[] getPolledRates(NodeSnapshot node, ShardMetric metric) {
    CounterDeltas activity = node.activity();
    return activity == null
        ? new double[0]
        : activity.timeline().stream()
            .filter(poll -> poll.second() > 0)
            .map(metric::findValue)
            .filter(Objects::nonNull)
            .mapToDouble(Double::doubleValue)
            .toArray();
  }

  private static double computeNormalMargin(PeerComparison comparison, double variance) {
    int shardCount = comparison.group().size();
    double zScore = Math.sqrt(2) * Erf.erfcInv(2 * SIGNIFICANCE_LEVEL / shardCount);
    return zScore * Math.sqrt(variance * shardCount / (shardCount - 1));
  }

  private static double sumSquaredKeySizes(ShardModel shard) {
    KeyspaceStats scan = shard.getRepresentativeScan();
    ServerInfo server = shard.getPrimary().server();
    if (scan != null && scan.sized()) {
      return scan.sizes().stream()
          .filter(bucket -> bucket.from() < MAX_NON_OUTLIER_KEY_BYTES)
          .mapToDouble(bucket -> bucket.count() * Math.pow(bucket.from(), 2))
          .sum();
    }
    Double usedBytes = shard.getUsedMemory();
    Double keyCount = shard.getKeyCount();
    if (server == null || usedBytes == null || keyCount == null || keyCount == 0) {
      return 0;
    }
    double dataBytes = usedBytes - server.getInfoField("used_memory_startup");
    return dataBytes * Math.min(MAX_NON_OUTLIER_KEY_BYTES, dataBytes / keyCount);
  }
}
