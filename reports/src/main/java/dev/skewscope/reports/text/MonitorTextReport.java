package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.CaptureSummary;
import dev.skewscope.analyzer.deployment.CaptureSummary.CountRow;
import dev.skewscope.analyzer.deployment.ReplySummary;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The text report of a MONITOR log or a packet capture: redis-faina's sections with their original
 * titles, additional sections, then the findings.
 */
public final class MonitorTextReport {
  private static final int UNDERLINE_WIDTH = 40;
  private static final int NUMERIC_COLUMNS_WIDTH = 34;

  private final List<String> lines = new ArrayList<>();
  private final CaptureSummary traffic;
  private final long commandCount;
  private final long accessCount;
  private final MonitorCaptureStats capture;
  private final int maxRows;
  private final TerminalStyle style;
  private boolean approximate;

  private MonitorTextReport(CaptureSummary traffic, int maxRows, TerminalStyle style) {
    this.traffic = traffic;
    this.capture = Objects.requireNonNull(traffic.mergeLogStats());
    commandCount = traffic.computeSum(TrafficStats::commands);
    accessCount = traffic.computeSum(TrafficStats::accesses);
    this.maxRows = maxRows;
    this.style = style;
  }

  /** Renders the report with at most {@code maxRows} rows in a section. */
  public static String render(AnalysisResult report, int maxRows, TerminalStyle style) {
    TrafficSummary summary = Objects.requireNonNull(report.model().traffic());
    var text = new MonitorTextReport(CaptureSummary.of(report.model().snapshot()), maxRows, style);
    text.appendOverallStats(summary);
    text.appendTopCounts();
    if (text.traffic.isPacketCapture()) {
      new ReplyTextSections(new ReplySummary(report.model()), text::truncateToWidth)
          .buildSections(summary)
          .forEach(text::appendSectionIfNotEmpty);
    } else {
      text.appendGapSections();
    }
    text.appendDistributionSections(summary);
    text.appendTitle("Findings");
    if (report.findings().isEmpty()) {
      text.lines.add("None.");
    }
    text.lines.addAll(TextReport.renderFindings(report, style));
    return String.join("\n", text.lines) + "\n";
  }

  /** {@code 3 lines: cut off (lines 4, 9, 12).} */
  public static String formatUnreadableLines(MonitorCaptureStats.ParseFailure unreadableFailure) {
    List<Long> lineNumbers = unreadableFailure.firstLines();
    return UnitFormat.formatCount((double) unreadableFailure.count(), "line")
        + ": "
        + unreadableFailure.reason()
        + (lineNumbers.size() == 1 ? " (line " : " (lines ")
        + lineNumbers.stream().map(String::valueOf).collect(Collectors.joining(", "))
        + (unreadableFailure.count() > lineNumbers.size() ? ", …)." : ").");
  }

  private void appendOverallStats(TrafficSummary summary) {
    double seconds = traffic.getSeconds();
    long distinctKeys = traffic.computeSum(TrafficStats::distinctKeys);
    TextTable table = new TextTable();
    if (traffic.isPacketCapture()) {
      table.addRow("Commands", UnitFormat.formatCount(commandCount));
    } else {
      table
          .addRow("Lines Processed", UnitFormat.formatCount(commandCount))
          .addRow("Lines Unreadable", UnitFormat.formatCount(summary.unparsedLines()));
    }
    table
        .addRow(
            "Commands/Sec",
            seconds > 0 ? String.format(Locale.ROOT, "%,.2f", summary.opsPerSecond()) : "n/a")
        .addRow("Time Covered", UnitFormat.formatSeconds(seconds))
        .addRow("Key Accesses", UnitFormat.formatCount(accessCount))
        .addRow(
            "Distinct Keys",
            (distinctKeys < MonitorCaptureStats.MAX_EXACT_KEYS && traffic.nodes().size() == 1
                    ? ""
                    : "about ")
                + UnitFormat.formatCount(distinctKeys));
    long unknownCount =
        traffic.computeSum(node -> Objects.requireNonNullElse(node.unknownCommands(), 0L));
    if (unknownCount > 0) {
      table.addRow("Unknown Commands", UnitFormat.formatCount(unknownCount));
    }
    appendTitle("Overall Stats");
    lines.addAll(table.render());
    capture
        .unreadable()
        .forEach(
            kind -> lines.addAll(style.wrapText("Excluded " + formatUnreadableLines(kind), 2)));
    lines.add("");
  }

  private void appendTopCounts() {
    if (traffic.nodes().size() > 1) {
      appendSection(
          "Nodes",
          traffic.nodes().stream()
              .map(node ->
                  new CountRow(
                      node.getAddress() + (node.isPrimary() ? "" : " (replica)"),
                      Objects.requireNonNull(node.traffic()).commands(),
                      0))
              .sorted(Comparator.comparingLong(CountRow::count).reversed())
              .map(this::formatCommandRow));
    }
    appendSection(
        "Top Prefixes",
        capture.prefixes().stream()
            .map(row -> formatAccessRow(new CountRow(row.prefix(), row.count(), row.error()))));
    appendSection(
        "Top Keys",
        traffic
            .sumRows(
                node -> node.keys().keys(),
                row ->
                    new CountRow(
                        formatKeyLabel(row.key().name(), row.key().database()),
                        row.getAccessCount(),
                        row.error()))
            .stream()
            .map(this::formatAccessRow));
    appendSection(
        "Top Commands",
        traffic
            .sumRows(TrafficStats::byCommand, row -> new CountRow(row.command(), row.count(), 0))
            .stream()
            .map(this::formatCommandRow));
  }

