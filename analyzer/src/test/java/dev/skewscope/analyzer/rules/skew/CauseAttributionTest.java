package dev.skewscope.analyzer.rules.skew;

import static dev.skewscope.analyzer.findings.Cause.Kind.BIG_KEY;
import static dev.skewscope.analyzer.findings.Cause.Kind.CLIENT_BUFFER;
import static dev.skewscope.analyzer.findings.Cause.Kind.HASH_TAG;
import static dev.skewscope.analyzer.findings.Cause.Kind.HOT_KEY;
import static dev.skewscope.analyzer.findings.Cause.Kind.OVERHEAD;
import static dev.skewscope.analyzer.findings.Cause.Kind.PATTERN;
import static dev.skewscope.analyzer.findings.Cause.Kind.SLOT_COUNT;
import static dev.skewscope.analyzer.findings.Cause.Kind.UNEXPLAINED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newCluster;
import static dev.skewscope.model.snapshot.SnapshotBuilder.newEvenCluster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.findings.RuleOutcome;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.RuleFixtures;
import dev.skewscope.analyzer.rules.keys.HotKeyRule;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CauseAttributionTest {
  private static final String ORDERS = "order:{*}:*";

  private final Rule memoryRule = new MemorySkewRule();
  private final Rule trafficRule = new TrafficSkewRule();

  private static void assertCause(
      Finding finding, int rank, Cause.Kind kind, @Nullable String subject, double share) {
    Cause cause = finding.causes().get(rank);
    assertThat(tuple(cause.kind(), cause.subject()))
        .as(finding.summary())
        .isEqualTo(tuple(kind, subject));
    assertThat(cause.share()).as(finding.summary()).isCloseTo(share, within(0.015));
    assertThat(finding.causes().stream().mapToDouble(Cause::share).sum())
        .isCloseTo(1, within(1e-6));
  }

  @Test
  void ranksMixedCausesByShare() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                2,
                node ->
                    node.addTaggedKeys("tenant42", ORDERS, 100, 71 * MIB / 100)
                        .addBigKey("cart:9:items", "hash", 24 * MIB, 9_000)
                        .addMemoryOverhead(5 * MIB));
    assertThat(getOnlyFinding(memoryRule, snapshot).causes())
        .extracting(Cause::kind)
        .containsExactly(Cause.Kind.HASH_TAG, Cause.Kind.BIG_KEY, Cause.Kind.UNEXPLAINED);
  }

  @Test
  void countsBigKeyInHashTagOnce() {
    Finding finding =
        getOnlyFinding(
            memoryRule,
            newHealthyCluster()
                .configureNode(
                    0,
                    node ->
                        node.addTaggedKeys("t", ORDERS, 4_000, 10_486)
                            .addBigKey("log:{t}", "list", 60 * MIB, 70_000)));
    assertCause(finding, 0, BIG_KEY, "log:{t}", 0.6);
    assertCause(finding, 1, HASH_TAG, "t", 0.4);
  }

  @Test
  void attributesTagSpanningPatternsAmongSmallTags() {
    var snapshot = newHealthyCluster();
    for (int index = 0; index < 300; index++) {
      String tag = "user" + index;
      snapshot.configureNode(index % 3, node -> node.addTaggedKeys(tag, "pair:{*}:*", 100, 5_000));
    }
    snapshot.configureNode(
        1,
        node ->
            node.addTaggedKeys("t", ORDERS, 30_000, 1_000)
                .addTaggedKeys("t", "pair:{*}:*", 40_000, 1_000));
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, HASH_TAG, "t", 1);
  }

  @Test
  void splitsExcessBetweenSlotCountAndBigKey() {
    // 298 MiB of ordinary keys; half of the slots is 49.7 MiB over a third.
    var snapshot =
        newCluster(2, 1, 1)
            .addDefaultData()
            .configureNode(0, node -> node.addBigKey("k", "set", 32 * MIB, 9));
    Finding finding = getOnlyFinding(memoryRule, snapshot);
    assertCause(finding, 0, SLOT_COUNT, null, 0.7);
    assertCause(finding, 1, BIG_KEY, "k", 0.3);
  }

  @Test
  void attributesEachOverloadedNodeSeparately() {
    var snapshot =
        newEvenCluster(6)
            .addDefaultData()
            .configureNode(0, node -> node.addBigKey("huge", "hash", 2_000 * MIB, 9))
            .configureNode(1, node -> node.addTaggedKeys("t", ORDERS, 200_000, 1_000))
            .configureNode(
                2,
                node ->
                    node.addOutputBuffer(
                        "10.1.0.7:5000", ClientBufferStats.Kind.MONITOR, 300 * MIB, 0));
    Map<String, Finding> byNode = new HashMap<>();
    evaluateRule(memoryRule, snapshot)
        .findings()
        .forEach(finding -> byNode.put(finding.subject(), finding));
    assertThat(byNode)
        .containsOnlyKeys(getPrimaryAddress(0), getPrimaryAddress(1), getPrimaryAddress(2));
    assertCause(Objects.requireNonNull(byNode.get(getPrimaryAddress(0))), 0, BIG_KEY, "huge", 1);
    assertCause(Objects.requireNonNull(byNode.get(getPrimaryAddress(1))), 0, HASH_TAG, "t", 1);
    assertCause(
        Objects.requireNonNull(byNode.get(getPrimaryAddress(2))),
        0,
        CLIENT_BUFFER,
        "10.1.0.7:5000",
        1);
  }

  @Test
  void ignoresLoadCommonToAllNodes() {
    var snapshot =
        newHealthyCluster()
            .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 60_000, 1_000));
    for (int index = 0; index < 3; index++) {
      String name = "index" + (char) ('a' + index);
      snapshot.configureNode(index, node -> node.addBigKey(name, "zset", 100 * MIB, 9));
    }
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, HASH_TAG, "t", 1);
  }

  @Test
  void keepsUnexplainedShareSeparate() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0, node -> node.addBigKey("k", "set", 20 * MIB, 9).addMemoryOverhead(80 * MIB));
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, UNEXPLAINED, null, 0.8);
    snapshot.configureNode(1, node -> node.addBigKey("other", "set", 50 * MIB, 9));
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, UNEXPLAINED, null, 0.8);
  }

  @Test
  void attributesHashTableOverheadToKeys() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                node ->
                    node.addTaggedKeys("t", ORDERS, 1_000_000, 56).addMemoryOverhead(24_000_000));
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, HASH_TAG, "t", 1);
  }

  @Test
  void namesOverheadThatInfoReports() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                node ->
                    node.addMemoryOverhead(64 * MIB)
                        .setInfoField("mem_replication_backlog", 64 * MIB));
    assertCause(getOnlyFinding(memoryRule, snapshot), 0, OVERHEAD, "the replication backlog", 1);
  }

  @Test
  void attributesManySmallKeysToPattern() {
    assertCause(
        getOnlyFinding(
            memoryRule,
            newHealthyCluster().configureNode(0, node -> node.addKeys("blob:*", 2_000, 30_000))),
        0,
        PATTERN,
        "blob:*",
        1);
  }

  @Test
  void mergesManyTagsIntoOneClause() {
    var snapshot = newHealthyCluster();
    for (int index = 0; index < 20; index++) {
      String tag = "shop" + index;
      long keyCount = 4_000 - index;
      snapshot.configureNode(0, node -> node.addTaggedKeys(tag, ORDERS, keyCount, 1_000));
    }
    assertThat(getOnlyFinding(memoryRule, snapshot).summary())
        .contains("{shop0}")
        .doesNotContain("{shop1}");
  }

  @Test
  void attributesFromServerCountersWithoutScan() {
    var slots = newCluster(3, 1, 1).addDefaultData().skipSource(CollectionGap.Source.SCAN);
    assertCause(getOnlyFinding(memoryRule, slots), 0, SLOT_COUNT, null, 1);
    var tag =
        newHealthyCluster()
            .skipSource(CollectionGap.Source.SCAN)
            .configureNode(0, node -> node.addTaggedKeys("t", ORDERS, 80_000, 1_040));
    assertCause(getOnlyFinding(memoryRule, tag), 0, HASH_TAG, null, 1);
    assertThat(getOnlyFinding(memoryRule, tag).summary()).contains(" slot ");
    var key =
        newHealthyCluster()
            .skipSource(CollectionGap.Source.SCAN)
            .configureNode(0, node -> node.addBigKey("k", "hash", 90 * MIB, 9));
    assertCause(getOnlyFinding(memoryRule, key), 0, UNEXPLAINED, null, 1);
  }

  @Test
  void splitsCommandsBetweenKeyAndItsTag() {
    Finding finding =
        getOnlyFinding(
            trafficRule,
            newHealthyCluster()
                .configureNode(
                    0, node -> node.addHotKey("n:{t}", 3_000, 0).addHotTag("t", ORDERS, 500, 500)));
    assertCause(finding, 0, HOT_KEY, "n:{t}", 0.75);
    assertCause(finding, 1, HASH_TAG, "t", 0.25);
  }

  @Test
  void attributesManyModerateRateKeysToPattern() {
    var snapshot = newHealthyCluster();
    for (int index = 0; index < 20; index++) {
      String name = "flag:" + index;
      snapshot.configureNode(0, node -> node.addHotKey(name, 250, 0));
    }
    assertCause(getOnlyFinding(trafficRule, snapshot), 0, PATTERN, "flag:*", 1);
  }

  @Test
  void attributesScriptCallsToHotKey() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                node -> node.addHotKey("limit", 0, 2_000).addKeylessCommands("EVALSHA", 2_000, 8));
    assertCause(getOnlyFinding(trafficRule, snapshot), 0, HOT_KEY, "limit", 1);
    snapshot.configureNode(1, node -> node.addHotTag("t", ORDERS, 3_500, 0));
    assertCause(evaluateRule(trafficRule, snapshot).findings().get(0), 0, HOT_KEY, "limit", 1);
  }

  @Test
  void attributesAuthToOverhead() {
    var snapshot =
        newHealthyCluster().configureNode(0, node -> node.addKeylessCommands("AUTH", 3_000, 2));
    assertCause(getOnlyFinding(trafficRule, snapshot), 0, OVERHEAD, "connection setup", 1);
  }

  @Test
  void attributesNetworkBytesToLargeHotKey() {
    Finding finding =
        getOnlyFinding(
            trafficRule,
            newHealthyCluster()
                .configureNode(0, node -> node.addHotKey("catalog", "catalog", 50, 0, 5_000_000)));
    assertThat(finding.mainMetric()).isEqualTo(MetricKey.EXCESS_BYTES_PER_SECOND);
    assertCause(finding, 0, HOT_KEY, "catalog", 1);
  }

  @Test
  void attributesCpuToKeysCommand() {
    Finding finding =
        getOnlyFinding(
            trafficRule,
            newHealthyCluster()
                .configureNode(0, node -> node.addKeylessCommands("KEYS", 4, 100_000)));
    assertThat(finding.metrics().get(MetricKey.CPU_EXCESS)).isCloseTo(0.27, within(0.005));
    assertCause(finding, 0, Cause.Kind.COMMAND, "KEYS", 1);
  }

  @Test
  void withoutMonitorSlotStatsAndCountersLocateKey() {
    var snapshot =
        newHealthyCluster()
            .skipSource(CollectionGap.Source.MONITOR)
            .configureNode(0, node -> node.addHotKey("k", 4_000, 0));
    assertCause(getOnlyFinding(trafficRule, snapshot), 0, UNEXPLAINED, null, 1);
    assertThat(getOnlyFinding(trafficRule, snapshot).evidence())
        .anyMatch(line -> line.contains("GET"));
    assertCause(
        getOnlyFinding(trafficRule, snapshot.configureAllNodes(NodeBuilder::enableSlotStats)),
        0,
        HOT_KEY,
        null,
        1);
    assertCause(
        getOnlyFinding(
            trafficRule, snapshot.configureNode(0, node -> node.addFrequentKey("k", 200))),
        0,
        HOT_KEY,
        "k",
        1);
  }

  @Test
  void moreLoadedNodeDoesNotMaskSecondOverloadedNode() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0, node -> node.addBigKey("huge", "hash", 900 * MIB, 9).addHotKey("a", 50_000, 0))
            .configureNode(
                1,
                node -> node.addTaggedKeys("t", ORDERS, 100_000, 1_000).addHotKey("b", 6_000, 0));
    assertThat(RuleFixtures.getSubjects(evaluateRule(memoryRule, snapshot)))
        .containsExactly(getPrimaryAddress(0), getPrimaryAddress(1));
    assertCause(evaluateRule(memoryRule, snapshot).findings().get(1), 0, HASH_TAG, "t", 1);
    assertCause(evaluateRule(trafficRule, snapshot).findings().get(1), 0, HOT_KEY, "b", 1);
    assertThat(getOnlyFinding(new KeyCountSkewRule(), snapshot).severity())
        .isEqualTo(Severity.WARNING);
  }

  @Test
  void doesNotFlagNodeWithEvenSlotShare() {
    assertThat(getOnlyFinding(memoryRule, newCluster(3, 2, 1).addDefaultData()).subject())
        .isEqualTo(getPrimaryAddress(0));
  }

  @Test
  void attributesNoPatternFromSmallSample() {
    for (int seed = 0; seed < 100; seed++) {
      var snapshot =
          newCluster(3, 1, 1)
              .setSeed(seed)
              .addDefaultTraffic()
              .configureNode(0, node -> node.setMonitoredFraction(0.002));
      assertThat(getOnlyFinding(trafficRule, snapshot).causes())
          .noneMatch(cause -> cause.kind() == PATTERN);
    }
  }

  /** Node 0 sends {@code bytesPerSecond} more than its reads explain, in replies to LRANGE. */
  private static SnapshotBuilder createSnapshotWithRangeReplies(
      long bytesPerSecond, Consumer<NodeBuilder> configurer) {
    return newHealthyCluster()
        .configureNode(0, configurer)
        .configureNode(
            0,
            node -> node.addKeylessCommands("LRANGE", 40, 90).setUnsizedReplyRate(bytesPerSecond));
  }

  @Test
  void attributesReplyBytesToOnlyPossibleCollection() {
    Consumer<NodeBuilder> feed =
        node -> node.addBigKey("feed", "list", 6 * MIB, 3_000).addRangeReads("feed", 40);
    Finding finding = getOnlyFinding(trafficRule, createSnapshotWithRangeReplies(100 * MIB, feed));
    assertThat(finding.causes().get(0).subject()).isEqualTo("feed");
    assertThat(finding.causes().get(0).share()).isGreaterThan(0.9);
    assertThat(
            getOnlyFinding(new HotKeyRule(), createSnapshotWithRangeReplies(100 * MIB, feed))
                .subject())
        .isEqualTo("feed");

    assertThat(evaluateRule(new HotKeyRule(), createSnapshotWithRangeReplies(0, feed)).findings())
        .as("narrow ranges")
        .isEmpty();
    Consumer<NodeBuilder> secondCollection =
        node -> node.addBigKey("log", "list", 5 * MIB, 3_000).addRangeReads("log", 40);
    assertCause(
        getOnlyFinding(
            trafficRule, createSnapshotWithRangeReplies(100 * MIB, feed.andThen(secondCollection))),
        0,
        UNEXPLAINED,
        null,
        1);
    assertThat(
            evaluateRule(
                    new HotKeyRule(),
                    createSnapshotWithRangeReplies(100 * MIB, feed.andThen(secondCollection)))
                .outcome())
        .isEqualTo(RuleOutcome.NO_EVIDENCE);
  }

  @Test
  void attributesFullReadsOfManyCollectionsToPattern() {
    var snapshot =
        createSnapshotWithRangeReplies(
            40_000_000,
            node -> node.addKeys("user:*:doc", 300, 1_000_000).addTraffic("user:*:doc", 40, 0));
    assertThat(getOnlyFinding(trafficRule, snapshot).causes().get(0).subject())
        .isEqualTo("user:*:doc");
  }
}
