package dev.skewscope.analyzer.rules;

import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.Severity;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rule's threshold values under a policy. */
public interface Thresholds {
  Thresholds DEFAULTS = ThresholdDefinition::defaultValue;

  double getValue(ThresholdDefinition definition);

  /** The value for one key, pattern or tag, which an override by key pattern may change. */
  default double getValue(ThresholdDefinition definition, String subject) {
    return getValue(definition);
  }

  /** The lowest value for any subject. A top list must reach below it for the rule to pass. */
  default double getStrictestValue(ThresholdDefinition definition) {
    return getValue(definition);
  }

  /** Whether the rule applies to {@code subject}; null stands for one that no override matches. */
  default boolean isEnabled(@Nullable String subject) {
    return true;
  }

  /** The severity that the policy sets for {@code subject}, which may be null as above. */
  default Optional<Severity> findSeverity(@Nullable String subject) {
    return Optional.empty();
  }

  /** The overrides by key pattern, as a snapshot records them. */
  default List<KeyLimitCounts.PatternSettings> describeOverrides() {
    return List.of();
  }
}
