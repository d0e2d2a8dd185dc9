package dev.skewscope.analyzer.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.skewscope.analyzer.gate.Policy;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.NodeReading.Metric;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConditionDetectorTest {
  private static final String FIRST_NODE = SnapshotBuilder.getPrimaryAddress(0);

  private final SnapshotBuilder cluster =
      SnapshotBuilder.newEvenCluster(3).addDefaultData().addDefaultTraffic();

  @Test
  void missingReplicasStartNoIncident() {
    assertThat(detectConditions(cluster)).isEmpty();
  }

  @Test
  void eachSkewHasItsNodeAndMetric() {
    cluster.configureNode(
        0, node -> node.addHotKey("sale", 30_000, 0).addMemoryOverhead(500 << 20));
    assertThat(detectConditions(cluster))
        .extracting(NodeCondition::id, NodeCondition::metric)
        .contains(
            tuple(new NodeCondition.Id("traffic-skew", FIRST_NODE), Metric.COMMANDS),
            tuple(new NodeCondition.Id("memory-skew", FIRST_NODE), Metric.MEMORY));
  }

  @Test
  void singleServerCanBeSaturated() {
    SnapshotBuilder server =
        SnapshotBuilder.newStandalone()
            .configureNode(0, node -> node.addKeylessCommands("EVAL", 1000, 900));
    assertThat(detectConditions(server))
        .extracting(NodeCondition::id)
        .containsExactly(new NodeCondition.Id(ConditionDetector.SATURATION, FIRST_NODE));
  }

  @Test
  void clientsAreListedFromHalfOfBufferThreshold() {
    assertThat(ConditionDetector.computeMinListedBufferBytes(Policy.DEFAULT)).isEqualTo(5 << 20);
  }

  private static List<NodeCondition> detectConditions(SnapshotBuilder builder) {
    return ConditionDetector.detectConditions(PolicyGate.evaluate(builder.build()));
  }
}
