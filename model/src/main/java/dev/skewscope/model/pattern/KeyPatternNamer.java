package dev.skewscope.model.pattern;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.skewscope.model.stats.KeyBytes;
import dev.skewscope.model.stats.LongHashIndex;
import java.util.function.UnaryOperator;

/**
 * Derives a pattern from one key alone, by replacing its ids with {@code *}. A report's pattern can
 * be more general, since it is inferred from all keys. Not thread-safe.
 */
public final class KeyPatternNamer {
  private static final int MAX_CACHED_PATTERNS = 16_384;

  private final KeyLexer lexer = new KeyLexer();
  private final LongHashIndex skeletonHashes = new LongHashIndex();
  private final String[] patterns = new String[MAX_CACHED_PATTERNS];
  private final UnaryOperator<String> formatter;

  /** {@code formatter} is applied to each pattern, and its result is cached. */
  public KeyPatternNamer(UnaryOperator<String> formatter) {
    this.formatter = formatter;
  }

  public String getPattern(byte[] key, int offset, int length) {
    int skeletonLength = lexer.lex(key, offset, length);
    long hash = KeyBytes.hash(lexer.output, 0, skeletonLength, 0);
    int index = skeletonHashes.find(hash);
    if (index < 0) {
      if (skeletonHashes.size() == MAX_CACHED_PATTERNS) {
        skeletonHashes.reset();
      }
      index = skeletonHashes.add(hash);
      patterns[index] =
          formatter.apply(
              ShapeCodec.encode(new String(lexer.output, 0, skeletonLength, ISO_8859_1)));
    }
    return patterns[index];
  }
}
