package dev.skewscope.model.pattern;

import java.util.ArrayList;
import java.util.List;

/** The skeletons that share a prefix and continue with the same word or separator. */
final class TrieBranch {
  /** A skeleton, its key count, and its unconsumed remainder. */
  record Item(String skeleton, long keys, String remainder) {
    Item withRemainder(String newRemainder) {
      return new Item(skeleton, keys, newRemainder);
    }

    /** Returns the next word or single separator; empty at the end of the skeleton. */
    String getNextToken() {
      return remainder.substring(
          0, Math.min(remainder.length(), Math.max(1, SkeletonAlphabet.findWordEnd(remainder, 0))));
    }

    int findSegmentEnd() {
      return SkeletonAlphabet.findSegmentEnd(remainder, 0);
    }
  }

  final String word;
  final List<Item> items = new ArrayList<>(1);
  long keyCount;

  TrieBranch(String word) {
    this.word = word;
  }

  void add(Item item) {
    items.add(item);
    keyCount += item.keys();
  }

  boolean isWord() {
    return SkeletonAlphabet.hasText(word, 0, word.length());
  }
}
