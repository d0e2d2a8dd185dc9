package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.simulate.IntervalEstimate;
import dev.skewscope.analyzer.simulate.SimulationResult;
import dev.skewscope.analyzer.simulate.SimulationResult.ClusterCompatibility;
import dev.skewscope.analyzer.simulate.SimulationResult.DominantItem;
import dev.skewscope.analyzer.simulate.SimulationResult.Resize;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.analyzer.simulate.SimulationResult.SimulatedNodeLoad;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Badge;
import dev.skewscope.reports.html.view.BarChartView;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.PageHeaderView;
import dev.skewscope.reports.html.view.PageView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.StatListView;
import dev.skewscope.reports.html.view.StatListView.Stat;
import dev.skewscope.reports.html.view.StatusStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The page of a simulation: the scenarios side by side, and then each one by node. */
record SimulationPage(SimulationResult simulation, PageLimits limits) {
  private static final String INTERVAL_CAPTION = " A blue band is a 95% interval.";

  PageView buildPage() {
    List<Panel> summaryPanels = new ArrayList<>();
    summaryPanels.addAll(buildSkewChart("Skew in bytes", Scenario::byteSkew));
    summaryPanels.addAll(buildSkewChart("Skew in keys", Scenario::keySkew));
    summaryPanels.addAll(buildMovedChart("Bytes that must move", Scenario::movedBytes));
    summaryPanels.addAll(buildMovedChart("Keys that must move", Scenario::movedKeys));
    summaryPanels.addAll(buildResizeTable());
    summaryPanels.addAll(buildBasisTable());
    return new PageView(
        "Simulation",
        "keys of " + DisplayFormat.formatTime(simulation.observedAt()),
        buildHeader(),
        List.of(
            new Section("scenarios", "Scenarios", summaryPanels),
            new Section("nodes", "Nodes", buildNodeCharts()),
            new Section("cluster-fit", "Cluster compatibility", buildCompatibilityPanels())));
  }

  private PageHeaderView buildHeader() {
    Long bytes = simulation.bytes();
    return new PageHeaderView(
        StatusStyle.INFO,
        new Badge("What if", StatusStyle.INFO),
        List.of(),
        List.of(),
        simulation.answer(),
        List.of(),
        null,
        new StatListView(
            List.of(
                new Stat(
                    "Keys",
                    UnitFormat.formatCount(simulation.keys()),
                    bytes == null ? "Not sized" : UnitFormat.formatBytes(bytes)),
                new Stat(
                    "Sample",
                    UnitFormat.formatCount(simulation.sampledKeys(), "key"),
                    "Big keys and tags are placed exactly"),
                new Stat(
                    "Placements compared",
                    UnitFormat.formatCount(simulation.scenarios().size()),
                    "The first is the current one"))),
        limits.truncateSentences(simulation.notes()));
  }

  private List<Panel> buildSkewChart(
      String title, Function<Scenario, @Nullable IntervalEstimate> accessor) {
    double scaleMax =
        1.1
            * simulation.scenarios().stream()
                .map(accessor)
                .filter(Objects::nonNull)
                .mapToDouble(IntervalEstimate::high)
                .max()
                .orElse(1);
    return buildBarChart(
        title,
        "The most loaded node's ratio to its even share, which the line marks.",
        simulation.scenarios(),
        accessor,
        (label, skew) ->
            buildRow(
                label,
                skew,
                scaleMax,
                1 / scaleMax,
                skew.formatRatioValue(),
                skew.formatRatioInterval()));
  }

  private List<Panel> buildMovedChart(
      String title, Function<Scenario, @Nullable IntervalEstimate> accessor) {
    return buildBarChart(
        title,
        "The fraction that moves to another node.",
        simulation.scenarios().subList(1, simulation.scenarios().size()),
        accessor,
        (label, movedEstimate) ->
            buildRow(
                label,
                movedEstimate,
                1,
                null,
                UnitFormat.formatPercent(movedEstimate.value()),
                movedEstimate.formatPercentInterval()));
  }

  private static List<Panel> buildBarChart(
      String title,
      String caption,
      List<Scenario> scenarios,
      Function<Scenario, @Nullable IntervalEstimate> accessor,
      BiFunction<Badge, IntervalEstimate, BarChartView.Row> rowBuilder) {
    List<BarChartView.Row> rows = new ArrayList<>();
    boolean isExact = true;
    for (Scenario scenario : scenarios) {
      IntervalEstimate estimate = accessor.apply(scenario);
      if (estimate != null) {
        rows.add(rowBuilder.apply(new Badge(scenario.name(), StatusStyle.PLAIN), estimate));
        isExact &= estimate.isExact();
      }
    }
    return rows.isEmpty()
        ? List.of()
        : List.of(
            new BarChartView(
                title,
                caption + (isExact ? "" : INTERVAL_CAPTION),
                List.of(),
                null,
                rows,
                List.of()));
  }

  private static BarChartView.Row buildRow(
      Badge label,
      IntervalEstimate estimate,
      double scaleMax,
      @Nullable Double evenShare,
      String valueText,
      String intervalText) {
    BarChartView.Interval interval =
        new BarChartView.Interval(estimate.low(), estimate.high()).normalizeTo(scaleMax);

    return new BarChartView.Row(
        label,
        estimate.value() / scaleMax,
        null,
        evenShare,
        null,
        interval,
        valueText,
        estimate.isExact() ? "" : intervalText);
  }

