package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.pattern.KeyCorpus.InferenceResult;
import dev.skewscope.model.pattern.KeyCorpus.LabelledKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PatternIndexTest {
  static List<KeyCorpus> loadKeyspaces() {
    return KeyCorpus.read("keyspaces.txt");
  }

  @ParameterizedTest
  @MethodSource("loadKeyspaces")
  void infersExpectedPatterns(KeyCorpus corpus) {
    List<LabelledKey> keys = corpus.generateShuffledKeys(11);
    for (int nodeCount : new int[] {1, 6}) {
      assertThat(findMisclassifiedPatterns(keys, nodeCount)).as("on %d nodes", nodeCount).isEmpty();
    }
  }

  @Test
  void infersMostPatternsOfHoldoutCorpus() {
    long patternCount = 0;
    List<String> failed = new ArrayList<>();
    for (KeyCorpus corpus : KeyCorpus.read("held-back.txt")) {
      patternCount += corpus.specs().size();
      failed.addAll(findMisclassifiedPatterns(corpus.generateShuffledKeys(12), 3));
    }
    System.out.printf(
        "Held back: %d of %d families right%n", patternCount - failed.size(), patternCount);
    assertThat(failed).hasSizeLessThanOrEqualTo((int) patternCount / 7);
  }

  @ParameterizedTest
  @CsvSource({"1", "3", "200"})
  void countsSimplePatternsExactlyOnAnyNodeCount(int nodeCount) {
    List<LabelledKey> keys = loadKeyspaces().get(0).generateShuffledKeys(nodeCount);
    InferenceResult result = KeyCorpus.inferPatterns(keys, nodeCount);
    assertThat(result.sumKeysByPattern()).isEqualTo(KeyCorpus.getExpectedCounts(keys));
    assertThat(result.sumErrorsByPattern().values()).containsOnly(0L);
  }

  @ParameterizedTest
  @CsvSource({"'', 300", "app:, 50"})
  void keepsManyPatternsDistinct(String prefix, int patternCount) {
    RandomIdGenerator generator = new RandomIdGenerator(13);
    List<LabelledKey> keys =
        KeyCorpus.of(
                IntStream.range(0, patternCount)
                    .mapToObj(_ -> "120 " + prefix + generator.fillTemplate("<lower7>") + ":<int>")
                    .toArray(String[]::new))
            .generateShuffledKeys(13);
    assertThat(KeyCorpus.inferPatterns(keys, 3).sumKeysByPattern())
        .isEqualTo(KeyCorpus.getExpectedCounts(keys));
  }

  @Test
  void restoresWordMaskedOnSomeNodes() {
    List<LabelledKey> keys =
        KeyCorpus.of("150 app:wombat:<int>", "150 app:numbat:<int>").generateShuffledKeys(14);
    InferenceResult result = KeyCorpus.inferPatterns(keys, 25);
    assertThat(result.nodes())
        .anyMatch(node ->
            node.getCounters().keySet().stream().anyMatch(shape -> shape.startsWith("app:*")));
    assertThat(result.sumKeysByPattern()).isEqualTo(KeyCorpus.getExpectedCounts(keys));
  }

  @Test
  void maskedShapeDoesNotAbsorbPattern() {
    List<LabelledKey> keys =
        KeyCorpus.of("900 user:kudos:<int>", "1 user:qwop:<int>").generateShuffledKeys(15);
    assertThat(KeyCorpus.inferPatterns(keys, 1).sumKeysByPattern())
        .containsOnlyKeys("user:kudos:*", "user:*:*");
  }

  @ParameterizedTest
  @CsvSource({
    "cart:9:items, cart:*:items",
    "zorblax:9:fnords, zorblax:*:fnords",
    "leaderboard:global, leaderboard:global",
    "celery, celery",
    "zorblax, zorblax",
    "session:shared, session:*",
    "user:admin:profile, user:*:profile"
  })
  void infersPatternForSingleDisclosedKey(String name, String pattern) {
    List<LabelledKey> keys =
        KeyCorpus.of("900 session:<hex32>", "900 user:<name>:profile").generateShuffledKeys(16);
    byte[] key = name.getBytes(UTF_8);
    keys.add(new LabelledKey(key, pattern));
    assertThat(KeyCorpus.inferPatterns(keys, 3, List.of(key), List.of(), List.of()).getPattern(key))
        .isEqualTo(pattern);
  }

  @Test
  void countsCollectionPatternsExactlyAndPrefersMostSpecific() {
    List<LabelledKey> keys =
        KeyCorpus.of(
                "900 cache:product:<int> => cache:*",
                "900 cache:page:<slug> => cache:*",
                "300 cache:user:<int> => cache:user:*",
                "300 job:7<int> => job:7*",
                "300 job:8<int> => job:*")
            .generateShuffledKeys(17);
    List<String> userPatterns = List.of("cache:*", "job:7*", "cache:user:*", "unused:*");
    assertThat(
            KeyCorpus.inferPatterns(keys, 3, List.of(), userPatterns, List.of()).sumKeysByPattern())
        .isEqualTo(KeyCorpus.getExpectedCounts(keys));
  }

  @Test
  void appliesAnalysisPatternsToFullyCoveredShapes() {
    List<LabelledKey> keys =
        KeyCorpus.of(
                "900 cache:product:<int> => cache:*",
                "900 cache:page:<slug> => cache:*",
                "300 job:7<int> => job:*")
            .generateShuffledKeys(18);
    assertThat(
            KeyCorpus.inferPatterns(keys, 3, List.of(), List.of(), List.of("cache:*", "job:7*"))
                .sumKeysByPattern())
        .isEqualTo(KeyCorpus.getExpectedCounts(keys));
  }

  @Test
  void leavesOverlongShapeUnchanged() {
    String shape = "a:".repeat(20_000);
    assertThat(PatternIndex.infer(Map.of(shape, 1L), List.of(), List.of()).getPattern(shape))
        .isEqualTo(shape);
  }

  /** Returns the patterns of which more than 1% of the keys got another pattern. */
  private static List<String> findMisclassifiedPatterns(List<LabelledKey> keys, int nodeCount) {
    Map<String, Long> expected = KeyCorpus.getExpectedCounts(keys);
    Map<String, Map<String, Integer>> misclassified =
        new HashMap<>(
            KeyCorpus.findMisclassifiedKeys(keys, KeyCorpus.inferPatterns(keys, nodeCount)));
    misclassified
        .entrySet()
        .removeIf(entry ->
            entry.getValue().values().stream().mapToInt(index -> index).sum() * 100L
                <= expected.get(entry.getKey()));
    return misclassified.entrySet().stream().map(Object::toString).toList();
  }

  @Test
  void leavesOverlongWildcardShapeUnchanged() {
    String shape = "a:".repeat(10_000) + "*";
    assertThat(PatternIndex.infer(Map.of(shape, 5L), List.of(), List.of()).getPattern(shape))
        .isEqualTo(shape);
  }
}
