package dev.skewscope.reports.html;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.analyzer.deployment.TrafficSummary.SlotRow;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.snapshot.CounterDeltas.SlotStat;
import dev.skewscope.model.snapshot.KeyspaceStats.Slot;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.SlotRange;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.text.UnitFormat;
import dev.skewscope.reports.html.view.DisplayFormat;
import dev.skewscope.reports.html.view.EmptyStateView;
import dev.skewscope.reports.html.view.Panel;
import dev.skewscope.reports.html.view.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The section with the heat map of all slots: their metrics, owners and notable keys and tags. */
record SlotsSection(DeploymentModel model, PageLimits limits) {
  private static final int MAX_NOTES_PER_SLOT = 4;

  /**
   * One metric for every slot.
   *
   * @param unit the script's function that formats it
   * @param packed comma-separated integers in base 36
   * @param ownersWithoutData the indexes of the owners without data for it
   */
  record Layer(String name, String unit, String packed, List<Integer> ownersWithoutData) {}

  /**
   * {@code runs} is a flat list of triples: first slot, last slot and an index into {@code owners}.
   */
  record HeatmapData(
      List<Layer> layers,
      List<String> owners,
      List<Integer> runs,
      Map<Integer, List<String>> notes) {}

  Section buildSection() {
    Snapshot snapshot = model.snapshot();
    boolean capture = snapshot.isCapture();
    List<Panel> panels = new ArrayList<>();
    List<Layer> layers = capture || snapshot.isCluster() ? buildLayers(capture) : List.of();
    if (!layers.isEmpty()) {
      List<NodeSnapshot> owners = getSlotOwners();
      panels.add(
          Charts.createChart(
              "heatmap",
              "All 16,384 slots",
              (capture ? "The slots that these keys would have in a cluster. " : "")
                  + "Slots run down each column, from left to right. Point at one, or use the"
                  + " arrow keys.",
              new HeatmapData(
                  layers,
                  owners.stream().map(node -> DisplayFormat.formatName(node.getAddress())).toList(),
                  encodeOwnerRanges(owners),
                  buildSlotNotes())));
    } else if (snapshot.isCluster()) {
      panels.add(new EmptyStateView("No per-slot data", "No key or command was seen in any slot."));
    }
    return new Section("slots", "Slots", panels);
  }

  private List<Layer> buildLayers(boolean capture) {
    KeyspaceSummary keyspace = model.keyspace();
    TrafficSummary traffic = model.traffic();
    List<SlotStat> stats =
        getSlotOwners().stream()
            .map(NodeSnapshot::activity)
            .filter(Objects::nonNull)
            .flatMap(activity -> activity.slots().stream())
            .toList();
    List<Layer> layers = new ArrayList<>();
    if (keyspace == null) {
      layers.add(
          new Layer(
              "Keys",
              "count",
              packSlotValues(stats, SlotStat::slot, SlotStat::keys),
              findOwnersWithoutData(NodeSnapshot::activity)));
    } else {
      String coverageSuffix =
          switch (keyspace.coverage()) {
            case FULL -> "";
            case SAMPLED -> ", estimated";
            case PARTIAL -> " seen";
          };
      List<Integer> ownersWithoutData = findOwnersWithoutData(NodeSnapshot::keyspace);
      layers.add(
          new Layer(
              "Bytes" + coverageSuffix,
              "bytes",
              packSlotValues(keyspace.slots(), Slot::slot, Slot::bytes),
              ownersWithoutData));
      layers.add(
          new Layer(
              "Keys" + coverageSuffix,
              "count",
              packSlotValues(keyspace.slots(), Slot::slot, Slot::keys),
              ownersWithoutData));
    }
    if (traffic == null) {
      layers.add(
          new Layer(
              "CPU time",
              "micros",
              packSlotValues(stats, SlotStat::slot, SlotStat::cpuMicros),
              findOwnersWithoutData(NodeSnapshot::activity)));
    } else {
      String packed =
          packSlotValues(
              traffic.slots(),
              SlotRow::slot,
              row -> capture ? row.count() : row.opsPerSecond() * 100);
      layers.add(
          new Layer(
              "Commands",
              capture ? "count" : "hundredthsOfOps",
              packed,
              findOwnersWithoutData(NodeSnapshot::traffic)));
    }
    return layers.stream().filter(layer -> !layer.packed().isEmpty()).toList();
  }

