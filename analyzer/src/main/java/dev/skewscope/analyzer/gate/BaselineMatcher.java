package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.Baseline.BaselineFinding;
import dev.skewscope.analyzer.trends.NodeFingerprint;
import dev.skewscope.analyzer.trends.ShardMatcher;
import dev.skewscope.model.snapshot.Severity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches this run's findings with the baseline's. */
final class BaselineMatcher {
  static final double WORSENED_RATIO = 1.25;

  /**
   * Identifies a finding across runs. A node is identified by its shard, since primaries fail over;
   * a client by its host and shard, since ports change; a key, tag or pattern by its name, since
   * slots move.
   */
  private record FindingIdentity(String rule, String subject, @Nullable Object scope) {}

  /** The nodes affected by a rule's findings; {@code grouped} if one finding covers several. */
  private record AffectedNodes(double nodeCount, boolean grouped, Severity maxSeverity) {
    static Map<String, AffectedNodes> groupByRule(Stream<BaselineFinding> findings) {
      return findings
          .filter(baselineFinding ->
              baselineFinding.subjectKind() == SubjectKind.NODE
                  && MetricKey.NODES.getJsonName().equals(baselineFinding.mainMetric()))
          .collect(
              Collectors.toMap(
                  BaselineFinding::rule,
                  baselineFinding ->
                      new AffectedNodes(
                          getMainMetricValue(baselineFinding),
                          getMainMetricValue(baselineFinding) > 1,
                          baselineFinding.severity()),
                  AffectedNodes::plus));
    }

    AffectedNodes plus(AffectedNodes other) {
      return new AffectedNodes(
          nodeCount + other.nodeCount,
          grouped || other.grouped,
          maxSeverity.isAtLeast(other.maxSeverity) ? maxSeverity : other.maxSeverity);
    }
  }

  private final Map<String, AffectedNodes> baselineAffected;
  private final Map<String, AffectedNodes> currentAffected;
  private final Map<String, String> shardByBaselineAddress;
  private final Map<String, Set<String>> earlierReasonsByRule = new HashMap<>();
  private final Map<FindingIdentity, List<BaselineFinding>> unmatchedFindings =
      new LinkedHashMap<>();
  private final IdentityHashMap<Finding, BaselineFinding> matches = new IdentityHashMap<>();

  BaselineMatcher(Baseline baseline, ShardMatcher shardMatcher, List<Finding> findings) {
    shardByBaselineAddress = shardMatcher.matchShards(baseline.nodes());
    baselineAffected =
        AffectedNodes.groupByRule(
            baseline.findings().stream()
                .filter(baselineFinding -> baselineFinding.suppression() == null));
    currentAffected =
        AffectedNodes.groupByRule(findings.stream().map(BaselineMatcher::toBaselineFinding));
    // Findings with the same identity, such as two clients on one host, are matched by descending
    // severity.
    Comparator<BaselineFinding> mostSevereFirst =
        Comparator.comparing(BaselineFinding::severity)
            .thenComparingDouble(BaselineMatcher::getMainMetricValue)
            .reversed();
    Set<String> baselineAddresses =
        baseline.nodes().stream().map(NodeFingerprint::address).collect(Collectors.toSet());
    // A baseline shard without a current match must not match the shard that now has its address.
    UnaryOperator<String> toCurrentShard =
        address ->
            shardByBaselineAddress.getOrDefault(
                address, baselineAddresses.contains(address) ? "" : address);
    for (BaselineFinding baselineFinding :
        baseline.findings().stream().sorted(mostSevereFirst).toList()) {
      earlierReasonsByRule
          .computeIfAbsent(baselineFinding.rule(), _ -> new HashSet<>())
          .addAll(Objects.requireNonNullElse(baselineFinding.reasons(), List.of()));
      FindingIdentity identity = computeIdentity(baselineFinding, toCurrentShard);
      unmatchedFindings.computeIfAbsent(identity, _ -> new ArrayList<>()).add(baselineFinding);
    }
    for (Finding finding :
        findings.stream()
            .sorted(Comparator.comparing(BaselineMatcher::toBaselineFinding, mostSevereFirst))
            .toList()) {
      List<BaselineFinding> candidates =
          unmatchedFindings.get(
              computeIdentity(toBaselineFinding(finding), shardMatcher::resolveShard));
      if (candidates != null && !candidates.isEmpty()) {
        matches.put(finding, candidates.remove(0));
      }
    }
  }

  Change classifyChange(Finding finding, boolean isSuppressed) {
    BaselineFinding match = matches.get(finding);
    if (isRegrouped(finding)) {
      return hasNewGroupReason(finding) ? Change.WORSENED : Change.UNCHANGED;
    }
    // A finding that was suppressed in the baseline is new once its suppression ends.
    if (match == null || (match.suppression() != null && !isSuppressed)) {
      return Change.NEW;
    }
    return hasGrown(match, finding)
            || hasNewReason(match, finding)
            || !match.severity().isAtLeast(finding.severity())
        ? Change.WORSENED
        : Change.UNCHANGED;
  }

