package dev.skewscope.analyzer.trends;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.NodeSummary;
import dev.skewscope.analyzer.trends.RunMetrics.SubjectSize;
import dev.skewscope.analyzer.trends.RunMetrics.TopList;
import dev.skewscope.analyzer.trends.Trends.Point;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.snapshot.NodeIdentity;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.jspecify.annotations.Nullable;

/** Computes trends from the metrics of earlier runs and the current one. */
public final class TrendCalculator {
  private static final int MAX_SERIES = 20;
  private static final double MILLIS_PER_DAY = 86_400_000;

  /** Growth below either minimum is treated as allocator noise, and gives no forecast. */
  private static final double MIN_GROWTH_FRACTION = 0.01;

  private static final long MIN_GROWTH_BYTES = 1 << 20;

  private static final Comparator<Series> FASTEST_FIRST =
      Comparator.comparingDouble(Series::bytesPerDay)
          .thenComparingLong(Series::bytesChange)
          .reversed()
          .thenComparing(Series::subject);

  /** A point of a shard's series, with the placement of keys at that time. */
  private record NodePoint(Point point, NodeFingerprint primary, int shardCount) {
    boolean hasSamePlacement(NodePoint other) {
      return primary.hasSameSlots(other.primary)
          && (primary.anchorSlot() != null || shardCount == other.shardCount);
    }
  }

  private TrendCalculator() {}

  /** Ignores runs that are not earlier than this one, and runs on another deployment. */
  public static Trends computeFromHistory(List<RunMetrics> history, DeploymentModel model) {
    ShardMatcher shardMatcher = new ShardMatcher(model.snapshot());
    Map<Instant, RunMetrics> earlierRuns = new TreeMap<>();
    history.stream()
        .filter(run -> run.at().isBefore(model.snapshot().provenance().startedAt()))
        .filter(run -> !shardMatcher.matchShards(run.seats()).isEmpty())
        .forEach(run -> earlierRuns.put(run.at(), run));
    return computeTrends(new ArrayList<>(earlierRuns.values()), model);
  }

  public static Trends computeBetween(RunMetrics before, DeploymentModel after) {
    return computeTrends(new ArrayList<>(List.of(before)), after);
  }

  private static Trends computeTrends(List<RunMetrics> runs, DeploymentModel model) {
    RunMetrics current = RunMetrics.of(model);
    runs.add(current);
    List<RunMetrics> sameRedactionRuns =
        runs.stream()
            .filter(run -> Objects.equals(run.redactionId(), current.redactionId()))
            .toList();
    return new Trends(
        runs.getFirst().at(),
        current.at(),
        runs.size(),
        computeNodeSeries(runs, model),
        computeLargestChanges(sameRedactionRuns, RunMetrics::patterns),
        computeLargestChanges(sameRedactionRuns, RunMetrics::tags),
        computeLargestChanges(sameRedactionRuns, RunMetrics::keys));
  }

  private static List<Series> computeNodeSeries(List<RunMetrics> runs, DeploymentModel model) {
    ShardMatcher shardMatcher = new ShardMatcher(model.snapshot());
    Map<String, List<NodePoint>> points = new HashMap<>();
    for (RunMetrics run : runs) {
      Map<String, String> shards = shardMatcher.matchShards(run.seats());
      List<NodeFingerprint> primaries =
          run.seats().stream().filter(node -> node.role() == NodeIdentity.Role.PRIMARY).toList();
      for (NodeFingerprint primary : primaries) {
        SubjectSize size = run.nodes().get(primary.address());
        if (size != null) {
          points
              .computeIfAbsent(shards.getOrDefault(primary.address(), ""), _ -> new ArrayList<>())
              .add(new NodePoint(createPoint(run, size), primary, primaries.size()));
        }
      }
    }
    List<Series> series = new ArrayList<>();
    for (NodeSummary node : model.getPrimaries()) {
      List<NodePoint> nodePoints = points.getOrDefault(node.address(), List.of());
      if (nodePoints.size() > 1) {
        series.add(
            createSeries(node.address(), splitAtResharding(nodePoints), node.maxMemoryBytes()));
      }
    }
    series.sort(FASTEST_FIRST);
    return series;
  }

