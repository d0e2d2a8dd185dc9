package dev.skewscope.collectors.pcap.session;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Splits an inline command into arguments, by the quoting rules of the server's sdssplitargs. */
final class InlineTokenizer {
  private InlineTokenizer() {}

  /** Returns null if the quotes are unbalanced, which the server rejects too. */
  static @Nullable List<byte[]> splitLine(byte[] line) {
    List<byte[]> words = new ArrayList<>();
    int offset = 0;
    while (offset < line.length) {
      if (isSpace(line[offset])) {
        offset++;
        continue;
      }
      var word = new ByteArrayOutputStream();
      while (offset < line.length && !isSpace(line[offset]) && !isQuote(line[offset])) {
        word.write(line[offset++]);
      }
      if (offset < line.length && isQuote(line[offset])) {
        offset = parseQuoted(line, offset, word);
        if (offset > line.length || (offset < line.length && !isSpace(line[offset]))) {
          return null;
        }
      }
      words.add(word.toByteArray());
    }
    return words;
  }

  /** Returns the index after the closing quote; above {@code line.length} if there is none. */
  private static int parseQuoted(byte[] line, int quoteOffset, ByteArrayOutputStream word) {
    byte quote = line[quoteOffset];
    int offset = quoteOffset + 1;
    while (offset < line.length && line[offset] != quote) {
      boolean isEscape =
          line[offset] == '\\'
              && offset + 1 < line.length
              && (quote == '"' || line[offset + 1] == quote);
      if (!isEscape) {
        word.write(line[offset++]);
      } else if (line[offset + 1] == 'x'
          && offset + 3 < line.length
          && HexFormat.isHexDigit(line[offset + 2])
          && HexFormat.isHexDigit(line[offset + 3])) {
        word.write(
            HexFormat.fromHexDigit(line[offset + 2]) << 4
                | HexFormat.fromHexDigit(line[offset + 3]));
        offset += 4;
      } else {
        int controlIndex = "nrtba".indexOf(line[offset + 1]);
        word.write(controlIndex < 0 ? line[offset + 1] : "\n\r\t\b\007".charAt(controlIndex));
        offset += 2;
      }
    }
    return offset + 1;
  }

  private static boolean isSpace(byte value) {
    return value == ' ' || value == '\t' || value == '\r';
  }

  private static boolean isQuote(byte value) {
    return value == '"' || value == '\'';
  }
}
