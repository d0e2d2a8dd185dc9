package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.deployment.PeerComparison;
import dev.skewscope.analyzer.deployment.PeerGroup;
import dev.skewscope.analyzer.deployment.ShardDistribution;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/** Skew detection shared by the rules that compare shards. */
public final class SkewDetector {
  public static final ThresholdDefinition EXCESS =
      new ThresholdDefinition(
          "excess",
          Unit.SHARE,
          0.2,
          "The allowed excess over the peers: the lower of their median and mean.");
  public static final ThresholdDefinition CRITICAL_RATIO =
      new ThresholdDefinition(
          "critical-ratio",
          Unit.NUMBER,
          2,
          "Critical at this ratio to the peers, with a difference of ten times the floor.");

  /**
   * An order that is stable across failovers, to choose the subject of a finding that covers
   * several nodes.
   */
  public static final Comparator<NodeSnapshot> BY_FIRST_SLOT =
      Comparator.comparingInt(node ->
          node.member().slots().stream()
              .mapToInt(SlotRange::first)
              .min()
              .orElse(Integer.MAX_VALUE));

  private static final double CRITICAL_DIFFERENCE_FACTOR = 10;
  private static final double MAX_DISPLAYED_RATIO = 1000;

  private SkewDetector() {}

  /** Returns a not-applicable result if there are fewer than two shards to compare. */
  public static Optional<RuleResult> checkTooFewShards(RuleResultBuilder result, PeerGroup peers) {
    if (peers.getAllShards().size() < 2) {
      return Optional.of(createSingleShardResult(result));
    }
    return peers.getReferenceShards().size() < 2
        ? Optional.of(result.buildNotApplicable("Fewer than two primaries own slots."))
        : Optional.empty();
  }

  public static RuleResult createSingleShardResult(RuleResultBuilder result) {
    return result.buildNotApplicable("There is only one shard.");
  }

  /**
   * Returns the shards that exceed {@code maxExcess}, {@code minDifference} and {@code
   * noiseMargin}. A shard that exceeds the threshold only if unmeasured shards are ignored is
   * marked as unevaluated.
   */
  public static List<PeerComparison> findOverloadedShards(
      RuleResultBuilder result,
      ShardDistribution distribution,
      double maxExcess,
      double minDifference,
      ToDoubleFunction<PeerComparison> noiseMargin) {
    Predicate<PeerComparison> isSkewed =
        candidate ->
            candidate.exceedsByFraction(maxExcess, minDifference)
                && candidate.value() - candidate.reference() > noiseMargin.applyAsDouble(candidate);
    List<PeerComparison> comparisons = distribution.compareAll();
    boolean anySkewed = comparisons.stream().anyMatch(isSkewed);
    List<PeerComparison> overloaded = new ArrayList<>();
    for (PeerComparison comparison : comparisons) {
      Optional<PeerComparison> skewedComparison =
          Optional.of(comparison)
              .filter(isSkewed)
              .or(() ->
                  anySkewed
                      ? distribution.compareToLessLoaded(comparison.shard()).filter(isSkewed)
                      : Optional.empty());
      skewedComparison.ifPresent(overloaded::add);
      if (skewedComparison.isEmpty()
          && !comparison.exceedsByFraction(maxExcess, minDifference)
          && comparison.value() > comparison.reference() * (1 + maxExcess)
          && comparison.conservativeReference() > comparison.reference()) {
        result.markUnevaluated(
            comparison.shard().getPrimary(), "too few of its peers were measured");
      }
    }
    return overloaded;
  }

  public static Severity computeSeverity(
      PeerComparison comparison, Thresholds thresholds, double minDifference) {
    return comparison.reachesRatio(
            thresholds.getValue(CRITICAL_RATIO), CRITICAL_DIFFERENCE_FACTOR * minDifference)
        ? Severity.CRITICAL
        : Severity.WARNING;
  }

  /** Whether the shard's memory is known to be within {@code maxExcess} of its peers'. */
  public static boolean isMemoryBalanced(
      ShardDistribution memoryDistribution, ShardModel shard, double maxExcess) {
    return memoryDistribution
            .compareToPeers(shard)
            .filter(comparison -> !comparison.exceedsByFraction(maxExcess, 0))
            .isPresent()
        && memoryDistribution
            .compareToLessLoaded(shard)
            .filter(comparison -> comparison.exceedsByFraction(maxExcess, 0))
            .isEmpty();
  }

  /** {@code 300 MiB, 3x its peers' 100 MiB}. */
  public static String formatComparison(
      PeerComparison comparison, DoubleFunction<String> formatValue) {
    return formatValue.apply(comparison.value()) + formatPeerClause(comparison, formatValue);
  }

  /** The clause that follows a shard's own value: {@code , 3x its peers' 100 MiB}. */
  public static String formatPeerClause(
      PeerComparison comparison, DoubleFunction<String> formatValue) {
    boolean isWeighted =
        comparison.getPeers().stream()
            .anyMatch(peer -> peer.getWeight() != comparison.shard().getWeight());
    return (comparison.value() > MAX_DISPLAYED_RATIO * comparison.reference()
            ? ", against"
            : ", " + UnitFormat.formatRatio(comparison.getRatioToPeers()))
        + (comparison.excludedShardCount() == 0 ? " its peers' " : " its less loaded peers' ")
        + formatValue.apply(comparison.reference())
        + (isWeighted ? " (scaled to its weight)" : "");
  }
}
