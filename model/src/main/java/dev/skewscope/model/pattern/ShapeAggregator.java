package dev.skewscope.model.pattern;

import dev.skewscope.model.stats.CapacityBudget;
import dev.skewscope.model.stats.KeyBytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Aggregates one node's keys or accesses by shape, in bounded memory. Not thread-safe. */
public final class ShapeAggregator {
  /**
   * The key prefix that {@link ShapeAggregation#getShape} needs, unless a custom pattern matches on
   * the key's end.
   */
  public static final int SIGNIFICANT_KEY_BYTES = KeyLexer.MAX_KEY_BYTES + 1;

  static final int MAX_EXAMPLES = 100;

  private static final CapacityBudget ROW_CAPACITY = new CapacityBudget(65_536, 1024, 4096);
  private static final CapacityBudget EXAMPLE_CAPACITY = new CapacityBudget(600, 8, MAX_EXAMPLES);
  private static final int MAX_SHAPES = 500;
  private static final int MAX_CHECKSUMS = 50;
  private static final int MAX_TOTAL_EXAMPLES = 4000;
  private static final int MIN_EXAMPLES = 4;
  private static final int EXAMPLE_BUDGET_BYTES = 4 << 20;
  private static final int EXAMPLE_OVERHEAD_BYTES = 120;

  private final boolean keysRepeat;
  private final UserPatternMatcher userPatternMatcher;
  private final ShapeCounters[] userPatternCounters;
  private final KeyLexer lexer = new KeyLexer();
  private final ShapeTable table;
  private int exampleLimit;
  private long exampleBytes;

  private ShapeAggregator(
      int columnCount, List<String> userPatterns, int nodeCount, boolean keysRepeat) {
    this.keysRepeat = keysRepeat;
    userPatternMatcher = new UserPatternMatcher(userPatterns);
    userPatternCounters = new ShapeCounters[userPatternMatcher.size()];
    Arrays.setAll(userPatternCounters, _ -> new ShapeCounters(columnCount));
    table = new ShapeTable(columnCount, ROW_CAPACITY.computePerNode(nodeCount));
    exampleLimit = EXAMPLE_CAPACITY.computePerNode(nodeCount);
  }

  /** For a scan of one of {@code nodeCount} nodes, in which each key occurs once. */
  public static ShapeAggregator ofKeys(int columnCount, List<String> userPatterns, int nodeCount) {
    return new ShapeAggregator(columnCount, userPatterns, nodeCount, false);
  }

  /** For traffic, where keys repeat and the distinct ones are estimated. */
  public static ShapeAggregator ofAccesses(int columnCount, List<String> userPatterns) {
    return new ShapeAggregator(columnCount, userPatterns, 1, true);
  }

  /**
   * Returns the counters of the key's shape, which are valid until the next call.
   *
   * @param keyHash its {@link KeyBytes#hash}
   */
  public ShapeCounters recordKey(long keyHash, byte[] key, int offset, int length) {
    int patternIndex = userPatternMatcher.find(key, offset, length);
    ShapeCounters counters =
        patternIndex >= 0
            ? userPatternCounters[patternIndex]
            : table.findOrAddCounters(lexer.output, lexer.lex(key, offset, length));
    counters.addObservation();
    if (keysRepeat) {
      counters.addKeyHash(keyHash);
    }
    return counters;
  }

  /** Whether {@link #addExample} would keep the key. Nearly all keys are rejected. */
  public boolean wouldAdmitExample(ShapeCounters counters, long keyHash) {
    return counters.getExamples(exampleLimit).wouldAdmit(computeExampleScore(keyHash), keyHash);
  }

  /** Offers the key that was just counted as an example of its shape. */
  public void addExample(ShapeCounters counters, long keyHash, ShapeCounters.Example example) {
    counters.getExamples(exampleLimit).add(computeExampleScore(keyHash), keyHash, example);
    exampleBytes += example.key().length + EXAMPLE_OVERHEAD_BYTES;
    if (exampleBytes > EXAMPLE_BUDGET_BYTES) {
      shrinkExamples();
    }
  }

  /** The high bits select the node's key sample; the low bits keep examples independent of it. */
  private static double computeExampleScore(long keyHash) {
    return (double) (keyHash & 0xFFFF_FFFFL);
  }

  /** The function returns the counters of all shapes in a key's pattern, for outlier detection. */
  public Function<byte[], List<ShapeCounters>> createPatternLookup() {
    Map<String, String> generalizedShapes = table.generalize();
    Map<String, List<ShapeCounters>> countersByPattern = new HashMap<>();
    table
        .getCounters()
        .forEach((row, counters) ->
            countersByPattern
                .computeIfAbsent(generalizedShapes.get(row), _ -> new ArrayList<>())
                .add(counters));
    return key -> {
      int patternIndex = userPatternMatcher.find(key, 0, key.length);
      return patternIndex >= 0
          ? List.of(userPatternCounters[patternIndex])
          : countersByPattern.getOrDefault(
              generalizedShapes.get(table.findRow(lexer.toSkeleton(key))), List.of());
    };
  }

