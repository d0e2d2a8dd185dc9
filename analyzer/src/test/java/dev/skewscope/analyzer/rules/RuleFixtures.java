package dev.skewscope.analyzer.rules;

import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.engine.RuleEngine;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;

/** Runs one rule on a built snapshot. */
public final class RuleFixtures {
  private RuleFixtures() {}

  /** Three even primaries of about 100 MiB and 5,000 commands a second each. */
  public static SnapshotBuilder newHealthyCluster() {
    return newCluster(1, 1, 1).addDefaultData().addDefaultTraffic();
  }

  public static RuleResult evaluateRule(Rule rule, SnapshotBuilder snapshot) {
    return evaluateRule(rule, snapshot, Thresholds.DEFAULTS);
  }

  public static RuleResult evaluateRule(
      Rule rule, SnapshotBuilder snapshot, Thresholds thresholds) {
    return new RuleEngine(DeploymentModel.of(snapshot.build(), List.of()))
        .evaluate(rule, thresholds);
  }

  /** Asserts that the rule has exactly one finding, and returns it. */
  public static Finding getOnlyFinding(Rule rule, SnapshotBuilder snapshot) {
    List<Finding> findings = evaluateRule(rule, snapshot).findings();
    assertThat(findings).hasSize(1);
    return findings.get(0);
  }

  public static List<String> getSubjects(RuleResult result) {
    return result.findings().stream().map(Finding::subject).toList();
  }

  public static Thresholds overrideThreshold(
      ThresholdDefinition overriddenDefinition, double value) {
    return definition ->
        definition.equals(overriddenDefinition) ? value : definition.defaultValue();
  }

  /** Every rule's findings of at least a warning. */
  public static List<Finding> findWarnings(Snapshot snapshot) {
    DeploymentModel model = DeploymentModel.of(snapshot, List.of());
    return RuleRegistry.ALL.stream()
        .flatMap(
            rule -> new RuleEngine(model).evaluate(rule, Thresholds.DEFAULTS).findings().stream())
        .filter(finding -> finding.severity().isAtLeast(WARNING))
        .toList();
  }
}
