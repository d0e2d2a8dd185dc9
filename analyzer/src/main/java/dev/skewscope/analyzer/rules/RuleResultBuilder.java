package dev.skewscope.analyzer.rules;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Collects one rule's findings and unevaluated nodes, which together determine its outcome. */
public final class RuleResultBuilder {
  private static final Comparator<Finding> MOST_SEVERE_FIRST =
      Comparator.comparing(Finding::severity)
          .thenComparingDouble(finding ->
              finding.mainMetric() == null
                  ? 0
                  : finding.metrics().getOrDefault(finding.mainMetric(), 0.0))
          .reversed();

  private static final int MAX_FINDINGS = 1000;

  private final RuleDescriptor rule;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, String> unevaluatedReasons = new LinkedHashMap<>();

  public RuleResultBuilder(RuleDescriptor rule) {
    this.rule = rule;
  }

  public RuleResult buildNotApplicable(String reason) {
    return new RuleResult(rule.id(), RuleOutcome.NOT_APPLICABLE, reason, List.of(), List.of());
  }

  public void addFinding(FindingBuilder builder) {
    findings.add(builder.build(rule));
  }

  /**
   * Records that the node could not be fully evaluated. {@code reason} is a phrase that contains no
   * key names.
   */
  public void markUnevaluated(NodeSnapshot node, String reason) {
    unevaluatedReasons.putIfAbsent(node.getAddress(), reason);
  }

  /**
   * Marks the node as unevaluated because {@code source} is missing, with the collector's reason.
   */
  public void markMissingSource(NodeSnapshot node, CollectionGap.Source source) {
    markUnevaluated(
        node,
        node.findGap(source)
            .map(CollectionGap::reason)
            .orElse("the snapshot has no " + describeSource(source)));
  }

  public RuleResult build(String passedReason) {
    List<Finding> listedFindings = truncateFindings();
    List<String> unevaluatedNodes = List.copyOf(unevaluatedReasons.keySet());
    if (!findings.isEmpty()) {
      String reason = UnitFormat.formatCount(findings.size(), "finding") + ".";
      return new RuleResult(
          rule.id(),
          RuleOutcome.FLAGGED,
          unevaluatedReasons.isEmpty() ? reason : reason + " " + formatUnevaluatedReason(),
          listedFindings,
          unevaluatedNodes);
    }
    return unevaluatedReasons.isEmpty()
        ? new RuleResult(rule.id(), RuleOutcome.PASSED, passedReason, List.of(), unevaluatedNodes)
        : new RuleResult(
            rule.id(),
            RuleOutcome.NO_EVIDENCE,
            formatUnevaluatedReason(),
            List.of(),
            unevaluatedNodes);
  }

  /**
   * Beyond {@code MAX_FINDINGS}, one finding per node summarizes the omitted ones, at their highest
   * severity. Its main metric is their count, so that a baseline still detects an increase.
   */
  private List<Finding> truncateFindings() {
    findings.sort(MOST_SEVERE_FIRST);
    int listedCount = Math.min(findings.size(), MAX_FINDINGS);
    List<Finding> listedFindings = new ArrayList<>(findings.subList(0, listedCount));
    Map<String, List<Finding>> omittedByNode = new LinkedHashMap<>();
    for (Finding finding : findings.subList(listedCount, findings.size())) {
      String node = Objects.requireNonNullElse(finding.node(), "the deployment");
      omittedByNode.computeIfAbsent(node, _ -> new ArrayList<>()).add(finding);
    }
    omittedByNode.forEach((node, omittedFindings) -> {
      unevaluatedReasons.putIfAbsent(node, "its findings exceed the 1,000 that a rule lists");
      String summary =
          node
              + " has "
              + UnitFormat.formatCount(omittedFindings.size(), "more finding")
              + " of this rule, omitted from the list.";
      listedFindings.add(
          new FindingBuilder(omittedFindings.getFirst().severity(), node, summary)
              .setMainMetric(MetricKey.FINDINGS, omittedFindings.size())
              .setSubjectKind(SubjectKind.NODE)
              .setNode(node)
              .setRemediation(new Remediation(rule.remedy(), List.of()))
              .build(rule));
    });
    return List.copyOf(listedFindings);
  }

  private String formatUnevaluatedReason() {
    Map.Entry<String, String> first = unevaluatedReasons.entrySet().iterator().next();
    String otherNodesSuffix =
        unevaluatedReasons.size() == 1
            ? ""
            : " and " + UnitFormat.formatCount(unevaluatedReasons.size() - 1, "other node");
    return "Not evaluated on "
        + first.getKey()
        + otherNodesSuffix
        + ": "
        + first.getValue().replaceFirst("\\.$", "")
        + ".";
  }

  private static String describeSource(CollectionGap.Source source) {
    return switch (source) {
      case SCAN -> "complete scan";
      case MEMORY_USAGE -> "key sizes";
      case MONITOR -> "traffic sample";
      case CLIENT_LIST -> "CLIENT LIST";
      case CLUSTER, SLOT_STATS, SHARDS -> "CLUSTER NODES";
      case CONFIG -> "CONFIG GET";
      case HOTKEYS -> "HOTKEYS";
      case NODE, INFO, COMMAND, SLOWLOG -> "INFO";
    };
  }

  /**
   * Marks {@code node} as unevaluated because INFO was not read or does not contain {@code field}.
   */
  public void markMissingInfoField(NodeSnapshot node, String field) {
    if (node.server() == null) {
      markMissingSource(node, CollectionGap.Source.INFO);
    } else {
      markUnevaluated(node, "INFO does not report " + field);
    }
  }
}
