package dev.skewscope.executor;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.source.CancellationToken;
import java.time.Duration;
import java.util.List;

/**
 * One primary after the moves, beside the plan's prediction.
 *
 * @param value in the plan's metric; memory is {@code used_memory} without the start-up memory and
 *     the buffers
 */
public record MeasuredLoad(NodeLoad predicted, int slots, long keys, double value) {
  private static final Duration SAMPLE_DURATION = Duration.ofSeconds(1);
  private static final List<String> OVERHEAD_FIELDS =
      List.of(
          "used_memory_startup",
          "mem_clients_normal",
          "mem_clients_slaves",
          "mem_replication_backlog",
          "mem_cluster_links",
          "mem_aof_buffer");

  static MeasuredLoad measure(
      NodeLoad predictedLoad, NodeClient node, ShardMetric metric, CancellationToken cancellation) {
    SlotMap slotMap = node.readSlotMap();
    if (slotMap.getSelf().isReplica()) {
      return new MeasuredLoad(predictedLoad, 0, 0, 0);
    }
    InfoReply info = node.readInfo();
    return new MeasuredLoad(
        predictedLoad,
        slotMap.getSlots(node.getId()).cardinality(),
        node.listDatabases().stream()
            .mapToLong(database -> info.getSubfields("db" + database).getLong("keys"))
            .sum(),
        metric == ShardMetric.MEMORY
            ? Math.max(
                0,
                info.getLong("used_memory")
                    - OVERHEAD_FIELDS.stream().mapToLong(info::getLong).sum())
            : measureRate(node, metric, cancellation));
  }

  private static double measureRate(
      NodeClient node, ShardMetric metric, CancellationToken cancellation) {
    double firstTotal = readTotal(node, metric);
    long startNanos = System.nanoTime();
    cancellation.await(SAMPLE_DURATION);
    return Math.max(0, readTotal(node, metric) - firstTotal)
        * 1e9
        / (System.nanoTime() - startNanos);
  }

  private static double readTotal(NodeClient node, ShardMetric metric) {
    if (metric == ShardMetric.NETWORK) {
      InfoReply info = node.readInfo();
      return info.getLong("total_net_input_bytes") + info.getLong("total_net_output_bytes");
    }
    Throttle.Sample sample = Throttle.Sample.read(node);
    return metric == ShardMetric.CPU ? sample.cpuSeconds() : sample.commandCount();
  }
}
