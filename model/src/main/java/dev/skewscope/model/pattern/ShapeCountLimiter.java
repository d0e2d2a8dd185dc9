package dev.skewscope.model.pattern;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The fallback for too many shapes: the rarest are truncated to their first word, or to a wildcard.
 */
final class ShapeCountLimiter {
  private static final String MATCH_ALL = String.valueOf(SkeletonAlphabet.REST);

  private ShapeCountLimiter() {}

  /** Maps the rarest skeletons to truncated ones, so that at most {@code limit} remain in total. */
  static Map<String, String> truncateRareShapes(Map<String, Long> weights, int limit) {
    Map<String, String> truncatedShapes = new HashMap<>();
    if (weights.size() <= limit) {
      return truncatedShapes;
    }
    Map<String, Long> prefixWeights = new HashMap<>();
    for (String rareShape :
        sortByWeightDescending(weights).subList(limit * 3 / 4, weights.size())) {
      truncatedShapes.put(rareShape, truncateToFirstWord(rareShape));
      prefixWeights.merge(truncateToFirstWord(rareShape), weights.get(rareShape), Long::sum);
    }
    List<String> retainedPrefixes =
        sortByWeightDescending(prefixWeights)
            .subList(0, Math.min(prefixWeights.size(), limit / 4 - 1));
    truncatedShapes.replaceAll(
        (_, prefix) -> retainedPrefixes.contains(prefix) ? prefix : MATCH_ALL);
    return truncatedShapes;
  }

  private static List<String> sortByWeightDescending(Map<String, Long> weights) {
    return weights.entrySet().stream()
        .sorted(
            Map.Entry.<String, Long>comparingByValue(Comparator.reverseOrder())
                .thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String truncateToFirstWord(String skeleton) {
    int start = 0;
    while (start < skeleton.length() && SkeletonAlphabet.findWordEnd(skeleton, start) == start) {
      start++;
    }
    int end = SkeletonAlphabet.findWordEnd(skeleton, start);
    boolean hasFirstWord =
        SkeletonAlphabet.hasText(skeleton, start, end) && end + 1 < skeleton.length();
    return hasFirstWord ? skeleton.substring(0, end + 1) + SkeletonAlphabet.REST : MATCH_ALL;
  }
}
