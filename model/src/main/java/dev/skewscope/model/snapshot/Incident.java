package dev.skewscope.model.snapshot;

import dev.skewscope.model.text.UnitFormat;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why {@code watch} collected a snapshot, and the polls around it.
 *
 * @param endedAt null if a trigger still held when the incident was last written
 * @param timelines of the triggers' nodes first, then of a few other primaries
 */
public record Incident(
    Instant startedAt,
    @Nullable Instant endedAt,
    List<Trigger> triggers,
    List<Timeline> timelines) {

  /**
   * One condition on one node, and the time series of its {@code metric}.
   *
   * @param rule a rule's id, or {@code saturation}
   * @param before the median before the start; null if the condition held when polling began
   */
  public record Trigger(
      String rule,
      String node,
      NodeReading.Metric metric,
      Instant startedAt,
      @Nullable Double before,
      double peak,
      Instant peakAt) {

    /** One sentence with the start, the peak and the value before. */
    public String formatSummary() {
      return "%s on %s %s %s, and peaked at %s at %s%s."
          .formatted(
              rule,
              node,
              before == null ? "was already present at" : "started at",
              UnitFormat.formatTimeOfDay(startedAt),
              metric.formatWithUnit(peak),
              UnitFormat.formatTimeOfDay(peakAt),
              before == null ? "" : ", against " + metric.formatValue(before) + " before");
    }
  }

  /** One node's readings, oldest first. */
  public record Timeline(String node, List<NodeReading> readings) {}
}
