package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.KeyEscaping;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A synthetic keyspace in which each key is labelled with its expected pattern. */
record KeyCorpus(String name, List<PatternSpec> specs) {
  record PatternSpec(int keys, String template, String pattern) {}

  record LabelledKey(byte[] bytes, String pattern) {}

  /** The shapes of each node, and the patterns inferred from them. */
  record InferenceResult(List<ShapeAggregation> nodes, PatternIndex patterns) {
    String getPattern(byte[] key) {
      return patterns.getPattern(nodes.get(findNodeIndex(key, nodes.size())).getShape(key));
    }

    Map<String, Long> sumKeysByPattern() {
      return sumByPattern(false);
    }

    Map<String, Long> sumErrorsByPattern() {
      return sumByPattern(true);
    }

    private Map<String, Long> sumByPattern(boolean errors) {
      Map<String, Long> sums = new TreeMap<>();
      for (ShapeAggregation node : nodes) {
        node.getCounters()
            .forEach((shape, count) ->
                sums.merge(
                    patterns.getPattern(shape),
                    errors ? count.getError(0) : count.get(0),
                    Long::sum));
      }
      return sums;
    }
  }

  /** A file has "[name]" before each keyspace, then "keys template => pattern" for each pattern. */
  static List<KeyCorpus> read(String resource) {
    List<KeyCorpus> corpora = new ArrayList<>();
    try (InputStream in = KeyCorpus.class.getResourceAsStream(resource)) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        if (line.startsWith("[")) {
          corpora.add(new KeyCorpus(line.substring(1, line.length() - 1), new ArrayList<>()));
        } else if (!line.isBlank() && !line.startsWith("#")) {
          corpora.getLast().specs().add(parsePatternSpec(line));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return corpora;
  }

  static KeyCorpus of(String... lines) {
    return new KeyCorpus("inline", Stream.of(lines).map(KeyCorpus::parsePatternSpec).toList());
  }

  /** Without "=>", the pattern is the template with a star for each placeholder. */
  private static PatternSpec parsePatternSpec(String line) {
    String[] sides = line.split(" => ");
    String[] countAndTemplate = sides[0].strip().split(" ", 2);
    String pattern = sides.length > 1 ? sides[1] : countAndTemplate[1].replaceAll("<\\w+>", "*");
    return new PatternSpec(Integer.parseInt(countAndTemplate[0]), countAndTemplate[1], pattern);
  }

  /** Generates distinct keys, one pattern after another. */
  List<LabelledKey> generateKeys(long seed) {
    RandomIdGenerator generator = new RandomIdGenerator(seed);
    Map<String, LabelledKey> keys = new LinkedHashMap<>();
    for (PatternSpec spec : specs) {
      for (int index = 0; index < spec.keys(); index++) {
        String text = generator.fillTemplate(spec.template());
        keys.putIfAbsent(text, new LabelledKey(KeyEscaping.unescape(text), spec.pattern()));
      }
    }
    return new ArrayList<>(keys.values());
  }

  List<LabelledKey> generateShuffledKeys(long seed) {
    List<LabelledKey> keys = generateKeys(seed);
    Collections.shuffle(keys, new Random(seed));
    return keys;
  }

  static InferenceResult inferPatterns(List<LabelledKey> keys, int nodeCount) {
    return inferPatterns(keys, nodeCount, List.of(), List.of(), List.of());
  }

  static InferenceResult inferPatterns(
      List<LabelledKey> keys,
      int nodeCount,
      List<byte[]> disclosedKeys,
      List<String> collectionPatterns,
      List<String> analysisPatterns) {
    List<ShapeAggregator> counters =
        Stream.generate(() -> ShapeAggregator.ofKeys(1, collectionPatterns, nodeCount))
            .limit(nodeCount)
            .toList();
    for (LabelledKey key : keys) {
      byte[] bytes = key.bytes();
      long hash = KeyBytes.hash(bytes, 0, bytes.length, 0);
      counters
          .get(findNodeIndex(bytes, nodeCount))
          .recordKey(hash, bytes, 0, bytes.length)
          .add(0, 1);
    }
    List<ShapeAggregation> shapes =
        counters.stream().map(aggregator -> aggregator.finish(disclosedKeys)).toList();
    Map<String, Long> totals = new HashMap<>();
    for (ShapeAggregation node : shapes) {
      node.getCounters().forEach((shape, count) -> totals.merge(shape, count.get(0), Long::sum));
    }
    return new InferenceResult(
        shapes, PatternIndex.infer(totals, collectionPatterns, analysisPatterns));
  }

  static Map<String, Long> getExpectedCounts(List<LabelledKey> keys) {
    Map<String, Long> expected = new TreeMap<>();
    keys.forEach(key -> expected.merge(key.pattern(), 1L, Long::sum));
    return expected;
  }

  /** For each expected pattern, counts its keys by the wrong pattern that they got. */
  static Map<String, Map<String, Integer>> findMisclassifiedKeys(
      List<LabelledKey> keys, InferenceResult result) {
    Map<String, Map<String, Integer>> misclassified = new TreeMap<>();
    for (LabelledKey key : keys) {
      String actualPattern = result.getPattern(key.bytes());
      if (!actualPattern.equals(key.pattern())) {
        misclassified
            .computeIfAbsent(key.pattern(), _ -> new TreeMap<>())
            .merge(actualPattern, 1, Integer::sum);
      }
    }
    return misclassified;
  }

  private static int findNodeIndex(byte[] key, int nodeCount) {
    return HashSlots.of(key) * nodeCount / HashSlots.COUNT;
  }

  @Override
  public String toString() {
    return name;
  }
}
