package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.Baseline.BaselineFinding;
import dev.skewscope.analyzer.rules.keys.KeyFindingGroups;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.Severity;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compares keys over a limit by their count in each pattern, where a run could not name them all.
 * There a key enters or leaves the list of names when other keys are deleted or grow.
 */
final class KeyGroupComparison {
  /** The growth from which a newly listed key cannot be one of the baseline's unlisted keys. */
  private static final double MAX_GROWTH = 1.25;

  private record KeyCount(double keys, double criticalKeys) {
    boolean exceeds(KeyCount other) {
      return keys > other.keys || criticalKeys > other.criticalKeys;
    }
  }

  private final List<BaselineFinding> previous;
  private final List<BaselineFinding> current;
  private final List<BaselineFinding> previousGroups;
  private final List<BaselineFinding> currentGroups;
  private final Map<String, String> patternsByKey = new HashMap<>();
  private final Map<String, Glob> globs = new HashMap<>();
  private final Map<List<String>, Boolean> growthByGroup = new HashMap<>();

  KeyGroupComparison(
      List<BaselineFinding> baseline, DeploymentModel model, List<Finding> findings) {
    previous = baseline;
    current = findings.stream().map(BaselineMatcher::toBaselineFinding).toList();
    previousGroups = previous.stream().filter(KeyGroupComparison::isGroup).toList();
    currentGroups = current.stream().filter(KeyGroupComparison::isGroup).toList();
    if (model.keyspace() != null) {
      model.keyspace().largestKeys().forEach(row -> patternsByKey.put(row.key(), row.pattern()));
    }
  }

  /** Corrects {@code byName}, the result of pairing {@code finding} by its subject. */
  Change getChange(Finding finding, boolean isSuppressed, Change byName) {
    if (KeyFindingGroups.isGroup(finding)) {
      boolean wasSuppressed =
          findGroup(previousGroups, finding.rule(), finding.subject())
              .filter(group -> group.suppression() != null)
              .isPresent();
      if ((wasSuppressed && !isSuppressed)
          || countKeys(previous, finding.rule(), finding.subject()).keys() == 0) {
        return Change.NEW;
      }
      return hasGrown(finding.rule(), finding.subject()) ? Change.WORSENED : Change.UNCHANGED;
    }
    boolean wasUnlisted =
        byName == Change.NEW
            && finding.subjectKind() == SubjectKind.KEY
            && previousGroups.stream()
                .filter(group ->
                    isMember(
                        BaselineMatcher.toBaselineFinding(finding), group.rule(), group.subject()))
                .filter(group -> isSuppressed || group.suppression() == null)
                .filter(group -> group.severity().isAtLeast(finding.severity()))
                .filter(group ->
                    finding.metrics().getOrDefault(MetricKey.BYTES, 0.0)
                        <= MAX_GROWTH * group.getMetric(MetricKey.MAX_UNLISTED_BYTES))
                .anyMatch(group -> !hasGrown(group.rule(), group.subject()));
    return wasUnlisted ? Change.UNCHANGED : byName;
  }

  /** Whether a baseline finding without a pair may persist in a group, or as listed keys. */
  boolean mayPersist(BaselineFinding baselineFinding) {
    if (isGroup(baselineFinding)) {
      return countKeys(current, baselineFinding.rule(), baselineFinding.subject()).keys() > 0;
    }
    return currentGroups.stream()
        .anyMatch(group -> isMember(baselineFinding, group.rule(), group.subject()));
  }

  private boolean hasGrown(String rule, String pattern) {
    return growthByGroup.computeIfAbsent(
        List.of(rule, pattern),
        _ -> countKeys(current, rule, pattern).exceeds(countKeys(previous, rule, pattern)));
  }

  private KeyCount countKeys(List<BaselineFinding> findings, String rule, String pattern) {
    return findGroup(findings, rule, pattern)
        .map(group ->
            new KeyCount(group.getMetric(MetricKey.KEYS), group.getMetric(MetricKey.CRITICAL_KEYS)))
        .orElseGet(() -> {
          List<BaselineFinding> keys =
              findings.stream().filter(key -> isMember(key, rule, pattern)).toList();
          long criticalCount =
              keys.stream().filter(key -> key.severity() == Severity.CRITICAL).count();
          return new KeyCount(keys.size(), (double) criticalCount);
        });
  }

  /** A key that this run does not list has no known pattern, so its name is matched. */
  private boolean isMember(BaselineFinding finding, String rule, String pattern) {
    if (finding.subjectKind() != SubjectKind.KEY || !finding.rule().equals(rule)) {
      return false;
    }
    String keyPattern = patternsByKey.get(finding.subject());
    return keyPattern == null
        ? globs.computeIfAbsent(pattern, Glob::of).matches(finding.subject())
        : keyPattern.equals(pattern);
  }

  private static Optional<BaselineFinding> findGroup(
      List<BaselineFinding> findings, String rule, String pattern) {
    return findings.stream()
        .filter(baselineFinding -> isGroup(baselineFinding) && baselineFinding.rule().equals(rule))
        .filter(baselineFinding -> baselineFinding.subject().equals(pattern))
        .findFirst();
  }

  private static boolean isGroup(BaselineFinding baselineFinding) {
    return baselineFinding.hasMetric(MetricKey.UNLISTED_KEYS);
  }
}
