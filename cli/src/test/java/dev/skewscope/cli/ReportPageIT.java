package dev.skewscope.cli;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.testing.TestEnvironment;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.store.SnapshotFile;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import tools.jackson.databind.JsonNode;

/** Tests the HTML report in a real browser. */
class ReportPageIT {
  private static final String MARKUP =
      "</script></td><img src=x onerror=\"document.title='hit'\">&amp;";
  private static final String CHINESE = "用户:购物车:九";
  private static final String BINARY = "it's  \\x00\\xff $(x)";
  private static final String LONG = "long:" + "k".repeat(10_000);

  @AutoClose private static final Browser BROWSER = new Browser();
  @TempDir private static Path tempDirectory;

  private static Path demoPage;
  private static Path specialNamesPage;
  private static JsonNode demoReport;

  @BeforeAll
  static void writePages() {
    assertThat(CliResult.run("demo", "-o", tempDirectory.resolve("demo")).exitCode()).isZero();
    demoPage = tempDirectory.resolve("demo/report.html");
    demoReport = CliResult.readJson(tempDirectory.resolve("demo/report.json"));
    specialNamesPage =
        writeReportPage(
            "hostile",
            SnapshotBuilder.newEvenCluster(3)
                .addDefaultData()
                .addDefaultTraffic()
                .configureNode(
                    1,
                    node ->
                        node.addBigKey(MARKUP, "hash", 400 * MIB, 900)
                            .addBigKey(CHINESE, "list", 40 * MIB, 900)
                            .addBigKey(BINARY, "set", 30 * MIB, 900)
                            .addBigKey(LONG, "zset", 20 * MIB, 900)
                            .addHotKey(MARKUP, 9000, 0)
                            .addTaggedKeys("<img src=x>", "<img src=x>:*", 50_000, 1000)
                            .addOutputBuffer(
                                "<img src=x>:1", ClientBufferStats.Kind.MONITOR, 20 * MIB, MIB)));
  }

  private static Path writeReportPage(String name, SnapshotBuilder deployment) {
    Path snapshot = tempDirectory.resolve(name + ".json.gz");
    SnapshotFile.write(deployment.build(), snapshot);
    CliResult result =
        CliResult.run("analyze", snapshot, "--fail-on", "never", "-o", tempDirectory.resolve(name));
    assertThat(result.exitCode()).as(result.err()).isZero();
    return tempDirectory.resolve(name).resolve("report.html");
  }

  @AfterEach
  void assertConsoleIsEmpty() {
    assertThat(BROWSER.readConsoleLog()).isEmpty();
  }

  @Test
  void rendersEveryChartWithoutNetworkRequests() {
    BROWSER.open(demoPage);

    assertThat(BROWSER.getVisibleTexts(".bars h3")).contains("Memory", "Keys", "Traffic", "Slots");
    assertThat(BROWSER.getVisibleTexts(".bars .slice")).isNotEmpty();
    assertThat(BROWSER.getVisibleTexts(".treemap .tile")).hasSizeGreaterThan(3);
    assertThat(BROWSER.getVisibleTexts(".histogram .column")).hasSizeGreaterThan(3);
    assertThat(BROWSER.getVisibleTexts("#buffers .plot > svg .line")).isNotEmpty();
    assertThat(countPaintedSlots()).isGreaterThan(10_000);
    assertThat(BROWSER.readRequestUrls()).containsExactly(demoPage.toUri().toString());
  }

  @Test
  void contentSecurityPolicyBlocksInjectedScript() {
    BROWSER.open(demoPage);
    BROWSER.executeScript(
        "document.body.append(Object.assign(document.createElement('script'),"
            + " {textContent: 'document.title = \"hit\"'}))");

    assertThat(BROWSER.executeScript("return document.title")).isNotEqualTo("hit");
    assertThat(BROWSER.readConsoleLog())
        .singleElement()
        .asString()
        .contains("Content Security Policy");
  }

  @Test
  void showsSlotTooltip() {
    BROWSER.open(demoPage);
    JsonNode largest = demoReport.at("/keyspace/largestKeys/0");
    int slot = largest.get("slot").asInt();
    WebElement map = BROWSER.findElement(".cells");
    int x = (int) Math.round(((slot / 64 + 0.5) / 256 - 0.5) * map.getRect().width);
    int y = (int) Math.round(((slot % 64 + 0.5) / 64 - 0.5) * map.getRect().height);

    BROWSER.createActions().moveToElement(map, x, y).click().perform();
    assertThat(BROWSER.findElement(".tooltip").getText())
        .startsWith("Slot " + slot + " · " + largest.get("node").asString())
        .contains("Bytes: ", "Keys: ", "Commands: ", largest.get("key").asString());

    map.sendKeys(Keys.ARROW_DOWN);
    assertThat(BROWSER.findElement(".tooltip").getText()).startsWith("Slot " + (slot + 1) + " ");
  }

