package dev.skewscope.reports.ci;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.model.snapshot.SnapshotMetadata;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.reports.files.RunFailure;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;

/** One test case for each finding, for each check without findings, and for the run's coverage. */
public final class JunitXml {
  private static final int MAX_NAME_LENGTH = 1000;
  private static final String COVERAGE_CLASS_NAME = "coverage";
  private static final String COVERAGE_CASE_NAME = "the run is complete";

  private enum TestStatus {
    PASSED("system-out"),
    SKIPPED("skipped"),
    FAILURE("failure"),
    ERROR("error");

    private final String element;

    TestStatus(String element) {
      this.element = element;
    }
  }

  private record TestCase(
      String rule, String name, TestStatus result, String message, String detail) {}

  private JunitXml() {}

  public static String render(AnalysisResult report) {
    SecretMasker masker = SecretMasker.of(report);
    UnaryOperator<String> formatName = subject -> truncateName(masker.mask(subject));
    CiFindingFormatter formatter = new CiFindingFormatter(report, formatName, masker::mask);
    List<TestCase> cases = new ArrayList<>();
    cases.add(
        report.incomplete().isEmpty()
            ? new TestCase(
                COVERAGE_CLASS_NAME,
                COVERAGE_CASE_NAME,
                TestStatus.PASSED,
                masker.mask(String.join(" ", report.notices())),
                "")
            : createIncompleteCase(masker.mask(String.join(" ", report.incomplete()))));
    report
        .findings()
        .forEach(gatedFinding -> cases.add(createFindingCase(gatedFinding, formatter, formatName)));
    for (RuleResult ruleResult : report.ruleResults()) {
      if (ruleResult.outcome() != RuleOutcome.FLAGGED) {
        TestStatus result =
            ruleResult.outcome() == RuleOutcome.PASSED ? TestStatus.PASSED : TestStatus.SKIPPED;
        String message = ruleResult.outcome().getLabel() + ": " + masker.mask(ruleResult.reason());
        cases.add(new TestCase(ruleResult.rule(), ruleResult.rule(), result, message, ""));
      }
    }
    SnapshotMetadata metadata = report.model().snapshot().provenance();
    return serializeXml(
        report.model().snapshot().getDeploymentName(),
        cases,
        Duration.between(metadata.startedAt(), metadata.endedAt()));
  }

  /** For a run that failed before any rule was evaluated. */
  public static String renderFailure(RunFailure failure) {
    return serializeXml(
        failure.deployment(),
        List.of(createIncompleteCase(SecretMasker.maskText(failure.message()))),
        Duration.ZERO);
  }

  private static TestCase createIncompleteCase(String message) {
    return new TestCase(
        COVERAGE_CLASS_NAME, COVERAGE_CASE_NAME, TestStatus.ERROR, message, message);
  }

  private static TestCase createFindingCase(
      AnalysisResult.GatedFinding gatedFinding,
      CiFindingFormatter formatter,
      UnaryOperator<String> formatName) {
    String subject = formatName.apply(gatedFinding.finding().subject());
    Finding finding = gatedFinding.finding();
    String status = formatter.formatGateStatus(gatedFinding);
    String node = finding.node();
    String message =
        "%s%s: %s%s: %s"
            .formatted(
                finding.severity().getLabel(),
                status.isEmpty() ? "" : ", " + status,
                subject,
                node == null || node.equals(finding.subject()) ? "" : " on " + node,
                formatter.formatMetrics(finding));
    TestStatus result =
        gatedFinding.failsGate()
            ? TestStatus.FAILURE
            : gatedFinding.suppression() == null ? TestStatus.PASSED : TestStatus.SKIPPED;
    String detail =
        message
            + CiFindingFormatter.findGenericRemediation(finding.rule()).map(" "::concat).orElse("");
    return new TestCase(finding.rule(), finding.rule() + " " + subject, result, message, detail);
  }

  private static String truncateName(String subject) {
    return KeyEscaping.abbreviate(subject, MAX_NAME_LENGTH);
  }

  private static String serializeXml(
      @Nullable String deployment, List<TestCase> cases, Duration duration) {
    var text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      for (String element : List.of("testsuites", "testsuite")) {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        xml.writeAttribute("name", "skewscope");
        xml.writeAttribute("tests", String.valueOf(cases.size()));
        xml.writeAttribute("failures", countCases(cases, TestStatus.FAILURE));
        xml.writeAttribute("errors", countCases(cases, TestStatus.ERROR));
        xml.writeAttribute("skipped", countCases(cases, TestStatus.SKIPPED));
        xml.writeAttribute("time", String.valueOf(duration.toMillis() / 1000.0));
      }
      if (deployment != null) {
        xml.writeStartElement("properties");
        xml.writeEmptyElement("property");
        xml.writeAttribute("name", "deployment");
        xml.writeAttribute("value", KeyEscaping.toPrintable(deployment));
        xml.writeEndElement();
      }
      // GitLab drops all but the first of the cases that share a name.
      Map<String, Integer> countByName = new HashMap<>();
      for (TestCase testCase : cases) {
        int occurrence = countByName.merge(testCase.name(), 1, Integer::sum);
        writeTestCase(
            xml,
            testCase,
            occurrence == 1 ? testCase.name() : testCase.name() + " (" + occurrence + ")");
      }
      xml.writeCharacters("\n");
      xml.writeEndDocument();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return text + "\n";
  }

  // XML cannot contain control characters, so all text passes through KeyEscaping.
  private static void writeTestCase(XMLStreamWriter xml, TestCase testCase, String name)
      throws XMLStreamException {
    xml.writeCharacters("\n  ");
    xml.writeStartElement("testcase");
    xml.writeAttribute("classname", "skewscope." + testCase.rule());
    xml.writeAttribute("name", KeyEscaping.toPrintable(name));
    if (!testCase.message().isEmpty()) {
      xml.writeStartElement(testCase.result().element);
      if (testCase.result() == TestStatus.PASSED) {
        xml.writeCharacters(KeyEscaping.toPrintable(testCase.message()));
      } else {
        xml.writeAttribute("message", KeyEscaping.toPrintable(testCase.message()));
        xml.writeCharacters(KeyEscaping.toPrintable(testCase.detail()));
      }
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static String countCases(List<TestCase> cases, TestStatus result) {
    return String.valueOf(cases.stream().filter(testCase -> testCase.result() == result).count());
  }
}
