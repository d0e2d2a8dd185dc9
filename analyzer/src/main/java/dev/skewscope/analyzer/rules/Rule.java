package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.RuleResult;
import java.util.Optional;

/** One check of a deployment. It never passes if the snapshot lacks the data that it needs. */
public interface Rule {
  RuleDescriptor getDescriptor();

  /**
   * Adds findings to {@code result} and builds it. The engine has already marked the nodes that
   * lack required data as unevaluated; the rule evaluates whatever data they have.
   */
  RuleResult evaluate(DeploymentModel model, Thresholds thresholds, RuleResultBuilder result);

  /** For a rule that also uses traffic, its result from the scan alone. */
  default Optional<RuleResult> evaluateScanOnly(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    return Optional.empty();
  }

  default String getId() {
    return getDescriptor().id();
  }
}
