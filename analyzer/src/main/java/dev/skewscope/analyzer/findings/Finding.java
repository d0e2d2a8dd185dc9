package dev.skewscope.analyzer.findings;

import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.Severity;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong.
 *
 * @param node the address of the node that it is on, if it is on one
 * @param database where the subject is a key
 * @param summary one sentence on what was measured, which can be read without the subject beside it
 * @param evidence supporting sentences, each of which names the source of its value
 * @param mainMetric the metric that grows as the problem gets worse
 * @param reasons stable ids of the conditions that flagged it; empty if its rule has only one
 * @param causes largest first, with shares that sum to 1; an overloaded node's excess, or the big
 *     keys that a command iterates over; else empty
 * @param clients those behind the subject or its causes in the sampled traffic, largest first
 */
public record Finding(
    String rule,
    Severity severity,
    SubjectKind subjectKind,
    String subject,
    @Nullable String node,
    @Nullable Integer database,
    String summary,
    List<String> evidence,
    Remediation remediation,
    Map<MetricKey, Double> metrics,
    @Nullable MetricKey mainMetric,
    List<String> reasons,
    List<Cause> causes,
    List<ClientShare> clients) {
  public Finding withSeverity(Severity newSeverity) {
    return copy(newSeverity, remediation, clients);
  }

  public Finding withClients(List<ClientShare> newClients) {
    return copy(severity, remediation, newClients);
  }

  public Finding withRemediation(Remediation newRemediation) {
    return copy(severity, newRemediation, clients);
  }

  private Finding copy(
      Severity newSeverity, Remediation newRemediation, List<ClientShare> newClients) {
    return new Finding(
        rule,
        newSeverity,
        subjectKind,
        subject,
        node,
        database,
        summary,
        evidence,
        newRemediation,
        metrics,
        mainMetric,
        reasons,
        causes,
        newClients);
  }

  /** The metrics under the names that report.json and baselines store. */
  public Map<String, Double> getMetricsByJsonName() {
    Map<String, Double> byName = new LinkedHashMap<>();
    metrics.forEach((key, value) -> byName.put(key.getJsonName(), value));
    return byName;
  }

  public @Nullable String findMainMetricJsonName() {
    return mainMetric == null ? null : mainMetric.getJsonName();
  }
}
