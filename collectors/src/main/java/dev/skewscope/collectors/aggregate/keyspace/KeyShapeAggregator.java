package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeAggregator;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Keys and bytes by shape, with the types and TTLs of a few keys of each. */
final class KeyShapeAggregator {
  /** The first index of the columns that other aggregators count in. */
  static final int COLUMN_COUNT = 7 + KeyUsageColumns.COUNT;

  private static final int KEYS_COLUMN = 0;
  private static final int BYTES_COLUMN = 1;
  private static final int TAGGED_KEYS_COLUMN = 2;
  private static final int TAGGED_BYTES_COLUMN = 3;
  private static final int MISPLACED_KEYS_COLUMN = 4;
  private static final int KEYS_TERMS_COLUMN = 5;
  private static final int BYTES_TERMS_COLUMN = 6;
  private static final KeyUsageColumns USAGE = new KeyUsageColumns(7);
  private static final int MAX_MISPLACED_SHAPES = 5;
  private static final int MIN_PATTERN_KEYS = 8;

  private final ShapeAggregator aggregator;
  private final Map<String, List<KeyDetailRequest>> examples = new LinkedHashMap<>();
  private boolean hasUsage;

  KeyShapeAggregator(List<String> userPatterns, int primaryCount, int extraColumns) {
    aggregator = ShapeAggregator.ofKeys(COLUMN_COUNT + extraColumns, userPatterns, primaryCount);
  }

  ShapeCounters add(long hash, KeyRecord key) {
    long bytes = key.getBytes();
    long weight = key.getWeight();
    ShapeCounters counters =
        aggregator.recordKey(hash, key.getNameBuffer(), key.getNameOffset(), key.getNameLength());
    if (aggregator.wouldAdmitExample(counters, hash)) {
      aggregator.addExample(
          counters,
          hash,
          new ShapeCounters.Example(key.getDatabase(), key.copyName(), key.toDetail()));
    }
    counters.add(KEYS_COLUMN, weight);
    counters.add(BYTES_COLUMN, weight * bytes);
    counters.updateMax(bytes);
    if (weight > 1) {
      counters.add(KEYS_TERMS_COLUMN, HorvitzThompsonVariance.computeKeysTerm(weight));
      counters.add(BYTES_TERMS_COLUMN, HorvitzThompsonVariance.computeBytesTerm(weight, bytes));
    }
    return counters;
  }

  void addUsage(ShapeCounters counters, KeyRecord key) {
    hasUsage = true;
    USAGE.add(counters, key);
  }

  static void addTagged(ShapeCounters counters, long bytes, long weight) {
    counters.add(TAGGED_KEYS_COLUMN, weight);
    counters.add(TAGGED_BYTES_COLUMN, weight * bytes);
  }

  static void addMisplaced(ShapeCounters counters, long weight) {
    counters.add(MISPLACED_KEYS_COLUMN, weight);
  }

  /**
   * The function returns the mean size of the other keys of a key's pattern, or 0 if there are
   * fewer than {@code MIN_PATTERN_KEYS}.
   */
  ToLongFunction<KeyDetailRequest> createPatternMeanBytesLookup() {
    Function<byte[], List<ShapeCounters>> patternLookup = aggregator.createPatternLookup();
    return key -> {
      List<ShapeCounters> patternCounters = patternLookup.apply(key.getKey());
      long otherKeys =
          patternCounters.stream().mapToLong(counters -> counters.get(KEYS_COLUMN)).sum() - 1;
      long bytes =
          patternCounters.stream().mapToLong(counters -> counters.get(BYTES_COLUMN)).sum()
              - key.getBytes();
      return otherKeys < MIN_PATTERN_KEYS ? 0 : bytes / otherKeys;
    };
  }

  ShapeAggregation close(List<byte[]> disclosedKeys) {
    ShapeAggregation shapes = aggregator.finish(disclosedKeys);
    shapes
        .getCounters()
        .forEach((shape, counters) -> examples.put(shape, createDetailRequests(counters)));
    return shapes;
  }

  List<KeyDetailRequest> getExampleKeys() {
    return examples.values().stream().flatMap(List::stream).toList();
  }

  /** Largest first. */
  List<KeyspaceStats.Shape> buildRows(ShapeAggregation shapes, long totalKeys) {
    List<KeyspaceStats.Shape> rows = new ArrayList<>();
    shapes
        .getCounters()
        .forEach((shape, counters) -> rows.add(buildRow(shape, counters, totalKeys)));
    rows.sort(
        Comparator.comparingLong(KeyspaceStats.Shape::bytes)
            .thenComparingLong(KeyspaceStats.Shape::keys)
            .reversed());
    return rows;
  }

  static List<String> findMisplacedShapes(ShapeAggregation shapes) {
    return shapes.getCounters().entrySet().stream()
        .filter(shape -> shape.getValue().get(MISPLACED_KEYS_COLUMN) > 0)
        .sorted(Comparator.comparingLong(shape -> -shape.getValue().get(MISPLACED_KEYS_COLUMN)))
        .limit(MAX_MISPLACED_SHAPES)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static List<KeyDetailRequest> createDetailRequests(ShapeCounters counters) {
    return counters.getExamples().stream()
        .map(
            example -> new KeyDetailRequest(example.database(), example.key(), 0, example.detail()))
        .toList();
  }

  private KeyspaceStats.Shape buildRow(String shape, ShapeCounters counters, long totalKeys) {
    Map<String, Integer> types = new TreeMap<>();
    int withoutTtl = 0;
    List<Long> idleTimes = new ArrayList<>();
    for (KeyDetailRequest example : examples.getOrDefault(shape, List.of())) {
      KeyDetail detail = example.getDetail();
      if (detail != null) {
        types.merge(detail.type(), 1, Integer::sum);
        withoutTtl += detail.ttlMillis() == null ? 1 : 0;
        if (detail.ttlMillis() == null && detail.idleSeconds() != null) {
          idleTimes.add(detail.idleSeconds());
        }
      }
    }
    long keyCount = counters.get(KEYS_COLUMN);
    long terms = counters.get(KEYS_TERMS_COLUMN);
    double fraction = (double) keyCount / totalKeys;
    double meanBytes = (double) counters.get(BYTES_COLUMN) / keyCount;
    return new KeyspaceStats.Shape(
        shape,
        keyCount,
        counters.get(BYTES_COLUMN),
        counters.getError(KEYS_COLUMN) + HorvitzThompsonVariance.computeKeysError(terms, fraction),
        counters.getError(BYTES_COLUMN)
            + HorvitzThompsonVariance.computeBytesError(
                terms, counters.get(BYTES_TERMS_COLUMN), meanBytes, fraction),
        counters.getMax(),
        counters.get(TAGGED_KEYS_COLUMN),
        counters.get(TAGGED_BYTES_COLUMN),
        types,
        withoutTtl,
        idleTimes.isEmpty()
            ? null
            : idleTimes.stream().sorted().toList().get((idleTimes.size() - 1) / 2),
        hasUsage ? USAGE.getTotals(counters) : null);
  }
}
