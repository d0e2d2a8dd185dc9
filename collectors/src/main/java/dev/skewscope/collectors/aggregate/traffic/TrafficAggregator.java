package dev.skewscope.collectors.aggregate.traffic;

import dev.skewscope.collectors.source.CommandSink;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeAggregator;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.redis.CommandEvent;
import dev.skewscope.model.redis.CommandId;
import dev.skewscope.model.redis.CommandReply;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.redis.KeyAccessType;
import dev.skewscope.model.redis.KeyId;
import dev.skewscope.model.snapshot.CallStats;
import dev.skewscope.model.snapshot.MonitorCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats;
import dev.skewscope.model.snapshot.PacketCaptureStats.ShapeReplies;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.stats.KeyBytes;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates one node's command events into {@link TrafficStats}, in bounded memory. Not
 * thread-safe.
 */
public final class TrafficAggregator implements CommandSink {
  private static final int READS_COLUMN = 0;
  private static final int WRITES_COLUMN = 1;
  private static final int TAGGED_COLUMN = 2;
  private static final int FIRST_REPLY_COLUMN = 3;
  private static final int TOTAL_KEY_CAPACITY = 1 << 19;
  private static final int MIN_KEY_CAPACITY = 2048;
  private static final int MAX_KEY_CAPACITY = 16_384;
  private static final int MAX_SAMPLES_PER_COMMAND = 1024;

  /** Shapes with a smaller part of the accesses are listed without clients. */
  private static final double MIN_SHARE_FOR_CLIENTS = 0.005;

  private final boolean hasSlots;
  private final int topCount;
  private final KeyCounts keys;
  private final TagCounts tags;
  private final BlockingCommandCounts blockingCommands;
  private final ShapeAggregator shapes;
  private final OperationCounts operations;
  private final ChannelCounts channels;
  private final ClientCounts clients = new ClientCounts();
  private final CommandCounts byCommand = new CommandCounts();
  private final CrossSlotDetector crossSlots = new CrossSlotDetector();
  private final ReplyColumns replyAmounts = new ReplyColumns();
  private long[] byDatabase = {};
  private long[] bySlot = {};
  private long commandCount;
  private long unknownCommands;
  private int clientId;

  private TrafficAggregator(
      int capacity, boolean hasSlots, int topCount, List<String> userPatterns, boolean hasReplies) {
    this.hasSlots = hasSlots;
    this.topCount = topCount;
    keys = new KeyCounts(capacity, hasReplies);
    tags = new TagCounts(capacity / 4);
    channels = new ChannelCounts(capacity / 4);
    operations = new OperationCounts(Math.min(capacity / 16, MAX_SAMPLES_PER_COMMAND));
    blockingCommands = new BlockingCommandCounts(capacity / 4);
    shapes =
        ShapeAggregator.ofAccesses(
            FIRST_REPLY_COLUMN + (hasReplies ? ReplyColumns.COUNT : 0), userPatterns);
  }

  /**
   * For one of {@code nodeCount} live nodes, which share a memory budget. It lists only the keys
   * and tags that {@link KeyDisclosurePolicy} allows.
   */
  public static TrafficAggregator ofNode(
      int nodeCount, boolean hasSlots, List<String> userPatterns) {
    int capacityPerNode = Integer.highestOneBit(TOTAL_KEY_CAPACITY / Math.max(1, nodeCount));
    return new TrafficAggregator(
        Math.clamp(capacityPerNode, MIN_KEY_CAPACITY, MAX_KEY_CAPACITY),
        hasSlots,
        0,
        userPatterns,
        false);
  }

  /** Also lists the most accessed keys and tags, regardless of the disclosure policy. */
  static TrafficAggregator ofCapture(int capacity, CaptureSettings settings, boolean hasReplies) {
    return new TrafficAggregator(
        capacity, true, settings.getListLimit(), settings.userPatterns(), hasReplies);
  }

