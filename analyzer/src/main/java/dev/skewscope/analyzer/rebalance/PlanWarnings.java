package dev.skewscope.analyzer.rebalance;

import dev.skewscope.analyzer.deployment.DeploymentModel;
import dev.skewscope.analyzer.deployment.KeyspaceSummary;
import dev.skewscope.analyzer.deployment.ShardMetric;
import dev.skewscope.analyzer.deployment.TrafficSummary;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.UnitFormat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Describes the imbalance that a plan leaves or causes, and the reasons. */
record PlanWarnings(DeploymentModel model, ShardMetric metric, RebalanceSolution solution) {
  private static final double MAX_BALANCED_RATIO = 1.03;
  private static final int MAX_LISTED = 5;
  private static final int MAX_NAME_LENGTH = 80;

  List<String> buildWarnings() {
    SlotAssignment after = solution.after();
    List<String> warnings = new ArrayList<>(buildServiceWarnings());
    double loadPerWeight =
        after.getInput().getTotalLoad(metric) / after.getInput().getTotalWeight();
    ToDoubleFunction<SlotLoad> evenShare =
        slotLoad -> loadPerWeight * after.getWeight(after.getOwner(slotLoad));
    List<SlotLoad> oversizedSlots =
        after.getInput().slots().stream()
            .filter(slotLoad -> slotLoad.getLoad(metric) > evenShare.applyAsDouble(slotLoad))
            .sorted(
                Comparator.comparingDouble((SlotLoad slotLoad) -> slotLoad.getLoad(metric))
                    .reversed())
            .limit(MAX_LISTED)
            .toList();
    for (SlotLoad oversizedSlot : oversizedSlots) {
      warnings.add(
          "Slot "
              + oversizedSlot.slot()
              + " has "
              + formatLoad(oversizedSlot.getLoad(metric))
              + describeDominantKey(oversizedSlot)
              + ", above a node's target load of "
              + formatLoad(evenShare.applyAsDouble(oversizedSlot))
              + ". A slot cannot be split, so "
              + formatAddresses(List.of(after.getOwner(oversizedSlot)))
              + " stays above its target until those keys are spread over more slots.");
    }
    List<Integer> overloadedWithoutSlots =
        after
            .streamShardIndexes()
            .filter(
                shard -> after.getFixedLoad(shard, metric) > loadPerWeight * after.getWeight(shard))
            .boxed()
            .toList();
    if (!overloadedWithoutSlots.isEmpty()) {
      warnings.add(
          "On "
              + formatAddresses(overloadedWithoutSlots)
              + ", load without a slot, such as pub/sub or connection setup, exceeds the target by itself. Moving slots does not reduce it.");
    }
    if (!solution.memoryLimitedShards().isEmpty()) {
      warnings.add(
          formatAddresses(solution.memoryLimitedShards())
              + " cannot reach its target load without coming within 5% of maxmemory.");
    }
    if (after.computeMaxLoadRatio(metric) > MAX_BALANCED_RATIO
        && solution.memoryLimitedShards().isEmpty()
        && overloadedWithoutSlots.isEmpty()
        && oversizedSlots.stream()
            .noneMatch(oversizedSlot ->
                oversizedSlot.getLoad(metric)
                    > TargetLoads.MAX_LOAD_RATIO * evenShare.applyAsDouble(oversizedSlot))) {
      int shard =
          after
              .streamShardIndexes()
              .filter(shardIndex -> after.getWeight(shardIndex) > 0)
              .boxed()
              .max(
                  Comparator.comparingDouble(shardIndex ->
                      after.getLoad(shardIndex, metric) / after.getWeight(shardIndex)))
              .orElseThrow();
      SlotLoad largestSlot =
          Collections.max(
              after.groupSlotsByShard().get(shard),
              Comparator.comparingDouble(slotLoad -> slotLoad.getLoad(metric)));
      warnings.add(
          "No better assignment of whole slots was found. On "
              + formatAddresses(List.of(shard))
              + ", slot "
              + largestSlot.slot()
              + " alone has "
              + formatLoad(largestSlot.getLoad(metric))
              + describeDominantKey(largestSlot)
              + ".");
    }
    warnings.addAll(buildSecondaryMetricWarnings());
    warnings.addAll(buildBigKeyWarnings());
    return warnings;
  }

  private List<String> buildServiceWarnings() {
    return model.snapshot().forbidsSlotMoves()
        ? List.of(
            "This service does not let clients migrate slots, so skewscope apply cannot make these moves. Rebalance through the service's own API.")
        : List.of();
  }

