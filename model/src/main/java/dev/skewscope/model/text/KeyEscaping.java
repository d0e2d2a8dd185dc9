package dev.skewscope.model.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/**
 * The lossless text form of a binary name. Printable UTF-8 is unchanged, any other byte is {@code
 * \xHH}, and a backslash is doubled. Every name in the model is in this form, so none can contain a
 * control character.
 */
public final class KeyEscaping {
  private static final HexFormat HEX = HexFormat.of();

  private KeyEscaping() {}

  public static String escape(byte[] name) {
    return escape(name, 0, name.length);
  }

  public static String escape(byte[] bytes, int offset, int length) {
    if (isPlainAscii(bytes, offset, length)) {
      return new String(bytes, offset, length, UTF_8);
    }
    StringBuilder text = new StringBuilder(length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
    CharBuffer decodedBuffer = CharBuffer.allocate(length);
    while (in.hasRemaining()) {
      CoderResult result = decoder.decode(in, decodedBuffer.clear(), true);
      decodedBuffer.flip().codePoints().forEach(codePoint -> appendEscaped(text, codePoint));
      for (int remaining = result.isError() ? result.length() : 0; remaining > 0; remaining--) {
        appendHex(text, in.get());
      }
    }
    return text.toString();
  }

  /** The inverse of {@link #escape}. A backslash that starts no escape sequence is kept. */
  public static byte[] unescape(String text) {
    byte[] in = text.getBytes(UTF_8);
    ByteArrayOutputStream out = new ByteArrayOutputStream(in.length);
    int index = 0;
    while (index < in.length) {
      if (isHexEscape(in, index)) {
        out.write(
            HexFormat.fromHexDigit(in[index + 2]) << 4 | HexFormat.fromHexDigit(in[index + 3]));
        index += 4;
      } else {
        out.write(in[index]);
        index += in[index] == '\\' && index + 1 < in.length && in[index + 1] == '\\' ? 2 : 1;
      }
    }
    return out.toByteArray();
  }

  /** Text that is not a name, such as a server's error, made safe for a terminal. */
  public static String toPrintable(String text) {
    if (isPrintableAscii(text)) {
      return text;
    }
    StringBuilder printableText = new StringBuilder(text.length());
    text.codePoints().forEach(codePoint -> appendVisible(printableText, codePoint));
    return printableText.toString();
  }

  /** For display only: at most {@code limit} code points, with an ellipsis in the middle. */
  public static String abbreviate(String text, int limit) {
    if (text.codePointCount(0, text.length()) <= limit) {
      return text;
    }
    int tail = (limit - 1) / 3;
    return text.substring(0, text.offsetByCodePoints(0, limit - 1 - tail))
        + "…"
        + text.substring(text.offsetByCodePoints(text.length(), -tail));
  }

  private static boolean isHexEscape(byte[] text, int index) {
    return text[index] == '\\'
        && index + 3 < text.length
        && text[index + 1] == 'x'
        && HexFormat.isHexDigit(text[index + 2])
        && HexFormat.isHexDigit(text[index + 3]);
  }

  private static void appendEscaped(StringBuilder text, int codePoint) {
    if (codePoint == '\\') {
      text.append('\\');
    }
    appendVisible(text, codePoint);
  }

  private static boolean isPrintableAscii(String text) {
    for (int index = 0; index < text.length(); index++) {
      if (text.charAt(index) < ' ' || text.charAt(index) > '~') {
        return false;
      }
    }
    return true;
  }

  private static void appendVisible(StringBuilder text, int codePoint) {
    if (isPrintable(codePoint)) {
      text.appendCodePoint(codePoint);
      return;
    }
    for (byte utf8Byte : Character.toString(codePoint).getBytes(UTF_8)) {
      appendHex(text, utf8Byte);
    }
  }

  private static void appendHex(StringBuilder text, byte value) {
    text.append("\\x").append(HEX.toHexDigits(value));
  }

  // Unassigned code points count as printable, or a key's text would change with the JDK's Unicode.
  private static boolean isPrintable(int codePoint) {
    return switch (Character.getType(codePoint)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> (codePoint & 0xFFFE) != 0xFFFE;
    };
  }

  /** The empty string is a valid key name, and is shown in quotes. */
  public static String formatName(String name, int maxLength) {
    return name.isEmpty() ? "\"\"" : toPrintable(abbreviate(name, maxLength));
  }

  private static boolean isPlainAscii(byte[] bytes, int offset, int length) {
    for (int index = offset; index < offset + length; index++) {
      if (bytes[index] < ' ' || bytes[index] > '~' || bytes[index] == '\\') {
        return false;
      }
    }
    return true;
  }
}
