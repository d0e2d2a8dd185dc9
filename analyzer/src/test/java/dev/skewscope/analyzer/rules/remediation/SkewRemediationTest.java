package dev.skewscope.analyzer.rules.remediation;

import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newShards;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newStandalone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.findings.Remediation;
import dev.skewscope.analyzer.rules.keys.HotKeyRule;
import dev.skewscope.analyzer.rules.skew.MemorySkewRule;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SkewRemediationTest {
  private static Remediation getMemoryRemediation(SnapshotBuilder snapshot) {
    return evaluateRule(new MemorySkewRule(), snapshot).findings().get(0).remediation();
  }

  private static Remediation getMemoryRemediation(Consumer<NodeBuilder> configurer) {
    return getMemoryRemediation(newHealthyCluster().configureNode(0, configurer));
  }

  @Test
  void advisesSlotMovesForSmallTagsAndSplittingForLargeTag() {
    Remediation manyTagsRemediation =
        getMemoryRemediation(node ->
            IntStream.range(0, 20)
                .forEach(index -> node.addTaggedKeys("shop" + index, "o:{*}:*", 4_000, 1_000)));
    assertThat(manyTagsRemediation.advice())
        .contains("move slots by memory")
        .doesNotContain("higher-cardinality");
    assertThat(
            getMemoryRemediation(node -> node.addTaggedKeys("shop", "o:{*}:*", 80_000, 1_000))
                .advice())
        .contains("higher-cardinality");
  }

  @Test
  void explainsPatternConcentration() {
    assertThat(getMemoryRemediation(node -> node.addKeys("pdf:*", 200, 400_000)).advice())
        .startsWith("pdf:* has only 200 keys");
    assertThat(
            getMemoryRemediation(
                    newShards(1, 1)
                        .addDefaultData()
                        .configureNode(0, node -> node.addKeys("job:*", 90_000, 900)))
                .advice())
        .contains("uses this shard directly");
  }

  @Test
  void identifiesNodeThatLostKeys() {
    var restartedSnapshot =
        newCluster(1, 1, 1)
            .configureAllNodes(node -> node.addKeys("k:*", 10_000, 1_000))
            .configureNode(0, node -> node.addKeys("k:*", 90_000, 1_000))
            .configureNode(1, node -> node.addKeys("k:*", 90_000, 1_000));
    assertThat(getMemoryRemediation(restartedSnapshot).advice())
        .contains(getPrimaryAddress(2) + " holds far less");
  }

  @Test
  void givesSpecificAdviceForOverhead() {
    assertThat(
            getMemoryRemediation(node ->
                    node.addMemoryOverhead(64 * MIB).setInfoField("used_memory_scripts", 64 * MIB))
                .advice())
        .contains("KEYS and ARGV");
  }

  @Test
  void listsKeysOfPatternAndOfTag() {
    assertThat(getMemoryRemediation(node -> node.addKeys("job:*", 100_000, 900)).commands())
        .contains("skewscope keys 10.0.0.1:6379 --node 10.0.0.1:6379 --match 'job:*'");
    assertThat(
            getMemoryRemediation(node -> node.addTaggedKeys("b", "o:{*}:*", 80_000, 1_000))
                .commands())
        .contains("skewscope keys 10.0.0.1:6379 --slot 3300 --match '*{b}*'");
  }

  @Test
  void doesNotAdviseSplittingHotKeyOnSingleServer() {
    var counter = newStandalone().configureNode(0, node -> node.addHotKey("hits", 0, 900));
    assertThat(getOnlyFinding(new HotKeyRule(), counter).remediation().advice())
        .startsWith("Batch its writes");
  }
}
