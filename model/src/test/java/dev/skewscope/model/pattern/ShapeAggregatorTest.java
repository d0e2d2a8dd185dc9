package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.skewscope.model.pattern.KeyCorpus.InferenceResult;
import dev.skewscope.model.pattern.KeyCorpus.LabelledKey;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShapeAggregatorTest {
  /** Many times the table's capacity, with a pattern that a template of the others would match. */
  private static final List<LabelledKey> OVERFLOWING_KEYS =
      KeyCorpus.of(
              "20000 user:<name>:profile",
              "12000 cache:<name>:<int>",
              "9000 article:<slug>",
              "5000 <name>:inbox",
              "6000 cache:product:<int>",
              "3000 session:<hex32>",
              "40 wombat:<int>")
          .generateKeys(21);

  @Property(seed = "8", tries = 8)
  void fullTableCountsWithinErrorForAnyOrderAndNodeCount(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 12) int nodeCount) {
    List<LabelledKey> keys = new ArrayList<>(OVERFLOWING_KEYS);
    Collections.shuffle(keys, new Random(seed));
    InferenceResult result = KeyCorpus.inferPatterns(keys, nodeCount);
    assertWithinError(keys, result);
    assertThat(result.sumErrorsByPattern().values()).containsOnly(0L);
  }

  @Test
  void detectsPatternThatAppearsAfterMatchingTemplate() {
    InferenceResult result = KeyCorpus.inferPatterns(OVERFLOWING_KEYS, 1);
    assertWithinError(OVERFLOWING_KEYS, result);
    assertThat(result.sumErrorsByPattern().get("cache:product:*")).isBetween(1L, 2000L);
    assertThat(result.sumErrorsByPattern().get("session:*")).isZero();
  }

  @Property(seed = "9", tries = 10)
  void resultIsOrderIndependentBelowCapacity(@ForAll long seed) {
    List<LabelledKey> keys =
        KeyCorpus.of("600 a:<slug>", "500 <handle>:x:<int9>", "400 t:<baseurl6>", "300 <noise9>")
            .generateKeys(seed);
    Map<String, Long> inOrder = KeyCorpus.inferPatterns(keys, 1).sumKeysByPattern();
    Collections.shuffle(keys, new Random(seed));
    assertThat(KeyCorpus.inferPatterns(keys, 1).sumKeysByPattern()).isEqualTo(inOrder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<noise40>",
        "<binary3>:<noise6>:<binary2>",
        "<code15>:<code7>|<word>:<code7>#<code7>:<code7>:<int>",
        "<word>:<word>:<word>:<word>",
        "{\"q\":\"<query>\",\"tag\":{\"<word>\":<int>},\"<name9>\":\"<path>\"}"
      })
  void coversEveryKeyWithBoundedShapeCount(String template) {
    List<LabelledKey> keys = KeyCorpus.of("15000 " + template).generateShuffledKeys(22);
    ShapeAggregation shapes = KeyCorpus.inferPatterns(keys, 1).nodes().get(0);
    assertThat(shapes.getCounters()).hasSizeLessThanOrEqualTo(500);
    assertThat(shapes.getCounters().values().stream().mapToLong(count -> count.get(0)).sum())
        .isEqualTo(keys.size());
    for (LabelledKey key : keys.subList(0, 2000)) {
      String shape = shapes.getShape(key.bytes());
      assertThat(shapes.getCounters()).containsKey(shape);
      assertThat(
              Glob.of(ShapeCodec.stripChecksum(shape)).matches(key.bytes(), 0, key.bytes().length))
          .as("%s matches %s", shape, new String(key.bytes(), UTF_8))
          .isTrue();
    }
  }

  @Provide
  Arbitrary<List<byte[]>> generateUnusualKeys() {
    return Arbitraries.of(1, 10, 100, 6000)
        .flatMap(size -> KeyLexerTest.generateKeys().list().ofSize(size));
  }

  @Property(seed = "11", tries = 24, shrinking = ShrinkingMode.OFF)
  void patternMatchesItsKeysForArbitraryBytes(@ForAll("generateUnusualKeys") List<byte[]> keys) {
    InferenceResult result =
        KeyCorpus.inferPatterns(
            keys.stream().map(key -> new LabelledKey(key, "")).toList(),
            1,
            keys.subList(0, 1),
            List.of(),
            List.of());
    for (byte[] key : keys) {
      String pattern = result.getPattern(key);
      assertThat(Glob.of(pattern).matches(key, 0, key.length))
          .as("%s matches %s", pattern, KeyEscaping.escape(key))
          .isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5, 20, 300, 5000})
  void masksSecretsForAnyKeyCount(int keysPerTemplate) {
    List<String> templates =
        List.of(
            "session:%s",
            "reset:%s@example.com",
            "user:%s:profile",
            "user:%s:post:7",
            "%s",
            "%s:inbox",
            "apikey_%s",
            "cart:{%s}:items",
            "otp:%s:2026",
            "files/%s/avatar.png");
    RandomIdGenerator generator = new RandomIdGenerator(keysPerTemplate);
    List<LabelledKey> keys = KeyCorpus.of("500 cache:product:<int>").generateKeys(23);
    for (String template : templates) {
      for (int index = 0; index < keysPerTemplate; index++) {
        keys.add(
            new LabelledKey(
                template.formatted(generator.fillTemplate("<lower2>qz<lower4>")).getBytes(UTF_8),
                ""));
      }
    }
    Collections.shuffle(keys, new Random(keysPerTemplate));
    for (ShapeAggregation node : KeyCorpus.inferPatterns(keys, 3).nodes()) {
      assertThat(node.getCounters().keySet()).noneMatch(shape -> shape.contains("qz"));
    }
  }

  @Test
  void masksFullNamesOfUndisclosedKeys() {
    List<LabelledKey> keys =
        KeyCorpus.of("1 config:feature_flags", "1 last_sync", "1 schedule").generateKeys(24);
    assertThat(KeyCorpus.inferPatterns(keys, 1).nodes().get(0).getCounters())
        .containsOnlyKeys("config:*", "last_*", "*");
  }

  @Test
  void keepsHotKeyInItsPatternByCountingDistinctKeys() {
    List<LabelledKey> keys =
        KeyCorpus.of("8000 user:<name>:profile", "3000 item:<int>").generateShuffledKeys(25);
    byte[] hotKey = "user:zorblax:profile".getBytes(UTF_8);
    ShapeAggregator aggregator = ShapeAggregator.ofAccesses(1, List.of());
    for (int round = 0; round < 3; round++) {
      for (LabelledKey key : keys) {
        for (byte[] bytes : List.of(key.bytes(), hotKey)) {
          aggregator
              .recordKey(KeyBytes.hash(bytes, 0, bytes.length, 0), bytes, 0, bytes.length)
              .add(0, 1);
        }
      }
    }
    ShapeAggregation shapes = aggregator.finish(List.of(hotKey));
    assertThat(shapes.getCounters()).containsOnlyKeys("user:*:profile", "item:*");
    assertThat(shapes.getShape(hotKey)).isEqualTo("user:*:profile");
    KeyCorpus.getExpectedCounts(keys)
        .forEach((shape, count) ->
            assertThat(shapes.getCounters().get(shape).getDistinctKeys())
                .isCloseTo(count, withinPercentage(8)));
  }

  private static void assertWithinError(List<LabelledKey> keys, InferenceResult result) {
    Map<String, Long> expected = KeyCorpus.getExpectedCounts(keys);
    assertThat(result.sumKeysByPattern()).containsOnlyKeys(expected.keySet());
    expected.forEach((pattern, count) ->
        assertThat(result.sumKeysByPattern().get(pattern))
            .as(pattern)
            .isCloseTo(count, within(result.sumErrorsByPattern().get(pattern))));
  }
}