  private List<String> buildBigKeyWarnings() {
    List<String> warnings = new ArrayList<>(buildServiceWarnings());
    if (model.snapshot().isFromRdbFiles() && !solution.moves().isEmpty()) {
      warnings.add(
          "Sizes are estimates from RDB files, which have no maxmemory, so the plan is not limited by it. apply checks the free memory of each destination.");
    }
    if (!solution.moves().isEmpty()
        && model.snapshot().getPrimaries().stream()
            .anyMatch(node -> SlotSizes.findSlotStatsInUse(node) != null)) {
      warnings.add(
          "Slot sizes are from CLUSTER SLOT-STATS, which does not show big keys. A slot's size is given as the upper bound of its largest key.");
    }
    solution.moves().stream()
        .filter(SlotLoad::hasBigKey)
        .max(Comparator.comparingLong(SlotLoad::largestKeyBytes))
        .ifPresent(slotLoad ->
            warnings.add(
                "The plan moves big keys, the largest of "
                    + UnitFormat.formatBytes(slotLoad.largestKeyBytes())
                    + " in slot "
                    + slotLoad.slot()
                    + ". Each blocks both nodes during its migration, so apply the plan at low traffic."));
    return warnings;
  }

  private List<String> buildSecondaryMetricWarnings() {
    SlotAssignment after = solution.after();
    List<String> warnings = new ArrayList<>(buildServiceWarnings());
    if (!solution.newlySkewed().isEmpty()) {
      warnings.add(
          "This plan skews "
              + RebalanceOptions.getSecondaryMetric(metric).getLabel()
              + " on "
              + formatAddresses(solution.newlySkewed())
              + ". No plan was found that balances "
              + metric.getLabel()
              + " without that.");
    }
    Set<Integer> worsenedShards =
        new SecondaryMetricConstraint(after.getInput(), metric).findWorsenedShards(after);
    if (!worsenedShards.isEmpty()) {
      warnings.add(
          "This plan increases the "
              + RebalanceOptions.getSecondaryMetric(metric).getLabel()
              + " skew on "
              + formatAddresses(worsenedShards)
              + ". Compare the values before and after, or plan by "
              + RebalanceOptions.getSecondaryMetric(metric).getLabel()
              + ".");
    }
    return warnings;
  }

  /**
   * Returns a clause that names the key or tag with at least half of the slot's load, or an empty
   * string.
   */
  private String describeDominantKey(SlotLoad slotLoad) {
    Map<String, Double> loadByName = new LinkedHashMap<>();
    KeyspaceSummary keyspace = model.keyspace();
    TrafficSummary traffic = model.traffic();
    if (metric == ShardMetric.MEMORY && keyspace != null) {
      keyspace.largestKeys().stream()
          .filter(row -> row.slot() == slotLoad.slot())
          .forEach(row -> loadByName.put(formatKey(row.key()), (double) row.bytes()));
      keyspace.hashTags().stream()
          .filter(row -> row.slot() == slotLoad.slot())
          .forEach(row -> loadByName.put(formatTag(row.tag()), (double) row.bytes()));
    } else if (metric == ShardMetric.COMMANDS && traffic != null) {
      traffic.topKeys().stream()
          .filter(row -> row.slot() == slotLoad.slot())
          .forEach(row -> loadByName.put(formatKey(row.key()), row.opsPerSecond()));
      traffic.topTags().stream()
          .filter(row -> row.slot() == slotLoad.slot())
          .forEach(row -> loadByName.put(formatTag(row.tag()), row.opsPerSecond()));
    }
    return loadByName.entrySet().stream()
        .filter(entry -> entry.getValue() >= slotLoad.getLoad(metric) / 2)
        .findFirst()
        .map(entry ->
            ", "
                + UnitFormat.formatPercent(Math.min(1, entry.getValue() / slotLoad.getLoad(metric)))
                + " of it for "
                + entry.getKey())
        .orElse("");
  }

  private static String formatKey(String name) {
    return "the key " + KeyEscaping.abbreviate(name, MAX_NAME_LENGTH);
  }

  private static String formatTag(String name) {
    return "the hash tag {" + KeyEscaping.abbreviate(name, MAX_NAME_LENGTH) + "}";
  }

  private String formatAddresses(Collection<Integer> shards) {
    String listedAddresses =
        shards.stream()
            .limit(MAX_LISTED)
            .map(shard -> solution.after().getInput().shards().get(shard).address())
            .collect(Collectors.joining(", "));
    return shards.size() > MAX_LISTED
        ? listedAddresses + " and " + (shards.size() - MAX_LISTED) + " more"
        : listedAddresses;
  }

  private String formatLoad(double value) {
    return metric.getUnit().format(value);
  }
}
