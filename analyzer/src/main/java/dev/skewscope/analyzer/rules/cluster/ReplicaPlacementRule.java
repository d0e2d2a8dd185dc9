package dev.skewscope.analyzer.rules.cluster;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.SkewDetector;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Flags shards that would not survive the loss of one node or one host. */
public final class ReplicaPlacementRule implements Rule {
  private static final int MIN_VOTING_PRIMARIES = 3;

  /** With more shards than this that have the same risks, they are reported in one finding. */
  private static final int MAX_SEPARATE_FINDINGS = 6;

  private record AvailabilityRisk(String id, String description, String advice) {}

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "replica-placement",
        SubjectKind.NODE,
        Set.of(),
        "A primary has no replica, or only replicas on its own host; or a cluster has fewer "
            + "than three primaries, or so many on one host that the rest have no quorum for a "
            + "failover. Hosts are identified by address. Never critical.",
        "Give every primary a replica on another host, and spread the primaries over three hosts or more.",
        List.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    List<ShardModel> shards = model.getShards();
    if (shards.size() < 2) {
      return SkewDetector.createSingleShardResult(result);
    } else if (snapshot.isInferredCluster()) {
      snapshot
          .getPrimaries()
          .forEach(node ->
              result.markUnevaluated(node, "an RDB file lists no replicas; give --cluster-nodes"));
      return result.build("");
    }
    Set<String> failedAddresses = ClusterTopology.findFailedAddresses(snapshot);
    List<ShardModel> servingShards =
        shards.stream()
            .filter(shard -> shard.getHashSpaceShare() > 0)
            .sorted(Comparator.comparing(ShardModel::getPrimary, SkewDetector.BY_FIRST_SLOT))
            .toList();
    Map<List<AvailabilityRisk>, List<String>> addressesByRisks = new LinkedHashMap<>();
    Set<String> hosts = new HashSet<>();
    for (ShardModel shard : servingShards) {
      List<AvailabilityRisk> risks = new ArrayList<>();
      findReplicaRisk(result, snapshot, shard, failedAddresses).ifPresent(risks::add);
      if (snapshot.isCluster() && hosts.add(getHost(shard.getPrimary()))) {
        findQuorumRisk(shard, servingShards).ifPresent(risks::add);
      }
      if (!risks.isEmpty()) {
        addressesByRisks.computeIfAbsent(risks, _ -> new ArrayList<>()).add(shard.getAddress());
      }
    }
    addressesByRisks.forEach((risks, addresses) -> {
      if (addresses.size() > MAX_SEPARATE_FINDINGS) {
        result.addFinding(createFinding(snapshot, addresses, risks));
      } else {
        addresses.forEach(
            address -> result.addFinding(createFinding(snapshot, List.of(address), risks)));
      }
    });
    return result.build(
        "Every shard has a replica at another address. Addresses may share a physical host.");
  }

  private static Optional<AvailabilityRisk> findReplicaRisk(
      RuleResultBuilder result, Snapshot snapshot, ShardModel shard, Set<String> failedAddresses) {
    NodeSnapshot primary = shard.getPrimary();
    List<NodeSnapshot> replicas =
        shard.getReplicas().stream()
            .filter(candidate -> !failedAddresses.contains(candidate.getAddress()))
            .toList();
    if (!snapshot.isCluster() && replicas.isEmpty()) {
      Long replicaCount =
          primary.server() == null ? null : primary.server().findInfoField("connected_slaves");
      if (replicaCount == null) {
        result.markMissingInfoField(primary, "connected_slaves");
        return Optional.empty();
      } else if (replicaCount > 0) {
        result.markUnevaluated(primary, "it has replicas that the snapshot does not list");
        return Optional.empty();
      }
    }
    if (replicas.isEmpty()) {
      return Optional.of(
          new AvailabilityRisk(
              "replica-host",
              "has no available replica for a failover",
              "Add a replica on another host."));
    }
    return replicas.stream().allMatch(replica -> getHost(replica).equals(getHost(primary)))
        ? Optional.of(
            new AvailabilityRisk(
                "replica-host",
                "has no replica outside its own host",
                "Move a replica to another host, or swap replicas with another shard."))
        : Optional.empty();
  }

  /** A failover needs the votes of a majority of the primaries that own slots. */
  private static Optional<AvailabilityRisk> findQuorumRisk(
      ShardModel shard, List<ShardModel> voters) {
    if (voters.size() < MIN_VOTING_PRIMARIES) {
      return shard == voters.getFirst()
          ? Optional.of(
              new AvailabilityRisk(
                  "quorum",
                  "is in a cluster of fewer than three primaries, which has no quorum for a failover",
                  "Run at least three primaries."))
          : Optional.empty();
    }
    String host = getHost(shard.getPrimary());
    long primariesOnHost =
        voters.stream().filter(other -> getHost(other.getPrimary()).equals(host)).count();
    return voters.size() - primariesOnHost <= voters.size() / 2
        ? Optional.of(
            new AvailabilityRisk(
                "quorum",
                "is on "
                    + host
                    + ", which runs "
                    + primariesOnHost
                    + " of the "
                    + voters.size()
                    + " primaries and whose loss leaves no quorum for a failover",
                "Spread the primaries over at least three hosts."))
        : Optional.empty();
  }

  private static String getHost(NodeSnapshot node) {
    return node.getAddress().startsWith("/") ? "localhost" : node.member().getHost();
  }

  private static FindingBuilder createFinding(
      Snapshot snapshot, List<String> addresses, List<AvailabilityRisk> risks) {
    String firstAddress = addresses.getFirst();
    var remediation = new RemediationBuilder(snapshot, firstAddress);
    risks.forEach(risk -> remediation.addAdvice(risk.advice));
    FindingBuilder finding =
        new FindingBuilder(
                Severity.WARNING,
                firstAddress,
                (addresses.size() == 1
                        ? firstAddress
                        : "Each of " + FindingText.formatList(addresses))
                    + " "
                    + risks.stream()
                        .map(AvailabilityRisk::description)
                        .collect(Collectors.joining(", and "))
                    + ".")
            .setNode(firstAddress)
            .setMainMetric(MetricKey.NODES, addresses.size())
            .addEvidence(
                (snapshot.isCluster() ? "CLUSTER NODES" : "INFO replication")
                    + " gives the roles and addresses.")
            .setRemediation(
                (snapshot.isCluster()
                        ? remediation.addCommand("CLUSTER", "NODES")
                        : remediation.addCommand("INFO", "replication"))
                    .build());
    risks.forEach(risk -> finding.addReason(risk.id));
    return finding;
  }
}
