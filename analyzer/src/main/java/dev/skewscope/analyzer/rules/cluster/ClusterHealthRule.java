package dev.skewscope.analyzer.rules.cluster;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.rules.ClusterTopology;
import dev.skewscope.analyzer.rules.DataKind;
import dev.skewscope.analyzer.rules.FindingBuilder;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleDescriptor;
import dev.skewscope.analyzer.rules.RuleResultBuilder;
import dev.skewscope.analyzer.rules.Thresholds;
import dev.skewscope.analyzer.rules.remediation.RemediationBuilder;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Flags open and unassigned slots, failed nodes, and nodes that disagree about the slots. */
public final class ClusterHealthRule implements Rule {
  private record HealthIssue(
      String id, Severity severity, String description, String evidence, String advice) {}

  @Override
  public RuleDescriptor getDescriptor() {
    return new RuleDescriptor(
        "cluster-health",
        SubjectKind.NODE,
        Set.of(DataKind.CLUSTER_VIEW),
        "A node has an unfinished slot migration, has failed, or has a different slot map "
            + "from the others. It is critical if some slots are not served, since commands on "
            + "their keys fail.",
        "Restart the node or fail over. `redis-cli --cluster fix` closes open slots and "
            + "assigns the rest.",
        List.of());
  }

  @Override
  public RuleResult evaluate(
      DeploymentModel model, Thresholds thresholds, RuleResultBuilder result) {
    Snapshot snapshot = model.snapshot();
    if (!snapshot.isCluster()) {
      return result.buildNotApplicable("This is not a Redis Cluster.");
    }
    Map<String, ClusterView> views = new LinkedHashMap<>();
    for (NodeSnapshot node : snapshot.nodes()) {
      if (node.clusterView() != null) {
        views.put(node.getAddress(), node.clusterView());
      }
    }
    Map<String, List<HealthIssue>> issuesByAddress = new LinkedHashMap<>();
    BiConsumer<String, HealthIssue> addIssue =
        (address, issue) ->
            issuesByAddress.computeIfAbsent(address, _ -> new ArrayList<>()).add(issue);
    checkFailedNodes(snapshot, views, addIssue);
    checkSlotMaps(views, addIssue);
    views.forEach((address, view) ->
        findOpenSlotsIssue(view).ifPresent(issue -> addIssue.accept(address, issue)));
    if (issuesByAddress.values().stream()
        .flatMap(List::stream)
        .noneMatch(issue -> issue.severity == Severity.CRITICAL)) {
      views.forEach((address, view) -> {
        if (!view.stateOk()) {
          addIssue.accept(address, createClusterDownIssue());
        }
      });
    }
    issuesByAddress.forEach((address, nodeIssues) -> {
      String reachableAddress =
          views.containsKey(address) ? address : views.keySet().iterator().next();
      result.addFinding(
          createFinding(address, nodeIssues, new RemediationBuilder(snapshot, reachableAddress)));
    });
    return result.build("Every slot is served, no node has failed, and all slot maps agree.");
  }

  private static void checkFailedNodes(
      Snapshot snapshot, Map<String, ClusterView> views, BiConsumer<String, HealthIssue> addIssue) {
    Set<String> failedAddresses = ClusterTopology.findFailedAddresses(snapshot);
    for (String address : failedAddresses) {
      int slotCount =
          snapshot.getPrimaries().stream()
              .filter(primary -> primary.getAddress().equals(address))
              .mapToInt(primary -> primary.member().getSlotCount())
              .sum();
      String evidence = "CLUSTER NODES marks it as failed.";
      addIssue.accept(
          address,
          slotCount > 0
              ? new HealthIssue(
                  "failed",
                  Severity.CRITICAL,
                  "has failed, and no node serves its " + UnitFormat.formatCount(slotCount, "slot"),
                  evidence,
                  "Restart it, or run CLUSTER FAILOVER FORCE on one of its replicas.")
              : new HealthIssue(
                  "failed",
                  Severity.WARNING,
                  "has failed",
                  evidence,
                  "Restart it. If it was decommissioned, run CLUSTER FORGET with its id on every node."));
    }
    Map<String, List<String>> suspectedBy = new TreeMap<>();
    views.forEach((address, view) ->
        view.suspected()
            .forEach(
                item -> suspectedBy.computeIfAbsent(item, _ -> new ArrayList<>()).add(address)));
    suspectedBy.keySet().removeAll(failedAddresses);
    suspectedBy.forEach((address, reporters) ->
        addIssue.accept(
            address,
            new HealthIssue(
                "suspected",
                Severity.WARNING,
                "is unreachable from " + FindingText.formatList(reporters),
                "CLUSTER NODES marks it fail?, which a majority of primaries has not confirmed.",
                "Check that it runs, and that its cluster bus port can be reached.")));
  }

