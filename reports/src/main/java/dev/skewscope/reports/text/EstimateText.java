package dev.skewscope.reports.text;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.List;

/** The early estimate of a long scan: the totals and the largest key patterns. */
public final class EstimateText {
  private static final int MAX_PATTERNS = 5;
  private static final int MAX_PATTERN_LENGTH = 50;

  private EstimateText() {}

  /** Returns no lines if no node of {@code snapshot} was sampled. */
  public static List<String> render(Snapshot snapshot, TerminalStyle style) {
    KeyspaceSummary keyspace = DeploymentModel.of(snapshot, List.of()).keyspace();
    if (keyspace == null) {
      return List.of();
    }
    int primaryCount = snapshot.getPrimaries().size();
    long sampledCount =
        snapshot.getPrimaries().stream().filter(node -> node.keyspace() != null).count();
    String summary =
        "Early estimate%s: %s of %s, from %s."
            .formatted(
                sampledCount == primaryCount
                    ? ""
                    : " for " + sampledCount + " of " + primaryCount + " primaries",
                UnitFormat.formatCount(keyspace.keys(), "key"),
                formatEstimate(keyspace.bytes(), keyspace.bytesError()),
                UnitFormat.formatCount(keyspace.keysRead(), "sampled key"));
    TextTable table = new TextTable();
    keyspace.patterns().stream()
        .limit(MAX_PATTERNS)
        .forEach(row ->
            table.addRow(
                List.of(
                    KeyEscaping.abbreviate(
                        KeyEscaping.toPrintable(row.pattern()), MAX_PATTERN_LENGTH),
                    formatEstimate(row.bytes(), row.bytesError()),
                    UnitFormat.formatCount(row.keys(), "key"))));
    List<String> lines = new ArrayList<>(style.wrapText(summary, 0));
    lines.addAll(table.render());
    return List.copyOf(lines);
  }

  private static String formatEstimate(long bytes, long error) {
    return UnitFormat.formatBytes(bytes) + " ± " + UnitFormat.formatBytes(error);
  }
}
