package dev.skewscope.analyzer.rules.memory;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.clients.OutputBufferBacklogRule;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import org.junit.jupiter.api.Test;

class MemoryFragmentationRuleTest {
  private final Rule rule = new MemoryFragmentationRule();

  private static SnapshotBuilder createServer(long allocatedMebibytes, long fragmentedMebibytes) {
    return newStandalone()
        .configureNode(
            0,
            node ->
                node.setInfoField("allocator_allocated", allocatedMebibytes * MIB)
                    .setInfoField("allocator_frag_bytes", fragmentedMebibytes * MIB));
  }

  @Test
  void requiresBothExcessAndMinimumBytes() {
    assertThat(evaluateRule(rule, createServer(1, 64)).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, createServer(1_000, 500)).outcome()).isEqualTo(PASSED);
    assertThat(getOnlyFinding(rule, createServer(1_000, 501)).metrics())
        .containsEntry(MetricKey.FRAGMENTED_BYTES, 501.0 * MIB);
  }

  @Test
  void hasNoEvidenceWithoutAllocatorFields() {
    assertThat(
            evaluateRule(
                    rule,
                    newStandalone()
                        .configureNode(0, node -> node.removeInfoFields("allocator_frag_bytes")))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void fragmentationIsNotReportedAsPastOutputBuffer() {
    var snapshot =
        createServer(10, 100)
            .configureNode(
                0,
                node ->
                    node.setInfoField("used_memory_peak", 130 * MIB)
                        .setInfoField("used_memory_rss", 120 * MIB));
    assertThat(evaluateRule(new OutputBufferBacklogRule(), snapshot).outcome()).isEqualTo(PASSED);
  }
}
