package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ReplySummary;
import dev.skewscope.model.snapshot.ReplyTotals;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The section on replies and latencies. It has no panels unless there is a packet capture. */
record ReplySection(ReplySummary replies, PageLimits limits) {
  private static final String CAPTION = "Measured in the packet capture, for the paired replies.";

  static Section buildSection(DeploymentModel model, PageLimits limits) {
    return new ReplySection(new ReplySummary(model), limits).buildSection();
  }

  private Section buildSection() {
    List<Panel> panels = new ArrayList<>();
    panels.addAll(
        createTable(replies.getByCommand(), "Command", name -> name)
            .addColumn("Median", row -> createLatencyCell(row.getKey(), ReplySummary.Latency::p50))
            .addColumn("99th", row -> createLatencyCell(row.getKey(), ReplySummary.Latency::p99))
            .addColumn("Slowest", row -> createLatencyCell(row.getKey(), ReplySummary.Latency::max))
            .build(
                "command-replies",
                "Replies and latency by command",
                "From a request's last byte to its reply's last, where the packets were captured."));
    panels.addAll(
        createTable(
                replies.getByKey(),
                "Key",
                key -> key.name() + (key.database() == 0 ? "" : " (db " + key.database() + ")"))
            .build("key-replies", "Replies by key", CAPTION));
    panels.addAll(
        createTable(replies.getByPattern(), "Pattern", name -> name)
            .build("pattern-replies", "Replies by pattern", CAPTION));
    panels.addAll(
        createTable(replies.getByClient(), "Client", name -> name)
            .build("client-replies", "Replies by client", CAPTION));
    panels.addAll(
        new TableBuilder<>(replies.getErrors(), limits)
            .addColumn("Error", row -> Cell.ofWord(row.code()))
            .addColumn("Command", row -> Cell.ofName(row.command()))
            .addColumn("Count", row -> Cell.ofCount(row.count()))
            .build("errors", "Errors and redirects", CAPTION));
    return new Section("replies", "Replies", panels);
  }

  private <K> TableBuilder<Map.Entry<K, ReplyTotals>> createTable(
      Map<K, ReplyTotals> totals, String title, Function<K, String> formatName) {
    List<Map.Entry<K, ReplyTotals>> rows =
        totals.entrySet().stream()
            .filter(row -> row.getValue().replies() > 0)
            .sorted(Map.Entry.comparingByValue(Comparator.comparingLong(row -> -row.replyBytes())))
            .toList();
    return new TableBuilder<>(rows, limits)
        .addColumn(title, row -> Cell.ofName(formatName.apply(row.getKey())))
        .addColumn("Replies", row -> Cell.ofCount(row.getValue().replies()))
        .addColumn("Bytes", row -> Cell.ofBytes((double) row.getValue().replyBytes()))
        .addColumn("Misses", row -> Cell.ofCount(row.getValue().misses()))
        .addColumn("Errors", row -> Cell.ofCount(row.getValue().errors()))
        .addColumn("Redirects", row -> Cell.ofCount(row.getValue().redirects()));
  }

  private Cell createLatencyCell(String command, ToLongFunction<ReplySummary.Latency> getter) {
    ReplySummary.Latency latency = replies.findLatency(command);
    return latency == null
        ? Cell.MISSING
        : Cell.ofNumber((double) getter.applyAsLong(latency), DisplayFormat::formatMicros);
  }
}
