package dev.skewscope.analyzer.rules.keys;

import static dev.skewscope.analyzer.findings.RuleOutcome.NO_EVIDENCE;
import static dev.skewscope.analyzer.findings.RuleOutcome.PASSED;
import static dev.skewscope.analyzer.rules.RuleFixtures.evaluateRule;
import static dev.skewscope.analyzer.rules.RuleFixtures.getOnlyFinding;
import static dev.skewscope.analyzer.rules.RuleFixtures.newHealthyCluster;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.analyzer.findings.Finding;
import dev.skewscope.analyzer.findings.MetricKey;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.analyzer.rules.MonitorAlternatives;
import dev.skewscope.analyzer.rules.Rule;
import dev.skewscope.analyzer.rules.skew.TrafficSkewRule;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeBuilder;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.snapshot.SourceInfo;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Hot keys and causes from HOTKEYS and COMMANDLOG. */
class ServerTrackingTest {
  private static final NamedKey KEY = new NamedKey(0, "k", 7, null, "k");
  private static final ClientShare CLIENT = new ClientShare("10.0.0.7", "exporter", "", "", 1, 1);
  private static final KeyLoad LARGE_REPLIES =
      new KeyLoad(KEY, SourceInfo.Kind.COMMANDLOG, 20.0, 40e6, 0.0, null, List.of(CLIENT));

  private final Rule rule = new HotKeyRule();

  private static void setStats(NodeBuilder node, ServerKeyStats stats) {
    node.addTransform(built -> built.withServerKeys(stats));
  }

  private static SnapshotBuilder createTrackedCluster(Double maxRate, Double maxByteRate) {
    return newHealthyCluster()
        .skipSource(CollectionGap.Source.MONITOR)
        .configureAllNodes(
            node -> setStats(node, new ServerKeyStats(List.of(), maxRate, maxByteRate)));
  }

  private static void assertKeyIsFirstCause(SnapshotBuilder snapshot) {
    Cause cause = getOnlyFinding(new TrafficSkewRule(), snapshot).causes().getFirst();
    assertThat(tuple(cause.kind(), cause.subject())).isEqualTo(tuple(Cause.Kind.HOT_KEY, "k"));
    assertThat(cause.share()).isGreaterThan(0.8);
  }

  @Test
  void passesOnlyIfNoUnlistedKeyCanBeHot() {
    assertThat(evaluateRule(rule, createTrackedCluster(20.0, 1e4)).outcome()).isEqualTo(PASSED);
    for (SnapshotBuilder snapshot :
        List.of(
            createTrackedCluster(1e6, 1e4),
            createTrackedCluster(null, 1e4),
            createTrackedCluster(20.0, 1e4)
                .configureNode(
                    0,
                    node ->
                        setStats(
                            node,
                            new ServerKeyStats(
                                List.of(
                                    new KeyLoad(
                                        KEY,
                                        SourceInfo.Kind.HOTKEYS,
                                        null,
                                        null,
                                        null,
                                        0.07,
                                        List.of())),
                                20.0,
                                1e4))),
            createTrackedCluster(20.0, null)
                .configureNode(0, node -> node.setUnsizedReplyRate(40_000_000)))) {
      assertThat(evaluateRule(rule, snapshot).outcome()).isEqualTo(NO_EVIDENCE);
    }
  }

  @Test
  void countedRateAndTimeShareGiveSameFinding() {
    var snapshot =
        createTrackedCluster(20.0, 1e4).configureNode(0, node -> node.addHotKey("k", 3_000, 0));
    double timeShare = 3_000 / snapshot.build().nodes().getFirst().activity().getOpsPerSecond();
    for (KeyLoad load :
        List.of(
            new KeyLoad(KEY, SourceInfo.Kind.HOTKEYS, 3_000.0, null, null, null, List.of()),
            new KeyLoad(
                KEY, SourceInfo.Kind.HOTKEYS, null, 400_000.0, null, timeShare, List.of()))) {
      snapshot.configureNode(
          0, node -> setStats(node, new ServerKeyStats(List.of(load), 20.0, 1e4)));
      assertThat(getOnlyFinding(rule, snapshot).metrics().get(MetricKey.OPS_PER_SECOND))
          .isCloseTo(3_000, withinPercentage(2));
      assertKeyIsFirstCause(snapshot);
    }
  }

  @Test
  void largeRepliesAreNetworkCauseWithTheirClient() {
    for (SnapshotBuilder snapshot :
        List.of(
            newHealthyCluster(), newHealthyCluster().skipSource(CollectionGap.Source.MONITOR))) {
      snapshot.configureNode(
          0,
          node ->
              setStats(
                  node.setUnsizedReplyRate(40_000_000),
                  ServerKeyStats.EMPTY.withKeys(List.of(LARGE_REPLIES))));
      assertKeyIsFirstCause(snapshot);
      assertThat(PolicyGate.evaluate(snapshot.build()).findings())
          .map(gatedFinding -> gatedFinding.finding())
          .filteredOn(finding -> List.of("hot-key", "traffic-skew").contains(finding.rule()))
          .extracting(finding -> finding.clients().getFirst().name())
          .containsExactly("exporter", "exporter");
    }
  }

  @Test
  void measuredBytesOfSampledKeyAreCountedOnce() {
    var snapshot =
        newHealthyCluster()
            .configureNode(
                0,
                node ->
                    setStats(
                        node.addHotKey("k", "k", 20, 0, 2_000_000).setUnsizedReplyRate(40_000_000),
                        ServerKeyStats.EMPTY.withKeys(List.of(LARGE_REPLIES))));
    Finding finding = getOnlyFinding(rule, snapshot);
    assertThat(finding.metrics().get(MetricKey.BYTES_PER_SECOND))
        .isCloseTo(40e6, withinPercentage(1));
    assertThat(finding.metrics().get(MetricKey.OPS_PER_SECOND)).isCloseTo(20, withinPercentage(1));
  }

  private static String findAdvice(UnaryOperator<NodeBuilder> configurer) {
    Snapshot snapshot = newHealthyCluster().configureNode(0, configurer::apply).build();
    return MonitorAlternatives.findAdvice(snapshot, snapshot.nodes().getFirst()).orElse("");
  }

  @Test
  void alternativesFitVersionAndPolicy() {
    assertThat(findAdvice(node -> node.setVersion("8.6.0"))).contains("--track-hotkeys", "tcpdump");
    assertThat(
            findAdvice(node ->
                node.setVersion("8.6.0")
                    .addGap(CollectionGap.Source.HOTKEYS, CollectionGap.Kind.REFUSED)))
        .doesNotContain("--track-hotkeys");
    assertThat(findAdvice(node -> node.setVersion("8.2.0")))
        .contains("cluster-slot-stats-enabled")
        .doesNotContain("hotkeys", "lfu");
    assertThat(findAdvice(node -> node.setConfig("maxmemory-policy", "volatile-lru")))
        .contains("volatile-lfu", "tcpdump")
        .doesNotContain("slot-stats");
  }
}
