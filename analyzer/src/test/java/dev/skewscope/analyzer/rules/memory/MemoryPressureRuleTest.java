package dev.skewscope.analyzer.rules.memory;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.Severity.CRITICAL;
import static dev.skewscope.model.snapshot.Severity.WARNING;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.CounterDeltas.ErrorPrefix;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class MemoryPressureRuleTest {
  private final Rule rule = new MemoryPressureRule();

  private static SnapshotBuilder createServer(long usedMebibytes, String policy) {
    return newStandalone()
        .addKeys("cart:*", 80_000, 1_000)
        .configureNode(
            0,
            node ->
                node.setMaxMemory(100 * MIB)
                    .setInfoField("used_memory", usedMebibytes * MIB)
                    .setConfig("maxmemory-policy", policy));
  }

  @Test
  void ranksBigKeyOrOutputBufferAboveSmallerPatterns() {
    assertThat(getFirstCause(node -> node.addBigKey("backlog", "list", 300 * MIB, 1_000)).kind())
        .isEqualTo(Cause.Kind.BIG_KEY);
    assertThat(
            getFirstCause(node ->
                    node.addOutputBuffer(
                        "10.1.0.7:4000", ClientBufferStats.Kind.NORMAL, 300 * MIB, 0))
                .kind())
        .isEqualTo(Cause.Kind.CLIENT_BUFFER);
  }

  private Cause getFirstCause(Consumer<NodeBuilder> addMemory) {
    var snapshot = createServer(390, "noeviction").configureNode(0, addMemory);
    List<Cause> causes = getOnlyFinding(rule, snapshot).causes();
    assertThat(causes.stream().mapToDouble(Cause::share).sum()).isCloseTo(1, within(1e-6));
    return causes.getFirst();
  }

  @Test
  void warnsAboveFullnessWithNothingToEvict() {
    assertThat(evaluateRule(rule, createServer(90, "noeviction")).outcome()).isEqualTo(PASSED);
    for (String policy : List.of("noeviction", "volatile-lru")) {
      Finding finding = getOnlyFinding(rule, createServer(91, policy));
      assertThat(finding.severity()).isEqualTo(WARNING);
      assertThat(finding.metrics()).containsEntry(MetricKey.SHARE, 0.91);
      assertThat(finding.evidence()).anyMatch(line -> line.contains("cart:*"));
      assertThat(finding.causes().getFirst())
          .extracting(Cause::kind, Cause::subject)
          .containsExactly(Cause.Kind.PATTERN, "cart:*");
    }
  }

  @Test
  void passesFullCache() {
    assertThat(evaluateRule(rule, createServer(101, "allkeys-lfu")).outcome()).isEqualTo(PASSED);
    var expiringSnapshot =
        createServer(100, "volatile-lru")
            .addKeys("session:*", 20_000, 1_000)
            .configureNode(0, node -> node.setExpiringKeyCount(20_000));
    assertThat(evaluateRule(rule, expiringSnapshot).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, expiringSnapshot.skipSource(CollectionGap.Source.SCAN)).outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void isCriticalWhenWritesAreRejected() {
    assertThat(getOnlyFinding(rule, createServer(101, "noeviction")).severity())
        .isEqualTo(CRITICAL);
    Finding finding =
        getOnlyFinding(
            rule,
            createServer(100, "allkeys-lru")
                .configureNode(0, node -> node.setErrorCount(ErrorPrefix.OOM, 50)));
    assertThat(finding.severity()).isEqualTo(CRITICAL);
    assertThat(finding.metrics()).containsEntry(MetricKey.ERRORS_PER_SECOND, 5.0);
  }

  @Test
  void excludesBuffersThatMaxmemoryDoesNotCount() {
    var snapshot =
        createServer(120, "noeviction")
            .configureNode(0, node -> node.setInfoField("mem_not_counted_for_evict", 40 * MIB));
    assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(PASSED);
  }

  @Test
  void comparesWithHostMemoryWithoutMaxmemory() {
    var snapshot =
        createServer(95, "allkeys-lru")
            .configureNode(
                0, node -> node.setMaxMemory(0).setInfoField("total_system_memory", 100 * MIB));
    assertThat(getOnlyFinding(rule, snapshot).severity()).isEqualTo(WARNING);
  }

  @Test
  void hasNoEvidenceWithoutAnyMemoryLimit() {
    var snapshot =
        createServer(95, "allkeys-lru")
            .configureNode(0, node -> node.setMaxMemory(0).removeInfoFields("total_system_memory"));
    assertThat(evaluateRule(rule, snapshot).unevaluatedNodes()).hasSize(1);
  }
}
