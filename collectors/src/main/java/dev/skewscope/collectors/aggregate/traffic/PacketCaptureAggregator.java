package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.collectors.source.CommandSink;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CounterDeltas;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.TrafficStats;
import java.util.List;
import java.util.stream.IntStream;

/** Aggregates one server of a packet capture: the statistics of a live node, plus its replies. */
public final class PacketCaptureAggregator implements CommandSink {
  private final TrafficAggregator traffic;
  private final PrefixCounts prefixes;
  private final ReplyCounts replies = new ReplyCounts();
  private final CommandTimeline timeline = new CommandTimeline();
  private final long[] bytesBySlot = new long[HashSlots.COUNT];
  private final int listLimit;

  /** {@code nodeIndex} is the number of servers that were seen before this one. */
  public PacketCaptureAggregator(CaptureSettings settings, int nodeIndex) {
    int capacity = CaptureSettings.getKeyCapacity(nodeIndex);
    listLimit = settings.getListLimit();
    traffic = TrafficAggregator.ofCapture(capacity, settings, true);
    prefixes = new PrefixCounts(capacity / 4, settings.delimiter());
  }

  @Override
  public void accept(CommandEvent event) {
    traffic.accept(event);
    prefixes.add(event);
    CommandReply reply = event.getReply();
    if (reply != null) {
      replies.add(event, reply);
    }
    long bytes = event.getRequestBytes() + (reply == null ? 0 : reply.bytes());
    timeline.addCommand(event.getTimestampMicros(), bytes);
    int slot =
        event.getKeyCount() == 0
            ? ChannelCounts.findSlot(event)
            : ChannelCounts.computeSlot(
                event.getKeyBuffer(), event.getKeyOffset(0), event.getKeyLength(0));
    if (slot >= 0) {
      bytesBySlot[slot] += bytes;
    }
  }

  public long getCommandCount() {
    return traffic.getCommandCount();
  }

  /** The commands by hash slot so far. */
  public List<TrafficStats.Slot> getSlotCounts() {
    return traffic.buildSlotRows();
  }

  public List<CounterDeltas.Poll> buildPolls(TimeCoverage coverage) {
    return timeline.buildPolls(coverage, true);
  }

  /** Ends the aggregation. The last three parameters are those of {@link PacketCaptureStats}. */
  public TrafficStats finish(
      SamplingPeriod period,
      KnownKeySizes sizes,
      PacketCaptureStats.InputCounts input,
      long unpairedCommands,
      long unparsedRequestBytes) {
    return traffic.finish(
        period,
        sizes,
        listLimit == 0
            ? null
            : new MonitorCaptureStats(
                prefixes.buildRows(listLimit), List.of(), List.of(), List.of(), List.of()),
        shapeRows ->
            new PacketCaptureStats(
                input,
                unpairedCommands,
                unparsedRequestBytes,
                replies.buildCommandRows(),
                shapeRows,
                replies.buildClientRows(),
                replies.buildErrorRows(),
                IntStream.range(0, HashSlots.COUNT)
                    .filter(slot -> bytesBySlot[slot] > 0)
                    .mapToObj(slot -> new PacketCaptureStats.SlotBytes(slot, bytesBySlot[slot]))
                    .toList()));
  }
}
