package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.findings.SubjectKind;
import java.util.List;
import java.util.Set;

/**
 * A rule's declaration: the single source for the engine, {@code skewscope rules}, {@code skewscope
 * policy} and the rule docs.
 *
 * @param requiredData the engine marks each node that lacks one of these as unevaluated
 * @param description what it detects, and the impact
 * @param remedy the general remediation; a finding has the one for its own subject
 */
public record RuleDescriptor(
    String id,
    SubjectKind subjectKind,
    Set<DataKind> requiredData,
    String description,
    String remedy,
    List<ThresholdDefinition> thresholds) {}
