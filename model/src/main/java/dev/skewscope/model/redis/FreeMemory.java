package dev.skewscope.model.redis;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Computes how many bytes a node can still allocate. Each result is {@code Long.MAX_VALUE} if there
 * is no such limit.
 *
 * @param infoFields returns an integer field of INFO by name, or null if it is absent
 */
public record FreeMemory(Function<String, @Nullable Long> infoFields) {
  /** Bytes until the node evicts, rejects writes or exhausts its host, whichever comes first. */
  public long getFreeBytes() {
    return Math.min(getBytesBelowMaxmemory(), getHostFreeBytes());
  }

  public long getHostFreeBytes() {
    long totalBytes = getField("total_system_memory");
    // used_memory_rss is sampled periodically, so it can lag behind used_memory.
    long usedBytes = Math.max(getField("used_memory_rss"), getField("used_memory"));
    return totalBytes > 0 ? Math.max(0, totalBytes - usedBytes) : Long.MAX_VALUE;
  }

  public long getBytesBelowMaxmemory() {
    return Math.max(0, getBytesBelow(1));
  }

  /** Bytes until the node uses {@code fraction} of maxmemory; negative if it already uses more. */
  public long getBytesBelow(double fraction) {
    long maxmemory = getField("maxmemory");
    if (maxmemory <= 0) {
      return Long.MAX_VALUE;
    }
    // A node that has a limit and does not report its usage may be full.
    Long usedBytes = infoFields.apply("used_memory");
    long countedBytes =
        usedBytes == null ? maxmemory : usedBytes - getField("mem_not_counted_for_evict");
    return (long) (maxmemory * fraction) - countedBytes;
  }

  private long getField(String name) {
    return Objects.requireNonNullElse(infoFields.apply(name), 0L);
  }

  /**
   * Whether the node is so full that a command's first call evicts keys: Redis 7 allocates a 24 KiB
   * latency histogram for each command name.
   */
  public boolean isExhausted() {
    return infoFields.apply("used_memory") != null && getFreeBytes() < 1 << 20;
  }
}
