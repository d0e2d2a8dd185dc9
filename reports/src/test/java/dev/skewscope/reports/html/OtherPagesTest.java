package dev.skewscope.reports.html;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.START;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.rebalance.RebalanceOptions;
import dev.skewscope.analyzer.rebalance.RebalancePlan;
import dev.skewscope.analyzer.rebalance.RebalancePlanner;
import dev.skewscope.analyzer.simulate.IntervalEstimate;
import dev.skewscope.analyzer.simulate.SimulationResult;
import dev.skewscope.analyzer.simulate.SimulationResult.Scenario;
import dev.skewscope.analyzer.trends.Trends;
import dev.skewscope.analyzer.trends.Trends.Point;
import dev.skewscope.analyzer.trends.Trends.Series;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.snapshot.SourceInfo;
import dev.skewscope.model.snapshot.TrafficStats;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;

/** The pages of monitor, diff, plan and simulate, and an audit's history. */
class OtherPagesTest {
  @Test
  void capturePageOmitsNodesAndLabelsTimesAsGaps() {
    var capture =
        new MonitorCaptureStats(
            List.of(new MonitorCaptureStats.Prefix("session", 900, 0)),
            List.of(
                new MonitorCaptureStats.Percentile(50, 120),
                new MonitorCaptureStats.Percentile(99, 4500)),
            List.of(new MonitorCaptureStats.CommandGaps("GET", 2_000_000)),
            List.of(new MonitorCaptureStats.LongGap(31_000, "PING", null, 1234)),
            List.of(new MonitorCaptureStats.ParseFailure("cut off", 2, List.of(7L, 90L))));
    Document page =
        TestPages.renderPage(
            SnapshotBuilder.newCapture()
                .addDefaultTraffic()
                .configureNode(
                    0, builder -> builder.addTransform(node -> attachCapture(capture, node))));

    assertThat(page.select("#nodes, #keys, #buffers")).isEmpty();
    assertThat(page.select("#timing .stat-list .value").eachText())
        .containsExactly("120 µs", "4.5 ms");
    assertThat(TestPages.getRowTexts(page, "Slowest calls")).containsExactly("PING 31 ms 1234");
    assertThat(TestPages.findPanel(page, "Slowest calls").text()).contains("gaps between commands");
    assertThat(TestPages.getRowTexts(page, "Lines that could not be read"))
        .containsExactly("cut off 2 7, 90");
    assertThat(page.select(".coverage").text()).contains("2 unreadable");
  }

  private static NodeSnapshot attachCapture(MonitorCaptureStats capture, NodeSnapshot node) {
    TrafficStats original = node.traffic();
    var traffic =
        new TrafficStats(
            original.commands(),
            2,
            original.seconds(),
            original.windows(),
            original.accesses(),
            original.distinctKeys(),
            original.byCommand(),
            original.databases(),
            original.slots(),
            original.keys(),
            original.tags(),
            original.shapes(),
            original.clients(),
            original.riskyCalls(),
            original.crossSlot(),
            0L,
            capture,
            null,
            null);
    return node.withTraffic(traffic, SourceInfo.MONITOR_LOG);
  }

  @Test
  void diffPageShowsLargestGrowthAndNoVerdict() {
    AnalysisResult report = createResultWithGrowth(2);
    Document page = TestPages.renderAndValidate(out -> HtmlReport.writeDiff(report, out));

    assertThat(page.select("h1").text())
        .isEqualTo(getPrimaryAddress(0) + " grew by 10 MiB in 24 h.");
    assertThat(page.select(".verdict").text()).isEqualTo("Diff");
    assertThat(TestPages.getRowTexts(page, "Memory by node"))
        .containsExactly(getPrimaryAddress(0) + " 110 MiB +10 MiB");
    assertThat(page.select(".coverage").text()).contains("In 12 days at this rate");
  }

  @Test
  void rendersHistoryAsLineChartAndTable() {
    Document page = TestPages.renderPage(createResultWithGrowth(5));

    assertThat(page.select("#trends [data-chart=lines]")).hasSize(1);
    assertThat(TestPages.getRowTexts(page, "Growth by node"))
        .singleElement()
        .asString()
        .contains("140 MiB +40 MiB +10 MiB", "12 days");
  }

