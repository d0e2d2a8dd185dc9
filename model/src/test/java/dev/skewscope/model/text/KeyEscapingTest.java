package dev.skewscope.model.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyEscapingTest {
  @Test
  void keepsPrintableUtf8AndEscapesRest() {
    assertThat(KeyEscaping.escape("用户:1 <b>".getBytes(UTF_8))).isEqualTo("用户:1 <b>");
    assertThat(KeyEscaping.escape(new byte[] {(byte) 0xac, (byte) 0xed, 0, 5, 't'}))
        .isEqualTo("\\xac\\xed\\x00\\x05t");
    assertThat(KeyEscaping.escape("\\xac".getBytes(UTF_8))).isEqualTo("\\\\xac");
  }

  @Test
  void escapesTerminalControlCharacters() {
    String name =
        Character.toString(0x1b) + "[2J" + Character.toString(0x202e) + Character.toString(0x9b);
    assertThat(KeyEscaping.escape(name.getBytes(UTF_8)))
        .isEqualTo("\\x1b[2J\\xe2\\x80\\xae\\xc2\\x9b");
  }

  @Test
  void shortensInMiddleWithoutSplittingCharacter() {
    assertThat(KeyEscaping.abbreviate("😀".repeat(20), 7)).isEqualTo("😀😀😀😀…😀😀");
    assertThat(KeyEscaping.abbreviate("abcdefg", 7)).isEqualTo("abcdefg");
  }

  @Property(seed = "1")
  void anyBytesRoundTrip(@ForAll byte[] name) {
    String text = KeyEscaping.escape(name);
    assertThat(KeyEscaping.unescape(text)).isEqualTo(name);
    assertThat(text.codePoints()).noneMatch(Character::isISOControl);
  }

  @Property(seed = "2")
  void anyTextRoundTrips(@ForAll String name) {
    assertThat(KeyEscaping.unescape(KeyEscaping.escape(name.getBytes(UTF_8))))
        .isEqualTo(name.getBytes(UTF_8));
  }
}
