package dev.skewscope.cli.option;

import dev.skewscope.analyzer.rules.QuantityParser;
import dev.skewscope.cli.keys.KeyFilter;
import dev.skewscope.model.error.BadInputException;
import dev.skewscope.model.pattern.Glob;
import dev.skewscope.model.redis.HashSlots;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The filters of {@code keys}. */
public final class KeyFilterOptions {
  private static final String TYPE_PATTERN =
      "(?i)string|list|z?set|hash|stream|array|bitmap|pathhash|[\\w-]{9}";

  @Option(
      names = "--match",
      paramLabel = "GLOB",
      description = "A pattern with * and ?, as reports print it. Repeatable.")
  private List<String> globs = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      split = ",",
      description = "A type, as TYPE names it.")
  private List<String> types = new ArrayList<>();

  @Option(
      names = "--min-size",
      paramLabel = "SIZE",
      description = "The minimum memory usage, such as 100KB.")
  private @Nullable String minSize;

  @Option(names = "--no-ttl", description = "Only keys that never expire.")
  private boolean withoutTtl;

  @Option(
      names = "--min-idle",
      paramLabel = "TIME",
      description = "The minimum time since the last access, such as 12h.")
  private @Nullable String minIdle;

  @Option(names = "--slot", paramLabel = "N", split = ",", description = "A cluster hash slot.")
  private List<Integer> slots = new ArrayList<>();

  public KeyFilter createFilter() {
    if (slots.stream().anyMatch(slot -> slot < 0 || slot >= HashSlots.COUNT)) {
      throw new BadInputException("--slot must be from 0 to 16383.");
    }
    for (String type : types) {
      if (!type.matches(TYPE_PATTERN)) {
        throw new BadInputException(
            "--type must be string, list, set, zset, hash, stream, array, bitmap, pathhash or a module's type of 9 characters, not "
                + KeyEscaping.toPrintable(type)
                + ".");
      }
    }
    return new KeyFilter(
        globs.stream().map(Glob::of).toList(),
        Set.copyOf(slots),
        types,
        minSize == null
            ? 0
            : OptionParsers.parse("--min-size", minSize, QuantityParser::parseBytes),
        withoutTtl,
        minIdle == null ? null : OptionParsers.parseDuration("--min-idle", minIdle).toSeconds());
  }
}
