package dev.skewscope.analyzer.deployment;

import dev.skewscope.model.snapshot.KeyUsageTotals;
import dev.skewscope.model.snapshot.KeyspaceStats;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Exact values over all keys of a pattern. A mean is null if no key has that property. */
public record PatternUsage(
    long keysWithTtl,
    @Nullable Double meanTtlSeconds,
    @Nullable Double meanIdleSeconds,
    @Nullable Double meanLfuCounter) {
  /** Returns null unless every shape has totals. */
  static @Nullable PatternUsage of(List<KeyspaceStats.Shape> shapes) {
    List<KeyUsageTotals> totals =
        shapes.stream().map(KeyspaceStats.Shape::usage).filter(Objects::nonNull).toList();
    return totals.size() < shapes.size()
        ? null
        : new PatternUsage(
            totals.stream().mapToLong(KeyUsageTotals::keysWithTtl).sum(),
            computeMean(totals, KeyUsageTotals::ttlSeconds, KeyUsageTotals::keysWithTtl),
            computeMean(totals, KeyUsageTotals::idleSeconds, KeyUsageTotals::keysWithIdleTime),
            computeMean(totals, KeyUsageTotals::lfuCounters, KeyUsageTotals::keysWithLfuCounter));
  }

  private static @Nullable Double computeMean(
      List<KeyUsageTotals> totals,
      ToLongFunction<KeyUsageTotals> sum,
      ToLongFunction<KeyUsageTotals> count) {
    long keyCount = totals.stream().mapToLong(count).sum();
    return keyCount == 0 ? null : totals.stream().mapToDouble(sum::applyAsLong).sum() / keyCount;
  }
}
