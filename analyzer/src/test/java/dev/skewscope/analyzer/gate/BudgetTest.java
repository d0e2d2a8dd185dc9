package dev.skewscope.analyzer.gate;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.findings.RuleResult;
import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.analyzer.rules.budget.Budget;
import dev.skewscope.analyzer.rules.budget.Budget.LimitType;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BudgetTest {
  private static AnalysisResult evaluateBudget(
      SnapshotBuilder snapshot, LimitType limit, String max, String keys) {
    Budget budget =
        new Budget(
            "b",
            limit,
            QuantityParser.parse(limit.getUnit(), max),
            keys == null ? null : Glob.of(keys),
            Severity.CRITICAL);
    Policy policy =
        new Policy(FailOn.CRITICAL, Map.of(), List.of(budget), List.of(), List.of(), List.of());
    return PolicyGate.evaluate(snapshot.build(), policy, null, LocalDate.EPOCH, null);
  }

  private static RuleResult getBudgetResult(AnalysisResult result) {
    return result.ruleResults().getLast();
  }

  @ParameterizedTest
  @CsvSource({
    "MAX_KEY_SIZE, 1MB, cache:*, PASS, ",
    "MAX_KEY_SIZE, 1MB, , FAIL, export:7",
    "MAX_KEY_SIZE, 500, user:*, PASS, ",
    "MAX_KEY_SIZE, 500, session:*, FAIL, session:*",
    "MAX_KEY_SIZE, 500, session:ab*, INCOMPLETE, ",
    "MAX_KEY_ELEMENTS, 9000, export:*, PASS, ",
    "MAX_KEY_ELEMENTS, 8999, export:*, FAIL, export:7",
    "MAX_KEYS, 40000, session:*, PASS, ",
    "MAX_KEYS, 39999, session:*, FAIL, session:*",
    "MAX_KEYS, 100, session:ab*, INCOMPLETE, ",
    "MAX_KEYS, 0, debug:*, PASS, ",
    "MAX_TOTAL_SIZE, 60MB, cache:*, PASS, ",
    "MAX_TOTAL_SIZE, 59MB, cache:*, FAIL, cache:*"
  })
  void passesOnlyIfSnapshotProvesBudget(
      LimitType limit, String max, String keys, Verdict verdict, String subject) {
    var snapshot =
        newStandalone()
            .addDefaultData()
            .configureNode(0, node -> node.addBigKey("export:7", "hash", 2 * MIB, 9000));
    AnalysisResult result = evaluateBudget(snapshot, limit, max, keys);
    assertThat(result.verdict()).isEqualTo(verdict);
    assertThat(
            getBudgetResult(result).findings().stream()
                .map(Finding::subject)
                .findFirst()
                .orElse(null))
        .isEqualTo(subject);
    assertThat(getBudgetResult(result).outcome() == RuleOutcome.NO_EVIDENCE)
        .isEqualTo(verdict == Verdict.INCOMPLETE);
  }

  @Test
  void ignoresAllocatorRoundingOfStrings() {
    var snapshot =
        newStandalone().configureNode(0, node -> node.addBigKey("cache:1", "string", MIB, 950_000));
    assertThat(evaluateBudget(snapshot, LimitType.MAX_KEY_SIZE, "1MB", "cache:*").verdict())
        .isEqualTo(Verdict.PASS);
  }

  @Test
  void needsFullScanWithSizes() {
    for (SnapshotBuilder snapshot :
        List.of(
            newStandalone().addDefaultData().skipSource(CollectionGap.Source.SCAN),
            newStandalone()
                .addDefaultData()
                .configureNode(
                    0,
                    node ->
                        node.addGap(CollectionGap.Source.MEMORY_USAGE, CollectionGap.Kind.REFUSED)),
            newStandalone()
                .addDefaultData()
                .configureNode(0, node -> node.setCoverage(KeyspaceStats.Coverage.SAMPLED)))) {
      AnalysisResult result = evaluateBudget(snapshot, LimitType.MAX_KEY_SIZE, "1MB", "cache:*");
      assertThat(getBudgetResult(result).outcome()).isEqualTo(RuleOutcome.NO_EVIDENCE);
      assertThat(result.incomplete()).first().asString().contains("budget:b", getPrimaryAddress(0));
    }
  }

  @ParameterizedTest
  @CsvSource({"MAX_MEMORY_SKEW", "MAX_KEY_COUNT_SKEW", "MAX_TRAFFIC_SKEW"})
  void limitsSkew(LimitType limit) {
    var snapshot = newCluster(1.17, 1, 1).addDefaultData().addDefaultTraffic();
    assertThat(getBudgetResult(evaluateBudget(snapshot, limit, "15%", null)).findings())
        .extracting(Finding::subject)
        .containsExactly(getPrimaryAddress(0));
    assertThat(getBudgetResult(evaluateBudget(snapshot, limit, "18%", null)).outcome())
        .isEqualTo(RuleOutcome.PASSED);
    var incompleteSnapshot =
        newEvenCluster(3)
            .addDefaultData()
            .configureNode(
                1, node -> node.addGap(CollectionGap.Source.NODE, CollectionGap.Kind.FAILED));
    assertThat(getBudgetResult(evaluateBudget(incompleteSnapshot, limit, "15%", null)).outcome())
        .isEqualTo(RuleOutcome.NO_EVIDENCE);
    assertThat(getBudgetResult(evaluateBudget(newStandalone(), limit, "15%", null)).outcome())
        .isEqualTo(RuleOutcome.NOT_APPLICABLE);
  }

  @Test
  void limitsMemoryUseOnlyWithMaxmemory() {
    var limitedSnapshot =
        newStandalone().addDefaultData().configureNode(0, node -> node.setMaxMemory(200 * MIB));
    assertThat(evaluateBudget(limitedSnapshot, LimitType.MAX_MEMORY_USE, "40%", null).verdict())
        .isEqualTo(Verdict.FAIL);
    assertThat(evaluateBudget(limitedSnapshot, LimitType.MAX_MEMORY_USE, "80%", null).verdict())
        .isEqualTo(Verdict.PASS);
    assertThat(evaluateBudget(newStandalone(), LimitType.MAX_MEMORY_USE, "80%", null).verdict())
        .isEqualTo(Verdict.INCOMPLETE);
  }
}
