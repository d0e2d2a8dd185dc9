package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's sampled commands by operation, channel and client. Counts are of the sample.
 *
 * @param operations descending by count; together they cover every command
 * @param channels the channels that received the most messages or bytes through this node
 * @param clients the senders of all commands
 * @param connectingClients the clients that opened connections during the sample, by their share of
 *     those connections; without CLIENT LIST, every connection counts as new
 */
public record CallStats(
    List<Operation> operations,
    List<Channel> channels,
    List<ClientShare> clients,
    List<ClientShare> connectingClients) {

  /**
   * A command, with its subcommand or script if it has one.
   *
   * @param command in upper case
   * @param subcommand in upper case, as {@code SLOTS} in CLUSTER SLOTS
   * @param script a script's SHA-1, for EVAL too, or a function's name; null for other commands,
   *     and for the scripts beyond the number that is tracked
   * @param countFromScripts the part of {@code count} that scripts issued
   * @param innerCommands the commands that this script issued, over all its calls
   * @param keys those of {@link TrafficStats.Keys} that it used most; for a script, its declared
   *     keys or, if it declares none, the keys of its commands
   * @param tags likewise, those of {@link TrafficStats.Tags}
   */
  public record Operation(
      String command,
      @Nullable String subcommand,
      @Nullable String script,
      long count,
      long countFromScripts,
      long innerCommands,
      long requestBytes,
      List<KeyShare> keys,
      List<TagShare> tags,
      List<ShapeShare> shapes,
      List<ClientShare> clients) {
    /** The name in {@link CounterDeltas#commandStats}, such as {@code CLUSTER SLOTS}. */
    public String getFullName() {
      return subcommand == null ? command : command + " " + subcommand;
    }
  }

  /** {@code share} is the part of the operation's key accesses. */
  public record KeyShare(NamedKey key, double share) {}

  public record TagShare(String tag, int slot, double share) {}

  public record ShapeShare(String shape, double share) {}

  /**
   * A pub/sub channel.
   *
   * @param slot of a sharded channel; null for any other
   * @param error the true number of messages is at most this much higher
   * @param clients its publishers
   */
  public record Channel(
      String channel,
      @Nullable Integer slot,
      long messages,
      long error,
      long messageBytes,
      List<ClientShare> clients) {}
}
