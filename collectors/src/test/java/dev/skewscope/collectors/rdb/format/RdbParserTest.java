package dev.skewscope.collectors.rdb.format;

import static dev.skewscope.collectors.rdb.format.RdbParserFuzzer.listKeys;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.junit.jupiter.api.Test;

/** The dumps are strings of octal escapes, with one character for each byte. */
class RdbParserTest {
  private static final String ZERO_WORD = "\0".repeat(8);
  private static final String TRAILER = "\377" + ZERO_WORD;

  /** An integer name, an LZF name, a template and a hash that refers to it. */
  private static final String RECORDS =
      "\0\301\376\377\3abc" + "\0\303\5\31\0a\340\17\0\0" + "\362\7\2\1a\1b" + "\40\1h\7\1x\1y";

  private static final String DUMP = appendChecksum("REDIS0015" + RECORDS + "\377");

  @Property(tries = 20, seed = "1")
  void readsSameKeysForEveryChunkSize(@ForAll @IntRange(min = 1, max = 70) int chunkBytes)
      throws IOException {
    assertThat(listKeys(DUMP, chunkBytes))
        .containsExactly("-2 string 3", "a".repeat(25) + " string 0", "h hash 2");
  }

  @Test
  void rejectsEveryTruncationAndEveryFlippedBit() {
    for (int offset = 0; offset < DUMP.length(); offset++) {
      assertRejected(DUMP.substring(0, offset), "");
      for (int bit = 0; bit < 8; bit++) {
        char[] corrupt = DUMP.toCharArray();
        corrupt[offset] ^= (char) (1 << bit);
        // A version below 5 has no checksum to verify.
        if (offset >= 9) {
          assertRejected(new String(corrupt), "");
        }
      }
    }
  }

  @Test
  void computesCheckValueOfCrc64Jones() {
    assertThat(Crc64.update(0, "123456789".getBytes(ISO_8859_1), 9)).isEqualTo(0xe9c6d914c4b8d9caL);
  }

  @Test
  void selectsTypesAndOpcodesByMagic() throws IOException {
    String valkeyRecords =
        "\362*1\r\n$1\r\nx\r\n" + "\26\1h\1\1f\1v" + ZERO_WORD + "\27\1p\1\1/\1\1f\1v";
    assertThat(listKeys("VALKEY081" + valkeyRecords + TRAILER, 256))
        .containsExactly("h hash 1", "p pathhash 1");
    assertThat(listKeys("REDIS0012\26\1h\1\0\1f\1v" + TRAILER, 256)).containsExactly("h hash 1");
  }

  @Test
  void readsValkeysCompressedEnvelope() throws IOException {
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    try (OutputStream out = new FramedLZ4CompressorOutputStream(frame)) {
      out.write(("VALKEY081\0\1k\1v" + TRAILER).getBytes(ISO_8859_1));
    }
    assertThat(listKeys("VCS\1\1\0\1" + frame.toString(ISO_8859_1), 256))
        .containsExactly("k string 1");
  }

  @Test
  void countsEntriesOfListpackWithSaturatedHeader() throws IOException {
    String listpack = "\0\0\0\0\377\377" + "\1\1".repeat(70_000) + "\377";
    // The length 140,007 is 0x0222e7.
    assertThat(listKeys("REDIS0011\24\1s\200\0\2\42\347" + listpack + TRAILER, 1 << 20))
        .containsExactly("s set 70000");
  }

  @Test
  void namesCauseOfError() {
    assertRejected("REDIS0018" + TRAILER, "version 18");
    assertRejected("*2\r\n$6\r\nSELECT\r\n", "AOF");
    assertRejected("REDIS0014\35\1k\1" + TRAILER, "opcode 29");
    assertRejected("REDIS0011\0\201\177" + ZERO_WORD, "invalid length");
    assertRejected(DUMP + DUMP, "follow the end");
  }

  @Property(seed = "1")
  void throwsOnlyFormatErrors(@ForAll byte[] bytes) throws IOException {
    RdbParserFuzzer.fuzzerTestOneInput(bytes);
  }

  @Property(seed = "1")
  void recognizesOnlyCanonicalIntegers(@ForAll long value) {
    assertThat(isInteger(Long.toString(value))).isTrue();
    assertThat(isInteger("0" + value) || isInteger(value + "x") || isInteger("9223372036854775808"))
        .isFalse();
  }

  private static boolean isInteger(String text) {
    return RdbValueReader.isInteger(text.getBytes(ISO_8859_1), text.length());
  }

  private static void assertRejected(String content, String cause) {
    assertThatThrownBy(() -> listKeys(content, 256))
        .isInstanceOf(RdbFormatException.class)
        .hasMessageContaining(cause);
  }

  private static String appendChecksum(String content) {
    long checksum = Crc64.update(0, content.getBytes(ISO_8859_1), content.length());
    StringBuilder dump = new StringBuilder(content);
    for (int shift = 0; shift < 64; shift += 8) {
      dump.append((char) (checksum >>> shift & 0xff));
    }
    return dump.toString();
  }
}
