package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The coverage of a run for each data source, and the rules that it could not evaluate. */
record CoverageFacts(AnalysisResult report) {
  StatListView buildStats() {
    DeploymentModel model = report.model();
    return new StatListView(
        model.snapshot().isCapture()
            ? CaptureSections.buildStats(model)
            : List.of(
                buildNodeStat(model),
                buildKeyStat(model),
                buildTrafficStat(model),
                buildClientStat(model.snapshot())));
  }

  /** Lists the rules without evidence, followed by the gate's notices. */
  List<String> buildNotices() {
    String unevaluatedRules =
        report.ruleResults().stream()
            .filter(ruleResult -> ruleResult.outcome() == RuleOutcome.NO_EVIDENCE)
            .map(RuleResult::rule)
            .collect(Collectors.joining(", "));
    return Stream.concat(
            unevaluatedRules.isEmpty()
                ? Stream.of()
                : Stream.of("Not checked, for lack of evidence: " + unevaluatedRules + "."),
            report.notices().stream())
        .toList();
  }

  /** Formats the reason why {@code source} has no data, as a sentence. */
  static String formatGapReason(Snapshot snapshot, CollectionGap.Source source) {
    String reason =
        snapshot.getPrimaries().stream()
            .flatMap(node -> node.findGap(source).stream())
            .map(CollectionGap::reason)
            .findFirst()
            .orElse("it was not collected");
    return "Reason: " + reason + (reason.endsWith(".") ? "" : ".");
  }

  private static Stat buildNodeStat(DeploymentModel model) {
    int nodeCount = model.nodes().size();
    int primaryCount = model.getPrimaries().size();
    long readCount =
        model.snapshot().nodes().stream().filter(node -> node.server() != null).count();
    String layout =
        switch (model.snapshot().layout().kind()) {
          case CLUSTER ->
              "Cluster of " + primaryCount + (primaryCount == 1 ? " primary" : " primaries");
          case SHARDS -> UnitFormat.formatCount(primaryCount, "standalone shard");
          case STANDALONE -> "One server";
        };
    return new Stat(
        "Nodes",
        readCount == nodeCount
            ? UnitFormat.formatCount(nodeCount) + " read"
            : UnitFormat.formatCount(readCount)
                + " of "
                + UnitFormat.formatCount(nodeCount)
                + " read",
        layout
            + (nodeCount == primaryCount
                ? ""
                : " and " + UnitFormat.formatCount(nodeCount - primaryCount, "replica")),
        readCount == nodeCount ? StatusStyle.PLAIN : StatusStyle.WARNING);
  }

  private static Stat buildKeyStat(DeploymentModel model) {
    KeyspaceSummary keyspace = model.keyspace();
    if (keyspace == null) {
      return new Stat(
          "Keys",
          "Not scanned",
          formatGapReason(model.snapshot(), CollectionGap.Source.SCAN),
          StatusStyle.UNKNOWN);
    }
    String keys = UnitFormat.formatCount(keyspace.keys());
    String bytes =
        keyspace.sized()
            ? UnitFormat.formatBytes(keyspace.bytes())
                + (keyspace.bytesError() > 0
                    ? " ± " + UnitFormat.formatBytes(keyspace.bytesError())
                    : "")
            : "Not sized";
    long replicaScans = model.snapshot().countReplicaScans();
    bytes += replicaScans == 0 ? "" : " on " + UnitFormat.formatCount(replicaScans, "replica");
    Long unaccounted = keyspace.unaccountedBytes();
    return switch (keyspace.coverage()) {
      case FULL ->
          new Stat(
              "Keys",
              keys + " scanned",
              bytes
                  + (model.snapshot().isFromRdbFiles()
                      ? ", estimated from RDB files"
                      : ", from a full scan"));
      case PARTIAL ->
          new Stat(
              "Keys",
              keys + " scanned",
              bytes + "; the scan did not reach every key",
              StatusStyle.WARNING);
      case SAMPLED ->
          new Stat(
              "Keys",
              keys + ", sampled",
              bytes
                  + ", estimated from "
                  + UnitFormat.formatCount(keyspace.keysRead(), "key")
                  + (unaccounted == null
                      ? ""
                      : "; " + UnitFormat.formatBytes(unaccounted) + " unaccounted for"));
    };
  }

  private static Stat buildTrafficStat(DeploymentModel model) {
    TrafficSummary traffic = model.traffic();
    Snapshot snapshot = model.snapshot();
    if (traffic == null) {
      return new Stat(
          "Traffic",
          "Not sampled",
          formatGapReason(snapshot, CollectionGap.Source.MONITOR),
          StatusStyle.UNKNOWN);
    }
    return new Stat(
        "Traffic",
        UnitFormat.formatRate(traffic.opsPerSecond()) + " ops/s",
        UnitFormat.formatCount(traffic.commands(), "command")
            + " sampled on "
            + UnitFormat.formatCount(
                snapshot.nodes().stream().filter(node -> node.traffic() != null).count(), "node"));
  }

  private static Stat buildClientStat(Snapshot snapshot) {
    List<ClientBufferStats> clientStats =
        snapshot.nodes().stream().map(NodeSnapshot::clients).filter(Objects::nonNull).toList();
    if (clientStats.isEmpty()) {
      return new Stat(
          "Clients",
          "Not listed",
          formatGapReason(snapshot, CollectionGap.Source.CLIENT_LIST),
          StatusStyle.UNKNOWN);
    }
    double seconds =
        snapshot.nodes().stream()
            .map(NodeSnapshot::activity)
            .filter(Objects::nonNull)
            .mapToDouble(CounterDeltas::seconds)
            .max()
            .orElse(0);
    return new Stat(
        "Clients",
        UnitFormat.formatCount(clientStats.stream().mapToLong(ClientBufferStats::connected).sum())
            + " connected",
        seconds > 0
            ? "Buffers polled for " + UnitFormat.formatSeconds(seconds)
            : "Buffers read once");
  }
}
