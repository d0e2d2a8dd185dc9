package dev.skewscope.model.pattern;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Merges rare shapes into a more general shape when they differ only by chance: a hex id without a
 * digit, one name among numeric ids, or a tenant on a node with too few tenants to infer a
 * variable.
 */
final class RareShapeMerger {
  /**
   * A shape with this many keys and an extra word is a distinct pattern, however large its parent.
   */
  static final int MIN_PATTERN_KEYS = 100;

  private static final int MAX_DEPTH_VARIANTS = 4;
  private static final int MAX_PARENT_LOOKUPS = 4;
  private static final int MIN_FRAGMENT_SHAPES = 3;

  private RareShapeMerger() {}

  /** Updates and returns {@code generalizedShapes}. {@code keys} has each skeleton's key count. */
  static Map<String, String> mergeRareShapes(
      Map<String, Long> keys, Map<String, String> generalizedShapes) {
    List<Function<Map<String, Long>, Map<String, String>>> steps =
        List.of(
            RareShapeMerger::findParentTemplates,
            RareShapeMerger::mergeVariableDepths,
            RareShapeMerger::mergeIdFragments);
    for (Function<Map<String, Long>, Map<String, String>> step : steps) {
      Map<String, String> mergeTargets = step.apply(sumKeysByShape(keys, generalizedShapes));
      generalizedShapes.replaceAll((_, shape) -> resolveMergeTarget(shape, mergeTargets));
    }
    return generalizedShapes;
  }

  private static Map<String, String> findParentTemplates(Map<String, Long> totals) {
    WildcardTrie templates = new WildcardTrie(true);
    totals.keySet().stream().filter(SkeletonAlphabet::hasWildcard).forEach(templates::add);
    Map<String, String> mergeTargets = new HashMap<>();
    Map<String, List<String>> shapesByTemplate = new HashMap<>();
    totals.forEach((shape, keyCount) -> {
      String parent = templates.findMoreGeneral(shape);
      for (int attempt = 0; parent != null && attempt < MAX_PARENT_LOOKUPS; attempt++) {
        long parentKeys = totals.getOrDefault(parent, 0L);
        if (shouldMerge(shape, keyCount, parent, parentKeys)) {
          mergeTargets.put(shape, parent);
          return;
        }
        if (keyCount < MIN_PATTERN_KEYS
            && keyCount * 10 <= parentKeys
            && partiallyMatchesId(shape, parent)) {
          shapesByTemplate.computeIfAbsent(parent, _ -> new ArrayList<>()).add(shape);
          return;
        }
        parent = templates.findMoreGeneral(parent);
      }
    });
    // One rare shape under a template may be a pattern. Three or more are id fragments; merge them.
    shapesByTemplate.forEach((parent, smallShapes) -> {
      if (smallShapes.size() >= MIN_FRAGMENT_SHAPES) {
        smallShapes.forEach(shape -> mergeTargets.put(shape, parent));
      }
    });
    return mergeTargets;
  }

  /** Whether {@code shape} has literal text in only a part of what is an id in {@code parent}. */
  private static boolean partiallyMatchesId(String shape, String parent) {
    int prefixLength = findCommonPrefixLength(shape, parent);
    int wildcardIndex = shape.indexOf(SkeletonAlphabet.ID, prefixLength);
    return SkeletonAlphabet.hasText(parent, 0, prefixLength)
        && wildcardIndex >= 0
        && wildcardIndex < SkeletonAlphabet.findSegmentEnd(shape, prefixLength);
  }

  /** Binary and random ids occasionally contain a separator, with a letter or two around it. */
  private static Map<String, String> mergeIdFragments(Map<String, Long> totals) {
    WildcardTrie templates = new WildcardTrie(false);
    totals.forEach((shape, keyCount) -> {
      if (keyCount >= MIN_PATTERN_KEYS && SkeletonAlphabet.hasWildcard(shape)) {
        templates.add(shape);
      }
    });
    Map<String, String> mergeTargets = new HashMap<>();
    totals.forEach((shape, keyCount) -> {
      String parent = keyCount < MIN_PATTERN_KEYS ? templates.findMoreGeneral(shape) : null;
      if (parent != null
          && keyCount * 100 <= totals.getOrDefault(parent, 0L)
          && findExtraWords(shape, parent).stream()
              .allMatch(word -> isIdFragment(word, keyCount))) {
        mergeTargets.put(shape, parent);
      }
    });
    return mergeTargets;
  }

  private static boolean isIdFragment(String word, long keyCount) {
    return keyCount < RareTokenMasker.MIN_KEYS && KeyTokenDictionary.isCode(word);
  }

