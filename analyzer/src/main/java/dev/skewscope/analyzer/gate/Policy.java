package dev.skewscope.analyzer.gate;

import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.budget.KeyBudgetRule;
import dev.skewscope.analyzer.rules.engine.ConfiguredRule;
import dev.skewscope.analyzer.rules.engine.RulePolicy;
import dev.skewscope.analyzer.rules.keys.BigKeyRule;
import dev.skewscope.model.snapshot.KeyLimit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The thresholds, budgets and suppressions that a deployment is evaluated against.
 *
 * @param rules by rule id, for the rules that it changes
 * @param requiredEvidence ids of rules that make the run incomplete unless they evaluated every
 *     node
 * @param patterns custom key patterns
 */
public record Policy(
    FailOn failOn,
    Map<String, RulePolicy> rules,
    List<Budget> budgets,
    List<String> requiredEvidence,
    List<String> patterns,
    List<SuppressionEntry> suppressions) {
  public static final Policy DEFAULT =
      new Policy(FailOn.CRITICAL, Map.of(), List.of(), List.of(), List.of(), List.of());

  /**
   * Notices identify a suppression by its line, since its subject may be a key name that is in no
   * finding.
   */
  public record SuppressionEntry(int line, Suppression suppression) {}

  public Policy withFailOn(FailOn level) {
    return new Policy(level, rules, budgets, requiredEvidence, patterns, suppressions);
  }

  public Policy withPatterns(List<String> customPatterns) {
    return new Policy(failOn, rules, budgets, requiredEvidence, customPatterns, suppressions);
  }

  /** Returns the limits on single keys that a scan must apply: big-key, then the budgets. */
  public List<KeyLimit> createKeyLimits() {
    var names = new RedactedNameResolver(false, null);
    return Stream.concat(
            Stream.of(
                BigKeyRule.createLimit(new ConfiguredRule(getRulePolicy(BigKeyRule.ID), names))),
            budgets.stream()
                .filter(budget -> budget.limit().appliesToEachKey())
                .map(budget -> new KeyBudgetRule(budget, names).createLimit()))
        .toList();
  }

  public RulePolicy getRulePolicy(String ruleId) {
    return rules.getOrDefault(ruleId, RulePolicy.DEFAULT);
  }
}
