package dev.skewscope.model.pattern;

import dev.skewscope.model.pattern.TrieBranch.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the ids that look like words, by traversing all skeletons as a trie and examining each
 * branching node. The result does not depend on their order.
 */
final class PatternGeneralizer {
  private static final String ID = String.valueOf(SkeletonAlphabet.ID);

  // The distinct numbers that must follow one word before the number is treated as an id.
  private static final int MIN_DISTINCT_NUMBERS = 4;
  private static final int MIN_DISTINCT_VERSIONS = 10;

  private final Map<String, String> generalizedShapes = new HashMap<>();

  private PatternGeneralizer() {}

  /**
   * Maps each skeleton to its generalized skeleton. {@code keys} has each one's distinct key count.
   */
  static Map<String, String> generalize(Map<String, Long> keys) {
    List<Item> items = new ArrayList<>();
    keys.forEach((skeleton, count) -> items.add(new Item(skeleton, count, skeleton)));
    PatternGeneralizer generalizer = new PatternGeneralizer();
    generalizer.visitPrefix("", items);
    return RareShapeMerger.mergeRareShapes(keys, generalizer.generalizedShapes);
  }

  private void visitPrefix(String prefix, List<Item> items) {
    Map<String, TrieBranch> branches = new HashMap<>();
    items.forEach(item -> addToBranch(branches, item));
    mergeNumberedWords(branches);
    mergeVariableWords(prefix, branches);
    for (TrieBranch branch : branches.values()) {
      List<Item> remainders = new ArrayList<>();
      for (Item item : branch.items) {
        // Avoids recursion: once a name is a wildcard, thousands of items have an empty remainder.
        if (item.remainder().length() == branch.word.length()) {
          generalizedShapes.put(item.skeleton(), prefix + branch.word);
        } else {
          remainders.add(item.withRemainder(item.remainder().substring(branch.word.length())));
        }
      }
      if (!remainders.isEmpty()) {
        visitPrefix(prefix + branch.word, remainders);
      }
    }
  }

  private static void addToBranch(Map<String, TrieBranch> branches, Item item) {
    branches.computeIfAbsent(item.getNextToken(), TrieBranch::new).add(item);
  }

  /**
   * Merges {@code shard1} to {@code shard16} into {@code shard*}, but keeps {@code v1} and {@code
   * v2}.
   */
  private static void mergeNumberedWords(Map<String, TrieBranch> branches) {
    Map<String, List<TrieBranch>> byStem = new HashMap<>();
    for (TrieBranch branch : branches.values()) {
      String stem = replaceNumbersWithWildcards(branch.word);
      if (!stem.equals(branch.word) && !stem.equals(ID)) {
        byStem.computeIfAbsent(stem, _ -> new ArrayList<>()).add(branch);
      }
    }
    byStem.forEach((stem, numberedBranches) -> {
      boolean enoughVariants =
          numberedBranches.size()
              >= (stem.equalsIgnoreCase("v" + ID) ? MIN_DISTINCT_VERSIONS : MIN_DISTINCT_NUMBERS);
      boolean likelyId =
          branches.containsKey(stem) || KeyTokenDictionary.isOwnerWord(stem.replace(ID, ""));
      for (TrieBranch branch : numberedBranches) {
        if (enoughVariants || (likelyId && !KeyTokenDictionary.containsExactWord(branch.word))) {
          branches.remove(branch.word);
          for (Item item : branch.items) {
            addToBranch(
                branches,
                item.withRemainder(stem + item.remainder().substring(branch.word.length())));
          }
        }
      }
    });
  }

  private static String replaceNumbersWithWildcards(String word) {
    StringBuilder stem = new StringBuilder(word.length());
    for (int index = 0; index < word.length(); index++) {
      char character =
          SkeletonAlphabet.isDigit(word.charAt(index)) ? SkeletonAlphabet.ID : word.charAt(index);
      if (character != SkeletonAlphabet.ID
          || index == 0
          || stem.charAt(stem.length() - 1) != SkeletonAlphabet.ID) {
        stem.append(character);
      }
    }
    return stem.toString();
  }

  private static void mergeVariableWords(String prefix, Map<String, TrieBranch> branches) {
    List<TrieBranch> words = branches.values().stream().filter(TrieBranch::isWord).toList();
    if (words.size() < SiblingTokenGroup.MIN_GROUP_SIZE) {
      return;
    }
    TrieBranch ids = branches.getOrDefault(ID, new TrieBranch(ID));
    FixedSuffixDetector suffixes = new FixedSuffixDetector(prefix, words, ids.items);
    List<TrieBranch> values = new ArrayList<>();
    SiblingTokenGroup.groupByContinuation(prefix, suffixes, words)
        .forEach(group -> values.addAll(group.findVariableBranches()));
    if (values.isEmpty()) {
      return;
    }
    values.add(ids);
    values.forEach(branch -> branches.remove(branch.word));
    for (TrieBranch branch : values) {
      for (Item item : branch.items) {
        int end = suffixes.findNameEnd(item);
        boolean truncatedShapes = item.remainder().charAt(end - 1) == SkeletonAlphabet.REST;
        addToBranch(
            branches,
            item.withRemainder(
                (truncatedShapes ? SkeletonAlphabet.REST : SkeletonAlphabet.ID)
                    + item.remainder().substring(end)));
      }
    }
  }
}
