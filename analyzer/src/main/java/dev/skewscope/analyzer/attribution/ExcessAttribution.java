package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.attribution.LoadBreakdown.Entry;
import dev.skewscope.analyzer.attribution.LoadBreakdown.PatternLoad;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares the load breakdowns of a group of shards. A cause's weight is its load on the overloaded
 * shard minus that shard's even share of it.
 */
final class ExcessAttribution {
  private static final List<Kind> NAMED_KINDS =
      List.of(Kind.CLIENT_BUFFER, Kind.QUERY_BUFFER, Kind.BIG_KEY, Kind.HOT_KEY, Kind.HASH_TAG);
  private static final double MIN_CAUSE_SHARE = 0.005;

  /**
   * A pattern is a cause only if it is this many standard deviations above the shard's expected
   * fraction.
   */
  private static final double MIN_PATTERN_Z_SCORE = 4;

  /**
   * A breakdown with the load of its hash tags subtracted from its patterns.
   *
   * @param unscaledPatterns the pattern loads before they were scaled down to fit the total
   * @param attributedLoad the sum of all entries
   */
  private record NormalizedBreakdown(
      LoadBreakdown breakdown,
      Map<String, WeightedLoad> patterns,
      Map<String, WeightedLoad> unscaledPatterns,
      WeightedLoad attributedLoad) {}

  private final Map<ShardModel, NormalizedBreakdown> normalizedByShard = new LinkedHashMap<>();
  private final Map<String, WeightedLoad> patternTotals = new HashMap<>();
  private final Map<String, WeightedLoad> unscaledPatternTotals = new HashMap<>();
  private final Map<Kind, Double> commonLoadPerHashShare = new EnumMap<>(Kind.class);
  private final List<LoadBreakdown> breakdowns;
  private final double maxUnitOverhead;
  private final @Nullable String patternRuleId;

  /**
   * @param maxUnitOverhead the upper bound on the overhead of one key or access
   * @param patternRuleId the rule that reports details about a pattern
   */
  ExcessAttribution(
      List<LoadBreakdown> breakdowns, double maxUnitOverhead, @Nullable String patternRuleId) {
    this.breakdowns = breakdowns;
    this.maxUnitOverhead = maxUnitOverhead;
    this.patternRuleId = patternRuleId;
    Map<String, Double> commonTaggedLoad = new HashMap<>();
    for (LoadBreakdown breakdown : breakdowns) {
      NormalizedBreakdown normalizedBreakdown = normalizeBreakdown(breakdown, commonTaggedLoad);
      normalizedByShard.put(breakdown.shard, normalizedBreakdown);
      normalizedBreakdown.patterns.forEach(
          (pattern, load) -> patternTotals.merge(pattern, load, WeightedLoad::plus));
      normalizedBreakdown.unscaledPatterns.forEach(
          (pattern, load) -> unscaledPatternTotals.merge(pattern, load, WeightedLoad::plus));
    }
    for (Kind kind : NAMED_KINDS) {
      commonLoadPerHashShare.put(
          kind,
          getMinPerHashShare(breakdown ->
              getSortedEntries(breakdown, kind).stream()
                  .mapToDouble(entry -> entry.load().value())
                  .sum()));
    }
  }

  Map<CauseId, CauseDetail> getDetails(ShardModel shard) {
    return Objects.requireNonNull(normalizedByShard.get(shard)).breakdown.details;
  }

  /** The shares of the shard's excess, largest first. */
  List<CauseShares.CauseShare> computeShares(ShardModel shard) {
    return normalizeWeights(
        computeCauseWeights(shard), computeExcess(shard, breakdown -> breakdown.breakdown.total));
  }

  /**
   * Returns the shares of the named causes that displace other keys on a shard whose total is not
   * higher, if their weights sum to at least {@code minTotalWeight}.
   */
  List<CauseShares.CauseShare> computeDisplacementShares(ShardModel shard, double minTotalWeight) {
    Map<CauseId, Double> weights = computeCauseWeights(shard);
    weights.keySet().removeIf(causeId -> !NAMED_KINDS.contains(causeId.kind()));
    double sum = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    return normalizeWeights(weights, sum >= minTotalWeight ? sum : 0);
  }

