package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.engine.RulePolicy.KeyOverride;
import dev.skewscope.analyzer.rules.engine.RulePolicy.RuleSettings;
import dev.skewscope.analyzer.rules.keys.KeyFindingGroups;
import dev.skewscope.model.snapshot.KeyLimitCounts.PatternSettings;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One rule's thresholds, severities and overrides under a policy. */
public record ConfiguredRule(RulePolicy policy, RedactedNameResolver nameResolver)
    implements Thresholds {
  /** Applies the overrides of severity and of enabled subjects to {@code result}. */
  RuleResult applyOverrides(RuleResult result) {
    List<Finding> retainedFindings =
        result.findings().stream()
            // The overrides were already applied to each key that a group counts.
            .filter(finding -> KeyFindingGroups.isGroup(finding) || isEnabled(finding.subject()))
            .map(finding ->
                KeyFindingGroups.isGroup(finding)
                    ? finding
                    : finding.withSeverity(resolveSeverity(finding)))
            .toList();
    int droppedCount = result.findings().size() - retainedFindings.size();
    if (droppedCount == 0) {
      return new RuleResult(
          result.rule(),
          result.outcome(),
          result.reason(),
          retainedFindings,
          result.unevaluatedNodes());
    }
    RuleOutcome outcomeWithoutFindings =
        result.unevaluatedNodes().isEmpty() ? RuleOutcome.PASSED : RuleOutcome.NO_EVIDENCE;
    return new RuleResult(
        result.rule(),
        retainedFindings.isEmpty() ? outcomeWithoutFindings : RuleOutcome.FLAGGED,
        result.reason()
            + " The policy's overrides exclude "
            + UnitFormat.formatCount(droppedCount)
            + ".",
        retainedFindings,
        result.unevaluatedNodes());
  }

  @Override
  public boolean isEnabled(@Nullable String subject) {
    return findFirstValue(subject, RuleSettings::enabled).orElse(true);
  }

  @Override
  public Optional<Severity> findSeverity(@Nullable String subject) {
    return findFirstValue(subject, RuleSettings::severity);
  }

  @Override
  public List<PatternSettings> describeOverrides() {
    return policy.overrides().stream()
        .map(override ->
            new PatternSettings(
                nameResolver.toDisplayPattern(override.keys().getText()),
                formatSettings(override.settings())))
        .toList();
  }

  /** Includes the general values, which an override that enables the rule inherits. */
  private String formatSettings(RuleSettings settings) {
    return Stream.of(settings, policy.defaults())
        .map(ruleSettings ->
            ruleSettings.enabled()
                + " "
                + ruleSettings.severity()
                + " "
                + new TreeMap<>(ruleSettings.thresholds()))
        .collect(Collectors.joining("; "));
  }

  private Severity resolveSeverity(Finding finding) {
    return findSeverity(finding.subject()).orElse(finding.severity());
  }

  @Override
  public double getValue(ThresholdDefinition definition) {
    return policy
        .defaults()
        .thresholds()
        .getOrDefault(definition.name(), definition.defaultValue());
  }

  @Override
  public double getValue(ThresholdDefinition definition, String subject) {
    return findFirstValue(subject, settings -> settings.thresholds().get(definition.name()))
        .orElse(definition.defaultValue());
  }

  @Override
  public double getStrictestValue(ThresholdDefinition definition) {
    return policy.overrides().stream()
        .map(override -> override.settings().thresholds().get(definition.name()))
        .filter(Objects::nonNull)
        .reduce(getValue(definition), Math::min);
  }

  private <T> Optional<T> findFirstValue(
      @Nullable String subject, Function<RuleSettings, @Nullable T> field) {
    return Stream.concat(
            policy.overrides().stream()
                .filter(
                    override -> subject != null && nameResolver.matches(override.keys(), subject))
                .map(KeyOverride::settings),
            Stream.of(policy.defaults()))
        .map(field)
        .filter(Objects::nonNull)
        .findFirst();
  }
}
