package dev.skewscope.analyzer.deployment;

import dev.skewscope.analyzer.deployment.KeyspaceSummary.KeyRow;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.NodeUsage;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.PatternRow;
import dev.skewscope.analyzer.deployment.KeyspaceSummary.TagRow;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.KeyspaceStats.Coverage;
import dev.skewscope.model.snapshot.KeyspaceStats.Shape;
import dev.skewscope.model.snapshot.KeyspaceStats.Slot;
import dev.skewscope.model.snapshot.KeyspaceStats.Tag;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.UnaccountedMemoryEstimator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates the primaries' scans. */
final class KeyspaceSummarizer {
  private final List<NodeItem<KeyspaceStats>> scans;
  private final PatternIndex patterns;
  private final Coverage coverage;

  private KeyspaceSummarizer(
      List<NodeItem<KeyspaceStats>> scans, PatternIndex patterns, Coverage coverage) {
    this.scans = scans;
    this.patterns = patterns;
    this.coverage = coverage;
  }

  static @Nullable KeyspaceSummary summarize(
      Snapshot snapshot, PatternIndex patterns, @Nullable TrafficSummary traffic) {
    List<NodeItem<KeyspaceStats>> scans = new ArrayList<>();
    Coverage worstCoverage = Coverage.FULL;
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      KeyspaceStats keyspace = node.keyspace();
      Coverage coverage = keyspace == null ? Coverage.PARTIAL : keyspace.coverage();
      worstCoverage = coverage.compareTo(worstCoverage) > 0 ? coverage : worstCoverage;
      if (keyspace != null) {
        scans.add(new NodeItem<>(node.getAddress(), keyspace));
      }
    }
    return scans.isEmpty()
        ? null
        : new KeyspaceSummarizer(scans, patterns, worstCoverage)
            .buildSummary(traffic, sumUnaccountedBytes(snapshot));
  }

  private static @Nullable Long sumUnaccountedBytes(Snapshot snapshot) {
    Long total = null;
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      ServerInfo server = node.server();
      KeyspaceStats keyspace = node.keyspace();
      if (server != null
          && keyspace != null
          && keyspace.sized()
          && keyspace.coverage() == Coverage.SAMPLED) {
        total =
            Objects.requireNonNullElse(total, 0L)
                + UnaccountedMemoryEstimator.estimateBytes(server, keyspace);
      }
    }
    return total;
  }

  private KeyspaceSummary buildSummary(
      @Nullable TrafficSummary traffic, @Nullable Long unaccountedBytes) {
    return new KeyspaceSummary(
        coverage,
        scans.stream().allMatch(scan -> scan.item().sized()),
        NodeItem.sum(scans, KeyspaceStats::keysRead),
        NodeItem.sum(scans, KeyspaceStats::keys),
        NodeItem.sum(scans, KeyspaceStats::bytes),
        combineErrors(scans, KeyspaceStats::bytesError),
        unaccountedBytes,
        buildPatternRows(traffic),
        buildTagRows(),
        buildKeyRows(),
        mergeDatabases(),
        mergeSlots(),
        mergeSizeHistograms());
  }

  private <T> Stream<NodeItem<T>> streamItems(Function<KeyspaceStats, List<T>> getItems) {
    return scans.stream()
        .flatMap(scan ->
            getItems.apply(scan.item()).stream().map(item -> new NodeItem<>(scan.node(), item)));
  }

  /** Bounds are summed; the errors of independent samples are added in quadrature. */
  private <T> long combineErrors(List<NodeItem<T>> group, ToLongFunction<T> error) {
    if (coverage != Coverage.SAMPLED) {
      return NodeItem.sum(group, error);
    }
    return Math.round(
        Math.sqrt(
            group.stream()
                .mapToDouble(nodeItem -> Math.pow(error.applyAsLong(nodeItem.item()), 2))
                .sum()));
  }

  private List<PatternRow> buildPatternRows(@Nullable TrafficSummary traffic) {
    Map<String, Double> rates = new HashMap<>();
    if (traffic != null) {
      traffic.topPatterns().forEach(row -> rates.put(row.pattern(), row.opsPerSecond()));
    }
    return NodeItem.groupBy(
            streamItems(KeyspaceStats::shapes),
            nodeItem -> patterns.getPattern(nodeItem.item().shape()))
        .entrySet()
        .stream()
        .map(group ->
            buildPatternRow(
                group.getKey(),
                group.getValue(),
                traffic == null ? null : rates.getOrDefault(group.getKey(), 0.0)))
        .sorted(compareLargestFirst(PatternRow::bytes, PatternRow::keys, PatternRow::pattern))
        .toList();
  }

  private PatternRow buildPatternRow(
      String pattern, List<NodeItem<Shape>> shapes, @Nullable Double opsPerSecond) {
    // Each shape's inspected keys are extrapolated to all of its keys.
    Map<String, Double> types = new TreeMap<>();
    double representedKeys = 0;
    double withoutTtl = 0;
    int totalInspected = 0;
    for (NodeItem<Shape> nodeItem : shapes) {
      Shape shape = nodeItem.item();
      int inspectedCount = shape.inspectedTypes().values().stream().reduce(0, Integer::sum);
      if (inspectedCount > 0 && shape.keys() > 0) {
        double weight = (double) shape.keys() / inspectedCount;
        shape
            .inspectedTypes()
            .forEach((type, count) -> types.merge(type, count * weight, Double::sum));
        withoutTtl += shape.inspectedWithoutTtl() * weight;
        representedKeys += shape.keys();
        totalInspected += inspectedCount;
      }
    }
    double total = representedKeys;
    types.replaceAll((_, keys) -> Math.min(1, keys / total));
    List<NodeUsage> nodes =
        NodeItem.groupBy(shapes.stream(), NodeItem::node).entrySet().stream()
            .map(node ->
                new NodeUsage(
                    node.getKey(),
                    NodeItem.sum(node.getValue(), Shape::keys),
                    NodeItem.sum(node.getValue(), Shape::bytes)))
            .sorted(compareLargestFirst(NodeUsage::bytes, NodeUsage::keys, NodeUsage::node))
            .toList();
    PatternUsage usage = PatternUsage.of(shapes.stream().map(NodeItem::item).toList());
    if (usage != null) {
      representedKeys = (double) NodeItem.sum(shapes, Shape::keys);
      withoutTtl = representedKeys - usage.keysWithTtl();
    }
    return new PatternRow(
        pattern,
        NodeItem.sum(shapes, Shape::keys),
        NodeItem.sum(shapes, Shape::bytes),
        combineErrors(shapes, Shape::keysError),
        combineErrors(shapes, Shape::bytesError),
        shapes.stream().mapToLong(nodeItem -> nodeItem.item().largestKeyBytes()).max().orElse(0),
        totalInspected,
        types,
        representedKeys == 0 ? null : Math.min(1, withoutTtl / representedKeys),
        opsPerSecond,
        nodes,
        usage);
  }

  private List<TagRow> buildTagRows() {
    return NodeItem.groupBy(
            streamItems(scan -> scan.tags().tags()), nodeItem -> nodeItem.item().tag())
        .values()
        .stream()
        .map(group -> {
          NodeItem<Tag> largest =
              Collections.max(group, Comparator.comparingLong(nodeItem -> nodeItem.item().keys()));
          return new TagRow(
              largest.item().tag(),
              largest.item().slot(),
              largest.node(),
              NodeItem.sum(group, Tag::keys),
              NodeItem.sum(group, Tag::bytes),
              combineErrors(group, Tag::keysError),
              combineErrors(group, Tag::bytesError));
        })
        .sorted(compareLargestFirst(TagRow::bytes, TagRow::keys, TagRow::tag))
        .toList();
  }

  private List<KeyRow> buildKeyRows() {
    return streamItems(scan -> scan.largestKeys().keys())
        .map(nodeItem -> {
          NamedKey key = nodeItem.item().key();
          KeyDetail detail = nodeItem.item().detail();
          return new KeyRow(
              key.name(),
              key.database(),
              key.slot(),
              nodeItem.node(),
              patterns.getPattern(key.shape()),
              detail.type(),
              detail.bytes(),
              detail.length(),
              detail.ttlMillis());
        })
        .sorted(
            compareLargestFirst(
                KeyRow::bytes, row -> Objects.requireNonNullElse(row.length(), 0L), KeyRow::key))
        .toList();
  }

  private List<KeyspaceStats.Database> mergeDatabases() {
    return NodeItem.groupBy(
            streamItems(KeyspaceStats::databases), nodeItem -> nodeItem.item().index())
        .entrySet()
        .stream()
        .map(group ->
            new KeyspaceStats.Database(
                group.getKey(),
                NodeItem.sum(group.getValue(), KeyspaceStats.Database::keys),
                NodeItem.sum(group.getValue(), KeyspaceStats.Database::bytes)))
        .sorted(Comparator.comparingInt(KeyspaceStats.Database::index))
        .toList();
  }

  private List<Slot> mergeSlots() {
    Slot[] slots = new Slot[HashSlots.COUNT];
    for (NodeItem<KeyspaceStats> scan : scans) {
      for (Slot slot : scan.item().slots()) {
        Slot existingSlot = slots[slot.slot()];
        slots[slot.slot()] =
            existingSlot == null
                ? slot
                : new Slot(
                    slot.slot(),
                    existingSlot.keys() + slot.keys(),
                    existingSlot.bytes() + slot.bytes(),
                    Math.max(existingSlot.largestKeyBytes(), slot.largestKeyBytes()));
      }
    }
    return Arrays.stream(slots).filter(Objects::nonNull).toList();
  }

  private List<HistogramBucket> mergeSizeHistograms() {
    Map<Long, Long> counts = new TreeMap<>();
    streamItems(KeyspaceStats::sizes)
        .forEach(
            nodeItem -> counts.merge(nodeItem.item().from(), nodeItem.item().count(), Long::sum));
    return counts.entrySet().stream()
        .map(bucket -> new HistogramBucket(bucket.getKey(), bucket.getValue()))
        .toList();
  }

  private static <R> Comparator<R> compareLargestFirst(
      ToLongFunction<R> bytes, ToLongFunction<R> count, Function<R, String> name) {
    return Comparator.comparingLong(bytes).thenComparingLong(count).reversed().thenComparing(name);
  }
}
