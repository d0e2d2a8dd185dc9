package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.stats.HeavyHitters;
import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.text.KeyEscaping;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Published messages by channel. */
final class ChannelCounts {
  private static final int MESSAGES_COLUMN = 0;
  private static final int BYTES_COLUMN = 1;
  private static final int RECENT_CLIENTS_COLUMN = 2;
  private static final int UNSHARDED_GROUP = 0;
  private static final int SHARDED_GROUP = 1;
  private static final int MAX_LISTED = 16;

  private final HeavyHitters channels;
  private long totalMessages;
  private long totalBytes;

  ChannelCounts(int capacity) {
    channels = new HeavyHitters(capacity, BYTES_COLUMN + 1, RECENT_CLIENTS_COLUMN + 1);
  }

  /** Counts a PUBLISH or SPUBLISH. Returns the hash of its channel, or 0 if it has none. */
  long add(CommandEvent event, int clientId) {
    int length = event.getOperandLength(CommandEvent.Operand.TARGET);
    if (length < 0) {
      return 0;
    }
    String command = event.getCommand().name();
    int offset = event.getOperandOffset(CommandEvent.Operand.TARGET);
    int group =
        CommandCatalog.hasTrait(command, CommandTrait.SHARDED_PUBLISH)
            ? SHARDED_GROUP
            : UNSHARDED_GROUP;
    long hash = KeyBytes.hash(event.getKeyBuffer(), offset, length, group);
    int entry = channels.findOrAddEntry(hash, event.getKeyBuffer(), offset, length, group);
    long messageBytes = Math.max(0, event.getRequestBytes() - command.length() - length);
    channels.add(entry, MESSAGES_COLUMN, 1);
    channels.add(entry, BYTES_COLUMN, messageBytes);
    channels.set(
        entry,
        RECENT_CLIENTS_COLUMN,
        ClientCounts.appendRecentId(channels.get(entry, RECENT_CLIENTS_COLUMN), clientId));
    totalMessages++;
    totalBytes += messageBytes;
    return hash;
  }

  /** Returns the slot of an SPUBLISH's channel, or -1 for any other event. */
  static int findSlot(CommandEvent event) {
    CommandId command = event.getCommand();
    if (command.role() != CommandId.Role.PUBLISH
        || !CommandCatalog.hasTrait(command.name(), CommandTrait.SHARDED_PUBLISH)) {
      return -1;
    }
    int length = event.getOperandLength(CommandEvent.Operand.TARGET);
    return length < 0
        ? -1
        : computeSlot(
            event.getKeyBuffer(), event.getOperandOffset(CommandEvent.Operand.TARGET), length);
  }

  static int computeSlot(byte[] name, int offset, int length) {
    return HashSlots.of(name, offset, length, HashSlots.findTag(name, offset, length));
  }

  /** Lists the channels that may be disclosed, plus the {@code topCount} with the most messages. */
  List<CallStats.Channel> buildRows(int topCount, CallAttribution attribution) {
    IntStream disclosedStream =
        IntStream.concat(
                Arrays.stream(channels.findTopEntries(MESSAGES_COLUMN, MAX_LISTED)),
                Arrays.stream(channels.findTopEntries(BYTES_COLUMN, MAX_LISTED)))
            .filter(entry ->
                KeyDisclosurePolicy.qualifiesAsChannel(
                    channels.get(entry, MESSAGES_COLUMN),
                    Math.max(
                        (double) channels.get(entry, MESSAGES_COLUMN) / totalMessages,
                        (double) channels.get(entry, BYTES_COLUMN) / Math.max(1, totalBytes))));
    return IntStream.concat(
            Arrays.stream(channels.findTopEntries(MESSAGES_COLUMN, topCount)), disclosedStream)
        .distinct()
        .mapToObj(entry -> buildRow(entry, attribution))
        .toList();
  }

  private CallStats.Channel buildRow(int entry, CallAttribution attribution) {
    byte[] name = channels.getName(entry);
    return new CallStats.Channel(
        KeyEscaping.escape(name),
        channels.getGroup(entry) == SHARDED_GROUP ? computeSlot(name, 0, name.length) : null,
        channels.get(entry, MESSAGES_COLUMN),
        channels.getError(entry, MESSAGES_COLUMN),
        channels.get(entry, BYTES_COLUMN),
        attribution.getChannelClients(
            channels.getHash(entry), channels.get(entry, RECENT_CLIENTS_COLUMN)));
  }
}
