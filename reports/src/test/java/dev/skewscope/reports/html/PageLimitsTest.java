package dev.skewscope.reports.html;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

/**
 * {@link TestPages} asserts that each page is at most 2 MiB, with no broken link and no injected
 * element.
 */
class PageLimitsTest {
  @Provide
  Arbitrary<String> generateNames() {
    return Arbitraries.of(
            "<",
            ">",
            "&",
            "\"",
            "'",
            "</script>",
            "<!--",
            "&lt;",
            "${x}",
            " ",
            "键",
            "😀",
            "\\x00",
            "\\\\")
        .list()
        .ofMinSize(1)
        .ofMaxSize(12)
        .map(fragments -> String.join("", fragments));
  }

  @Property(seed = "5", tries = 60)
  void roundTripsAnyKeyNameAndItsCommands(@ForAll("generateNames") String name) {
    AnalysisResult report =
        PolicyGate.evaluate(
            SnapshotBuilder.newStandalone()
                .configureNode(0, node -> node.addBigKey(name, "hash", 200 * MIB, 90))
                .build());
    Document page = TestPages.renderPage(report);

    assertThat(page.expectFirst("#largest-keys td.name").wholeText()).isEqualTo(name);
    assertThat(page.expectFirst("#finding-1 .subject code").wholeText()).isEqualTo(name);
    assertThat(getFirstFindingCommands(page))
        .isNotEmpty()
        .isEqualTo(report.findings().get(0).finding().remediation().commands());
  }

  @Example
  void showsEmptyKeyName() {
    Document page =
        TestPages.renderPage(
            SnapshotBuilder.newStandalone()
                .configureNode(0, node -> node.addBigKey("", "hash", 200 * MIB, 90)));

    assertThat(page.select("#finding-1 .subject code, #largest-keys td.name").eachText())
        .containsExactly("\"\"", "\"\"");
  }

  @Example
  void truncatesManyFindingsButKeepsCommandsOfMostSevere() {
    SnapshotBuilder deployment =
        newEvenCluster(200).addReplicas(1).setSeed(1).addDefaultData().addDefaultTraffic();
    for (int key = 0; key < 2000; key++) {
      String name = key + "键".repeat(3400);
      deployment.configureNode(key % 200, node -> node.addBigKey(name, "hash", 120 * MIB, 90));
    }
    AnalysisResult report = PolicyGate.evaluate(deployment.build());
    Document page = TestPages.renderPage(report);

    assertThat(getFirstFindingCommands(page))
        .isEqualTo(report.findings().get(0).finding().remediation().commands());
    assertThat(page.select("#largest-keys header").text())
        .containsPattern("the first \\d+ of 2,000");
    assertThat(page.select("#other-findings header").text())
        .containsPattern("the first \\d+ of \\d{3}\\.");
  }

  @Example
  void omitsOversizedCommandInsteadOfTruncating() {
    String name = "键".repeat(800_000);
    Document page =
        TestPages.renderPage(
            SnapshotBuilder.newStandalone()
                .configureNode(0, node -> node.addBigKey(name, "hash", 200 * MIB, 90)));

    assertThat(getFirstFindingCommands(page)).noneMatch(command -> command.contains("键"));
    assertThat(page.select("#finding-1").text()).contains("1 more command");
  }

  private static List<String> getFirstFindingCommands(Document page) {
    return page.select("#finding-1 .command code").stream().map(Element::wholeText).toList();
  }
}
