package dev.skewscope.collectors.monitorlog;

import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;

/**
 * The name of a line's source, in the text that a tool put before the MONITOR timestamp: a Compose
 * service, a kubectl pod, a journald host or a file of {@code grep -H}. It is empty otherwise.
 */
final class LogSourceLabel {
  private static final byte[] POD_PREFIX = {'[', 'p', 'o', 'd', '/'};

  private byte[] label = {};

  /** Takes the label from the tool's text. Returns whether it differs from the previous one. */
  boolean update(byte[] text, int from, int to) {
    if (from == to) {
      return setLabel(text, from, from);
    }
    int barIndex = indexOf(text, from, to, '|');
    int firstSpace = indexOf(text, from, to, ' ');
    if (barIndex < to) {
      return setLabel(text, from, Math.min(barIndex, firstSpace));
    } else if (Arrays.equals(text, from, Math.min(to, from + 5), POD_PREFIX, 0, 5)) {
      return setLabel(text, from + 1, indexOf(text, from, to, ']'));
    } else if (firstSpace == to && text[to - 1] == ':' && text[from] != '{') {
      // Text that starts with a digit may be a line number or a time.
      boolean startsWithDigit = text[from] >= '0' && text[from] <= '9';
      return setLabel(text, from, startsWithDigit ? from : indexOf(text, from, to, ':'));
    } else if (to - from > 3 && text[to - 3] == ']' && text[to - 2] == ':') {
      int hostEnd = findWordStart(text, from, to - 1) - 1;
      int hostStart = findWordStart(text, from, hostEnd);
      if (hostStart > from && indexOf(text, hostStart, hostEnd, ':') == hostEnd) {
        return setLabel(text, hostStart, hostEnd);
      }
    }
    return setLabel(text, from, from);
  }

  String getText() {
    return KeyEscaping.escape(label);
  }

  private boolean setLabel(byte[] text, int from, int to) {
    if (Arrays.equals(label, 0, label.length, text, from, to)) {
      return false;
    }
    label = Arrays.copyOfRange(text, from, to);
    return true;
  }

  /** Returns {@code to} if {@code value} is absent. */
  private static int indexOf(byte[] text, int from, int to, char value) {
    int index = from;
    while (index < to && text[index] != value) {
      index++;
    }
    return index;
  }

  private static int findWordStart(byte[] text, int from, int wordEnd) {
    int index = wordEnd;
    while (index > from && text[index - 1] != ' ') {
      index--;
    }
    return index;
  }
}
