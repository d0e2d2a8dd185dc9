package dev.skewscope.analyzer.deployment;

import dev.skewscope.analyzer.deployment.TrafficSummary.ChannelRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.ClientRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.CommandRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.KeyRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.NodeRate;
import dev.skewscope.analyzer.deployment.TrafficSummary.PatternRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.SlotRow;
import dev.skewscope.analyzer.deployment.TrafficSummary.TagRow;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.ClientShare;
import dev.skewscope.model.snapshot.NamedKey;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.ShardGrouping;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Aggregates the nodes' MONITOR samples, each scaled to its own node's rate. */
final class TrafficSummarizer {
  /** An item of one node's sample; {@code shard} is the address of that node's primary. */
  private record SampledItem<T>(String shard, SampleRateScaler scaler, T item) {}

  /** The items of one subject across nodes, and the function that returns an item's count. */
  private record ItemGroup<T>(List<SampledItem<T>> items, ToLongFunction<T> counter) {
    T getFirstItem() {
      return items.getFirst().item();
    }

    long getCount() {
      return sum(counter);
    }

    long sum(ToLongFunction<T> metric) {
      return items.stream().map(SampledItem::item).mapToLong(metric).sum();
    }

    double computeRate() {
      return computeRate(item -> counter.applyAsLong(item));
    }

    double computeRate(ToDoubleFunction<T> metric) {
      return items.stream()
          .mapToDouble(sampled -> sampled.scaler().toRate(metric.applyAsDouble(sampled.item())))
          .sum();
    }

    double computeError(ToLongFunction<T> undercount) {
      return items.stream()
          .map(sampled ->
              sampled
                  .scaler()
                  .estimateRate(
                      counter.applyAsLong(sampled.item()), undercount.applyAsLong(sampled.item())))
          .reduce(RateEstimate.ZERO, RateEstimate::plus)
          .getTotalError();
    }

    List<NodeRate> getRatesByShard() {
      Map<String, Double> rates = new LinkedHashMap<>();
      items.forEach(sampled ->
          rates.merge(
              sampled.shard(),
              sampled.scaler().toRate(counter.applyAsLong(sampled.item())),
              Double::sum));
      return rates.entrySet().stream()
          .map(shard -> new NodeRate(shard.getKey(), shard.getValue()))
          .sorted(compareBusiestFirst(NodeRate::opsPerSecond, _ -> 0, NodeRate::node))
          .toList();
    }

    List<ClientShare> combineClients(Function<T, @Nullable List<ClientShare>> getClients) {
      return WeightedClients.combine(
          items.stream()
              .map(sampled ->
                  new WeightedClients(
                          counter.applyAsLong(sampled.item()), getClients.apply(sampled.item()))
                      .scale(sampled.scaler()))
              .toList());
    }

    String getBusiestShard() {
      return getRatesByShard().getFirst().node();
    }
  }

  private final List<SampledItem<TrafficStats>> samples;
  private final PatternIndex patterns;

  private TrafficSummarizer(List<SampledItem<TrafficStats>> samples, PatternIndex patterns) {
    this.samples = samples;
    this.patterns = patterns;
  }

  static @Nullable TrafficSummary summarize(Snapshot snapshot, PatternIndex patterns) {
    Map<String, List<NodeSnapshot>> shards = ShardGrouping.groupByShard(snapshot);
    List<SampledItem<TrafficStats>> samples = new ArrayList<>();
    for (NodeSnapshot node : snapshot.nodes()) {
      TrafficStats traffic = node.traffic();
      if (traffic != null) {
        samples.add(
            new SampledItem<>(
                Objects.requireNonNull(shards.get(node.member().shard())).getFirst().getAddress(),
                SampleRateScaler.of(node, traffic),
                traffic));
      }
    }
    return samples.isEmpty() ? null : new TrafficSummarizer(samples, patterns).buildSummary();
  }

  private TrafficSummary buildSummary() {
    ItemGroup<TrafficStats> allSamples = new ItemGroup<>(samples, TrafficStats::commands);
    return new TrafficSummary(
        allSamples.getCount(),
        allSamples.sum(TrafficStats::unparsedLines),
        allSamples.computeRate(),
        buildKeyRows(),
        buildPatternRows(allSamples),
        buildTagRows(),
        buildCommandRows(),
        buildClientRows(),
        buildChannelRows(),
        buildSlotRows());
  }

  private <T> Stream<ItemGroup<T>> groupItems(
      Function<TrafficStats, List<T>> getItems,
      Function<T, Object> identity,
      ToLongFunction<T> counter) {
    Map<Object, List<SampledItem<T>>> groups = new LinkedHashMap<>();
    for (SampledItem<TrafficStats> sample : samples) {
      for (T item : getItems.apply(sample.item())) {
        groups
            .computeIfAbsent(identity.apply(item), _ -> new ArrayList<>(1))
            .add(new SampledItem<>(sample.shard(), sample.scaler(), item));
      }
    }
    return groups.values().stream().map(items -> new ItemGroup<>(items, counter));
  }

