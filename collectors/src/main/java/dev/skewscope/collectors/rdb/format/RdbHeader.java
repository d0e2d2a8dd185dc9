package dev.skewscope.collectors.rdb.format;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an RDB file states before its first key.
 *
 * @param auxFields the known auxiliary fields, such as {@code redis-ver}
 * @param hasSlotInfo whether it has the slot records of a cluster node (Redis 7.4, Valkey 8)
 */
public record RdbHeader(int formatVersion, Map<String, String> auxFields, boolean hasSlotInfo) {
  public boolean isValkey() {
    return auxFields.containsKey("valkey-ver") || formatVersion >= RdbParser.MIN_VALKEY_VERSION;
  }

  /** Empty before Redis 3.2. */
  public String getServerVersion() {
    return auxFields.getOrDefault("valkey-ver", auxFields.getOrDefault("redis-ver", ""));
  }

  /** Returns null if the field is absent or is not a non-negative integer. */
  public @Nullable Long findNumber(String field) {
    String text = auxFields.getOrDefault(field, "");
    return text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
  }
}
