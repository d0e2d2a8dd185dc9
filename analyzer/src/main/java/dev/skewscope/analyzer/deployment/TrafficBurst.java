package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A second in which a node served far more commands than its mean, from which every rate is
 * computed.
 */
public record TrafficBurst(
    String node, CounterDeltas.Peak peak, double meanOpsPerSecond, double observedSeconds) {
  private static final double MIN_PEAK_RATIO = 2;
  private static final double MIN_EXCESS_OPS_PER_SECOND = 200;

  public static Optional<TrafficBurst> find(NodeSnapshot node) {
    CounterDeltas activity = node.activity();
    if (activity == null || activity.peak() == null) {
      return Optional.empty();
    }
    double mean = activity.getOpsPerSecond();
    return activity.peak().opsPerSecond()
            >= Math.max(MIN_PEAK_RATIO * mean, mean + MIN_EXCESS_OPS_PER_SECOND)
        ? Optional.of(
            new TrafficBurst(node.getAddress(), activity.peak(), mean, activity.seconds()))
        : Optional.empty();
  }

  /** Describes the highest burst of {@code snapshot}, and counts the others. */
  public static Optional<String> createNotice(Snapshot snapshot) {
    List<TrafficBurst> bursts =
        snapshot.nodes().stream().flatMap(node -> find(node).stream()).toList();
    return bursts.stream()
        .max(Comparator.comparingDouble(burst -> burst.peak.opsPerSecond()))
        .map(burst ->
            "%s had a burst of %s commands/s at %s, against its mean of %s over %s%s. Other rates in this report are means."
                .formatted(
                    burst.node,
                    UnitFormat.formatCount(burst.peak.opsPerSecond()),
                    UnitFormat.formatTimeOfDay(burst.peak.at()),
                    UnitFormat.formatCount(burst.meanOpsPerSecond),
                    UnitFormat.formatSeconds(burst.observedSeconds),
                    bursts.size() == 1
                        ? ""
                        : "; "
                            + UnitFormat.formatCount(bursts.size() - 1, "other node")
                            + " had a burst too"));
  }
}
