package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats.ErrorCount;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The replies of a packet capture, summed over the nodes. It is empty for other sources. */
public final class ReplySummary {
  /** From a request's last byte to its reply's last byte, where they were captured. */
  public record Latency(long p50, long p99, long max) {}

  private final Map<KeyId, ReplyTotals> byKey = new LinkedHashMap<>();
  private final Map<String, ReplyTotals> byPattern = new LinkedHashMap<>();
  private final Map<String, ReplyTotals> byClient = new LinkedHashMap<>();
  private final Map<String, ReplyTotals> byCommand = new LinkedHashMap<>();
  private final Map<String, NavigableMap<Long, Long>> latencyCounts = new HashMap<>();
  private final Map<String, Long> maxLatencies = new HashMap<>();
  private final Map<List<String>, Long> errorCounts = new LinkedHashMap<>();

  public ReplySummary(DeploymentModel model) {
    for (TrafficStats traffic : CaptureSummary.of(model.snapshot()).getTraffic()) {
      for (TrafficStats.Key row : traffic.keys().keys()) {
        if (row.replies() != null) {
          byKey.merge(
              new KeyId(row.key().database(), row.key().name()), row.replies(), ReplyTotals::plus);
        }
      }
      PacketCaptureStats packets = traffic.packets();
      if (packets != null) {
        for (PacketCaptureStats.ShapeReplies row : packets.shapes()) {
          byPattern.merge(
              model.patterns().getPattern(row.shape()), row.totals(), ReplyTotals::plus);
        }
        packets
            .clients()
            .forEach(row -> byClient.merge(row.client(), row.totals(), ReplyTotals::plus));
        packets.commands().forEach(this::addCommand);
        packets
            .errors()
            .forEach(row ->
                errorCounts.merge(List.of(row.code(), row.command()), row.count(), Long::sum));
      }
    }
  }

  public Map<KeyId, ReplyTotals> getByKey() {
    return byKey;
  }

  public Map<String, ReplyTotals> getByPattern() {
    return byPattern;
  }

  public Map<String, ReplyTotals> getByClient() {
    return byClient;
  }

  public Map<String, ReplyTotals> getByCommand() {
    return byCommand;
  }

  /** Most frequent first. */
  public List<ErrorCount> getErrors() {
    return errorCounts.entrySet().stream()
        .map(row -> new ErrorCount(row.getKey().getFirst(), row.getKey().getLast(), row.getValue()))
        .sorted(Comparator.comparingLong(ErrorCount::count).reversed())
        .toList();
  }

  /** Null if {@code command} had no paired reply outside a transaction. */
  public @Nullable Latency findLatency(String command) {
    NavigableMap<Long, Long> counts = latencyCounts.get(command);
    if (counts == null || counts.isEmpty()) {
      return null;
    }
    long max = maxLatencies.getOrDefault(command, 0L);
    return new Latency(
        Math.min(max, findPercentile(counts, 50)), Math.min(max, findPercentile(counts, 99)), max);
  }

  private void addCommand(PacketCaptureStats.CommandReplies row) {
    byCommand.merge(row.command(), row.totals(), ReplyTotals::plus);
    maxLatencies.merge(row.command(), row.maxLatencyMicros(), Math::max);
    NavigableMap<Long, Long> counts =
        latencyCounts.computeIfAbsent(row.command(), _ -> new TreeMap<>());
    row.latencyMicros().forEach(bucket -> counts.merge(bucket.from(), bucket.count(), Long::sum));
  }

  private static long findPercentile(NavigableMap<Long, Long> counts, int percent) {
    double remaining =
        counts.values().stream().mapToDouble(Long::doubleValue).sum() * percent / 100;
    for (Map.Entry<Long, Long> bucket : counts.entrySet()) {
      remaining -= bucket.getValue();
      if (remaining <= 0) {
        return bucket.getKey();
      }
    }
    return counts.lastKey();
  }
}
