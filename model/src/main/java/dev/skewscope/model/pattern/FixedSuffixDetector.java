package dev.skewscope.model.pattern;

import dev.skewscope.model.pattern.TrieBranch.Item;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds the end of a variable name that starts at a trie node. The name takes the rest of its
 * segment, as a slug does, except for a common suffix, such as {@code _profile} in {@code
 * user_ann_lee_profile}.
 */
final class FixedSuffixDetector {
  // The minimum fraction of a node's skeletons that makes a suffix fixed. Surnames stay below
  // these.
  private static final double MIN_FRACTION_DEFAULT = 0.15;
  private static final double MIN_FRACTION_SAME_SEPARATOR = 0.06;
  private static final double MIN_FRACTION_KNOWN_WORD = 0.02;
  private static final int MIN_BRANCHES = 3;
  private static final String OPENING_BRACKETS = "([<";
  private static final String CLOSING_BRACKETS = ")]>";

  private static final class Support {
    int itemCount;
    int branchCount;
    int lastBranch = -1;
  }

  private final String prefix;
  private final Set<String> fixedSuffixes = new HashSet<>();
  private final Set<String> laterWords = new HashSet<>();

  /** {@code idItems} are the trie node's skeletons that have an id where the others have a word. */
  FixedSuffixDetector(String prefix, List<TrieBranch> words, List<Item> idItems) {
    this.prefix = prefix;
    Map<String, Support> supports = new HashMap<>();
    Set<String> firstWords = new HashSet<>();
    int itemCount = 0;
    for (int branch = 0; branch < words.size(); branch++) {
      firstWords.add(words.get(branch).word);
      for (Item item : words.get(branch).items) {
        itemCount++;
        for (int index = findNextJoiner(item, 0);
            index >= 0;
            index = findNextJoiner(item, index + 1)) {
          Support support = supports.computeIfAbsent(getSuffix(item, index), _ -> new Support());
          support.itemCount++;
          support.branchCount += support.lastBranch == branch ? 0 : 1;
          support.lastBranch = branch;
          laterWords.add(getFirstWord(getSuffix(item, index)));
        }
      }
    }
    // A fixed word occurs in few suffixes; one that also occurs in rare suffixes is part of a
    // phrase.
    Map<String, Integer> rareSuffixCounts = new HashMap<>();
    supports.forEach((suffix, support) ->
        rareSuffixCounts.merge(
            getFirstWord(suffix),
            support.branchCount < MIN_BRANCHES ? support.itemCount : 0,
            Integer::sum));
    for (Map.Entry<String, Support> entry : supports.entrySet()) {
      String suffix = entry.getKey();
      Support support = entry.getValue();
      if (support.branchCount >= MIN_BRANCHES
          && !firstWords.contains(getFirstWord(suffix))
          && rareSuffixCounts.getOrDefault(getFirstWord(suffix), 0) * 2 < support.itemCount
          && support.itemCount >= itemCount * getMinFraction(suffix)) {
        fixedSuffixes.add(suffix);
      }
    }
    for (Item item : idItems) {
      if (item.keys() >= RareTokenMasker.MIN_KEYS && findNextJoiner(item, 0) >= 0) {
        fixedSuffixes.add(getSuffix(item, findNextJoiner(item, 0)));
      }
    }
  }

  /** Returns the position in the item's remainder where the name ends. */
  int findNameEnd(Item item) {
    for (int index = findNextJoiner(item, 0);
        index >= 0 && !fixedSuffixes.isEmpty();
        index = findNextJoiner(item, index + 1)) {
      if (fixedSuffixes.contains(getSuffix(item, index))) {
        return index;
      }
    }
    int end = item.findSegmentEnd();
    while (end > 1
        && CLOSING_BRACKETS.indexOf(item.remainder().charAt(end - 1)) >= 0
        && hasOpenBracket(item.remainder().charAt(end - 1))) {
      end--;
    }
    return end;
  }

  /** Whether the prefix has an unclosed bracket that {@code closingBracket} closes. */
  private boolean hasOpenBracket(char closingBracket) {
    return prefix.lastIndexOf(OPENING_BRACKETS.charAt(CLOSING_BRACKETS.indexOf(closingBracket)))
        > prefix.lastIndexOf(closingBracket);
  }

  /** Whether a first word also comes later in a segment, as the words of slugs and queries do. */
  boolean occursAtLaterPosition(String word) {
    return laterWords.contains(word);
  }

  private double getMinFraction(String suffix) {
    if (KeyTokenDictionary.isKnownWord(getFirstWord(suffix))) {
      return MIN_FRACTION_KNOWN_WORD;
    }
    return prefix.endsWith(suffix.substring(0, 1))
        ? MIN_FRACTION_SAME_SEPARATOR
        : MIN_FRACTION_DEFAULT;
  }

  /** The next separator in the segment that has a word after it, or -1. */
  private static int findNextJoiner(Item item, int from) {
    String remainder = item.remainder();
    int index = SkeletonAlphabet.findWordEnd(remainder, from);
    while (index < remainder.length()
        && !SkeletonAlphabet.isSegmentSeparator(remainder.charAt(index))) {
      int end = SkeletonAlphabet.findWordEnd(remainder, index + 1);
      if (SkeletonAlphabet.hasText(remainder, index + 1, end)) {
        return index;
      }
      index = end;
    }
    return -1;
  }

  private static String getSuffix(Item item, int from) {
    return item.remainder()
        .substring(from, SkeletonAlphabet.findSegmentEnd(item.remainder(), from));
  }

  private static String getFirstWord(String suffix) {
    return suffix.substring(1, SkeletonAlphabet.findWordEnd(suffix, 1));
  }
}