  private List<NodeSnapshot> getSlotOwners() {
    return model.snapshot().getPrimaries().stream()
        .filter(node -> !node.member().slots().isEmpty())
        .toList();
  }

  private List<Integer> findOwnersWithoutData(Function<NodeSnapshot, @Nullable Object> source) {
    List<NodeSnapshot> owners = getSlotOwners();
    return IntStream.range(0, owners.size())
        .filter(owner -> source.apply(owners.get(owner)) == null)
        .boxed()
        .toList();
  }

  /** Empty if every value is 0. */
  private static <T> String packSlotValues(
      List<T> rows, ToIntFunction<T> slot, ToDoubleFunction<T> accessor) {
    long[] values = new long[HashSlots.COUNT];
    rows.forEach(row -> values[slot.applyAsInt(row)] += Math.round(accessor.applyAsDouble(row)));
    StringJoiner packed = new StringJoiner(",");
    boolean hasNonZero = false;
    for (long value : values) {
      packed.add(value == 0 ? "" : Long.toString(value, Character.MAX_RADIX));
      hasNonZero |= value > 0;
    }
    return hasNonZero ? packed.toString() : "";
  }

  private static List<Integer> encodeOwnerRanges(List<NodeSnapshot> owners) {
    List<Integer> runs = new ArrayList<>();
    for (int owner = 0; owner < owners.size(); owner++) {
      for (SlotRange range : owners.get(owner).member().slots()) {
        runs.addAll(List.of(range.first(), range.last(), owner));
      }
    }
    return runs;
  }

  private Map<Integer, List<String>> buildSlotNotes() {
    Map<Integer, List<String>> notes = new TreeMap<>();
    KeyspaceSummary keyspace = model.keyspace();
    if (keyspace != null) {
      for (KeyspaceSummary.TagRow tag : truncateRows(keyspace.hashTags())) {
        String size = keyspace.sized() ? UnitFormat.formatBytes(tag.bytes()) + " in " : "";
        addSlotNote(
            notes,
            tag.slot(),
            "{" + tag.tag() + "}",
            size + UnitFormat.formatCount(tag.keys(), "key"));
      }
      for (KeyspaceSummary.KeyRow key : truncateRows(keyspace.largestKeys())) {
        addSlotNote(
            notes, key.slot(), key.key(), UnitFormat.formatBytes(key.bytes()) + " " + key.type());
      }
    }
    TrafficSummary traffic = model.traffic();
    if (traffic != null) {
      for (TrafficSummary.TagRow tag : truncateRows(traffic.topTags())) {
        addSlotNote(
            notes, tag.slot(), "{" + tag.tag() + "}", formatLoad(tag.opsPerSecond(), tag.count()));
      }
      for (TrafficSummary.KeyRow key : truncateRows(traffic.topKeys())) {
        addSlotNote(notes, key.slot(), key.key(), formatLoad(key.opsPerSecond(), key.count()));
      }
    }
    return notes;
  }

  private <T> List<T> truncateRows(List<T> rows) {
    return rows.subList(0, Math.min(rows.size(), limits.maxRows()));
  }

  private static String formatLoad(double opsPerSecond, long count) {
    return opsPerSecond > 0
        ? new ShardMetricFormat(ShardMetric.COMMANDS).formatWithUnit(opsPerSecond)
        : UnitFormat.formatCount(count, "command");
  }

  private static void addSlotNote(
      Map<Integer, List<String>> notes, int slot, String name, String valueText) {
    List<String> slotNotes = notes.computeIfAbsent(slot, _ -> new ArrayList<>());
    if (slotNotes.size() < MAX_NOTES_PER_SLOT) {
      slotNotes.add(DisplayFormat.formatName(name) + " · " + valueText);
    }
  }
}
