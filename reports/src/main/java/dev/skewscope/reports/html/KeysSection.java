package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.KeyRow;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.NodeUsage;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.PatternRow;
import dev.skewscope.analyzer.deployment.PatternUsage;
import dev.skewscope.analyzer.findings.SubjectKind;
import dev.skewscope.model.snapshot.CollectionGap;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.Cell;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import dev.skewscope.reports.html.view.TableView.ColumnRole;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The section on scan results: patterns, sizes, the largest keys and hash tags. */
record KeysSection(
    DeploymentModel model, ShardRows shardRows, FindingIndex index, PageLimits limits) {
  private static final int MAX_TILES = 60;

  /** One rectangle of the treemap; {@code type} is that of most of its keys. */
  record Tile(String name, long bytes, long keys, String type) {}

  Section buildSection() {
    KeyspaceSummary keyspace = model.keyspace();
    List<Panel> panels = new ArrayList<>();
    if (keyspace == null) {
      panels.add(
          new EmptyStateView(
              "Keys were not scanned",
              CoverageFacts.formatGapReason(model.snapshot(), CollectionGap.Source.SCAN)));
    } else if (keyspace.keys() == 0) {
      panels.add(new EmptyStateView("No keys", "The scan found none."));
    } else {
      String sourceCaption = formatSourceCaption(keyspace);
      panels.add(
          Charts.createChart(
              "treemap", "Patterns", sourceCaption, buildTiles(keyspace.patterns())));
      panels.add(buildSizeHistogram(keyspace));
      panels.addAll(buildPatternTable(keyspace, sourceCaption));
      panels.addAll(buildLargestKeysTable(keyspace.largestKeys()));
      panels.addAll(buildTagTable(keyspace, sourceCaption));
      panels.addAll(buildDatabaseTable(keyspace, sourceCaption));
    }
    return new Section("keys", "Keys", panels);
  }

  private static String formatSourceCaption(KeyspaceSummary keyspace) {
    String commands = keyspace.sized() ? "SCAN and MEMORY USAGE" : "SCAN";
    return switch (keyspace.coverage()) {
      case FULL -> "From " + commands + " of every key.";
      case SAMPLED -> "Estimated from " + commands + " of a sample; ± is a 95% interval.";
      case PARTIAL -> "From " + commands + " of the keys that a partial scan reached.";
    };
  }

  /** The largest by bytes and by keys, since the reader can switch between the two. */
  private static List<Tile> buildTiles(List<PatternRow> patterns) {
    Set<String> topPatternsByKeys =
        patterns.stream()
            .sorted(Comparator.comparingLong(PatternRow::keys).reversed())
            .limit(MAX_TILES / 2)
            .map(PatternRow::pattern)
            .collect(Collectors.toSet());
    List<Tile> tiles = new ArrayList<>();
    List<PatternRow> otherPatterns = new ArrayList<>();
    for (PatternRow row : patterns) {
      if (tiles.size() < MAX_TILES / 2 || topPatternsByKeys.contains(row.pattern())) {
        String type =
            sortTypesByFraction(row)
                .findFirst()
                .map(Map.Entry::getKey)
                .map(DisplayFormat::formatName)
                .orElse("");
        tiles.add(new Tile(DisplayFormat.formatName(row.pattern()), row.bytes(), row.keys(), type));
      } else {
        otherPatterns.add(row);
      }
    }
    if (!otherPatterns.isEmpty()) {
      tiles.add(
          new Tile(
              UnitFormat.formatCount(otherPatterns.size(), "other pattern"),
              otherPatterns.stream().mapToLong(PatternRow::bytes).sum(),
              otherPatterns.stream().mapToLong(PatternRow::keys).sum(),
              ""));
    }
    return tiles;
  }

  private static Stream<Map.Entry<String, Double>> sortTypesByFraction(PatternRow row) {
    return row.types().entrySet().stream()
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed());
  }

  private Panel buildSizeHistogram(KeyspaceSummary keyspace) {
    Map<Integer, Long> byPowerOfTwo = new TreeMap<>();
    for (HistogramBucket bucket : keyspace.sizes()) {
      if (bucket.count() > 0) {
        int power = Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bucket.from()));
        byPowerOfTwo.merge(power, bucket.count(), Long::sum);
      }
    }
    return keyspace.sized() && !byPowerOfTwo.isEmpty()
        ? Charts.createChart(
            "histogram",
            "Key sizes",
            "Keys by MEMORY USAGE. Both scales are logarithmic, so that a single big key is visible.",
            byPowerOfTwo)
        : new EmptyStateView(
            "Keys were not sized",
            CoverageFacts.formatGapReason(model.snapshot(), CollectionGap.Source.MEMORY_USAGE));
  }

  private List<Panel> buildPatternTable(KeyspaceSummary keyspace, String sourceCaption) {
    boolean isSized = keyspace.sized();
    return new TableBuilder<>(
            keyspace.patterns(), shardRows.selectKeyspaceRows(KeyspaceSummary::patterns), limits)
        .addColumn(
            "Pattern",
            row ->
                Cell.ofName(row.pattern())
                    .withBadge(index.getBadge(SubjectKind.PATTERN, row.pattern())))
        .addColumn(
            "Keys", row -> Cell.ofEstimate(row.keys(), row.keysError(), UnitFormat::formatCount))
        .addColumnIf(
            isSized,
            "Bytes",
            row -> Cell.ofEstimate(row.bytes(), row.bytesError(), UnitFormat::formatBytes))
        .addColumnIf(isSized, "Largest", row -> Cell.ofBytes(row.largestKeyBytes()))
        .addColumn("Type", KeysSection::createTypeCell)
        .addColumn("No TTL", KeysSection::createNoTtlCell)
        .addColumnIf(
            hasUsage(keyspace, PatternUsage::meanTtlSeconds),
            "Mean TTL",
            row ->
                Cell.ofNumber(
                    findUsage(row, PatternUsage::meanTtlSeconds), UnitFormat::formatSeconds))
        .addColumnIf(
            hasUsage(keyspace, PatternUsage::meanIdleSeconds),
            "Mean idle",
            row ->
                Cell.ofNumber(
                    findUsage(row, PatternUsage::meanIdleSeconds), UnitFormat::formatSeconds))
        .addColumnIf(
            hasUsage(keyspace, PatternUsage::meanLfuCounter),
            "Mean LFU counter",
            row -> Cell.ofCount(findUsage(row, PatternUsage::meanLfuCounter)))
        .addColumn("Ops/s", row -> Cell.ofNumber(row.opsPerSecond(), UnitFormat::formatRate))
        .addColumnIf(hasMultiplePrimaries(), "Top node", row -> createTopNodeCell(row, isSized))
        .setRole(ColumnRole.SUM_COUNT, "Keys", "Ops/s")
        .setRole(ColumnRole.SUM_BYTES, "Bytes")
        .setRole(ColumnRole.ALL_NODES, "Top node")
        .enableNameFilter()
        .build(
            "patterns",
            "Keys by pattern",
            sourceCaption + " Types and TTLs are from a few keys of each pattern.");
  }

  private static Cell createTypeCell(PatternRow row) {
    return row.types().size() == 1
        ? Cell.ofWord(row.types().keySet().iterator().next())
        : Cell.ofWord(
            sortTypesByFraction(row)
                .limit(2)
                .map(type -> UnitFormat.formatNonzeroPercent(type.getValue()) + " " + type.getKey())
                .collect(Collectors.joining(", ")));
  }

  private static boolean hasUsage(
      KeyspaceSummary keyspace, Function<PatternUsage, @Nullable Double> mean) {
    return keyspace.patterns().stream().anyMatch(row -> findUsage(row, mean) != null);
  }

  private static @Nullable Double findUsage(
      PatternRow row, Function<PatternUsage, @Nullable Double> mean) {
    PatternUsage usage = row.usage();
    return usage == null ? null : mean.apply(usage);
  }

  private static Cell createNoTtlCell(PatternRow row) {
    Cell cell = Cell.ofPercent(row.noTtlShare());
    return row.usage() != null || row.inspectedKeys() == 0 || row.inspectedKeys() >= row.keys()
        ? cell
        : cell.withNote("of " + UnitFormat.formatCount(row.inspectedKeys()) + " seen");
  }

  private static Cell createTopNodeCell(PatternRow row, boolean isSized) {
    if (row.nodes().isEmpty()) {
      return Cell.MISSING;
    }
    NodeUsage topNode = row.nodes().getFirst();
    double fraction =
        isSized
            ? (double) topNode.bytes() / Math.max(1, row.bytes())
            : (double) topNode.keys() / Math.max(1, row.keys());
    return Cell.ofPercent(fraction).withNote("on " + topNode.node());
  }

  private List<Panel> buildLargestKeysTable(List<KeyRow> keys) {
    return new TableBuilder<>(
            keys, shardRows.selectKeyspaceRows(KeyspaceSummary::largestKeys), limits)
        .addKeyColumns(index, KeyRow::key, KeyRow::database)
        .addColumn("Type", row -> Cell.ofWord(row.type()))
        .addColumn("Size", row -> Cell.ofBytes(row.bytes()))
        .addColumn("Length", row -> Cell.ofCount(row.length()))
        .addColumn("Expires in", KeysSection::createExpiryCell)
        .addColumnIf(model.snapshot().isCluster(), "Slot", row -> Cell.ofIndex(row.slot()))
        .addColumnIf(hasMultiplePrimaries(), "Node", row -> Cell.ofWord(row.node()))
        .setRole(ColumnRole.SUM_BYTES, "Size")
        .build("largest-keys", "Large keys", formatLargeKeysCaption());
  }

  private String formatLargeKeysCaption() {
    long maxUnlistedBytes =
        model.snapshot().getPrimaries().stream()
            .map(NodeSnapshot::keyspace)
            .filter(Objects::nonNull)
            .mapToLong(keyspace -> keyspace.largestKeys().bytesFloor())
            .max()
            .orElse(0);
    return "Keys that are large in absolute size, or several times the mean size of their pattern. Other keys, of up to "
        + UnitFormat.formatBytes(maxUnlistedBytes)
        + ", are not named here; skewscope keys lists them. Length is elements, or the bytes of a string.";
  }

  private static Cell createExpiryCell(KeyRow row) {
    Long millis = row.ttlMillis();
    return millis == null
        ? Cell.ofNumber(Double.MAX_VALUE, _ -> "never")
        : Cell.ofNumber(millis / 1000.0, UnitFormat::formatSeconds);
  }

  private List<Panel> buildTagTable(KeyspaceSummary keyspace, String sourceCaption) {
    return new TableBuilder<>(
            keyspace.hashTags(), shardRows.selectKeyspaceRows(KeyspaceSummary::hashTags), limits)
        .addColumn(
            "Tag",
            row ->
                Cell.ofName("{" + row.tag() + "}")
                    .withBadge(index.getBadge(SubjectKind.TAG, row.tag())))
        .addColumn(
            "Keys", row -> Cell.ofEstimate(row.keys(), row.keysError(), UnitFormat::formatCount))
        .addColumnIf(
            keyspace.sized(),
            "Bytes",
            row -> Cell.ofEstimate(row.bytes(), row.bytesError(), UnitFormat::formatBytes))
        .addColumnIf(model.snapshot().isCluster(), "Slot", row -> Cell.ofIndex(row.slot()))
        .addColumnIf(hasMultiplePrimaries(), "Node", row -> Cell.ofWord(row.node()))
        .setRole(ColumnRole.SUM_COUNT, "Keys")
        .setRole(ColumnRole.SUM_BYTES, "Bytes")
        .enableNameFilter()
        .build("tags", "Largest hash tags", sourceCaption);
  }

  private List<Panel> buildDatabaseTable(KeyspaceSummary keyspace, String sourceCaption) {
    return keyspace.databases().stream().allMatch(database -> database.index() == 0)
        ? List.of()
        : new TableBuilder<>(keyspace.databases(), limits)
            .addColumn("Database", row -> Cell.ofWord(Integer.toString(row.index())))
            .addColumn("Keys", row -> Cell.ofCount(row.keys()))
            .addColumnIf(keyspace.sized(), "Bytes", row -> Cell.ofBytes(row.bytes()))
            .build("databases", "Databases", sourceCaption);
  }

  private boolean hasMultiplePrimaries() {
    return model.getPrimaries().size() > 1;
  }
}