  private List<Panel> buildResizeTable() {
    Function<Scenario, Resize> resize = scenario -> Objects.requireNonNull(scenario.resize());
    return new TableBuilder<>(
            simulation.scenarios().stream().filter(scenario -> scenario.resize() != null).toList(),
            PageLimits.DEFAULT)
        .addColumn("Scenario", scenario -> Cell.ofWord(scenario.name()))
        .addColumn("From nodes", scenario -> Cell.ofCount(resize.apply(scenario).fromNodes()))
        .addColumn(
            "Bytes moved", scenario -> createFractionCell(resize.apply(scenario).movedBytes()))
        .addColumn("Keys moved", scenario -> createFractionCell(resize.apply(scenario).movedKeys()))
        .build(
            "resizes",
            "Resize only, without the scheme change",
            "Ranges in parentheses are 95% intervals.");
  }

  private static Cell createFractionCell(@Nullable IntervalEstimate movedEstimate) {
    return movedEstimate == null
        ? Cell.MISSING
        : Cell.ofNumber(movedEstimate.value(), _ -> movedEstimate.formatPercent());
  }

  private List<Panel> buildBasisTable() {
    return new TableBuilder<>(simulation.scenarios(), PageLimits.DEFAULT)
        .addColumn("Scenario", scenario -> Cell.ofWord(scenario.name()))
        .addColumn("Basis", scenario -> Cell.ofText(describeBasis(scenario)))
        .addColumn("Largest indivisible item", SimulationPage::createDominantItemCell)
        .build("bases", "Basis of each scenario", "No placement can split a key or a hash tag.");
  }

  private static String describeBasis(Scenario scenario) {
    return switch (scenario.basis()) {
      case COUNTED -> "Scan totals";
      case SAMPLE -> "Hashes of the sampled keys";
      case EVEN_HASH -> "Sampled sizes, assuming a uniform hash";
    };
  }

  private static Cell createDominantItemCell(Scenario scenario) {
    DominantItem dominantItem = scenario.limit();
    return dominantItem == null
        ? Cell.MISSING
        : Cell.ofName(dominantItem.tag() ? "{" + dominantItem.name() + "}" : dominantItem.name())
            .withNote(
                UnitFormat.formatBytes(dominantItem.bytes())
                    + ", "
                    + UnitFormat.formatPercent(dominantItem.shareOfNode())
                    + " of a node's even share");
  }

  /** All charts share one scale, so that scenarios are visually comparable. */
  private List<Panel> buildNodeCharts() {
    double minScale =
        simulation.scenarios().stream()
            .flatMap(scenario -> scenario.nodes().stream())
            .mapToDouble(node -> getLoadEstimate(node).high())
            .max()
            .orElse(0);
    return simulation.scenarios().stream()
        .map(scenario -> buildNodeCharts(scenario, minScale))
        .toList();
  }

  private static IntervalEstimate getLoadEstimate(SimulatedNodeLoad node) {
    return Objects.requireNonNullElse(node.bytes(), node.keys());
  }

  private static Panel buildNodeCharts(Scenario scenario, double minScale) {
    List<NodeBarChartBuilder.Entry> entries = new ArrayList<>();
    boolean isExact = true;
    for (SimulatedNodeLoad node : scenario.nodes()) {
      IntervalEstimate load = getLoadEstimate(node);
      isExact &= load.isExact();
      entries.add(
          new NodeBarChartBuilder.Entry(
              new Badge(node.node(), node.added() ? StatusStyle.INFO : StatusStyle.PLAIN),
              load.value(),
              node.evenShare(),
              null,
              new BarChartView.Interval(load.low(), load.high())));
    }
    boolean isAdded = scenario.nodes().stream().anyMatch(SimulatedNodeLoad::added);
    return new NodeBarChartBuilder(
            scenario.byteSkew() == null
                ? new ShardMetricFormat(ShardMetric.KEYS)
                : new ShardMetricFormat(ShardMetric.MEMORY),
            entries)
        .buildChart(
            DisplayFormat.formatName(scenario.name()),
            (isAdded ? "A diamond marks a new node." : "") + (isExact ? "" : INTERVAL_CAPTION),
            minScale);
  }

  private List<Panel> buildCompatibilityPanels() {
    ClusterCompatibility compatibility = simulation.clusterFit();
    List<Panel> panels = new ArrayList<>();
    if (compatibility == null) {
      return panels;
    }
    if (compatibility.commands() == 0) {
      panels.add(
          new EmptyStateView("Traffic was not observed", "Cross-slot commands were not checked."));
    } else if (compatibility.crossSlot().isEmpty()) {
      panels.add(
          new EmptyStateView(
              "No cross-slot commands",
              "None of the "
                  + UnitFormat.formatCount(compatibility.commands(), "command")
                  + " observed would cross slots."));
    }
    panels.addAll(
        new TableBuilder<>(compatibility.crossSlot(), limits)
            .addColumn("Command", call -> Cell.ofWord(call.command()))
            .addColumn("Keys", call -> Cell.ofName(String.join(", ", call.shapes())))
            .addColumn("Count", call -> Cell.ofCount(call.count()))
            .build(
                "cross-slot",
                "Commands that would cross slots",
                "Among "
                    + UnitFormat.formatCount(compatibility.commands(), "command")
                    + " observed. A cluster rejects these unless their keys share a hash tag."));
    panels.addAll(
        new TableBuilder<>(compatibility.otherDatabases(), limits)
            .addColumn("Database", database -> Cell.ofWord(Integer.toString(database.index())))
            .addColumn("Keys", database -> Cell.ofCount(database.keys()))
            .addColumn("Commands", database -> Cell.ofCount(database.commands()))
            .build(
                "databases", "Databases other than 0", "Redis Cluster supports only database 0."));
    return panels;
  }
}
