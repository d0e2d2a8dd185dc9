package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.Connection;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.RespReader;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.ClusterView;
import dev.skewscope.model.snapshot.CounterDeltas.SlotStat;
import dev.skewscope.model.snapshot.SlotRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a primary's per-slot statistics, without a scan or MONITOR. */
public final class SlotStatsReader {
  /** Keeps each reply to a fraction of a millisecond of the server's time. */
  private static final int SLOTS_PER_REQUEST = 512;

  private SlotStatsReader() {}

  /** CLUSTER SLOT-STATS came with Valkey 8.0 and Redis 8.2. */
  static boolean mayBeSupported(InfoReply info) {
    return info.getVersion().isValkey() || !info.getVersion().isBefore(8, 2);
  }

  /** Returns the size of each slot that holds keys, or null if the server does not track it. */
  public static @Nullable List<ClusterView.SlotSize> readSizes(
      Connection connection, InfoReply info) {
    Map<Integer, Map<String, Long>> rows =
        mayBeSupported(info) ? readRows(connection, "memory-bytes") : null;
    return rows == null
        ? null
        : rows.entrySet().stream()
            .map(row ->
                new ClusterView.SlotSize(
                    row.getKey(),
                    row.getValue().getOrDefault("key-count", 0L),
                    row.getValue().getOrDefault("memory-bytes", 0L)))
            .filter(size -> size.keys() > 0)
            .toList();
  }

  /** Returns cumulative counters by slot; empty if the server does not track them. */
  static Map<Integer, SlotStat> readCounters(Connection connection) {
    Map<Integer, SlotStat> stats = new TreeMap<>();
    Objects.requireNonNullElse(
            readRows(connection, "cpu-usec"), Map.<Integer, Map<String, Long>>of())
        .forEach((slot, metrics) ->
            stats.put(
                slot,
                new SlotStat(
                    slot,
                    metrics.getOrDefault("key-count", 0L),
                    metrics.getOrDefault("cpu-usec", 0L),
                    metrics.getOrDefault("network-bytes-in", 0L),
                    metrics.getOrDefault("network-bytes-out", 0L))));
    return Collections.unmodifiableMap(stats);
  }

  /**
   * Returns the metrics of each owned slot, or null at the first without {@code requiredMetric}.
   */
  private static @Nullable Map<Integer, Map<String, Long>> readRows(
      Connection connection, String requiredMetric) {
    Map<Integer, Map<String, Long>> rows = new TreeMap<>();
    for (int firstSlot = 0; firstSlot < HashSlots.COUNT; firstSlot += SLOTS_PER_REQUEST) {
      String lastSlot = Integer.toString(firstSlot + SLOTS_PER_REQUEST - 1);
      RespValue reply =
          connection.call(
              AllowedCommand.CLUSTER_SLOT_STATS,
              "SLOTSRANGE",
              Integer.toString(firstSlot),
              lastSlot);
      for (RespValue row : reply.asList()) {
        Map<String, Long> metrics = new HashMap<>();
        row.get(1)
            .asMap()
            .forEach((name, value) -> {
              if (value.getType() == RespReader.RespType.INTEGER) {
                metrics.put(name, Math.max(0, value.asLong()));
              }
            });
        if (!metrics.containsKey(requiredMetric)) {
          return null;
        }
        rows.put(Math.floorMod(row.get(0).asLong(), HashSlots.COUNT), metrics);
      }
    }
    return rows;
  }

  static List<SlotStat> computeDeltas(Map<Integer, SlotStat> before, Map<Integer, SlotStat> after) {
    return after.values().stream()
        .map(current -> {
          SlotStat previous = before.getOrDefault(current.slot(), current);
          return new SlotStat(
              current.slot(),
              current.keys(),
              Math.max(0, current.cpuMicros() - previous.cpuMicros()),
              Math.max(0, current.netInBytes() - previous.netInBytes()),
              Math.max(0, current.netOutBytes() - previous.netOutBytes()));
        })
        .filter(stat -> stat.keys() + stat.cpuMicros() + stat.netInBytes() > 0)
        .toList();
  }

  static List<SlotStat> readKeyCounts(Connection connection, List<SlotRange> ownedRanges) {
    int[] slots = ownedRanges.stream().flatMapToInt(SlotRange::stream).toArray();
    List<SlotStat> counts = new ArrayList<>();
    for (int from = 0; from < slots.length; from += SLOTS_PER_REQUEST) {
      int[] batchSlots =
          Arrays.copyOfRange(slots, from, Math.min(slots.length, from + SLOTS_PER_REQUEST));
      CommandBatch batch = new CommandBatch();
      IntStream.of(batchSlots)
          .forEach(slot -> batch.add(AllowedCommand.CLUSTER_COUNTKEYSINSLOT, "" + slot));
      connection.send(batch);
      List<RespValue> replies =
          Stream.generate(connection.getReplyReader()::read).limit(batchSlots.length).toList();
      for (int index = 0; index < batchSlots.length; index++) {
        long keyCount = replies.get(index).orThrow(AllowedCommand.CLUSTER_COUNTKEYSINSLOT).asLong();
        if (keyCount > 0) {
          counts.add(new SlotStat(batchSlots[index], keyCount, 0, 0, 0));
        }
      }
    }
    return counts;
  }
}
