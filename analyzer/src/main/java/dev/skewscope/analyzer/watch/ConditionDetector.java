package dev.skewscope.analyzer.watch;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.redact.RedactedNameResolver;
import dev.skewscope.analyzer.rules.engine.ConfiguredRule;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeReading.Metric;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.UnitFormat;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Selects, from the findings on a window of polls, those that start an incident. */
public final class ConditionDetector {
  static final String SATURATION = "saturation";

  /** Above this fraction of one core, commands queue on the main thread and latency rises fast. */
  private static final double SATURATED_CPU_SHARE = 0.8;

  /** The rules that INFO and CLIENT LIST can decide within seconds, with their usual metric. */
  private static final Map<String, Metric> TRIGGER_RULES =
      Map.of(
          "traffic-skew", Metric.COMMANDS,
          "replica-read-skew", Metric.COMMANDS,
          "memory-skew", Metric.MEMORY,
          "memory-pressure", Metric.MEMORY,
          "output-buffer-backlog", Metric.OUTPUT_BUFFER,
          "monitor-memory-growth", Metric.OUTPUT_BUFFER);

  private static final Set<MetricKey> LOAD_METRICS =
      Set.of(MetricKey.OPS_PER_SECOND, MetricKey.BYTES_PER_SECOND, MetricKey.BYTES);

  private ConditionDetector() {}

  /** Returns at most one condition for each rule and node: that of the most severe finding. */
  public static List<NodeCondition> detectConditions(AnalysisResult result) {
    Map<NodeCondition.Id, NodeCondition> conditions = new LinkedHashMap<>();
    result.findings().stream()
        .filter(gatedFinding -> gatedFinding.suppression() == null)
        .map(AnalysisResult.GatedFinding::finding)
        .filter(finding -> finding.severity().isAtLeast(Severity.WARNING) && finding.node() != null)
        .filter(finding ->
            TRIGGER_RULES.containsKey(finding.rule()) || finding.rule().startsWith("budget:"))
        .map(ConditionDetector::createCondition)
        .forEach(condition -> conditions.putIfAbsent(condition.id(), condition));
    for (NodeSnapshot node : result.model().snapshot().nodes()) {
      detectSaturation(node).ifPresent(condition -> conditions.put(condition.id(), condition));
    }
    return List.copyOf(conditions.values());
  }

  /**
   * Half of the smallest buffer that {@code policy} reports, so that its growth is measured too.
   */
  public static long computeMinListedBufferBytes(Policy policy) {
    var resolver = new RedactedNameResolver(false, null);
    double minBytes =
        RuleRegistry.ALL.stream()
            .filter(rule -> TRIGGER_RULES.get(rule.getId()) == Metric.OUTPUT_BUFFER)
            .flatMapToDouble(rule ->
                rule.getDescriptor().thresholds().stream()
                    .filter(threshold -> threshold.name().equals("size"))
                    .mapToDouble(
                        new ConfiguredRule(policy.getRulePolicy(rule.getId()), resolver)
                            ::getStrictestValue))
            .min()
            .orElseThrow();
    return (long) (minBytes / 2);
  }

  private static NodeCondition createCondition(Finding finding) {
    Map<MetricKey, Double> load = new HashMap<>(finding.metrics());
    // A growing buffer doubles repeatedly, and is still one incident.
    load.keySet().retainAll(finding.subjectKind() == SubjectKind.NODE ? LOAD_METRICS : Set.of());
    return new NodeCondition(
        new NodeCondition.Id(finding.rule(), Objects.requireNonNull(finding.node())),
        finding.severity(),
        selectMetric(finding),
        formatSummary(finding),
        load);
  }

  /** A skew finding's own summary ends with its causes, which polls alone cannot attribute. */
  private static String formatSummary(Finding finding) {
    if (finding.causes().isEmpty()) {
      return finding.summary();
    }
    Metric metric = selectMetric(finding);
    Double value =
        switch (metric) {
          case COMMANDS -> finding.metrics().get(MetricKey.OPS_PER_SECOND);
          case NETWORK -> finding.metrics().get(MetricKey.BYTES_PER_SECOND);
          case CPU -> finding.metrics().get(MetricKey.CPU);
          case MEMORY -> finding.metrics().get(MetricKey.BYTES);
          case EVICTIONS, OUTPUT_BUFFER -> null;
        };
    Double ratio = finding.metrics().get(MetricKey.RATIO);
    return finding.node()
        + (value == null
            ? " has more " + metric.getLabel()
            : " is at " + metric.formatWithUnit(value))
        + (ratio == null
            ? ", above its peers."
            : ", " + UnitFormat.formatRatio(ratio) + " its peers.");
  }

  private static Metric selectMetric(Finding finding) {
    return switch (finding.mainMetric()) {
      case EXCESS_BYTES_PER_SECOND -> Metric.NETWORK;
      case CPU, CPU_EXCESS -> Metric.CPU;
      case EVICTION_EXCESS, EVICTED_EXCESS -> Metric.EVICTIONS;
      case OPS_PER_SECOND -> Metric.COMMANDS;
      case null, default -> TRIGGER_RULES.getOrDefault(finding.rule(), Metric.MEMORY);
    };
  }

  // The skew rules miss a single server, and a deployment whose nodes saturate together.
  private static Optional<NodeCondition> detectSaturation(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity == null
        || activity.cpuSeconds() == null
        || activity.getBusyFraction() < SATURATED_CPU_SHARE) {
      return Optional.empty();
    }
    String summary =
        "%s is busy %s of the time, and uses %s at %s."
            .formatted(
                node.getAddress(),
                UnitFormat.formatPercent(Math.min(1, activity.getBusyFraction())),
                Metric.CPU.formatWithUnit(activity.getCpuFraction()),
                Metric.COMMANDS.formatWithUnit(activity.getOpsPerSecond()));
    return Optional.of(
        new NodeCondition(
            new NodeCondition.Id(SATURATION, node.getAddress()),
            Severity.CRITICAL,
            Metric.CPU,
            summary,
            Map.of()));
  }
}