  /** Keys that moved with their slots are not growth, so no slope spans two segments. */
  private static List<List<Point>> splitAtResharding(List<NodePoint> points) {
    List<List<Point>> segments = new ArrayList<>();
    for (int index = 0; index < points.size(); index++) {
      if (index == 0 || !points.get(index).hasSamePlacement(points.get(index - 1))) {
        segments.add(new ArrayList<>());
      }
      segments.getLast().add(points.get(index).point());
    }
    return segments;
  }

  private static List<Series> computeLargestChanges(
      List<RunMetrics> runs, Function<RunMetrics, @Nullable TopList> getTopList) {
    Map<String, Long> peaks = new HashMap<>();
    runs.stream()
        .map(getTopList)
        .filter(Objects::nonNull)
        .forEach(topList ->
            topList.amounts().forEach((name, size) -> peaks.merge(name, size.bytes(), Math::max)));
    List<Series> changedSeries = new ArrayList<>();
    peaks.forEach((subject, peak) -> {
      List<Point> points = collectPoints(runs, getTopList, subject, peak);
      if (points.size() > 1 && getBytesChange(points) != 0) {
        changedSeries.add(createSeries(subject, List.of(points), null));
      }
    });
    return changedSeries.stream()
        .sorted(
            Comparator.comparingLong((Series series) -> -Math.abs(series.bytesChange()))
                .thenComparing(Series::subject))
        .limit(MAX_SERIES)
        .sorted(FASTEST_FIRST)
        .toList();
  }

  /**
   * A subject that a run did not list counts as 0 only if the bound on unlisted sizes is at most
   * 10% of {@code peak}.
   */
  private static List<Point> collectPoints(
      List<RunMetrics> runs,
      Function<RunMetrics, @Nullable TopList> getTopList,
      String subject,
      long peak) {
    List<Point> points = new ArrayList<>();
    for (RunMetrics run : runs) {
      TopList topList = getTopList.apply(run);
      if (topList != null
          && (topList.amounts().containsKey(subject) || topList.bytesFloor() <= peak / 10)) {
        points.add(
            createPoint(run, topList.amounts().getOrDefault(subject, new SubjectSize(0, 0))));
      }
    }
    return points;
  }

  private static Point createPoint(RunMetrics run, SubjectSize size) {
    return new Point(run.at(), size.bytes(), size.keys());
  }

  private static long getBytesChange(List<Point> points) {
    return points.getLast().bytes() - points.getFirst().bytes();
  }

  private static Series createSeries(
      String subject, List<List<Point>> segments, @Nullable Long maxMemory) {
    List<Point> points = segments.stream().flatMap(List::stream).toList();
    Point last = points.getLast();
    double bytesPerDay = computeBytesPerDay(segments);
    double growthBytes =
        bytesPerDay
            * segments.stream()
                .mapToDouble(segment -> getDaysBetween(segment.getFirst(), segment.getLast()))
                .sum();
    Double daysToMaxMemory =
        maxMemory != null
                && growthBytes >= Math.max(MIN_GROWTH_BYTES, MIN_GROWTH_FRACTION * last.bytes())
            ? Double.valueOf(Math.max(0, maxMemory - last.bytes()) / bytesPerDay)
            : null;
    return new Series(
        subject, points, getBytesChange(points), bytesPerDay, daysToMaxMemory, segments.size() > 1);
  }

  /**
   * The median of all pairwise slopes (Theil-Sen), which is robust to an outlier such as a full
   * buffer.
   */
  private static double computeBytesPerDay(List<List<Point>> segments) {
    DoubleStream.Builder slopes = DoubleStream.builder();
    for (List<Point> points : segments) {
      for (int laterIndex = 1; laterIndex < points.size(); laterIndex++) {
        Point to = points.get(laterIndex);
        for (Point from : points.subList(0, laterIndex)) {
          if (getDaysBetween(from, to) > 0) {
            slopes.add((to.bytes() - from.bytes()) / getDaysBetween(from, to));
          }
        }
      }
    }
    double[] slopeValues = slopes.build().toArray();
    return slopeValues.length == 0 ? 0 : new Median().evaluate(slopeValues);
  }

  private static double getDaysBetween(Point from, Point to) {
    return Duration.between(from.at(), to.at()).toMillis() / MILLIS_PER_DAY;
  }
}
