package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.Policy.SuppressionEntry;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.trends.ShardMatcher;
import dev.skewscope.model.pattern.Glob;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a policy's suppressions in one run, and tracks which of them matched. */
final class SuppressionMatcher {
  private final List<SuppressionEntry> entries;
  private final LocalDate today;
  private final RedactedNameResolver nameResolver;
  private final ShardMatcher shardMatcher;
  private final Map<String, Glob> globs = new HashMap<>();
  private final Set<SuppressionEntry> usedEntries = new HashSet<>();

  SuppressionMatcher(
      List<SuppressionEntry> entries,
      LocalDate today,
      RedactedNameResolver nameResolver,
      ShardMatcher shardMatcher) {
    this.entries = entries;
    this.today = today;
    this.nameResolver = nameResolver;
    this.shardMatcher = shardMatcher;
  }

  /** The active suppression for {@code finding}, redacted if the snapshot is; null if none. */
  @Nullable Suppression findSuppression(Finding finding) {
    List<SuppressionEntry> matchingEntries =
        entries.stream()
            .filter(entry -> entry.suppression().rule().equals(finding.rule()))
            .filter(entry -> !isExpired(entry) && matches(entry.suppression().subject(), finding))
            .toList();
    usedEntries.addAll(matchingEntries);
    if (matchingEntries.isEmpty()) {
      return null;
    }
    SuppressionEntry entry = matchingEntries.getFirst();
    // A reason is free text, and likely to name the key or its owner.
    return nameResolver.redacted()
        ? new Suppression(
            finding.rule(),
            finding.subject(),
            "See line " + entry.line() + " of the policy.",
            entry.suppression().expires())
        : entry.suppression();
  }

  /** A suppression is not reported as unused if its rule did not evaluate every node. */
  List<String> createNotices(Map<String, RuleResult> ruleResults) {
    List<String> notices = new ArrayList<>();
    for (SuppressionEntry entry : entries) {
      Suppression suppression = entry.suppression();
      RuleResult ruleResult = ruleResults.get(suppression.rule());
      boolean hasUnevaluatedNodes =
          ruleResult != null
              && (ruleResult.outcome() == RuleOutcome.NO_EVIDENCE
                  || !ruleResult.unevaluatedNodes().isEmpty());
      String prefix =
          "The suppression of %s on line %d of the policy"
              .formatted(suppression.rule(), entry.line());
      if (isExpired(entry)) {
        notices.add(prefix + " expired on " + suppression.expires() + ".");
      } else if (!usedEntries.contains(entry) && !hasUnevaluatedNodes) {
        notices.add(prefix + " is unused: it matches no finding.");
      }
    }
    return notices;
  }

  private boolean isExpired(SuppressionEntry entry) {
    return today.isAfter(entry.suppression().expires());
  }

  private boolean matches(String subject, Finding finding) {
    String findingSubject = finding.subject();
    boolean sameSubject =
        switch (finding.subjectKind()) {
          case NODE ->
              shardMatcher.resolveShard(subject).equals(shardMatcher.resolveShard(findingSubject));
          case CLIENT ->
              Stream.of(findingSubject, nameResolver.toPlainName(findingSubject))
                  .map(BaselineMatcher::stripPort)
                  .anyMatch(BaselineMatcher.stripPort(subject)::equals);
          case COMMAND, SETTING -> subject.equalsIgnoreCase(findingSubject);
          case KEY, PATTERN, TAG -> subject.equals(nameResolver.toPlainName(findingSubject));
        };
    return sameSubject
        || nameResolver.matches(globs.computeIfAbsent(subject, Glob::of), findingSubject);
  }
}
