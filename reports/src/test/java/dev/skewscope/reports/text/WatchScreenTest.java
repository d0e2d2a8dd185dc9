package dev.skewscope.reports.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.watch.NodeCondition;
import dev.skewscope.analyzer.watch.WatchState;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.KeyLoad;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeReading;
import dev.skewscope.model.snapshot.ServerKeyStats;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import dev.skewscope.model.snapshot.SourceInfo;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchScreenTest {
  private static final Snapshot CLUSTER = SnapshotBuilder.newEvenCluster(200).build();
  private static final String SKEWED_NODE = SnapshotBuilder.getPrimaryAddress(150);

  @ParameterizedTest
  @CsvSource({"79, 24", "200, 60", "120, 300", "20, 6"})
  void selectedNodeIsVisibleAtAnySize(int width, int height) {
    String selected = SnapshotBuilder.getPrimaryAddress(199);
    assertThat(render(selected, width, height, null))
        .hasSize(height)
        .filteredOn(line -> line.startsWith(">"))
        .singleElement()
        .asString()
        .contains(selected);
  }

  @Test
  void skewedNodeIsFirstAndMarkedWithItsHistory() {
    List<String> lines = render(SKEWED_NODE, 79, 24, null);
    assertThat(lines.get(2))
        .startsWith(">!" + SKEWED_NODE)
        .contains("9,000")
        .endsWith("▁█")
        .hasSizeLessThan(80);
  }

  @Test
  void tinyTerminalGetsOneLine() {
    assertThat(render(SKEWED_NODE, 1, 1, null)).hasSize(1);
  }

  @Test
  void listsKeysFromServerTrackingWithoutMonitor() {
    var load =
        new KeyLoad(
            new NamedKey(0, "banner", 7, null, "banner"),
            SourceInfo.Kind.HOTKEYS,
            800.0,
            null,
            null,
            null,
            List.of());
    Snapshot sample =
        SnapshotBuilder.newStandalone()
            .skipSource(CollectionGap.Source.MONITOR)
            .configureNode(
                0,
                node ->
                    node.addTraffic("k:*", 2000, 0)
                        .addTransform(built ->
                            built.withServerKeys(ServerKeyStats.EMPTY.withKeys(List.of(load)))))
            .build();
    var nodeSample =
        new WatchState.NodeSample(
            SnapshotBuilder.getPrimaryAddress(0), DeploymentModel.of(sample, List.of()));
    assertThat(render(SKEWED_NODE, 120, 40, nodeSample))
        .anyMatch(line -> line.matches(".*banner +800 +40%.*"));
  }

  @Test
  void keyNamesCannotControlTerminal() {
    Snapshot sample =
        SnapshotBuilder.newStandalone()
            .configureNode(0, node -> node.addHotKey("evil\033[2J", 5000, 0))
            .build();
    var nodeSample =
        new WatchState.NodeSample(
            SnapshotBuilder.getPrimaryAddress(0), DeploymentModel.of(sample, List.of()));
    assertThat(String.join("\n", render(SKEWED_NODE, 120, 40, nodeSample)))
        .contains("evil")
        .doesNotContain("\033");
  }

  private static List<String> render(
      String selected, int width, int height, WatchState.@Nullable NodeSample sample) {
    var condition =
        new NodeCondition(
            new NodeCondition.Id("traffic-skew", SKEWED_NODE),
            Severity.WARNING,
            NodeReading.Metric.COMMANDS,
            "",
            Map.of());
    List<NodeReading> readings =
        Stream.of(100.0, 9000.0)
            .map(ops -> new NodeReading(Instant.EPOCH, 1L << 30, ops, 0.5, 2e6, 0.0, 0L))
            .toList();
    var state =
        new WatchState(
            CLUSTER, Map.of(SKEWED_NODE, readings), List.of(condition), List.of(), false, sample);
    return new WatchScreen(
            state, NodeReading.Metric.COMMANDS, selected, new TerminalStyle(false, width))
        .render(height);
  }
}