  private Map<CauseId, Double> computeCauseWeights(ShardModel shard) {
    NormalizedBreakdown target = Objects.requireNonNull(normalizedByShard.get(shard));
    double evenFraction =
        shard.getWeight() / sumOverShards(breakdown -> breakdown.breakdown.shard.getWeight());
    double totalHashShare =
        sumOverShards(breakdown -> breakdown.breakdown.shard.getHashSpaceShare());
    double hashFraction = shard.getHashSpaceShare() / totalHashShare;
    // Unit overhead is estimated against the least loaded shard: another overloaded shard has its
    // own rate.
    NormalizedBreakdown leastLoaded =
        Collections.min(
            normalizedByShard.values(),
            Comparator.comparingDouble(breakdown ->
                breakdown.attributedLoad.units() / breakdown.breakdown.shard.getWeight()));
    double scale = shard.getWeight() / leastLoaded.breakdown.shard.getWeight();
    double extraUnits = target.attributedLoad.units() - leastLoaded.attributedLoad.units() * scale;
    double extraOverhead =
        target.breakdown.proportionalOverhead - leastLoaded.breakdown.proportionalOverhead * scale;
    double unitOverhead =
        extraUnits > 0 ? Math.max(0, Math.min(maxUnitOverhead, extraOverhead / extraUnits)) : 0;

    Map<CauseId, Double> weights = new LinkedHashMap<>();
    double ordinaryLoad =
        patternTotals.values().stream()
            .mapToDouble(totalLoad -> totalLoad.addUnitOverhead(unitOverhead))
            .sum();
    for (Kind kind : NAMED_KINDS) {
      // Load that is common to all shards, such as one big key each, does not explain an excess.
      double commonLoad = commonLoadPerHashShare.getOrDefault(kind, 0.0);
      ordinaryLoad += commonLoad * totalHashShare;
      double remainingCommonLoad = commonLoad * shard.getHashSpaceShare();
      for (Entry entry : getSortedEntries(target.breakdown, kind)) {
        WeightedLoad aboveCommon = entry.load().minus(entry.load().capAt(remainingCommonLoad));
        remainingCommonLoad -= entry.load().value() - aboveCommon.value();
        weights.merge(
            entry.causeId(),
            aboveCommon.addUnitOverhead(unitOverhead) * (1 - evenFraction),
            Double::sum);
      }
    }
    for (CauseId causeId : target.breakdown.overhead.keySet()) {
      weights.put(
          causeId,
          computeExcess(
              shard, breakdown -> breakdown.breakdown.overhead.getOrDefault(causeId, 0.0)));
    }
    weights.put(CauseId.SLOT_COUNT, ordinaryLoad * (hashFraction - evenFraction));
    double unexplainedLoad =
        computeExcess(
                shard, breakdown -> breakdown.breakdown.total - breakdown.attributedLoad.value())
            - unitOverhead * extraUnits * (1 - evenFraction);
    // Variance of the shard's fraction for one unit. A small sample on any shard increases it.
    double variance =
        sumOverShards(breakdown ->
            Math.pow(breakdown.breakdown == target.breakdown ? 1 - hashFraction : hashFraction, 2)
                * (breakdown.breakdown.shard.getHashSpaceShare() / totalHashShare)
                / Math.max(1e-9, breakdown.breakdown.observationsPerUnit));
    for (Map.Entry<String, WeightedLoad> patternLoad : target.patterns.entrySet()) {
      String pattern = patternLoad.getKey();
      double totalLoad =
          patternTotals.getOrDefault(pattern, WeightedLoad.ZERO).addUnitOverhead(unitOverhead);
      double patternExcess =
          patternLoad.getValue().addUnitOverhead(unitOverhead) - totalLoad * hashFraction;

      if (pattern.equals(LoadBreakdown.UNKNOWN_PATTERN)) {
        unexplainedLoad += patternExcess;
      } else if (isPatternSignificant(target, pattern, hashFraction, variance)) {
        weights.put(CauseId.of(Kind.PATTERN, pattern, patternRuleId), patternExcess);
      }
    }
    weights.put(CauseId.UNEXPLAINED, unexplainedLoad);
    weights.values().removeIf(weight -> weight <= 0);
    return weights;
  }

  private boolean isPatternSignificant(
      NormalizedBreakdown target, String pattern, double hashFraction, double variance) {
    WeightedLoad totalLoad = unscaledPatternTotals.getOrDefault(pattern, WeightedLoad.ZERO);
    double observedFraction =
        target.unscaledPatterns.getOrDefault(pattern, WeightedLoad.ZERO).value()
            / totalLoad.value();
    return observedFraction - hashFraction
        > MIN_PATTERN_Z_SCORE * Math.sqrt(variance / totalLoad.units());
  }

  static List<CauseShares.CauseShare> normalizeWeights(
      Map<CauseId, Double> weights, double excess) {
    double sum = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    List<CauseShares.CauseShare> parts = new ArrayList<>();
    double unexplainedFraction = 1;
    for (Map.Entry<CauseId, Double> weight : weights.entrySet()) {
      double share = excess > 0 ? weight.getValue() / Math.max(excess, sum) : 0;
      if (share >= MIN_CAUSE_SHARE && !weight.getKey().equals(CauseId.UNEXPLAINED)) {
        parts.add(new CauseShares.CauseShare(weight.getKey(), share));
        unexplainedFraction -= share;
      }
    }
    if (unexplainedFraction > 1e-9) {
      parts.add(new CauseShares.CauseShare(CauseId.UNEXPLAINED, unexplainedFraction));
    }
    parts.sort(Comparator.comparingDouble(CauseShares.CauseShare::share).reversed());
    return List.copyOf(parts);
  }

