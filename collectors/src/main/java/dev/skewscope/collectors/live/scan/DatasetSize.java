package dev.skewscope.collectors.live.scan;

import dev.skewscope.collectors.resp.InfoReply;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The memory that a node's keys must account for. */
final class DatasetSize {
  private DatasetSize() {}

  /**
   * Returns the lower {@code used_memory_dataset} of {@code before} and {@code after} the scan,
   * which excludes keys deleted in between, less the search indexes in {@code modules}.
   */
  static OptionalLong computeBytes(InfoReply before, InfoReply after, InfoReply modules) {
    Long first = before.findLong("used_memory_dataset");
    Long last = after.findLong("used_memory_dataset");
    if (first == null || last == null) {
      return OptionalLong.empty();
    }
    // The fields of the Redis and the Valkey search module.
    long indexBytes =
        Stream.of("search_used_memory_indexes", "search_used_memory_bytes")
            .map(field -> modules.findLong(field))
            .filter(Objects::nonNull)
            .reduce(0L, Math::max);
    return OptionalLong.of(Math.max(0, Math.min(first, last) - indexBytes));
  }
}
