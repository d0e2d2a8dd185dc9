package dev.skewscope.model.sharding;

import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import dev.skewscope.model.text.Labelled;
import org.jspecify.annotations.Nullable;

/** Which part of a key a scheme hashes. */
record HashTagSyntax(Style style, byte open, byte close) {
  static final HashTagSyntax NONE = new HashTagSyntax(Style.NONE, (byte) 0, (byte) 0);
  static final HashTagSyntax CLUSTER = new HashTagSyntax(Style.FIRST, (byte) '{', (byte) '}');

  enum Style implements Labelled {
    NONE,
    /** Between the first opening delimiter and the next closing one, unless that is empty. */
    FIRST,
    EVEN_IF_EMPTY,
    /** As the expression {@code \{(.+?)\}} finds it. */
    PATTERN,
    /** As {@code PATTERN}, at the start of a line only. */
    LEADING
  }

  static HashTagSyntax of(Style style, @Nullable String delimiters) {
    if (delimiters == null) {
      return NONE;
    }
    byte[] pair = KeyEscaping.unescape(delimiters);
    if (pair.length != 2) {
      throw new BadInputException(
          "The hash tag '%s' must be two characters, such as {}."
              .formatted(KeyEscaping.toPrintable(delimiters)));
    }
    return new HashTagSyntax(style, pair[0], pair[1]);
  }

  /** As {@link HashSlots#findTag}. */
  long findTag(byte[] key, int offset, int length) {
    int end = offset + length;
    return switch (style) {
      case NONE -> -1;
      case FIRST -> HashSlots.findTag(key, offset, length, open, close);
      case EVEN_IF_EMPTY -> {
        int start = HashSlots.indexOf(key, offset, end, open) + 1;
        int tagEnd = HashSlots.indexOf(key, start, end, close);
        yield tagEnd < end ? HashSlots.packTagRange(start, tagEnd) : -1;
      }
      case PATTERN, LEADING -> findTagWithinLine(key, offset, end);
    };
  }

  /** Whether keys that share a Redis Cluster tag always share this one. */
  boolean followsClusterTags() {
    return open == '{' && close == '}' && style != Style.LEADING;
  }

  boolean hasSameDelimiters(HashTagSyntax other) {
    return style != Style.NONE && open == other.open && close == other.close;
  }

  String getLabel() {
    return style == Style.NONE
        ? "whole"
        : style.getLabel() + KeyEscaping.escape(new byte[] {open, close});
  }

  private long findTagWithinLine(byte[] key, int offset, int end) {
    int start = -1;
    for (int index = offset; index < end; index++) {
      if (key[index] == '\n' || (key[index] == '\r' && style == Style.PATTERN)) {
        start = -1;
      } else if (start >= 0 && index > start && key[index] == close) {
        return HashSlots.packTagRange(start, index);
      } else if (start < 0 && key[index] == open && canOpenTagAt(key, offset, index)) {
        start = index + 1;
      }
    }
    return -1;
  }

  private boolean canOpenTagAt(byte[] key, int offset, int index) {
    return style == Style.PATTERN || index == offset || key[index - 1] == '\n';
  }
}
