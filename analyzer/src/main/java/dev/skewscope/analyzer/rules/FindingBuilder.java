package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Finding}. */
public final class FindingBuilder {
  private final Severity severity;
  private final String subject;
  private final String summary;
  private final List<String> evidence = new ArrayList<>();
  private final Map<MetricKey, Double> metrics = new LinkedHashMap<>();
  private final Set<String> reasons = new TreeSet<>();
  private Remediation remediation = new Remediation("", List.of());
  private List<Cause> causes = List.of();
  private @Nullable SubjectKind subjectKind;
  private @Nullable String node;
  private @Nullable Integer database;
  private @Nullable MetricKey mainMetric;

  public FindingBuilder(Severity severity, String subject, String summary) {
    this.severity = severity;
    this.subject = subject;
    this.summary = summary;
  }

  public FindingBuilder setNode(NodeSnapshot subjectNode) {
    return setNode(subjectNode.getAddress());
  }

  public FindingBuilder setNode(String address) {
    node = address;
    return this;
  }

  /** For a subject that is not of the rule's usual kind. */
  public FindingBuilder setSubjectKind(SubjectKind kind) {
    subjectKind = kind;
    return this;
  }

  public FindingBuilder setDatabase(int index) {
    database = index;
    return this;
  }

  public FindingBuilder addEvidence(String sentence) {
    evidence.add(sentence);
    return this;
  }

  public FindingBuilder putMetric(MetricKey key, double value) {
    metrics.put(key, Math.rint(value * 1000) / 1000);
    return this;
  }

  /** Adds the metric {@code key} unless {@code value} is unknown. */
  public FindingBuilder putOptionalMetric(MetricKey key, @Nullable Double value) {
    return value == null ? this : putMetric(key, value);
  }

  public FindingBuilder setMainMetric(MetricKey key, double value) {
    mainMetric = key;
    return putMetric(key, value);
  }

  /** Records one of several conditions that can flag the subject. Baselines store {@code id}. */
  public FindingBuilder addReason(String id) {
    reasons.add(id);
    return this;
  }

  public FindingBuilder setCauses(List<Cause> newCauses) {
    causes = newCauses;
    return this;
  }

  public FindingBuilder setRemediation(Remediation newRemediation) {
    remediation = newRemediation;
    return this;
  }

  Finding build(RuleDescriptor rule) {
    return new Finding(
        rule.id(),
        severity,
        Objects.requireNonNullElse(subjectKind, rule.subjectKind()),
        subject,
        node,
        database,
        summary,
        List.copyOf(evidence),
        remediation,
        Collections.unmodifiableMap(metrics),
        mainMetric,
        List.copyOf(reasons),
        causes,
        List.of());
  }
}