  private static AnalysisResult createResultWithGrowth(int runCount) {
    List<Point> points =
        IntStream.range(0, runCount)
            .mapToObj(
                day -> new Point(START.plus(Duration.ofDays(day)), (100 + 10 * day) * MIB, 1000))
            .toList();
    var node =
        new Series(getPrimaryAddress(0), points, (runCount - 1) * 10 * MIB, 10 * MIB, 12.0, false);
    var trends =
        new Trends(
            START,
            points.get(runCount - 1).at(),
            runCount,
            List.of(node),
            List.of(),
            List.of(),
            List.of());
    AnalysisResult current =
        PolicyGate.evaluate(SnapshotBuilder.newStandalone().addDefaultData().build());
    return new AnalysisResult(
        current.model(),
        current.verdict(),
        current.ruleResults(),
        current.findings(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        trends);
  }

  @Test
  void planPageShowsBothMetricsOnSharedScale() {
    Document page = renderPlanPage(SnapshotBuilder.newCluster(2, 1, 1));

    assertThat(page.select("h1").text()).startsWith("Move ").contains("from 150% to 10");
    assertThat(page.select(".bars h3").eachText())
        .containsExactly(
            "Memory now", "Memory after the plan", "Traffic now", "Traffic after the plan");
    assertThat(TestPages.findPanel(page, "Memory after the plan").select(".even-share").attr("x1"))
        .isEqualTo(TestPages.findPanel(page, "Memory now").select(".even-share").attr("x1"));
    assertThat(page.select(".command code").eachText())
        .containsExactly("bash plan.sh", "bash plan.sh --yes");
  }

  @Test
  void emptyPlanPageHasNoCommands() {
    Document page = renderPlanPage(SnapshotBuilder.newEvenCluster(3));

    assertThat(page.select("h1").text()).startsWith("Nothing to move");
    assertThat(page.select(".command, #moves")).isEmpty();
  }

  private static Document renderPlanPage(SnapshotBuilder cluster) {
    RebalancePlan plan =
        RebalancePlanner.createPlan(
            cluster.addDefaultData().addDefaultTraffic().build(),
            RebalanceOptions.withDefaultWeights(ShardMetric.MEMORY));
    return TestPages.renderAndValidate(out -> HtmlReport.write(plan, out));
  }

  @Test
  void largestSimulationFitsSizeLimitAndShowsIntervals() {
    var load = new IntervalEstimate(1000, 900, 1100);
    List<SimulationResult.SimulatedNodeLoad> nodes =
        IntStream.range(0, 1000)
            .mapToObj(node ->
                new SimulationResult.SimulatedNodeLoad("n" + node, node > 900, 0.001, load, load))
            .toList();
    var skew = new IntervalEstimate(1.25, 1.0, 1.5);
    var movedEstimate = new IntervalEstimate(0.5, 0.25, 0.75);
    List<Scenario> scenarios =
        IntStream.range(0, 24)
            .mapToObj(index ->
                new Scenario(
                    "scheme " + index,
                    SimulationResult.Basis.SAMPLE,
                    skew,
                    skew,
                    movedEstimate,
                    movedEstimate,
                    index == 1 ? new SimulationResult.Resize(999, movedEstimate, null) : null,
                    null,
                    nodes))
            .toList();
    var simulation =
        new SimulationResult(
            START,
            1_000_000,
            MIB,
            4000,
            "It would spread.",
            scenarios,
            new SimulationResult.ClusterCompatibility(0, List.of(), List.of()),
            List.of());
    Document page = TestPages.renderAndValidate(out -> HtmlReport.write(simulation, out));

    assertThat(page.select("h1").text()).isEqualTo("It would spread.");
    assertThat(TestPages.getRowTexts(page, "Keys that must move"))
        .hasSize(23)
        .startsWith("scheme 1 50% (25-75)");
    assertThat(TestPages.findPanel(page, "Keys that must move").expectFirst(".interval").attr("x"))
        .isEqualTo("25.0%");
    assertThat(TestPages.getRowTexts(page, "Resize only, without the scheme change"))
        .containsExactly("scheme 1 999 50% (25-75)");
    assertThat(page.select("#cluster-fit").text()).contains("Traffic was not observed");
  }
}
