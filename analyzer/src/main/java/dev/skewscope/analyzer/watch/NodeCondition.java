package dev.skewscope.analyzer.watch;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.Severity;
import java.time.Instant;
import java.util.Map;

/**
 * A skew, a saturation or a large buffer that the polls of one node show.
 *
 * @param metric the reading that shows its course
 * @param load the node's own load by metric, to detect a spike on top of a standing skew
 */
public record NodeCondition(
    Id id,
    Severity severity,
    NodeReading.Metric metric,
    String summary,
    Map<MetricKey, Double> load) {
  /** {@code rule} is a rule's id, or {@code saturation}. */
  public record Id(String rule, String node) {}

  WatchEvent createEvent(Instant time, WatchEvent.Kind kind) {
    return new WatchEvent(time, kind, severity, id.rule, id.node, summary, null);
  }
}
