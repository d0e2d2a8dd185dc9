package dev.skewscope.model.pattern;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Selects the rows of a full {@link ShapeTable} to merge. A merge is irreversible and most keys may
 * still be unread, so it defers merges that free few rows, and those of rows that may be distinct
 * patterns.
 */
final class ShapeCompactionPlan {
  private static final int MIN_ROWS_PER_TEMPLATE = 16;

  private final Map<String, String> targets;
  private final Set<String> templates = new HashSet<>();
  private final Set<String> retainedRows = new HashSet<>();
  private long maxMergedKeys;

  ShapeCompactionPlan(ShapeTable table, Set<String> oldTemplates, int capacity) {
    int targetRowCount = capacity * 5 / 8;
    targets = skipSmallMerges(table.generalize(), oldTemplates, targetRowCount);
    Map<String, Long> observations = table.sumObservationsByTarget(targets);
    Map<String, String> truncatedShapes =
        ShapeCountLimiter.truncateRareShapes(observations, targetRowCount);
    targets.replaceAll((_, target) -> truncatedShapes.getOrDefault(target, target));
    targets.forEach((row, target) -> {
      if (!target.equals(row) || oldTemplates.contains(row)) {
        templates.add(target);
      }
    });
    retainLargestRows(table, oldTemplates, capacity / 8);
    truncatedShapes
        .keySet()
        .forEach(truncatedRow ->
            maxMergedKeys = Math.max(maxMergedKeys, observations.getOrDefault(truncatedRow, 0L)));
  }

  /**
   * Maps each row to its merge target. A retained row's target is a template that has other rows.
   */
  Map<String, String> getTargets() {
    return targets;
  }

  boolean isTemplate(String target) {
    return templates.contains(target);
  }

  boolean isRetained(String row) {
    return retainedRows.contains(row);
  }

  /** The maximum number of keys of one potential pattern that this plan merges into a template. */
  long getMaxMergedKeys() {
    return maxMergedKeys;
  }

  private void retainLargestRows(ShapeTable table, Set<String> oldTemplates, int limit) {
    Map<String, Long> keys = table.getDistinctKeysByRow();
    Map<String, Integer> rowsByTarget = countRowsByTarget(targets);
    Map<String, ShapeCounters> counts = table.getCounters();
    List<String> candidates =
        targets.keySet().stream()
            .filter(row -> SkeletonAlphabet.hasWildcard(row) && !row.equals(targets.get(row)))
            .filter(row -> !templates.contains(row) && !oldTemplates.contains(row))
            .sorted(Comparator.<String>comparingLong(keys::get).reversed())
            .toList();
    for (String row : candidates) {
      if (retainedRows.size() < limit
          && rowsByTarget.merge(targets.get(row), -1, Integer::sum) > 0) {
        retainedRows.add(row);
      } else if (counts.containsKey(row)) {
        maxMergedKeys = Math.max(maxMergedKeys, counts.get(row).getObservations());
      }
    }
  }

  /** Skips the small merges, unless the result would exceed {@code targetRowCount}. */
  private static Map<String, String> skipSmallMerges(
      Map<String, String> targets, Set<String> oldTemplates, int targetRowCount) {
    Map<String, Integer> rowsByTarget = countRowsByTarget(targets);
    Map<String, String> largeMerges = new HashMap<>();
    targets.forEach((row, target) -> {
      boolean shouldMerge =
          rowsByTarget.getOrDefault(target, 0) >= MIN_ROWS_PER_TEMPLATE
              || oldTemplates.contains(target);
      largeMerges.put(row, shouldMerge ? target : row);
    });
    return new HashSet<>(largeMerges.values()).size() <= targetRowCount ? largeMerges : targets;
  }

  private static Map<String, Integer> countRowsByTarget(Map<String, String> targets) {
    Map<String, Integer> rowsByTarget = new HashMap<>();
    targets.values().forEach(target -> rowsByTarget.merge(target, 1, Integer::sum));
    return rowsByTarget;
  }
}
