package dev.skewscope.model.snapshot;

import static dev.skewscope.model.snapshot.NodeBuilder.OBSERVED_SECONDS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** The commands on one test node, as its counters and a MONITOR sample would report them. */
final class SyntheticTraffic {
  private static final int MICROS_PER_COMMAND = 8;
  private static final int BYTES_PER_MESSAGE = 100;
  private static final int ALL_SLOTS = -1;
  private static final int POLLS = 10;

  private record AccessGroup(
      String shape,
      int slot,
      @Nullable String tag,
      @Nullable NamedKey key,
      @Nullable KeyDetail detail,
      double reads,
      double writes) {
    long getMessageBytes() {
      return detail == null ? BYTES_PER_MESSAGE : detail.bytes();
    }
  }

  private record KeylessCommand(String command, double perSecond, long microsPerCall) {}

  final List<TrafficStats.BlockingCall> blockingCalls = new ArrayList<>();
  final Set<NamedKey> rangeReadKeys = new HashSet<>();
  double unsizedBytesPerSecond;
  double monitoredFraction = 0.1;
  double cpuAvailability = 1;
  double connectionsPerSecond;
  double evictionsPerSecond;
  final Map<CounterDeltas.ErrorPrefix, Long> errorCounts =
      new EnumMap<>(CounterDeltas.ErrorPrefix.class);
  long rejectedConnections;
  long fullSyncs;
  boolean slotStatsEnabled;

  private final int[] slots;
  private final RandomNoise noise;
  private final List<AccessGroup> accessGroups = new ArrayList<>();
  private final List<KeylessCommand> keylessCommands = new ArrayList<>();

  /** Each poll's rate divided by the mean rate. */
  private double[] pollRateFactors = DoubleStream.generate(() -> 1).limit(POLLS).toArray();

  SyntheticTraffic(int[] slots, RandomNoise noise) {
    this.slots = slots;
    this.noise = noise;
  }

  void addUniformTraffic(String shape, double reads, double writes) {
    if (reads + writes > 0) {
      accessGroups.add(new AccessGroup(shape, ALL_SLOTS, null, null, null, reads, writes));
    }
  }

  void addTagTraffic(String tag, int slot, String shape, double reads, double writes) {
    accessGroups.add(new AccessGroup(shape, slot, tag, null, null, reads, writes));
  }

  void addKeyTraffic(NamedKey key, double reads, double writes, KeyDetail detail) {
    accessGroups.add(
        new AccessGroup(key.shape(), key.slot(), key.tag(), key, detail, reads, writes));
  }

  void setPollRateFactors(double[] factors) {
    double mean = DoubleStream.of(factors).average().orElseThrow();
    pollRateFactors = DoubleStream.of(factors).map(factor -> factor / mean).toArray();
    accessGroups.replaceAll(group ->
        new AccessGroup(
            group.shape,
            group.slot,
            group.tag,
            group.key,
            group.detail,
            group.reads * mean,
            group.writes * mean));
  }

  void addKeylessCommands(String command, double perSecond, long microsPerCall) {
    keylessCommands.add(new KeylessCommand(command, perSecond, microsPerCall));
  }

