package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.LongHashIndex;
import dev.skewscope.model.text.KeyEscaping;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One reply to CLIENT LIST, by client address. Immutable; a line is parsed only on lookup. */
public final class ClientDirectory {
  static final ClientDirectory EMPTY = new ClientDirectory(List.of());

  private final LongHashIndex addresses = new LongHashIndex();
  private final List<String> lines = new ArrayList<>();

  public ClientDirectory(List<String> clientListLines) {
    for (String line : clientListLines) {
      byte[] address = getField(line, "addr").getBytes(StandardCharsets.UTF_8);
      long hash = KeyBytes.hash(address, 0, address.length, 0);
      if (address.length > 0 && addresses.find(hash) < 0) {
        addresses.add(hash);
        lines.add(line);
      }
    }
  }

  /** Returns null unless a client's address has the {@link KeyBytes#hash} {@code addressHash}. */
  @Nullable ClientIdentity findClient(long addressHash, String host) {
    int index = addresses.find(addressHash);
    if (index < 0) {
      return null;
    }
    String line = lines.get(index);
    return new ClientIdentity(
        host,
        KeyEscaping.toPrintable(getField(line, "name")),
        KeyEscaping.toPrintable(getField(line, "user")),
        KeyEscaping.toPrintable(getField(line, "lib-name")));
  }

  /** The server accepts no space in a client's name, user or library. */
  private static String getField(String line, String name) {
    String label = " " + name + "=";
    int labelStart = line.indexOf(label);
    if (labelStart < 0) {
      return "";
    }
    int end = line.indexOf(' ', labelStart + 1);
    return line.substring(labelStart + label.length(), end < 0 ? line.length() : end);
  }
}
