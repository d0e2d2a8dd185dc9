package dev.skewscope.reports.ci;

import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.RunFailure;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gauges for node_exporter's textfile collector. No label contains a key name. */
public final class PrometheusReport {
  private static final Pattern DEPLOYMENT_LABEL_PATTERN =
      Pattern.compile("\\{(deployment=\".*?\")} \\d+\\n");

  private final String deploymentLabel;
  private final StringBuilder text = new StringBuilder();
  private String gaugeName = "";
  private String pendingHeader = "";

  private PrometheusReport(String deploymentLabel) {
    this.deploymentLabel = deploymentLabel;
  }

  public static String render(AnalysisResult report) {
    SnapshotMetadata metadata = report.model().snapshot().provenance();
    PrometheusReport output =
        new PrometheusReport(
            formatLabel("deployment", report.model().snapshot().getDeploymentName()));
    output.appendRunMetrics(report.verdict(), metadata.endedAt());
    output.beginGauge("run_duration_seconds", "Duration of the collection.");
    output.appendSample(
        Duration.between(metadata.startedAt(), metadata.endedAt()).toMillis() / 1000.0);
    output.appendRuleMetrics(report);
    output.appendNodeMetrics(report.model().nodes());
    Trends trends = report.trends();
    if (trends != null) {
      output.appendGrowthMetrics(trends.nodes());
    }
    return output.text.toString();
  }

  /** The metrics of a failed run. Without a name, it keeps the label in {@code previousText}. */
  public static String renderFailure(RunFailure failure, String previousText) {
    String deployment = failure.deployment();
    Matcher previous = DEPLOYMENT_LABEL_PATTERN.matcher(previousText);
    PrometheusReport output =
        new PrometheusReport(
            deployment == null && previous.find()
                ? previous.group(1)
                : formatLabel("deployment", Objects.requireNonNullElse(deployment, "unknown")));
    output.appendRunMetrics(Verdict.INCOMPLETE, failure.time());
    return output.text.toString();
  }

  private void appendRunMetrics(Verdict verdict, Instant endedAt) {
    beginGauge("last_run_timestamp_seconds", "When the last run finished collecting.");
    appendSample(endedAt.getEpochSecond());
    beginGauge("verdict", "1 for the verdict of the last run.");
    for (Verdict candidate : Verdict.values()) {
      appendSample(candidate == verdict ? 1 : 0, "verdict", candidate.getLabel());
    }
  }

  private void appendRuleMetrics(AnalysisResult report) {
    beginGauge("check_outcome", "1 for the outcome of each rule and budget.");
    for (RuleResult ruleResult : report.ruleResults()) {
      for (RuleOutcome candidate : RuleOutcome.values()) {
        appendSample(
            candidate == ruleResult.outcome() ? 1 : 0,
            "rule",
            ruleResult.rule(),
            "outcome",
            candidate.getLabel());
      }
    }
    List<GatedFinding> unsuppressedFindings =
        report.findings().stream()
            .filter(gatedFinding -> gatedFinding.suppression() == null)
            .toList();
    beginGauge("findings", "Findings that are not suppressed.");
    for (RuleResult ruleResult : report.ruleResults()) {
      for (Severity candidate : Severity.values()) {
        long count =
            unsuppressedFindings.stream()
                .map(GatedFinding::finding)
                .filter(finding ->
                    finding.rule().equals(ruleResult.rule()) && finding.severity() == candidate)
                .count();
        appendSample(count, "rule", ruleResult.rule(), "severity", candidate.getLabel());
      }
    }
    beginGauge("failing_findings", "Findings that fail the gate.");
    appendSample(unsuppressedFindings.stream().filter(GatedFinding::failsGate).count());
    beginGauge("suppressed_findings", "Findings that the policy suppresses.");
    appendSample(report.findings().size() - unsuppressedFindings.size());
  }

  private void appendNodeMetrics(List<NodeSummary> nodes) {
    appendNodeGauge(nodes, "used_memory_bytes", "Memory in use.", NodeSummary::usedMemoryBytes);
    appendNodeGauge(
        nodes, "max_memory_bytes", "maxmemory, where it is set.", NodeSummary::maxMemoryBytes);
    appendNodeGauge(nodes, "keys", "Keys in all databases.", NodeSummary::keys);
    appendNodeGauge(nodes, "key_bytes", "The sum of MEMORY USAGE.", NodeSummary::keyBytes);
    appendNodeGauge(nodes, "slots", "Cluster slots owned.", NodeSummary::slots);
    appendNodeGauge(
        nodes,
        "even_share_ratio",
        "Fraction of the load that its weight assigns to the node.",
        NodeSummary::evenShare);
    appendNodeGauge(
        nodes,
        "commands_per_second",
        "Commands per second during the observation.",
        NodeSummary::opsPerSecond);
  }

  private void appendNodeGauge(
      List<NodeSummary> nodes,
      String metricName,
      String help,
      Function<NodeSummary, @Nullable Number> value) {
    beginGauge("node_" + metricName, help);
    for (NodeSummary node : nodes) {
      appendSample(value.apply(node), "node", node.address(), "role", node.role().getLabel());
    }
  }

  private void appendGrowthMetrics(List<Trends.Series> nodes) {
    beginGauge("node_growth_bytes_per_second", "Growth of memory in use over the history.");
    nodes.forEach(node -> appendSample(node.bytesPerDay() / 86_400, "node", node.subject()));
    beginGauge("node_time_to_max_memory_seconds", "Time until maxmemory at that growth rate.");
    for (Trends.Series node : nodes) {
      Double days = node.daysToMaxMemory();
      appendSample(days == null ? null : Double.valueOf(days * 86_400), "node", node.subject());
    }
  }

  private void beginGauge(String gauge, String help) {
    gaugeName = "skewscope_" + gauge;
    pendingHeader = "# HELP " + gaugeName + " " + help + "\n# TYPE " + gaugeName + " gauge\n";
  }

  /**
   * A null {@code value} writes no sample, rather than a zero. {@code labels} alternates names and
   * values.
   */
  private void appendSample(@Nullable Number value, String... labels) {
    if (value == null || !Double.isFinite(value.doubleValue())) {
      return;
    }
    StringJoiner pairs = new StringJoiner(",", "{", "}").add(deploymentLabel);
    for (int index = 0; index < labels.length; index += 2) {
      pairs.add(formatLabel(labels[index], labels[index + 1]));
    }
    String number = new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    text.append(pendingHeader)
        .append(gaugeName)
        .append(pairs)
        .append(' ')
        .append(number)
        .append('\n');
    pendingHeader = "";
  }

  private static String formatLabel(String label, String value) {
    String escaped = KeyEscaping.toPrintable(value).replace("\\", "\\\\").replace("\"", "\\\"");
    return label + "=\"" + escaped + "\"";
  }
}
