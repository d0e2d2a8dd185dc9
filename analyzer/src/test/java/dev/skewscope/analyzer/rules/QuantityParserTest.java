package dev.skewscope.analyzer.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.text.Unit;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantityParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BYTES | 512 | 512
          BYTES | 10MB | 10000000
          BYTES | 10 MiB | 10485760
          BYTES | 10\u00a0mib | 10485760
          BYTES | 1.5Gi | 1610612736
          BYTES | 64k | 64000
          BYTES | 1,048,576 bytes | 1048576
          BYTES_PER_SECOND | 2 MB/s | 2000000
          NUMBER | 50,000 | 50000
          NUMBER | 50_000 | 50000
          NUMBER | 1.1k | 1100
          NUMBER | 1e6 | 1000000
          NUMBER | 2.5x | 2.5
          NUMBER | 100 ops/s | 100
          SHARE | 15% | 0.15
          SHARE | 15 % | 0.15
          SHARE | 0.15 | 0.15
          SHARE | 250% | 2.5
          SECONDS | 0 | 0
          SECONDS | 250ms | 0.25
          SECONDS | 1h30m | 5400
          SECONDS | 1 h 30 min | 5400
          SECONDS | 7 Days | 604800
          """)
  void parsesHumanReadableQuantities(Unit unit, String text, double value) {
    assertThat(QuantityParser.parse(unit, text)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BYTES | 1,5 MB
          BYTES | 0,500 MB
          BYTES | -1MB
          BYTES | 10 XB
          BYTES | 9999999 PB
          BYTES | 15%
          BYTES | ''
          NUMBER | 1.000.000
          NUMBER | NaN
          SHARE | 15
          SHARE | 1
          SECONDS | 1m30
          SECONDS | 3 months
          SECONDS | 99999999d
          """)
  void rejectsAmbiguousOrInvalidInput(Unit unit, String text) {
    assertThatThrownBy(() -> QuantityParser.parse(unit, text))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("'" + text + "'")
        .hasMessageContaining("such as");
  }

  @Property(seed = "41")
  void formatAndParseRoundTrip(@ForAll Unit unit, @ForAll @IntRange(max = 900_000_000) int amount) {
    double value = unit == Unit.SHARE || unit == Unit.NUMBER ? amount / 1000.0 : amount;
    assertThat(QuantityParser.parse(unit, QuantityParser.format(unit, value))).isEqualTo(value);
  }

  @Property(seed = "42", tries = 3000)
  void anyInputParsesOrThrowsBadInputException(
      @ForAll Unit unit,
      @ForAll
          @StringLength(max = 8)
          @Chars({'0', '1', '9', '.', ',', ' ', '_', 'e', 'k', 'm', 'i', 'b', 's', '%', '-', '/'})
          String text) {
    try {
      assertThat(QuantityParser.parse(unit, text)).isNotNegative().isFinite();
    } catch (BadInputException e) {
      assertThat(e).hasMessageContaining("such as");
    }
  }
}
