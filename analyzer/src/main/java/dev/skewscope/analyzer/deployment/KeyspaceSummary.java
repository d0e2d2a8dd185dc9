package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.HistogramBucket;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of all scanned nodes. Lists are largest first.
 *
 * @param coverage the least complete among the primaries
 * @param unaccountedBytes after a sample, memory for data that the estimate does not explain
 * @param slots in slot order
 */
public record KeyspaceSummary(
    KeyspaceStats.Coverage coverage,
    boolean sized,
    long keysRead,
    long keys,
    long bytes,
    long bytesError,
    @Nullable Long unaccountedBytes,
    List<PatternRow> patterns,
    List<TagRow> hashTags,
    List<KeyRow> largestKeys,
    List<KeyspaceStats.Database> databases,
    List<KeyspaceStats.Slot> slots,
    List<HistogramBucket> sizes) {
  /**
   * One pattern.
   *
   * @param types each type's fraction of its keys, estimated from {@code inspectedKeys} of them
   * @param noTtlShare the fraction without a TTL, from the same keys, or exact with {@code usage}
   * @param usage null unless the keys are from RDB files
   * @param opsPerSecond null without traffic
   * @param nodes its keys and bytes on each primary that has any
   */
  public record PatternRow(
      String pattern,
      long keys,
      long bytes,
      long keysError,
      long bytesError,
      long largestKeyBytes,
      int inspectedKeys,
      Map<String, Double> types,
      @Nullable Double noTtlShare,
      @Nullable Double opsPerSecond,
      List<NodeUsage> nodes,
      @Nullable PatternUsage usage) {}

  public record NodeUsage(String node, long keys, long bytes) {}

  /** {@code node} is the one that holds most of it. */
  public record TagRow(
      String tag, int slot, String node, long keys, long bytes, long keysError, long bytesError) {}

  public record KeyRow(
      String key,
      int database,
      int slot,
      String node,
      String pattern,
      String type,
      long bytes,
      @Nullable Long length,
      @Nullable Long ttlMillis) {}
}
