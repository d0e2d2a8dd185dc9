package dev.skewscope.analyzer.rules.cluster;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.Unit;
import dev.skewscope.model.text.UnitFormat;
import java.util.List;
import java.util.Set;

/** Flags nodes that store keys which the sharding scheme assigns to another node. */
public final class MisplacedKeysRule implements Rule {
  static final ThresholdDefinition KEYS =
      new ThresholdDefinition(
          "keys",
          Unit.NUMBER,
          1,
          "The minimum number of misplaced keys. Clients cannot reach any of them.");

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "stray-keys",
        SubjectKind.NODE,
        Set.of(DataKind.FULL_SCAN),
        "A node stores keys that the sharding scheme assigns to another node, outside a "
            + "migration. Clients cannot read them, they use memory, and they return as stale "
            + "values if the placement changes back. It requires a cluster, or a scheme for the "
            + "shards.",
        "Find what put them there: an old shard list, a client that bypasses the proxy, or an"
            + " interrupted migration. Then move or delete them.",
        List.of(KEYS));
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    if (snapshot.getPrimaries().size() < 2) {
      return SkewDetector.createSingleShardResult(result);
    } else if (!snapshot.isCluster() && snapshot.layout().scheme() == null) {
      return result.buildNotApplicable("The sharding scheme of these shards is unknown.");
    }
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      KeyspaceStats scan = node.keyspace();
      KeyspaceStats.MisplacedKeys misplacedKeys = scan == null ? null : scan.strays();
      if (scan == null || misplacedKeys == null) {
        result.markUnevaluated(node, "key ownership was not checked against the sharding scheme");
      } else if (misplacedKeys.keys() > 0 && misplacedKeys.keys() >= thresholds.getValue(KEYS)) {
        result.addFinding(createFinding(model, node, scan, misplacedKeys));
      }
    }
    return result.build("Every key is on the node that owns it.");
  }

  private static FindingBuilder createFinding(
      DeploymentModel model,
      NodeSnapshot node,
      KeyspaceStats scan,
      KeyspaceStats.MisplacedKeys misplacedKeys) {
    String address = node.getAddress();
    double share = (double) misplacedKeys.keys() / Math.max(misplacedKeys.keys(), scan.keys());
    var remediation = new RemediationBuilder(model.snapshot(), address);
    if (model.snapshot().isCluster()) {
      remediation
          .addAdvice("They are left from an interrupted migration or a restored dump.")
          .addAdvice(
              "redis-cli --cluster fix with --cluster-search-multiple-owners moves them to their slots' owners.")
          .addClusterCheck();
    } else {
      remediation.addAdvice(
          share > 0.4
              ? "With so many, first check that the scheme given here is the one in use: its hash, and the servers' names, order and weights."
              : "They are left from an earlier list of shards or an ejected host, or a client writes here directly. Stop that, then copy them to their shards or delete them.");
      remediation.addCommand("CLIENT", "LIST", "TYPE", "normal");
    }
    var finding =
        new FindingBuilder(
                Severity.WARNING,
                address,
                address
                    + " stores "
                    + UnitFormat.formatCount(misplacedKeys.keys(), "key")
                    + (misplacedKeys.bytes() > 0
                        ? " of " + UnitFormat.formatBytes(misplacedKeys.bytes())
                        : "")
                    + " that the sharding scheme assigns to other nodes.")
            .setNode(node)
            .setMainMetric(MetricKey.KEYS, misplacedKeys.keys())
            .putMetric(MetricKey.BYTES, misplacedKeys.bytes())
            .addEvidence(
                "That is "
                    + UnitFormat.formatNonzeroPercent(share)
                    + " of the keys that the scan found there.");
    // A pattern without a wildcard is one key's name.
    List<String> patterns =
        misplacedKeys.shapes().stream()
            .map(model.patterns()::getPattern)
            .filter(pattern -> pattern.contains("*"))
            .distinct()
            .map(FindingText::formatName)
            .toList();
    if (!patterns.isEmpty()) {
      finding.addEvidence("Most match " + FindingText.formatList(patterns) + ".");
    }
    return finding.setRemediation(remediation.build());
  }
}
