package dev.skewscope.analyzer.findings;

import java.util.List;

/**
 * One rule's result.
 *
 * @param reason a sentence that explains the outcome, without key names
 * @param unevaluatedNodes addresses of nodes that it could not evaluate, even if it flagged others
 */
public record RuleResult(
    String rule,
    RuleOutcome outcome,
    String reason,
    List<Finding> findings,
    List<String> unevaluatedNodes) {
  public RuleResult withReason(String newReason) {
    return new RuleResult(rule, outcome, newReason, findings, unevaluatedNodes);
  }
}
