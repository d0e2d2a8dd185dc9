package dev.skewscope.collectors.aggregate.keyspace;

import dev.skewscope.collectors.source.KeyRecord;
import dev.skewscope.model.pattern.ShapeAggregation;
import dev.skewscope.model.snapshot.BigKeyThresholds;
import dev.skewscope.model.snapshot.KeyDetail;
import dev.skewscope.model.snapshot.KeyLimitCounts;
import dev.skewscope.model.snapshot.KeyspaceStats;
import dev.skewscope.model.stats.TopK;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tracks the largest keys by bytes and by elements, and selects the outliers to list by name. */
final class LargestKeysAggregator {
  private static final int MAX_LISTED = 100;
  private static final int MAX_EXTRAPOLATED_KEYS = 20;

  // Always listed: a quarter and a tenth of the big-key rule's default thresholds.
  private static final long ALWAYS_LISTED_BYTES = BigKeyThresholds.DEFAULT.stringBytes() / 4;
  private static final long ALWAYS_LISTED_ELEMENTS = BigKeyThresholds.DEFAULT.elements() / 10;

  // Below those limits, the largest keys may only be the top of the normal size range.
  private static final long MIN_BYTES = 4096;
  private static final int MIN_OUTLIER_RATIO = 8;

  private final TopK<KeyDetailRequest> byBytes = new TopK<>(MAX_LISTED);
  private final TopK<KeyDetailRequest> byElements = new TopK<>(MAX_LISTED);
  private final TopK<KeyDetailRequest> extrapolatedKeys = new TopK<>(MAX_EXTRAPOLATED_KEYS);
  private long maxRejectedBytes;
  private long maxRejectedElements;

  /** {@code existingRequest} is the candidate that another aggregator made for this key, if any. */
  void add(long hash, KeyRecord key, @Nullable KeyDetailRequest existingRequest) {
    long bytes = key.getBytes();
    long elementCount = key.countElements();
    boolean isExtrapolated = key.hasExtrapolatedSize();
    boolean qualifiesByBytes = bytes >= MIN_BYTES && byBytes.wouldAdmit((double) bytes, hash);
    boolean qualifiesByElements =
        elementCount >= ALWAYS_LISTED_ELEMENTS
            && byElements.wouldAdmit((double) elementCount, hash);
    if (qualifiesByBytes || qualifiesByElements || isExtrapolated) {
      KeyDetailRequest request =
          existingRequest != null ? existingRequest : new KeyDetailRequest(key);
      if (isExtrapolated) {
        extrapolatedKeys.add((double) bytes, hash, request);
      }
      if (qualifiesByBytes) {
        byBytes.add((double) bytes, hash, request);
      }
      if (qualifiesByElements) {
        byElements.add((double) elementCount, hash, request);
      }
    }
    maxRejectedBytes = qualifiesByBytes ? maxRejectedBytes : Math.max(maxRejectedBytes, bytes);
    maxRejectedElements =
        qualifiesByElements ? maxRejectedElements : Math.max(maxRejectedElements, elementCount);
  }

  /**
   * Largest first.
   *
   * @param medianBytes of all the node's keys
   * @param patternMeanBytes gives the mean key size of a key's pattern, or 0 if the pattern has too
   *     few keys
   * @param overLimit keys to be listed in any case
   */
  List<KeyDetailRequest> selectOutliers(
      long medianBytes,
      ToLongFunction<KeyDetailRequest> patternMeanBytes,
      Stream<KeyDetailRequest> overLimit) {
    Predicate<KeyDetailRequest> isOutlier =
        key ->
            key.getBytes() >= ALWAYS_LISTED_BYTES
                || key.getBytes()
                    >= MIN_OUTLIER_RATIO * Math.max(medianBytes, patternMeanBytes.applyAsLong(key));
    return Stream.of(
            byBytes.getItems().stream().filter(isOutlier),
            byElements.getItems().stream(),
            extrapolatedKeys.getItems().stream(),
            overLimit)
        .flatMap(keys -> keys)
        .distinct()
        .sorted(
            Comparator.comparingLong(KeyDetailRequest::getBytes)
                .reversed()
                .thenComparing(KeyDetailRequest::getKey, Arrays::compare)
                .thenComparingInt(KeyDetailRequest::getDatabase))
        .toList();
  }

  /** {@code maxUninspectedElements} bounds the elements of any key whose length was not read. */
  KeyspaceStats.LargestKeys finish(
      List<KeyDetailRequest> listedKeys,
      ShapeAggregation shapes,
      long maxUninspectedElements,
      List<KeyLimitCounts> limitCounts,
      @Nullable Long datasetBytes) {
    long maxUnlistedBytes = Math.max(maxRejectedBytes, (long) byBytes.getMaxEvictedScore());
    long maxUnlistedElements =
        Math.max(
            maxUninspectedElements,
            Math.max(maxRejectedElements, (long) byElements.getMaxEvictedScore()));
    for (KeyDetailRequest key : byBytes.getItems()) {
      maxUnlistedBytes =
          listedKeys.contains(key) ? maxUnlistedBytes : Math.max(maxUnlistedBytes, key.getBytes());
    }
    return new KeyspaceStats.LargestKeys(
        listedKeys.stream().map(key -> toLargeKey(key, shapes)).toList(),
        maxUnlistedBytes,
        maxUnlistedElements,
        limitCounts,
        datasetBytes);
  }

  private static KeyspaceStats.LargeKey toLargeKey(KeyDetailRequest key, ShapeAggregation shapes) {
    KeyDetail detail = key.getDetail();
    return new KeyspaceStats.LargeKey(
        shapes.createNamedKey(key.getDatabase(), key.getKey()),
        detail == null ? KeyDetail.ofSize(key.getBytes()) : detail);
  }
}
