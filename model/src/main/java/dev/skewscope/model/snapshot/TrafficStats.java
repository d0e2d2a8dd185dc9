package dev.skewscope.model.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What MONITOR showed on one node. Counts are of the sample: scale them by {@link CounterDeltas}.
 *
 * @param commands parsed lines, without skewscope's own
 * @param seconds how long MONITOR was attached, or the span of a capture
 * @param windows the number of MONITOR windows
 * @param accesses keys named by those commands; one command can name many, or none
 * @param distinctKeys an estimate
 * @param slots the slots that were accessed; empty on one of several standalone shards
 * @param shapes together they cover every access
 * @param unknownCommands those of {@code commands} whose keys could not be identified; null if they
 *     were not counted
 * @param capture null on a live node
 * @param calls null if it was not collected; so are the {@code clients} of keys, tags, shapes and
 *     blocking calls
 * @param packets null unless it is from a packet capture
 */
public record TrafficStats(
    long commands,
    long unparsedLines,
    double seconds,
    int windows,
    long accesses,
    long distinctKeys,
    List<Command> byCommand,
    List<Database> databases,
    List<Slot> slots,
    Keys keys,
    Tags tags,
    List<Shape> shapes,
    List<Client> clients,
    List<BlockingCall> riskyCalls,
    List<CrossSlot> crossSlot,
    @Nullable Long unknownCommands,
    @Nullable MonitorCaptureStats capture,
    @Nullable CallStats calls,
    @Nullable PacketCaptureStats packets) {
  /** A live node's traffic. */
  public TrafficStats(
      long commands,
      long unparsedLines,
      double seconds,
      int windows,
      long accesses,
      long distinctKeys,
      List<Command> byCommand,
      List<Database> databases,
      List<Slot> slots,
      Keys keys,
      Tags tags,
      List<Shape> shapes,
      List<Client> clients,
      List<BlockingCall> riskyCalls,
      List<CrossSlot> crossSlot) {
    this(
        commands,
        unparsedLines,
        seconds,
        windows,
        accesses,
        distinctKeys,
        byCommand,
        databases,
        slots,
        keys,
        tags,
        shapes,
        clients,
        riskyCalls,
        crossSlot,
        null,
        null,
        null,
        null);
  }

  /** The commands in the form of INFO commandstats, without their times. */
  public List<CounterDeltas.CommandStat> buildCommandStats() {
    return byCommand.stream()
        .map(row -> new CounterDeltas.CommandStat(row.command(), row.count(), 0))
        .toList();
  }

  /** {@code command} is in upper case. */
  public record Command(String command, long count, long requestBytes) {}

  public record Database(int index, long commands) {}

  /** Commands by the slot of their keys. */
  public record Slot(int slot, long commands) {}

  /** The top keys by count or by bytes. No unlisted key's count exceeds {@code countFloor}. */
  public record Keys(List<Key> keys, long countFloor, @Nullable List<NamedKey> missingKeys) {
    public Keys(List<Key> keys, long countFloor) {
      this(keys, countFloor, null);
    }

    /** Whether {@code key} was looked up after the sample, and did not exist. */
    public boolean isMissing(NamedKey key) {
      return missingKeys != null && missingKeys.contains(key);
    }
  }

  /**
   * One key's traffic.
   *
   * @param wholeReads the commands that return the entire value, such as GET, GETEX or HGETALL
   * @param error the true count is at most this much higher
   * @param requestBytes the request size of the commands that wrote it
   * @param detail null if the key no longer exists or was not inspected
   * @param replies null unless it is from a packet capture
   */
  public record Key(
      NamedKey key,
      long reads,
      long writes,
      long wholeReads,
      long error,
      long requestBytes,
      @Nullable KeyDetail detail,
      @Nullable List<ClientShare> clients,
      @Nullable ReplyTotals replies) {
    public Key(
        NamedKey key,
        long reads,
        long writes,
        long wholeReads,
        long error,
        long requestBytes,
        @Nullable KeyDetail detail) {
      this(key, reads, writes, wholeReads, error, requestBytes, detail, null, null);
    }

    /** Whether a packet capture measured the size of its replies. */
    public boolean hasMeasuredReplies() {
      return replies != null && replies.replies() > 0;
    }

    /** The measured reply bytes, or else those of its full reads at the key's size. */
    public double computeReplyBytes() {
      if (replies != null && replies.replies() > 0) {
        return replies.extrapolateBytes(getAccessCount());
      }
      return KeyDetail.estimateReadBytes(detail, wholeReads);
    }

    public long getAccessCount() {
      return reads + writes;
    }
  }

  /** The most accessed hash tags. No unlisted tag's count exceeds {@code countFloor}. */
  public record Tags(List<Tag> tags, long countFloor) {}

  public record Tag(
      String tag,
      int slot,
      long reads,
      long writes,
      long error,
      @Nullable List<ClientShare> clients) {
    public Tag(String tag, int slot, long reads, long writes, long error) {
      this(tag, slot, reads, writes, error, null);
    }

    public long getAccessCount() {
      return reads + writes;
    }
  }

  /** Accesses to the keys of one shape; {@code tagged} of them were to keys with a hash tag. */
  public record Shape(
      String shape,
      long reads,
      long writes,
      long error,
      long tagged,
      long distinctKeys,
      @Nullable List<ClientShare> clients) {
    public Shape(
        String shape, long reads, long writes, long error, long tagged, long distinctKeys) {
      this(shape, reads, writes, error, tagged, distinctKeys, null);
    }

    public long getAccessCount() {
      return reads + writes;
    }
  }

  /**
   * Commands by their origin without its port: a host or a socket's path. A script's commands count
   * for its caller; older snapshots have them under {@code lua}.
   */
  public record Client(String client, long commands, long error) {}

  /**
   * KEYS, or an O(N) read or DEL of a key that is in {@link Keys}, and the host of one client that
   * sent it.
   */
  public record BlockingCall(
      String command,
      @Nullable NamedKey key,
      String client,
      long count,
      @Nullable List<ClientShare> clients) {
    public BlockingCall(String command, @Nullable NamedKey key, String client, long count) {
      this(command, key, client, count, null);
    }
  }

  /** Commands, scripts or transactions (as MULTI) whose keys lie in several cluster slots. */
  public record CrossSlot(String command, List<String> shapes, long count) {}
}
