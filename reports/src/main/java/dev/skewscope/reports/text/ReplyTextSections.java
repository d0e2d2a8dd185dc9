package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.ReplySummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.model.text.UnitFormat;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The sections of the text report that only a packet capture has. */
record ReplyTextSections(ReplySummary replies, UnaryOperator<String> nameShortener) {
  /** Returns each section's rows by its title. */
  Map<String, Stream<List<String>>> buildSections(TrafficSummary traffic) {
    Map<String, Stream<List<String>>> sections = new LinkedHashMap<>();
    sections.put(
        "Latency (microsecs)", traffic.topCommands().stream().flatMap(this::formatLatency));
    sections.put(
        "Replies by Key",
        formatRows(
            replies.getByKey(),
            key -> MonitorTextReport.formatKeyLabel(key.name(), key.database())));
    sections.put("Replies by Pattern", formatRows(replies.getByPattern(), name -> name));
    sections.put("Replies by Client", formatRows(replies.getByClient(), name -> name));
    sections.put(
        "Errors and Redirects",
        replies.getErrors().stream()
            .map(row ->
                List.of(row.code() + " to " + row.command(), UnitFormat.formatCount(row.count()))));
    return sections;
  }

  private Stream<List<String>> formatLatency(TrafficSummary.CommandRow row) {
    return Stream.ofNullable(replies.findLatency(row.command()))
        .map(latency ->
            List.of(
                row.command(),
                "p50 " + UnitFormat.formatCount(latency.p50()),
                "p99 " + UnitFormat.formatCount(latency.p99()),
                "max " + UnitFormat.formatCount(latency.max())));
  }

  private <K> Stream<List<String>> formatRows(
      Map<K, ReplyTotals> rows, Function<K, String> formatName) {
    return rows.entrySet().stream()
        .filter(row -> row.getValue().replies() > 0)
        .sorted(Map.Entry.comparingByValue(Comparator.comparingLong(row -> -row.replyBytes())))
        .map(row ->
            List.of(
                nameShortener.apply(formatName.apply(row.getKey())),
                UnitFormat.formatBytes((double) row.getValue().replyBytes()),
                formatCount(row.getValue().misses(), " missed"),
                formatCount(row.getValue().errors(), " failed"),
                formatCount(row.getValue().redirects(), " redirected")));
  }

  private static String formatCount(long count, String suffix) {
    return count == 0 ? "" : UnitFormat.formatCount(count) + suffix;
  }
}
