package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.LongHashIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counters by skeleton, for a bounded number of skeletons. A full table generalizes its rows, and
 * then counts a new skeleton under the matching template, if any. A random sample of such skeletons
 * still gets rows, so that a pattern inside a template is detected however late it appears.
 */
final class ShapeTable {

  private static final int ADMIT_ONE_IN = 128;

  /**
   * One skeleton's counters.
   *
   * @param parentTemplate the template that would count its keys if it had no row
   * @param admittedBySampling whether its earlier keys may have been counted under that template
   * @param maxMergedKeys how many of its keys earlier compactions may have merged
   */
  private record Row(
      String skeleton,
      ShapeCounters counters,
      @Nullable String parentTemplate,
      boolean admittedBySampling,
      long maxMergedKeys) {}

  private record Template(ShapeCounters counters, boolean wildcardOnly) {}

  private final int columnCount;
  private final int capacity;
  private final LongHashIndex index = new LongHashIndex();

  /**
   * The first words of the known patterns. A wildcard-only template accepts no key that starts with
   * one.
   */
  private final LongHashIndex firstWordHashes = new LongHashIndex();

  private final SplittableRandom random = new SplittableRandom(0);
  private final Map<String, Template> templates = new HashMap<>();
  private List<Row> rows = new ArrayList<>();
  private WildcardTrie matcher = new WildcardTrie(true);
  private WildcardTrie looseMatcher = new WildcardTrie(false);

  /** How many more skeletons may bypass a wildcard-only template before the next compaction. */
  private int unsampledAdmissions;

  private boolean unsampledAdmissionsExhausted;

  /** An upper bound on the keys of one pattern that all compactions so far have merged. */
  private long maxMergedKeys;

  ShapeTable(int columnCount, int capacity) {
    this.capacity = capacity;
    this.columnCount = columnCount;
  }

  ShapeCounters findOrAddCounters(byte[] skeleton, int length) {
    long hash = KeyBytes.hash(skeleton, 0, length, 0);
    int row = index.find(hash);
    return row >= 0 ? rows.get(row).counters() : handleMiss(hash, skeleton, length);
  }

  /**
   * Returns the skeleton of the row that counts {@code skeleton}, or the argument if there is none.
   */
  String findRow(String skeleton) {
    if (index.find(hashSkeleton(skeleton)) >= 0) {
      return skeleton;
    }
    String template = matcher.findMoreGeneral(skeleton);
    template = template == null ? looseMatcher.findMoreGeneral(skeleton) : template;
    return template == null ? skeleton : template;
  }

  Map<String, ShapeCounters> getCounters() {
    return rows.stream().collect(Collectors.toMap(Row::skeleton, Row::counters));
  }

  Map<String, Long> getDistinctKeysByRow() {
    return rows.stream()
        .collect(Collectors.toMap(Row::skeleton, row -> row.counters().getDistinctKeys()));
  }

  /** The observations that each target would get. */
  Map<String, Long> sumObservationsByTarget(Map<String, String> targets) {
    Map<String, Long> sums = new HashMap<>();
    rows.forEach(row ->
        sums.merge(targets.get(row.skeleton()), row.counters().getObservations(), Long::sum));
    return sums;
  }

  /** Maps each row to its generalized skeleton. */
  Map<String, String> generalize() {
    Map<String, Long> keys = getDistinctKeysByRow();
    Map<String, String> generalizedShapes = PatternGeneralizer.generalize(keys);
    Map<String, Long> totals = RareShapeMerger.sumKeysByShape(keys, generalizedShapes);
    Set<String> independentShapes = new HashSet<>();
    rows.stream()
        .filter(row -> row.parentTemplate() == null)
        .forEach(row -> independentShapes.add(generalizedShapes.get(row.skeleton())));
    // A row's siblings are counted in the template, so it must be significant relative to that.
    for (Row row : rows) {
      String shape = generalizedShapes.get(row.skeleton());
      String parentTemplate = generalizedShapes.get(row.parentTemplate());
      if (shape != null
          && parentTemplate != null
          && !independentShapes.contains(shape)
          && !RareShapeMerger.isDistinctPattern(
              shape,
              totals.getOrDefault(shape, 0L),
              parentTemplate,
              totals.getOrDefault(parentTemplate, 0L))) {
        generalizedShapes.put(row.skeleton(), parentTemplate);
      }
    }
    return generalizedShapes;
  }

  /** Sums the rows by their {@code targets}. The rows must not be used afterwards. */
  Map<String, ShapeCounters> merge(Map<String, String> targets) {
    return merge(rows, targets);
  }