  /**
   * A snapshot does not record the patterns of a hash tag's keys. Tag load is therefore subtracted
   * first from each pattern's tagged load above the level common to all shards, then from the
   * remaining tagged load.
   */
  private NormalizedBreakdown normalizeBreakdown(
      LoadBreakdown breakdown, Map<String, Double> commonTaggedLoad) {
    Map<String, Double> surplus = new HashMap<>();
    double totalSurplus = 0;
    double totalTagged = 0;
    for (Map.Entry<String, PatternLoad> patternLoad : breakdown.patterns.entrySet()) {
      double value = patternLoad.getValue().tagged().value();
      if (value > 0 && breakdown.hashTagLoad > 0) {
        double commonLoad =
            commonTaggedLoad.computeIfAbsent(
                patternLoad.getKey(), this::getMinTaggedLoadPerHashShare);
        double aboveCommon = Math.max(0, value - commonLoad * breakdown.shard.getHashSpaceShare());
        surplus.put(patternLoad.getKey(), aboveCommon);
        totalSurplus += aboveCommon;
        totalTagged += value;
      }
    }
    double surplusFraction = computeClampedFraction(breakdown.hashTagLoad, totalSurplus);
    double remainderFraction =
        computeClampedFraction(breakdown.hashTagLoad - totalSurplus, totalTagged - totalSurplus);
    Map<String, WeightedLoad> patterns = new LinkedHashMap<>();
    breakdown.patterns.forEach((pattern, patternLoad) -> {
      double aboveCommon = surplus.getOrDefault(pattern, 0.0);
      double deductedLoad =
          aboveCommon * surplusFraction
              + (patternLoad.tagged().value() - aboveCommon) * remainderFraction;
      patterns.put(pattern, patternLoad.total().minus(patternLoad.tagged().capAt(deductedLoad)));
    });
    // Scale to the total: a multi-key command counts as several accesses but one command.
    double scaleFactor =
        computeClampedFraction(
            breakdown.getRemainingLoad(),
            patterns.values().stream().mapToDouble(WeightedLoad::value).sum());
    Map<String, WeightedLoad> unscaledPatterns = Map.copyOf(patterns);
    patterns.replaceAll((_, load) -> load.times(scaleFactor));
    WeightedLoad attributedLoad =
        patterns.values().stream().reduce(WeightedLoad.ZERO, WeightedLoad::plus);
    double namedUnits = breakdown.entries.stream().mapToDouble(entry -> entry.load().units()).sum();
    return new NormalizedBreakdown(
        breakdown,
        patterns,
        unscaledPatterns,
        attributedLoad.plus(
            new WeightedLoad(breakdown.total - breakdown.getRemainingLoad(), namedUnits)));
  }

  private double getMinTaggedLoadPerHashShare(String pattern) {
    return getMinPerHashShare(breakdown -> {
      PatternLoad patternLoad = breakdown.patterns.get(pattern);
      return patternLoad == null ? 0 : patternLoad.tagged().value();
    });
  }

  private double getMinPerHashShare(ToDoubleFunction<LoadBreakdown> getValue) {
    return breakdowns.stream()
        .filter(breakdown -> breakdown.shard.getHashSpaceShare() > 0)
        .mapToDouble(
            breakdown -> getValue.applyAsDouble(breakdown) / breakdown.shard.getHashSpaceShare())
        .min()
        .orElse(0);
  }

  private double computeExcess(ShardModel shard, ToDoubleFunction<NormalizedBreakdown> getValue) {
    double evenFraction =
        shard.getWeight() / sumOverShards(breakdown -> breakdown.breakdown.shard.getWeight());
    return getValue.applyAsDouble(Objects.requireNonNull(normalizedByShard.get(shard)))
        - evenFraction * sumOverShards(getValue);
  }

  private double sumOverShards(ToDoubleFunction<NormalizedBreakdown> getValue) {
    return normalizedByShard.values().stream().mapToDouble(getValue).sum();
  }

  /** Sorted by ascending load. */
  private static List<Entry> getSortedEntries(LoadBreakdown breakdown, Kind kind) {
    return breakdown.entries.stream()
        .filter(entry -> entry.causeId().kind() == kind)
        .sorted(Comparator.comparingDouble(entry -> entry.load().value()))
        .toList();
  }

  private static double computeClampedFraction(double part, double total) {
    return total > 0 ? Math.clamp(part / total, 0, 1) : 0;
  }
}
