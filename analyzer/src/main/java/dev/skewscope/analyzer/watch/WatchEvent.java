package dev.skewscope.analyzer.watch;

import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.text.Labelled;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One change of state.
 *
 * @param rule a rule's id or {@code saturation}, for a condition
 * @param report the path of {@code report.html}, for a report
 */
public record WatchEvent(
    Instant time,
    Kind event,
    @Nullable Severity severity,
    @Nullable String rule,
    @Nullable String node,
    String message,
    @Nullable String report) {
  public enum Kind implements Labelled {
    TOPOLOGY,
    UNREACHABLE,
    REACHABLE,
    RESTARTED,
    DETECTED,
    WORSENED,
    RESOLVED,
    REPORT,
    ERROR
  }

  public static WatchEvent of(Instant time, Kind kind, @Nullable String node, String message) {
    return new WatchEvent(time, kind, null, null, node, message, null);
  }
}
