package dev.skewscope.reports.html;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.AnalysisResult.AbsentFinding;
import dev.skewscope.analyzer.gate.AnalysisResult.Change;
import dev.skewscope.analyzer.gate.AnalysisResult.GatedFinding;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.gate.Suppression;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.LocalDate;
import java.util.List;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;

class ReportPageTest {
  private static SnapshotBuilder createLoadedCluster(int primaryCount) {
    return newEvenCluster(primaryCount).addReplicas(1).addDefaultData().addDefaultTraffic();
  }

  private static SnapshotBuilder createSkewedCluster() {
    return createLoadedCluster(3)
        .configureNode(
            2,
            node ->
                node.addTaggedKeys("tenant42", "order:{tenant42}:*", 150_000, 1000)
                    .addBigKey("cart:9:items", "hash", 50 * MIB, 9000));
  }

  @Test
  void marksNodeWithItsMostSevereFinding() {
    Document page =
        TestPages.renderPage(
            SnapshotBuilder.newStandalone()
                .configureNode(0, node -> node.addBigKey("cart", "hash", 200 * MIB, 90)));
    assertThat(TestPages.findPanel(page, "The server").select("a.critical").eachText())
        .containsExactly(SnapshotBuilder.getPrimaryAddress(0));
  }

  @Test
  void headerShowsMostSevereNodeCausesAndCommand() {
    AnalysisResult report = PolicyGate.evaluate(createSkewedCluster().build());
    Document page = TestPages.renderPage(report);

    assertThat(page.select("h1").text()).isEqualTo(report.findings().get(0).finding().summary());
    assertThat(page.select(".verdict strong").text()).isEqualTo("Fail");
    assertThat(page.select(".diagnosis .value").eachText()).containsExactly(getPrimaryAddress(2));
    assertThat(page.select(".diagnosis .causes li a").eachText())
        .startsWith("hash tag {tenant42}", "big key cart:9:items");
    assertThat(page.select(".diagnosis .command code")).isNotEmpty();
  }

  @Test
  void headerShowsWarningInsteadOfPassAndLinksSecondarySkew() {
    SnapshotBuilder warningCluster =
        createLoadedCluster(3)
            .configureNode(2, node -> node.addTaggedKeys("acme", "doc:{acme}:*", 50_000, 1000));
    Document passedDocument = TestPages.renderPage(warningCluster);
    assertThat(passedDocument.select(".verdict strong").text()).isEqualTo("warning");
    assertThat(passedDocument.select(".badges").text()).contains("Verdict: pass");

    Document page =
        TestPages.renderPage(
            warningCluster.configureNode(
                0, node -> node.addBigKey("queue", "list", 5 * MIB, 2_000_000)));
    assertThat(page.select("h1").text()).contains("queue");
    assertThat(page.select(".other-finding a").text())
        .startsWith(getPrimaryAddress(2))
        .contains("{acme}");
  }

  @Test
  void splitsExcessIntoCausesLinkedToFindings() {
    Document page = TestPages.renderPage(createSkewedCluster());
    Element overloadedRow = TestPages.findPanel(page, "Memory").select(".rows > li").get(2);

    assertThat(overloadedRow.expectFirst(".slice").attr("x"))
        .isEqualTo(overloadedRow.expectFirst(".even-share").attr("x1"));
    assertThat(
            overloadedRow.select(".bar, .slice").stream()
                .mapToDouble(rect -> parsePercent(rect.attr("width")))
                .sum())
        .isCloseTo(100, within(0.1));
    assertThat(
            overloadedRow.select("svg a").eachAttr("href").stream()
                .map(href -> page.select(href + " .subject code").text()))
        .startsWith("tenant42", "cart:9:items");
  }

  @Test
  void chartsOptionalMetricOnlyWhenSkewed() {
    Document network =
        TestPages.renderPage(
            createLoadedCluster(3)
                .configureNode(1, node -> node.addHotKey("catalog", "catalog", 50, 0, 5 * MIB)));
    Document evictions =
        TestPages.renderPage(
            newEvenCluster(3)
                .addDefaultData()
                .addDefaultTraffic()
                .configureAllNodes(node ->
                    node.setMaxMemory(105 * MIB)
                        .setConfig("maxmemory-policy", "allkeys-lru")
                        .setEvictionRate(100))
                .configureNode(1, node -> node.setEvictionRate(900)));

    assertThat(TestPages.findPanel(network, "Network").select(".causes").text())
        .contains("hot key catalog", "MiB/s");
    assertThat(TestPages.findPanel(evictions, "Evictions").select(".rows b").eachText())
        .containsExactly("100/s", "900/s", "100/s");
    assertThat(TestPages.renderPage(createLoadedCluster(3)).select("#nodes .bars h3").eachText())
        .containsExactly("Memory", "Keys", "Traffic", "Slots");
  }

  @Test
  void mergesSmallCausesAndFillsBar() {
    SnapshotBuilder manyCausesCluster = createLoadedCluster(3);
    for (char letter = 'a'; letter <= 'z'; letter++) {
      String key = "blob:" + letter;
      manyCausesCluster.configureNode(0, node -> node.addBigKey(key, "hash", 20 * MIB, 90));
    }
    Element causes = TestPages.renderPage(manyCausesCluster).expectFirst(".diagnosis .causes");

    assertThat(causes.select("li").eachText())
        .hasSize(7)
        .last()
        .asString()
        .contains("smaller causes");
    assertThat(
            causes.select(".slice").stream()
                .mapToDouble(rect -> parsePercent(rect.attr("width")))
                .sum())
        .isCloseTo(100, within(0.1));
  }