  /**
   * Whether a shape found inside a template is a pattern, not just the template's most active
   * value.
   */
  static boolean isDistinctPattern(String shape, long keyCount, String parent, long parentKeys) {
    boolean isKnown =
        findExtraWords(shape, parent).stream().allMatch(KeyTokenDictionary::isKnownWord);
    if (SkeletonAlphabet.splitWords(parent).isEmpty() && SkeletonAlphabet.hasWildcard(shape)) {
      return isKnown || keyCount >= RareTokenMasker.MIN_KEYS;
    }
    return keyCount >= MIN_PATTERN_KEYS
        && (isKnown
            || keyCount >= parentKeys * SiblingTokenGroup.MIN_PATTERN_FRACTION
            || !SkeletonAlphabet.hasText(parent, 0, findCommonPrefixLength(shape, parent)));
  }

  private static List<String> findExtraWords(String shape, String parent) {
    List<String> extraWords = SkeletonAlphabet.splitWords(shape);
    SkeletonAlphabet.splitWords(parent).forEach(extraWords::remove);
    return extraWords;
  }

  private static int findCommonPrefixLength(String shape, String parent) {
    int index = 0;
    while (index < parent.length() - 1
        && index < shape.length()
        && shape.charAt(index) == parent.charAt(index)) {
      index++;
    }
    return index;
  }

  static Map<String, Long> sumKeysByShape(
      Map<String, Long> keys, Map<String, String> generalizedShapes) {
    Map<String, Long> totals = new HashMap<>();
    keys.forEach(
        (skeleton, count) -> totals.merge(generalizedShapes.get(skeleton), count, Long::sum));
    return totals;
  }

  private static String resolveMergeTarget(String shape, Map<String, String> mergeTargets) {
    String target = shape;
    for (int step = 0; step < mergeTargets.size() && mergeTargets.containsKey(target); step++) {
      target = mergeTargets.getOrDefault(target, target);
    }
    return target;
  }

  private static boolean shouldMerge(String shape, long keyCount, String parent, long parentKeys) {
    List<String> extraWords = findExtraWords(shape, parent);
    boolean isUnknown = extraWords.stream().noneMatch(KeyTokenDictionary::isKnownWord);
    if (extraWords.isEmpty()) {
      return keyCount * 10 <= parentKeys;
    }
    boolean isSmall = keyCount < MIN_PATTERN_KEYS && keyCount * 50 <= parentKeys;
    if (!SkeletonAlphabet.hasText(parent, 0, parent.length())) {
      boolean rareOrCodes =
          keyCount < RareTokenMasker.MIN_KEYS
              || extraWords.stream().allMatch(KeyTokenDictionary::isCode);
      return isSmall
          && rareOrCodes
          && !extraWords.stream().allMatch(KeyTokenDictionary::isKnownWord)
          && (isUnknown || keyCount <= 2);
    }
    if (!SkeletonAlphabet.hasWildcard(shape)
        || (isSmall && keyCount <= Math.clamp(parentKeys / 1000, 2, 20))) {
      return true;
    }
    int prefixLength = findCommonPrefixLength(shape, parent);
    boolean betweenLiterals =
        SkeletonAlphabet.hasText(parent, 0, prefixLength)
            && SkeletonAlphabet.hasText(parent, prefixLength, parent.length());
    boolean codes =
        extraWords.stream().allMatch(KeyTokenDictionary::isCode) && keyCount <= parentKeys;
    boolean likelyName =
        betweenLiterals || KeyTokenDictionary.endsWithOwnerWord(parent.substring(0, prefixLength));
    return isUnknown && (isSmall || codes || (likelyName && keyCount <= 10 * parentKeys));
  }

  /** Free text and paths give one prefix any number of segments; these merge into one pattern. */
  private static Map<String, String> mergeVariableDepths(Map<String, Long> totals) {
    Map<String, List<String>> byPrefix = new HashMap<>();
    for (String shape : totals.keySet()) {
      int wildcardIndex = SkeletonAlphabet.findFirstWildcard(shape);
      if (wildcardIndex >= 0 && !SkeletonAlphabet.hasText(shape, wildcardIndex, shape.length())) {
        String prefix =
            SkeletonAlphabet.hasText(shape, 0, wildcardIndex)
                ? shape.substring(0, wildcardIndex)
                : "";
        byPrefix.computeIfAbsent(prefix, _ -> new ArrayList<>()).add(shape);
      }
    }
    Map<String, String> mergedShapes = new HashMap<>();
    byPrefix.forEach((prefix, shapes) -> {
      if (shapes.size() > MAX_DEPTH_VARIANTS) {
        shapes.forEach(shape -> mergedShapes.put(shape, prefix + SkeletonAlphabet.REST));
        mergedShapes.remove(prefix + SkeletonAlphabet.REST);
      }
    });
    return mergedShapes;
  }
}
