package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.budget.Budget;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Evaluates rules on one deployment. A rule whose required data is missing cannot pass. */
public final class RuleEngine {
  private final DeploymentModel model;
  private final RequiredDataCheck requiredDataCheck;

  public RuleEngine(DeploymentModel model) {
    this.model = model;
    requiredDataCheck = new RequiredDataCheck(model);
  }

  /** Evaluates the registered rules under {@code policies}, by rule id, then {@code budgets}. */
  public RuleEvaluation evaluateAll(
      Function<String, RulePolicy> policies,
      List<Budget> budgets,
      RedactedNameResolver nameResolver) {
    Map<String, RuleResult> results = new LinkedHashMap<>();
    Map<String, RuleResult> scanOnlyResults = new HashMap<>();
    for (Rule rule : RuleRegistry.ALL) {
      var configuredRule = new ConfiguredRule(policies.apply(rule.getId()), nameResolver);
      RuleResult result =
          configuredRule.policy().isDisabled()
              ? new RuleResultBuilder(rule.getDescriptor())
                  .buildNotApplicable("The policy disables it.")
              : configuredRule.applyOverrides(evaluate(rule, configuredRule));
      if (!result.unevaluatedNodes().isEmpty()) {
        rule.evaluateScanOnly(
                model, configuredRule, requiredDataCheck.createResultBuilder(rule.getDescriptor()))
            .ifPresent(scanResult -> scanOnlyResults.put(rule.getId(), scanResult));
      }
      RuleResult scanOnly = scanOnlyResults.get(rule.getId());
      results.put(
          rule.getId(),
          scanOnly != null
                  && scanOnly.outcome() == RuleOutcome.PASSED
                  && result.outcome() == RuleOutcome.NO_EVIDENCE
              ? result.withReason(
                  "The scanned keys pass; their traffic was not evaluated. " + result.reason())
              : result);
    }
    for (Budget budget : budgets) {
      results.put(budget.getId(), evaluate(budget.createRule(nameResolver), Thresholds.DEFAULTS));
    }
    return new RuleEvaluation(results, scanOnlyResults);
  }

  public RuleResult evaluate(Rule rule, Thresholds thresholds) {
    return new FindingClientResolver(model)
        .addClients(
            rule.evaluate(
                model, thresholds, requiredDataCheck.createResultBuilder(rule.getDescriptor())));
  }
}
