package dev.skewscope.collectors.monitorlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Undoes, in place, what tools do to MONITOR output: UTF-16, colour codes, and the quoting of whole
 * lines by {@code redis-cli --csv}, {@code --json} and Docker's log files. Chunks may end anywhere.
 */
final class LogTextDecoder {
  private static final byte ESCAPE = 0x1B;

  /** Without a command in this many bytes, as in the format of Redis 2.4, lines are not quoted. */
  private static final int MAX_SEARCHED_BYTES = 1 << 20;

  /** The start of a command. Group 1 has the backslashes that quoting the line adds. */
  private static final Pattern FIRST_QUOTE_PATTERN =
      Pattern.compile("\\d \\[[^\"\\n]{1,200}] (\\\\{0,2})\"");

  private static final Pattern QUOTED_OK_PATTERN =
      Pattern.compile("[^\\n]{0,200}\"OK(\"|\\\\n\".*)\\s*");

  private enum ColorState {
    TEXT,
    AFTER_ESCAPE,
    PARAMETERS
  }

  private enum QuoteState {
    UNDETERMINED,
    DISABLED,
    OUTSIDE,
    INSIDE,
    AFTER_BACKSLASH,
    UNICODE_ESCAPE,
    /** After the string that held the command: the other fields of a JSON object. */
    DISCARD
  }

  private ColorState colorState = ColorState.TEXT;
  private QuoteState quoteState = QuoteState.UNDETERMINED;
  private boolean isFirstChunk = true;
  private boolean isUtf16;

  /** {@code redis-cli --quoted-json} doubles each backslash of the quoted line. */
  private boolean hasDoubledBackslashes;

  private boolean isAfterDroppedBackslash;
  private boolean stringHasEscapes;
  private int unicodeDigits;
  private int searchedBytes;

  /** Decodes the first {@code length} bytes of {@code chunk}, and returns their new length. */
  int decodeChunk(byte[] chunk, int length) {
    // Windows PowerShell saves as UTF-16, and MONITOR prints only ASCII.
    isUtf16 |= isFirstChunk && length > 0 && (chunk[0] == (byte) 0xFF || chunk[0] == (byte) 0xFE);
    isFirstChunk &= length == 0;
    int end = isUtf16 ? removeZeroBytes(chunk, length) : length;
    if (quoteState == QuoteState.UNDETERMINED) {
      // A colour code that is split between chunks can only delay the decision.
      String text = new String(chunk, 0, end, ISO_8859_1).replaceAll("\\e\\[[0-?]*[@-~]", "");
      Matcher matcher = FIRST_QUOTE_PATTERN.matcher(text);
      searchedBytes += end;
      if (matcher.find()) {
        quoteState = "".equals(matcher.group(1)) ? QuoteState.DISABLED : QuoteState.OUTSIDE;
        hasDoubledBackslashes = matcher.group(1).length() == 2;
      } else if (searchedBytes > MAX_SEARCHED_BYTES) {
        quoteState = QuoteState.DISABLED;
      } else if (QUOTED_OK_PATTERN.matcher(text).matches()) {
        // On a pipe, the reply arrives before the first command shows the kind of quoting.
        quoteState = QuoteState.OUTSIDE;
        end = removeLineQuoting(chunk, end);
        quoteState = QuoteState.UNDETERMINED;
      }
    }
    if (quoteState != QuoteState.UNDETERMINED && quoteState != QuoteState.DISABLED) {
      end = removeLineQuoting(chunk, end);
    }
    return colorState == ColorState.TEXT && !containsEscape(chunk, end)
        ? end
        : removeColorCodes(chunk, end);
  }

  private static int removeZeroBytes(byte[] chunk, int length) {
    int keptCount = 0;
    for (int index = 0; index < length; index++) {
      chunk[keptCount] = chunk[index];
      keptCount += chunk[index] == 0 ? 0 : 1;
    }
    return keptCount;
  }

  /** The copy and the search of a Latin-1 string are vectorized, unlike a loop over the bytes. */
  private static boolean containsEscape(byte[] chunk, int length) {
    return new String(chunk, 0, length, ISO_8859_1).indexOf(ESCAPE) >= 0;
  }

  /** A server prints this byte in a key as {@code \x1b}, so a raw one starts a control sequence. */
  private int removeColorCodes(byte[] chunk, int length) {
    int keptCount = 0;
    for (int index = 0; index < length; index++) {
      byte value = chunk[index];
      if (value == ESCAPE) {
        colorState = ColorState.AFTER_ESCAPE;
      } else if (colorState == ColorState.TEXT || value == '\n') {
        colorState = ColorState.TEXT;
        chunk[keptCount++] = value;
      } else if (colorState == ColorState.AFTER_ESCAPE && (value == '[' || value == '(')) {
        colorState = ColorState.PARAMETERS;
      } else if (colorState == ColorState.AFTER_ESCAPE || value >= '@') {
        colorState = ColorState.TEXT;
      }
    }
    return keptCount;
  }

  private int removeLineQuoting(byte[] chunk, int length) {
    int keptCount = 0;
    for (int index = 0; index < length; index++) {
      isAfterDroppedBackslash =
          hasDoubledBackslashes && chunk[index] == '\\' && !isAfterDroppedBackslash;
      int decoded = isAfterDroppedBackslash ? -1 : decodeQuotedByte(chunk[index] & 0xFF);
      if (decoded >= 0) {
        chunk[keptCount++] = (byte) decoded;
      }
    }
    return keptCount;
  }

  /** Returns the byte to keep for {@code value}, or -1. */
  private int decodeQuotedByte(int value) {
    if (value == '\n' || value == '\r') {
      quoteState = QuoteState.OUTSIDE;
      stringHasEscapes = false;
      return value;
    }
    switch (quoteState) {
      case OUTSIDE, INSIDE -> {
        if (value == '"') {
          quoteState =
              quoteState == QuoteState.OUTSIDE
                  ? QuoteState.INSIDE
                  : stringHasEscapes ? QuoteState.DISCARD : QuoteState.OUTSIDE;
        } else if (value == '\\' && quoteState == QuoteState.INSIDE) {
          quoteState = QuoteState.AFTER_BACKSLASH;
          stringHasEscapes = true;
        } else {
          return value;
        }
      }
      case AFTER_BACKSLASH -> {
        quoteState = value == 'u' ? QuoteState.UNICODE_ESCAPE : QuoteState.INSIDE;
        unicodeDigits = 1;
        // The line break inside Docker's string is followed by a real one.
        return value == 'u' || value == 'n' || value == 'r' ? -1 : value;
      }
      case UNICODE_ESCAPE -> {
        unicodeDigits =
            unicodeDigits << 4 | (HexFormat.isHexDigit(value) ? HexFormat.fromHexDigit(value) : 0);
        // The leading 1 is shifted out of the low 16 bits by the fourth digit.
        if (unicodeDigits > 0xFFFF) {
          quoteState = QuoteState.INSIDE;
          return unicodeDigits & 0xFF;
        }
      }
      default -> {}
    }
    return -1;
  }
}
