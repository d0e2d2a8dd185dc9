package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.pattern.ShapeCounters;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimit;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyLimitCounts.UnlistedKeys;
import dev.skewscope.model.snapshot.Severity;
import dev.skewscope.model.stats.TopK;
import dev.skewscope.model.text.KeyEscaping;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts every key over one limit by shape, and keeps the names of a bounded number of them. */
final class KeyLimitAggregator {
  /** The shape counters that one limit needs: one for each severity. */
  static final int COLUMN_COUNT = Severity.values().length;

  private static final int MAX_LARGEST_KEYS = 100;
  private static final int MAX_NAMED_SHAPES = 100;

  private final KeyLimit limit;
  private final Map<Severity, Integer> columns = new EnumMap<>(Severity.class);
  private final TopK<KeyDetailRequest> largestKeys = new TopK<>(MAX_LARGEST_KEYS);

  /** Names a shape's largest key even if another shape fills {@link #largestKeys}. */
  private final IdentityHashMap<ShapeCounters, TopK<KeyDetailRequest>> largestByShape =
      new IdentityHashMap<>();

  private boolean lengthsKnown = true;
  private boolean requiredLengthRefused;

  KeyLimitAggregator(KeyLimit limit, int firstColumn) {
    this.limit = limit;
    for (Severity severity : Severity.values()) {
      columns.put(severity, firstColumn + columns.size());
    }
  }

  /** A cheap test without the name, which nearly all keys fail. */
  boolean mayExceed(long bytes, long elementCount) {
    return bytes >= limit.strictest().findMinBytes()
        || elementCount >= limit.strictest().elements();
  }

  void add(long hash, KeyDetailRequest key, ShapeCounters shape) {
    Severity severity = findSeverity(key);
    if (severity == null) {
      return;
    }
    shape.add(Objects.requireNonNull(columns.get(severity)), 1);
    largestKeys.add((double) key.getBytes(), hash, key);
    if (largestByShape.size() < MAX_NAMED_SHAPES || largestByShape.containsKey(shape)) {
      largestByShape
          .computeIfAbsent(shape, _ -> new TopK<>(1))
          .add((double) key.getBytes(), hash, key);
    }
  }

  void addUnknownLength(byte[] key, String type, long maxElements) {
    if (maxElements >= limit.strictest().elements()
        && maxElements >= limit.getThresholds(KeyEscaping.escape(key)).elements()) {
      lengthsKnown = false;
      requiredLengthRefused |= !type.equals("array");
    }
  }

  Stream<KeyDetailRequest> streamNamedKeys() {
    return Stream.concat(Stream.of(largestKeys), largestByShape.values().stream())
        .flatMap(keys -> keys.getItems().stream());
  }

  /** Subtracts {@code listedRequests} from the counts. Call it before their details are updated. */
  KeyLimitCounts countUnlisted(List<KeyDetailRequest> listedRequests, ShapeAggregation shapes) {
    List<UnlistedKeys> rows = new ArrayList<>();
    columns.forEach((severity, column) -> {
      List<KeyDetailRequest> matchingRequests =
          listedRequests.stream().filter(key -> findSeverity(key) == severity).toList();
      Map<String, Long> listedByShape =
          matchingRequests.stream()
              .collect(
                  Collectors.groupingBy(
                      key -> shapes.getShape(key.getKey()), Collectors.counting()));
      // After a table overflow, a key can be counted under another shape than its name gives.
      long remaining =
          shapes.getCounters().values().stream().mapToLong(count -> count.get(column)).sum()
              - matchingRequests.size();
      for (Map.Entry<String, ShapeCounters> row : shapes.getCounters().entrySet()) {
        long keyCount =
            Math.min(
                remaining,
                row.getValue().get(column) - listedByShape.getOrDefault(row.getKey(), 0L));
        if (keyCount > 0) {
          rows.add(new UnlistedKeys(row.getKey(), severity, keyCount));
          remaining -= keyCount;
        }
      }
    });
    return new KeyLimitCounts(
        limit.definition(), lengthsKnown, rows, requiredLengthRefused ? true : null);
  }

  /** Returns null for a key within the limit. */
  private @Nullable Severity findSeverity(KeyDetailRequest key) {
    BigKeyThresholds thresholds = limit.getThresholds(KeyEscaping.escape(key.getKey()));
    KeyDetail detail =
        Objects.requireNonNullElseGet(key.getDetail(), () -> KeyDetail.ofSize(key.getBytes()));
    return thresholds.isBig(detail) ? thresholds.getSeverity(detail) : null;
  }
}
