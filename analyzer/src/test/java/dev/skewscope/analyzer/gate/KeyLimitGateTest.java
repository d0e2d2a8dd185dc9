package dev.skewscope.analyzer.gate;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.analyzer.redact.Redactor;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.engine.RulePolicy;
import dev.skewscope.analyzer.rules.engine.RulePolicy.KeyOverride;
import dev.skewscope.analyzer.rules.engine.RulePolicy.RuleSettings;
import dev.skewscope.collectors.aggregate.keyspace.KeyspaceAggregator;
import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.sharding.PlacementHashes;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Runs keys through the scan's aggregator, then through the gate. */
class KeyLimitGateTest {
  private static final Policy STRICT = Policy.DEFAULT.withFailOn(FailOn.WARNING);
  private static final RuleSettings UNCHANGED = new RuleSettings(null, null, Map.of());

  private final Map<String, KeyDetail> keys = new LinkedHashMap<>();
  private long hiddenBytes;
  private String unmeasuredType = "";

  @Test
  void countsEveryBigKeyAndListsBoundedNumber() {
    addStrings("export:", 12_001, 2 * MIB);
    Snapshot snapshot = scanKeys(STRICT);
    assertThat(snapshot.nodes().getFirst().keyspace().largestKeys().keys()).hasSize(100);
    assertThat(findGroups(evaluate(snapshot, STRICT, null)))
        .singleElement()
        .satisfies(group -> {
          assertThat(group.subject()).isEqualTo("export:*");
          assertThat(group.metrics()).containsEntry(MetricKey.KEYS, 12_001.0);
        });
  }

  @Test
  void newSmallestBigKeyFailsBaseline() {
    addStrings("export:", 300, 2 * MIB);
    Baseline baseline = Baseline.of(audit(STRICT, null));
    assertThat(audit(STRICT, baseline).verdict()).isEqualTo(Verdict.PASS);
    addString("leaderboard", MIB);
    assertThat(findFailing(audit(STRICT, baseline))).containsExactly("leaderboard");
    keys.remove("leaderboard");
    addString("export:9999", MIB);
    assertThat(findFailing(audit(STRICT, baseline))).containsExactly("export:*");
  }

  @Test
  void deletingBigKeysPassesBaseline() {
    addStrings("export:", 130, 2 * MIB);
    Baseline baseline = Baseline.of(audit(STRICT, null));
    for (int remaining : List.of(120, 100, 20)) {
      IntStream.range(remaining, 130).forEach(index -> keys.remove("export:" + index));
      assertThat(findFailing(audit(STRICT, baseline))).isEmpty();
    }
  }

  @Test
  void largerKeyFailsBaselineDespiteLowerCount() {
    addStrings("export:", 130, 2 * MIB);
    Baseline baseline = Baseline.of(audit(STRICT, null));
    keys.keySet().removeAll(List.of("export:1", "export:2"));
    addString("export:9999", 50 * MIB);
    assertThat(findFailing(audit(STRICT, baseline))).containsExactly("export:9999");
  }

  @Test
  void unlistedKeyIsNotResolved() {
    addStrings("export:", 100, 2 * MIB);
    Baseline baseline = Baseline.of(audit(STRICT, null));
    addStrings("video:", 150, 5 * MIB);
    AnalysisResult report = audit(STRICT, baseline);
    assertThat(findFailing(report)).isNotEmpty().allMatch(subject -> subject.startsWith("video:"));
    assertThat(report.absentFindings()).isEmpty();
  }

