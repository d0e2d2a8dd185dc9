package dev.skewscope.model.redis;

import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.KeyEscaping;

/** One key of a node; {@code name} is in {@link KeyEscaping} form. */
public record KeyId(int database, String name) {
  public byte[] toBytes() {
    return KeyEscaping.unescape(name);
  }

  public long computeHash() {
    byte[] bytes = toBytes();
    return KeyBytes.hash(bytes, 0, bytes.length, database);
  }
}
