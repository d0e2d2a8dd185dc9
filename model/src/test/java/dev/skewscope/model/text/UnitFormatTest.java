package dev.skewscope.model.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnitFormatTest {
  @Test
  void roundsIntoNextUnitRatherThanShowing1024() {
    assertThat(Stream.of(0, 1023, 1536, 1_048_575, 241_172_480).map(UnitFormat::formatBytes))
        .containsExactly("0 B", "1,023 B", "1.5 KiB", "1 MiB", "230 MiB");
  }

  @Test
  void showsDecimalOnlyForSmallNonIntegerValues() {
    assertThat(Stream.of(0.045, 0.0999, 0.714, 1.0).map(UnitFormat::formatPercent))
        .containsExactly("4.5%", "10%", "71%", "100%");
    assertThat(Stream.of(0.25, 4.2, 720.0, 18_000.0, 3_456_000.0).map(UnitFormat::formatSeconds))
        .containsExactly("250 ms", "4.2 s", "12 min", "5 h", "40 days");
  }
}
