package dev.skewscope.reports.ci;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.FailOn;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.rules.engine.RulePolicy;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.ConnectionInfo;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.RunFailure;
import dev.skewscope.reports.json.ReportJson;
import java.io.StringReader;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

/** The outputs that CI and monitoring publish. */
class CiFindingFormatterTest {
  private static AnalysisResult createResultWithBigKey(String key) {
    return PolicyGate.evaluate(
        newStandalone()
            .configureNode(0, node -> node.addBigKey(key, "string", 200 * MIB, 200 * MIB))
            .build());
  }

  private static String evaluateXpath(AnalysisResult report, String path)
      throws XPathExpressionException {
    return XPathFactory.newDefaultInstance()
        .newXPath()
        .evaluate(path, new InputSource(new StringReader(JunitXml.render(report))));
  }

  @Test
  void disclosesOnlyFindingSubjects() {
    var disabledRule =
        new RulePolicy(new RulePolicy.RuleSettings(false, null, Map.of()), List.of());
    var policy =
        new Policy(
            FailOn.WARNING,
            Map.of("big-key", disabledRule),
            List.of(),
            List.of(),
            List.of(),
            List.of());
    SnapshotBuilder builder =
        newEvenCluster(3)
            .addDefaultData()
            .addDefaultTraffic()
            .configureNode(0, node -> node.addBigKey("secret:cause", "hash", 300 * MIB, 300_000))
            .configureNode(0, node -> node.addBlockingCall("HGETALL", "secret:cause", 5))
            .configureNode(1, node -> node.addBigKey("secret:listed", "string", MIB / 4, MIB / 4))
            .configureNode(2, node -> node.addHotKey("hot:subject", 9000, 0));
    AnalysisResult report =
        PolicyGate.evaluate(builder.build(), policy, null, LocalDate.EPOCH, null);
    assertThat(ReportJson.render(report)).contains("secret:cause", "secret:listed");
    assertThat(List.of(JunitXml.render(report), MarkdownSummary.render(report)))
        .allSatisfy(text ->
            assertThat(text)
                .contains("hot:subject", "memory-skew", getPrimaryAddress(0))
                .doesNotContain("secret"));
    assertThat(PrometheusReport.render(report)).doesNotContain("secret", "hot:subject", "session");
  }

  @Test
  void secretsAreMaskedAndMapToPrivateReport() {
    String token = "9f86d081884c7d659a2feaa0c55ad015";
    AnalysisResult report = createResultWithBigKey("session:" + token + ":pat.doe@example.com:42");
    AnalysisResult resolvedResult =
        PolicyGate.evaluate(
            newStandalone().build(), Policy.DEFAULT, Baseline.of(report), LocalDate.EPOCH, null);
    String masked = "session:9f86•••:p•••@•••:42";
    assertThat(
            List.of(
                JunitXml.render(report),
                MarkdownSummary.render(report),
                MarkdownSummary.render(resolvedResult)))
        .allSatisfy(text ->
            assertThat(text)
                .contains(masked)
                .doesNotContain(token.substring(4, 10), "doe", "example"));
    assertThat(ReportJson.render(report)).contains(token, masked);
    RunFailure failure =
        new RunFailure(
            null,
            "Invalid subject session:" + token,
            Instant.EPOCH,
            "1",
            RunFailure.Kind.RUN_FAILED);
    assertThat(JunitXml.renderFailure(failure) + MarkdownSummary.renderFailure(failure))
        .doesNotContain(token);
  }

  @Property(seed = "43", tries = 150)
  void escapesArbitraryKeyName(@ForAll @Size(min = 1, max = 24) byte[] name) throws Exception {
    assertEscaped(name);
  }

  @Test
  void escapesMarkupInKeyName() throws Exception {
    for (String name : List.of("]]><a b=\"&", "`|\\|`@all", " [x](y) ", "\n# \u202e")) {
      assertEscaped(name.getBytes(UTF_8));
    }
  }

  private static void assertEscaped(byte[] name) throws XPathExpressionException {
    AnalysisResult report = createResultWithBigKey(KeyEscaping.escape(name));
    String masked = SecretMasker.maskText(KeyEscaping.escape(name));
    assertThat(evaluateXpath(report, "//testcase[failure]/@name")).isEqualTo("big-key " + masked);
    String row =
        MarkdownSummary.render(report)
            .lines()
            .filter(line -> line.startsWith("| critical"))
            .findFirst()
            .get();
    assertThat(row.split("\\|")).hasSize(5);
    assertThat(KeyEscaping.unescape(row.split("\\|")[3].split("`")[1]))
        .isEqualTo(KeyEscaping.unescape(masked));
  }

  @Test
  void junitDistinguishesFailureSkippedAndError() throws XPathExpressionException {
    AnalysisResult report =
        PolicyGate.evaluate(
            newStandalone()
                .configureNode(0, node -> node.addBigKey("huge", "string", 200 * MIB, 200 * MIB))
                .configureNode(0, node -> node.addBigKey("large", "string", 2 * MIB, MIB))
                .configureNode(
                    0,
                    node -> node.addGap(CollectionGap.Source.MONITOR, CollectionGap.Kind.REFUSED))
                .build());
    assertThat(evaluateXpath(report, "count(//failure)")).isEqualTo("1");
    assertThat(evaluateXpath(report, "//testsuite/@failures")).isEqualTo("1");
    assertThat(evaluateXpath(report, "//failure/@message")).contains("huge", "200 MiB");
    assertThat(evaluateXpath(report, "//testcase[@name='big-key large']/system-out"))
        .contains("warning");
    assertThat(evaluateXpath(report, "//testcase[@name='hot-prefix']/skipped/@message"))
        .startsWith("no-evidence");
    assertThat(evaluateXpath(report, "//error/@message"))
        .contains(getPrimaryAddress(0), "--no-monitor");
  }

  @Test
  void markdownFitsCommentSizeLimit() {
    SnapshotBuilder builder = newStandalone();
    for (int index = 0; index < 100; index++) {
      String name = index + "||||||||||long".repeat(9) + "g".repeat(10_000);
      long bytes = (index % 2 == 0 ? 200 : 2) * MIB;
      builder.configureNode(0, node -> node.addBigKey(name, "string", bytes, bytes));
    }
    assertThat(MarkdownSummary.render(PolicyGate.evaluate(builder.build())))
        .contains("more in the report")
        .hasSizeLessThan(65_536);
  }

  @Test
  void cpuSkewIsPublishedAsPercentage() {
    AnalysisResult report =
        PolicyGate.evaluate(
            newEvenCluster(3)
                .addDefaultData()
                .addDefaultTraffic()
                .configureNode(0, node -> node.addKeylessCommands("PUBLISH", 1, 450_000))
                .build());
    assertThat(MarkdownSummary.render(report)).contains("CPU 30%");
  }

  @Test
  void markdownMasksAclUserInCommands() {
    var connection =
        new ConnectionInfo(List.of("h:1"), List.of(), List.of(), "pat.doe@example.com", Map.of());
    var snapshot =
        newStandalone()
            .configureNode(0, node -> node.addBigKey("huge", "string", 200 * MIB, 200 * MIB))
            .build()
            .withConnection(connection);
    assertThat(MarkdownSummary.render(PolicyGate.evaluate(snapshot)))
        .contains("--user")
        .doesNotContain("pat.doe", "example.com");
  }
}
