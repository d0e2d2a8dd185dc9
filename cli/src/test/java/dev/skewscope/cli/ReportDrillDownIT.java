package dev.skewscope.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.store.SnapshotFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import tools.jackson.databind.JsonNode;

/** Follows the report from a node or a finding to its keys, in a real browser. */
class ReportDrillDownIT {
  @AutoClose private static final Browser BROWSER = new Browser();
  @TempDir private static Path directory;
  private static Path page;
  private static JsonNode report;

  @BeforeAll
  static void writePage() {
    Path snapshot =
        Path.of(System.getProperty("skewscope.root"), "cli/src/test/resources/format-1/demo");
    CliResult.run("analyze", snapshot, "-o", directory);
    page = directory.resolve("report.html");
    report = CliResult.readJson(directory.resolve("report.json"));
  }

  @AfterEach
  void assertConsoleIsEmpty() {
    assertThat(BROWSER.readConsoleLog()).isEmpty();
  }

  @Test
  void nodeLinkShowsOnlyThatNodesRows() {
    BROWSER.open(page);
    JsonNode node = report.at("/nodes/0");
    BROWSER.findElement("#all-nodes a[href^='#keys']").click();
    waitForText(
        "#patterns .paging .caption", text -> text.endsWith(node.get("address").asString()));
    assertThat(BROWSER.getVisibleTexts("#patterns tfoot td").get(1))
        .isEqualTo(UnitFormat.formatCount(node.get("keys").asLong()));
    assertThat(BROWSER.getVisibleTexts("#hot-keys tbody td:last-child"))
        .containsOnly(node.get("address").asString());
    assertThat(BROWSER.getVisibleTexts("#clients tbody tr")).isNotEmpty();
  }

  @Test
  void globGivesTotalAndSurvivesReload() {
    BROWSER.open(page);
    List<JsonNode> expected =
        report
            .at("/keyspace/patterns")
            .valueStream()
            .filter(row -> row.get("pattern").asString().startsWith("c"))
            .toList();
    assertThat(expected).hasSizeGreaterThan(1);
    BROWSER.findElement(".filters input").sendKeys("c*");
    BROWSER.reload();
    assertThat(BROWSER.getVisibleTexts("#patterns td.name"))
        .isEqualTo(expected.stream().map(row -> row.get("pattern").asString()).toList());
    assertThat(BROWSER.getVisibleTexts("#patterns tfoot td").get(1))
        .isEqualTo(
            UnitFormat.formatCount(
                expected.stream().mapToLong(row -> row.get("keys").asLong()).sum()));
  }

  @Test
  void exportedNamesStayText() throws IOException {
    Path snapshot = directory.resolve("formulas.json.gz");
    SnapshotFile.write(
        SnapshotBuilder.newStandalone()
            .configureNode(
                0,
                node ->
                    node.addBigKey("=1+1", "hash", 9_000_000, 9)
                        .addBigKey("é,\"x", "set", 8_000_000, 9))
            .build(),
        snapshot);
    CliResult.run("analyze", snapshot, "-o", directory.resolve("formulas"));
    BROWSER.open(directory.resolve("formulas/report.html"));
    BROWSER.setDownloadDirectory(directory);
    BROWSER.findElement("#largest-keys .export").click();
    Path csv = directory.resolve("largest-keys.csv");
    TestEnvironment.waitUntil("the download", () -> csv.toFile().length() > 0);
    assertThat(Files.readAllLines(csv))
        .endsWith("\\x3d1+1,hash,9000000,9,never", "\"é,\"\"x\",set,8000000,9,never");
  }

  @Test
  void findingLinksToItsSlotAndTooltipHidesOnScroll() {
    BROWSER.open(page);
    BROWSER.executeScript("document.querySelectorAll('details').forEach(card => card.open = true)");
    WebElement link = BROWSER.findElement(".finding a[href^='#slots']");
    String slotLabel = link.getText();
    link.click();
    waitForText(".tooltip", text -> text.startsWith(slotLabel + " "));
    BROWSER.executeScript("scrollBy(0, 200)");
    TestEnvironment.waitUntil(
        "the tooltip to hide", () -> BROWSER.getVisibleTexts(".tooltip").isEmpty());
    WebElement slotInput = BROWSER.findElement(".heatmap input");
    slotInput.clear();
    slotInput.sendKeys("77");
    waitForText(".tooltip", text -> text.startsWith("Slot 77 "));
  }

  @Test
  void headerNamesEveryCriticalFinding() {
    BROWSER.open(page);
    List<String> criticalSummaries =
        report
            .get("findings")
            .valueStream()
            .filter(finding -> finding.get("severity").asString().equals("critical"))
            .map(finding -> finding.get("summary").asString())
            .toList();
    assertThat(criticalSummaries).hasSize(2);
    assertThat(BROWSER.getVisibleTexts("#top h1, #top .other-finding a"))
        .containsAll(criticalSummaries);
  }

  @Test
  void lineChartShowsValuesByKeyboard() {
    BROWSER.open(page);
    WebElement chart = BROWSER.findElement("#buffers .plot > svg");
    BROWSER.executeScript("arguments[0].focus()", chart);
    List<String> lastValues = BROWSER.getVisibleTexts(".tooltip");
    BROWSER.createActions().sendKeys(Keys.HOME).perform();
    assertThat(BROWSER.getVisibleTexts(".tooltip")).hasSize(1).isNotEqualTo(lastValues);
  }

  @Test
  void themeSurvivesReload() {
    BROWSER.open(page);
    BROWSER.findElement(".theme").click();
    BROWSER.reload();
    assertThat(BROWSER.findElement("html").getDomAttribute("data-theme")).isEqualTo("dark");
  }

  @Test
  void rowNamesAndNavigationStayVisibleAtPhoneWidth() {
    BROWSER.open(page, 360, true);
    assertThat(BROWSER.findElements("nav a"))
        .allMatch(link -> link.getRect().x + link.getRect().width <= 360);
    BROWSER.executeScript("document.querySelector('#patterns .scroll-container').scrollLeft = 300");
    assertThat(BROWSER.findElement("#patterns td").getRect().x).isBetween(0, 40);
  }

  private static void waitForText(String selector, Predicate<String> condition) {
    TestEnvironment.waitUntil(
        "the text of " + selector,
        () -> BROWSER.getVisibleTexts(selector).stream().anyMatch(condition));
  }
}
