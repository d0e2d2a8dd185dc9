package dev.skewscope.cli.keys;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.redis.HashSlots;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The conditions that a listed key meets. An empty collection accepts every key.
 *
 * @param minIdleSeconds null if the idle time is not tested; a key without one fails the test
 */
public record KeyFilter(
    List<Glob> globs,
    Set<Integer> slots,
    List<String> types,
    long minBytes,
    boolean withoutTtl,
    @Nullable Long minIdleSeconds) {
  public boolean matchesName(KeyRecord key) {
    boolean matches = globs.isEmpty();
    for (int index = 0; !matches && index < globs.size(); index++) {
      matches =
          globs.get(index).matches(key.getNameBuffer(), key.getNameOffset(), key.getNameLength());
    }
    return matches
        && (slots.isEmpty()
            || slots.contains(
                HashSlots.of(key.getNameBuffer(), key.getNameOffset(), key.getNameLength())));
  }

  /** Tests the size, type and TTL. */
  public boolean matchesDetails(KeyRecord key) {
    return key.getBytes() >= minBytes
        && (!withoutTtl || key.getTtlMillis() == KeyRecord.NO_TTL)
        && (types.isEmpty()
            || types.stream().anyMatch(type -> type.equalsIgnoreCase(key.getType())));
  }
}
