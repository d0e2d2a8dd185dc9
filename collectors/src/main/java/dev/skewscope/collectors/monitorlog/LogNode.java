package dev.skewscope.collectors.monitorlog;

import dev.skewscope.collectors.aggregate.traffic.MonitorCaptureAggregator;
import dev.skewscope.collectors.monitorlog.MonitorListener.LineError;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.NodeIdentity;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lines of one server in MONITOR logs. */
final class LogNode {
  private static final int MAX_LINE_NUMBERS = 5;
  private static final double MAX_LOST_FRACTION = 0.1;
  private static final int MIN_SIGNIFICANT_LOST_LINES = 100;

  private static final class ErrorLines {
    private final List<Long> firstLines = new ArrayList<>();
    private long count;
  }

  String name;
  boolean hasOkLine;

  /** Whether it is named after its file, and not after a prefix of its lines. */
  boolean isNamedByFile;

  final MonitorCaptureAggregator aggregator;

  private final Map<LineError, ErrorLines> errors = new EnumMap<>(LineError.class);

  LogNode(String name, MonitorCaptureAggregator aggregator) {
    this.name = name;
    this.aggregator = aggregator;
  }

  void addUnreadableLine(long lineNumber, LineError error) {
    ErrorLines errorLines = errors.computeIfAbsent(error, _ -> new ErrorLines());
    if (errorLines.count++ < MAX_LINE_NUMBERS) {
      errorLines.firstLines.add(lineNumber);
    }
  }

  /** Ends the aggregation. */
  TrafficStats finishTraffic() {
    return aggregator.finish(
        errors.entrySet().stream()
            .map(error ->
                new MonitorCaptureStats.ParseFailure(
                    error.getKey().getDescription(),
                    error.getValue().count,
                    List.copyOf(error.getValue().firstLines)))
            .toList());
  }

  /**
   * One of several nodes gets counters, by which they are compared.
   *
   * @param idleSeconds the time that a log without commands is taken to cover
   */
  NodeSnapshot buildSnapshot(
      TrafficStats traffic, boolean isOnlyNode, double idleSeconds, List<CollectionGap> inputGaps) {
    String lossReason = inputGaps.isEmpty() ? findLossReason(traffic) : null;
    List<CollectionGap> gaps =
        lossReason == null
            ? inputGaps
            : List.of(
                new CollectionGap(
                    CollectionGap.Source.MONITOR, CollectionGap.Kind.CUT_SHORT, lossReason));
    double seconds = traffic.commands() == 0 && hasOkLine ? idleSeconds : traffic.seconds();
    String address = isOnlyNode ? MonitorLogSource.NODE_NAME : name;
    return NodeSnapshot.createUncollected(
            new NodeIdentity(address, null, NodeIdentity.Role.PRIMARY, address, List.of(), 1), gaps)
        .withTraffic(traffic, SourceInfo.MONITOR_LOG)
        .withActivity(isOnlyNode || seconds == 0 ? null : buildCounters(traffic, seconds), gaps);
  }

  private @Nullable String findLossReason(TrafficStats traffic) {
    if (traffic.commands() == 0 && !hasOkLine) {
      return "a log is empty, without the OK that redis-cli monitor prints once it is connected";
    }
    long lostCount =
        Stream.of(LineError.TRUNCATED, LineError.BAD_QUOTING)
            .map(errors::get)
            .filter(Objects::nonNull)
            .mapToLong(lines -> lines.count)
            .sum();
    double fraction = (double) lostCount / Math.max(1, lostCount + traffic.commands());
    return lostCount >= MIN_SIGNIFICANT_LOST_LINES && fraction > MAX_LOST_FRACTION
        ? UnitFormat.formatPercent(fraction)
            + " of a log's commands are truncated or have broken quoting"
        : null;
  }

  private CounterDeltas buildCounters(TrafficStats traffic, double seconds) {
    return new CounterDeltas(
        seconds,
        traffic.commands(),
        null,
        null,
        null,
        null,
        null,
        traffic.buildCommandStats(),
        aggregator.buildPolls(),
        List.of(),
        null,
        null,
        null);
  }
}
