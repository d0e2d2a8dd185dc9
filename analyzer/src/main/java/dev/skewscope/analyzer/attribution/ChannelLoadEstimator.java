package dev.skewscope.analyzer.attribution;

import dev.skewscope.analyzer.deployment.SampleRateScaler;
import dev.skewscope.analyzer.deployment.ShardModel;
import dev.skewscope.analyzer.findings.Cause;
import dev.skewscope.model.redis.CommandCatalog;
import dev.skewscope.model.redis.CommandTrait;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientBufferStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ServerInfo;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the messages that were published on any node with each node's subscribers. */
final class ChannelLoadEstimator {
  /** {@code name} is null for the unlisted channels. */
  private record ChannelId(@Nullable String name, boolean sharded) {}

  private record PublishRate(double messages, double bytes, List<ClientShare> clients) {
    PublishRate plus(PublishRate other) {
      double total = messages + other.messages;
      return new PublishRate(
          total,
          bytes + other.bytes,
          ClientShare.summarize(
              Stream.of(this, other)
                  .flatMap(rate ->
                      rate.clients.stream()
                          .map(client -> client.withShare(client.share() * rate.messages / total)))
                  .toList()));
    }
  }

  /** In a cluster, the messages of PUBLISH, which every node receives. */
  private final Map<ChannelId, PublishRate> broadcastRates;

  ChannelLoadEstimator(Snapshot snapshot) {
    broadcastRates = sumPublishRates(snapshot.isCluster() ? snapshot.nodes() : List.of());
    broadcastRates.keySet().removeIf(ChannelId::sharded);
  }

  /** {@code nodes} are those of {@code shard} whose subscribers count. */
  List<ChannelLoad> listLoads(ShardModel shard, List<NodeSnapshot> nodes) {
    Map<ChannelId, PublishRate> localRates = sumPublishRates(nodes);
    Map<ChannelId, PublishRate> rates = sumPublishRates(shard.getNodes());
    rates.putAll(broadcastRates);
    List<ChannelLoad> loads = new ArrayList<>();
    rates.forEach((channel, rate) -> {
      PublishRate localRate = localRates.get(channel);
      loads.add(
          new ChannelLoad(
              CauseId.of(Cause.Kind.CHANNEL, channel.name, null),
              channel.sharded,
              rate.messages,
              localRate == null ? 0 : localRate.messages,
              rate.bytes / rate.messages,
              nodes.stream().mapToLong(node -> findSubscriberCount(node, channel).orElse(0L)).sum(),
              nodes.stream().mapToLong(node -> getMaxSubscriberCount(node, channel)).sum(),
              rate.clients));
    });
    return loads;
  }

  private static Optional<Long> findSubscriberCount(NodeSnapshot node, ChannelId channel) {
    return Optional.ofNullable(node.clients()).map(ClientBufferStats::subscriptions).stream()
        .flatMap(List::stream)
        .filter(row -> row.channel().equals(channel.name) && row.sharded() == channel.sharded)
        .map(ClientBufferStats.Subscription::subscribers)
        .findFirst();
  }

  private static long getMaxSubscriberCount(NodeSnapshot node, ChannelId channel) {
    ServerInfo server = node.server();
    if (server == null) {
      return 0;
    }
    Optional<Long> subscriberCount = findSubscriberCount(node, channel);
    boolean mayHaveUncounted =
        (!channel.sharded && server.getInfoField("pubsub_patterns") > 0)
            || (subscriberCount.isEmpty()
                && server.getInfoField(channel.sharded ? "pubsubshard_channels" : "pubsub_channels")
                    > 0);
    return Math.max(
        subscriberCount.orElse(0L),
        mayHaveUncounted ? server.getInfoField("connected_clients") : 0);
  }

  private static Map<ChannelId, PublishRate> sumPublishRates(List<NodeSnapshot> nodes) {
    Map<ChannelId, PublishRate> rates = new LinkedHashMap<>();
    for (NodeSnapshot node : nodes) {
      TrafficStats traffic = node.traffic();
      CallStats calls = traffic == null ? null : traffic.calls();
      if (traffic == null || calls == null) {
        continue;
      }
      for (CallStats.Operation operation : calls.operations()) {
        if (CommandCatalog.hasTrait(operation.command(), CommandTrait.PUBLISH)) {
          // The command's own counter is exact, where the sample has few of its calls.
          Double callRate = CommandStatsRates.getCallRates(List.of(node)).get(operation.command());
          addOperation(
              rates,
              operation,
              calls.channels(),
              callRate == null
                  ? SampleRateScaler.of(node, traffic).ratePerSample()
                  : callRate / operation.count());
        }
      }
    }
    rates.values().removeIf(rate -> rate.messages <= 0);
    return rates;
  }

  private static void addOperation(
      Map<ChannelId, PublishRate> rates,
      CallStats.Operation operation,
      List<CallStats.Channel> channels,
      double ratePerSample) {
    boolean isSharded = CommandCatalog.hasTrait(operation.command(), CommandTrait.SHARDED_PUBLISH);
    long unlistedMessages = operation.count();
    long unlistedBytes = operation.requestBytes();
    for (CallStats.Channel channel : channels) {
      if ((channel.slot() != null) == isSharded) {
        rates.merge(
            new ChannelId(channel.channel(), isSharded),
            new PublishRate(
                channel.messages() * ratePerSample,
                channel.messageBytes() * ratePerSample,
                channel.clients()),
            PublishRate::plus);
        unlistedMessages -= channel.messages();
        unlistedBytes -= channel.messageBytes();
      }
    }
    if (unlistedMessages > 0) {
      rates.merge(
          new ChannelId(null, isSharded),
          new PublishRate(
              unlistedMessages * ratePerSample,
              Math.max(0, unlistedBytes) * ratePerSample,
              operation.clients()),
          PublishRate::plus);
    }
  }
}
