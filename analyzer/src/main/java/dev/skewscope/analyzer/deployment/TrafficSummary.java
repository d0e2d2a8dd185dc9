package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.ClientShare;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The traffic of all sampled nodes. Counts are from the sample; a rate is scaled to the server
 * counters, and its error is the half-width of a 95% interval. Lists are sorted by descending rate.
 * A row's {@code node} is the primary of the shard with its highest rate.
 *
 * @param slots in slot order
 */
public record TrafficSummary(
    long commands,
    long unparsedLines,
    double opsPerSecond,
    List<KeyRow> topKeys,
    List<PatternRow> topPatterns,
    List<TagRow> topTags,
    List<CommandRow> topCommands,
    List<ClientRow> topClients,
    List<ChannelRow> topChannels,
    List<SlotRow> slots) {
  /**
   * {@code bytesPerSecond} is the reply bytes of full-value reads plus the request bytes of writes.
   */
  public record KeyRow(
      String key,
      int database,
      int slot,
      String node,
      String pattern,
      long count,
      long reads,
      long writes,
      double opsPerSecond,
      double opsPerSecondError,
      double bytesPerSecond,
      List<ClientShare> clients) {}

  /** {@code share} is of all key accesses; {@code nodes} is its rate on each shard that has any. */
  public record PatternRow(
      String pattern,
      long count,
      long reads,
      long writes,
      long distinctKeys,
      double share,
      double opsPerSecond,
      double opsPerSecondError,
      List<NodeRate> nodes,
      List<ClientShare> clients) {}

  public record NodeRate(String node, double opsPerSecond) {}

  public record TagRow(
      String tag,
      int slot,
      String node,
      long count,
      double opsPerSecond,
      double opsPerSecondError,
      List<ClientShare> clients) {}

  /** {@code slot} is null unless the channel is sharded. The bytes are those published, once. */
  public record ChannelRow(
      String channel,
      @Nullable Integer slot,
      String node,
      long count,
      double opsPerSecond,
      double opsPerSecondError,
      double bytesPerSecond,
      List<ClientShare> clients) {}

  public record CommandRow(
      String command, long count, double opsPerSecond, double opsPerSecondError) {}

  public record ClientRow(
      String client, long count, double opsPerSecond, double opsPerSecondError) {}

  public record SlotRow(int slot, long count, double opsPerSecond) {}
}