  /**
   * Ends the aggregation.
   *
   * @param disclosedKeys the keys that are reported by name; only their shapes are left unmasked
   */
  public ShapeAggregation finish(Collection<byte[]> disclosedKeys) {
    Map<String, Long> keyCounts = table.getDistinctKeysByRow();
    Map<String, String> generalizedShapes = table.generalize();
    Set<String> disclosedShapes = new HashSet<>();
    for (byte[] key : disclosedKeys) {
      if (userPatternMatcher.find(key, 0, key.length) < 0) {
        disclosedShapes.add(generalizedShapes.get(table.findRow(lexer.toSkeleton(key))));
      }
    }
    Map<String, String> textByRow =
        computeShapeTexts(
            generalizedShapes,
            RareShapeMerger.sumKeysByShape(keyCounts, generalizedShapes),
            disclosedShapes);
    Map<String, ShapeCounters> countersByShape = new TreeMap<>(table.merge(textByRow));
    for (int patternIndex = 0; patternIndex < userPatternCounters.length; patternIndex++) {
      if (userPatternCounters[patternIndex].getObservations() > 0) {
        countersByShape.merge(
            userPatternMatcher.getText(patternIndex),
            userPatternCounters[patternIndex],
            ShapeCounters::merge);
      }
    }
    int examplesPerShape =
        Math.max(MIN_EXAMPLES, MAX_TOTAL_EXAMPLES / Math.max(1, countersByShape.size()));
    countersByShape
        .values()
        .forEach(counters ->
            counters.getExamples(exampleLimit).shrinkTo(Math.min(exampleLimit, examplesPerShape)));
    return new ShapeAggregation(countersByShape, key -> findShape(key, textByRow));
  }

  /** Keeps fewer examples per shape when there are many shapes, or long keys. */
  private void shrinkExamples() {
    while (true) {
      exampleBytes = 0;
      for (ShapeCounters counters : table.getCounters().values()) {
        counters.getExamples(exampleLimit).shrinkTo(exampleLimit);
        counters
            .getExamples()
            .forEach(example -> exampleBytes += example.key().length + EXAMPLE_OVERHEAD_BYTES);
      }
      if (exampleBytes <= EXAMPLE_BUDGET_BYTES / 2 || exampleLimit == 1) {
        exampleBytes = Math.min(exampleBytes, EXAMPLE_BUDGET_BYTES / 2);
        return;
      }
      exampleLimit /= 2;
    }
  }

  private String findShape(byte[] key, Map<String, String> textByRow) {
    int patternIndex = userPatternMatcher.find(key, 0, key.length);
    return patternIndex >= 0
        ? userPatternMatcher.getText(patternIndex)
        : textByRow.getOrDefault(table.findRow(lexer.toSkeleton(key)), "*");
  }

  /** Maps each row to its shape text in the snapshot. {@code disclosedShapes} are not masked. */
  private Map<String, String> computeShapeTexts(
      Map<String, String> generalizedShapes,
      Map<String, Long> keyCounts,
      Set<String> disclosedShapes) {
    RareTokenMasker masker = new RareTokenMasker(keyCounts);
    Map<String, String> maskedShapes = new HashMap<>();
    keyCounts
        .keySet()
        .forEach(shape ->
            maskedShapes.put(
                shape, disclosedShapes.contains(shape) ? shape : masker.maskRareTokens(shape)));
    Map<String, String> maskedShapeByRow = new HashMap<>();
    generalizedShapes.forEach((row, shape) -> maskedShapeByRow.put(row, maskedShapes.get(shape)));
    Map<String, Long> weights = table.sumObservationsByTarget(maskedShapeByRow);
    disclosedShapes.forEach(
        shape -> weights.computeIfPresent(shape, (_, _) -> Long.MAX_VALUE >> 16));
    Map<String, String> truncatedShapes =
        ShapeCountLimiter.truncateRareShapes(weights, MAX_SHAPES - MAX_CHECKSUMS);

    // A single key's shape gets no checksum, since that would be a checksum of its name.
    Set<String> shapesWithMaskedWords = new HashSet<>(keyCounts.keySet());
    shapesWithMaskedWords.removeIf(
        shape -> shape.equals(maskedShapes.get(shape)) || !SkeletonAlphabet.hasWildcard(shape));
    Map<String, String> textByShape = new HashMap<>();
    maskedShapes.forEach((shape, skeleton) -> {
      boolean needsChecksum =
          shapesWithMaskedWords.size() <= MAX_CHECKSUMS && shapesWithMaskedWords.contains(shape);
      String text = ShapeCodec.encode(truncatedShapes.getOrDefault(skeleton, skeleton));
      textByShape.put(shape, needsChecksum ? text + ShapeCodec.computeChecksumSuffix(shape) : text);
    });
    Map<String, String> textByRow = new HashMap<>(generalizedShapes);
    textByRow.replaceAll((_, shape) -> textByShape.get(shape));
    return textByRow;
  }
}
