package dev.skewscope.analyzer.rules;

import dev.skewscope.model.text.Unit;

/**
 * A threshold that a policy can change. A lower value always makes its rule stricter.
 *
 * @param name as written in a policy, such as {@code string-size}
 * @param rationale what it limits, and the reason for its default
 */
public record ThresholdDefinition(String name, Unit unit, double defaultValue, String rationale) {}