  @Test
  void unreadNodeDoesNotLowerEvenShare() {
    Document page =
        TestPages.renderPage(
            createLoadedCluster(4)
                .configureNode(
                    3, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED)));

    assertThat(page.select(".verdict strong").text()).isEqualTo("Incomplete");
    assertThat(page.select(".alerts").text()).contains(getPrimaryAddress(3));
    assertThat(TestPages.findPanel(page, "Memory").select(".annotation").eachText())
        .containsExactly("0%", "0%", "0%");
    assertThat(TestPages.getRowTexts(page, "Memory"))
        .last()
        .isEqualTo(getPrimaryAddress(3) + " not read");
  }

  @Test
  void drawsEvenShareLinePerWeightedShard() {
    Element keys =
        TestPages.findPanel(
            TestPages.renderPage(SnapshotBuilder.newShards(3, 1).addDefaultData()), "Keys");

    assertThat(keys.select(".even-share").eachAttr("x1")).containsExactly("100.0%", "33.33%");
    assertThat(keys.select(".annotation").eachText()).containsExactly("0%", "0%");
  }

  @Test
  void listsOverloadedNodeFirstInLargeCluster() {
    Document page =
        TestPages.renderPage(
            createLoadedCluster(200)
                .configureNode(137, node -> node.addBigKey("feed", "zset", 300 * MIB, 9000)));

    assertThat(TestPages.getRowTexts(page, "Memory"))
        .hasSize(6)
        .first()
        .asString()
        .startsWith(getPrimaryAddress(137));
    assertThat(TestPages.findPanel(page, "Memory").select(".column-chart rect")).hasSize(200);
    assertThat(TestPages.getRowTexts(page, "All nodes"))
        .hasSize(400)
        .first()
        .asString()
        .startsWith(getPrimaryAddress(137));
  }

  @Test
  void healthyServerHasNoAlertsOrComparisonCharts() {
    Document page =
        TestPages.renderPage(SnapshotBuilder.newStandalone().addDefaultData().addDefaultTraffic());

    assertThat(page.select("h1").text()).startsWith("No problems");
    assertThat(page.select(".diagnosis, .alerts, #nodes .bars, #slots, #trends")).isEmpty();
  }

  @Test
  void showsReasonAndUnevaluatedRulesForMissingSource() {
    SnapshotBuilder deployment =
        createLoadedCluster(3)
            .skipSource(CollectionGap.Source.SCAN)
            .skipSource(CollectionGap.Source.MONITOR);
    String reason =
        deployment.build().nodes().get(0).findGap(CollectionGap.Source.SCAN).orElseThrow().reason();
    Document page = TestPages.renderPage(deployment);

    assertThat(TestPages.findPanel(page, "Keys were not scanned").text())
        .containsIgnoringCase(reason);
    assertThat(page.select(".coverage").text())
        .contains("Not scanned", "Not sampled", "Not checked", "big-key", "hot-key");
    assertThat(page.select("h1").text())
        .isEqualTo("No problems found by the checks that had evidence.");
    assertThat(page.select("#commands .caption").text()).contains("INFO commandstats");
  }

  @Test
  void showsErrorOnlyForEstimates() {
    Document fullDocument = TestPages.renderPage(createLoadedCluster(3));
    Document quickDocument =
        TestPages.renderPage(
            createLoadedCluster(3)
                .configureAllNodes(node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED)));

    assertThat(TestPages.getRowTexts(fullDocument, "Traffic by pattern"))
        .allMatch(row -> row.contains("±"));
    assertThat(TestPages.getRowTexts(fullDocument, "Keys by pattern"))
        .noneMatch(row -> row.contains("±"));
    assertThat(quickDocument.select(".coverage").text()).contains("estimated from", "±");
  }

  @Test
  void headlineShowsFailingFindingAndKeepsBaselineFindings() {
    AnalysisResult original = PolicyGate.evaluate(createSkewedCluster().build());
    Finding first = original.findings().get(0).finding();
    Finding second = original.findings().get(1).finding();
    Finding third = original.findings().get(2).finding();
    var suppression =
        new Suppression(first.rule(), first.subject(), "moving in May", LocalDate.of(2030, 5, 1));
    Document page =
        TestPages.renderPage(
            new AnalysisResult(
                original.model(),
                Verdict.FAIL,
                original.ruleResults(),
                List.of(
                    new GatedFinding(third, Change.NEW, null, true),
                    new GatedFinding(second, Change.UNCHANGED, null, false),
                    new GatedFinding(first, Change.UNCHANGED, suppression, false)),
                List.of(),
                List.of(),
                List.of(
                    new AbsentFinding("big-key", Severity.WARNING, "old", true),
                    new AbsentFinding("hot-key", Severity.WARNING, "unseen", false)),
                List.of(),
                null));

    assertThat(page.select("h1").text()).isEqualTo(third.summary());
    assertThat(page.select(".badges a").eachText())
        .contains("1 suppressed", "1 new", "2 unchanged", "1 resolved");
    assertThat(page.select("#finding-3").text())
        .contains("Suppressed through 2030-05-01: moving in May");
    assertThat(TestPages.getRowTexts(page, "Absent since the baseline"))
        .containsExactly("old big-key warning resolved", "unseen hot-key warning not checked");
  }

  private static double parsePercent(String length) {
    return Double.parseDouble(length.replace("%", ""));
  }
}
