package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A trie of skeletons with wildcards, which finds the most specific one that matches a skeleton.
 */
final class WildcardTrie {
  /** Bounds the backtracking over many wildcards in one segment. Beyond it, nothing matches. */
  private static final int MAX_ATTEMPTS = 500;

  private static final class TrieNode {
    byte[] characters = {};
    TrieNode[] children = {};
    @Nullable TrieNode idChild;
    @Nullable String restTemplate;
    @Nullable String template;

    @Nullable TrieNode findChild(byte character) {
      for (int index = 0; index < characters.length; index++) {
        if (characters[index] == character) {
          return children[index];
        }
      }
      return null;
    }

    TrieNode findOrAddChild(char character) {
      TrieNode child = character == SkeletonAlphabet.ID ? idChild : findChild((byte) character);
      if (child != null) {
        return child;
      }
      child = new TrieNode();
      if (character == SkeletonAlphabet.ID) {
        idChild = child;
      } else {
        characters = Arrays.copyOf(characters, characters.length + 1);
        children = Arrays.copyOf(children, characters.length);
        characters[characters.length - 1] = (byte) character;
        children[characters.length - 1] = child;
      }
      return child;
    }
  }

  private final TrieNode root = new TrieNode();
  private final boolean withinSegments;
  private int attemptCount;
  private @Nullable String excludedTemplate;

  /**
   * If {@code withinSegments} is false, a wildcard also matches segment separators, as in a glob.
   */
  WildcardTrie(boolean withinSegments) {
    this.withinSegments = withinSegments;
  }

  static boolean matches(String template, String skeleton) {
    WildcardTrie trie = new WildcardTrie(true);
    trie.add(template);
    return trie.findMoreGeneral(skeleton) != null;
  }

  void add(String template) {
    TrieNode node = root;
    for (int index = 0; index < template.length(); index++) {
      if (template.charAt(index) == SkeletonAlphabet.REST) {
        node.restTemplate = template;
        return;
      }
      node = node.findOrAddChild(template.charAt(index));
    }
    node.template = template;
  }

  @Nullable String match(byte[] skeleton, int length) {
    attemptCount = 0;
    return match(root, skeleton, 0, length);
  }

  /** The closest match other than the skeleton itself. */
  @Nullable String findMoreGeneral(String skeleton) {
    excludedTemplate = skeleton;
    String match = match(skeleton.getBytes(ISO_8859_1), skeleton.length());
    excludedTemplate = null;
    return match;
  }

  private @Nullable String match(TrieNode start, byte[] skeleton, int from, int end) {
    TrieNode node = start;
    int index = from;
    while (node.idChild == null && node.restTemplate == null && index < end) {
      node = node.findChild(skeleton[index++]);
      if (node == null) {
        return null;
      }
    }
    if (index == end) {
      return filterExcluded(node.template);
    }
    TrieNode child = node.findChild(skeleton[index]);
    String matchedTemplate = child == null ? null : match(child, skeleton, index + 1, end);
    if (matchedTemplate == null && node.idChild != null) {
      matchedTemplate = matchAfterId(node.idChild, skeleton, index, end);
    }
    return matchedTemplate == null ? filterExcluded(node.restTemplate) : matchedTemplate;
  }

  /** A wildcard matches whole words, or the digits within a word. */
  private @Nullable String matchAfterId(TrieNode node, byte[] skeleton, int from, int end) {
    boolean inWord = from > 0 && SkeletonAlphabet.isAlphanumeric(skeleton[from - 1]);
    for (int index = from;
        index < end
            && !(withinSegments && SkeletonAlphabet.isSegmentSeparator(skeleton[index] & 0xFF)); ) {
      int character = skeleton[index++] & 0xFF;
      boolean number = character == SkeletonAlphabet.ID || SkeletonAlphabet.isDigit(character);
      if (inWord && !number) {
        return null;
      }
      boolean boundary = index == end || number || !SkeletonAlphabet.isText(skeleton[index] & 0xFF);
      if (boundary && attemptCount++ < MAX_ATTEMPTS) {
        String matchedTemplate = match(node, skeleton, index, end);
        if (matchedTemplate != null) {
          return matchedTemplate;
        }
      }
    }
    return null;
  }

  private @Nullable String filterExcluded(@Nullable String template) {
    return excludedTemplate != null && excludedTemplate.equals(template) ? null : template;
  }
}