  @Test
  void chartsSwitchMetricAndNode() {
    BROWSER.open(demoPage);
    List<String> byBytes = BROWSER.getVisibleTexts(".tile");
    BROWSER.findElement(".treemap .toggle-group button:last-child").sendKeys(Keys.ENTER);
    assertThat(BROWSER.getVisibleTexts(".tile")).isNotEmpty().isNotEqualTo(byBytes);

    BROWSER.findElement(".heatmap .toggle-group button:last-child").sendKeys(Keys.ENTER);
    assertThat(BROWSER.findElement(".heatmap-legend").getText()).contains("ops/s");

    long allSlotCount = countPaintedSlots();
    BROWSER.findElement(".filters select").sendKeys(Keys.ARROW_DOWN);
    assertThat(countPaintedSlots()).isBetween(1L, allSlotCount - 1);
  }

  @Test
  void tablesSortByValueAndSearch() {
    BROWSER.open(specialNamesPage);
    String sizes = "#largest-keys td:nth-child(3)";
    WebElement header = BROWSER.findElement("#largest-keys th:nth-child(3) button");

    header.sendKeys(Keys.ENTER);
    assertThat(BROWSER.getVisibleTexts(sizes))
        .containsExactly("400 MiB", "40 MiB", "30 MiB", "20 MiB");
    header.click();
    assertThat(BROWSER.getVisibleTexts(sizes))
        .containsExactly("20 MiB", "30 MiB", "40 MiB", "400 MiB");

    BROWSER.findElement("#largest-keys input").sendKeys("购物");
    assertThat(BROWSER.getVisibleTexts("#largest-keys td.name")).containsExactly(CHINESE);
  }

  @Test
  void sortsAndSearchesCollapsedRows() {
    BROWSER.open(demoPage);
    String names = "#hot-keys tr:not([data-node]) td.name";
    List<WebElement> rows = BROWSER.findElements(names);
    String last = rows.getLast().getDomProperty("textContent");
    assertThat(BROWSER.getVisibleTexts(names)).hasSize(10).doesNotContain(last);

    BROWSER.findElement("#hot-keys th:first-child button").click();
    List<String> first = BROWSER.getVisibleTexts(names);
    BROWSER.findElement("#hot-keys .paging button").click();
    assertThat(BROWSER.getVisibleTexts(names))
        .hasSameSizeAs(rows)
        .startsWith(first.toArray(String[]::new));

    BROWSER.findElement("#hot-keys input").sendKeys(last.toUpperCase(Locale.ROOT));
    assertThat(BROWSER.getVisibleTexts(names)).contains(last).allMatch(name -> name.contains(last));
  }

  @Test
  void causeLinkOpensFinding() {
    BROWSER.open(demoPage);
    BROWSER.executeScript(
        "document.querySelectorAll('details').forEach(finding => finding.open = false)");

    BROWSER.findElement(".bars .causes li.hash-tag a").click();

    assertThat(BROWSER.findElement(".finding[open]:target").getText())
        .contains("hash-tag-concentration");
  }

  @Test
  void escapesKeyNames() {
    BROWSER.open(specialNamesPage);
    BROWSER.findElement(".top-slots button").click();

    assertThat(BROWSER.findElement(".tooltip").getText()).contains(MARKUP);
    assertThat(BROWSER.getVisibleTexts("#largest-keys td.name"))
        .startsWith(MARKUP, CHINESE, BINARY);
    assertThat(BROWSER.findElements("img")).isEmpty();
    assertThat(BROWSER.executeScript("return document.title")).isNotEqualTo("hit");
    assertThat(BROWSER.readRequestUrls()).containsExactly(specialNamesPage.toUri().toString());
  }

  @Test
  void copiesEachCommandExactly() {
    BROWSER.open(specialNamesPage);
    BROWSER.executeScript(
        "document.querySelectorAll('details').forEach(finding => finding.open = true)");
    BROWSER.executeScript("document.body.append(document.createElement('textarea'))");
    List<String> expected = new ArrayList<>();
    for (JsonNode finding :
        CliResult.readJson(specialNamesPage.resolveSibling("report.json")).get("findings")) {
      if (finding.get("rule").asString().equals("big-key")) {
        expected.add(finding.at("/commands/0").asString());
      }
    }
    List<String> visibleTexts = BROWSER.getVisibleTexts(".finding .command code");
    assertThat(expected).hasSize(4).anyMatch(command -> command.contains(LONG));

    for (String command : expected) {
      WebElement button =
          BROWSER.findElements(".finding .command button").get(visibleTexts.indexOf(command));
      button.sendKeys(Keys.ENTER);
      TestEnvironment.waitUntil(
          "the command on the clipboard", () -> readClipboard().equals(command));
    }
  }

