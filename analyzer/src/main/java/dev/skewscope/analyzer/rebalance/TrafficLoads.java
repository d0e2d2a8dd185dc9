package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;
import java.util.Objects;

/** One traffic metric, split into the load of each slot and each shard's load without a slot. */
final class TrafficLoads {
  private final double[] slotLoads;
  private final double[] fixedLoads;

  /** All loads are 0 if the snapshot has no {@code metric} by slot. */
  TrafficLoads(DeploymentModel model, ShardMetric metric, SlotSizes sizes) {
    boolean isAvailable = isAvailable(model, metric);
    slotLoads =
        isAvailable && metric == ShardMetric.COMMANDS
            ? SlotRateEstimator.estimateRates(model, sizes)
            : new double[HashSlots.COUNT];
    fixedLoads = new double[model.getShards().size()];
    for (int index = 0; isAvailable && index < fixedLoads.length; index++) {
      ShardModel shard = model.getShards().get(index);
      fixedLoads[index] =
          switch (metric) {
            case CPU -> addCpuLoads(shard);
            case NETWORK -> addNetworkLoads(shard);
            default ->
                shard.getNodes().stream().mapToDouble(TrafficLoads::computeSlotlessRate).sum();
          };
    }
  }

  /** Whether every primary that owns a slot has {@code metric} by slot. */
  static boolean isAvailable(DeploymentModel model, ShardMetric metric) {
    if (metric == ShardMetric.COMMANDS) {
      return PlanInputValidator.hasTraffic(model.snapshot());
    }
    List<NodeSnapshot> owners =
        model.snapshot().getPrimaries().stream()
            .filter(node -> node.member().getSlotCount() > 0)
            .toList();
    return owners.stream()
        .allMatch(node ->
            SlotRateEstimator.hasSlotStats(node)
                || (metric == ShardMetric.NETWORK && !listCapturedSlots(node).isEmpty()));
  }

  double getSlotLoad(int slot) {
    return slotLoads[slot];
  }

  /** The load that stays on the shard at {@code shardIndex}, whichever slots it owns. */
  double getFixedLoad(int shardIndex) {
    return fixedLoads[shardIndex];
  }

  private static double computeSlotlessRate(NodeSnapshot node) {
    TrafficStats traffic = node.traffic();
    return traffic == null
        ? 0
        : SampleRateScaler.of(node, traffic)
            .toRate(
                traffic.byCommand().stream()
                    .filter(row -> CommandCatalog.isSlotless(row.command()))
                    .mapToLong(TrafficStats.Command::count)
                    .sum());
  }

  /**
   * Slot statistics count only execution time, so the main thread's I/O time is allocated in
   * proportion to it. Returns the fixed load.
   */
  private double addCpuLoads(ShardModel shard) {
    CounterDeltas deltas = shard.getPrimary().activity();
    if (deltas == null) {
      return 0;
    }
    double slotlessMicros =
        deltas.commandStats().stream()
            .filter(row -> CommandCatalog.isSlotless(row.command()))
            .mapToLong(CounterDeltas.CommandStat::micros)
            .sum();
    double totalMicros =
        slotlessMicros + deltas.slots().stream().mapToLong(CounterDeltas.SlotStat::cpuMicros).sum();
    double cpuShare =
        Objects.requireNonNullElse(
            ShardMetric.CPU.findValue(shard.getPrimary()), totalMicros / 1e6 / deltas.seconds());
    double sharePerMicro = cpuShare / Math.max(1, totalMicros);
    deltas.slots().forEach(row -> slotLoads[row.slot()] += row.cpuMicros() * sharePerMicro);
    return slotlessMicros * sharePerMicro;
  }

  /** Returns the fixed load: the shard's bytes that belong to no slot, such as pub/sub output. */
  private double addNetworkLoads(ShardModel shard) {
    for (NodeSnapshot node : shard.getNodes()) {
      CounterDeltas deltas = node.activity();
      TrafficStats traffic = node.traffic();
      if (deltas != null && SlotRateEstimator.hasSlotStats(node)) {
        deltas
            .slots()
            .forEach(row ->
                slotLoads[row.slot()] += (row.netInBytes() + row.netOutBytes()) / deltas.seconds());
      } else if (traffic != null) {
        SampleRateScaler scaler = SampleRateScaler.of(node, traffic);
        listCapturedSlots(node).forEach(row -> slotLoads[row.slot()] += scaler.toRate(row.bytes()));
      }
    }
    double slotTotal =
        shard.getPrimary().member().slots().stream()
            .flatMapToInt(SlotRange::stream)
            .mapToDouble(slot -> slotLoads[slot])
            .sum();
    return Math.max(
        0, Objects.requireNonNullElse(ShardMetric.NETWORK.findValue(shard), 0.0) - slotTotal);
  }

  private static List<PacketCaptureStats.SlotBytes> listCapturedSlots(NodeSnapshot node) {
    TrafficStats traffic = node.traffic();
    PacketCaptureStats packets = traffic == null ? null : traffic.packets();
    return packets == null ? List.of() : packets.slots();
  }
}
