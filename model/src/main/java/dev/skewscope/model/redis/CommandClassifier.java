package dev.skewscope.model.redis;

import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Classifies a SLOWLOG or COMMANDLOG entry by the command table that classifies MONITOR lines. */
public final class CommandClassifier {
  private final CommandTable table = CommandTable.createWithBuiltIns();

  /**
   * Returns the key that the command reads in full or deletes, or null unless there is exactly one.
   *
   * @param words the command name and its arguments
   */
  public @Nullable String findBlockingKey(List<byte[]> words) {
    return findSoleKey(words, KeyAccessType::isBlockingOnBigKey);
  }

  /** Returns the command's key, or null unless it has exactly one. */
  public @Nullable String findSoleKey(List<byte[]> words) {
    return findSoleKey(words, _ -> true);
  }

  private @Nullable String findSoleKey(List<byte[]> words, Predicate<KeyAccessType> filter) {
    if (words.isEmpty()) {
      return null;
    }
    var arguments = new ArgumentBuffer();
    for (byte[] word : words) {
      arguments.beginArgument(true);
      arguments.append(word, 0, word.length);
      arguments.endArgument();
    }
    CommandSpec spec = table.find(words.getFirst(), words.getFirst().length);
    List<Integer> keyIndexes = new ArrayList<>();
    spec.keySpec().findKeys(arguments, keyIndexes::add);
    List<String> keys =
        IntStream.range(0, keyIndexes.size())
            .filter(index -> filter.test(spec.getAccessType(index, arguments)))
            .mapToObj(index -> KeyEscaping.escape(words.get(keyIndexes.get(index))))
            .toList();
    return keys.size() == 1 ? keys.getFirst() : null;
  }
}
