package dev.skewscope.reports.config;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.gate.AnalysisResult;
import dev.skewscope.analyzer.gate.Baseline;
import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.gate.TopologyChanges;
import dev.skewscope.analyzer.gate.Verdict;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.ThresholdDefinition;
import dev.skewscope.analyzer.rules.engine.RuleRegistry;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.reports.json.ReportJson;
import dev.skewscope.reports.store.BaselineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests policies end to end, from YAML text to the gate's result. */
class PolicyFileTest {
  private static final LocalDate TODAY = LocalDate.of(2026, 3, 2);
  private static final Snapshot BIG_KEY_SNAPSHOT =
      newStandalone()
          .addDefaultData()
          .configureNode(0, node -> node.addBigKey("cache:page:1", "string", MIB / 2, MIB / 2))
          .configureNode(0, node -> node.addBigKey("export:1", "string", 5 * MIB, 5 * MIB))
          .configureNode(0, node -> node.addBigKey("archive:1", "string", 6 * MIB, 6 * MIB))
          .build();
  private static final String SUPPRESSION_POLICY =
      """
      fail-on: warning
      suppressions:
        - {rule: big-key, subject: "export:1", reason: Moves to object storage., expires: 2026-03-02}
        - {rule: big-key, subject: "archive:*", reason: Read once a year., expires: 2026-12-31}
        - {rule: big-key, subject: "deleted:1", reason: Gone by now., expires: 2026-12-31}
      """;

  @TempDir Path directory;

  private Policy readPolicy(String text) throws IOException {
    return PolicyFile.read(Files.writeString(directory.resolve("policy.yaml"), text));
  }

  private AnalysisResult evaluatePolicy(Snapshot snapshot, String policy) throws IOException {
    return PolicyGate.evaluate(snapshot, readPolicy(policy), null, TODAY, null);
  }

  private static List<String> getBigKeyFindings(AnalysisResult report) {
    return report.findings().stream()
        .map(AnalysisResult.GatedFinding::finding)
        .filter(finding -> finding.rule().equals("big-key"))
        .map(finding -> finding.severity().getLabel() + " " + finding.subject())
        .toList();
  }

  @Test
  void templateContainsEveryDefault() throws IOException {
    Policy template = readPolicy(PolicyTemplate.render());
    for (Rule rule : RuleRegistry.ALL) {
      for (ThresholdDefinition threshold : rule.getDescriptor().thresholds()) {
        assertThat(template.getRulePolicy(rule.getId()).defaults().thresholds())
            .containsEntry(threshold.name(), threshold.defaultValue());
      }
    }
    assertThat(evaluatePolicy(BIG_KEY_SNAPSHOT, PolicyTemplate.render()).ruleResults())
        .isEqualTo(PolicyGate.evaluate(BIG_KEY_SNAPSHOT).ruleResults());
    assertThat(readPolicy("# nothing yet\n")).isEqualTo(Policy.DEFAULT);
    assertThatThrownBy(() -> readPolicy("")).hasMessageContaining("is empty");
  }

  @Test
  void templateExamplesAreValid() throws IOException {
    Policy examples = readPolicy(PolicyTemplate.render().replaceAll("(?m)^# ", ""));
    assertThat(examples.budgets()).hasSize(2);
    assertThat(examples.suppressions()).hasSize(1);
    assertThat(examples.patterns()).hasSize(1);
  }