  @Test
  void rendersWithoutJavaScript() {
    BROWSER.open(demoPage, 1280, false);

    assertThat(BROWSER.getVisibleTexts("h1"))
        .containsExactly(demoReport.at("/findings/0/summary").asString());
    assertThat(BROWSER.getVisibleTexts(".finding .sentence"))
        .hasSize(demoReport.get("findings").size());
    assertThat(BROWSER.getVisibleTexts("#hot-keys tbody tr")).hasSizeGreaterThan(10);
    assertThat(BROWSER.getVisibleTexts(".bars .slice")).isNotEmpty();
    assertThat(BROWSER.getVisibleTexts(".plot"))
        .isNotEmpty()
        .allMatch(text -> text.contains("needs JavaScript"));
    assertThat(BROWSER.getVisibleTexts("button, input")).isEmpty();
  }

  @Test
  void followsThemeAndPrintsLightWithFindingsExpanded() {
    BROWSER.open(demoPage);
    String light = BROWSER.findElement("body").getCssValue("color");
    BROWSER.emulateMedia("screen", "dark");
    String dark = BROWSER.findElement("body").getCssValue("color");
    assertThat(dark).isNotEqualTo(light);

    BROWSER.findElement(".theme").click();
    assertThat(BROWSER.findElement("body").getCssValue("color")).isEqualTo(light);
    BROWSER.findElement(".theme").click();
    assertThat(BROWSER.findElement("body").getCssValue("color")).isEqualTo(dark);

    BROWSER.emulateMedia("print", "dark");
    assertThat(BROWSER.findElement("body").getCssValue("color")).isEqualTo(light);
    assertThat(BROWSER.getVisibleTexts(".finding .advice"))
        .hasSize(demoReport.get("findings").size());
  }

  @Test
  void causeColorsAreDistinctUnderColorBlindness() throws IOException {
    BROWSER.open(demoPage);
    BROWSER.executeScript(
        """
        document.body.replaceChildren(...arguments[0].map(className => {
          const swatch = Object.assign(document.createElement('div'), {className});
          Object.assign(swatch.style, {height: '20px', background: 'var(--series-color)'});
          return swatch;
        }))
        """,
        List.of(
            "slot-count",
            "hash-tag",
            "pattern",
            "client-buffer",
            "big-key",
            "overhead",
            "unexplained",
            "reference"));
    for (String theme : List.of("light", "dark")) {
      BROWSER.emulateMedia("screen", theme);
      for (String vision : List.of("none", "protanopia", "deuteranopia", "tritanopia")) {
        List<Color> colors = BROWSER.readColors("div", vision);
        assertThat(colors).hasSize(8);
        for (int index = 0; index < colors.size(); index++) {
          for (Color other : colors.subList(0, index)) {
            assertThat(computeColorDistance(colors.get(index), other))
                .as("%s, %s: %s", theme, vision, other)
                .isGreaterThan(35);
          }
        }
      }
    }
  }

  @Test
  void fitsMobileWidthForAnyNamesAndNodeCount() {
    Path standalonePage =
        writeReportPage(
            "one", SnapshotBuilder.newStandalone().addDefaultData().addDefaultTraffic());
    Path largeClusterPage =
        writeReportPage(
            "many", SnapshotBuilder.newEvenCluster(200).addDefaultData().addDefaultTraffic());

    for (Path page : List.of(demoPage, specialNamesPage, standalonePage, largeClusterPage)) {
      BROWSER.open(page, 360, true);
      assertThat((Long) BROWSER.executeScript("return document.documentElement.scrollWidth"))
          .as("%s", page)
          .isLessThanOrEqualTo(360);
      assertThat(BROWSER.getVisibleTexts(".tile")).isNotEmpty();
      assertThat(BROWSER.readConsoleLog()).isEmpty();
    }
  }

  private static double computeColorDistance(Color first, Color second) {
    return Math.hypot(
        first.getRed() - second.getRed(),
        Math.hypot(first.getGreen() - second.getGreen(), first.getBlue() - second.getBlue()));
  }

  private static long countPaintedSlots() {
    return (Long)
        BROWSER.executeScript(
            """
            const map = document.querySelector('.cells');
            const copy = new OffscreenCanvas(map.width, map.height).getContext('2d');
            copy.drawImage(map, 0, 0);
            return copy.getImageData(0, 0, map.width, map.height).data
              .filter((alpha, at) => at % 4 === 3 && alpha > 0).length
            """);
  }

  private static String readClipboard() {
    WebElement box = BROWSER.findElement("textarea");
    box.clear();
    box.sendKeys(Keys.chord(Keys.SHIFT, Keys.INSERT));
    return box.getDomProperty("value");
  }
}
