package dev.skewscope.model.pattern;

import dev.skewscope.model.pattern.TrieBranch.Item;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The words at one trie node that have the same continuation. They are either fixed tokens, as in
 * {@code cart:*} and {@code order:*}, or values of one variable, as in {@code user:ann:cart}. The
 * weaker the other evidence for a variable, the more distinct words are required.
 */
final class SiblingTokenGroup {
  static final int MIN_GROUP_SIZE = 3;
  private static final int SMALL_GROUP_SIZE = 8;
  private static final int MEDIUM_GROUP_SIZE = 12;
  private static final int LARGE_GROUP_SIZE = 32;

  /** An upper bound on the patterns that an application has under one prefix. */
  private static final int MAX_PATTERNS_PER_PREFIX = 200;

  private static final int SMALL_PATTERN_KEYS = 30;

  /**
   * The fraction of the group's keys that keeps an unknown word fixed. The most active user has
   * less.
   */
  static final double MIN_PATTERN_FRACTION = 0.2;

  private static final double MIN_ROOT_PATTERN_FRACTION = 0.002;

  private final String prefix;
  private final FixedSuffixDetector suffixes;
  private final List<TrieBranch> branches;
  private final Set<TrieBranch> knownBranches = new HashSet<>();
  private final int unknownCount;

  /** Excludes the keys of outliers that are clearly fixed tokens. */
  private final long keyCount;

  private final long medianKeys;

  private final List<TrieBranch> codes;

  /** Whether key counts decline gradually from frequent to rare words, as they do across users. */
  private final boolean longTailed;

  /** Whether no word precedes this position, which is where patterns usually have their name. */
  private final boolean root;

  /** Whether the words are followed by the same word, which then identifies the pattern. */
  private final boolean sharesNextWord;

  /** Whether their keys end with this segment. */
  private final boolean lastSegment;

  /** For each separator, the number of words that it follows within their segment. */
  private final Map<Character, Integer> joiners = new HashMap<>();

  private SiblingTokenGroup(
      String prefix, FixedSuffixDetector suffixes, List<TrieBranch> branches, String continuation) {
    this.prefix = prefix;
    this.suffixes = suffixes;
    this.branches = branches;
    sharesNextWord = SkeletonAlphabet.hasText(continuation, 0, continuation.length());
    lastSegment = continuation.isEmpty();
    root = !SkeletonAlphabet.hasText(prefix, 0, prefix.length());
    for (TrieBranch branch : branches) {
      if (KeyTokenDictionary.isKnownWord(branch.word)) {
        knownBranches.add(branch);
      }
      findJoiners(branch).forEach(joiner -> joiners.merge(joiner, 1, Integer::sum));
    }
    unknownCount = branches.size() - knownBranches.size();

    long[] sortedCounts = branches.stream().mapToLong(branch -> branch.keyCount).sorted().toArray();
    medianKeys = sortedCounts[branches.size() / 2];

    long outlierCount = branches.stream().filter(branch -> isOutlier(branch, 20)).count();
    long nearOutliers =
        branches.stream().filter(branch -> isOutlier(branch, 4)).count() - outlierCount;
    longTailed = nearOutliers >= Math.max(SMALL_GROUP_SIZE, outlierCount);
    keyCount =
        branches.stream()
            .filter(sibling ->
                !(isOutlier(sibling, 20)
                    && ((root && !longTailed) || knownBranches.contains(sibling))))
            .mapToLong(branch -> branch.keyCount)
            .sum();
    codes = branches.stream().filter(branch -> KeyTokenDictionary.isCode(branch.word)).toList();
  }