  private static void checkSlotMaps(
      Map<String, ClusterView> views, BiConsumer<String, HealthIssue> addIssue) {
    Map<String, List<String>> addressesByDigest = new LinkedHashMap<>();
    views.forEach((address, view) ->
        addressesByDigest
            .computeIfAbsent(view.slotMapDigest(), _ -> new ArrayList<>())
            .add(address));
    List<String> majority =
        addressesByDigest.values().stream()
            .max(Comparator.comparingInt(List::size))
            .orElse(List.of());
    views.forEach((address, view) -> {
      if (!majority.contains(address)) {
        addIssue.accept(
            address,
            new HealthIssue(
                "slot-map",
                Severity.WARNING,
                "has a different slot map from "
                    + UnitFormat.formatCount(majority.size(), "other node"),
                "Its CLUSTER NODES lists other slot owners, so it redirects clients to the wrong nodes.",
                "Unless slots are being moved right now, check its cluster bus links."));
      } else if (address.equals(majority.getFirst()) && !view.unassigned().isEmpty()) {
        addIssue.accept(address, createUnassignedSlotsIssue(view.unassigned()));
      }
    });
  }

  private static HealthIssue createUnassignedSlotsIssue(List<SlotRange> ranges) {
    List<String> names =
        ranges.stream()
            .map(range ->
                range.size() == 1 ? "" + range.first() : range.first() + "-" + range.last())
            .toList();
    return new HealthIssue(
        "unassigned-slots",
        Severity.CRITICAL,
        "reports "
            + UnitFormat.formatCount(ranges.stream().mapToInt(SlotRange::size).sum(), "slot")
            + " without an owner",
        "CLUSTER NODES gives no owner for " + FindingText.formatList(names) + ".",
        "Assign them with redis-cli --cluster fix.");
  }

  private static Optional<HealthIssue> findOpenSlotsIssue(ClusterView view) {
    if (view.hasAtomicMigration() && view.openSlots().isEmpty()) {
      return Optional.of(
          new HealthIssue(
              "atomic-migration",
              Severity.WARNING,
              "is in an atomic slot migration",
              "Until it ends, the source and the target both hold the moving keys, so their memory is overstated.",
              "Audit again after it ends. CLUSTER MIGRATION STATUS ALL shows its state on Redis, and CLUSTER GETSLOTMIGRATIONS on Valkey."));
    }
    List<String> slots =
        view.openSlots().stream()
            .map(openSlot ->
                openSlot.slot()
                    + (openSlot.importing() ? " (importing from " : " (migrating to ")
                    + openSlot.peer()
                    + ")")
            .toList();
    return slots.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new HealthIssue(
                "open-slots",
                Severity.WARNING,
                "has "
                    + (slots.size() == 1 ? "slot " : "slots ")
                    + FindingText.formatList(slots)
                    + " open",
                "CLUSTER NODES shows the migration. While it lasts, multi-key commands on the slot can fail with TRYAGAIN.",
                "Unless slots are being moved right now, a migration was interrupted: finish it with redis-cli --cluster fix."));
  }

  private static HealthIssue createClusterDownIssue() {
    return new HealthIssue(
        "cluster-down",
        Severity.CRITICAL,
        "reports cluster_state:fail, and rejects commands on keys",
        "CLUSTER INFO gives cluster_state:fail.",
        "Check that it can reach a majority of the primaries.");
  }

  private static FindingBuilder createFinding(
      String address, List<HealthIssue> issues, RemediationBuilder remediation) {
    issues.sort(Comparator.comparing(HealthIssue::severity).reversed());
    String descriptions =
        issues.stream().map(HealthIssue::description).collect(Collectors.joining(", and "));
    var finding =
        new FindingBuilder(issues.getFirst().severity, address, address + " " + descriptions + ".")
            .setNode(address);
    for (HealthIssue issue : issues) {
      finding.addReason(issue.id).addEvidence(issue.evidence);
      remediation.addAdvice(issue.advice);
    }
    return finding
        .setMainMetric(MetricKey.ISSUES, issues.size())
        .setRemediation(remediation.addClusterCheck().build());
  }
}
