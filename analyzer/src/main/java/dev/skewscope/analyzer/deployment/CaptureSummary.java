package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.MonitorCaptureStats.CommandGaps;
import dev.skewscope.model.snapshot.MonitorCaptureStats.LongGap;
import dev.skewscope.model.snapshot.MonitorCaptureStats.ParseFailure;
import dev.skewscope.model.snapshot.MonitorCaptureStats.Prefix;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The exact counts of a MONITOR log or a packet capture, summed over its nodes. */
public record CaptureSummary(List<NodeSnapshot> nodes) {
  /** A count whose true value is at most {@code error} higher. */
  public record CountRow(String name, long count, long error) {
    private CountRow plus(CountRow other) {
      return new CountRow(name, count + other.count, error + other.error);
    }
  }

  public static CaptureSummary of(Snapshot snapshot) {
    return new CaptureSummary(
        snapshot.nodes().stream().filter(node -> node.traffic() != null).toList());
  }

  public List<TrafficStats> getTraffic() {
    return nodes.stream().map(NodeSnapshot::traffic).filter(Objects::nonNull).toList();
  }

  public boolean isPacketCapture() {
    return getTraffic().stream().anyMatch(traffic -> traffic.packets() != null);
  }

  public long computeSum(ToLongFunction<TrafficStats> counter) {
    return getTraffic().stream().mapToLong(counter).sum();
  }

  /** The longest time that the capture covers on one node. */
  public double getSeconds() {
    return getTraffic().stream().mapToDouble(TrafficStats::seconds).max().orElse(0);
  }

  /** Sums the rows of equal names over the nodes, and sorts them by descending count. */
  public <T> List<CountRow> sumRows(
      Function<TrafficStats, List<T>> getItems, Function<T, CountRow> toRow) {
    Map<String, CountRow> rows = new LinkedHashMap<>();
    getTraffic().stream()
        .flatMap(traffic -> getItems.apply(traffic).stream())
        .map(toRow)
        .forEach(row -> rows.merge(row.name, row, CountRow::plus));
    return rows.values().stream()
        .sorted(Comparator.comparingLong(CountRow::count).reversed())
        .toList();
  }

  /** Null for live traffic. Percentiles cannot be summed, and are those of the busiest node. */
  public @Nullable MonitorCaptureStats mergeLogStats() {
    MonitorCaptureStats busiestStats =
        getTraffic().stream()
            .max(Comparator.comparingLong(TrafficStats::commands))
            .map(TrafficStats::capture)
            .orElse(null);
    if (busiestStats == null || nodes.size() == 1) {
      return busiestStats;
    }
    return new MonitorCaptureStats(
        sumRows(
                traffic -> getItems(traffic, MonitorCaptureStats::prefixes),
                row -> new CountRow(row.prefix(), row.count(), row.error()))
            .stream()
            .map(row -> new Prefix(row.name, row.count, row.error))
            .toList(),
        busiestStats.gapPercentiles(),
        sumRows(
                traffic -> getItems(traffic, MonitorCaptureStats::gapsByCommand),
                row -> new CountRow(row.command(), row.micros(), 0))
            .stream()
            .map(row -> new CommandGaps(row.name, row.count))
            .toList(),
        getTraffic().stream()
            .flatMap(traffic -> getItems(traffic, MonitorCaptureStats::longestGaps).stream())
            .sorted(Comparator.comparingLong(LongGap::micros).reversed())
            .limit(busiestStats.longestGaps().size())
            .toList(),
        listParseFailures());
  }

  private List<ParseFailure> listParseFailures() {
    List<ParseFailure> failures = new ArrayList<>();
    for (NodeSnapshot node : nodes) {
      for (ParseFailure failure :
          getItems(Objects.requireNonNull(node.traffic()), MonitorCaptureStats::unreadable)) {
        failures.add(
            new ParseFailure(
                failure.reason() + ", in " + node.getAddress(),
                failure.count(),
                failure.firstLines()));
      }
    }
    return failures;
  }

  private static <T> List<T> getItems(
      TrafficStats traffic, Function<MonitorCaptureStats, List<T>> getter) {
    return traffic.capture() == null ? List.of() : getter.apply(traffic.capture());
  }
}