  @Override
  public void accept(CommandEvent event) {
    if (commandCount++ == 0) {
      bySlot = new long[HashSlots.COUNT];
    }
    if (event.getDatabase() >= byDatabase.length) {
      byDatabase = Arrays.copyOf(byDatabase, event.getDatabase() + 1);
    }
    byDatabase[event.getDatabase()]++;
    byCommand.add(event.getCommand(), event.getRequestBytes());
    clientId = clients.add(event);
    boolean isPublish = event.getCommand().role() == CommandId.Role.PUBLISH;
    operations.add(event, clientId, isPublish ? channels.add(event, clientId) : 0);
    if (event.getCommand().role() == CommandId.Role.KEYS) {
      blockingCommands.addKeysCall(clientId);
    } else if (event.getCommand().role() == CommandId.Role.UNKNOWN) {
      unknownCommands++;
    }
    int channelSlot = isPublish ? ChannelCounts.findSlot(event) : -1;
    if (channelSlot >= 0) {
      bySlot[channelSlot]++;
    }
    crossSlots.beginEvent(event);
    int lastSlot = -1;
    for (int keyIndex = 0; keyIndex < event.getKeyCount(); keyIndex++) {
      long tag =
          HashSlots.findTag(
              event.getKeyBuffer(), event.getKeyOffset(keyIndex), event.getKeyLength(keyIndex));
      int slot =
          HashSlots.of(
              event.getKeyBuffer(),
              event.getKeyOffset(keyIndex),
              event.getKeyLength(keyIndex),
              tag);
      boolean isAccessed = event.getAccessType(keyIndex) != KeyAccessType.DECLARED;
      crossSlots.add(event, keyIndex, slot, isAccessed ? addAccess(event, keyIndex, tag) : null);
      if (isAccessed && slot != lastSlot) {
        bySlot[slot]++;
        lastSlot = slot;
      }
    }
  }

  /** Marks a discontinuity: the next event is unrelated to the previous one. */
  public void endWindow() {
    crossSlots.endWindow();
    clients.endWindow();
    operations.endWindow();
  }

  /** Identifies the connections of later events. May be called from any thread. */
  public void setClientDirectory(ClientDirectory directory) {
    clients.setDirectory(directory);
  }

  public long getCommandCount() {
    return commandCount;
  }

  /** The keys whose sizes {@link #finish} needs, in addition to the largest keys of the scan. */
  public List<KeyId> selectKeysToInspect(SamplingPeriod period) {
    return keys.selectKeysToInspect(new KeyDisclosurePolicy(commandCount, period.seconds()));
  }

  /** Ends the aggregation. */
  public TrafficStats finish(SamplingPeriod period, KnownKeySizes sizes) {
    return finish(period, sizes, null, null);
  }

  TrafficStats finish(
      SamplingPeriod period,
      KnownKeySizes sizes,
      @Nullable MonitorCaptureStats capture,
      @Nullable Function<List<ShapeReplies>, PacketCaptureStats> packetStatsFactory) {
    KeyDisclosurePolicy policy = new KeyDisclosurePolicy(commandCount, period.seconds());
    blockingCommands.restoreEvictedKeys(sizes.largest().keySet(), keys);
    KeyCounts.KeySelection selection = keys.selectKeys(policy, sizes, topCount);
    ShapeAggregation shapeAggregation = shapes.finish(selection.getDisclosedNames());
    var attribution = new CallAttribution(operations.getOperations(), clients, shapeAggregation);
    TrafficStats.Keys keyRows = selection.buildRows(shapeAggregation, attribution);
    TrafficStats.Tags tagRows = tags.buildRows(policy, topCount, attribution);
    return new TrafficStats(
        commandCount,
        period.unparsedLines(),
        period.seconds(),
        period.windows(),
        keys.getAccessCount(),
        keys.getDistinctCount(),
        byCommand.buildRows(Comparator.comparingLong(CommandCounts.Row::count)).stream()
            .map(row -> new TrafficStats.Command(row.command(), row.count(), row.sum()))
            .toList(),
        findNonZeroIndexes(byDatabase)
            .mapToObj(index -> new TrafficStats.Database(index, byDatabase[index]))
            .toList(),
        hasSlots ? buildSlotRows() : List.of(),
        keyRows,
        tagRows,
        shapeAggregation.getCounters().entrySet().stream()
            .map(row -> buildShapeRow(row.getKey(), row.getValue(), attribution))
            .toList(),
        clients.buildHostRows(topCount),
        blockingCommands.buildRows(keyRows, byCommand, clients),
        crossSlots.buildRows(shapeAggregation),
        unknownCommands,
        capture,
        new CallStats(
            attribution.buildOperations(keyRows, tagRows),
            channels.buildRows(topCount, attribution),
            clients.buildCommandShares(),
            clients.buildConnectionShares()),
        packetStatsFactory == null
            ? null
            : packetStatsFactory.apply(buildShapeReplies(shapeAggregation)));
  }

