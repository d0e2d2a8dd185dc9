package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.List;
import java.util.Optional;

/** Rejects a snapshot from which no valid plan can be made. */
final class PlanInputValidator {
  private PlanInputValidator() {}

  static void validate(DeploymentModel model, ShardMetric metric) {
    Snapshot snapshot = model.snapshot();
    if (!snapshot.isCluster()) {
      throw new BadInputException(
          "plan requires a snapshot of a Redis Cluster. skewscope simulate shows how its keys would spread in another layout.");
    }
    if (snapshot.isInferredCluster()) {
      throw createPlanException(
          "RDB files have no addresses and no node ids. Give audit --cluster-nodes");
    }
    snapshot.getPrimaries().forEach(PlanInputValidator::validate);
    if (snapshot.getPrimaries().stream().mapToInt(node -> node.member().getSlotCount()).sum()
        != HashSlots.COUNT) {
      throw createPlanException(
          "some slots have no owner. Repair the cluster with redis-cli --cluster fix");
    }
    if (metric != ShardMetric.MEMORY && !TrafficLoads.isAvailable(model, metric)) {
      String sources =
          switch (metric) {
            case CPU -> "";
            case NETWORK -> "--pcap or ";
            default -> "MONITOR or ";
          };
      throw createPlanException(
          "it has no "
              + metric.getLabel()
              + " by slot for some primaries. Observe the cluster under load, with "
              + sources
              + "cluster-slot-stats-enabled");
    }
  }

  static boolean hasTraffic(Snapshot snapshot) {
    List<NodeSnapshot> owners =
        snapshot.getPrimaries().stream().filter(node -> node.member().getSlotCount() > 0).toList();
    return owners.stream()
            .allMatch(node -> node.traffic() != null || SlotRateEstimator.hasSlotStats(node))
        && owners.stream()
            .anyMatch(node ->
                SlotRateEstimator.hasSlotStats(node)
                    || (node.traffic() != null && !node.traffic().slots().isEmpty()));
  }

  private static void validate(NodeSnapshot node) {
    if (node.gaps().stream().anyMatch(gap -> gap.kind() == CollectionGap.Kind.ELSEWHERE)) {
      throw new BadInputException(
          node.getAddress() + " is in another part of the collection. Pass every part to plan.");
    }
    if (node.server() == null || SlotSizes.findSlotStatsInUse(node) == null) {
      requireFullScan(node);
    }
    ClusterView view = node.clusterView();
    if (view != null && view.hasAtomicMigration()) {
      throw createPlanException(
          "an atomic slot migration was running on "
              + node.getAddress()
              + ". Wait for it to finish");
    } else if (view != null && !view.openSlots().isEmpty()) {
      throw createPlanException(
          "slot "
              + view.openSlots().getFirst().slot()
              + " was being moved on "
              + node.getAddress()
              + ". Wait for it to finish, or close it with redis-cli --cluster fix");
    }
    KeyspaceStats.MisplacedKeys misplacedKeys =
        node.keyspace() == null ? null : node.keyspace().strays();
    if (misplacedKeys != null && misplacedKeys.keys() > 0) {
      throw createPlanException(
          node.getAddress()
              + " stores keys of slots that it does not own, which a move would expose as stale "
              + "values. Remove them with redis-cli --cluster fix");
    }
  }

  private static void requireFullScan(NodeSnapshot node) {
    KeyspaceStats keyspace = node.keyspace();
    Optional<CollectionGap> gap =
        node.findGap(CollectionGap.Source.SCAN)
            .or(() -> node.findGap(CollectionGap.Source.MEMORY_USAGE));
    boolean isSampled = keyspace != null && keyspace.coverage() == KeyspaceStats.Coverage.SAMPLED;
    if (isSampled && gap.isEmpty()) {
      throw createPlanException(
          "it was taken with --quick, and a sample cannot size individual slots. Omit --quick");
    } else if (node.server() == null
        || keyspace == null
        || keyspace.coverage() != KeyspaceStats.Coverage.FULL
        || !keyspace.sized()) {
      throw createPlanException(
          "the keys of "
              + node.getAddress()
              + " were not all sized"
              + gap.map(cause -> " (" + cause.reason() + ")").orElse("")
              + ". Make sure that every primary can be scanned in full");
    }
  }

  private static BadInputException createPlanException(String reason) {
    return new BadInputException(
        "Cannot plan from this snapshot: " + reason + ", then take a new snapshot.");
  }
}
