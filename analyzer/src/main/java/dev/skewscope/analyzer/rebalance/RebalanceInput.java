package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.deployment.ShardWeights;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.snapshot.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The planner's input: the primaries, and every slot in order. */
record RebalanceInput(List<ShardCapacity> shards, List<SlotLoad> slots, boolean hasTraffic) {
  /** Left free below maxmemory, for buffers and for writes since the snapshot. */
  private static final double MAXMEMORY_MARGIN = 0.05;

  static RebalanceInput of(DeploymentModel model, RebalanceOptions options) {
    Snapshot snapshot = model.snapshot();
    PlanInputValidator.validate(model, options.metric());
    List<NodeSnapshot> primaries = snapshot.getPrimaries();
    int[] owners = new int[HashSlots.COUNT];

    for (int index = 0; index < primaries.size(); index++) {
      for (SlotRange range : primaries.get(index).member().slots()) {
        Arrays.fill(owners, range.first(), range.last() + 1, index);
      }
    }
    var sizes = new SlotSizes(snapshot);
    ShardMetric trafficMetric = RebalanceOptions.getTrafficMetric(options.metric());
    var traffic = new TrafficLoads(model, trafficMetric, sizes);
    List<SlotLoad> slots = new ArrayList<>();
    for (int slot = 0; slot < HashSlots.COUNT; slot++) {
      KeyspaceStats.Slot keys = sizes.getSlot(slot);
      slots.add(
          new SlotLoad(
              slot,
              owners[slot],
              keys.keys(),
              keys.bytes(),
              traffic.getSlotLoad(slot),
              keys.largestKeyBytes(),
              sizes.hasBigKey(slot)));
    }
    return new RebalanceInput(
        listCapacities(model, options, traffic),
        slots,
        TrafficLoads.isAvailable(model, trafficMetric));
  }

  double getTotalWeight() {
    return shards.stream().mapToDouble(ShardCapacity::weight).sum();
  }

  double getTotalLoad(ShardMetric metric) {
    return slots.stream().mapToDouble(slotLoad -> slotLoad.getLoad(metric)).sum()
        + shards.stream().mapToDouble(shard -> shard.getFixedLoad(metric)).sum();
  }

  private static List<ShardCapacity> listCapacities(
      DeploymentModel model, RebalanceOptions options, TrafficLoads traffic) {
    List<String> drainedAddresses =
        options.drainedNodes().stream()
            .map(name -> ShardWeights.resolveAddress(model.snapshot(), name))
            .toList();
    List<ShardCapacity> shards = new ArrayList<>();
    for (ShardModel primary : model.getShards()) {
      NodeSnapshot node = primary.getPrimary();
      ServerInfo server = Objects.requireNonNull(node.server());
      if (!node.isFromRdbFile() && (server.getUsedMemory() == null || !server.reportsMaxMemory())) {
        throw new BadInputException(
            "INFO on "
                + node.getAddress()
                + " does not report used_memory and maxmemory, so a plan cannot check its free memory.");
      }
      long maxMemory = server.getMaxMemory();
      boolean isDrained = drainedAddresses.contains(node.getAddress());
      shards.add(
          new ShardCapacity(
              node.getAddress(),
              isDrained ? 0 : primary.getWeight(),
              maxMemory == 0
                  ? ShardCapacity.UNLIMITED
                  : server.getFreeMemory().getBytesBelow(1 - MAXMEMORY_MARGIN),
              maxMemory == 0 ? null : maxMemory,
              isDrained ? 0 : traffic.getFixedLoad(shards.size())));
    }
    if (shards.stream().allMatch(shard -> shard.weight() == 0)) {
      throw new BadInputException("--drain names every primary, so no node can receive the slots.");
    }
    return shards;
  }
}
