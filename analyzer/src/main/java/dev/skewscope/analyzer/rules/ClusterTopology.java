package dev.skewscope.analyzer.rules;

import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Queries on the roles and states of the nodes of a snapshot. */
public final class ClusterTopology {
  private ClusterTopology() {}

  public static List<NodeSnapshot> getServingPrimaries(Snapshot snapshot) {
    return snapshot.nodes().stream().filter(node -> servesKeys(snapshot, node)).toList();
  }

  /** After a failover, the old primary stays listed as one, with no slots and so no keys. */
  public static boolean servesKeys(Snapshot snapshot, NodeSnapshot node) {
    boolean failedOver = node.server() == null && node.member().slots().isEmpty();
    return node.isPrimary() && !(snapshot.isCluster() && failedOver && hasSlots(snapshot));
  }

  /** The addresses that any node marks as failed. */
  public static Set<String> findFailedAddresses(Snapshot snapshot) {
    return snapshot.nodes().stream()
        .map(NodeSnapshot::clusterView)
        .filter(Objects::nonNull)
        .flatMap(view -> view.failed().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static boolean hasSlots(Snapshot snapshot) {
    return snapshot.nodes().stream().anyMatch(node -> !node.member().slots().isEmpty());
  }
}
