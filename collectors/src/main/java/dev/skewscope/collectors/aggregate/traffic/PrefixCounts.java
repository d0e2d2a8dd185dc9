package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.List;

/** Accesses by the text before a key's first delimiter. */
final class PrefixCounts {
  private final HeavyHitters prefixes;
  private final byte[] delimiter;

  /** {@code delimiter} is in {@link KeyEscaping} form, and not empty. */
  PrefixCounts(int capacity, String delimiter) {
    prefixes = new HeavyHitters(capacity, 1, 1);
    this.delimiter = KeyEscaping.unescape(delimiter);
  }

  void add(CommandEvent event) {
    byte[] keyBuffer = event.getKeyBuffer();
    for (int keyIndex = 0; keyIndex < event.getKeyCount(); keyIndex++) {
      int offset = event.getKeyOffset(keyIndex);
      int length = findPrefixLength(keyBuffer, offset, event.getKeyLength(keyIndex));
      if (length >= 0 && event.getAccessType(keyIndex) != KeyAccessType.DECLARED) {
        prefixes.add(prefixes.findOrAddEntry(keyBuffer, offset, length, 0), 0, 1);
      }
    }
  }

  List<MonitorCaptureStats.Prefix> buildRows(int limit) {
    return Arrays.stream(prefixes.findTopEntries(0, limit))
        .mapToObj(entry ->
            new MonitorCaptureStats.Prefix(
                KeyEscaping.escape(prefixes.getName(entry)),
                prefixes.get(entry, 0),
                prefixes.getError(entry, 0)))
        .toList();
  }

  /** Negative if the key has no delimiter. */
  private int findPrefixLength(byte[] keyBuffer, int offset, int length) {
    int delimiterLength = delimiter.length;
    byte firstByte = delimiter[0];
    for (int position = offset; position <= offset + length - delimiterLength; position++) {
      if (keyBuffer[position] == firstByte
          && (delimiterLength == 1
              || Arrays.equals(
                  keyBuffer,
                  position,
                  position + delimiterLength,
                  delimiter,
                  0,
                  delimiterLength))) {
        return position - offset;
      }
    }
    return -1;
  }
}
