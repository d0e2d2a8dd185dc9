package dev.skewscope.reports.json;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.Suppression;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.trends.NodeFingerprint;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.Incident;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.reports.ci.SecretMasker;
import dev.skewscope.reports.files.RunFailure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code report.json}, which {@code docs/report.schema.json} describes. */
public final class ReportJson {
  public static final String FILE_NAME = "report.json";

  /** Incremented only when a field is removed or changes its meaning. */
  public static final int VERSION = 1;

  private static final int MAX_ROWS = 100;

  private ReportJson() {}

  public static String render(AnalysisResult report) {
    DeploymentModel model = report.model();
    SnapshotMetadata metadata = model.snapshot().provenance();
    Map<String, NodeSnapshot> nodes = new HashMap<>();
    model.snapshot().nodes().forEach(node -> nodes.put(node.getAddress(), node));
    return PrettyJsonWriter.serialize(
        new Document(
            VERSION,
            report.verdict(),
            model.snapshot().getDeploymentName(),
            metadata.toolVersion(),
            metadata.startedAt(),
            metadata.endedAt(),
            model.snapshot().isCapture() ? "capture" : model.snapshot().layout().kind().getLabel(),
            metadata.redactionId(),
            report.incomplete(),
            report.notices(),
            report.findings().stream()
                .filter(AnalysisResult.GatedFinding::failsGate)
                .map(AnalysisResult.GatedFinding::finding)
                .map(finding ->
                    new FailingRow(finding.rule(), finding.severity(), finding.subject()))
                .toList(),
            listFindings(report),
            report.absentFindings(),
            report.carried(),
            report.ruleResults().stream().map(ReportJson::toCheckRow).toList(),
            model.nodes().stream()
                .map(node -> toNodeRow(node, Objects.requireNonNull(nodes.get(node.address()))))
                .toList(),
            KeyspaceJsonSection.of(model.keyspace()),
            TrafficJsonSection.of(model),
            report.trends(),
            model.snapshot().incident()));
  }

  /** The report of a run that read no node: the verdict {@code incomplete} and its cause. */
  public static String formatFailure(RunFailure failure) {
    return PrettyJsonWriter.serialize(
        new Document(
            VERSION,
            Verdict.INCOMPLETE,
            failure.deployment(),
            failure.toolVersion(),
            failure.time(),
            failure.time(),
            null,
            null,
            List.of(failure.message()),
            List.of(),
            List.of(),
            List.of(),
            null,
            List.of(),
            List.of(),
            List.of(),
            null,
            null,
            null,
            null));
  }

  static List<FindingRow> listFindings(AnalysisResult report) {
    SecretMasker masker = SecretMasker.of(report);
    return report.findings().stream()
        .map(gatedFinding -> toFindingRow(gatedFinding, masker))
        .toList();
  }

  private static FindingRow toFindingRow(
      AnalysisResult.GatedFinding gatedFinding, SecretMasker masker) {
    Finding finding = gatedFinding.finding();
    List<String> remedy = new ArrayList<>(List.of(finding.remediation().advice()));
    remedy.addAll(finding.remediation().commands());
    return new FindingRow(
        finding.rule(),
        finding.severity(),
        finding.subject(),
        masker.mask(finding.subject()),
        finding.subjectKind(),
        finding.node(),
        finding.database(),
        finding.summary(),
        finding.evidence(),
        String.join("\n", remedy),
        finding.remediation().commands(),
        finding.getMetricsByJsonName(),
        finding.findMainMetricJsonName(),
        finding.reasons(),
        finding.causes(),
        finding.clients(),
        gatedFinding.change(),
        gatedFinding.suppression());
  }

  private static CheckRow toCheckRow(RuleResult result) {
    return new CheckRow(
        result.rule(), result.outcome(), result.reason(), result.unevaluatedNodes());
  }

  private static NodeRow toNodeRow(NodeSummary summary, NodeSnapshot node) {
    return new NodeRow(
        summary.address(),
        summary.role(),
        node.member().id(),
        summary.shard(),
        summary.slots(),
        NodeFingerprint.of(node.member()).anchorSlot(),
        summary.evenShare(),
        summary.keys(),
        summary.keyBytes(),
        summary.keyBytesError(),
        summary.usedMemoryBytes(),
        summary.maxMemoryBytes(),
        summary.opsPerSecond(),
        node.activity() == null ? null : node.activity().peak(),
        summary.shardOpsPerSecond(),
        summary.sources(),
        node.gaps());
  }

  static <T> List<T> truncateRows(List<T> rows) {
    return rows.subList(0, Math.min(MAX_ROWS, rows.size()));
  }

  record Document(
      int schemaVersion,
      Verdict verdict,
      @Nullable String deployment,
      String toolVersion,
      Instant startedAt,
      Instant endedAt,
      @Nullable String layout,
      @Nullable String redactionId,
      List<String> incomplete,
      List<String> notices,
      List<FailingRow> failing,
      List<FindingRow> findings,
      @Nullable List<AnalysisResult.AbsentFinding> gone,
      List<Baseline.BaselineFinding> carried,
      List<CheckRow> checks,
      List<NodeRow> nodes,
      @Nullable KeyspaceJsonSection keyspace,
      @Nullable TrafficJsonSection traffic,
      @Nullable Trends trends,
      @Nullable Incident incident) {}

  record FindingRow(
      String rule,
      Severity severity,
      String subject,
      String maskedSubject,
      SubjectKind subjectKind,
      @Nullable String node,
      @Nullable Integer database,
      String summary,
      List<String> evidence,
      String remedy,
      List<String> commands,
      Map<String, Double> metrics,
      @Nullable String mainMetric,
      List<String> reasons,
      List<Cause> causes,
      List<ClientShare> clients,
      AnalysisResult.Change change,
      @Nullable Suppression suppression) {}

  /** Kept apart from the findings, which are the same at any --fail-on. */
  record FailingRow(String rule, Severity severity, String subject) {}

  record CheckRow(String rule, RuleOutcome outcome, String reason, List<String> blindNodes) {}

  record NodeRow(
      String address,
      NodeIdentity.Role role,
      @Nullable String id,
      String shard,
      int slots,
      @Nullable Integer anchorSlot,
      double evenShare,
      @Nullable Long keys,
      @Nullable Long keyBytes,
      long keyBytesError,
      @Nullable Long usedMemoryBytes,
      @Nullable Long maxMemoryBytes,
      @Nullable Double opsPerSecond,
      CounterDeltas.@Nullable Peak peak,
      @Nullable Double shardOpsPerSecond,
      Map<String, String> sources,
      List<CollectionGap> gaps) {}
}