  private List<KeyRow> buildKeyRows() {
    return groupItems(
            traffic -> traffic.keys().keys(),
            key -> List.of(key.key().database(), key.key().name()),
            TrafficStats.Key::getAccessCount)
        .map(group -> {
          NamedKey key = group.getFirstItem().key();
          return new KeyRow(
              key.name(),
              key.database(),
              key.slot(),
              group.getBusiestShard(),
              patterns.getPattern(key.shape()),
              group.getCount(),
              group.sum(TrafficStats.Key::reads),
              group.sum(TrafficStats.Key::writes),
              group.computeRate(),
              group.computeError(TrafficStats.Key::error),
              group.computeRate(row -> row.requestBytes() + row.computeReplyBytes()),
              group.combineClients(TrafficStats.Key::clients));
        })
        .sorted(compareBusiestFirst(KeyRow::opsPerSecond, KeyRow::count, KeyRow::key))
        .toList();
  }

  private List<PatternRow> buildPatternRows(ItemGroup<TrafficStats> allSamples) {
    double accessRate = allSamples.computeRate(TrafficStats::accesses);
    long accessCount = allSamples.sum(TrafficStats::accesses);
    return groupItems(
            TrafficStats::shapes,
            shape -> patterns.getPattern(shape.shape()),
            TrafficStats.Shape::getAccessCount)
        .map(group ->
            new PatternRow(
                patterns.getPattern(group.getFirstItem().shape()),
                group.getCount(),
                group.sum(TrafficStats.Shape::reads),
                group.sum(TrafficStats.Shape::writes),
                group.sum(TrafficStats.Shape::distinctKeys),
                Math.min(
                    1,
                    accessRate > 0
                        ? group.computeRate() / accessRate
                        : (double) group.getCount() / Math.max(1, accessCount)),
                group.computeRate(),
                group.computeError(TrafficStats.Shape::error),
                group.getRatesByShard(),
                group.combineClients(TrafficStats.Shape::clients)))
        .sorted(
            compareBusiestFirst(PatternRow::opsPerSecond, PatternRow::count, PatternRow::pattern))
        .toList();
  }

  private List<TagRow> buildTagRows() {
    return groupItems(
            traffic -> traffic.tags().tags(),
            TrafficStats.Tag::tag,
            TrafficStats.Tag::getAccessCount)
        .map(group ->
            new TagRow(
                group.getFirstItem().tag(),
                group.getFirstItem().slot(),
                group.getBusiestShard(),
                group.getCount(),
                group.computeRate(),
                group.computeError(TrafficStats.Tag::error),
                group.combineClients(TrafficStats.Tag::clients)))
        .sorted(compareBusiestFirst(TagRow::opsPerSecond, TagRow::count, TagRow::tag))
        .toList();
  }

  private List<CommandRow> buildCommandRows() {
    return groupItems(
            TrafficStats::byCommand, TrafficStats.Command::command, TrafficStats.Command::count)
        .map(group ->
            new CommandRow(
                group.getFirstItem().command(),
                group.getCount(),
                group.computeRate(),
                group.computeError(_ -> 0)))
        .sorted(
            compareBusiestFirst(CommandRow::opsPerSecond, CommandRow::count, CommandRow::command))
        .toList();
  }

  private List<ClientRow> buildClientRows() {
    return groupItems(
            TrafficStats::clients, TrafficStats.Client::client, TrafficStats.Client::commands)
        .map(group ->
            new ClientRow(
                group.getFirstItem().client(),
                group.getCount(),
                group.computeRate(),
                group.computeError(TrafficStats.Client::error)))
        .sorted(compareBusiestFirst(ClientRow::opsPerSecond, ClientRow::count, ClientRow::client))
        .toList();
  }

  private List<ChannelRow> buildChannelRows() {
    return groupItems(
            traffic ->
                traffic.calls() == null ? List.<CallStats.Channel>of() : traffic.calls().channels(),
            channel -> List.of(channel.channel(), channel.slot() == null),
            CallStats.Channel::messages)
        .map(group ->
            new ChannelRow(
                group.getFirstItem().channel(),
                group.getFirstItem().slot(),
                group.getBusiestShard(),
                group.getCount(),
                group.computeRate(),
                group.computeError(CallStats.Channel::error),
                group.computeRate(CallStats.Channel::messageBytes),
                group.combineClients(CallStats.Channel::clients)))
        .sorted(
            compareBusiestFirst(ChannelRow::opsPerSecond, ChannelRow::count, ChannelRow::channel))
        .toList();
  }

  private List<SlotRow> buildSlotRows() {
    SlotRow[] rows = new SlotRow[HashSlots.COUNT];
    for (SampledItem<TrafficStats> sample : samples) {
      for (TrafficStats.Slot slot : sample.item().slots()) {
        SlotRow existingRow = rows[slot.slot()];
        double rate = sample.scaler().toRate(slot.commands());
        rows[slot.slot()] =
            existingRow == null
                ? new SlotRow(slot.slot(), slot.commands(), rate)
                : new SlotRow(
                    slot.slot(),
                    existingRow.count() + slot.commands(),
                    existingRow.opsPerSecond() + rate);
      }
    }
    return Arrays.stream(rows).filter(Objects::nonNull).toList();
  }

  // A capture of a single instant has counts and no rates.
  private static <R> Comparator<R> compareBusiestFirst(
      ToDoubleFunction<R> rate, ToLongFunction<R> count, Function<R, String> name) {
    return Comparator.comparingDouble(rate).thenComparingLong(count).reversed().thenComparing(name);
  }
}