  private static Map<String, ShapeCounters> merge(List<Row> rows, Map<String, String> targets) {
    Map<String, ShapeCounters> counts = new HashMap<>();
    Map<String, List<Row>> splitRows = new HashMap<>();
    for (Row row : rows) {
      String target = targets.getOrDefault(row.skeleton(), row.skeleton());
      counts.merge(target, row.counters(), ShapeCounters::merge);
      if (row.parentTemplate() != null && !target.equals(targets.get(row.parentTemplate()))) {
        splitRows.computeIfAbsent(target, _ -> new ArrayList<>()).add(row);
      }
    }
    splitRows.forEach((target, targetRows) ->
        Stream.concat(
                Stream.of(target),
                targetRows.stream().map(row -> targets.get(row.parentTemplate())))
            .distinct()
            .map(counts::get)
            .forEach(counters -> counters.addMisattributed(estimateMisattributedKeys(targetRows))));
    return counts;
  }

  /** An upper bound, at 99.9% confidence, on a pattern's keys that its parent template counted. */
  private static long estimateMisattributedKeys(List<Row> patternRows) {
    double admittedCount = (double) patternRows.stream().filter(Row::admittedBySampling).count();
    double rejectedCount =
        admittedCount == 0 ? 0 : ADMIT_ONE_IN * (admittedCount + 3 * Math.sqrt(admittedCount) + 4);
    return (long) rejectedCount
        + patternRows.stream().mapToLong(Row::maxMergedKeys).max().orElse(0);
  }

  private ShapeCounters handleMiss(long hash, byte[] skeleton, int length) {
    String parentTemplate = matcher.match(skeleton, length);
    Template template = templates.get(parentTemplate);
    if (template != null
        && template.wildcardOnly()
        && firstWordHashes.find(hashFirstWord(skeleton, length)) >= 0) {
      template = null;
      parentTemplate = null;
    }
    boolean admittedBySampling = template != null;
    if (template != null && template.wildcardOnly() && startsWithWordAndHasId(skeleton, length)) {
      unsampledAdmissionsExhausted |= unsampledAdmissions <= 0;
      admittedBySampling = unsampledAdmissionsExhausted;
      template = unsampledAdmissions-- > 0 ? null : template;
    }
    if (template != null && random.nextInt(ADMIT_ONE_IN) != 0) {
      return template.counters();
    }
    if (rows.size() == capacity) {
      compact();
      return findOrAddCounters(skeleton, length);
    }
    ShapeCounters counters = new ShapeCounters(columnCount);
    addRow(
        hash,
        new Row(
            new String(skeleton, 0, length, ISO_8859_1),
            counters,
            parentTemplate,
            admittedBySampling,
            maxMergedKeys));
    return counters;
  }

  private static long hashFirstWord(byte[] skeleton, int length) {
    int end = 0;
    while (end < length && SkeletonAlphabet.isText(skeleton[end] & 0xFF)) {
      end++;
    }
    return KeyBytes.hash(skeleton, 0, Math.min(length, end + 1), 0);
  }

  private static boolean startsWithWordAndHasId(byte[] skeleton, int length) {
    int position = 0;
    while (position < length && skeleton[position] != (byte) SkeletonAlphabet.ID) {
      position++;
    }
    return position > 2
        && position < length
        && SkeletonAlphabet.isText(skeleton[1] & 0xFF)
        && SkeletonAlphabet.isText(skeleton[0] & 0xFF);
  }

  private void compact() {
    ShapeCompactionPlan plan = new ShapeCompactionPlan(this, templates.keySet(), capacity);
    Map<Boolean, List<Row>> rowsByRetention =
        rows.stream().collect(Collectors.partitioningBy(row -> plan.isRetained(row.skeleton())));
    maxMergedKeys += plan.getMaxMergedKeys();
    unsampledAdmissions = capacity / 8;
    index.reset();
    rows = new ArrayList<>();
    matcher = new WildcardTrie(true);
    looseMatcher = new WildcardTrie(false);
    templates.clear();
    firstWordHashes.reset();
    merge(rowsByRetention.getOrDefault(false, List.of()), plan.getTargets())
        .forEach((skeleton, counters) -> {
          addRow(hashSkeleton(skeleton), new Row(skeleton, counters, null, false, 0));
          long firstWord = hashFirstWord(skeleton.getBytes(ISO_8859_1), skeleton.length());
          if (SkeletonAlphabet.isText(skeleton.isEmpty() ? 0 : skeleton.charAt(0))
              && firstWordHashes.find(firstWord) < 0) {
            firstWordHashes.add(firstWord);
          }
          if (plan.isTemplate(skeleton)) {
            matcher.add(skeleton);
            looseMatcher.add(skeleton);
            templates.put(
                skeleton, new Template(counters, SkeletonAlphabet.splitWords(skeleton).isEmpty()));
          }
        });
    for (Row row : rowsByRetention.getOrDefault(true, List.of())) {
      String parentTemplate = plan.getTargets().get(row.skeleton());
      addRow(
          hashSkeleton(row.skeleton()),
          new Row(
              row.skeleton(),
              row.counters(),
              parentTemplate,
              row.admittedBySampling(),
              row.maxMergedKeys()));
    }
  }

  private void addRow(long hash, Row row) {
    index.add(hash);
    rows.add(row);
  }

  private static long hashSkeleton(String skeleton) {
    return KeyBytes.hash(skeleton.getBytes(ISO_8859_1), 0, skeleton.length(), 0);
  }
}
