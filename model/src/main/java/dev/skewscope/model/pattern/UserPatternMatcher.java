package dev.skewscope.model.pattern;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Matches the user's custom patterns. If several match, the one with the most literal bytes wins.
 */
final class UserPatternMatcher {
  private final Glob[] globs;

  UserPatternMatcher(List<String> texts) {
    globs =
        texts.stream()
            .distinct()
            .map(Glob::of)
            .sorted(Comparator.comparingInt(Glob::getSpecificity).reversed())
            .toArray(Glob[]::new);
  }

  int size() {
    return globs.length;
  }

  String getText(int index) {
    return globs[index].getText();
  }

  /** Returns the index of the pattern that matches {@code key}, or -1. */
  int find(byte[] key, int offset, int length) {
    for (int index = 0; index < globs.length; index++) {
      if (globs[index].matches(key, offset, length)) {
        return index;
      }
    }
    return -1;
  }

  /** Returns the pattern that matches every key of {@code shape}. */
  Optional<String> findCoveringPattern(String shape) {
    for (Glob glob : globs) {
      if (glob.covers(shape)) {
        return Optional.of(glob.getText());
      }
    }
    return Optional.empty();
  }
}