  @Test
  void overrideHidesNoOtherKey() {
    addStrings("export:", 300, 5 * MIB);
    addString("cart:9", 2 * MIB);
    for (RuleSettings exemptSettings :
        List.of(
            new RuleSettings(false, null, Map.of()),
            new RuleSettings(null, Severity.INFO, Map.of()),
            new RuleSettings(null, null, Map.of("string-size", 1e9)))) {
      Policy policy = createPolicy(UNCHANGED, new KeyOverride(Glob.of("export:*"), exemptSettings));
      assertThat(findFailing(audit(policy, null))).containsExactly("cart:9");
      var redactor = new Redactor("sixteen or more characters");
      Snapshot redactedSnapshot = redactor.redact(scanKeys(policy), List.of());
      assertThat(redactedSnapshot.toString()).doesNotContain("export", "cart");
      assertThat(
              findFailing(
                  PolicyGate.evaluate(redactedSnapshot, policy, null, LocalDate.EPOCH, redactor)))
          .map(redactor::unredact)
          .containsExactly("cart:9");
    }
  }

  @Test
  void lowerThresholdFailsAfterRescanAndIsIncompleteWithout() {
    addStrings("export:", 300, 150_000);
    Policy lowerPolicy =
        createPolicy(new RuleSettings(null, null, Map.of("string-size", 100_000.0)));
    assertThat(findFailing(audit(lowerPolicy, null))).contains("export:*", "export:299");
    assertThat(evaluate(scanKeys(STRICT), lowerPolicy, null).verdict())
        .isEqualTo(Verdict.INCOMPLETE);
  }

  @Test
  void manyLargeCollectionsWithinThresholdsPass() {
    IntStream.range(0, 300)
        .forEach(index -> keys.put("cart:" + index, new KeyDetail("hash", 2 * MIB, 900L, null)));
    Policy higherPolicy = createPolicy(new RuleSettings(null, null, Map.of("elements", 90_000.0)));
    for (Policy policy : List.of(STRICT, higherPolicy)) {
      assertThat(evaluate(scanKeys(STRICT), policy, null).verdict()).isEqualTo(Verdict.PASS);
    }
  }

  @Test
  void budgetNamesKeysAndTheirPattern() {
    addStrings("session:", 500, 2_000);
    addStrings("user:", 500, 100);
    var budget = new Budget("b", Budget.LimitType.MAX_KEY_SIZE, 2_099, null, Severity.CRITICAL);
    var policy =
        new Policy(FailOn.CRITICAL, Map.of(), List.of(budget), List.of(), List.of(), List.of());
    AnalysisResult report = audit(policy, null);
    assertThat(findFailing(report)).contains("session:*", "session:499").doesNotContain("*");
    assertThat(findGroups(report).getFirst().metrics()).containsEntry(MetricKey.KEYS, 400.0);
    assertThat(findFailing(evaluate(scanKeys(STRICT), policy, null))).containsExactly("session:*");
  }

