package dev.skewscope.model.pattern;

import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.model.pattern.Glob.Relation;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @Provide
  Arbitrary<String> generateGlobs() {
    return Arbitraries.strings().withChars("ab*?户").ofMaxLength(6);
  }

  @Provide
  Arbitrary<String> generateShapes() {
    return Arbitraries.strings().withChars("ab*户").ofMaxLength(5);
  }

  @Provide
  Arbitrary<String> generateNames() {
    return Arbitraries.strings().withChars("ab户").ofMaxLength(6);
  }

  @Property(seed = "4", tries = 5000)
  void matchesLikeEquivalentRegex(
      @ForAll("generateGlobs") String glob, @ForAll("generateNames") String name) {
    assertThat(Glob.of(glob).matches(name))
        .isEqualTo(name.matches(glob.replace("?", ".").replace("*", ".*")));
  }

  @Property(seed = "5", tries = 5000)
  void relationIsConsistentWithMatching(
      @ForAll("generateGlobs") String glob,
      @ForAll("generateShapes") String shape,
      @ForAll("generateNames") String id) {
    boolean matches = Glob.of(glob).matches(shape.replace("*", id));
    assertThat(Glob.of(glob).computeRelation(shape))
        .isNotEqualTo(matches ? Relation.NONE : Relation.ALL);
  }

  @ParameterizedTest
  @CsvSource({
    "cache:*, cache:product:*, ALL",
    "*:profile, user:*:profile, ALL",
    "user:*:cart, user:*:cart\\~1f0, ALL",
    "user:1*, user:*:profile, SOME",
    "cache:*, *, SOME",
    "cache:*, session:*, NONE",
    "*:cart, user:*:profile, NONE"
  })
  void computesRelationToShape(String glob, String shape, Relation relation) {
    assertThat(Glob.of(glob).computeRelation(shape)).isEqualTo(relation);
  }

  @ParameterizedTest
  @CsvSource({
    "a\\*, a*, true",
    "a\\*, ab, false",
    "a\\?, ab, false",
    "a\\\\*, a\\\\b, true",
    "list[0]:*, list[0]:x, true",
    "\\xac\\xed*, \\xac\\xed\\x00, true",
    "\\xff, \\xff, true",
    "App\\Jobs*, App\\\\Jobs\\\\Mail, true"
  })
  void parsesEscapeSequences(String glob, String name, boolean matches) {
    assertThat(Glob.of(glob).matches(name)).isEqualTo(matches);
  }

  @Test
  void avoidsExponentialBacktracking() {
    assertThat(Glob.of("*a".repeat(40) + "b").matches("a".repeat(5000))).isFalse();
  }

  @Test
  void rewritesWordsAndKeepsWildcardsAndSeparators() {
    assertThat(ShapeCodec.mapWords("\\xac\\xedt*用户:{a1}_\\*:\\\\x*\\~0af", _ -> "w"))
        .isEqualTo("w*w:{w}_\\*:\\\\w*");
  }
}
