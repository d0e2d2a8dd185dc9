package dev.skewscope.analyzer.rules.cluster;

import static dev.skewscope.analyzer.findings.RuleOutcome.NOT_APPLICABLE;
import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.model.snapshot.CollectionGap;
import org.junit.jupiter.api.Test;

class ConfigDriftRuleTest {
  private final Rule rule = new ConfigDriftRule();

  @Test
  void passesOnlyWhereSettingsWereRead() {
    assertThat(evaluateRule(rule, newHealthyCluster()).outcome()).isEqualTo(PASSED);
    assertThat(evaluateRule(rule, newStandalone()).outcome()).isEqualTo(NOT_APPLICABLE);
    assertThat(
            evaluateRule(rule, newHealthyCluster().skipSource(CollectionGap.Source.CONFIG))
                .outcome())
        .isEqualTo(NO_EVIDENCE);
  }

  @Test
  void reportsSettingAndDeviatingNode() {
    Finding finding =
        getOnlyFinding(
            rule,
            newHealthyCluster()
                .configureNode(1, node -> node.setConfig("maxmemory-policy", "allkeys-lru")));
    assertThat(finding)
        .extracting(Finding::subject, Finding::node)
        .containsExactly("maxmemory-policy", "10.0.0.2:6379");
    assertThat(finding.node()).isEqualTo(getPrimaryAddress(1));
  }

  @Test
  void detectsVersionDriftWithoutConfig() {
    assertThat(
            getOnlyFinding(
                    rule,
                    newHealthyCluster()
                        .skipSource(CollectionGap.Source.CONFIG)
                        .configureNode(0, node -> node.setVersion("7.4.1")))
                .subject())
        .isEqualTo("version");
  }

  @Test
  void allowsMaxmemoryProportionalToWeight() {
    var weightedSnapshot =
        newShards(1, 2)
            .configureNode(0, node -> node.setMaxMemory(100 * MIB))
            .configureNode(1, node -> node.setMaxMemory(200 * MIB));
    assertThat(evaluateRule(rule, weightedSnapshot).outcome()).isEqualTo(PASSED);
    assertThat(
            getOnlyFinding(rule, weightedSnapshot.configureNode(1, node -> node.setMaxMemory(0)))
                .subject())
        .isEqualTo("maxmemory");
  }
}