  /** Returns the branches whose word is a value of a variable. */
  List<TrieBranch> findVariableBranches() {
    boolean phrases = arePhrases();
    int minDistinctValues = getMinDistinctValues();
    boolean exceedsMaxPatterns =
        unknownCount >= Math.max(minDistinctValues, MAX_PATTERNS_PER_PREFIX);
    if (phrases || exceedsMaxPatterns || (isMostlyUnknown() && unknownCount >= minDistinctValues)) {
      boolean includeKnownWords = phrases || sharesNextWord || exceedsMaxPatterns;
      return branches.stream().filter(branch -> !isFixedToken(branch, includeKnownWords)).toList();
    }
    if (!root
        && codes.stream().filter(code -> !knownBranches.contains(code)).count()
            >= SMALL_GROUP_SIZE) {
      return codes.stream().filter(code -> !isOutlier(code, 20)).toList();
    }
    List<TrieBranch> literalBranches =
        branches.stream().filter(SiblingTokenGroup::hasOnlyLiteralKeys).toList();
    return !root && (lastSegment || sharesNextWord) && literalBranches.size() >= MIN_GROUP_SIZE
        ? literalBranches
        : List.of();
  }

  private boolean isMostlyUnknown() {
    return unknownCount >= 2 * knownBranches.size();
  }

  private int getMinDistinctValues() {
    boolean followsOwnerWord = KeyTokenDictionary.endsWithOwnerWord(prefix);
    if (prefix.endsWith("{") || (followsOwnerWord && sharesNextWord)) {
      return MIN_GROUP_SIZE;
    }
    if (root) {
      if (sharesNextWord || medianKeys <= 2) {
        return 2 * MEDIUM_GROUP_SIZE;
      }
      return medianKeys < SMALL_GROUP_SIZE ? MAX_PATTERNS_PER_PREFIX : 2 * MAX_PATTERNS_PER_PREFIX;
    }
    if (followsOwnerWord || medianKeys <= 2) {
      return SMALL_GROUP_SIZE;
    }
    if (sharesNextWord) {
      return MEDIUM_GROUP_SIZE;
    }
    if (medianKeys < SMALL_PATTERN_KEYS) {
      return LARGE_GROUP_SIZE;
    }
    return knownBranches.size() * 20 < unknownCount
        ? 2 * LARGE_GROUP_SIZE
        : MAX_PATTERNS_PER_PREFIX;
  }

  /** Slugs and full names have few distinct first words, but many distinct segments. */
  private boolean arePhrases() {
    Set<String> segments = new HashSet<>();
    long phraseKeys = 0;
    int phraseCount = 0;
    int recurringWords = 0;
    for (TrieBranch branch : branches) {
      int previousSize = segments.size();
      for (Item item : branch.items) {
        int end = suffixes.findNameEnd(item);
        if (SkeletonAlphabet.hasText(item.remainder(), branch.word.length(), end)) {
          segments.add(item.remainder().substring(0, end));
          phraseKeys += item.keys();
        }
      }
      phraseCount += segments.size() > previousSize ? 1 : 0;
      recurringWords += suffixes.occursAtLaterPosition(branch.word) ? 1 : 0;
    }
    if (phraseCount * 2 < branches.size()
        || phraseCount < 5
        || segments.size() < LARGE_GROUP_SIZE) {
      return false;
    }
    boolean distinctSeparator = !root && !joiners.containsKey(prefix.charAt(prefix.length() - 1));
    boolean fewKeysPerSegment = phraseKeys <= 4L * segments.size();
    return (recurringWords * 2 >= branches.size()
            && (fewKeysPerSegment || sharesNextWord || isMostlyUnknown()))
        || (fewKeysPerSegment && distinctSeparator && isMostlyUnknown());
  }

  /** Whether {@code branch} is a fixed token although its siblings are values. */
  private boolean isFixedToken(TrieBranch branch, boolean includeKnownWords) {
    if (knownBranches.contains(branch)) {
      boolean fewKnownAtRoot =
          root && !sharesNextWord && knownBranches.size() < MAX_PATTERNS_PER_PREFIX / 2;
      boolean mostlyCodes =
          codes.size() * 2 > branches.size() && KeyTokenDictionary.isCode(branch.word);
      return !(includeKnownWords || mostlyCodes)
          || (fewKnownAtRoot && !isPhraseStart(branch))
          || (isOutlier(branch, 4) && (root || !(sharesNextWord || isPhraseStart(branch))));
    }
    return !sharesNextWord
        && !KeyTokenDictionary.endsWithOwnerWord(prefix)
        && isOutlier(branch, lastSegment ? SMALL_GROUP_SIZE : 20)
        && branch.keyCount
            >= keyCount * (root && !longTailed ? MIN_ROOT_PATTERN_FRACTION : MIN_PATTERN_FRACTION)
        && (!isPhraseStart(branch)
            || (branch.keyCount * 4 > keyCount && !suffixes.occursAtLaterPosition(branch.word)));
  }

