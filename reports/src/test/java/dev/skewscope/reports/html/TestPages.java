package dev.skewscope.reports.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.reports.files.AtomicFileWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

/** Renders and parses a page, and asserts the invariants of every page. */
final class TestPages {
  private TestPages() {}

  static Document renderPage(SnapshotBuilder deployment) {
    return renderPage(PolicyGate.evaluate(deployment.build()));
  }

  static Document renderPage(AnalysisResult report) {
    return renderAndValidate(out -> HtmlReport.write(report, out));
  }

  static Document renderAndValidate(AtomicFileWriter.ContentWriter content) {
    var out = new ByteArrayOutputStream();
    try {
      content.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(out.size()).isLessThanOrEqualTo(2 * 1024 * 1024);
    Document page = Jsoup.parse(out.toString(UTF_8));
    List<String> ids = page.select("[id]").eachAttr("id");
    assertThat(ids).doesNotHaveDuplicates();
    assertThat(page.select("a").eachAttr("href"))
        .allMatch(href -> href.startsWith("#") && ids.contains(href.substring(1).split("\\?")[0]));
    assertThat(page.select("script")).hasSize(2);
    assertThat(page.select("[src], [style]")).isEmpty();
    assertThat(page.select("main").text()).doesNotContainPattern("\\b(null|NaN|Infinity)\\b");
    return page;
  }

  static Element findPanel(Document page, String title) {
    return page.select(".panel").stream()
        .filter(panel -> panel.select("h3").eachText().contains(title))
        .findFirst()
        .orElseThrow(() -> new AssertionError("No panel is titled " + title));
  }

  /** Returns the text of the panel's bars or table rows. */
  static List<String> getRowTexts(Document page, String title) {
    return findPanel(page, title).select(".rows > li, tbody tr").eachText();
  }
}
