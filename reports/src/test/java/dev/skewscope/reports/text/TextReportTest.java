package dev.skewscope.reports.text;

import static dev.skewscope.model.snapshot.SnapshotBuilder.MIB;
import static dev.skewscope.model.snapshot.SnapshotBuilder.getPrimaryAddress;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.gate.PolicyGate;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.SnapshotBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TextReportTest {
  private static final TerminalStyle PLAIN = new TerminalStyle(false, 100);

  @Test
  void fitsOneScreenForManyNodesAndFindings() {
    SnapshotBuilder cluster =
        SnapshotBuilder.newEvenCluster(40).addDefaultData().addDefaultTraffic();
    for (int index = 0; index < 40; index++) {
      String key = "x".repeat(10_000) + index;
      cluster.configureNode(
          cluster.findOwnerIndex(key), node -> node.addBigKey(key, "string", 200 * MIB, 200 * MIB));
    }
    List<String> lines =
        TextReport.render(PolicyGate.evaluate(cluster.build()), PLAIN).lines().toList();
    assertThat(lines).hasSizeLessThanOrEqualTo(36).allMatch(line -> line.length() <= 200);
    assertThat(lines.get(0)).startsWith("FAIL");
    long listedCount = lines.stream().filter(line -> line.startsWith("CRITICAL big-key")).count();
    assertThat(listedCount).isPositive();
    assertThat(String.join(" ", lines)).contains((40 - listedCount) + " big-key");
  }

  @Test
  void printsWarnVerdictAndEveryFindingSummary() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(3)
            .addReplicas(1)
            .configureNode(0, node -> node.addBigKey("export:1", "string", 3 * MIB, 3 * MIB))
            .configureNode(1, node -> node.addBigKey("export:2", "string", 2 * MIB, 2 * MIB))
            .build();
    String text = TextReport.render(PolicyGate.evaluate(snapshot), PLAIN);
    assertThat(text)
        .startsWith("WARN ")
        .containsOnlyOnce("Fix: ")
        .containsSubsequence(
            "WARNING big-key: ", "export:1", "Fix: ", "WARNING big-key: ", "export:2");
  }

  @Test
  void listsOverloadedNodeFirstWithLongestBar() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(3)
            .addDefaultData()
            .configureNode(2, node -> node.addBigKey("cart:9:items", "hash", 300 * MIB, 900_000))
            .build();
    String text = TextReport.render(PolicyGate.evaluate(snapshot), PLAIN);
    List<String> bars = text.lines().filter(line -> line.contains("█")).toList();
    assertThat(bars.get(0)).contains(getPrimaryAddress(2)).contains("█".repeat(20));
    assertThat(bars.get(1)).doesNotContain("█".repeat(10));
    assertThat(text).contains("cart:9:items", "Fix: ").doesNotContain("\033");
  }

  @Test
  void listsUnevaluatedRules() {
    Snapshot snapshot =
        SnapshotBuilder.newEvenCluster(3)
            .addDefaultData()
            .skipSource(CollectionGap.Source.SCAN)
            .build();
    assertThat(TextReport.render(PolicyGate.evaluate(snapshot), new TerminalStyle(false, 500)))
        .containsPattern("without evidence \\([^)]*big-key");
  }

  @Test
  void addsNodeColumnsOnlyWhereTheyMatter() {
    SnapshotBuilder cluster =
        SnapshotBuilder.newEvenCluster(3).addDefaultData().addDefaultTraffic();
    assertThat(renderNodeTable(cluster).getFirst()).doesNotContain("maxmemory", "CPU", "evicted/s");

    cluster.configureNode(
        0,
        node ->
            node.setMaxMemory(100 * MIB)
                .setInfoField("used_memory", 99 * MIB)
                .setEvictionRate(120)
                .addKeylessCommands("SCAN", 1, 600_000));
    List<String> table = renderNodeTable(cluster);

    assertThat(table.getFirst()).containsSubsequence("maxmemory", "CPU", "evicted/s");
    assertThat(table)
        .allMatch(line -> line.length() <= PLAIN.width())
        .anyMatch(line -> line.matches(".* 99% +6\\d% +120"));
  }

  private static List<String> renderNodeTable(SnapshotBuilder cluster) {
    return NodeBars.render(DeploymentModel.of(cluster.build(), List.of()), Map.of(), PLAIN);
  }
}