  CounterDeltas buildCounterDeltas(long usedMemory, Map<Integer, Long> slotKeys) {
    List<CounterDeltas.CommandStat> stats = new ArrayList<>();
    stats.add(
        createCommandStat(
            "GET",
            accessGroups.stream().mapToDouble(AccessGroup::reads).sum(),
            MICROS_PER_COMMAND));
    stats.add(
        createCommandStat(
            "SET",
            accessGroups.stream().mapToDouble(AccessGroup::writes).sum(),
            MICROS_PER_COMMAND));
    keylessCommands.forEach(keylessCommand ->
        stats.add(
            createCommandStat(
                keylessCommand.command, keylessCommand.perSecond, keylessCommand.microsPerCall)));
    stats.removeIf(stat -> stat.calls() == 0);
    long commands = stats.stream().mapToLong(CounterDeltas.CommandStat::calls).sum();
    double inputBytes =
        accessGroups.stream().mapToDouble(group -> group.writes * group.getMessageBytes()).sum();
    double outputBytes =
        unsizedBytesPerSecond
            + accessGroups.stream()
                .filter(group -> !rangeReadKeys.contains(group.key))
                .mapToDouble(group -> group.reads * group.getMessageBytes())
                .sum();
    double cpu =
        stats.stream().mapToLong(CounterDeltas.CommandStat::micros).sum() / 1e6 * cpuAvailability;
    double ops = commands / OBSERVED_SECONDS;
    List<CounterDeltas.Poll> polls = new ArrayList<>();
    for (int pollIndex = 0; pollIndex < pollRateFactors.length; pollIndex++) {
      double rateFactor =
          ops == 0 ? 0 : pollRateFactors[pollIndex] * noise.nextPoissonCount(ops * 10) / (ops * 10);
      polls.add(
          new CounterDeltas.Poll(
              pollIndex + 1,
              ops * rateFactor,
              usedMemory,
              (inputBytes + outputBytes) * rateFactor,
              cpu / OBSERVED_SECONDS * rateFactor));
    }
    return new CounterDeltas(
        OBSERVED_SECONDS,
        commands,
        Math.round(inputBytes * OBSERVED_SECONDS),
        Math.round(outputBytes * OBSERVED_SECONDS),
        cpu,
        noise.nextPoissonCount(connectionsPerSecond * OBSERVED_SECONDS),
        noise.nextPoissonCount(evictionsPerSecond * OBSERVED_SECONDS),
        List.copyOf(stats),
        List.copyOf(polls),
        buildSlotStats(slotKeys),
        new CounterDeltas.Failures(Map.copyOf(errorCounts), rejectedConnections),
        new CounterDeltas.Replication(fullSyncs, Math.round(inputBytes * OBSERVED_SECONDS)),
        null);
  }

  TrafficStats buildTrafficStats(boolean withSlots) {
    double seconds = OBSERVED_SECONDS * monitoredFraction;
    Map<Integer, Long> bySlot = new TreeMap<>();
    Map<String, Long> byCommand = new LinkedHashMap<>();
    Map<String, TrafficStats.Shape> shapes = new LinkedHashMap<>();
    Map<String, TrafficStats.Tag> tags = new LinkedHashMap<>();
    List<TrafficStats.Key> keys = new ArrayList<>();
    long uniformCount = 0;
    for (AccessGroup group : accessGroups) {
      long reads = noise.nextPoissonCount(group.reads * seconds);
      long writes = noise.nextPoissonCount(group.writes * seconds);
      long count = reads + writes;
      byCommand.merge("GET", reads, Long::sum);
      byCommand.merge("SET", writes, Long::sum);
      long tagged = group.tag == null ? 0 : count;
      var shape =
          new TrafficStats.Shape(
              group.shape, reads, writes, 0, tagged, group.key == null ? count : 1);
      shapes.merge(group.shape, shape, SyntheticTraffic::plus);
      if (group.slot == ALL_SLOTS) {
        uniformCount += count;
      } else {
        bySlot.merge(group.slot, count, Long::sum);
      }
      if (group.tag != null) {
        var tag = new TrafficStats.Tag(group.tag, group.slot, reads, writes, 0);
        tags.merge(group.tag, tag, SyntheticTraffic::plus);
      }
      if (group.key != null && count > 0) {
        long fullReads = rangeReadKeys.contains(group.key) ? 0 : reads;
        keys.add(
            new TrafficStats.Key(
                group.key,
                reads,
                writes,
                fullReads,
                0,
                writes * group.getMessageBytes(),
                group.detail));
      }
    }
    for (int index = 0; index < slots.length; index++) {
      long slotCount =
          uniformCount * (index + 1) / slots.length - uniformCount * index / slots.length;
      if (slotCount > 0) {
        bySlot.merge(slots[index], slotCount, Long::sum);
      }
    }
    long accesses = shapes.values().stream().mapToLong(TrafficStats.Shape::getAccessCount).sum();
    keylessCommands.forEach(keylessCommand ->
        byCommand.merge(
            keylessCommand.command,
            noise.nextPoissonCount(keylessCommand.perSecond * seconds),
            Long::sum));
    long commands = byCommand.values().stream().mapToLong(Long::longValue).sum();
    keys.sort(Comparator.comparingLong(key -> -key.getAccessCount()));
    return new TrafficStats(
        commands,
        0,
        seconds,
        (int) OBSERVED_SECONDS,
        accesses,
        shapes.values().stream().mapToLong(TrafficStats.Shape::distinctKeys).sum(),
        byCommand.entrySet().stream()
            .filter(command -> command.getValue() > 0)
            .map(entry ->
                new TrafficStats.Command(entry.getKey(), entry.getValue(), entry.getValue() * 40))
            .toList(),
        commands == 0 ? List.of() : List.of(new TrafficStats.Database(0, commands)),
        bySlot.entrySet().stream()
            .filter(slot -> withSlots && slot.getValue() > 0)
            .map(slot -> new TrafficStats.Slot(slot.getKey(), slot.getValue()))
            .toList(),
        new TrafficStats.Keys(List.copyOf(keys), Math.min(uniformCount, 3)),
        new TrafficStats.Tags(List.copyOf(tags.values()), 0),
        List.copyOf(shapes.values()),
        commands == 0 ? List.of() : List.of(new TrafficStats.Client("10.1.0.7", commands, 0)),
        List.copyOf(blockingCalls),
        List.of());
  }

