package dev.skewscope.collectors.live.poll;

import dev.skewscope.collectors.resp.AllowedCommand;
import dev.skewscope.collectors.resp.CommandBatch;
import dev.skewscope.collectors.resp.InfoReply;
import dev.skewscope.collectors.resp.ReconnectingConnection;
import dev.skewscope.collectors.resp.RespValue;
import dev.skewscope.collectors.resp.ServerException;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a node's subscriber counts for the channels that the traffic sample shows. */
public final class SubscriptionReader {
  private static final int MAX_CHANNELS = 256;

  private SubscriptionReader() {}

  /** Returns the channels of {@code samples} with the most message bytes. */
  public static List<CallStats.Channel> selectChannels(Stream<@Nullable TrafficStats> samples) {
    Set<List<Object>> seen = new HashSet<>();
    return samples
        .filter(Objects::nonNull)
        .map(TrafficStats::calls)
        .filter(Objects::nonNull)
        .flatMap(calls -> calls.channels().stream())
        .sorted(Comparator.comparingLong(CallStats.Channel::messageBytes).reversed())
        .filter(channel -> seen.add(List.of(channel.channel(), channel.slot() != null)))
        .limit(MAX_CHANNELS)
        .toList();
  }

  /** Sends nothing if {@code info} shows no subscriptions. Empty if the server refuses or fails. */
  public static Optional<List<ClientBufferStats.Subscription>> read(
      ReconnectingConnection connection, InfoReply info, List<CallStats.Channel> channels) {
    List<ClientBufferStats.Subscription> subscriptions = new ArrayList<>();
    try {
      if (info.getLong("pubsub_channels") > 0) {
        subscriptions.addAll(readCounts(connection, channels, false));
      }
      if (info.getLong("pubsubshard_channels") > 0) {
        subscriptions.addAll(readCounts(connection, channels, true));
      }
      return subscriptions.isEmpty() ? Optional.empty() : Optional.of(subscriptions);
    } catch (ServerException e) {
      // The analysis then estimates the fan-out from the node's output.
      return Optional.empty();
    } finally {
      connection.release();
    }
  }

  private static List<ClientBufferStats.Subscription> readCounts(
      ReconnectingConnection connection, List<CallStats.Channel> channels, boolean isSharded) {
    List<String> names =
        channels.stream()
            .filter(channel -> (channel.slot() != null) == isSharded)
            .map(CallStats.Channel::channel)
            .toList();
    if (names.isEmpty()) {
      return List.of();
    }
    AllowedCommand command =
        isSharded ? AllowedCommand.PUBSUB_SHARDNUMSUB : AllowedCommand.PUBSUB_NUMSUB;
    RespValue reply =
        connection.execute(openConnection -> {
          openConnection.send(
              new CommandBatch()
                  .addBinary(
                      command, names.stream().map(KeyEscaping::unescape).toArray(byte[][]::new)));
          return openConnection.getReplyReader().read().orThrow(command);
        });
    // The reply alternates between a name and its count.
    return IntStream.range(0, Math.min(names.size(), reply.asList().size() / 2))
        .mapToObj(index ->
            new ClientBufferStats.Subscription(
                names.get(index), isSharded, reply.get(2 * index + 1).asLong()))
        .toList();
  }
}
