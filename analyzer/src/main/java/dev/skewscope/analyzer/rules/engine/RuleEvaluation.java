package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.findings.RuleResult;
import java.util.Map;

/**
 * The results of all rules and budgets, by rule id.
 *
 * @param scanOnlyResults for rules that lack traffic data, their results from the scan alone
 */
public record RuleEvaluation(
    Map<String, RuleResult> results, Map<String, RuleResult> scanOnlyResults) {}
