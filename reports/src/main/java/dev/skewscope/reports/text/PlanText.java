package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.rebalance.RebalanceOptions;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlan.NodeLoad;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan for the terminal: its cost, and each node before and after. */
public final class PlanText {
  private static final int MAX_ROWS = 12;

  private PlanText() {}

  public static String render(RebalancePlan plan, TerminalStyle style) {
    List<String> lines = new ArrayList<>();
    String maxLoadText =
        "The most loaded node has "
            + UnitFormat.formatCount(100 * plan.heaviestBefore())
            + "% of its even share of "
            + plan.by().getLabel();
    if (plan.moves().isEmpty()) {
      lines.add(style.formatBold("Nothing to move."));
      lines.addAll(style.wrapText(maxLoadText + ".", 0));
    } else {
      lines.add(
          style.formatBold(
              "Move "
                  + UnitFormat.formatCount(plan.moves().size(), "slot")
                  + ": "
                  + UnitFormat.formatBytes(plan.movedBytes())
                  + " in "
                  + UnitFormat.formatCount(plan.movedKeys(), "key")
                  + "."));
      lines.addAll(
          style.wrapText(
              maxLoadText
                  + " now, and "
                  + UnitFormat.formatCount(100 * plan.heaviestAfter())
                  + "% afterwards.",
              0));
    }
    lines.add("");
    lines.addAll(formatNodeTable(plan, style));
    for (String warning : plan.limits()) {
      lines.add("");
      lines.addAll(style.wrapText(warning, 0));
    }
    return String.join("\n", lines) + "\n";
  }

  private static List<String> formatNodeTable(RebalancePlan plan, TerminalStyle style) {
    ShardMetric trafficMetric = RebalanceOptions.getTrafficMetric(plan.by());
    boolean hasTraffic = plan.before().getFirst().findLoad(trafficMetric) != null;
    TextTable table =
        new TextTable()
            .addRow(
                Stream.of("node", "slots", "key bytes", hasTraffic ? trafficMetric.getLabel() : "")
                    .map(style::formatDim)
                    .toList());
    IntStream.range(0, plan.before().size())
        .boxed()
        .sorted(
            Comparator.comparingLong(index ->
                -Math.abs(
                    plan.predicted().get(index).keyBytes() - plan.before().get(index).keyBytes())))
        .limit(MAX_ROWS)
        .sorted()
        .forEach(index -> {
          Function<Function<NodeLoad, String>, String> change =
              formatter ->
                  formatChange(
                      formatter.apply(plan.before().get(index)),
                      formatter.apply(plan.predicted().get(index)));
          table.addRow(
              KeyEscaping.toPrintable(plan.before().get(index).address()),
              change.apply(node -> UnitFormat.formatCount(node.slots())),
              change.apply(node -> UnitFormat.formatBytes(node.keyBytes())),
              change.apply(node ->
                  Optional.ofNullable(node.findLoad(trafficMetric))
                      .map(trafficMetric.getUnit()::format)
                      .orElse("")));
        });
    List<String> lines = new ArrayList<>(table.render());
    if (plan.before().size() > MAX_ROWS) {
      lines.add(
          style.formatDim(
              "  and " + (plan.before().size() - MAX_ROWS) + " more, which change less"));
    }
    return lines;
  }

  private static String formatChange(String before, String after) {
    return before.equals(after) ? before : before + " → " + after;
  }
}
