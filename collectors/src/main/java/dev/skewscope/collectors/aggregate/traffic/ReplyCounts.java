package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.stats.SaturatingMath;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;

/** Replies by command and by client host, with each command's latencies and error codes. */
final class ReplyCounts {
  private static final int CLIENT_CAPACITY = 16_384;
  private static final int MAX_LISTED_CLIENTS = 256;

  /** 16 buckets for each power of two, which keeps the stored histograms small. */
  private static final int SIGNIFICANT_DIGITS = 1;

  private static final class CommandRow {
    private final long[] sums = new long[ReplyColumns.COUNT];
    private final Histogram latencies = new Histogram(SIGNIFICANT_DIGITS);
    private final Map<String, Long> errorsByCode = new TreeMap<>();
    private long maxLatencyMicros;
  }

  private final Map<String, CommandRow> commands = new HashMap<>();
  private final HeavyHitters clients =
      new HeavyHitters(CLIENT_CAPACITY, ReplyColumns.BYTES + 1, ReplyColumns.COUNT);
  private final ReplyColumns amounts = new ReplyColumns();

  void add(CommandEvent event, CommandReply reply) {
    CommandRow command = commands.computeIfAbsent(event.getCommand().name(), _ -> new CommandRow());
    int client = clients.findOrAddEntry(event.getOriginBytes(), 0, event.getClientLength(), 0);
    amounts.setForCommand(event, reply);
    for (int column = 0; column < ReplyColumns.COUNT; column++) {
      long amount = amounts.getAmount(column);
      command.sums[column] = SaturatingMath.add(command.sums[column], amount);
      // The reply of EXEC consists of those of its commands, which the client already has.
      clients.add(client, column, isCountedInParts(event, reply, column) ? 0 : amount);
    }
    if (reply.latencyMicros() >= 0) {
      command.latencies.recordValue(reply.latencyMicros());
      command.maxLatencyMicros = Math.max(command.maxLatencyMicros, reply.latencyMicros());
    }
    if (reply.errorCode() != null) {
      command.errorsByCode.merge(reply.errorCode(), 1L, Long::sum);
    }
  }

  List<PacketCaptureStats.CommandReplies> buildCommandRows() {
    List<PacketCaptureStats.CommandReplies> rows = new ArrayList<>();
    new TreeMap<>(commands)
        .forEach((name, row) ->
            rows.add(
                new PacketCaptureStats.CommandReplies(
                    name,
                    ReplyColumns.buildTotals(column -> row.sums[column]),
                    buildBuckets(row.latencies),
                    row.maxLatencyMicros)));
    return rows;
  }

  List<PacketCaptureStats.ClientReplies> buildClientRows() {
    return Arrays.stream(clients.findTopEntries(ReplyColumns.BYTES, MAX_LISTED_CLIENTS))
        .mapToObj(entry ->
            new PacketCaptureStats.ClientReplies(
                KeyEscaping.escape(clients.getName(entry)),
                ReplyColumns.buildTotals(column -> clients.get(entry, column))))
        .toList();
  }

  List<PacketCaptureStats.ErrorCount> buildErrorRows() {
    List<PacketCaptureStats.ErrorCount> rows = new ArrayList<>();
    new TreeMap<>(commands)
        .forEach((name, row) ->
            row.errorsByCode.forEach(
                (code, count) -> rows.add(new PacketCaptureStats.ErrorCount(code, name, count))));
    return rows;
  }

  private static boolean isCountedInParts(CommandEvent event, CommandReply reply, int column) {
    return column == ReplyColumns.BYTES
        && event.getCommand().role() == CommandId.Role.EXEC
        && reply.kind() == CommandReply.Kind.VALUE;
  }

  private static List<HistogramBucket> buildBuckets(Histogram latencies) {
    List<HistogramBucket> buckets = new ArrayList<>();
    for (HistogramIterationValue bucket : latencies.recordedValues()) {
      buckets.add(
          new HistogramBucket(
              latencies.medianEquivalentValue(bucket.getValueIteratedTo()),
              bucket.getCountAtValueIteratedTo()));
    }
    return buckets;
  }
}