  private void appendGapSections() {
    appendTitle("Command Time (gaps between commands, microsecs)");
    appendRows(
        capture.gapPercentiles().stream()
            .map(row ->
                List.of(
                    row.percent() == 50 ? "Median" : row.percent() + "%",
                    UnitFormat.formatCount(row.micros()))));
    appendNote(
        "MONITOR has no durations. A gap includes idle time, so it measures a command only on a saturated server.");
    lines.add("");
    appendSection(
        "Heaviest Commands (sum of gaps, microsecs)",
        capture.gapsByCommand().stream()
            .map(row -> List.of(row.command(), UnitFormat.formatCount(row.micros()))));
    appendSection(
        "Slowest Calls (longest gaps, microsecs)",
        capture.longestGaps().stream()
            .map(gap ->
                List.of(
                    truncateToWidth(
                        gap.key() == null ? gap.command() : gap.command() + " " + gap.key()),
                    UnitFormat.formatCount(gap.micros()),
                    "line " + gap.line())));
  }

  private void appendDistributionSections(TrafficSummary summary) {
    appendSection(
        "Top Patterns",
        summary.topPatterns().stream()
            .map(row -> formatAccessRow(new CountRow(row.pattern(), row.count(), 0))));
    appendSectionIfNotEmpty(
        "Top Hash Tags",
        traffic
            .sumRows(
                node -> node.tags().tags(),
                tag -> new CountRow("{" + tag.tag() + "}", tag.getAccessCount(), tag.error()))
            .stream()
            .map(this::formatAccessRow));
    appendSection(
        "Top Slots",
        summary.slots().stream()
            .sorted(Comparator.comparingLong(TrafficSummary.SlotRow::count).reversed())
            .map(row ->
                formatCommandRow(new CountRow(Integer.toString(row.slot()), row.count(), 0))));
    appendSectionIfNotEmpty(
        "Top Clients",
        traffic
            .sumRows(
                TrafficStats::clients,
                row -> new CountRow(row.client(), row.commands(), row.error()))
            .stream()
            .map(this::formatCommandRow));
    appendSectionIfNotEmpty(
        "Top Channels",
        summary.topChannels().stream()
            .map(row -> formatCommandRow(new CountRow(row.channel(), row.count(), 0))));
    List<CountRow> databases =
        traffic.sumRows(
            TrafficStats::databases, row -> new CountRow("db " + row.index(), row.commands(), 0));
    if (databases.stream().anyMatch(row -> !row.name().equals("db 0"))) {
      appendSection("Databases", databases.stream().map(this::formatCommandRow));
    }
    appendSectionIfNotEmpty(
        "Cross-Slot Calls (a cluster would reject these)",
        traffic
            .sumRows(
                TrafficStats::crossSlot,
                row ->
                    new CountRow(
                        row.command() + " " + String.join(" ", row.shapes()), row.count(), 0))
            .stream()
            .map(row -> List.of(truncateToWidth(row.name()), UnitFormat.formatCount(row.count()))));
  }

  private List<String> formatAccessRow(CountRow row) {
    return formatCountRow(row.name(), row.count(), row.error(), accessCount);
  }

  private List<String> formatCommandRow(CountRow row) {
    return formatCountRow(row.name(), row.count(), row.error(), commandCount);
  }

  private List<String> formatCountRow(String name, long count, long error, long total) {
    approximate |= error > 0;
    return List.of(
        name.isEmpty() ? "(empty)" : truncateToWidth(name),
        UnitFormat.formatCount(count),
        String.format(Locale.ROOT, "(%.2f%%)", 100.0 * count / total),
        error == 0 ? "" : "+" + UnitFormat.formatCount(error));
  }

  static String formatKeyLabel(String name, int database) {
    return database == 0 ? name : name + " (db " + database + ")";
  }

  private String truncateToWidth(String name) {
    return KeyEscaping.abbreviate(name, Math.max(24, style.width() - NUMERIC_COLUMNS_WIDTH));
  }

  private void appendSectionIfNotEmpty(String title, Stream<List<String>> rows) {
    List<List<String>> visibleRows = rows.limit(maxRows).toList();
    if (!visibleRows.isEmpty()) {
      appendSection(title, visibleRows.stream());
    }
  }

  private void appendSection(String title, Stream<List<String>> rows) {
    appendTitle(title);
    appendRows(rows.limit(maxRows));
    if (approximate) {
      appendNote("+N: too many names to count each; the true count is at most that much higher.");
      approximate = false;
    }
    lines.add("");
  }

  private void appendTitle(String title) {
    lines.add(style.formatBold(title));
    lines.add(style.formatDim("=".repeat(Math.max(UNDERLINE_WIDTH, title.length()))));
  }

  private void appendRows(Stream<List<String>> rows) {
    TextTable table = new TextTable();
    rows.forEach(table::addRow);
    List<String> renderedLines = table.render();
    lines.addAll(renderedLines.isEmpty() ? List.of("  n/a") : renderedLines);
  }

  private void appendNote(String text) {
    style.wrapText(text, 2).forEach(line -> lines.add(style.formatDim(line)));
  }
}
