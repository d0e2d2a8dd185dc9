package dev.skewscope.collectors.live.hotkeys;

import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.SourceInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Computes loads from the differences between readings of a Redis HOTKEYS session, so that what it
 * counted before the observation is excluded.
 */
final class SessionAggregator {
  /** With fewer, the median does not exclude an interval in which the server was preempted. */
  private static final int MIN_INTERVALS = 3;

  private final List<SessionReading> readings = new ArrayList<>();

  /** A reading of another session replaces the earlier ones. One of an ended session is ignored. */
  void addReading(SessionReading reading) {
    if (!readings.isEmpty() && readings.getLast().startMillis() != reading.startMillis()) {
      readings.clear();
    }
    if (readings.isEmpty() || reading.durationMillis() > readings.getLast().durationMillis()) {
      readings.add(reading);
    }
  }

  ServerKeyStats buildStats(CounterDeltas activity) {
    if (readings.size() <= MIN_INTERVALS) {
      return ServerKeyStats.EMPTY;
    }
    SessionReading first = readings.getFirst();
    SessionReading last = readings.getLast();
    double seconds = (last.durationMillis() - first.durationMillis()) / 1e3;
    double byteScale = last.byteScale();
    Map<String, Double> microsByKey = Objects.requireNonNullElse(last.microsByKey(), Map.of());
    Map<String, Double> bytesByKey = Objects.requireNonNullElse(last.bytesByKey(), Map.of());
    // The last list's minimum bounds the total of each key that it omits.
    double maxUnlistedRate =
        Math.min(
                1,
                last.getTimeScale()
                    * findMinimum(microsByKey)
                    / Math.max(1, last.totalMicros() - first.totalMicros()))
            * activity.computeKeyedOpsPerSecond();
    double maxUnlistedByteRate = byteScale * findMinimum(bytesByKey) / seconds;
    Set<String> names = new TreeSet<>(microsByKey.keySet());
    names.addAll(bytesByKey.keySet());
    List<KeyLoad> loads = new ArrayList<>();
    for (String name : names) {
      double byteRate =
          byteScale * computeDelta(first, last, SessionReading::bytesByKey, name) / seconds;
      var load =
          new KeyLoad(
              TrackedKeys.createUnresolvedKey(TrackedKeys.UNKNOWN_DATABASE, name),
              SourceInfo.Kind.HOTKEYS,
              null,
              bytesByKey.containsKey(name) ? byteRate : null,
              null,
              microsByKey.containsKey(name) ? computeTimeShare(name) : null,
              List.of());
      double rate = load.estimateCommandRate(activity);
      if (TrackedKeys.qualifiesByRate(rate, activity)
          || TrackedKeys.qualifiesByBytes(countActiveIntervals(name), byteRate, activity)) {
        loads.add(load);
      } else {
        maxUnlistedRate = Math.max(maxUnlistedRate, rate);
        maxUnlistedByteRate = Math.max(maxUnlistedByteRate, byteRate);
      }
    }
    // A short list's minimum is a disclosed key's own total, so the remainder is a tighter bound.
    double listedRate =
        loads.stream().mapToDouble(load -> load.estimateCommandRate(activity)).sum();
    maxUnlistedRate =
        Math.clamp(activity.computeKeyedOpsPerSecond() - listedRate, 0, maxUnlistedRate);
    double remainingByteRate =
        Objects.requireNonNullElse(activity.getNetworkBytes(), Long.MAX_VALUE) / activity.seconds()
            - loads.stream()
                .mapToDouble(load -> Objects.requireNonNullElse(load.bytesPerSecond(), 0.0))
                .sum();
    maxUnlistedByteRate = Math.clamp(remainingByteRate, 0, maxUnlistedByteRate);
    return new ServerKeyStats(
        loads,
        last.coversAllSlots() && last.microsByKey() != null ? maxUnlistedRate : null,
        last.coversAllSlots() && last.bytesByKey() != null ? maxUnlistedByteRate : null);
  }

  /**
   * The median over the intervals. The server measures elapsed time, so one preemption can give an
   * ordinary key most of a session's total.
   */
  private double computeTimeShare(String name) {
    double[] shares =
        mapIntervals((before, after) ->
            computeDelta(before, after, SessionReading::microsByKey, name)
                / Math.max(1, after.totalMicros() - before.totalMicros()));
    Arrays.sort(shares);
    return Math.min(1, readings.getLast().getTimeScale() * shares[(shares.length - 1) / 2]);
  }

  private long countActiveIntervals(String name) {
    return Arrays.stream(
            mapIntervals(
                (before, after) -> computeDelta(before, after, SessionReading::bytesByKey, name)))
        .filter(bytes -> bytes > 0)
        .count();
  }

  private double[] mapIntervals(ToDoubleBiFunction<SessionReading, SessionReading> mapper) {
    return IntStream.range(1, readings.size())
        .mapToDouble(index -> mapper.applyAsDouble(readings.get(index - 1), readings.get(index)))
        .toArray();
  }

  /** A lower bound: a key that {@code before} does not list had at most that list's minimum. */
  private static double computeDelta(
      SessionReading before,
      SessionReading after,
      Function<SessionReading, @Nullable Map<String, Double>> getList,
      String name) {
    Map<String, Double> earlier = getList.apply(before);
    Map<String, Double> later = getList.apply(after);
    return earlier == null || later == null
        ? 0
        : Math.max(
            0, later.getOrDefault(name, 0.0) - earlier.getOrDefault(name, findMinimum(earlier)));
  }

  private static double findMinimum(Map<String, Double> values) {
    return values.values().stream().min(Double::compare).orElse(0.0);
  }
}
