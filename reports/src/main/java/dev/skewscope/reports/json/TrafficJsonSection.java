package dev.skewscope.reports.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ReplySummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.ReplyTotals;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The {@code traffic} object of {@code report.json}. */
record TrafficJsonSection(
    long commands,
    long unparsedLines,
    double opsPerSecond,
    List<RowWithReplies<TrafficSummary.KeyRow>> topKeys,
    List<RowWithReplies<TrafficSummary.PatternRow>> topPatterns,
    List<TrafficSummary.TagRow> topTags,
    List<RowWithLatency> topCommands,
    List<RowWithReplies<TrafficSummary.ClientRow>> topClients,
    List<TrafficSummary.ChannelRow> topChannels,
    List<TrafficSummary.SlotRow> topSlots,
    List<PacketCaptureStats.ErrorCount> errors,
    @Nullable MonitorCaptureStats capture) {
  /** The fields of {@code replies} are absent unless the traffic is from a packet capture. */
  record RowWithReplies<T>(@JsonUnwrapped T row, @JsonUnwrapped @Nullable ReplyTotals replies) {}

  record RowWithLatency(
      @JsonUnwrapped RowWithReplies<TrafficSummary.CommandRow> row,
      @JsonInclude(JsonInclude.Include.NON_NULL) ReplySummary.@Nullable Latency latencyMicros) {}

  static @Nullable TrafficJsonSection of(DeploymentModel model) {
    TrafficSummary summary = model.traffic();
    var replies = new ReplySummary(model);
    return summary == null
        ? null
        : new TrafficJsonSection(
            summary.commands(),
            summary.unparsedLines(),
            summary.opsPerSecond(),
            addReplies(
                summary.topKeys(),
                row -> replies.getByKey().get(new KeyId(row.database(), row.key()))),
            addReplies(summary.topPatterns(), row -> replies.getByPattern().get(row.pattern())),
            ReportJson.truncateRows(summary.topTags()),
            addReplies(summary.topCommands(), row -> replies.getByCommand().get(row.command()))
                .stream()
                .map(row -> new RowWithLatency(row, replies.findLatency(row.row().command())))
                .toList(),
            addReplies(summary.topClients(), row -> replies.getByClient().get(row.client())),
            ReportJson.truncateRows(summary.topChannels()),
            ReportJson.truncateRows(
                summary.slots().stream()
                    .sorted(Comparator.comparingLong(TrafficSummary.SlotRow::count).reversed())
                    .toList()),
            ReportJson.truncateRows(replies.getErrors()),
            CaptureSummary.of(model.snapshot()).mergeLogStats());
  }

  private static <T> List<RowWithReplies<T>> addReplies(
      List<T> rows, Function<T, @Nullable ReplyTotals> findReplies) {
    return ReportJson.truncateRows(rows).stream()
        .map(row -> new RowWithReplies<>(row, findReplies.apply(row)))
        .toList();
  }
}