  @Test
  void unaccountedMemoryNamesExtrapolatedKeys() {
    keys.put("cart:42", new KeyDetail("hash", 3 * MIB, 45_000L, null, true));
    hiddenBytes = 5 * MIB;
    assertThat(audit(STRICT, null).verdict()).isEqualTo(Verdict.PASS);
    hiddenBytes = 230 * MIB;
    AnalysisResult report = audit(Policy.DEFAULT, null);
    assertThat(report.verdict()).isEqualTo(Verdict.FAIL);
    assertThat(report.findings().getFirst().finding().summary()).contains("cart:42");
    keys.put("cart:42", new KeyDetail("hash", 3 * MIB, 45_000L, null));
    assertThat(audit(STRICT, null).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void scanWithoutSizesIsIncompleteUnlessRuleIsOff() {
    Snapshot unsizedSnapshot =
        SnapshotBuilder.newStandalone()
            .addDefaultData()
            .configureNode(
                0,
                node -> node.addGap(CollectionGap.Source.MEMORY_USAGE, CollectionGap.Kind.REFUSED))
            .build();
    assertThat(evaluate(unsizedSnapshot, STRICT, null).verdict()).isEqualTo(Verdict.INCOMPLETE);
    Policy disabledPolicy = createPolicy(new RuleSettings(false, null, Map.of()));
    assertThat(evaluate(unsizedSnapshot, disabledPolicy, null).verdict()).isEqualTo(Verdict.PASS);
  }

  private void addStrings(String prefix, int count, long minBytes) {
    IntStream.range(0, count).forEach(index -> addString(prefix + index, minBytes + index));
  }

  private void addString(String name, long bytes) {
    keys.put(name, new KeyDetail("string", bytes, bytes, null));
  }

  private AnalysisResult audit(Policy policy, Baseline baseline) {
    return evaluate(scanKeys(policy), policy, baseline);
  }

  @Test
  void refusedLengthIsIncompleteExceptForArray() {
    unmeasuredType = "hash";
    assertThat(audit(Policy.DEFAULT, null).verdict()).isEqualTo(Verdict.INCOMPLETE);
    unmeasuredType = "array";
    assertThat(audit(Policy.DEFAULT, null).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void extrapolatedSizeIsLimitedToMemoryThatOtherKeysLeave() {
    addStrings("page:", 200, MIB / 2);
    keys.put("cart:42", new KeyDetail("hash", 110 * MIB, 200_000L, null, true));
    assertThat(audit(Policy.DEFAULT, null).verdict()).isEqualTo(Verdict.FAIL);
    hiddenBytes = -94 * MIB;
    AnalysisResult report = audit(Policy.DEFAULT, null);
    assertThat(report.verdict()).isEqualTo(Verdict.PASS);
    assertThat(report.findings().getFirst().finding().metrics().get(MetricKey.BYTES))
        .isBetween(16.0 * MIB, 42.0 * MIB);
  }

  private Snapshot scanKeys(Policy policy) {
    Snapshot emptySnapshot = SnapshotBuilder.newStandalone().build();
    var aggregator =
        new KeyspaceAggregator(
            emptySnapshot.layout().kind(),
            1,
            List.of(),
            PlacementHashes.of(emptySnapshot.layout()),
            policy.createKeyLimits());
    keys.forEach((name, detail) ->
        aggregator.accept(
            new KeyRecord()
                .reset(0, name.getBytes(UTF_8), 0, name.length(), detail.bytes())
                .setDetail(detail)));
    if (!unmeasuredType.isEmpty()) {
      aggregator.addUnknownLength("cart".getBytes(UTF_8), unmeasuredType, 2_000_000);
    }
    aggregator.setDatasetBytes(
        hiddenBytes + keys.values().stream().mapToLong(KeyDetail::bytes).sum());
    KeyspaceStats scan =
        aggregator
            .close(List.of())
            .build(KeyspaceStats.Coverage.FULL, true, 0, 0, false, List.of());
    NodeSnapshot node = emptySnapshot.nodes().getFirst();
    return new Snapshot(
        emptySnapshot.provenance(),
        emptySnapshot.layout(),
        List.of(
            new NodeSnapshot(
                node.member(), node.server(), null, null, null, scan, null, List.of())));
  }

  private static AnalysisResult evaluate(Snapshot snapshot, Policy policy, Baseline baseline) {
    return PolicyGate.evaluate(snapshot, policy, baseline, LocalDate.EPOCH, null);
  }

  private static Policy createPolicy(RuleSettings generalSettings, KeyOverride... overrides) {
    Map<String, RulePolicy> rules =
        Map.of("big-key", new RulePolicy(generalSettings, List.of(overrides)));
    return new Policy(FailOn.WARNING, rules, List.of(), List.of(), List.of(), List.of());
  }

  private static List<String> findFailing(AnalysisResult report) {
    return report.findings().stream()
        .filter(AnalysisResult.GatedFinding::failsGate)
        .map(gatedFinding -> gatedFinding.finding().subject())
        .toList();
  }

  private static List<Finding> findGroups(AnalysisResult report) {
    return report.findings().stream()
        .map(AnalysisResult.GatedFinding::finding)
        .filter(finding -> finding.subjectKind() == SubjectKind.PATTERN)
        .toList();
  }
}
