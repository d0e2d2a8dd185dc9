package dev.skewscope.collectors.rdb.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.skewscope.collectors.rdb.memory.Allocator;
import dev.skewscope.collectors.rdb.memory.KeySizeEstimator;
import dev.skewscope.collectors.rdb.memory.ServerLayout;
import dev.skewscope.collectors.source.CancellationToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** For bin/fuzz: any content after a header is parsed, or throws RdbFormatException. */
public final class RdbParserFuzzer {
  private RdbParserFuzzer() {}

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    for (String magic : List.of("REDIS0017", "VALKEY081")) {
      try {
        listKeys(magic + new String(bytes, ISO_8859_1), bytes.length + 16);
      } catch (RdbFormatException e) {
        assertThat(e.getOffset()).isBetween(0L, bytes.length + 9L);
      }
    }
  }

  /** {@code content} has one character for each byte. Returns each key's name, type and length. */
  static List<String> listKeys(String content, int chunkBytes) throws IOException {
    RdbParser parser =
        new RdbParser(
            new ByteArrayInputStream(content.getBytes(ISO_8859_1)),
            chunkBytes,
            new CancellationToken());
    var sizes = new KeySizeEstimator(ServerLayout.of(parser.getHeader(), Allocator.BUNDLED, false));
    List<String> keys = new ArrayList<>();
    while (parser.readKey(sizes)) {
      assertThat(sizes.finishKey(parser.getNameLength(), false)).isPositive();
      keys.add(
          new String(parser.getNameBuffer(), 0, parser.getNameLength(), ISO_8859_1)
              + " "
              + parser.getTypeName()
              + " "
              + parser.getLength());
    }
    return keys;
  }
}