  private boolean isOutlier(TrieBranch branch, int medianMultiple) {
    return branch.keyCount >= Math.max(SMALL_GROUP_SIZE, medianMultiple * medianKeys);
  }

  /** Whether the word only starts many similar phrases, as "how" does among slugs. */
  private boolean isPhraseStart(TrieBranch branch) {
    return branch.keyCount < (long) SMALL_GROUP_SIZE * branch.items.size()
        && findJoiners(branch).stream()
            .anyMatch(joiner ->
                joiners.getOrDefault(joiner, 0)
                    >= Math.max(SMALL_GROUP_SIZE, branches.size() / 10));
  }

  private Set<Character> findJoiners(TrieBranch branch) {
    Set<Character> branchJoiners = new HashSet<>();
    for (Item item : branch.items) {
      if (branch.word.length() < suffixes.findNameEnd(item)) {
        branchJoiners.add(item.remainder().charAt(branch.word.length()));
      }
    }
    return branchJoiners;
  }

  private static boolean hasOnlyLiteralKeys(TrieBranch branch) {
    return branch.items.size() <= 2
        && branch.items.stream().noneMatch(item -> SkeletonAlphabet.hasWildcard(item.skeleton()));
  }

  /** Groups {@code words} by the continuation that each shares with the most other words. */
  static List<SiblingTokenGroup> groupByContinuation(
      String prefix, FixedSuffixDetector suffixes, List<TrieBranch> words) {
    Map<String, Integer> frequencies = new HashMap<>();
    List<Set<String>> continuations = new ArrayList<>();
    for (TrieBranch branch : words) {
      Set<String> branchContinuations = new HashSet<>();
      for (Item item : branch.items) {
        branchContinuations.add(getContinuation(item.remainder(), suffixes.findNameEnd(item)));
      }
      branchContinuations.forEach(continuation -> frequencies.merge(continuation, 1, Integer::sum));
      continuations.add(branchContinuations);
    }
    Map<String, List<TrieBranch>> byContinuation = new HashMap<>();
    for (int index = 0; index < words.size(); index++) {
      String topContinuation = "";
      int maxCount = 0;
      for (String continuation : continuations.get(index)) {
        int count = frequencies.getOrDefault(continuation, 0);
        if (count > maxCount
            || (count == maxCount && continuation.compareTo(topContinuation) > 0)) {
          topContinuation = continuation;
          maxCount = count;
        }
      }
      boolean isShared = maxCount >= Math.max(MIN_GROUP_SIZE, words.size() / 100);
      byContinuation
          .computeIfAbsent(
              isShared ? topContinuation : toWildcardContinuation(topContinuation),
              _ -> new ArrayList<>())
          .add(words.get(index));
    }
    List<SiblingTokenGroup> groups = new ArrayList<>();
    byContinuation.forEach((continuation, members) ->
        groups.add(new SiblingTokenGroup(prefix, suffixes, members, continuation)));
    return groups;
  }

  /** Returns the text after the name, up to and including the first word that is not a version. */
  private static String getContinuation(String remainder, int from) {
    StringBuilder continuation = new StringBuilder();
    for (int index = from; index < remainder.length(); ) {
      int end = Math.max(index + 1, SkeletonAlphabet.findWordEnd(remainder, index));
      String word = remainder.substring(index, end);
      if (KeyTokenDictionary.isVersion(word)) {
        continuation.append(SkeletonAlphabet.ID);
      } else if (SkeletonAlphabet.hasText(remainder, index, end)) {
        return continuation.append(word).toString();
      } else {
        continuation.append(word);
      }
      index = end;
    }
    // Only ids follow. Their number is weak evidence, and would split one group into several.
    return continuation.isEmpty() ? "" : toWildcardContinuation(continuation.toString());
  }

  private static String toWildcardContinuation(String continuation) {
    return continuation.isEmpty() ? "" : continuation.substring(0, 1) + SkeletonAlphabet.ID;
  }
}