  /** The baseline's finding that {@code finding} was paired with, if any. */
  @Nullable BaselineFinding findPair(Finding finding) {
    return matches.get(finding);
  }

  /** Where either side lists no reasons, a main metric that the baseline lacks indicates one. */
  private static boolean hasNewReason(BaselineFinding match, Finding finding) {
    if (match.reasons() != null && !match.reasons().isEmpty() && !finding.reasons().isEmpty()) {
      return !match.reasons().containsAll(finding.reasons());
    }
    return match.mainMetric() != null
        && finding.mainMetric() != null
        && !match.hasMetric(finding.mainMetric());
  }

  /** The members of a grouped finding vary between runs, so only the node counts are compared. */
  private boolean isRegrouped(Finding finding) {
    AffectedNodes previous = baselineAffected.get(finding.rule());
    AffectedNodes current = currentAffected.get(finding.rule());
    return previous != null
        && current != null
        && (previous.grouped || current.grouped)
        && current.nodeCount <= previous.nodeCount
        && previous.maxSeverity.isAtLeast(finding.severity());
  }

  private boolean hasNewGroupReason(Finding finding) {
    Set<String> reasons = earlierReasonsByRule.getOrDefault(finding.rule(), Set.of());
    return !reasons.isEmpty() && !reasons.containsAll(finding.reasons());
  }

  /** Unmatched baseline findings, except those that may now be part of a grouped finding. */
  List<BaselineFinding> getAbsentFindings() {
    return unmatchedFindings.values().stream()
        .flatMap(List::stream)
        .filter(baselineFinding -> {
          AffectedNodes current = currentAffected.get(baselineFinding.rule());
          return current == null || !(current.grouped || getMainMetricValue(baselineFinding) > 1);
        })
        .toList();
  }

  /** The current shard of the finding's node; null if it has no node or no matching shard. */
  @Nullable String findCurrentShard(BaselineFinding baselineFinding) {
    return baselineFinding.node() == null
        ? null
        : shardByBaselineAddress.get(baselineFinding.node());
  }

  static BaselineFinding toBaselineFinding(Finding finding) {
    return new BaselineFinding(
        finding.rule(),
        finding.severity(),
        finding.subjectKind(),
        finding.subject(),
        finding.node(),
        finding.database(),
        finding.getMetricsByJsonName(),
        finding.findMainMetricJsonName(),
        finding.reasons(),
        null);
  }

  static String stripPort(String client) {
    return client.replaceFirst(":\\d+$", "");
  }

  /** The relative error of metrics that come from a traffic sample. */
  private static double getRelativeError(BaselineFinding finding) {
    double rate = finding.getMetric(MetricKey.OPS_PER_SECOND);
    double error = finding.getMetric(MetricKey.OPS_PER_SECOND_ERROR);
    // The error is the upper half of the interval, which exceeds the rate for small sample counts.
    return rate > 0 ? error / (rate + error) : 0;
  }

  private static double getMainMetricValue(BaselineFinding baselineFinding) {
    String metric = Objects.requireNonNullElse(baselineFinding.mainMetric(), "");
    return Objects.requireNonNullElse(baselineFinding.metrics().get(metric), 0.0);
  }

  private static FindingIdentity computeIdentity(
      BaselineFinding baselineFinding, UnaryOperator<String> resolveShard) {
    String shard =
        baselineFinding.node() == null ? null : resolveShard.apply(baselineFinding.node());
    return switch (baselineFinding.subjectKind()) {
      case NODE ->
          new FindingIdentity(
              baselineFinding.rule(), resolveShard.apply(baselineFinding.subject()), null);
      case CLIENT ->
          new FindingIdentity(baselineFinding.rule(), stripPort(baselineFinding.subject()), shard);
      case KEY, PATTERN, TAG, COMMAND, SETTING ->
          new FindingIdentity(
              baselineFinding.rule(), baselineFinding.subject(), baselineFinding.database());
    };
  }

  private static boolean hasGrown(BaselineFinding match, Finding finding) {
    MetricKey metric = finding.mainMetric();
    if (metric == null || !match.hasMetric(metric)) {
      return false;
    }
    // If the metric counts findings or nodes, any increase is a new problem.
    double maxRatio =
        metric == MetricKey.FINDINGS || metric == MetricKey.NODES ? 1 : WORSENED_RATIO;
    double previous = match.getMetric(metric);
    double current = finding.metrics().getOrDefault(metric, 0.0);
    return current > previous * maxRatio
        && current - previous
            > Math.hypot(
                previous * getRelativeError(match),
                current * getRelativeError(toBaselineFinding(finding)));
  }
}