  private List<CounterDeltas.SlotStat> buildSlotStats(Map<Integer, Long> slotKeys) {
    List<CounterDeltas.SlotStat> stats = new ArrayList<>();
    for (int slot : slots) {
      double commands = 0;
      double inputBytes = 0;
      double outputBytes = 0;
      for (AccessGroup group : slotStatsEnabled ? accessGroups : List.<AccessGroup>of()) {
        double slotFraction =
            group.slot == ALL_SLOTS ? 1.0 / slots.length : group.slot == slot ? 1 : 0;
        commands += (group.reads + group.writes) * slotFraction * OBSERVED_SECONDS;
        inputBytes += group.writes * group.getMessageBytes() * slotFraction * OBSERVED_SECONDS;
        outputBytes += group.reads * group.getMessageBytes() * slotFraction * OBSERVED_SECONDS;
      }
      long keys = slotKeys.getOrDefault(slot, 0L);
      if (keys > 0 || commands > 0) {
        long micros = Math.round(commands * MICROS_PER_COMMAND);
        stats.add(
            new CounterDeltas.SlotStat(
                slot, keys, micros, Math.round(inputBytes), Math.round(outputBytes)));
      }
    }
    return stats;
  }

  private CounterDeltas.CommandStat createCommandStat(
      String command, double perSecond, long microsPerCall) {
    long calls = noise.nextPoissonCount(perSecond * OBSERVED_SECONDS);
    return new CounterDeltas.CommandStat(command, calls, calls * microsPerCall);
  }

  private static TrafficStats.Shape plus(TrafficStats.Shape first, TrafficStats.Shape second) {
    return new TrafficStats.Shape(
        first.shape(),
        first.reads() + second.reads(),
        first.writes() + second.writes(),
        0,
        first.tagged() + second.tagged(),
        first.distinctKeys() + second.distinctKeys());
  }

  private static TrafficStats.Tag plus(TrafficStats.Tag first, TrafficStats.Tag second) {
    return new TrafficStats.Tag(
        first.tag(),
        first.slot(),
        first.reads() + second.reads(),
        first.writes() + second.writes(),
        0);
  }
}