  @Test
  void overridesApplyPerField() throws IOException {
    String policy =
        """
        rules:
          big-key:
            string-size: 5.5 MiB
            overrides:
              - {keys: "cache:page:*", severity: critical}
              - {keys: ["cache:*", "other:*"], string-size: 100KB, severity: info}
        """;
    assertThat(getBigKeyFindings(evaluatePolicy(BIG_KEY_SNAPSHOT, policy)))
        .containsExactly("critical cache:page:1", "warning archive:1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"off", "false", "{enabled: no}", "{severity: OFF}"})
  void disablesRule(String disabledValue) throws IOException {
    Policy policy = readPolicy("rules:\n  big-key: " + disabledValue);
    AnalysisResult report =
        PolicyGate.evaluate(
            BIG_KEY_SNAPSHOT,
            policy,
            Baseline.of(PolicyGate.evaluate(BIG_KEY_SNAPSHOT)),
            TODAY,
            null);
    assertThat(getBigKeyFindings(report)).isEmpty();
    assertThat(report.ruleResults())
        .anyMatch(result ->
            result.rule().equals("big-key") && result.outcome() == RuleOutcome.NOT_APPLICABLE);
    assertThat(report.absentFindings())
        .hasSize(2)
        .noneMatch(AnalysisResult.AbsentFinding::resolved);
  }

  @Test
  void disablingRuleForKeysDoesNotResolveTheirFindings() throws IOException {
    Policy policy =
        readPolicy("rules: {big-key: {overrides: [{keys: 'archive:*', enabled: false}]}}");
    AnalysisResult report =
        PolicyGate.evaluate(
            BIG_KEY_SNAPSHOT,
            policy,
            Baseline.of(PolicyGate.evaluate(BIG_KEY_SNAPSHOT)),
            TODAY,
            null);
    assertThat(getBigKeyFindings(report)).containsExactly("warning export:1");
    assertThat(report.absentFindings())
        .hasSize(1)
        .noneMatch(AnalysisResult.AbsentFinding::resolved);
  }

  @Test
  void suppressionExpiresAfterLastDayDespiteBaseline() throws IOException {
    AnalysisResult lastDay = evaluatePolicy(BIG_KEY_SNAPSHOT, SUPPRESSION_POLICY);
    assertThat(lastDay.verdict()).isEqualTo(Verdict.PASS);
    assertThat(getBigKeyFindings(lastDay)).hasSize(2);
    assertThat(lastDay.notices()).singleElement().asString().contains("line 5", "unused");
    Baseline baseline =
        BaselineFile.read(
            Files.writeString(directory.resolve("b.json"), ReportJson.render(lastDay)));
    AnalysisResult next =
        PolicyGate.evaluate(
            BIG_KEY_SNAPSHOT, readPolicy(SUPPRESSION_POLICY), baseline, TODAY.plusDays(1), null);
    assertThat(next.findings().stream().filter(AnalysisResult.GatedFinding::failsGate))
        .extracting(gatedFinding -> gatedFinding.finding().subject())
        .containsExactly("export:1");
    assertThat(next.notices().get(0)).contains("line 3", "expired on 2026-03-02");
  }

  @Test
  void suppressionIsNotReportedUnusedWithoutEvidence() throws IOException {
    assertThat(
            evaluatePolicy(
                    newStandalone().skipSource(CollectionGap.Source.SCAN).build(),
                    SUPPRESSION_POLICY)
                .notices())
        .isEmpty();
  }

  @Test
  void suppressionMatchesAfterFailoverAndPortChange() throws IOException {
    Snapshot skewedSnapshot =
        newCluster(3, 1, 1)
            .addReplicas(1)
            .addDefaultData()
            .configureNode(
                1,
                node ->
                    node.addOutputBuffer(
                        "10.9.0.1:61234", ClientBufferStats.Kind.NORMAL, 20 * MIB, 0))
            .build();
    String policy =
        """
        suppressions:
          - {rule: memory-skew, subject: "10.0.0.1:6379", reason: r, expires: 2026-12-31}
          - {rule: output-buffer-backlog, subject: "10.9.0.1:5", reason: r, expires: 2026-12-31}
        """;
    assertThat(
            evaluatePolicy(TopologyChanges.simulateFailover(skewedSnapshot, 0), policy).findings())
        .filteredOn(gatedFinding -> gatedFinding.suppression() != null)
        .hasSize(2);
  }

  @Test
  void missingRequiredEvidenceMakesRunIncomplete() throws IOException {
    String policy = "require-evidence: big-key";
    assertThat(evaluatePolicy(BIG_KEY_SNAPSHOT, policy).verdict()).isEqualTo(Verdict.PASS);
    AnalysisResult withoutEvidence =
        evaluatePolicy(newStandalone().skipSource(CollectionGap.Source.SCAN).build(), policy);
    assertThat(withoutEvidence.verdict()).isEqualTo(Verdict.INCOMPLETE);
    assertThat(withoutEvidence.incomplete()).singleElement().asString().contains("big-key");
  }

  @Test
  void matchesPlaintextNamesUnderRedactionWithoutDisclosingThem() throws IOException {
    Policy policy =
        readPolicy(
            SUPPRESSION_POLICY.replace("Read once a year.", "archive:1 is read once a year.")
                + "rules: {big-key: {overrides: [{keys: 'cach*', string-size: 100KB}]}}\n"
                + "budgets: {logins: {keys: 'sess*', max-keys: 10}}");
    Redactor redactor = new Redactor("sixteen or more characters");
    Snapshot redactedSnapshot = redactor.redact(BIG_KEY_SNAPSHOT, List.of());
    AnalysisResult report = PolicyGate.evaluate(redactedSnapshot, policy, null, TODAY, redactor);
    assertThat(report.findings().stream().filter(AnalysisResult.GatedFinding::failsGate))
        .extracting(gatedFinding -> redactor.unredact(gatedFinding.finding().subject()))
        .containsExactly("sess*", "cache:page:1");
    assertThat(ReportJson.render(report)).doesNotContain("export:", "archive", "deleted:", "sess*");
    assertThat(PolicyGate.evaluate(redactedSnapshot, policy, null, TODAY, null).incomplete())
        .hasSize(2)
        .allMatch(sentence -> sentence.contains("redacted"));
  }

  @Test
  void readsUtf16CrlfAndYamlAnchors() throws IOException {
    Path file = directory.resolve("windows.yaml");
    Files.writeString(file, "\uFEFF" + SUPPRESSION_POLICY.replace("\n", "\r\n"), UTF_16LE);
    assertThat(PolicyFile.read(file)).isEqualTo(readPolicy(SUPPRESSION_POLICY));
    Policy sharedPolicy =
        readPolicy("rules:\n  big-key: &loud {severity: critical}\n  hot-key: {<<: *loud}");
    assertThat(sharedPolicy.getRulePolicy("hot-key"))
        .isEqualTo(sharedPolicy.getRulePolicy("big-key"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          rules:~  big-keyy:~    severity: critical | line 2: unknown rule 'big-keyy'. Did you mean 'big-key'?
          rule: {} | line 1: unknown field 'rule'. Did you mean 'rules'?
          rules:~  big-key:~    string_size: 1MB | line 3: unknown big-key field 'string_size'. Did you mean 'string-size'?
          rules:~  big-key:~    severity: critcal | Did you mean 'critical'?
          rules:~  big-key:~    string-size: 1,5MB | line 3: string-size: '1,5MB' is not a size
          rules:~  big-key:~    string-size: | line 3: string-size has no value
          rules:~  big-key: off~  big-key: on | line 3: big-key is already set on line 2
          rules:~  memory-skew:~    overrides: [] | line 3: memory-skew is about a node
          rules:~  big-key:~    overrides:~      - severity: info | line 4: an override needs 'keys'
          rules: {big-key: off}~require-evidence: [big-key] | line 2: big-key is disabled
          budgets:~  b: {max-memory-skew: 15} | line 2: max-memory-skew: '15' is not a percentage
          budgets:~  b: {max-keys: 1, max-key-size: 1} | line 2: a budget has exactly one of
          budgets:~  b: {max-memory-use: 9%, keys: a} | line 2: max-memory-use is about whole nodes
          patterns:~  - *:cart | line 2: not valid YAML
          patterns:~  - {tenant} | line 2: patterns takes one value. Put it in quotes
          suppressions:~  - {rule: big-key, subject: a, expires: 2027-01-01} | line 2: a suppression needs 'reason'
          suppressions:~  - {rule: big-key, subject: a, reason: r} | line 2: a suppression needs 'expires'
          suppressions:~  - {rule: big-key, subject: a, reason: r, expires: 01/02/2027} | YYYY-MM-DD
          suppressions:~  - {rule: big-key, subject: a, reason: r, expires: 2027-02-30} | YYYY-MM-DD
          suppressions:~  - {rule: bigkey, subject: a, reason: r, expires: 2027-02-03} | Did you mean 'big-key'?
          fail-on: never~---~fail-on: warning | line 2: not valid YAML
          just text | line 1: A policy takes lines of 'name: value'
          """)
  void rejectsInvalidPolicyWithLineNumber(String policy, String expectedMessage) {
    assertThatThrownBy(() -> readPolicy(policy.replace('~', '\n')))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("policy.yaml")
        .hasMessageContaining(expectedMessage);
  }
}
