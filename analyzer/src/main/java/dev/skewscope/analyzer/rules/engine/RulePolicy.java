package dev.skewscope.analyzer.rules.engine;

import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.Severity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A policy's changes to one rule.
 *
 * @param overrides for each field, the first that matches the subject and sets the field wins
 */
public record RulePolicy(RuleSettings defaults, List<KeyOverride> overrides) {
  public static final RulePolicy DEFAULT =
      new RulePolicy(new RuleSettings(null, null, Map.of()), List.of());

  /** A null or absent value changes nothing. */
  public record RuleSettings(
      @Nullable Boolean enabled, @Nullable Severity severity, Map<String, Double> thresholds) {}

  public record KeyOverride(Glob keys, RuleSettings settings) {}

  /** A disabled rule still runs if an override enables it for some keys. */
  public boolean isDisabled() {
    return Boolean.FALSE.equals(defaults.enabled())
        && overrides.stream()
            .noneMatch(override -> Boolean.TRUE.equals(override.settings().enabled()));
  }
}
