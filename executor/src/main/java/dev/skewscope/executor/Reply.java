package dev.skewscope.executor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.skewscope.model.error.RunFailedException;
import dev.skewscope.model.text.KeyEscaping;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The reply of the node at {@code address} to one command.
 *
 * @param error the text of an error reply, or null
 */
record Reply(String address, String commandName, List<Object> values, @Nullable String error) {
  List<Object> getOrThrow() {
    if (error != null) {
      throw new RunFailedException(formatError() + ".");
    }
    return values;
  }

  boolean hasError(String substring) {
    return error != null && error.contains(substring);
  }

  /** Omits the arguments that a server quotes, which may be a key name or a password. */
  String formatError() {
    String text =
        String.valueOf(error)
            .split(", with args", 2)[0]
            .replaceAll("access the '.*", "access a key");
    return "%s failed on %s: %s"
        .formatted(commandName, address, KeyEscaping.toPrintable(text).replaceFirst("\\.$", ""));
  }

  static String toText(@Nullable Object value) {
    return value instanceof byte[] bytes ? new String(bytes, UTF_8) : Objects.toString(value, "");
  }

  /** Converts a RESP2 array of alternating names and values. */
  static Map<String, Object> toMap(Object array) {
    List<?> elements = (List<?>) array;
    Map<String, Object> fields = new HashMap<>();
    for (int index = 0; index + 1 < elements.size(); index += 2) {
      fields.put(toText(elements.get(index)), elements.get(index + 1));
    }
    return fields;
  }
}
