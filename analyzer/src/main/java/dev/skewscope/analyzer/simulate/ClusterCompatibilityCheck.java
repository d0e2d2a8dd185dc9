package dev.skewscope.analyzer.simulate;

import dev.skewscope.analyzer.simulate.SimulationResult.ClusterCompatibility;
import dev.skewscope.analyzer.simulate.SimulationResult.DatabaseUse;
import dev.skewscope.model.pattern.PatternIndex;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.snapshot.NodeSnapshot;
import dev.skewscope.model.snapshot.Snapshot;
import dev.skewscope.model.snapshot.TrafficStats;
import dev.skewscope.model.snapshot.TrafficStats.CrossSlot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Finds the application behaviour that Redis Cluster would reject. */
final class ClusterCompatibilityCheck {
  private ClusterCompatibilityCheck() {}

  static ClusterCompatibility checkCompatibility(Snapshot snapshot) {
    long commandCount = 0;
    List<CrossSlot> crossSlotCalls = new ArrayList<>();
    Map<Integer, DatabaseUse> databases = new TreeMap<>();
    for (NodeSnapshot node : snapshot.getPrimaries()) {
      KeyspaceStats keyspace = node.keyspace();
      if (keyspace != null) {
        keyspace
            .databases()
            .forEach(entry -> addDatabaseUse(databases, entry.index(), entry.keys(), 0));
      }
    }
    for (NodeSnapshot node : snapshot.nodes()) {
      TrafficStats traffic = node.traffic();
      if (traffic != null) {
        commandCount += traffic.commands();
        crossSlotCalls.addAll(traffic.crossSlot());
        traffic
            .databases()
            .forEach(entry -> addDatabaseUse(databases, entry.index(), 0, entry.commands()));
      }
    }
    return new ClusterCompatibility(
        commandCount, groupByPattern(crossSlotCalls, snapshot), List.copyOf(databases.values()));
  }

  private static void addDatabaseUse(
      Map<Integer, DatabaseUse> uses, int index, long keyCount, long commandCount) {
    if (index != 0 && keyCount + commandCount > 0) {
      uses.merge(
          index,
          new DatabaseUse(index, keyCount, commandCount),
          (first, second) ->
              new DatabaseUse(
                  index, first.keys() + second.keys(), first.commands() + second.commands()));
    }
  }

  private static List<CrossSlot> groupByPattern(List<CrossSlot> crossSlotCalls, Snapshot snapshot) {
    if (crossSlotCalls.isEmpty()) {
      return crossSlotCalls;
    }
    PatternIndex patterns = PatternIndex.infer(snapshot, snapshot.provenance().pinnedPatterns());
    Map<CrossSlot, Long> counts = new LinkedHashMap<>();
    for (CrossSlot entry : crossSlotCalls) {
      List<String> names =
          entry.shapes().stream().map(patterns::getPattern).distinct().sorted().toList();
      counts.merge(new CrossSlot(entry.command(), names, 0), entry.count(), Long::sum);
    }
    return counts.entrySet().stream()
        .map(entry ->
            new CrossSlot(entry.getKey().command(), entry.getKey().shapes(), entry.getValue()))
        .sorted(Comparator.comparingLong(CrossSlot::count).reversed())
        .toList();
  }
}
