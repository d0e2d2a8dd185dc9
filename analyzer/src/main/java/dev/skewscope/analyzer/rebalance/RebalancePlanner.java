package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardWeights;
import dev.skewscope.analyzer.rebalance.RebalancePlan.Move;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.List;

/** Creates a rebalance plan from a snapshot. */
public final class RebalancePlanner {
  private RebalancePlanner() {}

  /**
   * Throws {@link BadInputException} if {@code snapshot} or {@code options} do not allow a valid
   * plan.
   */
  public static RebalancePlan createPlan(Snapshot snapshot, RebalanceOptions options) {
    DeploymentModel model =
        DeploymentModel.of(ShardWeights.applyWeights(snapshot, options.weights()), List.of());
    RebalanceInput input = RebalanceInput.of(model, options);
    // In the initial assignment, a node that will be drained still has its normal weight.
    SlotAssignment before =
        new SlotAssignment(
            options.drainedNodes().isEmpty()
                ? input
                : RebalanceInput.of(
                    model, new RebalanceOptions(options.metric(), options.weights(), List.of())));
    RebalanceSolution solution = RebalanceSolution.solve(input, options.metric());
    SlotAssignment after = solution.after();
    requireDrained(after);
    List<Move> moves =
        solution.moves().stream()
            .map(slotLoad ->
                new Move(
                    slotLoad.slot(),
                    input.shards().get(slotLoad.originalOwner()).address(),
                    input.shards().get(after.getOwner(slotLoad)).address(),
                    slotLoad.keys(),
                    slotLoad.bytes(),
                    slotLoad.largestKeyBytes()))
            .toList();
    return new RebalancePlan(
        options.metric(),
        snapshot.provenance().startedAt(),
        moves,
        moves.stream().mapToLong(Move::bytes).sum(),
        moves.stream().mapToLong(Move::keys).sum(),
        computeLowerBoundBytes(input, options.metric()),
        before.computeMaxLoadRatio(options.metric()),
        after.computeMaxLoadRatio(options.metric()),
        buildNodeLoads(before, options.metric()),
        buildNodeLoads(after, options.metric()),
        new PlanWarnings(model, options.metric(), solution).buildWarnings(),
        snapshot.getPrimaries().stream().map(NodeSnapshot::member).toList());
  }

  /**
   * Assumes that slots can be split: each shard transfers exactly its excess, cheapest slots first.
   */
  static long computeLowerBoundBytes(RebalanceInput input, ShardMetric metric) {
    SlotAssignment before = new SlotAssignment(input);
    List<List<SlotLoad>> slotsByShard = before.groupSlotsByShard();
    double loadPerWeight = input.getTotalLoad(metric) / input.getTotalWeight();
    double bytes = 0;
    for (int shard = 0; shard < slotsByShard.size(); shard++) {
      double excess = before.getLoad(shard, metric) - loadPerWeight * before.getWeight(shard);
      for (SlotLoad slotLoad :
          slotsByShard.get(shard).stream()
              .filter(slot -> slot.getLoad(metric) > 0)
              .sorted(Comparator.comparingDouble(slot -> slot.bytes() / slot.getLoad(metric)))
              .toList()) {
        bytes += slotLoad.bytes() * Math.clamp(excess / slotLoad.getLoad(metric), 0, 1);
        excess -= slotLoad.getLoad(metric);
      }
    }
    return Math.round(bytes);
  }

  private static void requireDrained(SlotAssignment after) {
    for (int shard = 0; shard < after.getShardCount(); shard++) {
      if (after.getWeight(shard) == 0 && after.getSlotCount(shard) > 0) {
        throw new BadInputException(
            "Cannot drain "
                + after.getInput().shards().get(shard).address()
                + ": "
                + UnitFormat.formatBytes(after.getLoad(shard, ShardMetric.MEMORY))
                + " of its keys do not fit within any other node's maxmemory. Raise those limits or add a node first.");
      }
    }
  }

  private static List<NodeLoad> buildNodeLoads(SlotAssignment assignment, ShardMetric metric) {
    ShardMetric trafficMetric = RebalanceOptions.getTrafficMetric(metric);
    RebalanceInput input = assignment.getInput();
    List<List<SlotLoad>> slotsByShard = assignment.groupSlotsByShard();
    double totalWeight = input.getTotalWeight();
    return assignment
        .streamShardIndexes()
        .mapToObj(index -> {
          ShardCapacity shard = input.shards().get(index);
          Double traffic = input.hasTraffic() ? assignment.getLoad(index, trafficMetric) : null;
          return new NodeLoad(
              shard.address(),
              shard.weight() / totalWeight,
              slotsByShard.get(index).size(),
              slotsByShard.get(index).stream().mapToLong(SlotLoad::keys).sum(),
              (long) assignment.getLoad(index, ShardMetric.MEMORY),
              trafficMetric == ShardMetric.COMMANDS ? traffic : null,
              trafficMetric == ShardMetric.CPU ? traffic : null,
              trafficMetric == ShardMetric.NETWORK ? traffic : null,
              shard.maxMemory());
        })
        .toList();
  }
}
