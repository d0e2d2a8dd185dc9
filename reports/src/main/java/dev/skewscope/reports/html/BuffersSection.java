package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ClientBufferStats.Buffer;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The section on client output buffers during the observation. */
record BuffersSection(Snapshot snapshot, FindingIndex index, PageLimits limits) {
  /** Below this peak, a chart line would show only the noise of replies in transit. */
  private static final long MIN_CHART_BYTES = 64 << 10;

  private record NodeBuffer(String node, Buffer buffer) {}

  Section buildSection() {
    List<NodeBuffer> buffers = new ArrayList<>();
    boolean clientsListed = false;
    for (NodeSnapshot node : snapshot.nodes()) {
      ClientBufferStats clients = node.clients();
      if (clients != null) {
        clientsListed = true;
        clients.buffers().stream()
            .filter(
                buffer -> buffer.peakBytes() > 0 || buffer.kind() == ClientBufferStats.Kind.MONITOR)
            .forEach(buffer -> buffers.add(new NodeBuffer(node.getAddress(), buffer)));
      }
    }
    buffers.sort(Comparator.comparingLong(row -> -row.buffer().peakBytes()));
    List<Panel> panels = new ArrayList<>();
    if (!clientsListed) {
      panels.add(
          new EmptyStateView(
              "Clients were not listed",
              CoverageFacts.formatGapReason(snapshot, CollectionGap.Source.CLIENT_LIST)));
    } else if (buffers.isEmpty()) {
      panels.add(
          new EmptyStateView(
              "No output buffer backlog",
              "CLIENT LIST showed no client with a backlog of output."));
    }
    panels.addAll(
        Charts.createLineChart(
            "Output buffers over the observation",
            "From CLIENT LIST. A line that keeps rising indicates a client that has stopped reading.",
            "elapsed",
            "bytes",
            buffers.stream()
                .filter(row -> row.buffer().peakBytes() >= MIN_CHART_BYTES)
                .map(BuffersSection::toChartLine)));
    panels.addAll(buildTable(buffers));
    return new Section("buffers", "Buffers", panels);
  }

  private static Charts.Line toChartLine(NodeBuffer nodeBuffer) {
    Buffer buffer = nodeBuffer.buffer();
    return new Charts.Line(
        buffer.address() + " (" + buffer.kind().getLabel() + ") on " + nodeBuffer.node(),
        buffer.timeline().stream()
            .map(reading -> List.of(Math.round(reading.second() * 1000), reading.bytes()))
            .toList());
  }

  private List<Panel> buildTable(List<NodeBuffer> buffers) {
    return new TableBuilder<>(buffers, limits)
        .addColumn(
            "Client",
            row ->
                Cell.ofWord(row.buffer().address())
                    .withNote(row.buffer().name())
                    .withBadge(index.getBadge(SubjectKind.CLIENT, row.buffer().address())))
        .addColumn("Kind", row -> Cell.ofWord(row.buffer().kind().getLabel()))
        .addColumn("User", row -> Cell.ofWord(row.buffer().user()))
        .addColumn("Last command", row -> Cell.ofWord(row.buffer().lastCommand()))
        .addColumn(
            "Queued",
            row ->
                Cell.ofBytes(row.buffer().bytes()).withNote(row.buffer().connected() ? "" : "gone"))
        .addColumn("Peak", row -> Cell.ofBytes(row.buffer().peakBytes()))
        .addColumn(
            "Growth",
            row ->
                Cell.ofNumber(
                    row.buffer().bytesPerSecond(),
                    rate ->
                        DisplayFormat.formatSigned(
                            rate, new ShardMetricFormat(ShardMetric.NETWORK)::formatValue)))
        .addColumn("Node", row -> Cell.ofWord(row.node()))
        .build("client-buffers", "Clients with an output buffer backlog", "From CLIENT LIST.");
  }
}
