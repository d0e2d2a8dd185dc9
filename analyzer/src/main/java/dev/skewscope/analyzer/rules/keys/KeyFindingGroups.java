package dev.skewscope.analyzer.rules.keys;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reports the keys over one limit: a finding for each listed key, and a group finding for each
 * pattern that has unlisted keys. A group counts all of its pattern's keys, on every node.
 */
public final class KeyFindingGroups {

  /** Reserves capacity for the groups within the 1,000 findings of one rule. */
  private static final int MAX_KEY_FINDINGS = 800;

  private static final class Group {
    long keyCount;
    long criticalKeys;
    long unlistedKeys;
    Severity unlistedSeverity = Severity.INFO;
    long maxUnlistedBytes;

    void addKeys(long count, Severity severity) {
      keyCount += count;
      criticalKeys += severity == Severity.CRITICAL ? count : 0;
    }

    void markUnlisted(long count, Severity severity, long maxBytes) {
      unlistedKeys += count;
      unlistedSeverity = severity.isAtLeast(unlistedSeverity) ? severity : unlistedSeverity;
      maxUnlistedBytes = Math.max(maxUnlistedBytes, maxBytes);
    }
  }

  private record KeyFinding(Group group, long bytes, Severity severity, FindingBuilder draft) {}

  private final PatternIndex patterns;
  private final Map<String, Group> groups = new TreeMap<>();
  private final List<KeyFinding> keyFindings = new ArrayList<>();

  public KeyFindingGroups(PatternIndex patterns) {
    this.patterns = patterns;
  }

  public static boolean isGroup(Finding finding) {
    return finding.metrics().containsKey(MetricKey.UNLISTED_KEYS);
  }

  /** Adds a key from a scan's list of the largest keys. */
  public void addListed(KeyspaceStats.LargeKey key, Severity severity, FindingBuilder finding) {
    Group group = getGroup(key.key().shape());
    group.addKeys(1, severity);
    keyFindings.add(new KeyFinding(group, key.detail().bytes(), severity, finding));
  }

  public void addUnlisted(KeyspaceStats scan, KeyLimitCounts counts) {
    for (KeyLimitCounts.UnlistedKeys row : counts.unlisted()) {
      Group group = getGroup(row.shape());
      group.addKeys(row.keys(), row.severity());
      group.markUnlisted(row.keys(), row.severity(), scan.largestKeys().bytesFloor());
    }
  }

  /**
   * Flags all findings.
   *
   * @param limit completes "N keys are over ..."
   */
  public void flagAll(RuleResultBuilder result, String limit, String advice) {
    keyFindings.sort(
        Comparator.comparing(KeyFinding::severity, Comparator.reverseOrder())
            .thenComparingLong(key -> key.group().keyCount)
            .thenComparingLong(key -> -key.bytes()));
    keyFindings.stream().limit(MAX_KEY_FINDINGS).forEach(key -> result.addFinding(key.draft()));
    keyFindings.stream()
        .skip(MAX_KEY_FINDINGS)
        .forEach(key -> key.group().markUnlisted(1, key.severity(), key.bytes()));
    groups.forEach((pattern, group) -> {
      if (group.unlistedKeys > 0) {
        result.addFinding(
            createFinding(pattern, group, limit)
                .setRemediation(new Remediation(advice, List.of())));
      }
    });
  }

  public String getPattern(String shape) {
    return patterns.getPattern(shape);
  }

  private Group getGroup(String shape) {
    return groups.computeIfAbsent(getPattern(shape), _ -> new Group());
  }

  private static FindingBuilder createFinding(String pattern, Group group, String limit) {
    return new FindingBuilder(
            group.unlistedSeverity,
            pattern,
            "The pattern %s has %s over %s."
                .formatted(pattern, UnitFormat.formatCount((double) group.keyCount, "key"), limit))
        .setSubjectKind(SubjectKind.PATTERN)
        .setMainMetric(MetricKey.KEYS, (double) group.keyCount)
        .putMetric(MetricKey.CRITICAL_KEYS, (double) group.criticalKeys)
        .putMetric(MetricKey.UNLISTED_KEYS, (double) group.unlistedKeys)
        .putMetric(MetricKey.MAX_UNLISTED_BYTES, (double) group.maxUnlistedBytes)
        .addEvidence(
            "Listed by name: %s. Only counted: %s."
                .formatted(
                    UnitFormat.formatCount((double) (group.keyCount - group.unlistedKeys)),
                    UnitFormat.formatCount((double) group.unlistedKeys)));
  }
}
