package dev.skewscope.reports.text;

import dev.skewscope.analyzer.attribution.ShardKeyLoad;
import dev.skewscope.analyzer.attribution.ShardTraffic;
import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.rules.FindingText;
import dev.skewscope.analyzer.rules.MonitorAlternatives;
import dev.skewscope.analyzer.watch.NodeChangeDetector;
import dev.skewscope.analyzer.watch.NodeCondition;
import dev.skewscope.analyzer.watch.WatchState;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One frame of the live view. The caller clips each line to the terminal's width.
 *
 * @param metric what the sparklines show
 */
public record WatchScreen(
    WatchState state, NodeReading.Metric metric, String selectedAddress, TerminalStyle style) {
  private static final int MIN_TABLE_ROWS = 3;
  private static final int MAX_CONDITIONS = 3;
  private static final int MAX_EVENTS = 5;
  private static final int MAX_HOT_KEYS = 8;

  /** The status line, the table's header and the help line. */
  private static final int FIXED_LINE_COUNT = 3;

  /** Renders exactly {@code height} lines. The table scrolls to keep the selected node visible. */
  public List<String> render(int height) {
    var table = new WatchNodeTable(state, metric);
    List<NodeSnapshot> nodes = table.listNodes();
    int availableLines = Math.max(1, height - FIXED_LINE_COUNT);
    int minTableRows = Math.min(nodes.size(), Math.max(MIN_TABLE_ROWS, availableLines / 3));
    List<String> details =
        renderDetails().limit(Math.max(0, availableLines - minTableRows)).toList();
    int rowCount = Math.min(nodes.size(), availableLines - details.size());
    int selectedIndex =
        nodes.stream().map(NodeSnapshot::getAddress).toList().indexOf(selectedAddress);
    int firstIndex = Math.clamp(selectedIndex - rowCount / 2, 0, nodes.size() - rowCount);

    List<String> lines = new ArrayList<>(List.of(formatStatus()));
    lines.addAll(
        table.render(nodes.subList(firstIndex, firstIndex + rowCount), selectedAddress, style));
    lines.addAll(details);
    lines.addAll(Collections.nCopies(Math.max(0, height - 1 - lines.size()), ""));
    String position =
        rowCount < nodes.size()
            ? "  (%d-%d of %d)".formatted(firstIndex + 1, firstIndex + rowCount, nodes.size())
            : "";
    lines.add(style.formatDim("↑↓ select  Enter sample hot keys  Tab history  q quit" + position));
    return lines.subList(0, Math.min(height, lines.size()));
  }

  private String formatStatus() {
    Snapshot snapshot = state.snapshot();
    return String.join(
        "  ",
        style.formatBold(
            KeyEscaping.abbreviate(KeyEscaping.toPrintable(snapshot.getDeploymentName()), 30)),
        NodeChangeDetector.formatNodeCounts(snapshot),
        UnitFormat.formatTimeOfDay(snapshot.provenance().endedAt()),
        state.isSamplingIncident()
            ? style.formatSeverity(Severity.WARNING, "sampling an incident")
            : "");
  }

  private Stream<String> renderDetails() {
    return Stream.of(renderNodeSample(), renderConditions(), renderEvents())
        .filter(block -> !block.isEmpty())
        .flatMap(block -> Stream.concat(Stream.of(""), block.stream()));
  }

  /** The selected node's conditions come first. */
  private List<String> renderConditions() {
    return state.conditions().stream()
        .sorted(
            Comparator.comparing(
                    (NodeCondition condition) -> condition.id().node().equals(selectedAddress))
                .thenComparing(NodeCondition::severity)
                .reversed())
        .limit(MAX_CONDITIONS)
        .flatMap(condition ->
            style.wrapText(condition.id().rule() + ": " + condition.summary(), 0).stream()
                .map(line -> style.formatSeverity(condition.severity(), line)))
        .toList();
  }

  private List<String> renderEvents() {
    return state.events().reversed().stream()
        .limit(MAX_EVENTS)
        .map(event ->
            style.formatDim(UnitFormat.formatTimeOfDay(event.time()).replace(" UTC", ""))
                + " "
                + WatchEventText.formatDescription(event))
        .toList();
  }

  private List<String> renderNodeSample() {
    WatchState.NodeSample sample = state.nodeSample();
    if (sample == null) {
      return List.of();
    }
    String address = KeyEscaping.toPrintable(sample.address());
    DeploymentModel model = sample.model();
    if (model == null) {
      return List.of(style.formatBold("Sampling " + address + "…"));
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        style.formatBold(
            "Hot keys on "
                + address
                + " at "
                + UnitFormat.formatTimeOfDay(model.snapshot().provenance().endedAt())));
    List<HotKeyRow> keys = listHotKeys(model, sample.address()).limit(MAX_HOT_KEYS).toList();
    if (keys.isEmpty()) {
      lines.addAll(style.wrapText(describeEmptySample(model, sample.address()), 2));
      return List.copyOf(lines);
    }
    TextTable table = new TextTable().addRow("key", "ops/s", "share");
    keys.forEach(key ->
        table.addRow(
            KeyEscaping.formatName(key.key(), Math.max(10, style.width() / 3))
                + (key.database() == 0 ? "" : " (db " + key.database() + ")"),
            UnitFormat.formatRate(key.opsPerSecond()),
            UnitFormat.formatNonzeroPercent(key.share())));
    List<String> rows = table.render();
    lines.add(style.formatDim(rows.getFirst() + "  clients"));
    for (int index = 0; index < keys.size(); index++) {
      lines.add(rows.get(index + 1) + "  " + formatClients(keys.get(index).clients()));
    }
    return List.copyOf(lines);
  }

  private record HotKeyRow(
      String key, int database, double opsPerSecond, double share, List<ClientShare> clients) {}

  /** From the traffic sample, or else from the server's own tracking. Busiest first. */
  private static Stream<HotKeyRow> listHotKeys(DeploymentModel model, String address) {
    TrafficSummary traffic = model.traffic();
    if (traffic != null) {
      return traffic.topKeys().stream()
          .map(key ->
              new HotKeyRow(
                  key.key(),
                  key.database(),
                  key.opsPerSecond(),
                  (double) key.count() / traffic.commands(),
                  key.clients()));
    }
    List<NodeSnapshot> nodes =
        model.snapshot().nodes().stream()
            .filter(node -> node.getAddress().equals(address))
            .toList();
    double nodeRate =
        nodes.stream()
            .mapToDouble(
                node -> Objects.requireNonNullElse(ShardMetric.COMMANDS.findValue(node), 0.0))
            .sum();
    return ShardKeyLoad.listLoads(nodes, new ShardTraffic(nodes, model.patterns())).stream()
        .map(load ->
            new HotKeyRow(
                load.key().name(),
                load.key().database(),
                load.commandRate(),
                Math.min(1, load.commandRate() / Math.max(1, nodeRate)),
                load.serverLoads().stream()
                    .map(KeyLoad::clients)
                    .filter(clients -> !clients.isEmpty())
                    .findFirst()
                    .orElse(List.of())))
        .sorted(Comparator.comparingDouble(HotKeyRow::opsPerSecond).reversed());
  }

  private static String describeEmptySample(DeploymentModel model, String address) {
    return model.snapshot().nodes().stream()
        .filter(node -> node.getAddress().equals(address))
        .filter(node -> !node.getServerKeyStats().coversAllKeys())
        .flatMap(node ->
            node.findGap(CollectionGap.Source.MONITOR).stream()
                .map(gap ->
                    "MONITOR did not run: "
                        + gap.reason()
                        + "."
                        + MonitorAlternatives.findAdvice(model.snapshot(), node)
                            .map(advice -> " " + advice)
                            .orElse("")))
        .findFirst()
        .orElse("No hot key in the sample.");
  }

  private static String formatClients(List<ClientShare> clients) {
    return clients.isEmpty() ? "-" : KeyEscaping.toPrintable(FindingText.formatClients(clients));
  }
}