  List<TrafficStats.Slot> buildSlotRows() {
    return findNonZeroIndexes(bySlot)
        .mapToObj(index -> new TrafficStats.Slot(index, bySlot[index]))
        .toList();
  }

  private static List<ShapeReplies> buildShapeReplies(ShapeAggregation shapes) {
    return shapes.getCounters().entrySet().stream()
        .map(row ->
            new ShapeReplies(
                row.getKey(),
                ReplyColumns.buildTotals(
                    column -> row.getValue().get(FIRST_REPLY_COLUMN + column))))
        .toList();
  }

  private ShapeCounters addAccess(CommandEvent event, int keyIndex, long tag) {
    KeyAccessType access = event.getAccessType(keyIndex);
    long hash =
        KeyBytes.hash(
            event.getKeyBuffer(),
            event.getKeyOffset(keyIndex),
            event.getKeyLength(keyIndex),
            event.getDatabase());
    int entry = keys.add(hash, event, keyIndex, clientId);
    if (access.isBlockingOnBigKey()) {
      blockingCommands.add(event, keyIndex, clientId);
    }
    ShapeCounters shape =
        shapes.recordKey(
            hash, event.getKeyBuffer(), event.getKeyOffset(keyIndex), event.getKeyLength(keyIndex));
    shape.add(access.isWrite() ? WRITES_COLUMN : READS_COLUMN, 1);
    if (tag >= 0) {
      shape.add(TAGGED_COLUMN, 1);
      tags.add(event.getKeyBuffer(), tag, access.isWrite());
    }
    CommandReply reply = event.getReply();
    if (reply != null) {
      replyAmounts.setForKey(event, reply, keyIndex);
      addReply(entry, shape);
    }
    return shape;
  }

  private void addReply(int keyEntry, ShapeCounters shape) {
    keys.addReply(keyEntry, replyAmounts);
    for (int column = 0; column < ReplyColumns.COUNT; column++) {
      shape.add(FIRST_REPLY_COLUMN + column, replyAmounts.getAmount(column));
    }
  }

  private static IntStream findNonZeroIndexes(long[] counts) {
    return IntStream.range(0, counts.length).filter(index -> counts[index] > 0);
  }

  private TrafficStats.Shape buildShapeRow(
      String text, ShapeCounters count, CallAttribution attribution) {
    boolean isSignificant =
        count.get(READS_COLUMN) + count.get(WRITES_COLUMN)
            >= MIN_SHARE_FOR_CLIENTS * keys.getAccessCount();
    return new TrafficStats.Shape(
        text,
        count.get(READS_COLUMN),
        count.get(WRITES_COLUMN),
        count.getError(READS_COLUMN) + count.getError(WRITES_COLUMN),
        count.get(TAGGED_COLUMN),
        count.getDistinctKeys(),
        isSignificant ? attribution.getShapeClients(text) : List.of());
  }
}
